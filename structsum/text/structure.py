"""From documents' texts to their blocks, and to the sentences that may be quoted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from structsum.core.blocks import Block
from structsum.kernels import ragged
from structsum.text.block_kinds import infer_kinds
from structsum.text.blocks import Blocks
from structsum.text.characters import Characters
from structsum.text.datelines import without_datelines
from structsum.text.normalizing import Normalized, normalize
from structsum.text.sentences import Splitter, in_original
from structsum.text.spans import Spans
from structsum.text.speakers import Turn, find_turns


class Structure(NamedTuple):
    """Blocks and sentences, placed in `Characters.codes`. Each sentence lies in one block."""

    blocks: Blocks
    sentences: Spans


def structure_of(characters: Characters, marked: Sequence[Sequence[Block] | None]) -> Structure:
    """Find each text's blocks and sentences.

    Args:
        characters: The texts, in any language and any Unicode form.
        marked: For each text the blocks that its reader found, or None to infer them.

    Returns:
        Every visible character is in one sentence, unless it is in a dateline, a speaker's label or
        a block that may not be quoted.
    """
    normal = normalize(characters)
    text, splitter = normal.characters, Splitter(normal.characters)
    is_plain = np.array([blocks is None for blocks in marked], np.bool_)
    given = None
    if any(blocks is not None for blocks in marked):
        given = Blocks.of([blocks or () for blocks in marked], characters.offsets[:-1])
        splitter.cut_at(normal.from_original(np.concatenate([given.starts, given.ends])))
    blocks, turns = _blocks_and_turns(text, splitter, is_plain)
    if turns:
        splitter.cut_at(blocks.starts)
    sentences = splitter.sentences()
    blocks = _blocks_in_original(normal, blocks, characters)
    if given is not None:
        blocks = ragged.either(blocks, given, ~is_plain)
    if turns or np.count_nonzero(blocks.is_quotable) < len(blocks.kinds):
        sentences = _quotable(sentences, blocks._replace(**_normal_bounds(normal, blocks)))
    return Structure(blocks, in_original(normal, without_datelines(text, sentences), characters))


def inferred_blocks(characters: Characters) -> Blocks:
    """The blocks that `structure_of` finds in plain texts, without splitting their sentences."""
    normal = normalize(characters)
    is_plain = np.ones(len(characters.offsets) - 1, np.bool_)
    blocks, _ = _blocks_and_turns(normal.characters, Splitter(normal.characters), is_plain)
    return _blocks_in_original(normal, blocks, characters)


def _blocks_and_turns(
    text: Characters, splitter: Splitter, is_plain: np.ndarray
) -> tuple[Blocks, list[Turn]]:
    lines = splitter.lines()
    if turns := find_turns(text, lines, is_plain):
        splitter.cut_at(np.array([turn.label_start for turn in turns]))
    return _inferred(text, splitter.unwrapped(lines), turns), turns


def _inferred(text: Characters, pieces: Spans, turns: list[Turn]) -> Blocks:
    blocks = Blocks.paragraphs(pieces)
    is_spoken = np.zeros(len(pieces.starts), np.bool_)
    if turns:
        label_starts, starts, ends, speakers, times = zip(*turns, strict=True)
        own = np.searchsorted(label_starts, blocks.starts, "right") - 1
        is_spoken = (own >= 0) & (blocks.starts < np.array(ends)[own])
        own = own[is_spoken]
        blocks.starts[is_spoken] = np.maximum(blocks.starts[is_spoken], np.array(starts)[own])
        blocks.speakers[is_spoken] = np.array(speakers, object)[own]
        blocks.times[is_spoken] = np.array(times, np.float64)[own]
    infer_kinds(text, blocks, is_spoken)
    return blocks


def _blocks_in_original(normal: Normalized, blocks: Blocks, characters: Characters) -> Blocks:
    if normal.characters is characters:
        return blocks
    return Blocks(*in_original(normal, Spans(*blocks[:3]), characters), *blocks[3:])


def _normal_bounds(normal: Normalized, blocks: Blocks) -> dict[str, np.ndarray]:
    return {name: normal.from_original(getattr(blocks, name)) for name in ("starts", "ends")}


def _quotable(sentences: Spans, blocks: Blocks) -> Spans:
    """The sentences in blocks that may be quoted or, in a text that has none such, in any block."""
    holders = blocks.holding(sentences)
    is_inside = sentences.starts >= blocks.starts[holders]
    is_quotable = is_inside & blocks.is_quotable[holders]
    has_none = ragged.sums(is_quotable, sentences.offsets) == 0
    kept = is_quotable | (is_inside & ragged.spread(has_none, sentences.offsets))
    offsets = ragged.offsets_of(kept)[sentences.offsets]
    return Spans(offsets, sentences.starts[kept], sentences.ends[kept])
