"""What "Name: " before a speaker's turn costs of a budget.

The first pick from a turn pays for the name, and the turn's other picks do not. Two turns of one
speaker may come to stand together in a summary, which is then shorter than was allowed for.
"""

from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.text.characters import encode
from structsum.text.spans import measure


class Turns(NamedTuple):
    """Each array has the shape (sentences,), or is empty if no sentence has a speaker."""

    firsts: np.ndarray  # the first sentence of each one's turn
    name_costs: np.ndarray


NO_TURNS = Turns(np.zeros(0, np.int64), np.zeros(0, np.int32))


def turns_of(batch: Batch, in_characters: bool) -> Turns:
    """The turns in each document, with the names' costs in words, or else in characters."""
    if not batch.has_speech:
        return NO_TURNS
    speakers = batch.blocks.speakers[batch.sentence_blocks]
    [firsts] = batch.opens_turn.nonzero()
    names = encode([f"{name}:" if name else "" for name in speakers[firsts].tolist()])
    words, characters, _ = measure(names, names.offsets[:-1], names.offsets[1:])
    costs = characters + (characters > 0) if in_characters else words
    turns = np.cumsum(batch.opens_turn) - 1
    return Turns(firsts[turns], costs[turns].astype(np.int32))
