"""Run the train command on a corpus of any size, and watch what it costs."""

import gzip
import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.commands import python
from benchmarks.processes import busy_ray_workers, end_session

METHOD = "structsum:c=60"  # what the default comes to on cnndm
STAGES = {  # each ends at the first line of the log that starts so
    "Starting Ray": "loading the corpus",
    "Loading the features": "learning what references hold",
    "Counting n-grams and fitting the networks": "starting with pass 1",
    "Encoding the corpus, and the first solve": "pass",
    "The rounds, and the end": "model",
}


class Cost(NamedTuple):
    seconds: float
    stages: dict[str, float]
    round_seconds: list[float]  # of all but the first, which waits for the encoding
    worker_bytes: int  # the sum of their peaks
    coordinator_seconds: float  # of processor time
    coordinator_bytes: int

    @property
    def rounds(self) -> int:
        """Those over the whole corpus."""
        return len(self.round_seconds) + 1


def featurized(corpora: Path, size: int, scratch: Path) -> Path:
    """Past the end of cnndm its articles come again, each time without another sentence."""
    with gzip.open(corpora / "cnndm/train.jsonl.gz") as compressed:
        originals = compressed.readlines()
    corpus, features = scratch / "corpus.jsonl", scratch / f"features-{size}"
    with corpus.open("w") as file:
        for number in range(size):
            copy, index = divmod(number, len(originals))
            record = json.loads(originals[index]) | {"id": str(number)}
            if 0 < copy < len(record["sentences"]):
                del record["sentences"][-copy]
            print(json.dumps(record), file=file)
    flags = ["--input", corpus, "--output", features, "--feature-set", "rich"]
    python("-m", "pipelines.featurize", *flags)
    corpus.unlink()
    return features


def train(features: Path, workers: int) -> Cost:
    flags = ["--features", features, "--output", f"{features}.model", "--method", METHOD]
    command = [sys.executable, "-m", "jobs.train", *flags, "--sentences", 3, "--workers", workers]
    began, log, actors, peaks = time.perf_counter(), [], [], {}
    job = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        for line in job.stdout or ():
            log.append((time.perf_counter() - began, line))
            if line.startswith("pass"):
                actors = actors or busy_ray_workers(job)
                with suppress(OSError, TypeError):  # after the last round, they may be gone
                    peaks |= {actor.pid: peak_bytes(actor.pid) for actor in actors}
                coordinator = sum(psutil.Process(job.pid).cpu_times()[:2]), peak_bytes(job.pid)
        if job.wait():
            sys.exit("".join(line for _, line in log))
        seconds = time.perf_counter() - began
    finally:
        end_session(job)

    def times(opening: str) -> list[float]:
        return [moment for moment, line in log if line.startswith(opening)]

    ends = pairwise([0, *(times(opening)[0] for opening in STAGES.values())])
    stages = {name: end - start for name, (start, end) in zip(STAGES, ends, strict=True)}
    took = [later - earlier for earlier, later in pairwise(times("pass"))]
    return Cost(seconds, stages, took, sum(peaks.values()), *coordinator)


def peak_bytes(pid: int) -> int:
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
