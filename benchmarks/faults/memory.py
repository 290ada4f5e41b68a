"""A cluster on which all work runs out of memory, since its threshold is below what Ray takes."""

import os
import uuid
from pathlib import Path
from unittest.mock import patch

from benchmarks.faults.site import Site
from benchmarks.faults.starting import Start, run_to_end
from benchmarks.processes import command
from benchmarks.servers import ray_cluster
from structsum.corpus.demo import write_demo_corpus

OUT_OF_MEMORY = "always out of memory"
_LOW_THRESHOLD = {"RAY_memory_usage_threshold": "0.0001"}


def memory_trials(site: Site, start: Start) -> list[str]:
    """Each job must give up, say why, and harm no earlier result. Gives the rows of a table."""
    folder, log = site.folder / uuid.uuid4().hex, site.folder / "log"
    corpus = write_demo_corpus(folder / "corpus")["validation"]
    jobs = {
        "predict": (["--model", "lead", "--overwrite"], []),
        "train": ([], ["--method", "nb"]),
        "experiment": (["--methods", "lead", "--folds", 2], None),
    }
    rows = []
    with patch.dict(os.environ, _LOW_THRESHOLD), ray_cluster(1) as cluster:
        for job, (flags, without_ray) in jobs.items():
            output = folder / job
            arguments = [job, "--input", corpus, "--output", output / "out", *flags, "--workers", 1]
            if without_ray is not None:
                status, text = run_to_end(start, command(*arguments, *without_ray), os.environ, log)
                assert status == 0, text
            earlier = _files(output)
            on_ray = command(*arguments, "--ray-address", cluster.address)
            status, text = run_to_end(start, on_ray, cluster.environment, log)
            assert status == 1, text
            assert "ran out of memory" in text.splitlines()[-1], text
            assert _files(output) == earlier
            rows.append(f"{OUT_OF_MEMORY} | {job} | {status} | {'earlier' if earlier else 'none'}")
    return rows


def _files(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
