"""How far a run is: the documents done, their rate and the time left."""

import logging
import sys
import time
from datetime import timedelta
from multiprocessing.connection import Connection

SECONDS_BETWEEN_LOGS = 30

log = logging.getLogger(__name__)

_command: Connection | None = None  # in a local worker, a pipe to the command


def connect_to_command(pipe: Connection) -> None:
    global _command
    _command = pipe


def tell_command(documents: int) -> None:
    """Report more documents done. A cluster's workers are heard of only when a task ends."""
    if _command:
        _command.send(documents)


class RunProgress:
    """One line that is rewritten on a terminal. Elsewhere it is logged now and then."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._finished_size = 0
        self._finished_documents = 0
        self._reported_documents = 0
        self._began = self._last_logged = time.monotonic()
        self._is_on_terminal = sys.stderr is not None and sys.stderr.isatty()

    def finish_task(self, size: int, documents: int) -> None:
        self._finished_size += size
        self._finished_documents += documents
        self.tick()

    def tick(self, documents: int = 0) -> None:
        """Show the line anew, with any more documents that unfinished tasks have reported."""
        self._reported_documents += documents
        if self._is_on_terminal:
            self._rewrite(str(self))
        elif time.monotonic() - self._last_logged >= SECONDS_BETWEEN_LOGS:
            self._last_logged = time.monotonic()
            log.info("%s", self)

    def close(self) -> None:
        if self._is_on_terminal:
            self._rewrite("")

    def __str__(self) -> str:
        seconds = max(time.monotonic() - self._began, 1e-3)
        documents = max(self._finished_documents, self._reported_documents)
        line = f"{documents:,} documents, {documents / seconds:,.0f} a second"
        if not self._finished_documents or not self._finished_size:
            return line
        expected = self._finished_documents * self._size / self._finished_size
        left = seconds * max(expected - documents, 0) / documents
        return f"{line}, about {timedelta(seconds=round(left))} left"

    def _rewrite(self, line: str) -> None:
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
