"""Signs of life in a long command's log. One that ends within seconds shows none."""

import logging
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


def counted(items: Iterable[Item], noun: str, total: int | None = None) -> Iterator[Item]:
    """The items. Now and then it logs how many are done, and with a `total` the time left."""
    began = logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - logged >= SECONDS_BETWEEN_LINES:
            logged = now
            if total:
                left = _clock((now - began) * max(total - done, 0) / done)
                log.info("%s of %s %s, about %s left", f"{done:,}", f"{total:,}", noun, left)
            else:
                log.info("%s %s in %s", f"{done:,}", noun, _clock(now - began))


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
