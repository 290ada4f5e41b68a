"""What the networks are told of each unigram and bigram: one row an input, one column an n-gram."""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.kernels.compiled import inner, kernel
from structsum.kernels.integers import log_of
from structsum.text import tokens

NEARBY = 4  # tokens to either side

# Of an n-gram's first sentence. The first four become logs.
_SENTENCE_VALUES = (
    *("full_sentences_before", "preamble_sentences", "length", "document_tokens"),
    *("relative_position", "mean_ratio", "centroid_similarity", "highest_later_similarity"),
    *("repeated_bigram_share", "title_similarity"),
)
_PLACES = ("position", "sentences_after", "words_before", "content_length")
_COLUMNS = _SENTENCE_VALUES + _PLACES
# A kernel computes these two. Until then, any stored feature holds their rows.
_COMPUTED = ("document_tokens", "mean_ratio")
_STORED = tuple("position" if name in _COMPUTED else name for name in _COLUMNS)
_DOCUMENT_TOKENS, _MEAN_RATIO = map(_COLUMNS.index, _COMPUTED)
_POSITION, _SENTENCES_AFTER, _WORDS_BEFORE, _CONTENT_LENGTH = map(_COLUMNS.index, _PLACES)
_LOGGED = 4
_RATIO = 2  # among the corpus's statistics: how often references repeat it, over chance

# Of each occurrence: five marks, whether a mark follows, and two sums over the nearby tokens.
_CONTEXT = 8
_NEARBY_FREQUENCY, _NEARBY_RATIO = 6, 7

# Where each kind of input starts.
_CORPUS_ROW, _SENTENCE_ROW = 6, 9
_CONTEXT_ROW = _SENTENCE_ROW + len(_SENTENCE_VALUES)
_EXTENSION_ROW = _CONTEXT_ROW + _CONTEXT
_COMMON = _EXTENSION_ROW + 2
WORD_INPUTS, PAIR_INPUTS = _COMMON + 2, _COMMON + 10


class _Tokens(NamedTuple):
    offsets: np.ndarray  # (sentences + 1,)
    terms: np.ndarray  # (tokens,) each one's unigram
    marks: np.ndarray  # (tokens,)


class _Surroundings(NamedTuple):
    by_sentence: np.ndarray  # (_COLUMNS, sentences)
    by_token: np.ndarray  # (tokens, _CONTEXT) averaged over an n-gram's occurrences
    pair_counts: np.ndarray  # (tokens + 1,) the log count of the bigram that ends there, or 0
    logs: np.ndarray  # as in `Batch`


class _Words(NamedTuple):
    """What a bigram is told of its words. Each array has a row for each unigram."""

    first_tokens: np.ndarray
    counts: np.ndarray
    corpus: np.ndarray
    expected: np.ndarray
    log_expected: np.ndarray


class Inputs:
    """`corpus` has the statistics of each order's n-grams, from `NgramCounts.look_up`."""

    def __init__(self, batch: Batch, corpus: list[np.ndarray]) -> None:
        self._batch, self._corpus = batch, [statistics.T for statistics in corpus]
        self._tokens = _Tokens(batch.token_offsets, batch.unigrams.at, batch.words.marks)
        size, rows = len(batch.words.marks), batch.values.of(_STORED)
        by_token = np.empty((size, _CONTEXT), np.float32)
        self._around = _Surroundings(rows, by_token, np.zeros(size + 1, np.float32), batch.logs)
        self._buffers = np.empty((2, size), np.float32)
        _fill_surroundings(
            batch.sentences.offsets,
            self._tokens,
            batch.unigrams.frequency,
            self._corpus[0],
            batch.bigrams.at,
            batch.bigrams.count,
            self._buffers,
            self._around,
        )

    def of_words(self) -> np.ndarray:
        """(WORD_INPUTS, unigrams)."""
        batch = self._batch
        inputs = self._common(batch.unigrams, 1, WORD_INPUTS)
        inputs[_COMMON] = batch.is_content.take(batch.unigrams.first_token)
        inputs[_COMMON + 1] = batch.vocabulary.in_title
        return inputs

    def of_pairs(self, expected: np.ndarray) -> np.ndarray:
        """(PAIR_INPUTS, bigrams). `expected` is each word's probability, from the first network."""
        terms, pairs = self._batch.unigrams, self._batch.bigrams
        inputs, expected = self._common(pairs, 2, PAIR_INPUTS), np.ascontiguousarray(expected)
        words = _Words(terms.first_token, terms.count, self._corpus[0], expected, np.log(expected))
        _fill_from_words(pairs, self._tokens, words, self._around, self._buffers, inputs[_COMMON:])
        return inputs

    def _common(self, ngrams: Ngrams, order: int, size: int) -> np.ndarray:
        inputs, corpus = np.empty((size, len(ngrams.count)), np.float32), self._corpus[order - 1]
        _fill_common(ngrams, order, self._tokens.offsets, corpus, self._around, inputs)
        return inputs


