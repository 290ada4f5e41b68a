"""Find the needs of a batch's sentences. References apart, they show in any language."""

from typing import NamedTuple

import numpy as np

from structsum.features import shapes
from structsum.features.batch import Batch
from structsum.features.phrases import cues_in
from structsum.features.word_classes import classes_of
from structsum.kernels.compiled import inner, kernel
from structsum.selection.needs.clues import (
    BARE_QUOTATION,
    CONNECTIVE,
    CREDIT,
    ENGLISH,
    HALF_QUOTATION,
    INNER_CONNECTIVE,
    MISSING_LEAD_IN,
    MISSING_LIST,
    NEGATION,
    NOT_PROSE,
    QUESTION,
    UNSEEN,
    Clue,
    Words,
)
from structsum.selection.needs.found import (
    MOST_NEEDS,
    MOST_SUPPORTS,
    Needs,
    Tokens,
    add_need,
    add_support,
    bit,
    class_at,
)
from structsum.selection.needs.references import (
    HISTORY_COLUMNS,
    History,
    add_references,
    remember,
)
from structsum.text import endings
from structsum.text.blocks import HEADING, ITEM
from structsum.text.tokens import CAPITAL, NUMBER, QUOTED, STOP_WORD

_TOKENS_PER_ENGLISH_WORD = 16  # at most; English prose has about 6, and other languages over 50
_VERY_SHORT, _SHORT = 5, 10  # tokens
_INNER_CONNECTIVE_WITHIN = 6  # tokens of the start
_DEEPEST_LIST = 8


class _Sentences(NamedTuple):
    """Each array but the offsets has the shape (sentences,)."""

    offsets: np.ndarray  # (documents + 1,)
    shapes: np.ndarray
    blocks: np.ndarray
    kinds: np.ndarray  # of their blocks, as are the levels
    levels: np.ndarray
    opens_with_connective: np.ndarray


def find_needs(batch: Batch, words: Words) -> Needs:
    """What each sentence may need, and which other sentences of its document would meet that."""
    size, blocks = len(batch.shapes), batch.sentence_blocks
    sentences = _Sentences(
        batch.sentences.offsets,
        batch.shapes,
        blocks,
        batch.blocks.kinds[blocks],
        batch.blocks.levels[blocks],
        cues_in(batch, (words.connectives,))[0],
    )
    classes = classes_of(batch, words.lists)
    tokens = Tokens(batch.token_offsets, batch.unigrams.at, batch.words.marks, classes)
    by_term = np.zeros((len(classes), HISTORY_COLUMNS), np.int64)
    history = History(by_term, np.empty_like(tokens.terms), np.empty_like(tokens.terms))
    most = MOST_NEEDS * size + 1
    out = Needs(
        np.zeros(size + 1, np.int64),
        np.empty(most, np.uint8),
        np.empty(most, np.int64),
        np.empty((most, MOST_SUPPORTS), np.int32),
    )
    _find(sentences, tokens, history, np.empty(_DEEPEST_LIST + 1, np.int64), out)
    count = out.offsets[-1]
    return Needs(out.offsets, out.kinds[:count], out.clues[:count], out.supports[:count])


@kernel
def _find(
    sentences: _Sentences, tokens: Tokens, history: History, lead_ins: np.ndarray, out: Needs
) -> None:
    for document in range(len(sentences.offsets) - 1):
        first, stop = sentences.offsets[document], sentences.offsets[document + 1]
        if first == stop:
            continue
        is_english = _is_english(tokens, tokens.offsets[first], tokens.offsets[stop])
        has_paragraphs = sentences.blocks[stop - 1] - sentences.blocks[first] < stop - 1 - first
        previous, is_quoting = -1, False
        for depth in range(len(lead_ins)):
            lead_ins[depth] = -1
        for sentence in range(first, stop):
            out.offsets[sentence + 1] = out.offsets[sentence]
            clues = _fragment_clues(sentences, tokens, sentence, first, stop, has_paragraphs)
            clues &= ~bit(Clue.no_stop_words, not is_english)
            add_need(out, sentence, NOT_PROSE, clues, -1)
            _add_list_needs(sentences, tokens, sentence, stop, lead_ins, out)
            is_quoting = _add_quotation(sentences, tokens, sentence, first, stop, is_quoting, out)
            if previous >= 0:  # the first sentence has nothing to point back to
                _add_connective(sentences, tokens, sentence, previous, is_english, out)
                if is_english:
                    add_references(tokens, history, sentence, previous, first, out)
            if sentences.kinds[sentence] != HEADING and not clues & bit(Clue.capitalized, True):
                previous = sentence
                remember(tokens, history, sentence)


@inner
def _is_english(tokens: Tokens, start: int, stop: int) -> bool:
    count = 0
    for token in range(start, stop):
        count += class_at(tokens, token) & ENGLISH
    return count * _TOKENS_PER_ENGLISH_WORD >= stop - start


