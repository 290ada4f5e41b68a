"""Measure how the cost of training grows with the corpus.

    python -m benchmarks.training CORPORA [DOCUMENTS...]

Past the size of cnndm/train.jsonl.gz its articles come again, each time without another of their
sentences. That measures cost, not quality.
"""

import gzip
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.commands import header, python, row
from benchmarks.processes import end_session, ray_actors

BASE_DOCUMENTS = 36_491
METHOD = "structsum:c=60"  # what the default comes to on cnndm


class Cost(NamedTuple):
    seconds: float
    rounds: int
    round_seconds: float  # the median
    worker_bytes: int  # the sum of their peaks
    coordinator_seconds: float  # of processor time
    coordinator_bytes: int


def featurized(corpora, size, scratch):
    with gzip.open(corpora / "cnndm/train.jsonl.gz") as file:
        originals = file.readlines()
    corpus, features = scratch / "corpus.jsonl", scratch / f"features-{size}"
    with corpus.open("w") as file:
        for number in range(size):
            copy, index = divmod(number, len(originals))
            record = json.loads(originals[index]) | {"id": str(number)}
            if 0 < copy < len(record["sentences"]):
                del record["sentences"][-copy]
            print(json.dumps(record), file=file)
    python(
        "-m",
        "pipelines.featurize",
        "--input",
        corpus,
        "--output",
        features,
        "--feature-set",
        "rich",
    )
    corpus.unlink()
    return features


def train(features, workers, rounds=None) -> Cost:
    """Run the train command and watch its log. With `rounds`, end it after so many."""
    flags = ["--features", features, "--output", f"{features}.model", "--method", METHOD]
    command = [sys.executable, "-m", "jobs.train", *flags, "--sentences", 3, "--workers", workers]
    began, times, log, actors = time.perf_counter(), [], [], []
    job = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        for line in job.stdout:
            log.append(line)
            if line.startswith("solve"):
                times.append(time.perf_counter())
                actors = actors or ray_actors(job)
                with suppress(OSError, TypeError):  # after the last round, they may be gone
                    worker_bytes = sum(peak_bytes(actor.pid) for actor in actors)
                coordinator = sum(psutil.Process(job.pid).cpu_times()[:2]), peak_bytes(job.pid)
            if len(times) == rounds:
                job.terminate()
        seconds = time.perf_counter() - began
        if job.wait() and len(times) < (rounds or sys.maxsize):
            sys.exit("".join(log))
    finally:
        end_session(job)
    median = statistics.median(later - earlier for earlier, later in pairwise(times))
    return Cost(seconds, len(times), median, worker_bytes, *coordinator)


def peak_bytes(pid):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def main(corpora, *sizes):
    header(
        *("Documents", "Parquet", "Time on two workers", "Rounds", "A round"),
        *("Workers' memory", "Coordinator's processor time", "Its memory"),
    )
    for size in map(int, sizes or (30_000, 300_000)):
        with tempfile.TemporaryDirectory() as scratch:
            features = featurized(Path(corpora), size, Path(scratch))
            stored = sum(path.stat().st_size for path in features.glob("features/*"))
            cost = train(features, workers=2)
        row(
            *(f"{size:,}", f"{stored / 1e9:.2f} GB", f"{cost.seconds:.0f} s", cost.rounds),
            *(f"{cost.round_seconds:.2f} s", f"{cost.worker_bytes / 1e9:.1f} GB"),
            *(f"{cost.coordinator_seconds:.0f} s", f"{cost.coordinator_bytes / 1e9:.1f} GB"),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
