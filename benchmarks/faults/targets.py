"""The jobs that the campaign strikes, and what must be true of their output afterwards."""

import json
import os
import random
import subprocess
import uuid
from pathlib import Path
from typing import Protocol

import fsspec
import pyarrow.parquet

import structsum
from benchmarks.faults.site import BUCKET, Site
from benchmarks.processes import busy_ray_workers, command
from structsum.corpus.demo import write_demo_corpus

WRITING, PUBLISHING = "writing", "publishing"
WITH_WORKERS, WITH_A_CHECKPOINT = "with workers", "with a checkpoint"

DATES = ("2026-12-23", "2026-12-24")
# A record is mostly padding. A file is then cut into several tasks, at next to no computing.
_PADDING = "x" * 20_000
_ROWS = {"big.jsonl": 150, "small.jsonl": 10}


class Target(Protocol):
    site: Site
    arguments: list[str]
    on_ray: bool
    phases: tuple[str, str]
    poll_seconds: float  # between two looks at its phase

    def give_work(self, chance: random.Random) -> None:
        """See that the next run has something to do. What faults left behind stays."""

    def phase(self) -> str | None:
        """What the run is doing just now."""

    def check(self, succeeded: bool) -> str:
        """Assert that the output is whole, and after a success new and tidy. Says which it is."""


class BatchTarget:
    """featurize, predict or nightly. Every document has a text and an id that no other has had."""

    phases = (WRITING, PUBLISHING)
    poll_seconds = 0.002

    def __init__(
        self,
        site: Site,
        job: str,
        workers: int = 1,
        on_ray: bool = False,
        on_store: bool = False,
        in_groups: bool = False,  # of one document each, which still pass through the shuffle
    ) -> None:
        self._in_groups = in_groups
        self.site, self.on_ray, self._on_store = site, on_ray, on_store
        self._store = site.store if on_store else fsspec.filesystem("file", auto_mkdir=True)
        self._root = f"{f's3://{BUCKET}' if on_store else site.folder}/{uuid.uuid4().hex}"
        self._dates = DATES if job == "nightly" else DATES[:1]
        self._versions: dict[tuple[str, int], list[str]] = {}  # the ids, by path and size
        self._published: set[str] = set()
        self._inputs: dict[str, int] = {}  # the size of each file that is there now
        self._date = self._dates[0]
        self.arguments = self._arguments(job, workers)
        for date in self._dates:
            self._write_input(date, "big.jsonl")
            self._write_input(date, "small.jsonl")

    def _arguments(self, job: str, workers: int) -> list[str]:
        date = "{date}" if job == "nightly" else self._dates[0]
        keys = {"input": f"{self._root}/in/{date}", "output": f"{self._root}/out/{date}"}
        keys |= {"feature-set": "li-basic"} if job == "featurize" else {"model": "lead"}
        keys |= {"ray-address": self.site.cluster.address} if self.on_ray else {}
        keys |= {"group-by": "id"} if self._in_groups else {}
        keys["workers"] = str(workers)
        if job != "nightly":
            return command(job, "--overwrite", *(f"--{key}={keys[key]}" for key in keys))
        config = self.site.folder / f"{uuid.uuid4().hex}.toml"
        lines = (f'{key} = "{value}"\n' for key, value in keys.items())
        config.write_text("".join(lines) + f"lookback_days = {len(DATES) - 1}\n")
        return command(job, "--config", config, "--date", DATES[-1])

    def give_work(self, chance: random.Random) -> None:
        stale = [date for date in self._dates if not self._is_up_to_date(date)]
        self._date = stale[0] if stale else chance.choice(self._dates)
        self._write_input(self._date, "small.jsonl")
        self._inputs_at_start = dict(self._inputs)
        self._leftovers = set(self._work_files())
        self._is_publishing = False
        self.site.proxy.written.clear()

    def replace_input(self) -> None:
        """With other documents, in rows of other lengths."""
        self._write_input(self._date, "big.jsonl")

    def remove_input(self) -> None:
        path = f"{self._root}/in/{self._date}/small.jsonl"
        self._store.rm_file(path)
        del self._inputs[path]

    def phase(self) -> str | None:
        if self._on_store:
            written = [path for path in self.site.proxy.written if "/_work/" in path]
        else:
            written = [path for path in self._work_files() if path not in self._leftovers]
        self._is_publishing |= any("-report." in path for path in written)
        if self._is_publishing:
            names = self._store.ls(f"{self._root}/out/{self._date}", detail=False)
            return PUBLISHING if any("/.lock-" in name for name in names) else None
        return WRITING if written else None

    def check(self, succeeded: bool) -> str:
        for date in self._dates:
            manifest = self._manifest(date)
            assert manifest or date not in self._published, f"the result of {date} is gone"
            if manifest:
                self._published.add(date)
                self._check_records(date, manifest)
            if succeeded:
                self._check_tidy(date, manifest)
        is_new = all(self._is_up_to_date(date, self._inputs_at_start) for date in self._dates)
        assert is_new or not succeeded, "the exit status is 0, and the result is not of the input"
        return "new" if is_new else "earlier"

    def _check_records(self, date: str, manifest: dict) -> None:
        """Each document of the files that the manifest names is there once, from its own row."""
        expected = [
            (identity, f"{Path(file['path']).name}:{row}", _text(identity))
            for file in manifest["inputs"]
            for row, identity in enumerate(self._versions[file["path"], file["size"]], 1)
        ]
        found = [
            (row["id"], _source(row).rpartition("/")[2], row.get("summary") or row["text"])
            for name in _shards(manifest)
            for row in self._rows(f"{self._root}/out/{date}/{name}")
        ]
        if self._in_groups:  # which come in the order of their keys' hashes
            found, expected = sorted(found), sorted(expected)
        assert found == expected, f"documents of {date} were lost or doubled"

    def _check_tidy(self, date: str, manifest: dict) -> None:
        folder = f"/out/{date}/"
        found = {path.partition(folder)[2] for path in self._store.find(self._root + folder)}
        assert found == {"manifest.json", "report.json", "report.html", *_shards(manifest)}, found
        report = json.loads(self._store.cat_file(f"{self._root}{folder}report.json"))
        assert report["run_id"] == manifest["run_id"]

    def _is_up_to_date(self, date: str, inputs: dict[str, int] | None = None) -> bool:
        wanted = {path: size for path, size in (inputs or self._inputs).items() if date in path}
        manifest = self._manifest(date) or {"inputs": []}
        return {file["path"]: file["size"] for file in manifest["inputs"]} == wanted

    def _manifest(self, date: str) -> dict | None:
        path = f"{self._root}/out/{date}/manifest.json"
        return json.loads(self._store.cat_file(path)) if self._store.exists(path) else None

    def _rows(self, shard: str) -> list[dict]:
        with self._store.open(shard) as file:
            if shard.endswith(".parquet"):
                return pyarrow.parquet.read_table(file).to_pylist()
            return [json.loads(line) for line in file]

    def _work_files(self) -> list[str]:
        work = f"{self._root}/out/{self._date}/_work"
        return [f"{folder}/{name}" for folder, _, names in os.walk(work) for name in names]

    def _write_input(self, date: str, name: str) -> None:
        """Each version of a file has a size of its own, by which a manifest tells which it read."""
        version = len(self._versions)
        ids = [f"{version:04}-{row:04}" for row in range(_ROWS[name])]
        records = ({"id": i, "text": _text(i), "padding": _PADDING + "x" * version} for i in ids)
        content = "".join(json.dumps(record) + "\n" for record in records).encode()
        path = f"{self._root}/in/{date}/{name}"
        self._versions[path, len(content)], self._inputs[path] = ids, len(content)
        self._store.pipe_file(path, content)


