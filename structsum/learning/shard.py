"""One worker's part of the training documents, and what the coordinator can ask of it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from structsum.content.document import Document, as_documents
from structsum.features.batch import Batch
from structsum.features.featurizer import batches_for, featurize
from structsum.learning.corpus_stats import CorpusStats, is_labelled
from structsum.learning.plane import Plane, Point, Problem, ProblemMaker
from structsum.scoring.expected import counts
from structsum.scoring.expected.holders import Holders, stems_in
from structsum.text.hashing import scrambled
from structsum.text.languages import ENGLISH

_GRADIENT_DOCUMENTS = 64  # at once, which bounds memory when a key has thousands of copies

Answer = TypeVar("Answer")


class Subset(NamedTuple):
    """The documents that have these labels, and whose sampling key is in `range(low, high)`.

    The key is a hash of the text and the seed. So a subset does not depend on how the corpus is
    split or ordered, and copies of a document are never on both sides of the held-out line.
    """

    labels: str
    seed: int
    low: int = 0
    high: int = 2**63

    def sampling_keys(self, batch: Batch) -> np.ndarray:
        """(documents,) each one's key."""
        return scrambled(batch.digests ^ self.seed + 1)

    def holds(self, batch: Batch) -> np.ndarray:
        """(documents,) whether each is in the subset."""
        keys = self.sampling_keys(batch)
        return is_labelled(batch, self.labels) & (keys >= self.low) & (keys <= self.high - 1)

    def of(self, batch: Batch) -> Batch:
        kept = self.holds(batch)
        return batch.without_caches() if kept.all() else batch.take(np.flatnonzero(kept))


class Loss(Protocol):
    """A sum over documents, to be minimized by gradient descent."""

    def gradient(self, batch: Batch, weights: np.ndarray) -> np.ndarray:
        """(weights,) in fixed point, so that it does not depend on how documents are batched."""


class Shard:
    """One worker's batches. After `prepare`, it computes a cutting plane for given weights."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches = [batch.without_caches() for batch in batches]
        self._problems: list[Problem] | None = None
        self._loss: Loss | None = None
        self._places = np.zeros((3, 0), np.int64)  # each document's key, batch and row, by key

    def batches(self, subset: Subset) -> Iterator[Batch]:
        return filter(len, (subset.of(batch.without_caches()) for batch in self._batches))

    def stats(self) -> CorpusStats:
        return sum(
            (CorpusStats.of(batch.without_caches()) for batch in self._batches), CorpusStats()
        )

    def lowest_keys(self, subset: Subset, count: int) -> np.ndarray:
        """(count, 2) the lowest sampling keys, each with its document's number of tokens."""
        rows = [
            np.column_stack([subset.sampling_keys(batch), np.diff(batch.words.offsets)])[
                subset.holds(batch)
            ]
            for batch in map(Batch.without_caches, self._batches)
        ]
        return lowest_rows(rows, count)

    def documents(self, subset: Subset) -> list[Batch]:
        return [batch.without_caches() for batch in self.batches(subset)]

    def count_copies(self, subset: Subset, keys: np.ndarray) -> int:
        """How many of the subset's documents have one of these sampling keys."""
        return sum(np.isin(subset.sampling_keys(x), keys).sum() for x in self.batches(subset))

    def holders(self, subset: Subset) -> Holders:
        return Holders.of(self.batches(subset))

    def stems_in(self, subset: Subset, buckets: np.ndarray) -> np.ndarray:
        return stems_in(self.batches(subset), buckets)

    def count_folds(self, subset: Subset, kept: np.ndarray, rates: np.ndarray) -> np.ndarray:
        return counts.count_folds(self.batches(subset), kept, rates)

    def set_loss(self, subset: Subset, loss: Loss | None) -> None:
        """Keep a loss over the subset's documents for `gradient`, or with None let it go."""
        self._loss, found = loss, [np.zeros((3, 0), np.int64)]
        for number, batch in enumerate(map(Batch.without_caches, self._batches if loss else ())):
            [rows] = subset.holds(batch).nonzero()
            keys = subset.sampling_keys(batch)[rows]
            found.append(np.array([keys, np.full_like(rows, number), rows]))
        places = np.hstack(found)
        self._places = places[:, np.argsort(places[0])]

    def gradient(self, keys: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
        """The loss's gradient on the documents with these distinct sampling keys, if it has any."""
        assert self._loss is not None
        starts, stops = (self._places[0].searchsorted(keys, side) for side in ("left", "right"))
        places = np.hstack([self._places[1:, a:b] for a, b in zip(starts, stops, strict=True)])
        total = None
        for start in range(0, places.shape[1], _GRADIENT_DOCUMENTS):
            some = places.T[start : start + _GRADIENT_DOCUMENTS]
            batch = Batch.join([self._batches[number].take([row]) for number, row in some])
            gradient = self._loss.gradient(batch, weights)
            total = gradient if total is None else total + gradient
        return total

    def prepare(self, subset: Subset, task: ProblemMaker, is_last: bool) -> None:
        """Make problems, in place of any earlier ones. The last time, let each batch go at once."""
        self._problems = []
        batches = self._batches if is_last else list(self._batches)
        while batches:
            if batch := subset.of(batches.pop().without_caches()):
                self._problems.append(task.problem(batch))

    def plane(self, point: Point) -> Plane:
        assert self._problems is not None
        plane = Plane.empty(len(point.scores_by_feature))
        for problem in self._problems:
            problem.add_to(plane, point)
        return plane


def lowest_rows(parts: list[np.ndarray], count: int) -> np.ndarray:
    """(at most count, 2) the rows with the lowest keys, in order of key."""
    rows = np.concatenate([np.zeros((0, 2), np.int64), *parts])
    return rows[np.lexsort(rows.T[::-1])[:count]]


class Corpus(Protocol):
    """All the shards, wherever they are."""

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        """Call a method of `Shard` on each. It may run at any time until its answer is read."""

    def set_loss(self, subset: Subset, loss: Loss | None) -> None:
        """Call `Shard.set_loss` on each."""

    def prepare(self, subset: Subset, task: ProblemMaker, is_last: bool) -> None:
        """Call `Shard.prepare` on each."""


class LocalCorpus:
    """A corpus of one shard, in this process."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.shard = Shard(batches)

    @classmethod
    def of(
        cls, documents: Iterable[Document], families: tuple[str, ...], language: str = ENGLISH
    ) -> "LocalCorpus":
        batches = batches_for(families, as_documents(documents))
        return cls(featurize(some, families, language) for some in batches)

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        yield question(self.shard, *arguments)

    def set_loss(self, subset: Subset, loss: Loss | None) -> None:
        self.shard.set_loss(subset, loss)

    def prepare(self, subset: Subset, task: ProblemMaker, is_last: bool) -> None:
        self.shard.prepare(subset, task, is_last)
