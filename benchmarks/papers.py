"""Run the experiments that docs/papers.md reports.

    python -m benchmarks.papers CORPORA_FOLDER OUTPUT_FOLDER [aclsum] [cnn] [bbc]

CORPORA_FOLDER holds aclsum/ and cnn/, each with train, validation and test .jsonl.gz, and
bbc/all.jsonl.gz. Each command is printed before it runs.
"""

import gzip
import random
import shlex
import sys
from pathlib import Path

from jobs import experiment


def sample(corpus: Path, size: int, output: Path) -> Path:
    """A seeded sample of a corpus's rows, as a file of its own."""
    with gzip.open(corpus) as file:
        rows = random.Random(0).sample(file.readlines(), size)
    path = output / "samples" / f"{corpus.parent.name}-{corpus.stem}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(rows))
    return path


def aclsum(corpus: Path, output: Path) -> list[object]:
    """Extracts chosen by people, at their own length."""
    return [
        *("--input", corpus / "train.jsonl.gz"),
        *("--validation", corpus / "validation.jsonl.gz"),
        *("--test", corpus / "test.jsonl.gz"),
        *("--sentences", "gold"),
    ]


def cnn(corpus: Path, output: Path) -> list[object]:
    """Extracts derived from written summaries."""
    return [
        *("--input", sample(corpus / "train.jsonl.gz", 200, output)),
        *("--validation", sample(corpus / "validation.jsonl.gz", 100, output)),
        *("--test", sample(corpus / "test.jsonl.gz", 500, output)),
        *("--sentences", 3),
    ]


def bbc(corpus: Path, output: Path) -> list[object]:
    """interPageRank, against the same features without it."""
    return [
        *("--input", sample(corpus / "all.jsonl.gz", 300, output)),
        *("--folds", 3, "--ratio", 0.45, "--report-by", "theme"),
        *("--methods", "indstr-svm:features=li-all", "indstr-svm:features=li-themes"),
        *("indstr-svm-paper:features=li-all", "indstr-svm-paper:features=li-themes", "lead"),
    ]


EXPERIMENTS = {"aclsum": aclsum, "cnn": cnn, "bbc": bbc}


def main(corpora: str, output: str, *names: str) -> None:
    for name in names or EXPERIMENTS:
        flags = EXPERIMENTS[name](Path(corpora, name), Path(output))
        arguments = [*map(str, flags), "--output", str(Path(output, name)), "--workers", "1"]
        print("python -m jobs.experiment", shlex.join(arguments), flush=True)
        if status := experiment.main(arguments):
            sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
