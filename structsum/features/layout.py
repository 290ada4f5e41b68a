"""Where a sentence stands in its document, and what it looks like."""

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import inner, kernel
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText, Values
from structsum.text import tokens
from structsum.text.characters import DIGIT, QUOTE, WORD, Characters
from structsum.text.punctuation import (
    CLOSER,
    QUESTION_MARK,
    QUOTE_MARK,
    STOP,
    in_citation,
    is_greek_question_mark,
    kind_at,
    role_at,
)

FULL_SENTENCE = 5  # content words; bylines and headings have fewer, and are not the lead
FINISHED, QUESTION, LEADS_ON, UNFINISHED = range(4)
_COLONS = tuple(map(ord, ":："))


def _compute(batch: Batch, source: SourceText) -> Values:
    sentences, marks, position = batch.sentences, batch.words.marks, batch.positions
    count = batch.by_sentence(np.diff(sentences.offsets))
    spans = source.spans
    endings = np.empty(len(position), np.uint8)
    _find_endings(source.characters, spans.starts, spans.ends, endings)
    quotes = np.empty(len(position), np.int32)
    _count_quotes(source.characters, spans.starts, spans.ends, quotes)
    plain_words = batch.sentence_sums(marks & (tokens.STOP_WORD | tokens.NUMBER) == 0)
    full = ragged.offsets_of(plain_words >= FULL_SENTENCE)
    full_before = full[:-1] - batch.by_sentence(full[sentences.offsets])
    preamble = ragged.sums((full_before == 0) & (plain_words < FULL_SENTENCE), sentences.offsets)
    return {
        "full_sentences_before": full_before,
        "preamble_sentences": batch.by_sentence(preamble),
        "position": position,
        "relative_position": position / count,
        "sentences_after": count - 1 - position,
        "words_before": batch.token_offsets[:-1] - batch.by_sentence(batch.words.offsets),
        "document_sentences": count,
        "length": sentences.lengths,
        "length_rank": ragged.ranks(sentences.lengths, sentences.offsets),
        "content_length": batch.sentence_sums(batch.is_content),
        "previous_length": np.where(position > 0, np.roll(sentences.lengths, 1), 0),
        "word_length": sentences.characters / np.maximum(sentences.lengths, 1),
        "ending": endings,
        "stop_word_share": batch.sentence_means(~batch.is_content),
        "upper_case_words": batch.sentence_sums(batch.is_name),
        "numbers": batch.sentence_sums(marks & tokens.NUMBER > 0),
        "quoted_share": batch.sentence_means(marks & tokens.QUOTED > 0),
        "open_quotation": quotes % 2,
        "bracketed_share": batch.sentence_means(marks & tokens.BRACKETED > 0),
        "punctuation_share": batch.sentence_means(marks & tokens.AFTER_PUNCTUATION > 0),
    }


@kernel
def _find_endings(text: Characters, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, of shape (sentences,), with how each ends: FINISHED, QUESTION and so on."""
    for sentence in range(len(starts)):
        start = starts[sentence]
        ending, position = UNFINISHED, _before_citation(text, start, ends[sentence]) - 1
        while ending == UNFINISHED and position >= start and not kind_at(text, position) & WORD:
            role = role_at(text, position)
            if role & QUESTION_MARK or is_greek_question_mark(text, start, position):
                ending = QUESTION
            elif role & STOP:
                ending = FINISHED
            elif text.codes[position] in _COLONS:
                ending = LEADS_ON
            position -= 1
        out[sentence] = ending


@inner
def _before_citation(text: Characters, start: int, end: int) -> int:
    """Where a sentence ends without the citation numbers after its stop, as in "mud.13,14"."""
    numbers = end
    while numbers > start and in_citation(text, numbers - 1):
        numbers -= 1
    stop = numbers - 1
    while stop > start and role_at(text, stop) & (CLOSER | QUOTE_MARK):
        stop -= 1
    if stop <= start or not role_at(text, stop) & STOP:
        return end
    is_decimal = stop == numbers - 1 and kind_at(text, stop - 1) & DIGIT != 0
    return end if is_decimal else numbers


@kernel
def _count_quotes(text: Characters, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, of shape (sentences,), with the number of double quotation marks in each."""
    for sentence in range(len(starts)):
        count = 0
        for code in text.codes[starts[sentence] : ends[sentence]]:
            count += text.kinds[code] & QUOTE > 0
        out[sentence] = count


LAYOUT = Family(
    "layout_v1",
    (
        *("position", "relative_position", "sentences_after", "words_before"),
        *("full_sentences_before", "preamble_sentences", "document_sentences"),
        *("length", "length_rank", "content_length", "previous_length", "word_length", "ending"),
        *("stop_word_share", "upper_case_words", "numbers"),
        *("quoted_share", "open_quotation", "bracketed_share", "punctuation_share"),
    ),
    _compute,
)
