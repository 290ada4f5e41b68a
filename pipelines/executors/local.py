"""Run tasks in a pool of processes on this machine. They open no port and leave no orphan.

Beam's own `multi_processing` mode listens on every interface, and hangs for good when a worker
dies. The pool is loky's, whose workers start afresh. A fork of the command would hang once a
store's client has opened a gRPC channel, and the standard library's other ways to start a process
run the caller's script again.
"""

import os
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Any

import loky
from loky.backend import get_context
from loky.process_executor import TerminatedWorkerError

from pipelines.executors.base import PoolExecutor, Tick
from pipelines.tasks import connect_to_command
from structsum.cli.command import set_up_logging
from structsum.core.errors import StructsumError
from structsum.core.orphans import exit_with_parent
from structsum.kernels import compile_notice

PROCESSES = get_context("loky")
_POLL_SECONDS = 0.1


class LocalExecutor(PoolExecutor):
    def __init__(self, workers: int, beam_flags: Sequence[str]) -> None:
        super().__init__(beam_flags)
        self._workers = workers
        self._pool: loky.ProcessPoolExecutor | None = None
        self._pool_size = 0

    def workers(self) -> int:
        return self._workers

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._from_workers.close()
            self._to_command.close()
        self._pool, self._pool_size = None, 0

    def _as_completed(
        self, function: Callable[[Any], Any], items: Sequence[Any], tick: Tick
    ) -> Iterator[tuple[int, Any]]:
        if not items:
            return
        pool = self._pool_of(min(self._workers, len(items)))
        finished: SimpleQueue[Future] = SimpleQueue()
        try:
            pending = {pool.submit(function, item): index for index, item in enumerate(items)}
            for future in pending:
                future.add_done_callback(finished.put)
            while pending:
                tick(self._reported_documents())
                try:
                    future = finished.get(timeout=_POLL_SECONDS)
                except Empty:
                    continue
                yield pending.pop(future), future.result()
        except TerminatedWorkerError as error:
            how = re.search(r"\w+\(-?\d+\)", str(error))  # as in SIGKILL(-9)
            raise StructsumError(
                f"a worker died ({how[0] if how else 'cause unknown'}), and nothing was published; "
                "run again, with fewer --workers if memory ran out"
            ) from error
        tick(self._reported_documents())

    def _pool_of(self, size: int) -> loky.ProcessPoolExecutor:
        """A worker takes seconds to start, so a night's dates share those that there are."""
        if not self._pool or size > self._pool_size:
            self.close()
            self._from_workers, self._to_command = PROCESSES.Pipe(duplex=False)
            self._pool_size = size
            self._pool = loky.ProcessPoolExecutor(
                size,
                context=PROCESSES,
                initializer=_start_worker,
                initargs=(os.getpid(), self._to_command, compile_notice.log.getEffectiveLevel()),
                env={"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"},  # it takes a first compilation for a leak
            )
        return self._pool

    def _reported_documents(self) -> int:
        documents = 0
        while self._from_workers.poll():
            documents += self._from_workers.recv()
        return documents


def _start_worker(command: int, to_command: Connection, notice_level: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the command, which ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    exit_with_parent(command, _POLL_SECONDS)
    set_up_logging()
    compile_notice.log.setLevel(notice_level)
    connect_to_command(to_command)
