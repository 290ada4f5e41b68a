"""A batch in slots. With a table it gives an objective, and with a summary that summary's Ψ."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.compiled import kernel
from structsum.encoding.space import BINS, EXPECTED, FIRST_BIN
from structsum.selection.coverage import Coverage, Entries
from structsum.selection.objective import Term
from structsum.selection.tally import Tally


class SlotLists(NamedTuple):
    """Sentence i has the slots from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    slots: np.ndarray

    def scores(self, table: np.ndarray) -> np.ndarray:
        scores = np.zeros(len(self.offsets) - 1)
        _score_lists(self, table, scores)
        return scores


class SharedConcepts(NamedTuple):
    """The concepts that more than one sentence covers."""

    entries: Entries
    slots: np.ndarray  # one for each step


@dataclass(frozen=True)
class Encoded:
    offsets: np.ndarray  # of the documents' sentences
    bins: np.ndarray  # by sentence and value
    lists: tuple[SlotLists, ...]  # the words, then the concepts that are one sentence's own
    concepts: tuple[SharedConcepts, ...]
    expected: tuple[Term, ...]

    def scores(self, table: np.ndarray) -> np.ndarray:
        """What each sentence earns whatever else is in the summary."""
        scores = np.empty(len(self.bins))
        _score_bins(self.bins, table, scores)
        for lists in self.lists:
            _score_lists(lists, table, scores)
        return scores

    def terms(self, table: np.ndarray) -> list[Term]:
        """What depends on the rest of the summary: the concepts, then the expected reference."""
        nothing, ones = np.zeros(len(self.bins), np.float32), np.ones(len(self.offsets) - 1)
        concepts = [
            Term(Coverage(entries, table.astype(np.float32).take(slots), nothing), 1.0, ones, 0.0)
            for entries, slots in self.concepts
        ]
        weights = zip(self.expected, table[EXPECTED], strict=False)
        return [*concepts, *(term._replace(weight=weight) for term, weight in weights)]

    def add_sentences(self, total: np.ndarray, sentences: np.ndarray, times: np.ndarray) -> None:
        """Add the slots of these sentences to `total`, each a whole number of times."""
        _count_bins(self.bins, sentences, times, total)
        for lists in self.lists:
            _count_lists(lists, sentences, times, total)

    def add_summaries(self, total: np.ndarray, tally: Tally, times: np.ndarray) -> None:
        """Add Ψ of each document's summary, from a tally whose first terms are `terms()`."""
        self.add_sentences(total, tally.picks.sentences, ragged.spread(times, tally.picks.offsets))
        for documents, slots, _ in self.covered_concepts(tally):
            np.add.at(total, slots, times[documents])
        for order in range(len(self.expected)):
            values = tally.totals(tally.gains[len(self.concepts) + order])
            total[EXPECTED.start + order] += np.rint(values * times).astype(np.int64).sum()

    def covered_concepts(self, tally: Tally) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The document and slot of each covered concept, and how many sentences cover it."""
        covered, base = [], 0
        for entries, slots in self.concepts:
            climbed = tally.climbed[base : base + len(slots)]
            ladders = np.flatnonzero(climbed)
            documents = np.searchsorted(entries.offsets[self.offsets], ladders, side="right") - 1
            covered.append((documents, slots[ladders], climbed[ladders]))
            base += len(slots)
        return covered


@kernel
def _score_bins(bins: np.ndarray, table: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(bins)):
        score = 0.0
        for value in range(bins.shape[1]):
            score += table[np.uint32(FIRST_BIN + BINS * value + bins[sentence, value])]
        out[sentence] = score


@kernel
def _score_lists(lists: SlotLists, table: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(out)):
        score = 0.0
        for slot in lists.slots[lists.offsets[sentence] : lists.offsets[sentence + 1]]:
            score += table[slot]
        out[sentence] += score


@kernel
def _count_bins(
    bins: np.ndarray, sentences: np.ndarray, times: np.ndarray, out: np.ndarray
) -> None:
    for pick in range(len(sentences)):
        own, count = bins[sentences[pick]], times[pick]
        for value in range(len(own)):
            out[np.uint32(FIRST_BIN + BINS * value + own[value])] += count


@kernel
def _count_lists(
    lists: SlotLists, sentences: np.ndarray, times: np.ndarray, out: np.ndarray
) -> None:
    for pick in range(len(sentences)):
        sentence, count = sentences[pick], times[pick]
        for slot in lists.slots[lists.offsets[sentence] : lists.offsets[sentence + 1]]:
            out[slot] += count
