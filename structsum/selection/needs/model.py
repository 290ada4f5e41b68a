"""The model of needs: their costs, their term of the objective, and a summary's risk."""

from functools import lru_cache
from itertools import pairwise
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.kernels.compiled import inner, kernel
from structsum.kernels.integers import count_bits
from structsum.selection.coverage import Coverage, SentenceSets
from structsum.selection.needs.clues import FLAWS, UNSEEN, Clue, Words
from structsum.selection.needs.finding import find_needs
from structsum.selection.needs.found import MOST_SUPPORTS, Needs

NO_SENTENCE = "no_sentence"  # the flaw of an empty summary
HIGHEST_PRICE = 10.0  # that a model's file may hold
_LIKELY = 0.3  # the probability from which a flaw is named
_NEGLIGIBLE = 0.03  # a cost that the search pays without looking for what would meet the need

Weight = Annotated[float, msgspec.Meta(ge=-30, le=30)]


class NeedsModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's file holds this.

    Attributes:
        words: What the clues look for.
        weights: Each clue's name, and what it adds to the log-odds that a need is real.
        price: The ROUGE that a summary gives up to lower the cost of its unmet needs by 1.
    """

    words: Words
    weights: tuple[tuple[str, Weight], ...]
    price: Annotated[float, msgspec.Meta(ge=0, le=HIGHEST_PRICE)]

    def __post_init__(self) -> None:
        if unknown := {name for name, _ in self.weights} - Clue.__members__.keys():
            raise ValueError(f"this structsum has no clue {min(unknown)!r:.40}")

    def needs_of(self, batch: Batch) -> "CostedNeeds":
        needs = find_needs(batch, self.words)
        costs = np.empty(len(needs.clues))
        _fill_costs(needs.clues, _by_clue(self.weights), costs)
        return CostedNeeds(needs, costs)


class Risk(NamedTuple):
    """The chance that a reader finds a flaw in a summary, and the likely ones, likeliest first."""

    risk: float
    flaws: tuple[str, ...]


class CostedNeeds(NamedTuple):
    """A batch's needs, with what each costs if it is unmet."""

    needs: Needs
    costs: np.ndarray  # (needs,)

    def coverage(self) -> Coverage:
        """Minus the cost of a summary's unmet needs.

        A need is unmet if its sentence or a support is picked, but no support is. So it is two
        items: one that the first of all those pays for, and one that the first support earns back.
        """
        count, size = len(self.costs), len(self.needs.offsets) - 1
        sets = SentenceSets.with_room(2 * count, count * (2 * MOST_SUPPORTS + 1) + 1)
        own = np.zeros(size, np.float32)
        return sets.first(_as_sets(self.needs, self.costs, sets, own)).coverage(own)

    def risks(self, offsets: np.ndarray, picks: np.ndarray) -> list[Risk]:
        """The risk of each summary. `offsets`, of the shape (summaries + 1,), are into `picks`."""
        is_picked = np.zeros(len(self.needs.offsets), np.bool_)  # with one to spare, for -1
        chances = np.zeros((len(offsets) - 1, UNSEEN + 2))
        _fill_chances(self.needs, self.costs, offsets, picks, is_picked, chances)
        return [
            _risk(row) if stop > first else Risk(1.0, (NO_SENTENCE,))
            for row, (first, stop) in zip(chances.tolist(), pairwise(offsets.tolist()), strict=True)
        ]


def _risk(chances: list[float]) -> Risk:
    likely = [kind for kind in range(len(FLAWS)) if chances[kind] >= _LIKELY]
    likely.sort(key=chances.__getitem__, reverse=True)
    return Risk(round(chances[-1], 3), tuple([FLAWS[kind] for kind in likely]))


@lru_cache(maxsize=16)
def _by_clue(weights: tuple[tuple[str, float], ...]) -> np.ndarray:
    by_name = dict(weights)
    return np.array([by_name.get(name, 0.0) for name in Clue.__members__])


@kernel
def _fill_costs(clues: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for need in range(len(clues)):
        log_odds, rest = 0.0, clues[need]
        while rest:
            lowest = rest & -rest
            log_odds, rest = log_odds + weights[count_bits(lowest - 1)], rest - lowest
        out[need] = np.log1p(np.exp(min(log_odds, 30.0)))


@kernel
def _as_sets(needs: Needs, costs: np.ndarray, out: SentenceSets, own: np.ndarray) -> int:
    count = 0
    for sentence in range(len(own)):
        for need in range(needs.offsets[sentence], needs.offsets[sentence + 1]):
            # What no clue shows adds to the risk, but is no reason to choose another sentence.
            if needs.kinds[need] == UNSEEN:
                continue
            if needs.supports[need, 0] < 0 or costs[need] < _NEGLIGIBLE:
                own[sentence] -= costs[need]
                continue
            _add_set(out, count, needs.supports[need], sentence, -costs[need])
            _add_set(out, count + 1, needs.supports[need], -1, costs[need])
            count += 2
    return count


@inner
def _add_set(
    out: SentenceSets, place: int, supports: np.ndarray, sentence: int, gain: float
) -> None:
    end = out.offsets[place]
    for support in supports:
        out.members[end] = support
        end += support >= 0
    out.members[end] = sentence
    out.offsets[place + 1] = end + (sentence >= 0)
    out.first_gains[place], out.later_gains[place] = gain, 0


@kernel
def _fill_chances(
    needs: Needs,
    costs: np.ndarray,
    offsets: np.ndarray,
    picks: np.ndarray,
    is_picked: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set each summary's row to the chance of each kind of flaw, and last of any."""
    for pick in picks:
        is_picked[pick] = True
    for summary in range(len(out)):
        for pick in picks[offsets[summary] : offsets[summary + 1]]:
            for need in range(needs.offsets[pick], needs.offsets[pick + 1]):
                is_met = False
                for support in needs.supports[need]:
                    is_met |= is_picked[support]
                out[summary, needs.kinds[need]] += costs[need] * (not is_met)
                out[summary, -1] += costs[need] * (not is_met)
        for kind in range(out.shape[1]):
            out[summary, kind] = 1 - np.exp(-out[summary, kind])
