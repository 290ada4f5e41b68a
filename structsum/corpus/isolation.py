"""Run a parser in a child process, so that a file that crashes or hangs it costs only itself.

The child is a plain subprocess. One from `multiprocessing` could not be started by a pool's
daemonic worker, and would run the caller's script again if that has no `__main__` guard. A child
is kept for the next file, and ends when its parent's end of the pipe closes.
"""

import atexit
import faulthandler
import math
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sized
from contextlib import suppress
from typing import Any, TypeVar

from structsum.core.errors import InputError, StructsumError
from structsum.core.orphans import exit_with_parent
from structsum.corpus.options import ReadOptions

Content = TypeVar("Content", bound=Sized)
Result = TypeVar("Result")

_BYTES_PER_TIME_LIMIT = 10_000_000  # a larger file gets the time limit once for each such part
_BASE_MEMORY = 1 << 30  # bytes; on top of it, a file gets what --max-expansion allows
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def parse_in_child(
    parse: Callable[[Content, ReadOptions], Result], content: Content, options: ReadOptions
) -> Result:
    """Call `parse(content, options)` in a child process, with limits on time and memory.

    Args:
        parse: A function at the top level of its module.
        content: A file's bytes or text.
        options: They hold the limits, and are passed on.

    Returns:
        What `parse` returns.

    Raises:
        InputError: `parse` raised one, failed in any other way, or took too long.
        StructsumError: No child can be started, or the parser's library is not installed.
    """
    seconds = options.max_parse_seconds * max(1, math.ceil(len(content) / _BYTES_PER_TIME_LIMIT))
    memory = _BASE_MEMORY + len(content) * options.max_expansion
    request = pickle.dumps((parse, content, options, seconds, memory))
    # A child may be killed for no fault of this file, so only a second death is blamed on it.
    for get_child in (_idle_or_new_child, _Child):
        child = get_child()
        began = time.monotonic()
        try:
            answer = child.ask(request)
        except (EOFError, OSError, pickle.UnpicklingError):
            if time.monotonic() - began >= seconds:
                raise _timed_out(seconds) from None
            continue
        _idle.append(child)
        if isinstance(answer, StructsumError):
            raise answer
        return answer
    raise _failed("it crashed, or ran out of memory")


class _Child:
    """A process that runs `serve`."""

    def __init__(self) -> None:
        try:
            self._process: Any = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # parsers quote the document there
            )
        except OSError as error:  # it must not pass for an error in reading the file
            raise _cannot_start(error.strerror) from None
        self._wait_until_ready()

    def _wait_until_ready(self) -> None:
        if not self._process.stdout.read(1):
            self.end()
            raise _cannot_start("it ended at once")

    def ask(self, request: bytes) -> Any:
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except BaseException:  # Ctrl-C too: the answer must not reach the next file
            self.end()
            raise

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self.disown()

    def disown(self) -> None:
        self._process.poll()  # in a fork, this tells Popen that it has no child to wait for
        self._process.stdout.close()
        with suppress(OSError):
            self._process.stdin.close()


_idle: list[_Child] = []  # as many as there have been threads parsing at once


def _idle_or_new_child() -> _Child:
    try:
        return _idle.pop()
    except IndexError:
        return _Child()


def _release_idle(release: Callable[[_Child], None]) -> None:
    while _idle:
        release(_idle.pop())


atexit.register(_release_idle, _Child.end)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=lambda: _release_idle(_Child.disown))


def serve() -> None:
    """The child's whole life: answer each request on standard input, until there are no more."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not be taken for an answer
    exit_with_parent(os.getppid(), poll_seconds=1)  # a busy child does not see its pipe close
    answers.write(b"\n")  # ready
    answers.flush()
    with suppress(EOFError):
        while True:
            answers.write(_answer(*pickle.load(sys.stdin.buffer)))
            answers.flush()


def _answer(
    parse: Callable, content: Any, options: ReadOptions, seconds: int, memory: int
) -> bytes:
    # This watchdog works even while a parser holds the interpreter's lock.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        _limit_memory(memory)
        return pickle.dumps(parse(content, options))
    except InputError as error:
        return pickle.dumps(error)
    except ImportError as error:
        return pickle.dumps(StructsumError(f"cannot load a parser ({error}); reinstall structsum"))
    except BaseException as error:  # a panic in Rust is no Exception
        return pickle.dumps(_failed(type(error).__name__))  # its message may quote the document
    finally:
        faulthandler.cancel_dump_traceback_later()
        _limit_memory(sys.maxsize)


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":  # elsewhere the limit is missing, or is not enforced
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        size = min(size, sys.maxsize if ceiling == resource.RLIM_INFINITY else ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (size, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _cannot_start(cause: object) -> StructsumError:
    return StructsumError(f"cannot start {sys.executable} to parse documents ({cause}); run again")


def _failed(cause: str) -> InputError:
    return InputError(
        "parser_failed",
        f"the parser failed on this file ({cause}); open it and save it again, or leave it out",
    )


def _timed_out(seconds: int) -> InputError:
    return InputError(
        "parser_timeout",
        f"the parser had not finished after {seconds:,} s; if the file is sound, "
        "raise --max-parse-seconds",
    )
