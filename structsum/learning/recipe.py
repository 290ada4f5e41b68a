"""What a user asks of a training, and what the corpus settles where they did not say."""

import logging
from dataclasses import dataclass

from structsum.core.errors import StructsumError, UsageError
from structsum.learning.corpus_stats import LABELS, CorpusStats
from structsum.learning.method import Method
from structsum.selection.budget import GOLD, Budget

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """What to train. What is None is settled by the corpus."""

    method: Method
    budget: Budget | None = None
    labels: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.method.trained:
            raise UsageError(f"{self.method} needs no training: use it as a model, by that name")
        if self.labels not in (None, *LABELS):
            raise UsageError(f"labels cannot be {self.labels!r}; choose from {', '.join(LABELS)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise UsageError(f"the seed must be a whole number from 0 to {2**32 - 1}")

    def labels_in(self, stats: CorpusStats) -> str:
        labels = self.labels or ("extract" if stats.labelled("extract") else "summaries")
        if not stats.labelled(labels):
            flag = "--extract-field" if labels == "extract" else "--summary-field"
            raise StructsumError(
                f"none of the {stats.documents} documents has {labels} to learn from:"
                f" read or featurize them again, naming the column with {flag} or joining"
                " references with --references"
            )
        if self.budget == GOLD and not stats.labelled("extract"):
            raise StructsumError("a budget of gold sentences needs extracts: give a number")
        if skipped := stats.documents - stats.labelled(labels):
            log.warning(
                "%d of %d documents have no %s, and are left out", skipped, stats.documents, labels
            )
        return labels

    def budgets(self, stats: CorpusStats, labels: str) -> tuple[Budget, Budget]:
        """The budget to train under, and the one that the model keeps."""
        median = Budget("sentences", stats.median_size(labels))
        training = self.budget or (GOLD if labels == "extract" else median)
        return training, median if training == GOLD else training
