"""Parsers that fail in each way that a real one can. A child process imports them."""

import ctypes
import os
import signal
import threading
from pathlib import Path


def pid_of_child(content, options):
    print("noise on standard output", flush=True)
    return os.getpid()


def crash(content, options):
    ctypes.string_at(0)


def hang(content, options):
    if content:
        Path(content).write_text(str(os.getpid()))
    threading.Event().wait()


def quote_the_text(content, options):
    raise ValueError(content)


def lack_a_library(content, options):
    import a_library_that_is_not_installed  # noqa: F401


def die_once(marker, options):
    if not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return "parsed"
