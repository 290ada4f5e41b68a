"""A batch's n-grams, numbered across the batch but distinct within each document."""

from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel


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

    def by_token(self, by_ngram: np.ndarray) -> np.ndarray:
        """The value of the n-gram that starts at each token, and 0 where none does."""
        return np.append(by_ngram, np.zeros(1, by_ngram.dtype)).take(self.at)


class Bags(NamedTuple):
    """Sentence i has the distinct terms from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray  # (sentences + 1,)
    terms: np.ndarray  # (entries,)
    counts: np.ndarray  # (entries,)


def ngrams_of(at: np.ndarray, token_offsets: np.ndarray, offsets: np.ndarray) -> Ngrams:
    """Describe the n-grams that start at the tokens. `token_offsets` divides those by sentence."""
    size = int(offsets[-1])
    ngrams = Ngrams(offsets, at, *[np.zeros(size, np.int32) for _ in Ngrams._fields[2:]])
    _describe(token_offsets, ngrams)
    return ngrams


def bags_of(unigrams: Ngrams, token_offsets: np.ndarray, marks: np.ndarray, without: int) -> Bags:
    """Gather each sentence's terms, leaving out the tokens that have the mark `without`."""
    offsets = np.zeros(len(token_offsets), np.int64)
    terms, counts = np.zeros(len(marks), np.int32), np.zeros(len(marks), np.int32)
    latest = ragged.filled(len(unigrams.count), -1, np.int32)
    size = _gather(unigrams.at, token_offsets, marks, without, latest, Bags(offsets, terms, counts))
    return Bags(offsets, terms[:size].copy(), counts[:size].copy())


@kernel
def _describe(token_offsets: np.ndarray, out: Ngrams) -> None:
    for sentence in range(len(token_offsets) - 1):
        for token in range(token_offsets[sentence], token_offsets[sentence + 1]):
            if out.at[token] < 0:
                continue
            ngram = np.uint64(out.at[token])
            if out.count[ngram] == 0:
                out.first_token[ngram], out.first_sentence[ngram] = token, sentence
                out.frequency[ngram], out.second_sentence[ngram] = 1, sentence
            elif out.last_sentence[ngram] != sentence:
                out.frequency[ngram] += 1
                if out.frequency[ngram] == 2:
                    out.second_sentence[ngram] = sentence
            out.count[ngram] += 1
            out.last_sentence[ngram] = sentence


@kernel
def _gather(
    at: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
    without: int,
    latest: np.ndarray,
    out: Bags,
) -> int:
    size = 0
    for sentence in range(len(offsets) - 1):
        first = size
        for token in range(np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])):
            # Every token is written and only some are kept: a branch would be a coin toss.
            term, counts = np.uint64(at[token]), marks[token] & without == 0
            is_new = latest[term] < first
            entry = size if is_new else latest[term]
            out.terms[size] = term
            out.counts[entry] += counts
            latest[term] = entry if counts else latest[term]
            size += counts & is_new
        out.offsets[sentence + 1] = size
    return size
