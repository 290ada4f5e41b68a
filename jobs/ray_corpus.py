"""A training corpus spread over Ray actors, each of which holds one shard."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import ray

from jobs.training_data import TrainingData
from pipelines.ray_tasks import result_of
from structsum.learning.plane import ProblemMaker
from structsum.learning.shard import Answer, Shard, Subset
from structsum.runs.rejects import RejectCounts

RESTARTS = 10  # for each actor; one that dies every time, as of too little memory, must not loop


@ray.remote(num_cpus=1, max_restarts=RESTARTS, max_task_retries=RESTARTS)
class _Worker:
    """Ray restarts a dead one empty, so it loads and prepares its shard whenever it finds none."""

    def __init__(self, data: TrainingData, index: int) -> None:
        self._data, self._index = data, index
        self._shard: Shard | None = None
        self._rejects: list[RejectCounts] = []
        self._preparation: list[ray.ObjectRef] = []

    def rejects(self) -> RejectCounts:
        self._loaded()
        return sum(self._rejects, RejectCounts())

    def answer(self, question: Callable[..., Any], arguments: tuple, preparation: list) -> Any:
        """`preparation` is a reference in a list, so that Ray sends it only when asked to."""
        shard = self._loaded()
        if preparation != self._preparation:
            shard.prepare(*ray.get(preparation[0]))
            self._preparation = preparation
        return question(shard, *arguments)

    def _loaded(self) -> Shard:
        if self._shard is None:
            self._shard = Shard(self._data.batches(self._index, self._rejects.append))
        return self._shard


class RayCorpus:
    """The `Corpus` of a training on Ray."""

    def __init__(self, data: TrainingData) -> None:
        self._actors = [_Worker.remote(data, index) for index in range(data.workers)]  # type: ignore[attr-defined]
        self._preparation: list[ray.ObjectRef] = []
        self._preparing: Iterator[object] = iter(())

    def rejects(self) -> Iterator[RejectCounts]:
        """The workers start loading at once, and each answers when it is done."""
        return _results([actor.rejects.remote() for actor in self._actors])

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        list(self._preparing)  # raises what went wrong with it
        sent = ray.put(arguments)
        return _results([a.answer.remote(question, sent, self._preparation) for a in self._actors])

    def prepare(self, subset: Subset, task: ProblemMaker, is_last: bool) -> None:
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
        yield copy.deepcopy(result_of(pending.pop(0), advice))
