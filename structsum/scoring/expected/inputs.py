"""What the networks are told of each unigram and bigram: one row an input, one column an n-gram."""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.kernels.compiled import inner, kernel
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
_DOCUMENT_TOKENS, _MEAN_RATIO = map(_COLUMNS.index, ("document_tokens", "mean_ratio"))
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


class Inputs:
    """`corpus` has the statistics of each order's n-grams, from `NgramCounts.look_up`."""

    def __init__(self, batch: Batch, corpus: list[np.ndarray]) -> None:
        self._batch, self._corpus = batch, [statistics.T for statistics in corpus]
        self._tokens = _Tokens(batch.token_offsets, batch.unigrams.at, batch.words.marks)
        size, unset = len(batch.words.marks), np.zeros(len(batch.openings), np.float32)
        # A kernel fills in these two.
        values = batch.values | {"document_tokens": unset, "mean_ratio": unset}
        rows = np.array([values[name] for name in _COLUMNS])
        self._around = _Surroundings(
            rows, np.empty((size, _CONTEXT), np.float32), np.zeros(size + 1, np.float32)
        )
        self._room = np.empty((2, size), np.float32)
        _fill_surroundings(
            batch.sentences.offsets,
            self._tokens,
            np.log(batch.unigrams.frequency, dtype=np.float32),
            self._corpus[0],
            batch.bigrams.at,
            np.log(batch.bigrams.count + 1, dtype=np.float32),
            self._room,
            self._around,
        )
        logged = rows[:_LOGGED]
        np.log(logged, out=logged)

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
        out, words = inputs[_COMMON:], (np.log(terms.count + 1, dtype=np.float32), np.log(expected))
        _fill_halves(pairs, self._tokens, terms.first_token, *words, self._corpus[0], out)
        lengths = self._around.by_sentence[_CONTENT_LENGTH]
        _fill_likely_words(pairs, self._tokens, lengths, expected, self._room, out[-2], out[-1])
        return inputs

    def _common(self, ngrams: Ngrams, order: int, size: int) -> np.ndarray:
        count = len(ngrams.count)
        inputs, totals = (
            np.empty((size, count), np.float32),
            np.zeros((count, _CONTEXT), np.float32),
        )
        corpus = self._corpus[order - 1]
        _fill_common(ngrams, order, self._tokens.offsets, corpus, self._around, totals, inputs)
        own = inputs[:_CORPUS_ROW]
        np.log(own, out=own)
        return inputs


@kernel
def _fill_surroundings(
    sentence_offsets: np.ndarray,
    text: _Tokens,
    log_frequencies: np.ndarray,
    corpus: np.ndarray,
    pair_at: np.ndarray,
    log_pair_counts: np.ndarray,
    room: np.ndarray,
    out: _Surroundings,
) -> None:
    frequencies, ratios = room[0], room[1]
    for document in range(len(sentence_offsets) - 1):
        first, stop = sentence_offsets[document], sentence_offsets[document + 1]
        for sentence in range(first, stop):
            start, end, total = text.offsets[sentence], text.offsets[sentence + 1], 0.0
            for token in range(start, end):
                term, mark = np.uint64(text.terms[token]), text.marks[token]
                frequencies[token] = log_frequencies[term] * (mark & tokens.STOP_WORD == 0)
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
                    out.pair_counts[token + 1] = log_pair_counts[pair_at[token]]
            _sum_nearby(frequencies, start, end, out.by_token[:, _NEARBY_FREQUENCY])
            _sum_nearby(ratios, start, end, out.by_token[:, _NEARBY_RATIO])
            out.by_sentence[_MEAN_RATIO, sentence] = np.float32(total) / max(end - start, 1)
            out.by_sentence[_DOCUMENT_TOKENS, sentence] = text.offsets[stop] - text.offsets[first]
            for row in range(_LOGGED):
                out.by_sentence[row, sentence] += 1


@kernel
def _fill_common(
    ngrams: Ngrams,
    order: int,
    token_offsets: np.ndarray,
    corpus: np.ndarray,
    around: _Surroundings,
    totals: np.ndarray,
    out: np.ndarray,
) -> None:
    _fill_own(ngrams, token_offsets, around.by_sentence, out)
    for column in range(_SENTENCE_ROW - _CORPUS_ROW):
        for ngram in range(len(corpus)):
            out[_CORPUS_ROW + column, ngram] = corpus[ngram, column]
    for column in range(_CONTEXT_ROW - _SENTENCE_ROW):
        source, target = around.by_sentence[column], out[_SENTENCE_ROW + column]
        for ngram in range(len(target)):
            target[ngram] = source[np.uint32(ngrams.first_sentence[ngram])]
    _fill_context(ngrams, order, around, totals, out)