def _text(identity: str) -> str:
    return f"The river rose at gauge {identity} today."


def _source(row: dict) -> str:
    return row["source"] if "source" in row else row["sentences"][0]["source"]


def _shards(manifest: dict) -> list[str]:
    return [name for names in manifest["files"].values() for name in names]


class TrainTarget:
    """train on the cluster, over an earlier model. Its first run, undisturbed, sets the result."""

    on_ray = True
    phases = (WITH_WORKERS, WITH_A_CHECKPOINT)
    poll_seconds = 0.1

    def __init__(self, site: Site) -> None:
        self.site = site
        folder = site.folder / uuid.uuid4().hex
        corpus, features = write_demo_corpus(folder)["validation"], folder / "features"
        featurize = command("featurize", "--input", corpus, "--output", features, "--workers", 1)
        subprocess.run(featurize, check=True, capture_output=True)
        held_out = folder / "held-out.jsonl"  # cross-validation might end with no round on Ray
        with open(folder / "train.jsonl") as others:
            held_out.write_text(others.readline() + others.readline())
        self._model = folder / "out/model"
        self._checkpoint = folder / "out/model.checkpoint"
        self._earlier = structsum.load("lead")
        self._expected: str | None = None
        self.arguments = command(
            *("train", "--features", features, "--output", self._model, "--resume"),
            *("--validation", held_out, "--workers", 2, "--ray-address", site.cluster.address),
        )

    def give_work(self, chance: random.Random) -> None:
        self._earlier.save(self._model)
        self._left_checkpoint = self._checkpoint_time()

    def phase(self) -> str | None:
        if self._checkpoint_time() not in (None, self._left_checkpoint):
            return WITH_A_CHECKPOINT
        return WITH_WORKERS if busy_ray_workers(self.site.cluster.process) else None

    def check(self, succeeded: bool) -> str:
        found = structsum.load(self._model).model_id
        self._expected = self._expected or found
        assert self._expected != self._earlier.model_id
        assert found == self._expected or (found == self._earlier.model_id and not succeeded)
        if succeeded:
            assert os.listdir(self._model.parent) == ["model"]
        return "new" if found == self._expected else "earlier"

    def _checkpoint_time(self) -> int | None:
        try:
            return self._checkpoint.stat().st_mtime_ns
        except FileNotFoundError:
            return None
