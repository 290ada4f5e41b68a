"""Made-up articles to run the pipelines on, and readers of what a run leaves."""

import json
import multiprocessing
import os
import random
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from pipelines.caller import root_logger_kept
from structsum.api import load
from structsum.content.document import Document
from structsum.evaluation.evaluator import Evaluator
from structsum.features.featurizer import featurize
from structsum.runs.assessment import MEASURES, Assessor

_WORDS = [f"{start}{end}" for start in ("bar", "mol", "tin", "ser", "kap") for end in "aeiouymnt"]


def article(number, **fields):
    """Twelve sentences. The reference repeats the two that announce something."""
    chance = random.Random(number)
    sentences = [" ".join(chance.choices(_WORDS, k=10)).capitalize() + "." for _ in range(12)]
    key = sorted(chance.sample(range(2, 12), 2))
    for index in key:
        sentences[index] = f"Officials announced today that {sentences[index].lower()}"
    summary = "\n".join(sentences[index] for index in key)
    record = {"id": str(number), "text": " ".join(sentences), "summaries": [summary], **fields}
    if record.pop("with_extract", False):
        del record["text"]
        record |= {"sentences": sentences, "extract": key}
    return record


def write_lines(path, rows):
    """Write JSON Lines. A row that is a string goes in as it is."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("".join(line + "\n" for line in lines))
    return path


def write_articles(path, numbers, **fields):
    return write_lines(path, (article(number, **fields) for number in numbers))


def rewrite_keeping_size_and_time(path, old, new):
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def flags(**values):
    """Keywords as a command line."""
    arguments = []
    for name, value in values.items():
        arguments.append("--" + name.replace("_", "-"))
        if value is not True:
            arguments += map(str, value if isinstance(value, list) else [value])
    return arguments


def rows_in(folder, pattern="summaries/*"):
    """The rows that a plain glob finds, as a user's next job would."""
    rows = []
    for path in sorted(Path(folder).glob(pattern)):
        if path.suffix == ".parquet":
            rows += pq.read_table(path).to_pylist()
        else:
            rows += map(json.loads, path.read_bytes().splitlines())
    return rows


def without_nulls(value):
    """A record in which a field that Parquet has as null is absent, as it is from JSON."""
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def json_in(folder, name):
    return json.loads((Path(folder) / f"{name}.json").read_text())


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def wait_for(condition, pause=0.005):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def _load_kernels():
    """Load Beam and the compiled code here, so that forked workers inherit them."""
    with root_logger_kept():
        import_module("pipelines.transforms")
    documents, lead = [Document("One here. Two there.", summaries="Two.")], load("lead")
    assessor = Assessor(Evaluator(measures=MEASURES), lead.budget, ("summaries",))
    assessor.assess(documents, featurize(documents, ()), list(lead.summarize_many(documents)))


@pytest.fixture(scope="module", autouse=True)
def forked_workers():
    """Spare each run in this process the seconds that fresh workers take to start.

    A command that a test starts as a process of its own has fresh ones, as a user's does.
    """
    _load_kernels()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipelines.executors.local.PROCESSES", multiprocessing.get_context("fork"))
        yield