@inner
def _fragment_clues(
    sentences: _Sentences,
    tokens: Tokens,
    sentence: int,
    first: int,
    stop: int,
    has_paragraphs: bool,
) -> int:
    """The clues that a sentence is a heading, a caption, a date or the like."""
    shape, kind, block = (
        sentences.shapes[sentence],
        sentences.kinds[sentence],
        sentences.blocks[sentence],
    )
    if kind > HEADING or shape & (shapes.MACHINE_TEXT | shapes.FORM_FIELD):
        return bit(Clue.machine_text, True)
    start, end = tokens.offsets[sentence], tokens.offsets[sentence + 1]
    stop_words = capitals = 0
    for mark in tokens.marks[start:end]:
        stop_words += mark & STOP_WORD > 0
        capitals += (mark & (CAPITAL | NUMBER) > 0) & (mark & STOP_WORD == 0)
    opens_block = sentence == first or sentences.blocks[sentence - 1] != block
    ends_block = sentence + 1 == stop or sentences.blocks[sentence + 1] != block
    before_credit = not ends_block and end < tokens.offsets[sentence + 2]
    before_credit = before_credit and class_at(tokens, end) & CREDIT > 0
    length, is_unfinished = end - start, shape & shapes.ENDING == endings.UNFINISHED
    # In news most paragraphs are one full sentence, so that alone says nothing.
    is_apart = has_paragraphs and opens_block and ends_block and (is_unfinished or length <= _SHORT)
    return (
        bit(Clue.fragment, True)
        | bit(Clue.unfinished, is_unfinished)
        | bit(Clue.heading, kind == HEADING)
        | bit(Clue.item, kind == ITEM)
        | bit(Clue.own_block, is_apart)
        | bit(Clue.very_short, length <= _VERY_SHORT)
        | bit(Clue.short, length <= _SHORT)
        | bit(Clue.capitalized, capitals > 1 and 5 * capitals > 4 * (length - stop_words))
        | bit(Clue.no_stop_words, 8 * stop_words <= length)
        | bit(Clue.first_block, is_apart and sentence == first)
        | bit(Clue.before_credit, before_credit)
    )


@inner
def _add_list_needs(
    sentences: _Sentences,
    tokens: Tokens,
    sentence: int,
    stop: int,
    lead_ins: np.ndarray,
    out: Needs,
) -> None:
    """An item needs its lead-in, and a lead-in or a question needs some of what follows.

    `lead_ins`, of the shape (_DEEPEST_LIST + 1,), has the one in force for items of each depth.
    """
    kind, ending = sentences.kinds[sentence], sentences.shapes[sentence] & shapes.ENDING
    depth = min(max(sentences.levels[sentence], 1), _DEEPEST_LIST) if kind == ITEM else 0
    lead_in = lead_ins[depth - 1] if depth else -1
    if lead_in >= 0:
        add_need(out, sentence, MISSING_LEAD_IN, bit(Clue.listed, True), lead_in)
    leads_in = ending == endings.LEADS_ON
    if kind == HEADING and sentence + 1 < stop and sentences.kinds[sentence + 1] == ITEM:
        for token in range(tokens.offsets[sentence], tokens.offsets[sentence + 1]):
            leads_in |= class_at(tokens, token) & NEGATION > 0
    for deeper in range(depth, len(lead_ins)):
        lead_ins[deeper] = sentence if leads_in else lead_in
    following = sentence + 1 if sentence + 1 < stop else -1
    if leads_in:
        need = add_need(out, sentence, MISSING_LIST, bit(Clue.lead_in, True), following)
        for item in range(sentence + 2, stop):
            if sentences.kinds[item] != ITEM or not add_support(out, need, item):
                break
    elif ending == endings.QUESTION:
        add_need(out, sentence, QUESTION, bit(Clue.question, True), following)


@inner
def _add_quotation(
    sentences: _Sentences,
    tokens: Tokens,
    sentence: int,
    first: int,
    stop: int,
    is_quoting: bool,
    out: Needs,
) -> bool:
    """Add the needs of a quotation. Returns whether one is open at the sentence's end."""
    shape, before = sentences.shapes[sentence], sentence - 1 if sentence > first else -1
    if shape & (shapes.OPENS_QUOTATION | shapes.CLOSES_QUOTATION):
        starts_inside = shape & shapes.CLOSES_QUOTATION > 0
    else:
        starts_inside = is_quoting and sentences.blocks[before] == sentences.blocks[sentence]
    ends_inside = starts_inside != (shape & shapes.ODD_QUOTES > 0)
    if starts_inside and before >= 0:
        add_need(out, sentence, HALF_QUOTATION, bit(Clue.starts_in_quotation, True), before)
    if ends_inside and sentence + 1 < stop:
        add_need(out, sentence, HALF_QUOTATION, bit(Clue.ends_in_quotation, True), sentence + 1)
    if shape & shapes.OPENS_QUOTATION and not ends_inside:
        is_bare = True
        for token in range(tokens.offsets[sentence], tokens.offsets[sentence + 1]):
            is_bare &= tokens.marks[token] & QUOTED > 0
        if is_bare:
            add_need(out, sentence, BARE_QUOTATION, bit(Clue.bare_quotation, True), before)
    return ends_inside


@inner
def _add_connective(
    sentences: _Sentences,
    tokens: Tokens,
    sentence: int,
    previous: int,
    is_english: bool,
    out: Needs,
) -> None:
    add_need(
        out,
        sentence,
        UNSEEN,
        bit(Clue.unseen if is_english else Clue.other_language, True),
        previous,
    )
    if sentences.opens_with_connective[sentence]:
        add_need(out, sentence, CONNECTIVE, bit(Clue.connective, True), previous)
        return
    start, has_one = tokens.offsets[sentence], False
    for token in range(start, min(start + _INNER_CONNECTIVE_WITHIN, tokens.offsets[sentence + 1])):
        has_one |= class_at(tokens, token) & INNER_CONNECTIVE > 0
    if has_one and is_english:
        add_need(out, sentence, CONNECTIVE, bit(Clue.inner_connective, True), previous)
