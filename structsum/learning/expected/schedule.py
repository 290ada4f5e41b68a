"""Which documents each step of the context network's training reads, and at what rate."""

from typing import NamedTuple

import numpy as np

from structsum.learning.shard import Corpus, Shard, Subset, lowest_rows
from structsum.text.hashing import scrambled

MOST_DOCUMENTS = 100_000  # in a pass, which bounds the time
# These were set on validation data.
PASSES = 3
SMALLEST_STEP = 4096  # tokens
STEP_GROWTH = 8  # a step has this many tokens times the root of the number in a pass
RATE = 0.003  # of the smallest step; it grows as the root of a step's tokens
WARM_UP = 100  # smallest steps


class Step(NamedTuple):
    keys: np.ndarray  # the distinct sampling keys of its documents
    rate: float


def plan_steps(corpus: Corpus, subset: Subset) -> list[Step]:
    """Every step, in order. They depend on the documents alone, and not on where those are.

    A larger corpus has larger steps, which keep more workers busy.
    """
    answers = corpus.ask(Shard.lowest_keys, subset, MOST_DOCUMENTS)
    with_copies, sizes = lowest_rows(list(answers), MOST_DOCUMENTS).T
    keys, places = np.unique(with_copies, return_inverse=True)
    tokens = np.bincount(places, sizes)
    step_tokens = max(SMALLEST_STEP, STEP_GROWTH * float(tokens.sum()) ** 0.5)
    groups = []
    for number in range(PASSES):
        order = np.argsort(scrambled(keys ^ number), kind="stable")
        filled = (np.cumsum(tokens[order]) - tokens[order]) // step_tokens
        groups += np.split(keys[order], np.flatnonzero(np.diff(filled)) + 1)
    growth = step_tokens / SMALLEST_STEP
    highest = RATE * growth**0.5
    # The rate rises for the first steps, and falls to nothing after the last.
    return [
        Step(group, highest * min(1, (number + 1) * growth / WARM_UP) * (1 - number / len(groups)))
        for number, group in enumerate(groups)
    ]
