"""The interface of an executor, and what local workers and Ray have in common."""

import gc
import logging
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from pipelines.caller import root_logger_kept
from pipelines.tasks import Task

Tick = Callable[[int], None]  # called while waiting, with any documents that workers reported


class Executor(ABC):
    """Where a run's tasks are executed. It starts nothing until it has work."""

    divides_work = False  # whether it takes one task of all the parts, and spreads them itself

    @abstractmethod
    def workers(self) -> int:
        """How many workers to cut the input for."""

    @abstractmethod
    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        """Like the builtin, side by side. Planning counts the lines of large files with it."""

    @abstractmethod
    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Task]:
        """Run the tasks, and yield each when its receipt is saved."""

    @abstractmethod
    def close(self) -> None:
        """End whatever still runs. The executor can be used again."""


class PoolExecutor(Executor):
    """An executor whose workers call functions. A task is one call, of an in-memory pipeline."""

    def __init__(self, beam_flags: Sequence[str]) -> None:
        self._beam_flags = beam_flags

    @abstractmethod
    def _as_completed(
        self, function: Callable[[Any], Any], items: Sequence[Any], tick: Tick
    ) -> Iterator[tuple[int, Any]]:
        """Start the calls in order, and yield each item's index and result when it has one."""

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        results = dict(self._as_completed(function, list(items), tick=lambda _: None))
        return [results[index] for index in range(len(results))]

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Task]:
        tasks = sorted(tasks, key=lambda task: -task.size)  # so that none is left for last
        run_one = partial(_run_in_worker, self._beam_flags)
        return (tasks[index] for index, _ in self._as_completed(run_one, tasks, tick))


def _run_in_worker(beam_flags: Sequence[str], task: Task) -> None:
    # Beam's modules are a great many objects that never become garbage. Looking through them again
    # and again would take a sixth of a short run.
    gc.set_threshold(50_000)
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)  # it logs what it then raises
    with root_logger_kept():
        with _without_pandas():
            from pipelines.transforms import run_in_memory

        with threadpool_limits(1):
            run_in_memory(task, beam_flags)


@contextmanager
def _without_pandas() -> Iterator[None]:
    """Hide pandas from the block. Beam imports it if it can, for type hints that we do not use."""
    if "pandas" in sys.modules:
        yield
        return
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["pandas"]
