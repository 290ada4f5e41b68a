"""What the context network is told of each token, word, word pair and sentence."""

from collections.abc import Sequence

import numpy as np

from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.kernels import ragged
from structsum.scoring.expected.network import OCCURRENCES

_MARKS = 8  # the flags of `structsum.text.tokens`
_SENTENCE_VALUES = (
    *("position", "relative_position", "sentences_after", "words_before"),
    *("full_sentences_before", "preamble_sentences", "length", "content_length", "word_length"),
    *("ending", "open_quotation", "new_word_share", "later_frequency", "repeated_bigram_share"),
    *("centroid_similarity", "highest_later_similarity", "title_similarity"),
)
_NGRAM_INPUTS = OCCURRENCES + 6
INPUTS = {
    "token": _MARKS + 5,
    "word": _NGRAM_INPUTS + 1,
    "pair": _NGRAM_INPUTS,
    "sentence": len(_SENTENCE_VALUES),
}
_LEAST_PROBABILITY = 1e-6  # float32 cannot tell 1 from what is much nearer to it


def inputs_of(
    batch: Batch, corpus: Sequence[np.ndarray], probabilities: Sequence[np.ndarray]
) -> dict[str, np.ndarray]:
    """(INPUTS[level], items) for each level. An n-gram's first OCCURRENCES rows are its logits.

    Args:
        batch: The documents.
        corpus: The statistics of each order's n-grams, from `NgramCounts.look_up`.
        probabilities: (OCCURRENCES, n-grams) for each order, without the context.
    """
    words, pairs = batch.unigrams, batch.bigrams
    tokens = np.arange(len(words.at), dtype=np.int32)
    before = ragged.places(batch.token_offsets)
    after = ragged.spread(batch.sentences.lengths, batch.token_offsets) - 1 - before
    rows = {
        "token": [
            *(batch.words.marks >> bit & 1 for bit in range(_MARKS)),
            _log(before),
            _log(after),
            _log(tokens - words.first_token.take(words.at)),
            words.by_token(words.first_token) == tokens,
            pairs.by_token(pairs.first_token + 1) == tokens + 1,
        ],
        "word": [*_of_ngrams(words, corpus[0], probabilities[0]), batch.vocabulary.in_title],
        "pair": _of_ngrams(pairs, corpus[1], probabilities[1]),
        "sentence": [_log(batch.values[name]) for name in _SENTENCE_VALUES],
    }
    return {level: np.array(each, np.float32) for level, each in rows.items()}


def _of_ngrams(ngrams: Ngrams, corpus: np.ndarray, probabilities: np.ndarray) -> list[np.ndarray]:
    clipped = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    logits = np.log(clipped / (1 - clipped))
    return [*logits, probabilities[0], *corpus, _log(ngrams.count), _log(ngrams.frequency)]


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values.astype(np.float32) + 1)
