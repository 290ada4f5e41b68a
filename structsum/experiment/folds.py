"""Which documents a method trains on, and which it is tested on."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from structsum.core.errors import StructsumError

SMALL_TRAINING_SET = 20  # documents: how a method does with few references


class Fold(NamedTuple):
    """One division of the corpus. Each array holds indices of documents, in ascending order."""

    train: np.ndarray  # (training documents,)
    small: np.ndarray  # (at most SMALL_TRAINING_SET,) a sample of `train`
    test: np.ndarray  # (test documents,)


def cross_validation(groups: Sequence[Hashable], count: int, seed: int) -> list[Fold]:
    """Folds of about equal size, given each document's group. No fold splits a group."""
    members = defaultdict(list)
    for document, group in enumerate(groups):
        members[group].append(document)
    if len(members) < count:
        what = "labelled documents" if len(members) == len(groups) else "groups"
        raise StructsumError(
            f"{len(members)} {what} are too few for {count} folds; lower --folds, or give --test"
        )
    random = np.random.default_rng(seed)
    shuffled = list(members.values())
    random.shuffle(shuffled)
    tests: list[list[int]] = [[] for _ in range(count)]
    for group_members in sorted(shuffled, key=len, reverse=True):
        min(tests, key=len).extend(group_members)
    return [fold_of(np.setdiff1d(range(len(groups)), test), np.sort(test), seed) for test in tests]


def fold_of(train: np.ndarray, test: np.ndarray, seed: int) -> Fold:
    small = np.random.default_rng(seed).permutation(train)[:SMALL_TRAINING_SET]
    return Fold(train, np.sort(small), test)


def seen_in_training(
    texts: Sequence[str], folds: Sequence[Fold], validation: np.ndarray
) -> list[int]:
    """The test documents whose text, case and spacing aside, their fold also learns from."""
    keys = ["".join(text.casefold().split()) for text in texts]
    seen = []
    for fold in folds:
        known = {keys[index] for index in (*fold.train, *validation)}
        seen += [int(index) for index in fold.test if keys[index] in known]
    return sorted(seen)
