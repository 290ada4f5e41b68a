"""The featurize and predict commands, from their start to their end, on all of cnndm."""

import gzip
import json
import os
import tempfile
import time
from functools import partial
from itertools import chain, islice
from pathlib import Path
from unittest.mock import patch

import structsum
from benchmarks.commands import header, python, row
from benchmarks.servers import ray_cluster
from benchmarks.speed.summarizing import summarize_all
from benchmarks.speed.timing import best_of
from structsum.evaluation.evaluator import Evaluator
from structsum.features.featurizer import featurize, in_batches
from structsum.model.summarizing import summarize_batch
from structsum.runs.assessment import MEASURES, Assessor

JOBS = {
    "predict": ("pipelines.predict", "--model", "news", "--summary-field", "none"),
    "evaluator": ("pipelines.predict", "--model", "news"),
    "featurize": ("pipelines.featurize", "--feature-set", "rich"),
}


def uncompressed(corpora: Path, scratch: Path, step: int = 1) -> Path:
    parts = sorted((corpora / "cnndm").glob("*.jsonl.gz"))
    lines = chain.from_iterable(gzip.decompress(p.read_bytes()).splitlines(True) for p in parts)
    path = scratch / f"every-{step}.jsonl"
    path.write_bytes(b"".join(islice(lines, 0, None, step)))
    return path


def run_job(job: str, corpus: Path, workers: int, *flags: str) -> int:
    """Returns its peak bytes."""
    with tempfile.TemporaryDirectory(dir=corpus.parent) as output:
        places = ["--input", corpus, "--output", output]
        return python("-m", *JOBS[job], *places, "--workers", workers, *flags)


def summarize_and_score(documents: list[structsum.Document]) -> None:
    """The computing that predict does for documents with references, and nothing else."""
    model = structsum.load("news")
    assessor = Assessor(Evaluator(measures=MEASURES), model.budget, ("summaries",))
    for some in in_batches(documents):
        batch = featurize(some, model.families)
        assessor.assess(some, batch, summarize_batch(model.content, some, batch, model.budget))


def beam(corpora: Path, scratch: Path) -> None:
    whole, tiny = (uncompressed(corpora, scratch, step) for step in (1, 10_000))
    bare, labelled = list(structsum.read(whole, summary_field="none")), list(structsum.read(whole))
    summarize_and_score(list(structsum.read(corpora / "cnn/validation.jsonl.gz")))
    took = best_of(
        3,
        {
            "start": partial(run_job, "predict", tiny, 1),
            "library": partial(summarize_all, bare),
            "predict 1": partial(run_job, "predict", whole, 1),
        },
    )
    took |= best_of(
        1,
        {
            "reading": lambda: sum(1 for _ in structsum.read(whole, summary_field="none")),
            "predict 2": partial(run_job, "predict", whole, 2),
            "library, evaluator": partial(summarize_and_score, labelled),
            "evaluator 1": partial(run_job, "evaluator", whole, 1),
            "featurize 1": partial(run_job, "featurize", whole, 1),
            "featurize 2": partial(run_job, "featurize", whole, 2),
        },
    )
    columns = "The library, in memory", "predict, one worker", "Its rate", "Once it has started"
    header(f"{len(bare):,} documents", *columns)
    for work, library, command in (
        ("Summaries", took["library"], took["predict 1"]),
        ("Summaries and their scores", took["library, evaluator"], took["evaluator 1"]),
        ("predict scores, and the library does not", took["library"], took["evaluator 1"]),
    ):
        rates = library / command, library / (command - took["start"])
        row(work, f"{library:.1f} s", f"{command:.1f} s", *(f"{rate:.0%}" for rate in rates))
    header("Command", "One worker", "Two workers", "Ratio")
    for job in ("predict", "featurize"):
        one, two = took[f"{job} 1"], took[f"{job} 2"]
        row(job, f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x")
    header("predict on six documents", "Reading the corpus alone")
    row(f"{took['start']:.1f} s", f"{took['reading']:.1f} s")


def ray(corpora: Path, scratch: Path) -> None:
    """The cluster is up before the clock starts. Joining it and starting its workers are timed."""
    whole, tiny = (uncompressed(corpora, scratch, step) for step in (1, 10_000))
    run_job("predict", tiny, 1)
    with ray_cluster(nodes=2) as cluster, patch.dict(os.environ, cluster.environment):
        on_ray = ("--ray-address", cluster.address)
        took = best_of(
            1,
            {
                (size, place): partial(run_job, "predict", corpus, 2, *flags)
                for size, corpus in (("Six documents", tiny), ("All of cnndm", whole))
                for place, flags in (("local", ()), ("ray", on_ray))
            },
        )
    header("predict", "Two local workers", "Two Ray nodes of one CPU", "Ray's rate")
    for size in dict.fromkeys(size for size, _ in took):
        local, remote = took[size, "local"], took[size, "ray"]
        row(size, f"{local:.1f} s", f"{remote:.1f} s", f"{local / remote:.0%}")


def groups(corpora: Path, scratch: Path) -> None:
    """Groups of five articles, each spread over the whole file, which is the costliest order."""

    def grouped(step: int) -> tuple[Path, int]:
        path = uncompressed(corpora, scratch, step)
        lines = path.read_bytes().splitlines()
        with path.open("w") as file:
            for number, line in enumerate(lines):
                story = number % max(1, len(lines) // 5)
                print(json.dumps(json.loads(line) | {"story": story}), file=file)
        return path, len(lines)

    run_job("predict", grouped(1000)[0], 1, "--group-by", "story")  # compiles
    header(
        "Documents", "predict --group-by, one worker", "Peak memory", "Without it", "Peak memory"
    )
    for corpus, documents in map(grouped, (30, 3)):
        cells = []
        for flags in (("--group-by", "story"), ()):
            began = time.perf_counter()
            peak = run_job("predict", corpus, 1, *flags)
            cells += [f"{time.perf_counter() - began:.1f} s", f"{peak / 1e6:.0f} MB"]
        row(f"{documents:,}", *cells)


def memory(corpora: Path, scratch: Path) -> None:
    sizes = [uncompressed(corpora, scratch, step) for step in (30, 3)]
    header("Command", "Peak memory", "At 10x the corpus")
    for job in JOBS:
        run_job(job, sizes[0], 1)  # compiling would raise the first peak
        small, large = (run_job(job, corpus, 1) for corpus in sizes)
        row(job, f"{small / 1e6:.0f} MB", f"{large / small:.2f}x")