@inner
def _fill_own(
    ngrams: Ngrams, token_offsets: np.ndarray, by_sentence: np.ndarray, out: np.ndarray
) -> None:
    """How often an n-gram occurs and where, each plus one."""
    after = by_sentence[_SENTENCES_AFTER]
    for ngram in range(len(ngrams.count)):
        first, second = np.uint32(ngrams.first_sentence[ngram]), ngrams.second_sentence[ngram]
        within = ngrams.first_token[ngram] - token_offsets[first]
        never_again = (ngrams.frequency[ngram] == 1) * (after[first] + 1)
        out[0, ngram] = 1 + ngrams.count[ngram]
        out[1, ngram] = 1 + ngrams.frequency[ngram]
        out[2, ngram] = 1 + within
        out[3, ngram] = 1 + within + by_sentence[_WORDS_BEFORE, first]
        out[4, ngram] = 1 + by_sentence[_POSITION, np.uint32(second)] + never_again
        out[5, ngram] = 1 + after[np.uint32(ngrams.last_sentence[ngram])]


@inner
def _fill_context(
    ngrams: Ngrams, order: int, around: _Surroundings, totals: np.ndarray, out: np.ndarray
) -> None:
    """The mean context, and the commonest bigram that extends each n-gram to either side."""
    left, right = out[_EXTENSION_ROW], out[_EXTENSION_ROW + 1]
    for ngram in range(len(left)):
        left[ngram] = right[ngram] = 0
    for token in range(len(ngrams.at)):
        if ngrams.at[token] < 0:
            continue
        here = np.uint32(ngrams.at[token])
        total, own = totals[here], around.by_token[token]
        for column in range(_CONTEXT):
            total[column] += own[column]
        left[here] = max(left[here], around.pair_counts[token])
        right[here] = max(right[here], around.pair_counts[np.uint64(token + order)])
    for column in range(_CONTEXT):
        target = out[_CONTEXT_ROW + column]
        for ngram in range(len(target)):
            target[ngram] = totals[ngram, column] / np.float32(ngrams.count[ngram])


@kernel
def _fill_halves(
    pairs: Ngrams,
    text: _Tokens,
    first_tokens: np.ndarray,
    log_counts: np.ndarray,
    log_expected: np.ndarray,
    corpus: np.ndarray,
    out: np.ndarray,
) -> None:
    """Four inputs of each bigram's left word, and then of its right one."""
    for side in range(2):
        rows = out[4 * side :]
        for pair in range(len(pairs.count)):
            word = np.uint32(text.terms[np.uint32(pairs.first_token[pair] + side)])
            rows[0, pair], rows[1, pair] = log_counts[word], corpus[word, _RATIO]
            rows[2, pair] = log_expected[word]
            rows[3, pair] = text.marks[np.uint32(first_tokens[word])] & tokens.STOP_WORD == 0


@kernel
def _fill_likely_words(
    pairs: Ngrams,
    text: _Tokens,
    content_lengths: np.ndarray,
    expected: np.ndarray,
    room: np.ndarray,
    in_sentence: np.ndarray,
    nearby: np.ndarray,
) -> None:
    """How many expected content words are in each bigram's sentences, and near it, on average."""
    likely, sums = room[0], room[1]
    for pair in range(len(nearby)):
        in_sentence[pair] = nearby[pair] = 0
    for sentence in range(len(content_lengths)):
        start, end, total = text.offsets[sentence], text.offsets[sentence + 1], 0.0
        for token in range(start, end):
            likely[token] = expected[text.terms[token]] * (
                text.marks[token] & tokens.STOP_WORD == 0
            )
            total += likely[token]
        density = np.float32(total) / np.float32(1 + content_lengths[sentence])
        _sum_nearby(likely, start, end, sums)
        for token in range(start, end - 1):
            in_sentence[pairs.at[token]] += density
            nearby[pairs.at[token]] += sums[token]
    for pair in range(len(nearby)):
        in_sentence[pair] /= np.float32(pairs.count[pair])
        nearby[pair] /= np.float32(pairs.count[pair])


@inner
def _sum_nearby(values: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """For each token of a sentence, the sum over its neighbours there."""
    window = np.float32(0)
    for token in range(start, min(stop, start + NEARBY)):
        window += values[token]
    for token in range(start, stop):
        entering = values[token + NEARBY] if token + NEARBY < stop else np.float32(0)
        leaving = values[token - NEARBY - 1] if token - NEARBY > start else np.float32(0)
        window += entering - leaving
        out[token] = window - values[token]
