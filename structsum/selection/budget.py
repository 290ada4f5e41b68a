"""How long a summary may be: a cost for each sentence and a limit for each document."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from structsum.core.errors import StructsumError, UsageError
from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.selection.turns import NO_TURNS, Turns, turns_of

_LARGEST = 2**53  # any larger amount means the same, and would not fit in an array
_NAMED = {"gold": "the length of each extract", "auto": "the length that scores best"}


class Allowance(NamedTuple):
    """A budget, worked out for the documents of a batch."""

    costs: np.ndarray  # (sentences,) with the speaker's name, if there is one
    limits: np.ndarray  # (documents,)
    enough: np.ndarray  # (documents,) the cost at which a summary is full
    turns: Turns = NO_TURNS

    @classmethod
    def of_sentences(cls, batch: Batch, sizes: np.ndarray) -> "Allowance":
        """A number of sentences for each document. `sizes` has the shape (documents,)."""
        return cls(np.ones_like(batch.sentences.words), sizes, sizes)


@dataclass(frozen=True)
class Budget:
    """An amount of `sentences`, `words`, `characters` or `ratio`; or else `gold` or `auto`."""

    unit: str
    amount: float = 0

    def __post_init__(self) -> None:
        amount: object = self.amount
        if self.unit == "ratio":
            if isinstance(amount, bool) or not (isinstance(amount, Real) and 0 < self.amount <= 1):
                raise UsageError(
                    f"ratio must be above 0 and at most 1, such as 0.2, not {amount!r}"
                )
            object.__setattr__(self, "amount", float(amount))
        elif self.unit in ("sentences", "words", "characters"):
            if isinstance(amount, bool) or not (isinstance(amount, Integral) and self.amount >= 1):
                raise UsageError(f"{self.unit} must be a whole number of 1 or more, not {amount!r}")
            object.__setattr__(self, "amount", min(int(amount), _LARGEST))
        elif self.unit not in _NAMED:
            raise UsageError(f"unknown unit of a budget: {self.unit!r}")

    @classmethod
    def of(
        cls,
        sentences: int | str | None = None,
        words: int | None = None,
        characters: int | None = None,
        ratio: float | None = None,
    ) -> "Budget | None":
        """The budget that a caller's keywords ask for, if they ask for one."""
        asked = {"sentences": sentences, "words": words, "characters": characters, "ratio": ratio}
        given = {unit: amount for unit, amount in asked.items() if amount is not None}
        if len(given) > 1:
            raise UsageError(f"give one budget, not {' and '.join(given)}")
        if isinstance(sentences, str) and sentences in _NAMED:
            return cls(sentences)
        return cls(*given.popitem()) if given else None  # type: ignore[arg-type]

    def __str__(self) -> str:
        if self.unit in _NAMED:
            return _NAMED[self.unit]
        if self.unit == "ratio":
            return f"{100 * self.amount:g}% of the words"
        return f"{self.amount} {self.unit.removesuffix('s') if self.amount == 1 else self.unit}"

    @property
    def counts_sentences(self) -> bool:
        return self.unit == "sentences" or self.unit in _NAMED

    def allowance(self, batch: Batch, full_share: float, turns: Turns | None = None) -> Allowance:
        """Costs and limits for a batch. A limit never exceeds the cost of the whole document.

        A pooled batch needs the `turns` of its documents, since none runs from one into the next.
        """
        if turns is None:
            in_characters = self.unit == "characters"
            turns = NO_TURNS if self.counts_sentences else turns_of(batch, in_characters)
        costs = in_order = self._own_costs(batch)
        if len(turns.firsts):
            in_order = costs + turns.name_costs * (turns.firsts == np.arange(len(costs)))
            costs = costs + turns.name_costs
        whole = ragged.sums(in_order, batch.sentences.offsets).astype(np.int64)
        if self.unit == "gold":
            if not batch.extract_sizes.all():
                raise StructsumError(
                    "a budget of gold sentences needs an extract in every document: give a number"
                )
            limits = batch.extract_sizes
        elif self.unit == "auto":  # the selector then chooses within this
            limits = whole
        elif self.unit == "ratio":
            limits = (whole * self.amount + 1e-9).astype(np.int64)  # 0.29 × 100 is not quite 29
        else:
            limits = np.minimum(whole, int(self.amount) + (self.unit == "characters"))
        if self.counts_sentences:
            return Allowance(costs, limits, limits)
        enough = np.where(limits == whole, limits, np.ceil(full_share * limits).astype(np.int64))
        return Allowance(costs, limits, enough, turns)

    def _own_costs(self, batch: Batch) -> np.ndarray:
        """(sentences,) what each one spends of the budget, its speaker's name aside."""
        if self.unit == "characters":
            # Each pays for the newline after it, and the limit allows for the last one's.
            return batch.sentences.characters + 1
        if self.unit in ("words", "ratio"):
            return batch.sentences.words
        return ragged.filled(len(batch.sentences.words), 1, np.int32)


GOLD, AUTO = Budget("gold"), Budget("auto")
DEFAULT_BUDGET = Budget("sentences", 3)
