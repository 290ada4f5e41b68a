"""A share of the training documents, and the questions that the coordinator can put to it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from structsum import ragged
from structsum.expectation import counts
from structsum.features.batch import Batch
from structsum.learning.plane import Plane, Point, Problem, Task
from structsum.text.hashing import scrambled

Answer = TypeVar("Answer")
LABELS = ("extract", "summaries")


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

    def of(self, batch: Batch) -> Batch:
        lots = self.lots(batch)
        kept = is_labelled(batch, self.labels) & (lots >= self.low) & (lots <= self.high - 1)
        return batch.bare() if kept.all() else batch.take(np.flatnonzero(kept))


def is_labelled(batch: Batch, labels: str) -> np.ndarray:
    if labels == "extract":
        return batch.extract_sizes > 0
    has_words = np.diff(batch.references.offsets) > batch.reference_counts
    return has_words & (np.diff(batch.words.offsets) > 0)


@dataclass
class Census:
    documents: int = 0
    digest: int = 0  # of the texts and their labels, in any order
    sizes: dict[str, Counter[int]] = field(default_factory=lambda: {x: Counter() for x in LABELS})

    @classmethod
    def of(cls, batch: Batch) -> "Census":
        references, sentences = batch.references, batch.sentences
        written = ragged.sums(references.opens_sentence, references.offsets)
        sizes = {
            "extract": batch.extract_sizes,
            "summaries": np.rint(written / np.maximum(batch.reference_counts, 1)).astype(int),
        }
        labelled = ragged.sums(references.terms + 3, references.offsets) + ragged.sums(
            sentences.in_extract * (batch.positions + 1), sentences.offsets
        )
        return cls(
            len(batch),
            sum(scrambled(batch.digests ^ labelled.astype(np.int64)).tolist()),
            {x: Counter(sizes[x][is_labelled(batch, x)].tolist()) for x in LABELS},
        )

    def __add__(self, other: "Census") -> "Census":
        sizes = {labels: self.sizes[labels] + other.sizes[labels] for labels in LABELS}
        return Census(self.documents + other.documents, self.digest + other.digest, sizes)

    def labelled(self, labels: str) -> int:
        return self.sizes[labels].total()

    def median_size(self, labels: str) -> int:
        """The references' median number of sentences."""
        sizes, times = zip(*sorted(self.sizes[labels].items()), strict=True)
        return max(1, sizes[np.searchsorted(np.cumsum(times), sum(times) / 2)])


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
            np.column_stack([part.lots(b), np.diff(b.words.offsets)]) for b in self.batches(part)
        ]
        return lowest_rows(rows, count)

    def documents(self, part: Part) -> list[Batch]:
        return [batch.bare() for batch in self.batches(part)]

    def count_documents(self, part: Part) -> np.ndarray:
        return counts.count_documents(self.batches(part))

    def count_folds(self, part: Part, kept: np.ndarray, rates: np.ndarray) -> np.ndarray:
        return counts.count_folds(self.batches(part), kept, rates)

    @property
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
