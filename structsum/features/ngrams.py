"""A batch's n-grams, numbered across the batch but distinct within each document."""

from typing import NamedTuple

import numpy as np

from structsum.core.compiled import kernel


class Ngrams(NamedTuple):
    """The n-grams of one order. From `count` on, each array has the shape (n-grams,)."""

    offsets: np.ndarray  # (documents + 1,) into the n-grams
    at: np.ndarray  # (tokens,) the n-gram that starts there, or -1
    count: np.ndarray  # type: ignore[assignment]
    frequency: np.ndarray  # how many sentences hold it
    first_token: np.ndarray
    first_sentence: np.ndarray
    second_sentence: np.ndarray  # the first, if it is in one only
    last_sentence: np.ndarray

    def totals(self, by_token: np.ndarray) -> np.ndarray:
        """The sum of a value over each n-gram's occurrences."""
        totals = np.zeros(len(self.count) + 1, np.float32)  # the last takes the tokens at -1
        _add_at(totals, self.at, by_token.astype(np.float32, copy=False))
        return totals[:-1]

    def by_token(self, by_ngram: np.ndarray) -> np.ndarray:
        """The value of the n-gram that starts at each token, and 0 where none does."""
        return np.append(by_ngram, np.zeros(1, by_ngram.dtype)).take(self.at)


class Bags(NamedTuple):
    """Sentence i has the distinct terms from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    terms: np.ndarray
    counts: np.ndarray


def ngrams_of(at: np.ndarray, token_sentences: np.ndarray, offsets: np.ndarray) -> Ngrams:
    ngrams = Ngrams(offsets, at, *(np.zeros(offsets[-1], np.int32) for _ in range(6)))
    _describe(token_sentences, ngrams)
    return ngrams


def bags_of(terms: np.ndarray, token_offsets: np.ndarray) -> Bags:
    """Gather each sentence's terms, leaving out the negative ones."""
    offsets = np.zeros(len(token_offsets), np.int64)
    bags = Bags(offsets, np.empty_like(terms), np.zeros_like(terms))
    _gather(terms, token_offsets, np.full(terms.max(initial=0) + 1, -1, np.int32), bags)
    return Bags(offsets, bags.terms[: offsets[-1]].copy(), bags.counts[: offsets[-1]].copy())


@kernel
def _describe(token_sentences: np.ndarray, out: Ngrams) -> None:
    for token in range(len(out.at)):
        ngram, sentence = out.at[token], token_sentences[token]
        if ngram < 0:
            continue
        if out.count[ngram] == 0:
            out.first_token[ngram], out.first_sentence[ngram] = token, sentence
        if out.count[ngram] == 0 or out.last_sentence[ngram] != sentence:
            out.frequency[ngram] += 1
            if out.frequency[ngram] <= 2:
                out.second_sentence[ngram] = sentence
        out.count[ngram] += 1
        out.last_sentence[ngram] = sentence


@kernel
def _add_at(totals: np.ndarray, at: np.ndarray, values: np.ndarray) -> None:
    for token in range(len(at)):
        totals[at[token]] += values[token]


@kernel
def _gather(terms: np.ndarray, offsets: np.ndarray, latest: np.ndarray, out: Bags) -> None:
    size = 0
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            term = terms[token]
            if term < 0:
                continue
            if latest[term] < out.offsets[sentence]:
                latest[term], out.terms[size] = size, term
                size += 1
            out.counts[latest[term]] += 1
        out.offsets[sentence + 1] = size
