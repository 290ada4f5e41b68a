"""The store fails in the middle of an input file, of each format."""

import json
import os
import random
import uuid
from collections.abc import Callable
from functools import partial

from benchmarks.faults.site import BUCKET, Site
from benchmarks.faults.starting import Start, run_to_end
from benchmarks.processes import command
from structsum.corpus.readers import READERS
from tests.support import corpus_files, office_files
from tests.support.document_files import zipped
from tests.support.message_files import ALL_WRITERS

EXPIRES, BREAKS = "the token expires", "a connection breaks"
FEATURES = "features"

Records = list[dict[str, str]]


def _deck(records: Records) -> bytes:
    parts = records[0]["text"].split("\n\n")
    return office_files.pptx(*(office_files.slide(office_files.shape(part)) for part in parts))


def _compressed(compress: Callable[[bytes], bytes], records: Records) -> bytes:
    return compress(corpus_files.json_lines(records))


def _zip(records: Records) -> bytes:
    return zipped({f"{n}.jsonl": corpus_files.json_lines(records[n::4]) for n in range(4)})


# By the ending of the file's name.
WRITERS: dict[str, Callable[[Records], bytes]] = ALL_WRITERS | {
    ".parquet": partial(corpus_files.parquet, row_group_size=50),
    ".pptx": _deck,
    ".zip": _zip,
    **{f".jsonl{end}": partial(_compressed, how) for end, how in corpus_files.COMPRESS.items()},
}
assert all(WRITERS.keys() & set(reader.suffixes) for reader in READERS.values())
KINDS = [*WRITERS, FEATURES]


class ReadingTrials:
    """predict on one file in the store. Its first run, undisturbed, sets the result."""

    def __init__(self, site: Site, kind: str, seed: int, start: Start) -> None:
        self._site, self._start = site, start
        self._chance = random.Random(f"{seed}{kind}")
        self._root = f"s3://{BUCKET}/{uuid.uuid4().hex}"
        self._watched = f"{self._root}/{'features/features' if kind == FEATURES else 'in'}/"
        ending = ".jsonl" if kind == FEATURES else kind
        site.store.pipe_file(f"{self._root}/in/news{ending}", WRITERS[ending](_records(seed)))
        self._input = ["--input", f"{self._root}/in"]
        if kind == FEATURES:
            features = f"{self._root}/features"
            status, log = self._run("featurize", "--output", features, "--feature-set", "li-basic")
            assert status == 0, log
            self._input = ["--features", features]
        download = site.proxy.watch(self._watched)
        status, log = self._predict("whole")
        assert status == 0, log
        self._expected, self._bytes = self._summaries("whole"), download.sent
        assert self._expected

    def trial(self, fault: str) -> str:
        """Cause one fault, check the output and a rerun's, and give the cells of a table's row."""
        output, after = uuid.uuid4().hex, self._chance.randrange(1, self._bytes)
        error = (400, "ExpiredToken") if fault == EXPIRES else None
        download = self._site.proxy.watch(self._watched, after, error)
        status, log = self._predict(output)
        self._site.proxy.watch(self._watched)
        assert download.was_cut, "the run did not meet the fault"
        assert status in ({1} if fault == EXPIRES else {0, 1}), f"exit status {status}:\n{log}"
        assert "damaged" not in log, log
        assert self._summaries(output) == (None if status else self._expected), log
        if status:
            again, log = self._predict(output)
            assert (again, self._summaries(output)) == (0, self._expected), log
        found = "none" if status else "new"
        return f"{fault} | after {after:,} of {self._bytes:,} bytes | {status} | {found}"

    def _predict(self, output: str) -> tuple[int, str]:
        folder = self._site.folder / self._root.rpartition("/")[2] / output
        return self._run("predict", "--model", "lead", "--output", folder)

    def _run(self, *arguments: object) -> tuple[int, str]:
        arguments = command(*arguments, *self._input, "--workers", 1)
        return run_to_end(self._start, arguments, os.environ, self._site.folder / "log")

    def _summaries(self, output: str) -> list[tuple[str, str]] | None:
        folder = self._site.folder / self._root.rpartition("/")[2] / output
        if not (folder / "manifest.json").exists():
            return None
        shards = sorted(folder.glob("summaries/*"))
        records = [json.loads(line) for each in shards for line in each.read_bytes().splitlines()]
        return [(record["id"], record["summary"]) for record in records]


def _records(seed: int) -> Records:
    """About 2 MB that compress badly, so that a table takes several requests."""
    chance = random.Random(seed)

    def paragraph() -> str:
        return f"Gauge {' '.join(chance.randbytes(6).hex() for _ in range(30))} was read."

    return [{"id": str(n), "text": "\n\n".join(paragraph() for _ in range(12))} for n in range(400)]
