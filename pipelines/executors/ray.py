"""Run tasks as tasks on a Ray cluster. A lost node costs only the tasks that it had begun."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from pipelines.executors.base import PoolExecutor, Tick
from pipelines.ray_cluster import is_connected, joined
from pipelines.ray_tasks import RayTasks, cluster_cpus

FEWEST_WORKERS = 4  # to cut the input for, so that nodes which come late find work

log = logging.getLogger(__name__)


class RayExecutor(PoolExecutor):
    """Without a number of workers every task is submitted at once, for an autoscaler to see."""

    def __init__(self, address: str, workers: int | None, beam_flags: Sequence[str]) -> None:
        super().__init__(beam_flags)
        self._address = address
        self._most_at_once = workers
        self._connection: ExitStack | None = None
        self._tasks = RayTasks()

    def workers(self) -> int:
        self._connect()
        return self._most_at_once or max(cluster_cpus(), FEWEST_WORKERS)

    def close(self) -> None:
        """Leaving the cluster ends our tasks. Cancelling one as it ends can abort this process, in
        Ray 2.61, so that is only for a connection of the caller's, which stays open."""
        connection, self._connection = self._connection, None
        tasks, self._tasks = self._tasks, RayTasks()
        if connection:
            connection.close()
            if is_connected():
                tasks.cancel()

    def _as_completed(
        self, function: Callable[[Any], Any], items: Sequence[Any], tick: Tick
    ) -> Iterator[tuple[int, Any]]:
        self._connect()
        arguments, at_once = [(item,) for item in items], self._most_at_once or len(items)
        return self._tasks.as_completed(function, arguments, at_once, lambda: tick(0))

    def _connect(self) -> None:
        if not self._connection:
            connection = ExitStack()
            connection.enter_context(joined(self._address))
            self._connection = connection
            log.info("the Ray cluster has %d CPUs", cluster_cpus())
