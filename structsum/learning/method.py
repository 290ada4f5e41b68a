"""What a method is: its settings, features and rules, and what it must supply to be trained.

`structsum/methods/` has one subclass for each method.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from structsum.core.errors import UsageError
from structsum.features.batch import Batch
from structsum.features.sets import FEATURE_SETS, families_of
from structsum.learning.examples import Examples, Fitted
from structsum.learning.expected.stage import ExpectedReferenceStage
from structsum.learning.plane import Problem
from structsum.model.content import MethodSpec, System
from structsum.scoring.encoder import Encoder
from structsum.scoring.penalties import Penalties
from structsum.scoring.scorers import LinearScorer, Scorer
from structsum.selection.budget import Budget
from structsum.selection.rules import Rules

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Setting(NamedTuple):
    """One `key=value` of a method."""

    default: Any
    parse: Callable[[str, str], Any]  # from the key and the value as typed
    affects_weights: bool = True


def number(default: float | None, lowest: float = 0) -> Setting:
    def parse(key: str, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not lowest <= value <= 1e6:
            raise UsageError(f"{key} must be a number from {lowest:g} to 1e6, not {text!r}")
        return value

    return Setting(default, parse)


def one_of(*choices: str, default: str | None) -> Setting:
    def parse(key: str, text: str) -> str:
        if text not in choices:
            raise UsageError(f"{key} cannot be {text!r}; choose from {', '.join(choices)}")
        return text

    return Setting(default, parse)


def features(default: str) -> Setting:
    return one_of(*FEATURE_SETS, default=default)


C = number(None, lowest=1e-9)  # how much the references count against small weights; None chooses


@dataclass(frozen=True)
class Method:
    """A method, with a value for each of its settings."""

    name: ClassVar[str]
    SETTINGS: ClassVar[Mapping[str, Setting]] = {}
    FIRST_C: ClassVar[float] = 1.0  # where the search for c starts

    counts_concepts_once: ClassVar[bool] = False
    fixed_scorer: ClassVar[Scorer | None] = None  # a method that has one needs no training

    settings: Mapping[str, Any]

    @property
    def trained(self) -> bool:
        return self.fixed_scorer is None

    @property
    def families(self) -> tuple[str, ...]:
        return families_of([self.settings["features"]] if self.trained else [])

    @property
    def first_stage(self) -> ExpectedReferenceStage | None:
        """What is fitted before the weights."""
        return None

    @property
    def rules(self) -> Rules:
        return Rules()

    @property
    def penalties(self) -> Penalties | None:
        return None

    def first_c(self, documents: int, labels: str) -> float:
        """The c to try first, on this many training documents."""
        return self.FIRST_C

    def priors(self, task: "TrainingTask") -> list[System]:
        """What is of use before any weights are learned. Training takes the best."""
        return []

    @property
    def spec(self) -> MethodSpec:
        return MethodSpec(
            str(self),
            self.in_full(),
            self.families,
            self.settings.get("features"),
            self.counts_concepts_once,
            self.first_stage is not None,
            self.fixed_scorer,
            self.first_stage is not None and self.first_stage.reads_context,
        )

    def __str__(self) -> str:
        """The shortest string that asks for this method."""
        return self._spelled(lambda key, value: value != self.SETTINGS[key].default)

    def in_full(self) -> str:
        """A string that asks for this method whatever the defaults become."""
        return self._spelled(lambda key, value: value is not None)

    def as_trained(self) -> str:
        """`in_full`, without the settings that leave the weights as they are."""
        return self._spelled(
            lambda key, value: value is not None and self.SETTINGS[key].affects_weights
        )

    def _spelled(self, is_shown: Callable[[str, Any], bool]) -> str:
        pairs = ",".join(
            f"{key}={str(value).removesuffix('.0')}"
            for key, value in self.settings.items()
            if is_shown(key, value)
        )
        return f"{self.name}:{pairs}" if pairs else self.name


class StructuralMethod(Method):
    """A method that the cutting-plane solver trains: on Ray if asked, and with checkpoints."""

    COLLAPSE_ADVICE: ClassVar[str] = (
        "check that the references belong to the documents, or give more documents"
    )

    def problem(self, batch: Batch, task: "TrainingTask") -> Problem:
        """Make a batch of training documents ready for loss-augmented search."""
        raise NotImplementedError

    def basis(self, task: "TrainingTask") -> "csr_array":
        """(features, weights) what turns the solver's weights into scores by feature."""
        return task.encoder.space.basis()

    def centre(self, task: "TrainingTask", prior: System | None) -> np.ndarray | None:
        """(weights,) what the weights are regularized towards, or None for zeros."""
        if prior is None:
            return None
        assert isinstance(prior.scorer, LinearScorer)
        return task.encoder.space.weights_behind(prior.scorer.scores_by_feature)

    def system(self, task: "TrainingTask", scores_by_feature: np.ndarray) -> System:
        """What a model keeps of a solution."""
        return System(task.scorer(scores_by_feature), self.rules)

    def oldest_checkpoint(self, labels: str, budget: Budget) -> int:
        """The first format version whose rounds are those of today's problem."""
        return 1 if budget.counts_sentences else 2  # version 1 trained wrongly under a length

    def solves(self, labels: str) -> int:
        """How many solves training takes. Each after the first has targets that the last chose."""
        return 1


class Classifier(Method):
    """A method that learns from one labelled row a sentence, in one process."""

    def fit(self, examples: Examples, c: float) -> Fitted:
        raise NotImplementedError


@dataclass(frozen=True)
class TrainingTask:
    """What is being learned."""

    method: Method
    encoder: Encoder
    budget: Budget
    labels: str
    frozen: np.ndarray  # (features,) those of rare words, whose scores stay at the prior's
    init: System | None = None  # the model to fine-tune, if the encoder goes on from its own
    neighbour_correlation: float = 0.0  # of being in the extract, between adjacent sentences

    def problem(self, batch: Batch) -> Problem:
        assert isinstance(self.method, StructuralMethod)
        return self.method.problem(batch, self)

    def scorer(
        self, scores_by_feature: np.ndarray, chain: np.ndarray | None = None
    ) -> LinearScorer:
        """A scorer as a model keeps it. Rounded, the scores take half the room in a file."""
        rounded = scores_by_feature.astype(np.float32).astype(np.float64)
        return LinearScorer(self.encoder.for_prediction(), rounded, chain, self.method.penalties)
