"""A training corpus spread over Ray actors, each of which holds one shard."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import ray

from jobs.training_data import TrainingData
from pipelines.ray_tasks import result_of
from structsum.learning.plane import ProblemMaker
from structsum.learning.shard import Answer, Loss, Shard, Subset
from structsum.runs.rejects import RejectCounts

RESTARTS = 10  # for each actor; one that dies every time, as of too little memory, must not loop

# By the name of a method that changes a shard: the arguments of its latest call. Ray sends a
# reference inside a dict only to a worker that asks for it.
_Setup = dict[str, ray.ObjectRef]


@ray.remote(num_cpus=1, max_restarts=RESTARTS, max_task_retries=RESTARTS)
class _Worker:
    """Ray restarts a dead one empty, so it loads and sets up its shard whenever it finds none."""

    def __init__(self, data: TrainingData, index: int) -> None:
        self._data, self._index = data, index
        self._shard: Shard | None = None
        self._rejects: list[RejectCounts] = []
        self._setup: _Setup = {}

    def rejects(self) -> RejectCounts:
        self._loaded()
        return sum(self._rejects, RejectCounts())

    def answer(self, question: Callable[..., Any], arguments: tuple, setup: _Setup) -> Any:
        shard = self._loaded()
        for method, sent in setup.items():
            if sent != self._setup.get(method):
                getattr(shard, method)(*ray.get(sent))
                self._setup[method] = sent
        return question(shard, *arguments)

    def _loaded(self) -> Shard:
        if self._shard is None:
            self._shard = Shard(self._data.batches(self._index, self._rejects.append))
        return self._shard


class RayCorpus:
    """The `Corpus` of a training on Ray."""

    def __init__(self, data: TrainingData) -> None:
        self._actors = [_Worker.remote(data, index) for index in range(data.workers)]  # type: ignore[attr-defined]
        self._setup: _Setup = {}
        self._setting_up: Iterator[object] = iter(())

    def rejects(self) -> Iterator[RejectCounts]:
        """The workers start loading at once, and each answers when it is done."""
        return _results([actor.rejects.remote() for actor in self._actors])

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Iterator[Answer]:
        list(self._setting_up)  # raises what went wrong with it
        sent = ray.put(arguments)
        return _results([a.answer.remote(question, sent, self._setup) for a in self._actors])

    def set_loss(self, subset: Subset, loss: Loss | None) -> None:
        self._set_up("set_loss", subset, loss)

    def prepare(self, subset: Subset, task: ProblemMaker, is_last: bool) -> None:
        self._set_up("prepare", subset, task, is_last)

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)

    def _set_up(self, method: str, *arguments: object) -> None:
        """The workers start on it at once, while the coordinator goes on with its sample."""
        self._setup = self._setup | {method: ray.put(arguments)}
        self._setting_up = self.ask(lambda shard: None)


def _results(pending: list[ray.ObjectRef]) -> Iterator[Any]:
    """One at a time, so that the coordinator can add them up without holding them all."""
    advice = "check the cluster and its memory, then run again with --resume"
    while pending:
        # A copy, so that no array of the model is a view into Ray's store.
        yield copy.deepcopy(result_of(pending.pop(0), advice))
