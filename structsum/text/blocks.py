"""The blocks of many texts as flat arrays."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from structsum.core import blocks as kinds
from structsum.core.blocks import KINDS, QUOTABLE_KINDS, Block
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.text.characters import Characters
from structsum.text.spans import Spans

_CODES = {kind: code for code, kind in enumerate(KINDS)}
PARAGRAPH, ITEM, HEADING = (_CODES[kind] for kind in (kinds.PARAGRAPH, kinds.ITEM, kinds.HEADING))
CODE, CONTENTS = _CODES[kinds.CODE], _CODES[kinds.CONTENTS]


class Blocks(NamedTuple):
    """`Block` by column, and a count. Each array but the offsets has the shape (blocks,)."""

    offsets: np.ndarray  # (texts + 1,)
    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray  # places in KINDS
    levels: np.ndarray  # 0 where there is none, as for the pages
    pages: np.ndarray
    speakers: np.ndarray  # strings, or None
    times: np.ndarray  # NaN where there is none
    sizes: np.ndarray  # how many sentences each gives, once it is `placed`

    @classmethod
    def paragraphs(cls, spans: Spans) -> "Blocks":
        """A paragraph for each span."""
        count = len(spans.starts)
        codes, sizes = np.zeros(count, np.uint8), np.zeros(count, np.int32)
        levels, pages = np.zeros(count, np.int32), np.zeros(count, np.int32)
        times = ragged.filled(count, math.nan, np.float64)
        return cls(*spans, codes, levels, pages, np.empty(count, object), times, sizes)

    @classmethod
    def of(cls, by_text: Sequence[Sequence[Block]], origins: np.ndarray) -> "Blocks":
        """Some texts' blocks, moved by each text's origin. `origins` has the shape (texts,)."""
        offsets = ragged.offsets_of([len(blocks) for blocks in by_text])
        columns = list(zip(*chain.from_iterable(by_text), strict=True)) or [()] * len(Block._fields)
        starts, ends, names, levels, pages, speakers, times = columns
        shifts = ragged.spread(origins, offsets)
        return cls(
            offsets,
            shifts + np.array(starts, np.int64),
            shifts + np.array(ends, np.int64),
            np.array([_CODES[name] for name in names], np.uint8),
            np.array([level or 0 for level in levels], np.int32),
            np.array([page or 0 for page in pages], np.int32),
            np.array(speakers, object),
            np.array(times, np.float64),
            np.zeros(len(starts), np.int32),
        )

    def placed(self, characters: Characters, sentences: Spans) -> "Blocks":
        """The blocks as a batch has them: each within its own text, and with its size."""
        offsets, starts, ends, *rest, _ = self
        sizes = np.bincount(self.holding(sentences), minlength=len(starts)).astype(np.int32)
        origins = -characters.offsets
        bounds = ragged.shifted(starts, origins, offsets), ragged.shifted(ends, origins, offsets)
        return Blocks._make((offsets, *bounds, *rest, sizes))

    def rows(self, which: slice | np.ndarray) -> Iterator[Block]:
        """Some of the blocks, as users see them."""
        columns = (column[which].tolist() for column in self[1:-1])
        for start, end, kind, level, page, speaker, time in zip(*columns, strict=True):
            known_time = None if math.isnan(time) else time
            yield Block(start, end, KINDS[kind], level or None, page or None, speaker, known_time)

    @property
    def is_quotable(self) -> np.ndarray:
        """(blocks,) whether each is of a kind that gives sentences."""
        return self.kinds < len(QUOTABLE_KINDS)

    def holding(self, spans: Spans) -> np.ndarray:
        """(spans,) the block in which each of some spans of the same texts ends."""
        found = np.empty(len(spans.ends), np.int64)
        _find_holders(self.offsets, self.ends, spans.offsets, spans.ends, found)
        return found

    def headings_above(self) -> np.ndarray:
        """(blocks,) the nearest heading above each in its own text, or -1."""
        found = np.empty(len(self.kinds), np.int64)
        _find_headings(self.offsets, self.kinds, found)
        return found


@kernel
def _find_holders(
    block_offsets: np.ndarray,
    block_ends: np.ndarray,
    offsets: np.ndarray,
    ends: np.ndarray,
    out: np.ndarray,
) -> None:
    for text in range(len(offsets) - 1):
        block = block_offsets[text]
        for span in range(offsets[text], offsets[text + 1]):
            while block + 1 < block_offsets[text + 1] and block_ends[block] < ends[span]:
                block += 1
            out[span] = block


@kernel
def _find_headings(offsets: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    for text in range(len(offsets) - 1):
        heading = -1
        for block in range(offsets[text], offsets[text + 1]):
            out[block] = heading
            if codes[block] == HEADING:
                heading = block
