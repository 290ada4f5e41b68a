"""Local worker processes that are watched, and that never outlive the command.

Beam's own `multi_processing` mode listens on every interface, imports everything again in each
worker and hangs for good when one dies. These workers open no port: each runs its share of the
work alone, and reports to the command through a pipe.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from threadpoolctl import threadpool_limits

from structsum.cli.command import set_up_logging
from structsum.core.errors import StructsumError

# A forked worker starts with Beam and the model in memory. Only Linux makes forking safe.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

_command: Connection | None = None  # in a local worker, the pipe to the command


def run_in_workers(tasks: Sequence[Callable[[], None]]) -> None:
    """Run each task in a process of its own. The first failure ends them all."""
    running: dict[Connection, BaseProcess] = {}
    try:
        for task in tasks:
            ours, theirs = _PROCESSES.Pipe(duplex=False)
            worker = _PROCESSES.Process(target=_work, args=(task, theirs), daemon=True)
            worker.start()
            theirs.close()
            running[ours] = worker
        _watch(running)
    finally:
        for worker in running.values():
            worker.kill()
            worker.join()
        _show_progress("")


def report_progress(documents: int) -> None:
    """Tell the command of more finished documents. A cluster has its own way to show progress."""
    if _command:
        _command.send(documents)


def _watch(running: dict[Connection, BaseProcess]) -> None:
    documents = 0
    while running:
        ready = wait(list(running))
        for pipe in [pipe for pipe in running if pipe in ready]:
            try:
                message = pipe.recv()
            except (EOFError, OSError):
                _check_ending(running.pop(pipe))
                continue
            if isinstance(message, Exception):
                raise message
            documents += message
            _show_progress(f"{documents:,} documents")


def _check_ending(worker: BaseProcess) -> None:
    worker.join()
    if status := worker.exitcode:
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise StructsumError(
            f"worker {worker.pid} died ({how}), and nothing was published; run again, "
            "with fewer --workers if memory ran out"
        )


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def _work(task: Callable[[], None], command: Connection) -> None:
    global _command
    _command = command
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the command, which ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    set_up_logging()
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)  # it logs what it then raises
    try:
        with threadpool_limits(1):
            task()
    except StructsumError as error:
        command.send(error)
    except Exception:
        command.send(RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
