"""All that a report needs to know of a run. The totals of parts add up, in bounded memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import msgspec

from structsum.content.document import Document, Reject
from structsum.evaluation.groups import Groups, Scores, add_groups, add_scores
from structsum.evaluation.significance import Moments
from structsum.features.batch import Batch
from structsum.runs.samples import Sample
from structsum.runs.text_totals import TextTotals

Addable = TypeVar("Addable", int, Moments)


class RunTotals(msgspec.Struct, frozen=True):
    """The counts, scores and samples of some of a run's documents."""

    written: int = 0
    digests: int = 0  # with `--group-by`, how many groups the written documents make
    passed_over: int = 0  # rows that `--where` left out, which are not read
    texts: TextTotals = TextTotals()
    rejects: dict[str, int] = {}  # by code
    first_rejects: dict[str, Reject] = {}  # one of each code
    damage: list[Reject] = []  # one for each damaged file
    statuses: dict[str, int] = {}
    queries: int = 0  # summaries that had one
    unmatched_queries: int = 0
    lengths: dict[str, Moments] = {}  # of the summaries, by unit
    labels: dict[str, int] = {}  # how many documents were scored against each kind of reference
    unsplit_references: int = 0
    too_long: int = 0  # documents with a reference that were left unscored
    first_too_long: str = ""  # the source of one
    scores: Scores = {}
    groups: Groups = {}
    samples: list[Sample] = []
    most_samples: int = 0

    @classmethod
    def of_documents(cls, documents: Sequence[Document], batch: Batch) -> "RunTotals":
        """The totals of the documents that `batch` was featurized from, before any summary."""
        return cls(written=len(documents), texts=TextTotals.of(documents, batch))

    @classmethod
    def of_rejects(cls, rejects: Sequence[Reject]) -> "RunTotals":
        return total(
            cls(
                rejects={reject.code: 1},
                first_rejects={reject.code: reject},
                damage=[reject] if reject.row is None else [],
            )
            for reject in rejects
        )

    @property
    def rejected(self) -> int:
        return sum(self.rejects.values())

    @property
    def read(self) -> int:
        return self.written + self.rejected

    @property
    def commonest_reject(self) -> Reject:
        """The first reject of the code that has most."""
        return self.first_rejects[max(self.rejects, key=self.rejects.__getitem__)]

    @property
    def scored(self) -> int:
        return sum(self.labels.values())

    def __add__(self, other: "RunTotals") -> "RunTotals":
        """The sum does not depend on how the documents were shared out, but for rounding."""
        last_first = sorted(
            [*self.first_rejects.values(), *other.first_rejects.values()], key=_place, reverse=True
        )
        too_long = filter(None, [self.first_too_long, other.first_too_long])
        samples = sorted(self.samples + other.samples, key=lambda sample: sample.sampling_key)
        most_samples = max(self.most_samples, other.most_samples)
        return RunTotals(
            written=self.written + other.written,
            digests=self.digests + other.digests,
            passed_over=self.passed_over + other.passed_over,
            texts=self.texts + other.texts,
            rejects=_added(self.rejects, other.rejects),
            first_rejects={reject.code: reject for reject in last_first},
            damage=self.damage + other.damage,
            statuses=_added(self.statuses, other.statuses),
            queries=self.queries + other.queries,
            unmatched_queries=self.unmatched_queries + other.unmatched_queries,
            lengths=_added(self.lengths, other.lengths),
            labels=_added(self.labels, other.labels),
            unsplit_references=self.unsplit_references + other.unsplit_references,
            too_long=self.too_long + other.too_long,
            first_too_long=min(too_long, default=""),
            scores=add_scores(self.scores, other.scores),
            groups=add_groups(self.groups, other.groups),
            samples=samples[:most_samples],
            most_samples=most_samples,
        )


def total(parts: Iterable[RunTotals]) -> RunTotals:
    return sum(parts, RunTotals())


def _added(left: Mapping[str, Addable], right: Mapping[str, Addable]) -> dict[str, Addable]:
    return {**left, **right, **{key: left[key] + right[key] for key in left if key in right}}


def _place(reject: Reject) -> tuple[str, int]:
    return reject.file, reject.row or 0
