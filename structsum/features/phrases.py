"""Lists of cue phrases of one or two words, and where they occur."""

from functools import cached_property

import numpy as np

from structsum.features.batch import Batch
from structsum.text.tokens import stem_ids


class Phrases:
    def __init__(self, listed: str) -> None:
        """Phrases are separated by commas, and match by their stems."""
        self._listed = listed

    @cached_property
    def _stems(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and second stem of each phrase. A single word has -1 for a second."""
        pairs = [[*stem_ids(phrase), -1][:2] for phrase in self._listed.split(",")]
        return tuple(np.array(pairs).T)

    def at(self, batch: Batch, tokens: np.ndarray) -> np.ndarray:
        """Whether a phrase starts at each of these tokens, and ends in the same sentence."""
        firsts, seconds = self._stems
        stems, terms = batch.vocabulary.stems, batch.unigrams.at
        found = np.zeros(len(tokens), np.bool_)
        likely = np.flatnonzero(self._may_start(stems.take(terms.take(tokens))))
        here = tokens[likely, None]
        following = np.where(
            batch.bigrams.at[here] < 0, -1, stems[terms.take(here + 1, mode="clip")]
        )
        matches = (stems[terms[here]] == firsts) & ((following == seconds) | (seconds < 0))
        found[likely] = matches.any(axis=1)
        return found

    def opening(self, batch: Batch) -> np.ndarray:
        """Which sentences open with a phrase."""
        filled = batch.sentences.lengths > 0
        filled[filled] = self.at(batch, batch.token_offsets[:-1][filled])
        return filled

    def anywhere(self, batch: Batch) -> np.ndarray:
        """Which sentences hold a phrase."""
        terms = batch.unigrams.at
        tokens = np.flatnonzero(self._may_start(batch.vocabulary.stems).take(terms))
        holds = np.zeros(len(batch.positions), np.bool_)
        holds[batch.token_sentences[tokens[self.at(batch, tokens)]]] = True
        return holds

    def _may_start(self, stems: np.ndarray) -> np.ndarray:
        """A quick test by the low bits of a stem, which lets few others through."""
        sieve = np.zeros(2**12, np.bool_)
        sieve[self._stems[0] & len(sieve) - 1] = True
        return sieve.take(stems & len(sieve) - 1)
