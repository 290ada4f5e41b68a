"""Two ways to start a command in a session of its own: as a user does, or from a warm process.

A short run spends four fifths of its time importing, once in the command and again in each local
worker. A warm start forks both from a process that has done so already. The rest is the same code.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import psutil

from benchmarks.processes import end_session, local_workers, session_of

LONGEST_RUN = 600  # seconds; any longer is a hang
_WARM = multiprocessing.get_context("forkserver")
_WARM.set_forkserver_preload(["benchmarks.faults.warm"])


class FreshCommand(subprocess.Popen):
    def __init__(self, arguments: list[str], environment: Mapping[str, str], log: Path) -> None:
        with log.open("w") as file:
            super().__init__(
                arguments,
                stdout=file,
                stderr=file,
                env=environment,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def workers(self) -> list[psutil.Process]:
        return local_workers(self)


class WarmCommand:
    """It has as much of Popen as the campaign uses."""

    def __init__(self, arguments: list[str], environment: Mapping[str, str], log: Path) -> None:
        self._process = _WARM.Process(target=_run, args=(arguments[1:], dict(environment), log))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> None:
        self._process.join(timeout)
        assert self.returncode is not None, "the run hangs"

    def workers(self) -> list[psutil.Process]:
        own = psutil.Process(self.pid).cmdline()
        return [each for each in session_of(self) if each.pid != self.pid and each.cmdline() == own]


Start = type[FreshCommand] | type[WarmCommand]


def run_to_end(
    start: Start, arguments: list[str], environment: Mapping[str, str], log: Path
) -> tuple[int, str]:
    """A command's exit status and its log, which must hold no traceback."""
    process = start(arguments, environment, log)
    try:
        process.wait(LONGEST_RUN)
    finally:
        end_session(process)
    text = log.read_text()
    assert "Traceback" not in text, text
    return process.returncode, text


def _run(arguments: list[str], environment: dict[str, str], log: Path) -> None:
    from pipelines.executors import local
    from structsum import cli

    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with log.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    local.PROCESSES = multiprocessing.get_context("fork")
    sys.exit(cli.main(arguments))
