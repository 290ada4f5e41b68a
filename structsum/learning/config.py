"""What a user asks of a training, and what the corpus settles where they did not say."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from structsum.core.errors import StructsumError, UsageError
from structsum.features.sets import FAMILIES
from structsum.learning.corpus_stats import LABELS, CorpusStats
from structsum.learning.method import Method
from structsum.model.model import Model
from structsum.selection.budget import AUTO, GOLD, Budget
from structsum.selection.selector import NEEDS_EXPECTED_REFERENCE
from structsum.text.languages import ENGLISH

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingConfig:
    """What to train. A budget or labels that are None are settled by the corpus."""

    method: Method
    budget: Budget | None = None
    labels: str | None = None
    seed: int = 0
    init: Model | None = None  # to fine-tune
    others: Mapping[str, Model] = field(default_factory=dict)  # to score the result beside
    language: str = ENGLISH  # that the corpus is featurized in

    def __post_init__(self) -> None:
        if not self.method.trained:
            raise UsageError(f"{self.method} needs no training: use it as a model, by that name")
        if self.labels not in (None, *LABELS):
            raise UsageError(f"labels cannot be {self.labels!r}; choose from {', '.join(LABELS)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise UsageError(f"the seed must be a whole number from 0 to {2**32 - 1}")
        if self.budget == AUTO and not self.method.first_stage:
            raise UsageError(NEEDS_EXPECTED_REFERENCE)
        if self.init:
            object.__setattr__(self, "method", _continuing(self.init, self.method))
        if self.method.settings.get("context") == "off":  # so that it gets the default's model_id
            object.__setattr__(self, "method", _with(self.method, context=None))

    @property
    def families(self) -> tuple[str, ...]:
        """The method's, and those that the other models need in order to be scored."""
        needed = {*self.method.families}.union(*(each.families for each in self.others.values()))
        return tuple(name for name in FAMILIES if name in needed)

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
        if self.budget == AUTO and labels == "extract":
            raise StructsumError(f"{NEEDS_EXPECTED_REFERENCE}, or --labels summaries")
        has_context = self.init and self.init.content.method.reads_context
        if self.method.spec.reads_context and labels == "extract" and not has_context:
            raise StructsumError(
                "context=on learns from written summaries: give --labels summaries, or leave it out"
            )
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


def _continuing(init: Model, method: Method) -> Method:
    """The method with the features and the context of the model that it is to fine-tune."""
    if not method.first_stage:
        raise UsageError(f"{method.name} cannot fine-tune a model: leave out init, or the method")
    if init.method.partition(":")[0] != method.name:
        raise UsageError(f"init must be a model of {method.name}, and this one is of {init.method}")
    features = init.content.method.feature_set
    if method.settings["features"] not in (features, method.SETTINGS["features"].default):
        raise UsageError(f"init has the features {features}: leave features= out of the method")
    inherited = "on" if init.content.method.reads_context else None
    return _with(method, features=features, context=method.settings["context"] or inherited)


def _with(method: Method, **settings: str | None) -> Method:
    return replace(method, settings={**method.settings, **settings})
