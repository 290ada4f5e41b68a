"""Run the commands as a user does, and read what they wrote."""

import json
import subprocess

import fsspec
import pyarrow.parquet

from benchmarks.processes import command


def run(*arguments, status=0, **options):
    result = subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=300, **options
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def records(folder, kind="summaries"):
    """What a plain glob finds, in order, without the `run_id` that depends on the input's place."""
    found = []
    for shard in fsspec.open_files(f"{folder}/{kind}/*", use_listings_cache=False):
        with shard as file:
            if shard.path.endswith(".parquet"):
                found += pyarrow.parquet.read_table(file).to_pylist()
            else:
                found += map(json.loads, file)
    return sorted((record | {"run_id": None} for record in found), key=lambda r: str(r["id"]))
