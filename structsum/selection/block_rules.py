"""What a document's blocks say about which sentences to choose: its sections, and its turns."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.shapes import ENDING, FORM_FIELD, MACHINE_TEXT
from structsum.features.word_classes import WordList, classes_in, table_of
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.coverage import Coverage, like_sets
from structsum.selection.objective import TermName
from structsum.text.blocks import CONTENTS, HEADING
from structsum.text.endings import QUESTION, UNFINISHED
from structsum.text.tokens import CAPITAL, NUMBER, STOP_WORD

Gain = Annotated[float, msgspec.Meta(ge=0, le=10)]

# Like the fields below, these decide stored models' summaries: to change one, make it a field.
_LONG_DOCUMENT = 20  # sentences
_LONGEST_KEY_HEADING = 4  # content words; "Summary of changes to the fees" is about something else
_COVER_WITHIN = 0.25  # of a document's blocks
_LARGER_BUDGET = 4.5  # sentences
_MOST_TURNS = 40  # of a thread; a meeting has hundreds, and does not end with its result
_ASKING_TURNS = 0.25  # the fraction of an interview's turns that end in a question, at least
_FEWEST_WORDS_OF_AN_ENDING = 3  # content words


class BlockRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's file holds these. The gains are in ROUGE, as the price of needs is.

    Attributes:
        small_talk: A spoken sentence with no other content words, names aside, is left out.
        key_headings: A short heading with one of these opens a section that sums a document up.
        summary_headings: Those of them that say it all. Where there is one, only such a section
            counts, since a conclusion would repeat it.
        key_section: What the first pick from such a section of a long document gains. Later ones
            gain half, and a pick from the cover loses as much.
        new_section: What the first pick from any section gains, under a larger budget.
        ending: What the first pick from the last turn of a thread gains.
    """

    small_talk: WordList
    key_headings: WordList
    summary_headings: WordList
    key_section: Gain
    new_section: Gain
    ending: Gain

    def is_not_prose(self, batch: Batch) -> np.ndarray:
        """(sentences,) headings, machines' text, the fields of forms, and greetings."""
        found = np.empty(len(batch.shapes), np.bool_)
        _mark_not_prose(batch.blocks.kinds, batch.blocks.sizes, batch.shapes, found)
        if batch.has_speech:
            found |= batch.is_spoken & (self._words_beyond_small_talk(batch) == 0)
        return found

    def gains(self, batch: Batch, sizes: np.ndarray) -> Iterator[tuple[TermName, Coverage]]:
        """What a summary earns by where its sentences stand. Terms that would be 0 are left out.

        Args:
            batch: The documents.
            sizes: (documents,) about how many sentences each summary will have.
        """
        if np.count_nonzero(batch.blocks.kinds == HEADING):
            is_key = self._is_key_heading(batch)
            if np.count_nonzero(is_key) or np.count_nonzero(batch.blocks.kinds == CONTENTS):
                yield TermName.key_section, self._key_sections(batch, is_key)
            if np.count_nonzero(is_larger := sizes > _LARGER_BUDGET):
                sections = batch.sections
                spreads = batch.by_sentence(is_larger) & (sections >= 0)
                yield TermName.new_section, _first_of_each(sections, spreads, self.new_section)
        if batch.has_speech:
            is_last = self._in_last_turn(batch) & batch.by_sentence(sizes > 1)
            yield (
                TermName.thread_ending,
                _first_of_each(batch.sentence_documents, is_last, self.ending),
            )

    def _words_beyond_small_talk(self, batch: Batch) -> np.ndarray:
        """(sentences,) each spoken one's content words, but for small talk and whom it greets."""
        counts = np.zeros(len(batch.shapes), np.int64)
        _count_beyond(table_of((self.small_talk,)), _Tokens.of(batch), batch.is_spoken, counts)
        return counts

    def _is_key_heading(self, batch: Batch) -> np.ndarray:
        """(blocks + 1,) which open a section that sums up. The last is for sentences under none."""
        is_key = _headings_with(self.key_headings, batch)
        if np.count_nonzero(is_key):
            is_summary, offsets = _headings_with(self.summary_headings, batch), batch.blocks.offsets
            has_summary = ragged.spread(ragged.sums(is_summary[:-1], offsets) > 0, offsets)
            is_key[:-1] &= is_summary[:-1] | ~has_summary
        return is_key

    def _key_sections(self, batch: Batch, is_key: np.ndarray) -> Coverage:
        blocks, own, sections = batch.blocks, batch.sentence_blocks, batch.sections
        is_long = batch.by_sentence(np.diff(batch.sentences.offsets) >= _LONG_DOCUMENT)
        in_key_section = is_key[sections] & is_long
        # A cover is known by the contents after it. An encyclopedia's lead has those too.
        is_report = batch.by_sentence(ragged.sums(in_key_section, batch.sentences.offsets) > 0)
        is_report |= is_long & (blocks.pages[own] > 0)
        on_cover = _is_before_contents(batch)[own] & is_report & ~in_key_section
        members, gain = np.flatnonzero(in_key_section), self.key_section
        by_cover = (-gain * on_cover).astype(np.float32)
        return like_sets(sections[members], members, (gain, gain / 2), by_cover)

    def _in_last_turn(self, batch: Batch) -> np.ndarray:
        """(sentences,) the statements of the last turn that makes any, if it is not the first."""
        turns, offsets = np.cumsum(batch.opens_turn), batch.sentences.offsets
        states = self._words_beyond_small_talk(batch) >= _FEWEST_WORDS_OF_AN_ENDING
        states &= batch.is_spoken & (batch.shapes & ENDING != QUESTION)
        last = np.zeros(len(batch), np.int64)
        np.maximum.at(last, batch.sentence_documents, turns * states)
        is_thread = batch.by_sentence(~is_meeting(batch) & ~_is_interview(batch))
        is_later = turns > turns[batch.by_sentence(offsets[:-1])]
        return states & (turns == batch.by_sentence(last)) & is_thread & is_later


