"""Texts in one Unicode form, with the way back to positions in the user's own.

The splitter and the tokenizer read the normal form, so that "é" is one letter however it was typed.
Only clusters are rewritten: a character with the accents and invisible marks that follow it.
"""

from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.text.characters import ATTACHED, Characters, decode, encode, normal_form
from structsum.text.hashing import EMPTY_HASH, extended

_ONE_STRETCH = np.array([0, 2**62])  # the edges where nothing is rewritten, for any length


class Normalized(NamedTuple):
    """Texts in normal form. The rest of each is as it was between the rewritten clusters."""

    characters: Characters
    original_edges: np.ndarray  # (2 * clusters + 2,) 0, each cluster's start and end, the length
    normal_edges: np.ndarray  # (2 * clusters + 2,) the same places in `characters`

    def from_original(self, positions: np.ndarray) -> np.ndarray:
        """Where positions of the original texts lie in the normal form."""
        return _moved(positions, self.original_edges, self.normal_edges)

    def original_starts(self, starts: np.ndarray) -> np.ndarray:
        """Where stretches of the normal form start in the original texts."""
        return _moved(starts, self.normal_edges, self.original_edges)

    def original_ends(self, ends: np.ndarray) -> np.ndarray:
        """Where they end. Marks that were removed from the start of the next text stay there."""
        edges = np.searchsorted(self.normal_edges, ends)
        at_edge = self.normal_edges[edges] == ends
        return np.where(at_edge, self.original_edges[edges], self.original_starts(ends))


def normalize(text: Characters) -> Normalized:
    """Apply `normal_form` to every text. Those that are in it already cost next to nothing."""
    if not len(text.variants):
        return Normalized(text, _ONE_STRETCH, _ONE_STRETCH)
    clusters = np.empty((len(text.variants), 3), np.int64)
    starts, ends, hashes = clusters[: _find_clusters(text, clusters)].T.copy()
    numbers, firsts = ragged.number_distinct(hashes, np.array([0, len(hashes)]))
    distinct = [decode(text.codes[starts[first] : ends[first]]) for first in firsts]
    forms = [normal_form(cluster) for cluster in distinct]
    changed = np.array([form != old for form, old in zip(forms, distinct, strict=True)])[numbers]
    if not changed.any():
        return Normalized(text, _ONE_STRETCH, _ONE_STRETCH)

    spellings, numbers = encode(forms), numbers[changed]
    whole = np.array([0, len(text.codes)])
    original_edges = np.insert(whole, 1, np.column_stack([starts, ends])[changed].ravel())
    lengths = np.diff(original_edges)
    lengths[1::2] = np.diff(spellings.offsets)[numbers]
    normal_edges = ragged.offsets_of(lengths)
    codes = np.empty(normal_edges[-1], np.uint32)
    _rewrite(text, original_edges, spellings, numbers, normal_edges, codes)
    offsets = _moved(text.offsets, original_edges, normal_edges)
    normal = text._replace(codes=codes, offsets=offsets, variants=text.variants[:0])
    return Normalized(normal, original_edges, normal_edges)


def _moved(positions: np.ndarray, old_edges: np.ndarray, new_edges: np.ndarray) -> np.ndarray:
    """Each position keeps its distance from the edge before it, but does not pass the next."""
    if len(old_edges) == 2:
        return positions
    before = np.searchsorted(old_edges[:-1], positions, side="right") - 1
    return np.minimum(positions + (new_edges - old_edges)[before], new_edges[1:][before])


@kernel
def _find_clusters(text: Characters, out: np.ndarray) -> int:
    """Fill rows of (start, end, hash) for the clusters that hold variants, and count them."""
    count = string = end = 0
    for variant in text.variants:
        if variant < end:
            continue
        while text.offsets[string + 1] <= variant:
            string += 1
        attached = text.kinds[text.codes[variant]] & ATTACHED != 0
        start = variant - (attached and variant > text.offsets[string])
        end = variant + 1
        while end < text.offsets[string + 1] and text.kinds[text.codes[end]] & ATTACHED:
            end += 1
        digest = EMPTY_HASH
        for position in range(start, end):
            digest = extended(digest, text.codes[position])
        out[count, 0], out[count, 1], out[count, 2] = start, end, digest
        count += 1
    return count


@kernel
def _rewrite(
    text: Characters,
    original_edges: np.ndarray,
    spellings: Characters,
    numbers: np.ndarray,
    normal_edges: np.ndarray,
    out: np.ndarray,
) -> None:
    """Copy by turns a stretch of the text, and the spelling with the next of the numbers."""
    for stretch in range(len(normal_edges) - 1):
        if stretch % 2:
            source = spellings.codes[spellings.offsets[numbers[stretch // 2]] :]
        else:
            source = text.codes[original_edges[stretch] :]
        target = out[normal_edges[stretch] : normal_edges[stretch + 1]]
        for position in range(len(target)):
            target[position] = source[position]
