"""The limits that a night's result is held to."""

import operator
from typing import Annotated, NamedTuple

import msgspec

from structsum.evaluation.run_totals import RunTotals


class Check(NamedTuple):
    name: str
    limit: float
    measured: float | None
    crossed: bool

    def __str__(self) -> str:
        if self.measured is None:
            return f"{self.name} = {self.limit:g} cannot be measured on this input"
        return f"{self.name} is {self.measured:.6g}, against a limit of {self.limit:g}"


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    rejected_share: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    min_documents: Annotated[int, msgspec.Meta(ge=0)] | None = None
    rouge1_over_lead: Annotated[float, msgspec.Meta(ge=-1, le=1)] | None = None

    def check(self, totals: RunTotals) -> list[Check]:
        """A check for each limit that is set. One that cannot be measured counts as crossed."""
        gain = totals.scores.get("gain")
        measures = {
            "rejected_share": (totals.rejected / max(totals.read, 1), operator.gt),
            "min_documents": (totals.written, operator.lt),
            "rouge1_over_lead": (gain["rouge1"].mean if gain else None, operator.lt),
        }
        return [
            Check(name, limit, measured, measured is None or crosses(measured, limit))
            for name, (measured, crosses) in measures.items()
            if (limit := getattr(self, name)) is not None
        ]
