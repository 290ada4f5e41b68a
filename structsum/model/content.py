"""What a model consists of. All of it is plain data, and none of it says how to train."""

from dataclasses import dataclass, field
from typing import NamedTuple, NotRequired, TypedDict

from structsum.features.sets import FEATURE_SETS
from structsum.scoring.query import QUERY_WEIGHT
from structsum.scoring.scorers import LinearScorer, Scorer
from structsum.scoring.space import Space
from structsum.selection.budget import DEFAULT_BUDGET, Budget
from structsum.selection.rules import Rules
from structsum.text.languages import ENGLISH

FORMAT_VERSION = 3


@dataclass(frozen=True)
class MethodSpec:
    """What a model needs to know of its method, in order to be read and to summarize."""

    name: str  # with the settings that differ from the defaults
    in_full: str  # with all of them
    families: tuple[str, ...]
    feature_set: str | None = None
    counts_concepts_once: bool = False  # for a summary, or else once for each sentence
    expects_reference: bool = False  # when it is trained on written summaries
    fixed_scorer: Scorer | None = None  # of a method that needs no training
    reads_context: bool = False  # whether its expected reference has a context network

    @property
    def space(self) -> Space:
        assert self.feature_set
        return Space(FEATURE_SETS[self.feature_set])


Scores = dict[str, float]  # mean F by measure, from 0 to 1


class HeldOut(TypedDict):
    """How the model did on the held-out documents. Format version 1 has the first three keys."""

    documents: int
    model: Scores
    lead: Scores
    budget: NotRequired[str]
    tried: NotRequired[dict[str, Scores]]  # of the `learned` weights, and of the `prior`
    kept: NotRequired[str]  # which of those two the model is
    others: NotRequired[dict[str, Scores]]  # of the bundled models, and of `init`
    best_other: NotRequired[str]  # one of those, or `lead`
    gain: NotRequired[tuple[float, float | None, float | None]]  # over it, with the 95% interval
    query_weight: NotRequired[float]  # if enough of them had queries to choose it on
    folds: NotRequired[int]  # if they were cross-validated


class TrainingRecord(TypedDict, total=False):
    """How training went. It holds nothing that depends on the machines that did the work."""

    documents: int
    seed: int
    c: float | None
    solves: list[list[tuple[float, float]]]  # each round's objective and gap
    held_out: HeldOut
    init: str  # the id of the model that was fine-tuned


class System(NamedTuple):
    """What turns a batch into picks."""

    scorer: Scorer
    rules: Rules
    query_weight: float = QUERY_WEIGHT


@dataclass(frozen=True)
class ModelContent:
    """All that decides a model's summaries, and the record of its training."""

    method: MethodSpec
    scorer: Scorer
    rules: Rules = field(default_factory=Rules)
    budget: Budget = DEFAULT_BUDGET
    labels: str | None = None
    record: TrainingRecord = field(default_factory=TrainingRecord)
    format_version: int = FORMAT_VERSION  # a model is saved as it was read, to keep its id
    language: str = ENGLISH  # of the stems and stop words in the batches that it is given
    query_weight: float = QUERY_WEIGHT

    @property
    def system(self) -> System:
        return System(self.scorer, self.rules, self.query_weight)

    @property
    def expects_reference(self) -> bool:
        return isinstance(self.scorer, LinearScorer) and self.scorer.encoder.expected is not None
