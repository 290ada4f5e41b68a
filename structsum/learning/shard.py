"""A share of the training documents, and the questions that the coordinator can put to it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from structsum.expectation import counts
from structsum.features.batch import Batch
from structsum.learning.census import Census, is_labelled
from structsum.learning.plane import Plane, Point, Problem, Task
from structsum.text.hashing import scrambled

Answer = TypeVar("Answer")


class Part(NamedTuple):
    """The documents that have these labels, and whose lot is in `range(low, high)`.

    A lot is a hash of the text and the seed. So a part does not depend on how the corpus is
    split or ordered, and copies of a document are never on both sides of the held-out line.
    """

    labels: str
    seed: int
    low: int = 0
    high: int = 2**63

    def lots(self, batch: Batch) -> np.ndarray:
        return scrambled(batch.digests ^ self.seed + 1)

    def holds(self, batch: Batch) -> np.ndarray:
        lots = self.lots(batch)
        return is_labelled(batch, self.labels) & (lots >= self.low) & (lots <= self.high - 1)

    def of(self, batch: Batch) -> Batch:
        kept = self.holds(batch)
        return batch.bare() if kept.all() else batch.take(np.flatnonzero(kept))


class Shard:
    """It holds batches until `prepare` turns them into problems, and then answers with planes."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches = [batch.bare() for batch in batches]
        self._problems: list[Problem] | None = None

    def batches(self, part: Part) -> Iterator[Batch]:
        return filter(len, (part.of(batch.bare()) for batch in self._batches))

    def census(self) -> Census:
        return sum((Census.of(batch.bare()) for batch in self._batches), Census())

    def lowest_lots(self, part: Part, count: int) -> np.ndarray:
        """Rows of a document's lot and its number of tokens."""
        rows = [
            np.column_stack([part.lots(batch), np.diff(batch.words.offsets)])[part.holds(batch)]
            for batch in map(Batch.bare, self._batches)
        ]
        return lowest_rows(rows, count)

    def documents(self, part: Part) -> list[Batch]:
        return [batch.bare() for batch in self.batches(part)]

    def count_documents(self, part: Part) -> np.ndarray:
        return counts.count_documents(self.batches(part))

    def count_folds(self, part: Part, kept: np.ndarray, rates: np.ndarray) -> np.ndarray:
        return counts.count_folds(self.batches(part), kept, rates)

    def is_prepared(self) -> bool:
        return self._problems is not None

    def prepare(self, part: Part, task: Task) -> None:
        self._problems = []
        while self._batches:  # each is let go as soon as it is encoded
            if batch := part.of(self._batches.pop()):
                self._problems.append(task.problem(batch))

    def plane(self, point: Point) -> Plane:
        assert self._problems is not None
        plane = Plane.empty(len(point.table))
        for problem in self._problems:
            problem.add_to(plane, point)
        return plane


def lowest_rows(parts: list[np.ndarray], count: int) -> np.ndarray:
    rows = np.concatenate([np.zeros((0, 2), np.int64), *parts])
    return rows[np.argsort(rows[:, 0])[:count]]


class Corpus(Protocol):
    """All the shards, wherever they are."""

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        """Call a method of `Shard` on each."""

    def prepare(self, part: Part, task: Task) -> None: ...


class LocalCorpus:
    def __init__(self, batches: Iterable[Batch]) -> None:
        self.shard = Shard(batches)

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        yield question(self.shard, *arguments)

    def prepare(self, part: Part, task: Task) -> None:
        self.shard.prepare(part, task)