@kernel
def _fill_surroundings(
    sentence_offsets: np.ndarray,
    text: _Tokens,
    term_frequencies: np.ndarray,
    corpus: np.ndarray,
    pair_at: np.ndarray,
    pair_counts: np.ndarray,
    buffers: np.ndarray,
    out: _Surroundings,
) -> None:
    frequencies, ratios = buffers[0], buffers[1]
    for document in range(len(sentence_offsets) - 1):
        first, stop = sentence_offsets[document], sentence_offsets[document + 1]
        for sentence in range(first, stop):
            start, end, total = text.offsets[sentence], text.offsets[sentence + 1], 0.0
            for token in range(start, end):
                term, mark = np.uint64(text.terms[token]), text.marks[token]
                frequency = log_of(out.logs, term_frequencies[term])
                frequencies[token] = frequency * (mark & tokens.STOP_WORD == 0)
                ratios[token] = corpus[term, _RATIO]
                total += ratios[token]
                is_first, is_last, own = token == start, token + 1 == end, out.by_token[token]
                own[0] = (mark & tokens.CAPITAL > 0) & (not is_first)
                own[1] = mark & tokens.QUOTED > 0
                own[2] = mark & tokens.BRACKETED > 0
                own[3] = mark & tokens.NUMBER > 0
                own[4] = is_first | (mark & tokens.AFTER_PUNCTUATION > 0)
                own[5] = is_last or text.marks[token + 1] & tokens.AFTER_PUNCTUATION > 0
                if not is_last:
                    out.pair_counts[token + 1] = log_of(out.logs, 1 + pair_counts[pair_at[token]])
            _sum_nearby(frequencies[start:end], out.by_token[start:end, _NEARBY_FREQUENCY])
            _sum_nearby(ratios[start:end], out.by_token[start:end, _NEARBY_RATIO])
            out.by_sentence[_MEAN_RATIO, sentence] = np.float32(total) / max(end - start, 1)
            out.by_sentence[_DOCUMENT_TOKENS, sentence] = text.offsets[stop] - text.offsets[first]
            for row in range(_LOGGED):
                count = int(out.by_sentence[row, sentence])
                out.by_sentence[row, sentence] = log_of(out.logs, 1 + count)


@kernel
def _fill_common(
    ngrams: Ngrams,
    order: int,
    token_offsets: np.ndarray,
    corpus: np.ndarray,
    around: _Surroundings,
    out: np.ndarray,
) -> None:
    _fill_own(ngrams, token_offsets, around, out)
    for column in range(_SENTENCE_ROW - _CORPUS_ROW):
        for ngram in range(len(corpus)):
            out[_CORPUS_ROW + column, ngram] = corpus[ngram, column]
    for column in range(_CONTEXT_ROW - _SENTENCE_ROW):
        source, target = around.by_sentence[column], out[_SENTENCE_ROW + column]
        for ngram in range(len(target)):
            target[ngram] = source[np.uint32(ngrams.first_sentence[ngram])]
    _fill_context(ngrams, order, around, out)


@inner
def _fill_own(
    ngrams: Ngrams, token_offsets: np.ndarray, around: _Surroundings, out: np.ndarray
) -> None:
    """How often an n-gram occurs and where, each as the log of one more."""
    logs, after = around.logs, around.by_sentence[_SENTENCES_AFTER]
    for ngram in range(len(ngrams.count)):
        first, second = np.uint32(ngrams.first_sentence[ngram]), ngrams.second_sentence[ngram]
        within = ngrams.first_token[ngram] - token_offsets[first]
        words_before = int(around.by_sentence[_WORDS_BEFORE, first])
        never_again = (ngrams.frequency[ngram] == 1) * (int(after[first]) + 1)
        again = int(around.by_sentence[_POSITION, np.uint32(second)]) + never_again
        out[0, ngram] = log_of(logs, 1 + ngrams.count[ngram])
        out[1, ngram] = log_of(logs, 1 + ngrams.frequency[ngram])
        out[2, ngram] = log_of(logs, 1 + within)
        out[3, ngram] = log_of(logs, 1 + within + words_before)
        out[4, ngram] = log_of(logs, 1 + again)
        out[5, ngram] = log_of(logs, 1 + int(after[np.uint32(ngrams.last_sentence[ngram])]))


