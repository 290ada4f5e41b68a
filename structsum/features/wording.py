"""How a sentence's words are used in the rest of its document."""

import numpy as np

from structsum.features.batch import Batch
from structsum.features.family import Family, Records, SourceText, record_of, table_of
from structsum.features.ngrams import Ngrams
from structsum.features.phrases import cues_in
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.kernels.integers import log_of
from structsum.text.tokens import STOP_WORD

THEMATIC_WORDS = 10
INDICATOR_PHRASES = (
    "in conclusion, in summary, in short, in brief, to conclude, to summarize, to sum, this paper,"
    " this article, this report, this study, this work, we conclude, we propose, we present,"
    " we describe, we introduce, we show, we find, we found, results show, our results,"
    " most important, the main"
)


_FEATURES = (
    *("log_likelihood", "word_frequency", "thematic_words", "thematic_share"),
    *("single_use_share", "new_word_share", "later_frequency", "later_frequency_rank"),
    *("repeated_bigram_share", "indicator_phrase"),
)
_RECORD = record_of(_FEATURES)


def thematic_terms(batch: Batch) -> np.ndarray:
    """Which terms are among their document's most frequent. Ties go to the earlier."""
    thematic = np.zeros(len(batch.vocabulary.stems), np.bool_)
    _mark_thematic(batch.unigrams, batch.words.marks, np.empty(THEMATIC_WORDS, np.int64), thematic)
    return thematic


def _compute(batch: Batch, source: SourceText) -> np.ndarray:
    unigrams, pairs, offsets = batch.unigrams, batch.bigrams, batch.sentences.offsets
    is_thematic, size = thematic_terms(batch), len(batch.sentences.lengths)
    records, order = np.zeros(size, _RECORD), np.empty(size, np.int32)
    document_words = np.empty(size, np.float32)
    tokens = batch.token_offsets, batch.words.marks, pairs.at, pairs.frequency
    _describe(offsets, *tokens, unigrams, is_thematic, batch.logs, order, document_words, records)
    records["log_likelihood"] = records["word_frequency"] - np.log(document_words)
    records["indicator_phrase"] = cues_in(batch, phrases=(INDICATOR_PHRASES,))[0]
    return table_of(records)


@kernel
def _describe(
    offsets: np.ndarray,
    token_offsets: np.ndarray,
    marks: np.ndarray,
    pair_at: np.ndarray,
    pair_frequency: np.ndarray,
    unigrams: Ngrams,
    is_thematic: np.ndarray,
    logs: np.ndarray,
    order: np.ndarray,
    document_words: np.ndarray,
    out: Records,
) -> None:
    """Fill `out`, and `document_words` with the content words of each sentence's document."""
    for document in range(len(offsets) - 1):
        first, stop, all_words = offsets[document], offsets[document + 1], 0
        for sentence in range(first, stop):
            start, end = token_offsets[sentence], token_offsets[sentence + 1]
            words = thematic = single_use = new = repeated_pairs = 0
            log_count = later_frequency = 0.0
            for token in range(start, end):
                term, is_content = np.uint64(unigrams.at[token]), marks[token] & STOP_WORD == 0
                is_new = is_content & (unigrams.first_token[term] == token)
                words += is_content
                thematic += is_content & is_thematic[term]
                single_use += is_content & (unigrams.count[term] == 1)
                log_count += is_content * log_of(logs, unigrams.count[term])
                new += is_new
                later_frequency += is_new * log_of(logs, unigrams.frequency[term])
            for token in range(start, end - 1):
                repeated_pairs += pair_frequency[pair_at[token]] > 1
            own, length = out[sentence], max(words, 1)
            own.word_frequency = np.float32(log_count) / length
            own.thematic_words, own.thematic_share = thematic, thematic / length
            own.single_use_share, own.new_word_share = single_use / length, new / length
            own.later_frequency = later_frequency
            own.repeated_bigram_share = repeated_pairs / max(end - start, 1)
            all_words += words
        for sentence in range(first, stop):
            document_words[sentence] = max(all_words, 1)
        ragged.rank(out[first:stop].later_frequency, order, out[first:stop].later_frequency_rank)


@kernel
def _mark_thematic(terms: Ngrams, marks: np.ndarray, best: np.ndarray, out: np.ndarray) -> None:
    """`best` keeps a document's most frequent content words so far, in descending order."""
    for document in range(len(terms.offsets) - 1):
        found = 0
        for term in range(terms.offsets[document], terms.offsets[document + 1]):
            place = found
            while place and terms.count[best[place - 1]] < terms.count[term]:
                place -= 1
            if place < len(best) and not marks[terms.first_token[term]] & STOP_WORD:
                found = min(found + 1, len(best))
                for later in range(found - 1, place, -1):
                    best[later] = best[later - 1]
                best[place] = term
        for place in range(found):
            out[best[place]] = True


WORDING = Family("wording_v1", _FEATURES, _compute)
