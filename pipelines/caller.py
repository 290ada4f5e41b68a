"""Beam and Ray behave as if the process were theirs. This gives it back to whoever called a job."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """Undo what the block does to the handlers of SIGINT and SIGTERM."""
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():  # which alone can set them
            for number in (signal.SIGINT, signal.SIGTERM):
                if (handler := signal.getsignal(number)) is not None:
                    undo.callback(signal.signal, number, handler)
        yield


@contextmanager
def signals_held(seconds: float) -> Iterator[None]:
    """Put off a SIGINT or SIGTERM until the block ends, `seconds` pass, or a second one comes."""
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    held: list[tuple[int, threading.Timer]] = []

    def release() -> None:
        for number, handler in handlers.items():
            if handler is not None:
                signal.signal(number, handler)
        if held:
            first, timer = held.pop()
            timer.cancel()
            signal.raise_signal(first)

    def hold(number: int, _: object) -> None:
        if held:
            release()
        else:
            timer = threading.Timer(seconds, os.kill, (os.getpid(), number))
            timer.daemon = True
            held.append((number, timer))
            timer.start()

    try:
        for number, handler in handlers.items():
            if handler not in (None, signal.SIG_IGN):
                signal.signal(number, hold)
        yield
    finally:
        release()


@contextmanager
def root_logger_kept() -> Iterator[None]:
    """Keep Beam from configuring the root logger, as it does wherever that has no handler."""
    root = logging.getLogger()
    with ExitStack() as undo:
        if not root.handlers:
            stand_in = logging.lastResort or logging.NullHandler()
            root.addHandler(stand_in)
            undo.callback(root.removeHandler, stand_in)
        root.addFilter(_is_not_about_bigquery)
        undo.callback(root.removeFilter, _is_not_about_bigquery)
        yield


def _is_not_about_bigquery(record: logging.LogRecord) -> bool:
    """Importing Beam warns that BigQuery's client is missing. Nothing here uses it."""
    return not str(record.msg).startswith("apitools not found")
