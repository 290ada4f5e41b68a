"""Concepts: what a summary is paid for once, however many of its sentences cover it.

Concepts with the same features are of one kind, and a kind is all that has to be kept of each.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams, ngrams_of
from structsum.features.wording import thematic_terms
from structsum.kernels import ragged

IMPORTANCE_LEVELS = (0.1, 0.2)  # besides level 0 (present) and the level of key words
EXTENT_LEVELS = (0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_RAISED = len(IMPORTANCE_LEVELS) + 1
_EXTENTS = len(EXTENT_LEVELS) + 1  # how many levels a word can reach: none to all
_PLAIN_SHAPE = (_EXTENTS,) * (1 + _RAISED)
_RAISED_SHAPE = (_RAISED, _EXTENTS, _EXTENTS)


class Concepts(NamedTuple):
    """N-grams that count as concepts."""

    ngrams: Ngrams
    kinds: np.ndarray  # (n-grams,)


class Scheme(NamedTuple):
    """One way to find concepts, and to describe their kinds."""

    find: Callable[[Batch], list[Concepts]]
    kinds: int
    features: Callable[[], np.ndarray]  # (kinds, weights) which binary features each kind has


def _find_word_levels(batch: Batch) -> list[Concepts]:
    """Li's 5.4.1: each stem is one concept for each importance level that it reaches."""
    terms, content = batch.unigrams, batch.is_content
    in_sentence, _ = ragged.number_distinct(terms.at.astype(np.int64), batch.token_offsets)
    content_length = np.maximum(batch.sentence_sums(content), 1)[batch.token_sentences]
    importance = np.bincount(in_sentence)[in_sentence] / content_length
    key_word = (
        (batch.positions[terms.first_sentence] == 0)
        | thematic_terms(batch)
        | (np.bincount(terms.at, batch.is_name, len(terms.count)) > 0)
    )
    reached = [content, *(importance > level for level in IMPORTANCE_LEVELS), key_word[terms.at]]
    plain, *raised = (_only(batch, terms, content & here) for here in reached)
    base, *extents = (_extent(batch, level) for level in (plain, *raised))
    concepts = [Concepts(plain, np.ravel_multi_index((base, *extents), _PLAIN_SHAPE))]
    for index, (level, extent) in enumerate(zip(raised, extents, strict=True)):
        kinds = np.ravel_multi_index((np.full_like(base, index), base, extent), _RAISED_SHAPE)
        concepts.append(Concepts(level, np.prod(_PLAIN_SHAPE) + kinds))
    return concepts


def _word_level_features() -> np.ndarray:
    """All (3·TI - 2)·TE: a covered level, against the extent at level 0 and at that level."""
    from scipy.linalg import block_diag

    of_plain, of_raised = _reaching(_PLAIN_SHAPE), _reaching(_RAISED_SHAPE[1:])
    return block_diag(of_plain, *[of_raised] * _RAISED)


def _find_phrases(batch: Batch) -> list[Concepts]:
    """Li's bi-words, an importance level of their own: here, the bigrams that repeat."""
    pairs = batch.bigrams
    content = batch.is_content & np.roll(batch.is_content, -1)
    phrases = _only(batch, pairs, content & pairs.by_token(pairs.count > 1))
    return [Concepts(phrases, _extent(batch, phrases))]


def _phrase_features() -> np.ndarray:
    return _reaching((_EXTENTS,))


def _only(batch: Batch, ngrams: Ngrams, kept: np.ndarray) -> Ngrams:
    return ngrams_of(np.where(kept, ngrams.at, -1), batch.token_offsets, ngrams.offsets)


def _extent(batch: Batch, ngrams: Ngrams) -> np.ndarray:
    """How many extent levels each n-gram reaches."""
    fraction = ngrams.frequency / ragged.spread(np.diff(batch.sentences.offsets), ngrams.offsets)
    return np.searchsorted(EXTENT_LEVELS, fraction, side="right") * (fraction > 0)


def _reaching(shape: tuple[int, ...]) -> np.ndarray:
    """For every combination of extents, whether each of them reaches each level."""
    extents = np.indices(shape).reshape(len(shape), -1).T
    return (extents[:, :, None] > np.arange(len(EXTENT_LEVELS))).reshape(len(extents), -1)


WORD_LEVELS = Scheme(
    _find_word_levels, int(np.prod(_PLAIN_SHAPE) + np.prod(_RAISED_SHAPE)), _word_level_features
)
PHRASES = Scheme(_find_phrases, _EXTENTS, _phrase_features)
