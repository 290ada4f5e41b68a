"""Call a function on Ray for each of some items, and try a lost call again, but not for ever.

Ray's own retries would never end for a call that its memory monitor kills, unless every node and
the command were started with a setting against that. So Ray is told to make none.
"""

import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from structsum.core.errors import StructsumError

RETRIES = 10  # of one call, whose worker or node dies or runs out of memory
LONGEST_WAIT_FOR_A_CPU = 600  # seconds; long enough for an autoscaler to start a machine

log = logging.getLogger(__name__)


class RayTasks:
    """Calls of one CPU each, on the cluster that this process is connected to."""

    def __init__(self) -> None:
        self._running: dict[Any, int] = {}  # the index of each call's arguments

    def as_completed(
        self,
        function: Callable[..., Any],
        arguments: Sequence[tuple],
        at_once: int,
        while_waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[int, Any]]:
        """Start the calls in order, and yield each one's index and result when it has one."""
        import ray  # only now: Ray reads its settings when imported

        call = ray.remote(num_cpus=1, max_retries=0)(_call)
        waiting, losses = deque(range(len(arguments))), Counter[int]()
        while waiting or self._running:
            while waiting and len(self._running) < at_once:
                index = waiting.popleft()
                self._running[call.remote(function, *arguments[index])] = index
            finished = self._next_finished(while_waiting)
            index = self._running.pop(finished)
            try:
                result = result_of(finished, "check the cluster")
            except WorkerLostError as error:
                losses[index] += 1
                if losses[index] > RETRIES:
                    raise
                log.info("a Ray worker %s; trying its task again", error.how)
                waiting.appendleft(index)
            else:
                yield index, result

    def cancel(self) -> None:
        import ray

        for pending in self._running:
            ray.cancel(pending)

    def _next_finished(self, while_waiting: Callable[[], None]) -> Any:
        import ray

        last_had_cpus = time.monotonic()
        while not (finished := ray.wait(list(self._running), timeout=1)[0]):
            while_waiting()
            if cluster_cpus():
                last_had_cpus = time.monotonic()
            elif time.monotonic() - last_had_cpus > LONGEST_WAIT_FOR_A_CPU:
                raise StructsumError(
                    f"the Ray cluster has had no CPU for {LONGEST_WAIT_FOR_A_CPU} seconds; "
                    "add nodes, or check its autoscaler"
                )
        return finished[0]


class WorkerLostError(StructsumError):
    """A call gave no result, through no fault of its code."""

    def __init__(self, how: str, advice: str) -> None:
        super().__init__(how, advice)
        self.how, self._advice = how, advice

    def __str__(self) -> str:
        return f"a Ray worker {self.how} again and again; {self._advice}"


def result_of(pending: Any, advice: str) -> Any:
    """What a call returned. A user's error comes back as itself, and a bug with its traceback."""
    import ray

    try:
        return ray.get(pending)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, StructsumError):
            raise error.cause from None
        raise
    except ray.exceptions.OutOfMemoryError as error:
        advice = "give the nodes more memory, or lower --workers"
        raise WorkerLostError("ran out of memory", advice) from error
    except ray.exceptions.RayError as error:
        cause = str(error).strip().partition("\n")[0]
        raise WorkerLostError(f"was lost ({cause})", advice) from error


def cluster_cpus() -> int:
    import ray

    return int(ray.cluster_resources().get("CPU", 0))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)
