"""The needs of a batch as flat arrays, and what the kernels that find them share."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner

MOST_SUPPORTS = 6  # of one need: the first sentences that meet it, and the latest
MOST_NEEDS = 12  # of one sentence, which by then is flawed beyond doubt


class Needs(NamedTuple):
    """Sentence i has the needs from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray  # (sentences + 1,)
    kinds: np.ndarray  # (needs,) places in FLAWS, or UNSEEN
    clues: np.ndarray  # (needs,) a bit for each `Clue`
    supports: np.ndarray  # (needs, MOST_SUPPORTS) the sentences that meet each, then -1


class Tokens(NamedTuple):
    """A batch's tokens, as the kernels here read them."""

    offsets: np.ndarray  # (sentences + 1,)
    terms: np.ndarray  # (tokens,) each one's unigram
    marks: np.ndarray  # (tokens,)
    classes: np.ndarray  # (unigrams,) the flags of `Words`


@inner
def class_at(tokens: Tokens, token: int) -> int:
    return tokens.classes[np.uint32(tokens.terms[np.uint64(token)])]  # unsigned is quicker


@inner
def bit(clue: int, holds: bool) -> int:
    return np.int64(holds) << clue  # type: ignore[return-value]


@inner
def add_need(needs: Needs, sentence: int, kind: int, clues: int, support: int) -> int:
    """Give the sentence under way one more need, with one support or -1. Returns its place.

    One past MOST_NEEDS is written and not counted, so the arrays need one row to spare.
    """
    need = needs.offsets[sentence + 1]
    needs.kinds[need], needs.clues[need] = kind, clues
    for place in range(MOST_SUPPORTS):
        needs.supports[need, place] = -1
    needs.supports[need, 0] = support
    needs.offsets[sentence + 1] += need - needs.offsets[sentence] < MOST_NEEDS
    return need


@inner
def add_support(needs: Needs, need: int, support: int) -> bool:
    """Let one more sentence meet a need. Returns whether there was room."""
    for place in range(MOST_SUPPORTS):
        if needs.supports[need, place] < 0 or needs.supports[need, place] == support:
            needs.supports[need, place] = support
            return True
    return False