def is_meeting(batch: Batch) -> np.ndarray:
    """(documents,) which have too many turns for a thread."""
    return ragged.sums(batch.opens_turn, batch.sentences.offsets) > _MOST_TURNS


def _is_interview(batch: Batch) -> np.ndarray:
    """(documents,) which are articles with questions and answers. Those end on no result."""
    endings, offsets = batch.shapes & ENDING, batch.sentences.offsets
    narrated = ragged.sums(~batch.is_spoken & (endings != UNFINISHED), offsets)
    ends_turn = np.append(batch.opens_turn[1:] & (batch.positions[1:] > 0), False)
    asked = ragged.sums(batch.is_spoken & ends_turn & (endings == QUESTION), offsets)
    return (narrated > 0) & (asked >= _ASKING_TURNS * ragged.sums(batch.opens_turn, offsets))


def _headings_with(words: WordList, batch: Batch) -> np.ndarray:
    """(blocks + 1,) the short headings that have one of these words."""
    blocks = batch.blocks
    found = np.zeros(len(blocks.kinds) + 1, np.bool_)
    _mark_key_headings(table_of((words,)), _Tokens.of(batch), blocks.kinds, blocks.sizes, found)
    return found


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
    return like_sets(groups[members], members, (gain, 0), np.zeros(len(groups), np.float32))


class _Tokens(NamedTuple):
    offsets: np.ndarray  # (sentences + 1,)
    terms: np.ndarray  # (tokens,) each one's unigram
    marks: np.ndarray  # (tokens,)
    stems: np.ndarray  # (unigrams,)

    @classmethod
    def of(cls, batch: Batch) -> "_Tokens":
        words = batch.unigrams.at, batch.words.marks
        return cls(batch.token_offsets, *words, batch.vocabulary.stems)


@kernel
def _mark_not_prose(
    kinds: np.ndarray, sizes: np.ndarray, shapes: np.ndarray, out: np.ndarray
) -> None:
    stop = 0
    for block in range(len(kinds)):
        first, stop, is_left_out = stop, stop + sizes[block], kinds[block] == HEADING
        for sentence in range(first, stop):
            is_left_out |= shapes[sentence] & FORM_FIELD > 0  # the question goes with its boxes
        for sentence in range(first, stop):
            out[sentence] = is_left_out or shapes[sentence] & MACHINE_TEXT > 0


@kernel
def _count_beyond(
    small_talk: np.ndarray, tokens: _Tokens, is_spoken: np.ndarray, out: np.ndarray
) -> None:
    for sentence in range(len(out)):
        if not is_spoken[sentence]:
            continue
        is_small = False
        for token in range(tokens.offsets[sentence], tokens.offsets[sentence + 1]):
            is_greeted = is_small and tokens.marks[token] & CAPITAL > 0
            is_small = classes_in(small_talk, tokens.stems[tokens.terms[token]]) > 0
            out[sentence] += not (tokens.marks[token] & STOP_WORD > 0 or is_small or is_greeted)


@kernel
def _mark_key_headings(
    key_words: np.ndarray, tokens: _Tokens, kinds: np.ndarray, sizes: np.ndarray, out: np.ndarray
) -> None:
    stop = 0
    for block in range(len(kinds)):
        first, stop = stop, stop + sizes[block]
        if kinds[block] != HEADING:
            continue
        words = keys = 0
        for token in range(tokens.offsets[first], tokens.offsets[stop]):
            words += tokens.marks[token] & (STOP_WORD | NUMBER) == 0
            keys += classes_in(key_words, tokens.stems[tokens.terms[token]]) > 0
        out[block] = keys > 0 and words <= min(2 * keys + 1, _LONGEST_KEY_HEADING)
