"""Run tasks as tasks on a Ray cluster. A lost node costs only the tasks that it had begun."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any

from pipelines.executors.base import PoolExecutor, Tick
from pipelines.ray_cluster import is_connected, joined, result_of
from structsum.core.errors import StructsumError

RETRIES = 10  # of a task whose worker dies; one that always runs out of memory must not loop
FEWEST_WORKERS = 4  # to cut the input for, so that nodes which come late find work
LONGEST_WAIT_FOR_A_CPU = 600  # seconds; long enough for an autoscaler to start a machine

log = logging.getLogger(__name__)


class RayExecutor(PoolExecutor):
    """Without a number of workers every task is submitted at once, for an autoscaler to see."""

    def __init__(self, address: str, workers: int | None, beam_flags: Sequence[str]) -> None:
        super().__init__(beam_flags)
        self._address = address
        self._most_at_once = workers
        self._connection: ExitStack | None = None
        self._running: dict[Any, int] = {}  # the index of each task's item

    def workers(self) -> int:
        self._connect()
        return self._most_at_once or max(_cpus(), FEWEST_WORKERS)

    def close(self) -> None:
        """Leaving the cluster ends our tasks. Cancelling one as it ends can abort this process, in
        Ray 2.61, so that is only for a connection of the caller's, which stays open."""
        connection, self._connection = self._connection, None
        tasks, self._running = list(self._running), {}
        if connection:
            connection.close()
            if is_connected():
                _cancel(tasks)

    def _as_completed(
        self, function: Callable[[Any], Any], items: Sequence[Any], tick: Tick
    ) -> Iterator[tuple[int, Any]]:
        self._connect()
        import ray  # only now: Ray reads its settings when imported

        call = ray.remote(num_cpus=1, max_retries=RETRIES)(_call)
        waiting, at_once = enumerate(items), self._most_at_once or len(items)
        for _ in items:
            for index, item in islice(waiting, at_once - len(self._running)):
                self._running[call.remote(function, item)] = index
            task = self._next_finished(tick)
            index = self._running.pop(task)
            yield index, result_of(task, "a Ray worker", "check the cluster and its memory")

    def _next_finished(self, tick: Tick) -> Any:
        import ray

        last_had_cpus = time.monotonic()
        while not (finished := ray.wait(list(self._running), timeout=1)[0]):
            tick(0)
            if _cpus():
                last_had_cpus = time.monotonic()
            elif time.monotonic() - last_had_cpus > LONGEST_WAIT_FOR_A_CPU:
                raise StructsumError(
                    f"the Ray cluster has had no CPU for {LONGEST_WAIT_FOR_A_CPU} seconds; "
                    "add nodes, or check its autoscaler"
                )
        return finished[0]

    def _connect(self) -> None:
        if not self._connection:
            connection = ExitStack()
            connection.enter_context(joined(self._address))
            self._connection = connection
            log.info("the Ray cluster has %d CPUs", _cpus())


def _cancel(tasks: Sequence[Any]) -> None:
    import ray

    for task in tasks:
        ray.cancel(task)


def _call(function: Callable[[Any], Any], item: Any) -> Any:
    return function(item)


def _cpus() -> int:
    import ray

    return int(ray.cluster_resources().get("CPU", 0))
