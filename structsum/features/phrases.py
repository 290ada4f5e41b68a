"""Lists of cue phrases of one or two words, and which sentences hold them."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from structsum.core.compiled import kernel
from structsum.features.batch import Batch
from structsum.text.tokens import stem_ids

_SIEVE = 2**12 - 1
_NO_WORD = -1


class _Stems(NamedTuple):
    firsts: np.ndarray
    seconds: np.ndarray
    may_start: np.ndarray  # by the low bits of a stem: a quick test that lets few others through


class Phrases:
    def __init__(self, listed: str) -> None:
        """Phrases are separated by commas, and match by their stems."""
        self._listed = listed

    def opening(self, batch: Batch) -> np.ndarray:
        """Which sentences open with a phrase."""
        return self._within(batch, 1)

    def anywhere(self, batch: Batch) -> np.ndarray:
        """Which sentences hold a phrase."""
        return self._within(batch, len(batch.words.terms))

    def _within(self, batch: Batch, reach: int) -> np.ndarray:
        holds = np.zeros(len(batch.positions), np.bool_)
        stems, terms = batch.vocabulary.stems, batch.unigrams.at
        _mark(self._stems, stems, terms, batch.token_offsets, reach, holds)
        return holds

    @cached_property
    def _stems(self) -> _Stems:
        pairs = [[*stem_ids(phrase), _NO_WORD, _NO_WORD][:2] for phrase in self._listed.split(",")]
        firsts, seconds = np.array(pairs).T.copy()
        return _Stems(firsts, seconds, np.isin(np.arange(_SIEVE + 1), firsts & _SIEVE))


@lru_cache(maxsize=64)
def phrases(listed: str) -> Phrases:
    """The matcher of a list that a model holds as text."""
    return Phrases(listed)


@kernel
def _mark(
    phrases: _Stems,
    stems: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    reach: int,
    out: np.ndarray,
) -> None:
    """Mark the sentences in which a phrase starts among the first `reach` tokens."""
    for sentence in range(len(out)):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(start, min(stop, start + reach)):
            stem = stems[terms[token]]
            if phrases.may_start[stem & _SIEVE]:
                following = stems[terms[token + 1]] if token + 1 < stop else _NO_WORD
                for phrase in range(len(phrases.firsts)):
                    goes_on = phrases.seconds[phrase] in (_NO_WORD, following)
                    out[sentence] |= phrases.firsts[phrase] == stem and goes_on
