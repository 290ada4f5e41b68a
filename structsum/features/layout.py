"""Where a sentence stands in its document, and what it looks like."""

from typing import Any

import numpy as np

from structsum.features.batch import Batch
from structsum.features.family import Family, Records, SourceText, record_of, table_of
from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.text import tokens
from structsum.text.characters import QUOTE, Characters
from structsum.text.endings import ending_of

FULL_SENTENCE = 5  # content words; bylines and headings have fewer, and are not the lead


_FEATURES = (
    *("position", "relative_position", "sentences_after", "words_before"),
    *("full_sentences_before", "preamble_sentences", "document_sentences"),
    *("length", "length_rank", "content_length", "previous_length", "word_length", "ending"),
    *("stop_word_share", "upper_case_words", "numbers"),
    *("quoted_share", "open_quotation", "bracketed_share", "punctuation_share"),
)
_RECORD = record_of(_FEATURES)


def _compute(batch: Batch, source: SourceText) -> np.ndarray:
    sentences, spans = batch.sentences, source.spans
    records = np.empty(len(sentences.lengths), _RECORD)
    _describe_punctuation(source.characters, spans.starts, spans.ends, records)
    _describe_words(
        sentences.offsets,
        sentences.characters,
        batch.token_offsets,
        batch.words.marks,
        np.empty(len(records), np.int32),
        records,
    )
    return table_of(records)


@kernel
def _describe_words(
    offsets: np.ndarray,
    characters: np.ndarray,
    token_offsets: np.ndarray,
    marks: np.ndarray,
    order: np.ndarray,
    out: Records,
) -> None:
    for document in range(len(offsets) - 1):
        first, stop = offsets[document], offsets[document + 1]
        full = preamble = previous_length = 0
        for sentence in range(first, stop):
            own, position = out[sentence], sentence - first
            own.position, own.relative_position = position, position / (stop - first)
            own.sentences_after, own.document_sentences = stop - 1 - sentence, stop - first
            own.words_before = token_offsets[sentence] - token_offsets[first]
            own.full_sentences_before, own.previous_length = full, previous_length
            own_marks = marks[token_offsets[sentence] : token_offsets[sentence + 1]]
            own.length = previous_length = len(own_marks)
            own.word_length = characters[sentence] / max(len(own_marks), 1)
            full += _count_marks(own_marks, own) >= FULL_SENTENCE
            preamble += full == 0
        for sentence in range(first, stop):
            out[sentence].preamble_sentences = preamble
        ragged.rank(out[first:stop].length, order, out[first:stop].length_rank)


@inner
def _count_marks(marks: np.ndarray, out: Any) -> int:
    """Set a sentence's counts and shares. Returns its words that are no stop word or number."""
    stop_words = plain = names = numbers = quoted = bracketed = punctuated = 0
    for token in range(len(marks)):
        mark = marks[token]
        stop_words += mark & tokens.STOP_WORD > 0
        plain += mark & (tokens.STOP_WORD | tokens.NUMBER) == 0
        names += (mark & tokens.CAPITAL > 0) & (token > 0)
        numbers += mark & tokens.NUMBER > 0
        quoted += mark & tokens.QUOTED > 0
        bracketed += mark & tokens.BRACKETED > 0
        punctuated += mark & tokens.AFTER_PUNCTUATION > 0
    length = max(len(marks), 1)
    out.content_length, out.stop_word_share = len(marks) - stop_words, stop_words / length
    out.upper_case_words, out.numbers = names, numbers
    out.quoted_share, out.bracketed_share = quoted / length, bracketed / length
    out.punctuation_share = punctuated / length
    return plain


@kernel
def _describe_punctuation(
    text: Characters, starts: np.ndarray, ends: np.ndarray, out: Records
) -> None:
    for sentence in range(len(starts)):
        start, end, quotes = starts[sentence], ends[sentence], 0
        for position in range(np.uint64(start), np.uint64(end)):
            quotes ^= text.kinds[text.codes[position]]
        out[sentence].open_quotation = quotes & QUOTE > 0  # an odd number of them
        out[sentence].ending = ending_of(text, start, end)


LAYOUT = Family("layout_v1", _FEATURES, _compute)
