"""Made-up articles to run the pipelines on, and readers of what a run leaves."""

import json
import random
from pathlib import Path

import pyarrow.parquet as pq

from structsum.api import load
from structsum.core.document import Document
from structsum.evaluation.run_scores import Scoring
from structsum.features.featurizer import featurize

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


def json_in(folder, name):
    return json.loads((Path(folder) / f"{name}.json").read_text())


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def load_kernels():
    """Load the compiled code here, so that the workers of every run in this process inherit it."""
    documents, lead = [Document("One here. Two there.", summaries="Two.")], load("lead")
    scoring = Scoring(lead.budget, ("summaries",), stem=True, split_summaries=False, samples=0)
    scoring.assess(documents, featurize(documents, ()), list(lead.summarize_many(documents)))
