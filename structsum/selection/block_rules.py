"""What a document's blocks say about which sentences to choose: its sections, and its turns."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.shapes import ENDING, FORM_FIELD, MACHINE_TEXT
from structsum.features.word_classes import WordList, classes_of
from structsum.kernels import ragged
from structsum.selection.coverage import Coverage, SentenceSets
from structsum.selection.objective import TermName
from structsum.text.blocks import CONTENTS, HEADING
from structsum.text.endings import QUESTION
from structsum.text.tokens import CAPITAL, NUMBER, STOP_WORD

Gain = Annotated[float, msgspec.Meta(ge=0, le=10)]

# Like the fields below, these decide stored models' summaries: to change one, make it a field.
_LONG_DOCUMENT = 20  # sentences
_LONGEST_KEY_HEADING = 4  # content words; "Summary of changes to the fees" is about something else
_COVER_WITHIN = 0.25  # of a document's blocks
_LARGER_BUDGET = 4.5  # sentences
_MOST_TURNS = 40  # of a thread; a meeting has hundreds, and does not end with its result
_FEWEST_WORDS_OF_AN_ENDING = 3  # content words


class BlockRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's file holds these. The gains are in ROUGE, as the price of needs is.

    Attributes:
        small_talk: A spoken sentence with no other content words, names aside, is left out.
        key_headings: A short heading with one of these opens a section that sums a document up.
        key_section: What the first pick from such a section of a long document gains. Later ones
            gain half, and a pick from the cover loses as much.
        new_section: What the first pick from any section gains, under a larger budget.
        ending: What the first pick from the last turn of a thread gains.
    """

    small_talk: WordList
    key_headings: WordList
    key_section: Gain
    new_section: Gain
    ending: Gain

    def is_not_prose(self, batch: Batch) -> np.ndarray:
        """(sentences,) headings, machines' text, the fields of forms, and greetings."""
        blocks = batch.sentence_blocks
        found = (batch.blocks.kinds[blocks] == HEADING) | (batch.shapes & MACHINE_TEXT > 0)
        if np.count_nonzero(in_form := batch.shapes & FORM_FIELD):
            found |= np.bincount(blocks, in_form)[blocks] > 0  # the question goes with its boxes
        if batch.has_speech:
            found |= batch.is_spoken & (self._words_beyond_small_talk(batch) == 0)
        return found

    def gains(self, batch: Batch, sizes: np.ndarray) -> Iterator[tuple[TermName, Coverage]]:
        """What a summary earns by where its sentences stand.

        Args:
            batch: The documents.
            sizes: (documents,) about how many sentences each summary will have.
        """
        if np.count_nonzero(batch.blocks.kinds == HEADING):
            sections = batch.blocks.headings_above()[batch.sentence_blocks]
            yield TermName.key_section, self._key_sections(batch, sections)
            spreads = batch.by_sentence(sizes > _LARGER_BUDGET) & (sections >= 0)
            yield TermName.new_section, _first_of_each(sections, spreads, self.new_section)
        if batch.has_speech:
            is_last = self._in_last_turn(batch) & batch.by_sentence(sizes > 1)
            yield TermName.ending, _first_of_each(batch.sentence_documents, is_last, self.ending)

    def _words_beyond_small_talk(self, batch: Batch) -> np.ndarray:
        """(sentences,) how many content words each has, but for small talk and whom it greets."""
        is_small = batch.unigrams.by_token(classes_of(batch, (self.small_talk,))) > 0
        is_greeted = (batch.words.marks & CAPITAL > 0) & np.roll(is_small, 1)
        is_greeted[batch.token_offsets[:-1][batch.sentences.lengths > 0]] = False
        return batch.sentence_sums(batch.is_content & ~is_small & ~is_greeted)

    def _key_sections(self, batch: Batch, sections: np.ndarray) -> Coverage:
        blocks, own = batch.blocks, batch.sentence_blocks
        is_key_word = batch.unigrams.by_token(classes_of(batch, (self.key_headings,))) > 0
        words, key_words = (
            np.bincount(own, batch.sentence_sums(each), len(blocks.kinds) + 1)
            for each in (batch.words.marks & (STOP_WORD | NUMBER) == 0, is_key_word)
        )
        is_key = (key_words > 0) & (words <= np.minimum(2 * key_words + 1, _LONGEST_KEY_HEADING))
        is_long = batch.by_sentence(np.diff(batch.sentences.offsets) >= _LONG_DOCUMENT)
        in_key_section = is_key[sections] & is_long
        # A cover is known by the contents after it. An encyclopedia's lead has those too.
        is_report = batch.by_sentence(ragged.sums(in_key_section, batch.sentences.offsets) > 0)
        is_report |= is_long & (blocks.pages[own] > 0)
        on_cover = _is_before_contents(batch)[own] & is_report & ~in_key_section
        members = np.flatnonzero(in_key_section)
        gain = self.key_section
        sets = SentenceSets.of(sections[members], members, len(blocks.kinds), gain, gain / 2)
        return sets.coverage((-gain * on_cover).astype(np.float32))

    def _in_last_turn(self, batch: Batch) -> np.ndarray:
        """(sentences,) the statements of the last turn that makes any, if it is not the first."""
        turns, offsets = np.cumsum(batch.opens_turn), batch.sentences.offsets
        states = self._words_beyond_small_talk(batch) >= _FEWEST_WORDS_OF_AN_ENDING
        states &= batch.is_spoken & (batch.shapes & ENDING != QUESTION)
        last = np.zeros(len(batch), np.int64)
        np.maximum.at(last, batch.sentence_documents, turns * states)
        is_thread = batch.by_sentence(ragged.sums(batch.opens_turn, offsets) <= _MOST_TURNS)
        is_later = turns > turns[batch.by_sentence(offsets[:-1])]
        return states & (turns == batch.by_sentence(last)) & is_thread & is_later


def _is_before_contents(batch: Batch) -> np.ndarray:
    """(blocks,) whether each stands before a table of contents near its document's start."""
    offsets = batch.blocks.offsets
    places, sizes = ragged.places(offsets), ragged.spread(np.diff(offsets), offsets)
    is_contents = (batch.blocks.kinds == CONTENTS) & (places < _COVER_WITHIN * sizes)
    last = np.zeros(len(batch), np.int64)
    np.maximum.at(last, ragged.owners(offsets), places * is_contents)
    return places < ragged.spread(last, offsets)


def _first_of_each(groups: np.ndarray, counts: np.ndarray, gain: float) -> Coverage:
    """A gain for the first pick of each group. Both arrays have the shape (sentences,)."""
    [members] = counts.nonzero()
    sets = SentenceSets.of(groups[members], members, groups.max(initial=0) + 1, gain, 0)
    return sets.coverage(np.zeros(len(groups), np.float32))
