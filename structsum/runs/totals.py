"""All that a report needs to know of a run. The totals of parts add up, in bounded memory."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec

from structsum.content.document import Document, Reject
from structsum.evaluation.groups import Groups, Scores, add_groups, add_scores
from structsum.evaluation.significance import Moments
from structsum.features.batch import Batch
from structsum.runs.rejects import RejectCounts
from structsum.runs.risks import RiskTotals
from structsum.runs.samples import Sample
from structsum.runs.text_totals import TextTotals
from structsum.storage.manifest import DocumentCounts

Addable = TypeVar("Addable", int, Moments)


class RunTotals(msgspec.Struct, frozen=True):
    """The counts, scores and samples of some of a run's documents."""

    written: int = 0
    digests: int = 0  # with `--group-by`, how many groups the written documents make
    texts: TextTotals = TextTotals()
    rejects: RejectCounts = RejectCounts()
    statuses: dict[str, int] = {}
    risks: RiskTotals = RiskTotals()
    optional_fields: dict[str, int] = {}  # how many records have a title, a page and so on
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
        return cls(rejects=RejectCounts.of(rejects))

    @property
    def counts(self) -> DocumentCounts:
        return DocumentCounts(self.read, self.written, self.rejects.count)

    @property
    def read(self) -> int:
        return self.written + self.rejects.count

    @property
    def scored(self) -> int:
        return sum(self.labels.values())

    def __add__(self, other: "RunTotals") -> "RunTotals":
        """The sum does not depend on how the documents were divided, but for rounding."""
        too_long = filter(None, [self.first_too_long, other.first_too_long])
        samples = sorted(self.samples + other.samples, key=lambda sample: sample.sampling_key)
        most_samples = max(self.most_samples, other.most_samples)
        return RunTotals(
            written=self.written + other.written,
            digests=self.digests + other.digests,
            texts=self.texts + other.texts,
            rejects=self.rejects + other.rejects,
            statuses=_added(self.statuses, other.statuses),
            risks=self.risks + other.risks,
            optional_fields=_added(self.optional_fields, other.optional_fields),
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


def _added(left: Mapping[str, Addable], right: Mapping[str, Addable]) -> dict[str, Addable]:
    return {**left, **right, **{key: left[key] + right[key] for key in left if key in right}}
