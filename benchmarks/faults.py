"""Kill the four jobs at seeded random moments, and check that nothing is lost or doubled.

    python -m benchmarks.faults [--jobs featurize predict nightly train] [--seed 0]

After each fault the output must be the earlier result or the new one, whole, and no process may
be left. The same command again must then leave just the files and results of an undisturbed run.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import fault_jobs
from benchmarks.fault_jobs import Job
from benchmarks.processes import end_session, session_of

KILL, KILL_WORKER, INTERRUPT = "kill the command", "kill a worker", "Ctrl-C"

_BATCH_FAULTS = [
    *[(KILL, "with workers")] * 2,
    *[(KILL, "publishing")] * 4,
    *[(KILL_WORKER, "with workers")] * 2,
    (INTERRUPT, "with workers"),
    (INTERRUPT, "publishing"),
]
_TRAINING_FAULTS = [
    *[(KILL, "with workers")] * 2,
    *[(KILL, "with a checkpoint")] * 2,
    *[(KILL_WORKER, "with workers")] * 2,
    *[(KILL_WORKER, "with a checkpoint")] * 2,
    (INTERRUPT, "with a checkpoint"),
]
FAULTS = dict.fromkeys(["featurize", "predict", "nightly"], _BATCH_FAULTS)
FAULTS["train"] = _TRAINING_FAULTS

_LONGEST_RUN = 300  # seconds; any longer is a hang
_LONGEST_EXIT = 10
_LONGEST_RAY_EXIT = 100  # two of its agents try for a minute to report that it was killed
_TRIES = 8  # a run can be quicker than the one that was timed, and end before its moment


class Campaign:
    """Faults against one job, judged by an undisturbed run of it."""

    def __init__(self, job: Job, seed: int) -> None:
        self.job = job
        self.random = random.Random(seed)
        self.log = job.folder.with_name("log")
        self.snapshot = shutil.copytree(job.folder, job.folder.with_name("snapshot"))
        self.earlier = job.results(job.folder)
        self.seconds = dict.fromkeys(job.phases, 0.0)
        with self._running() as process:
            for phase, seconds in self._time_in_phases(process, list(job.phases)):
                self.seconds[phase] += seconds
        assert process.returncode == 0, self.log.read_text()
        self.expected, self.files = job.results(job.folder), self._files()
        assert self.expected != self.earlier

    def trial(self, fault: str, phase: str) -> str:
        """Cause one fault, recover from it, and describe what happened."""
        for _ in range(_TRIES):
            shutil.rmtree(self.job.folder)
            shutil.copytree(self.snapshot, self.job.folder)
            moment = self.random.uniform(0, self.seconds[phase])
            with self._running() as process:
                struck = self._reaches(process, phase, moment) and self._strike(process, fault)
            if struck and (process.returncode or (fault == KILL_WORKER and self.job.uses_ray)):
                break
            self.seconds[phase] = moment
        else:
            raise AssertionError(f"no run lasted long enough to {fault} {phase}")
        self._check_ending(fault, process.returncode)
        found = self.job.results(self.job.folder)
        assert found.keys() >= self.earlier.keys(), "an earlier result is gone"
        assert all(found[key] in (self.earlier.get(key), self.expected[key]) for key in found)
        done = sum(found[key] == self.expected[key] for key in found)

        if process.returncode:
            with self._running() as rerun:
                pass
            assert rerun.returncode == 0, self.log.read_text()
        assert self.job.results(self.job.folder) == self.expected, "the result differs"
        assert self._files() == self.files, self._files() ^ self.files
        return (
            f"{fault} | {moment:.3f} s {phase} | {process.returncode} "
            f"| {done} of {len(self.expected)}"
        )

    @contextmanager
    def _running(self) -> Iterator[subprocess.Popen]:
        """Start the job. The block ends once all its processes have ended by themselves."""
        with self.log.open("w") as log, tempfile.TemporaryDirectory(dir="/tmp") as scratch:
            process = subprocess.Popen(
                self.job.arguments,
                stdout=log,
                stderr=log,
                env=os.environ | {"TMPDIR": scratch},  # a killed Ray cannot clear its own
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            try:
                yield process
                process.wait(_LONGEST_RUN)
                killed_ray = self.job.uses_ray and process.returncode == -signal.SIGKILL
                deadline = time.monotonic() + (_LONGEST_RAY_EXIT if killed_ray else _LONGEST_EXIT)
                while left := session_of(process):
                    assert time.monotonic() < deadline, f"processes were left: {left}"
                    time.sleep(0.1)
            finally:
                end_session(process)

    def _time_in_phases(
        self, process: subprocess.Popen, phases: list[str]
    ) -> Iterator[tuple[str, float]]:
        """Watch a run to its end, and yield each short stretch that it spends in a phase."""
        began = last = time.monotonic()
        while process.poll() is None:
            assert last - began < _LONGEST_RUN, "the run hangs"
            time.sleep(0.001)
            now = time.monotonic()
            yield from ((phase, now - last) for phase in phases if self.job.phases[phase](process))
            last = now

    def _reaches(self, process: subprocess.Popen, phase: str, moment: float) -> bool:
        for _, seconds in self._time_in_phases(process, [phase]):
            moment -= seconds
            if moment <= 0:
                return True
        return False

    def _strike(self, process: subprocess.Popen, fault: str) -> bool:
        try:
            if fault == KILL:
                process.kill()
            elif fault == INTERRUPT:
                os.killpg(process.pid, signal.SIGINT)  # a terminal sends it to the whole group
            else:
                self.random.choice(self.job.workers(process)).kill()
        except (IndexError, ProcessLookupError, psutil.NoSuchProcess):
            return False
        return True

    def _check_ending(self, fault: str, status: int) -> None:
        log = self.log.read_text()
        expected = {
            KILL: -signal.SIGKILL,
            KILL_WORKER: 0 if self.job.uses_ray else 1,
            INTERRUPT: 128 + signal.SIGINT,
        }
        assert status == expected[fault], f"exit status {status}:\n{log}"
        assert "Traceback" not in log, log

    def _files(self) -> set[Path]:
        return {path for path in self.job.folder.rglob("*") if path.is_file()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| Job | Fault | Moment | Exit status | Published by then |\n|---|---|---|---|---|")
    for name in args.jobs:
        with tempfile.TemporaryDirectory() as root:
            campaign = Campaign(getattr(fault_jobs, name)(Path(root)), args.seed)
            for fault, phase in FAULTS[name]:
                print(f"| {name} | {campaign.trial(fault, phase)} |", flush=True)
    print(f"{sum(len(FAULTS[name]) for name in args.jobs)} faults: nothing was lost or doubled")


if __name__ == "__main__":
    main()
