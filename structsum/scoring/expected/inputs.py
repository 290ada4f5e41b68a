"""What the networks are told of each unigram and bigram: one row an input, one column an n-gram."""

from typing import NamedTuple

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import kernel
from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.text import tokens

NEARBY = 4  # tokens to either side
_SENTENCE_VALUES = (
    *("centroid_similarity", "highest_later_similarity"),
    *("repeated_bigram_share", "title_similarity"),
)
_OWN, _CORPUS, _SENTENCE, _CONTEXT, _EXTENSIONS = 6, 3, 6 + len(_SENTENCE_VALUES), 8, 2
_COMMON = _OWN + _CORPUS + _SENTENCE + _CONTEXT + _EXTENSIONS
WORD_INPUTS, PAIR_INPUTS = _COMMON + 2, _COMMON + 10


class _Surroundings(NamedTuple):
    by_sentence: np.ndarray  # (_SENTENCE, sentences) taken at an n-gram's first sentence
    by_token: np.ndarray  # (tokens, _CONTEXT) averaged over its occurrences
    pair_counts: np.ndarray  # (tokens,) the log count of the bigram that starts there


class Inputs:
    """`corpus` has the statistics of each order's n-grams, from `NgramCounts.look_up`."""

    def __init__(self, batch: Batch, corpus: list[np.ndarray]) -> None:
        self._batch, self._corpus = batch, corpus
        terms, pairs, marks = batch.unigrams, batch.bigrams, batch.words.marks
        ratios = corpus[0][2].take(terms.at)
        after_mark = marks & tokens.AFTER_PUNCTUATION > 0
        after_mark[batch.token_offsets[:-1][batch.sentences.lengths > 0]] = True
        by_sentence = [
            _log(batch.values["full_sentences_before"]),
            _log(batch.values["preamble_sentences"]),
            _log(batch.sentences.lengths),
            _log(batch.by_sentence(np.diff(batch.words.offsets))),
            batch.values["relative_position"],
            batch.sentence_means(ratios),
            *(batch.values[name] for name in _SENTENCE_VALUES),
        ]
        by_token = [
            batch.is_name,
            *(marks & mark > 0 for mark in (tokens.QUOTED, tokens.BRACKETED, tokens.NUMBER)),
            after_mark,
            np.roll(after_mark, -1),
            self._nearby(_log(terms.frequency - 1).take(terms.at) * batch.is_content),
            self._nearby(ratios),
        ]
        self._around = _Surroundings(
            np.array(by_sentence, np.float32),
            np.stack(by_token, axis=1, dtype=np.float32),
            pairs.by_token(_log(pairs.count)),
        )

    def of_words(self) -> np.ndarray:
        """(WORD_INPUTS, unigrams)."""
        batch, terms = self._batch, self._batch.unigrams
        inputs = self._common(terms, 1, WORD_INPUTS)
        inputs[_COMMON] = batch.is_content.take(terms.first_token)
        inputs[_COMMON + 1] = batch.vocabulary.in_title
        return inputs

    def of_pairs(self, expected: np.ndarray) -> np.ndarray:
        """(PAIR_INPUTS, bigrams). `expected` is each word's probability, from the first network."""
        batch, terms, pairs = self._batch, self._batch.unigrams, self._batch.bigrams
        inputs = self._common(pairs, 2, PAIR_INPUTS)
        left, right, (sentence, nearby) = np.split(inputs[_COMMON:], [4, 8])
        is_content = batch.is_content.take(terms.first_token)
        by_word = np.array([_log(terms.count), self._corpus[0][2], np.log(expected), is_content])
        for side, rows in enumerate((left, right)):
            by_word.take(terms.at.take(pairs.first_token + side), 1, rows, "clip")
        likely = expected.take(terms.at) * batch.is_content
        density = batch.sentence_sums(likely) / (1 + batch.values["content_length"])
        sentence[:] = pairs.totals(ragged.spread(density, batch.token_offsets))
        nearby[:] = pairs.totals(self._nearby(likely))
        inputs[-2:] /= pairs.count.astype(np.float32)
        return inputs

    def _common(self, ngrams: Ngrams, order: int, size: int) -> np.ndarray:
        batch, around = self._batch, self._around
        inputs = np.empty((size, len(ngrams.count)), np.float32)
        bounds = np.cumsum([_OWN, _CORPUS, _SENTENCE, _CONTEXT, _EXTENSIONS])
        own, corpus, sentence, context, extensions, _ = np.split(inputs, bounds)
        values = batch.values
        places = values["position"], values["sentences_after"], values["words_before"]
        _fill_own(ngrams, batch.token_offsets, *places, own)
        np.log(own, out=own)
        corpus[:] = self._corpus[order - 1]
        around.by_sentence.take(ngrams.first_sentence, 1, sentence, "clip")
        totals = np.zeros((len(ngrams.count) + 1, _CONTEXT + _EXTENSIONS), np.float32)
        _gather(ngrams.at, order, around, totals)
        np.divide(totals[:-1, :_CONTEXT].T, ngrams.count.astype(np.float32), out=context)
        extensions[:] = totals[:-1, _CONTEXT:].T
        return inputs

    def _nearby(self, by_token: np.ndarray) -> np.ndarray:
        """The sum over the neighbouring tokens of the same sentence."""
        sums = np.empty_like(by_token)
        _sum_windows(by_token, self._batch.token_offsets, sums)
        return sums


def _log(counts: np.ndarray) -> np.ndarray:
    return np.log(counts + 1, dtype=np.float32)


@kernel
def _fill_own(
    ngrams: Ngrams,
    token_offsets: np.ndarray,
    position: np.ndarray,
    sentences_after: np.ndarray,
    words_before: np.ndarray,
    out: np.ndarray,
) -> None:
    """How often an n-gram occurs and where, each plus one."""
    for ngram in range(len(ngrams.count)):
        first = ngrams.first_sentence[ngram]
        within = ngrams.first_token[ngram] - token_offsets[first]
        never_again = (ngrams.frequency[ngram] == 1) * (sentences_after[first] + 1)
        out[0, ngram] = 1 + ngrams.count[ngram]
        out[1, ngram] = 1 + ngrams.frequency[ngram]
        out[2, ngram] = 1 + within
        out[3, ngram] = 1 + within + words_before[first]
        out[4, ngram] = 1 + position[ngrams.second_sentence[ngram]] + never_again
        out[5, ngram] = 1 + sentences_after[ngrams.last_sentence[ngram]]


@kernel
def _gather(at: np.ndarray, order: int, around: _Surroundings, out: np.ndarray) -> None:
    """Sum the context, and find the commonest bigram that extends each n-gram to either side."""
    for token in range(len(at)):
        ngram = at[token]
        if ngram < 0:
            continue
        for column in range(_CONTEXT):
            out[ngram, column] += around.by_token[token, column]
        left, right = around.pair_counts[token - 1], around.pair_counts[token + order - 1]
        out[ngram, _CONTEXT] = max(out[ngram, _CONTEXT], left)
        out[ngram, _CONTEXT + 1] = max(out[ngram, _CONTEXT + 1], right)


@kernel
def _sum_windows(values: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        window = np.float32(0)
        for token in range(start, min(stop, start + NEARBY)):
            window += values[token]
        for token in range(start, stop):
            entering = values[token + NEARBY] if token + NEARBY < stop else np.float32(0)
            leaving = values[token - NEARBY - 1] if token - NEARBY > start else np.float32(0)
            window += entering - leaving
            out[token] = window - values[token]
