"""A training corpus spread over Ray actors, each of which holds one shard."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import ray

from pipelines.ray_cluster import result_of
from structsum.learning.method import TrainingTask
from structsum.learning.shard import Answer, Shard, Subset
from structsum.learning.sources import Skipped, TrainingSource

RESTARTS = 10  # for each actor; one that dies every time, as of too little memory, must not loop


@ray.remote(num_cpus=1, max_restarts=RESTARTS, max_task_retries=RESTARTS)
class _Worker:
    """Ray restarts a dead one empty, so it loads and prepares its shard whenever it finds none."""

    def __init__(self, source: TrainingSource, index: int, workers: int) -> None:
        self._source, self._index, self._workers = source, index, workers
        self._shard: Shard | None = None
        self._skipped = Skipped()
        self._preparation: list[ray.ObjectRef] = []

    def skipped(self) -> Skipped:
        self._loaded()
        return self._skipped

    def answer(self, question: Callable[..., Any], arguments: tuple, preparation: list) -> Any:
        """`preparation` is a reference in a list, so that Ray sends it only when asked to."""
        shard = self._loaded()
        if preparation != self._preparation:
            shard.prepare(*ray.get(preparation[0]))
            self._preparation = preparation
        return question(shard, *arguments)

    def _loaded(self) -> Shard:
        if self._shard is None:
            self._shard = Shard(self._source.batches(self._index, self._workers, self._skipped.add))
        return self._shard


class RayCorpus:
    """The `Corpus` of a training on Ray."""

    def __init__(self, source: TrainingSource, workers: int) -> None:
        self._actors = [_Worker.remote(source, index, workers) for index in range(workers)]  # type: ignore[attr-defined]
        self._preparation: list[ray.ObjectRef] = []
        self._preparing: Iterator[object] = iter(())

    def skipped(self) -> Iterator[Skipped]:
        """The workers start loading at once, and each answers when it is done."""
        return _results([actor.skipped.remote() for actor in self._actors])

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        list(self._preparing)  # raises what went wrong with it
        sent = ray.put(arguments)
        return _results([a.answer.remote(question, sent, self._preparation) for a in self._actors])

    def prepare(self, subset: Subset, task: TrainingTask, is_last: bool) -> None:
        """The workers start on it at once, while the coordinator goes on with its sample."""
        self._preparation = [ray.put((subset, task, is_last))]
        self._preparing = self.ask(lambda shard: None)

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)


def _results(pending: list[ray.ObjectRef]) -> Iterator[Any]:
    """One at a time, so that the coordinator can add them up without holding them all."""
    advice = "check the cluster and its memory, then run again with --resume"
    while pending:
        # A copy, so that no array of the model is a view into Ray's store.
        yield copy.deepcopy(result_of(pending.pop(0), "a Ray worker", advice))
