"""What every command shares: its log, its one-line errors and its exit statuses."""

import errno
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from structsum.core.errors import StructsumError, UsageError
from structsum.core.optional import naming_what_to_install
from structsum.core.printable import printable
from structsum.kernels import compile_notice

DONE = 0
FAILED = 1
WRONG_CALL = 2
PUBLISHED_WITH_PROBLEMS = 3
INTERRUPTED = 128 + signal.SIGINT
TERMINATED = 128 + signal.SIGTERM

OUR_LOGGERS = ("structsum", "pipelines", "jobs", "__main__")
_OUTPUT_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

log = logging.getLogger(__name__)


def run_command(command: Callable[[Sequence[str]], int], argv: Sequence[str] | None = None) -> int:
    """Call `command` with the arguments, and turn what a user can cause into a line and a status.

    Any other exception is a bug, and keeps its traceback.
    """
    set_up_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):  # for a locale that lacks some characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with _unwinding_on_sigterm(), naming_what_to_install("this"):
                return command(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except StructsumError as error:
        log.error("%s", error)
        return WRONG_CALL if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        log.error("interrupted")
        return INTERRUPTED
    except OSError as error:
        if error.errno not in _OUTPUT_ERRORS or error.filename:  # files raise StorageError
            raise
        if error.errno != errno.EPIPE:  # a reader that left, as `head` does, needs no message
            log.error("cannot write to standard output: %s", error.strerror)
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let a run that a scheduler stops end its workers and free its lock on the way out."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    stopped = threading.Event()

    def stop(*_: object) -> None:
        stopped.set()
        sys.exit(TERMINATED)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
        if stopped.is_set():  # while it waits for a task, Ray turns any exit status into 1
            sys.exit(TERMINATED)


class _StandardError(logging.Handler):
    """One harmless line a message, to whatever standard error is at that moment."""

    def emit(self, record: logging.LogRecord) -> None:
        is_trouble = record.levelno >= logging.WARNING and record.name != compile_notice.log.name
        level = f"{record.levelname.lower()}: " if is_trouble else ""
        with suppress(OSError):  # a log on a full disk must not stop the work
            print(level + printable(record.getMessage()), file=sys.stderr, flush=True)


def set_up_logging() -> None:
    for name in OUR_LOGGERS:
        logger = logging.getLogger(name)
        logger.handlers = [_StandardError()]
        logger.setLevel(logging.INFO)
        logger.propagate = False