@inner
def _fill_context(ngrams: Ngrams, order: int, around: _Surroundings, out: np.ndarray) -> None:
    """The mean context, and the commonest bigram that extends each n-gram to either side."""
    for row in range(_CONTEXT_ROW, _COMMON):
        for ngram in range(len(ngrams.count)):
            out[row, ngram] = 0
    left, right = out[_EXTENSION_ROW], out[_EXTENSION_ROW + 1]
    for token in range(len(ngrams.at)):
        if ngrams.at[token] < 0:
            continue
        here = np.uint32(ngrams.at[token])
        for column in range(_CONTEXT):
            out[_CONTEXT_ROW + column, here] += around.by_token[token, column]
        left[here] = max(left[here], around.pair_counts[token])
        right[here] = max(right[here], around.pair_counts[np.uint64(token + order)])
    for row in range(_CONTEXT_ROW, _EXTENSION_ROW):
        totals = out[row]
        for ngram in range(len(totals)):
            totals[ngram] /= np.float32(ngrams.count[ngram])


@kernel
def _fill_from_words(
    pairs: Ngrams,
    text: _Tokens,
    words: _Words,
    around: _Surroundings,
    buffers: np.ndarray,
    out: np.ndarray,
) -> None:
    """Four inputs of each bigram's left word, four of its right one, and two of those around."""
    for side in range(2):
        rows = out[4 * side :]
        for pair in range(len(pairs.count)):
            word = np.uint32(text.terms[np.uint32(pairs.first_token[pair] + side)])
            rows[0, pair] = log_of(around.logs, 1 + words.counts[word])
            rows[1, pair], rows[2, pair] = words.corpus[word, _RATIO], words.log_expected[word]
            rows[3, pair] = text.marks[np.uint32(words.first_tokens[word])] & tokens.STOP_WORD == 0
    lengths = around.by_sentence[_CONTENT_LENGTH]
    _fill_likely_words(pairs, text, lengths, words.expected, buffers, out[-2], out[-1])


@inner
def _fill_likely_words(
    pairs: Ngrams,
    text: _Tokens,
    content_lengths: np.ndarray,
    expected: np.ndarray,
    buffers: np.ndarray,
    in_sentence: np.ndarray,
    nearby: np.ndarray,
) -> None:
    """How many expected content words are in each bigram's sentences, and near it, on average."""
    likely, sums = buffers[0], buffers[1]
    for pair in range(len(nearby)):
        in_sentence[pair] = nearby[pair] = 0
    for sentence in range(len(content_lengths)):
        start, end, total = text.offsets[sentence], text.offsets[sentence + 1], 0.0
        for token in range(np.uint64(start), np.uint64(end)):
            is_content = text.marks[token] & tokens.STOP_WORD == 0
            likely[token] = expected[np.uint32(text.terms[token])] * is_content
            total += likely[token]
        density = np.float32(total) / np.float32(1 + content_lengths[sentence])
        _sum_nearby(likely[start:end], sums[start:end])
        for token in range(np.uint64(start), np.uint64(max(end - 1, start))):
            in_sentence[np.uint32(pairs.at[token])] += density
            nearby[np.uint32(pairs.at[token])] += sums[token]
    for pair in range(len(nearby)):
        in_sentence[pair] /= np.float32(pairs.count[pair])
        nearby[pair] /= np.float32(pairs.count[pair])


@inner
def _sum_nearby(values: np.ndarray, out: np.ndarray) -> None:
    """For each token of one sentence, the sum over its neighbours."""
    window = np.float32(0)
    for token in range(min(len(values), NEARBY)):
        window += values[token]
    for token in range(len(values)):
        entering = values[token + NEARBY] if token + NEARBY < len(values) else np.float32(0)
        leaving = values[token - NEARBY - 1] if token > NEARBY else np.float32(0)
        window += entering - leaving
        out[token] = window - values[token]
