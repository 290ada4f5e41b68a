"""Which of some lists of words each stem of a batch is in."""

from functools import lru_cache
from typing import Annotated

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.kernels.compiled import inner, kernel
from structsum.text.tokens import stem_ids

WordList = Annotated[str, msgspec.Meta(max_length=20_000)]  # words, separated by white space


def classes_of(batch: Batch, lists: tuple[WordList, ...]) -> np.ndarray:
    """(unigrams,) flags, of which bit i says that the stem is in list i."""
    classes = np.empty(len(batch.vocabulary.stems), np.int64)
    _look_up(table_of(lists), batch.vocabulary.stems, classes)
    return classes


@lru_cache(maxsize=16)
def table_of(lists: tuple[str, ...]) -> np.ndarray:
    """(slots, 2) a hash table with linear probing, whose rows are a stem and its flags."""
    stems = [stem_ids(words).tolist() for words in lists]
    table = np.zeros((8 << sum(map(len, stems)).bit_length(), 2), np.int64)
    for bit, own in enumerate(stems):
        for stem in own:
            slot = stem >> 20 & len(table) - 1
            while table[slot, 1] and table[slot, 0] != stem:
                slot = slot + 1 & len(table) - 1
            table[slot] = stem, table[slot, 1] | 1 << bit
    return table


@inner
def classes_in(table: np.ndarray, stem: int) -> int:
    """One stem's flags, for a kernel that needs those of few."""
    slot = stem >> 20 & len(table) - 1
    # One test, which is seldom true. Whether a slot is empty would be hard to guess by itself.
    while min(np.uint64(table[slot, 1]), np.uint64(table[slot, 0] ^ stem)):
        slot = slot + 1 & len(table) - 1
    return table[slot, 1]


@kernel
def _look_up(table: np.ndarray, stems: np.ndarray, out: np.ndarray) -> None:
    for term, stem in enumerate(stems):
        out[term] = classes_in(table, stem)
