"""How a sentence's words are used in the rest of its document."""

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import kernel
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText, Values
from structsum.features.phrases import holds_phrase

THEMATIC_WORDS = 10
INDICATOR_PHRASES = (
    "in conclusion, in summary, in short, in brief, to conclude, to summarize, to sum, this paper,"
    " this article, this report, this study, this work, we conclude, we propose, we present,"
    " we describe, we introduce, we show, we find, we found, results show, our results,"
    " most important, the main"
)


def thematic_terms(batch: Batch) -> np.ndarray:
    """Which terms are among their document's most frequent. Ties go to the earlier."""
    terms = batch.unigrams
    counts = terms.count * batch.is_content[terms.first_token]
    thematic = np.zeros(len(counts), np.bool_)
    _mark_highest(counts, terms.offsets, thematic)
    return thematic


def _compute(batch: Batch, source: SourceText) -> Values:
    terms, pairs, content = batch.unigrams, batch.bigrams, batch.is_content
    content_length = np.maximum(batch.sentence_sums(content), 1)
    document_length = batch.by_sentence(ragged.sums(content, batch.words.offsets))

    def total(by_term: np.ndarray) -> np.ndarray:
        return batch.sentence_sums(by_term.take(terms.at) * content)

    def introduced(by_term: np.ndarray) -> np.ndarray:
        weights = by_term * content[terms.first_token]
        return np.bincount(terms.first_sentence, weights, len(content_length))

    log_frequency = np.log(terms.frequency, dtype=np.float32)
    later_frequency = introduced(log_frequency)
    log_count = total(np.log(terms.count, dtype=np.float32)) / content_length
    thematic = total(thematic_terms(batch))
    return {
        "log_likelihood": log_count - np.log(np.maximum(document_length, 1)),
        "word_frequency": log_count,
        "thematic_words": thematic,
        "thematic_share": thematic / content_length,
        "single_use_share": total(terms.count == 1) / content_length,
        "new_word_share": introduced(np.ones(1)) / content_length,
        "later_frequency": later_frequency,
        "later_frequency_rank": ragged.ranks(later_frequency, batch.sentences.offsets),
        "repeated_bigram_share": batch.sentence_means(pairs.by_token(pairs.frequency > 1)),
        "indicator_phrase": holds_phrase(batch, INDICATOR_PHRASES),
    }


@kernel
def _mark_highest(counts: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for document in range(len(offsets) - 1):
        for _ in range(THEMATIC_WORDS):
            best, highest = -1, 0
            for term in range(offsets[document], offsets[document + 1]):
                if counts[term] > highest and not out[term]:
                    best, highest = term, counts[term]
            if best >= 0:
                out[best] = True


WORDING = Family(
    "wording_v1",
    (
        *("log_likelihood", "word_frequency", "thematic_words", "thematic_share"),
        *("single_use_share", "new_word_share", "later_frequency", "later_frequency_rank"),
        *("repeated_bigram_share", "indicator_phrase"),
    ),
    _compute,
)
