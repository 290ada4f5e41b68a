"""Strike a running job at a seeded moment, and judge what it leaves."""

import os
import random
import signal
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.faults.starting import LONGEST_RUN, FreshCommand, WarmCommand
from benchmarks.faults.targets import Target
from benchmarks.processes import busy_ray_workers, end_session, kill_node, session_of

Command = FreshCommand | WarmCommand

KILL, INTERRUPT, TERMINATE = "kill the command", "Ctrl-C", "SIGTERM"
KILL_WORKER, KILL_NODE = "kill a worker", "kill a node"
REPLACE_INPUT, REMOVE_INPUT = "replace an input file", "remove an input file"
OUTAGE, EXPIRED_TOKEN = "the store is unavailable", "the token has expired"

_SIGNALS = {KILL: signal.SIGKILL, INTERRUPT: signal.SIGINT, TERMINATE: signal.SIGTERM}
_STORE_ERRORS = {OUTAGE: (503, "ServiceUnavailable"), EXPIRED_TOKEN: (400, "ExpiredToken")}
_LONGEST_EXIT = 10
_TRIES = 8  # a run can be quicker than the one that was timed, and end before its moment


class Campaign:
    """Faults against one target. Each strikes the rerun of the last, amid its leftovers."""

    def __init__(self, target: Target, seed: int, warm: bool = False) -> None:
        self._start = WarmCommand if warm else FreshCommand
        self._target = target
        self._chance = random.Random(seed)
        self._log = target.site.folder / "log"
        self.recover()

    def recover(self) -> None:
        """An undisturbed run, which must put all right. It also times the phases."""
        seconds: dict[str | None, float] = defaultdict(float)
        with self._running() as process:
            for phase, stretch in self._stretches(process):
                seconds[phase] += stretch
        assert process.returncode == 0, self._log.read_text()
        self._target.check(succeeded=True)
        self._seconds = seconds

    def trial(self, fault: str, phase: str) -> str:
        """Cause one fault, check the output, and give the cells of a table's row."""
        for _ in range(_TRIES):
            moment = self._chance.uniform(0, self._seconds[phase])
            with self._running() as process:
                struck = self._reaches(process, phase, moment) and self._strike(process, fault)
            self._target.site.proxy.until = 0
            status, log = process.returncode, self._log.read_text()
            found = self._target.check(succeeded=status == 0)
            assert "Traceback" not in log, log
            if struck and self._was_felt(fault, status):
                assert status in self._statuses(fault), f"exit status {status}:\n{log}"
                return f"{fault} | {phase}, {moment:.3f} s | {status} | {found}"
            assert struck or status == 0, log
            self._seconds[phase] = min(self._seconds[phase], moment)
        raise AssertionError(f"no run lasted long enough to {fault} when {phase}")

    def _was_felt(self, fault: str, status: int) -> bool:
        if fault in _STORE_ERRORS:
            return self._target.site.proxy.refused > 0
        if fault in (KILL_WORKER, KILL_NODE) and self._target.on_ray:
            return True  # only a busy one is killed
        return status != 0

    def _statuses(self, fault: str) -> set[int]:
        if fault in _SIGNALS:
            return {-signal.SIGKILL if fault == KILL else 128 + _SIGNALS[fault]}
        if fault in _STORE_ERRORS:
            return {0, 1}  # the store's client tries again for a while
        return {0 if fault in (KILL_WORKER, KILL_NODE) and self._target.on_ray else 1}

    @contextmanager
    def _running(self) -> Iterator[Command]:
        """Start the job. The block ends once all its processes have ended by themselves."""
        target = self._target
        target.give_work(self._chance)
        environment = target.site.cluster.environment if target.on_ray else os.environ
        process = self._start(target.arguments, environment, self._log)
        try:
            yield process
            process.wait(LONGEST_RUN)
            deadline = time.monotonic() + _LONGEST_EXIT
            while left := session_of(process) + (self._ray_workers() if target.on_ray else []):
                assert time.monotonic() < deadline, f"processes were left: {left}"
                time.sleep(0.1)
        finally:
            end_session(process)

    def _stretches(self, process: Command) -> Iterator[tuple[str | None, float]]:
        """Watch a run to its end, and yield its phase over each short stretch of time."""
        began = last = time.monotonic()
        while process.poll() is None:
            assert last - began < LONGEST_RUN, "the run hangs"
            time.sleep(self._target.poll_seconds)
            phase, now = self._target.phase(), time.monotonic()
            yield phase, now - last
            last = now

    def _reaches(self, process: Command, phase: str, moment: float) -> bool:
        spent = 0.0
        for current, seconds in self._stretches(process):
            if current == phase and (spent := spent + seconds) >= moment:
                return True
        self._seconds[phase] = spent  # the run that was timed was slower
        return False

    def _strike(self, process: Command, fault: str) -> bool:
        target, chance = self._target, self._chance
        try:
            if fault == INTERRUPT:
                os.killpg(process.pid, signal.SIGINT)  # a terminal sends it to the whole group
            elif fault in _SIGNALS:
                os.kill(process.pid, _SIGNALS[fault])
            elif fault in _STORE_ERRORS:
                target.site.proxy.fail(*_STORE_ERRORS[fault], seconds=chance.uniform(0.5, 4))
            elif fault == REPLACE_INPUT:
                target.replace_input()
            elif fault == REMOVE_INPUT:
                target.remove_input()
            elif fault == KILL_NODE:
                kill_node(chance.choice(self._ray_workers()))
            else:
                workers = self._ray_workers() if target.on_ray else process.workers()
                chance.choice(workers).kill()
        except (IndexError, ProcessLookupError, psutil.NoSuchProcess):
            return False
        return True

    def _ray_workers(self) -> list[psutil.Process]:
        return busy_ray_workers(self._target.site.cluster.process)
