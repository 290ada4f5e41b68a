"""Signs of life in a long command's log. One that ends within seconds shows none."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from structsum.cli.command import OUR_LOGGERS

SECONDS_BETWEEN_LINES = 10.0  # about as long as someone waits before they doubt it

Item = TypeVar("Item")

log = logging.getLogger(__name__)


class Progress:
    """How many things are done, and the time left. It is logged now and then.

    Args:
        noun: What is counted.
        rewrite: Whether a terminal gets one line that is rewritten, in place of the log.
    """

    def __init__(self, noun: str, rewrite: bool = False) -> None:
        self._noun = noun
        self._began = self._logged = time.monotonic()
        self._is_on_terminal = rewrite and sys.stderr is not None and sys.stderr.isatty()

    def show(self, done: int, total: float | None = None) -> None:
        """`total` is how many there will be. A float is a guess, and only gives the time left."""
        now = time.monotonic()
        if self._is_on_terminal:
            self._rewrite(self._line(done, total, now - self._began))
        elif now - self._logged >= SECONDS_BETWEEN_LINES:
            self._logged = now
            log.info("%s", self._line(done, total, now - self._began))

    def close(self) -> None:
        if self._is_on_terminal:
            self._rewrite("")

    def _line(self, done: int, total: float | None, seconds: float) -> str:
        rate = f"{done / max(seconds, 1e-3):,.0f} a second"
        if not done or not total:
            return f"{done:,} {self._noun} in {_clock(seconds)}, {rate}"
        left = _clock(seconds * max(total - done, 0) / done)
        of_total = f" of {total:,}" if isinstance(total, int) else ""
        return f"{done:,}{of_total} {self._noun}, {rate}, about {left} left"

    def _rewrite(self, line: str) -> None:
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def counted(items: Iterable[Item], noun: str, total: int | None = None) -> Iterator[Item]:
    """The items, with their `Progress`."""
    progress = Progress(noun)
    for done, item in enumerate(items, 1):
        yield item
        progress.show(done, total)


@contextmanager
def heartbeat() -> Iterator[None]:
    """Log the time taken whenever the log falls silent, for steps with nothing to count."""
    listener, ended, began = _LastLine(), threading.Event(), time.monotonic()

    def beat() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES / 10):
            if (now := time.monotonic()) - listener.at >= SECONDS_BETWEEN_LINES:
                log.info("still working, %s so far", _clock(now - began))

    thread = threading.Thread(target=beat, daemon=True)
    for name in OUR_LOGGERS:
        logging.getLogger(name).addHandler(listener)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        for name in OUR_LOGGERS:
            logging.getLogger(name).removeHandler(listener)


class _LastLine(logging.Handler):
    """When something was last logged."""

    def __init__(self) -> None:
        super().__init__()
        self.at = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        self.at = time.monotonic()


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
