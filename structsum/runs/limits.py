"""The limits that a night's result is held to."""

import operator
from collections.abc import Sequence
from statistics import median
from typing import Annotated

import msgspec

from structsum.runs.totals import RunTotals
from structsum.storage.manifest import DocumentCounts

Proportion = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Night(msgspec.Struct, frozen=True, kw_only=True):
    """The few figures of a report that later nights are set beside. Stored ones may lack some."""

    date: str | None
    model_id: str | None = None
    counts: DocumentCounts
    texts: dict[str, float] = {}
    missing_inputs: int | None = None
    lengths: dict[str, float | None]
    risky_share: float | None = None
    rouge1: float | None
    rouge2: float | None
    rouge1_over_lead: float | None


Nights = Sequence[Night]


class Check(msgspec.Struct, frozen=True):
    """A limit, and what a run measured against it."""

    name: str
    limit: float
    measured: float | None
    crossed: bool

    def __str__(self) -> str:
        if self.measured is None:
            return f"{self.name} = {self.limit:g} cannot be measured on this input"
        return f"{self.name} is {self.measured:.6g}, against a limit of {self.limit:g}"


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The bounds on a night's result. A night that crosses one is published, and says so.

    Attributes:
        rejected_share: At most this share of the rows read are rejected.
        min_documents: At least this many documents are written.
        rouge1_over_lead: At least this gain over LEAD in ROUGE-1 F; 0.01 is a point.
        empty_share: At most this share of the documents are empty.
        repeated_share: At most this share of the documents repeat another's text.
        missing_inputs: At most this many of the input paths name no file.
        length_change: The documents' mean length is within this share of earlier nights'.
        risky_share: At most this share of the summaries have a risk of 0.5 or more.

    Example:
        >>> Limits(empty_share=0.1, missing_inputs=0).empty_share
        0.1
    """

    rejected_share: Proportion | None = None
    min_documents: Annotated[int, msgspec.Meta(ge=0)] | None = None
    rouge1_over_lead: Annotated[float, msgspec.Meta(ge=-1, le=1)] | None = None
    empty_share: Proportion | None = None
    repeated_share: Proportion | None = None
    missing_inputs: Annotated[int, msgspec.Meta(ge=0)] | None = None
    length_change: Annotated[float, msgspec.Meta(ge=0, le=1e6)] | None = None
    risky_share: Proportion | None = None

    def check(
        self, totals: RunTotals, previous_nights: Nights = (), missing_inputs: Sequence[str] = ()
    ) -> list[Check]:
        """Measure a run against each limit that is set.

        A gain that cannot be measured counts as crossed, since the references that it needs are
        missing. A change of length that cannot be does not, since every first night has none.

        Args:
            totals: Of the whole run.
            previous_nights: The figures of the nights before it.
            missing_inputs: The input paths that named no file.
        """
        gain, texts = totals.scores.get("gain"), totals.texts.means()
        usual = usual_length(previous_nights)
        change = abs(texts["words"] - usual) / usual if usual and texts else None
        measures = {
            "rejected_share": (totals.rejects.count / max(totals.read, 1), operator.gt),
            "min_documents": (totals.written, operator.lt),
            "rouge1_over_lead": (gain["rouge1"].mean if gain else None, operator.lt),
            "empty_share": (texts.get("empty_share", 0.0), operator.gt),
            "repeated_share": (texts.get("repeated_share", 0.0), operator.gt),
            "missing_inputs": (len(missing_inputs), operator.gt),
            "length_change": (change, operator.gt),
            "risky_share": (totals.risks.risky_share, operator.gt),
        }
        checks = []
        for name, (measured, crosses) in measures.items():
            if (limit := getattr(self, name)) is not None:
                crossed = name != "length_change" if measured is None else crosses(measured, limit)
                checks.append(Check(name, limit, measured, crossed))
        return checks


# Where a limit is not set, a report warns past these.
DEFAULT_WARNINGS = Limits(
    empty_share=0.1, repeated_share=0.5, missing_inputs=0, length_change=0.5, risky_share=0.5
)


def usual_length(nights: Nights) -> float | None:
    """The median of the nights' mean words a document, which one odd night does not move."""
    lengths = [words for night in nights if (words := night.texts.get("words"))]
    return median(lengths) if lengths else None
