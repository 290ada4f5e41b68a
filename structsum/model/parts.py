"""What a model consists of. All of it is plain data, and none of it says how to train."""

from dataclasses import dataclass, field
from typing import TypedDict

from structsum.features.sets import FEATURE_SETS
from structsum.scoring.scorers import Scorer
from structsum.scoring.space import Space
from structsum.selection.budget import DEFAULT_BUDGET, Budget
from structsum.selection.rules import Rules

FORMAT_VERSION = 2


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

    @property
    def space(self) -> Space:
        assert self.feature_set
        return Space(FEATURE_SETS[self.feature_set])

    def has_expected_reference(self, labels: str | None) -> bool:
        return self.expects_reference and labels == "summaries"


class HeldOut(TypedDict):
    """Mean F scores by measure, from 0 to 1."""

    documents: int
    model: dict[str, float]
    lead: dict[str, float]


class TrainingRecord(TypedDict, total=False):
    """How training went. It holds nothing that depends on the machines that did the work."""

    documents: int
    seed: int
    c: float | None
    solves: list[list[tuple[float, float]]]  # each round's objective and gap
    held_out: HeldOut


@dataclass(frozen=True)
class Parts:
    """All that decides a model's summaries, and the record of its training."""

    method: MethodSpec
    scorer: Scorer
    rules: Rules = field(default_factory=Rules)
    budget: Budget = DEFAULT_BUDGET
    labels: str | None = None
    record: TrainingRecord = field(default_factory=TrainingRecord)
    format_version: int = FORMAT_VERSION  # a model is saved as it was read, to keep its id
