"""The four jobs as the fault campaign runs them, on copies of the demo corpus."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet

import structsum
from benchmarks.processes import ray_actors, session_of
from structsum.corpus.demo import write_demo_corpus

DATES = ("2026-12-22", "2026-12-23", "2026-12-24")
WORKERS = "2"


@dataclass(frozen=True)
class Job:
    """A command whose output goes into `folder`, which holds what an earlier run left."""

    arguments: list[str]
    folder: Path
    phases: dict[str, Callable[[subprocess.Popen], object]]  # whether a run is in each just now
    workers: Callable[[subprocess.Popen], list[psutil.Process]]
    results: Callable[[Path], dict[str, object]]  # by date, if it has dates
    uses_ray: bool = False  # which replaces a dead worker


def command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("structsum")), *map(str, arguments)]


def featurize(root: Path) -> Job:
    return _single_folder(root, "featurize")


def predict(root: Path) -> Job:
    return _single_folder(root, "predict", "--model", "science")


def nightly(root: Path) -> Job:
    """Since its last run one date has had a late file, one was missed, and one is due."""
    config = root / "nightly.toml"
    config.write_text(
        f'input = ["{root}/in/{{date}}"]\noutput = "{root}/out/{{date}}"\n'
        f'model = "science"\nworkers = {WORKERS}\nlookback_days = {len(DATES) - 1}\n'
    )
    _write_papers(root, f"in/{DATES[0]}/early.jsonl")
    _run(command("nightly", "--config", config, "--date", DATES[0]))
    for date in DATES:
        _write_papers(root, f"in/{date}/a.jsonl", f"in/{date}/b.jsonl")
    return _batch_job(command("nightly", "--config", config, "--date", DATES[-1]), root / "out")


def train(root: Path) -> Job:
    _write_papers(root, "in/a.jsonl", "in/b.jsonl", part="validation")
    _run(command("featurize", "--input", root / "in", "--output", root / "features"))
    model = root / "out/model"
    model.parent.mkdir()
    structsum.load("science").save(model)
    flags = ["--features", root / "features", "--output", model, "--workers", WORKERS, "--resume"]
    return Job(
        command("train", *flags),
        model.parent,
        {
            "with workers": ray_actors,
            "with a checkpoint": lambda _: Path(f"{model}.checkpoint").exists(),
        },
        ray_actors,
        lambda _: {"model": structsum.load(model).model_id},
        uses_ray=True,
    )


def published_records(folder: Path) -> dict[str, object]:
    """What a reader who goes by the manifests finds under a folder."""
    results: dict[str, object] = {}
    for path in folder.rglob("manifest.json"):
        if "_work" not in path.relative_to(folder).parts:
            manifest = json.loads(path.read_text())
            shards = [path.parent / name for names in manifest["files"].values() for name in names]
            records = sorted((row for shard in shards for row in _rows(shard)), key=lambda r: r[0])
            ids = {identifier for identifier, _ in records}
            lines = sum(Path(each["path"]).read_text().count("\n") for each in manifest["inputs"])
            assert len(ids) == len(records) == lines, f"{path}: documents were lost or doubled"
            results[path.parent.name] = records
    return results


def _rows(shard: Path) -> list[tuple[str, object]]:
    if shard.suffix == ".parquet":
        table = pyarrow.parquet.read_table(shard)
        return [(row["id"], hash(repr(row))) for row in table.to_pylist()]
    return [(json.loads(line)["id"], line) for line in shard.read_bytes().splitlines()]


def _single_folder(root: Path, *name_and_flags: str) -> Job:
    """The job replaces its earlier result, since more input has come."""
    places = ["--input", root / "in", "--output", root / "out"]
    arguments = command(*name_and_flags, *places, "--workers", WORKERS, "--overwrite")
    _write_papers(root, "in/early.jsonl")
    _run(arguments)
    _write_papers(root, *(f"in/{number}.jsonl" for number in range(5)))
    return _batch_job(arguments, root / "out")


def _batch_job(arguments: list[str], folder: Path) -> Job:
    def workers(process: subprocess.Popen) -> list[psutil.Process]:
        return [member for member in session_of(process) if member.pid != process.pid]

    phases = {
        "with workers": workers,
        "publishing": lambda _: any(folder.glob("**/_work/*-report.*")),
    }
    return Job(arguments, folder, phases, workers, published_records)


def _write_papers(root: Path, *names: str, part: str = "test") -> None:
    """Write a part of the demo corpus into each file, under ids of that file's own."""
    lines = Path(write_demo_corpus(root / "demo")[part]).read_text().splitlines()
    for name in names:
        papers = [paper | {"id": f"{name}/{paper['id']}"} for paper in map(json.loads, lines)]
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(json.dumps(paper) + "\n" for paper in papers))


def _run(arguments: list[str]) -> None:
    subprocess.run(arguments, check=True, capture_output=True)
