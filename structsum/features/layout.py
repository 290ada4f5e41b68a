"""Where a sentence stands in its document, and what it looks like."""

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import kernel
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText, Values
from structsum.text import tokens
from structsum.text.characters import QUOTE, WORD, Characters

FULL_SENTENCE = 5  # content words; bylines and headings have fewer, and are not the lead
FINISHED, QUESTION, LEADS_ON, UNFINISHED = range(4)
_FULL_STOPS, _QUESTION_MARKS, _COLONS = (
    tuple(map(ord, marks)) for marks in (".!…。！।۔", "?？؟", ":：")
)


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
    """Read back from the end of each sentence, past closing quotes and brackets."""
    for sentence in range(len(starts)):
        ending, position = UNFINISHED, ends[sentence] - 1
        while ending == UNFINISHED and position >= starts[sentence]:
            code = text.codes[position]
            if text.kinds[code] & WORD:
                break
            if code in _FULL_STOPS:
                ending = FINISHED
            elif code in _QUESTION_MARKS:
                ending = QUESTION
            elif code in _COLONS:
                ending = LEADS_ON
            position -= 1
        out[sentence] = ending


@kernel
def _count_quotes(text: Characters, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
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
