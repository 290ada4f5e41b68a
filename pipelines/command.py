"""What every command shares: its log, its one-line errors, its exit statuses and budget flags."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from structsum.errors import StructsumError, UsageError
from structsum.printable import printable

if TYPE_CHECKING:
    from structsum.selection.budget import Budget

DONE = 0
FAILED = 1
WRONG_CALL = 2
PUBLISHED_WITH_PROBLEMS = 3
INTERRUPTED = 128 + signal.SIGINT

OUR_LOGGERS = ("structsum", "pipelines", "jobs", "__main__")

log = logging.getLogger(__name__)


def run_command(command: Callable[[Sequence[str]], int], argv: Sequence[str] | None = None) -> int:
    """Call `command` with the arguments, and turn what a user can cause into a line and a status.

    Any other exception is a bug, and keeps its traceback.
    """
    set_up_logging()
    try:
        with _unwinding_on_sigterm():
            status = command(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except StructsumError as error:
        log.error("%s", error)
        return WRONG_CALL if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        log.error("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    return status


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let a run that a scheduler stops end its workers and free its lock on the way out."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


class _StandardError(logging.Handler):
    """One harmless line a message, to whatever standard error is at that moment."""

    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(level + printable(record.getMessage()), file=sys.stderr, flush=True)


def set_up_logging() -> None:
    for name in OUR_LOGGERS:
        logger = logging.getLogger(name)
        logger.handlers = [_StandardError()]
        logger.setLevel(logging.INFO)
        logger.propagate = False


class Parser(argparse.ArgumentParser):
    """A command's parser: no abbreviated flags, one-line errors, and an example in its help."""

    def __init__(self, name: str, description: str | None, example: str) -> None:
        super().__init__(
            prog=f"structsum {name}",
            description=description,
            epilog=f"example:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def at_least(lowest: int) -> Callable[[str], int]:
    """The `type` of a flag that takes a whole number."""

    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {lowest} or more")
        return int(text)

    return whole_number


def add_budget_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("length of a summary (one of)")
    flag = group.add_mutually_exclusive_group().add_argument
    flag(
        "--sentences",
        type=lambda text: text if text == "gold" else at_least(1)(text),
        metavar="K",
        help="at most K sentences; `gold` is the length of each document's extract",
    )
    flag("--words", type=at_least(1), metavar="N", help="at most N words")
    flag("--characters", type=at_least(1), metavar="N", help="at most N characters")
    flag("--ratio", type=float, metavar="R", help="at most this share of the document's words")


def budget_from(args: argparse.Namespace) -> Budget | None:
    from structsum.selection.budget import Budget

    return Budget.of(
        sentences=args.sentences, words=args.words, characters=args.characters, ratio=args.ratio
    )


def add_rouge_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("ROUGE").add_argument
    flag("--no-stem", dest="stem", action="store_false", help="compare words without stemming")
    flag(
        "--split-summaries",
        action="store_true",
        help="split summaries that hold several sentences on one line, for ROUGE-Lsum",
    )
