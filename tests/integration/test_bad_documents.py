"""A file that crashes or hangs a parser costs that file alone, in local workers and on Ray."""

import subprocess
import sys

import pytest

from structsum.cli.command import PUBLISHED_WITH_PROBLEMS
from tests.support.corpus_files import write_with_bad_files
from tests.support.runs import rows_in

pytestmark = pytest.mark.integration

# A user's script, with no `__main__` guard.
SCRIPT = """
import contextlib, sys
from pipelines import predict
from pipelines.ray_cluster import ray_session

flags = "--input in --model lead --output out --max-parse-seconds 5".split() + sys.argv[1:]
with ray_session(None, 2) if "--ray-address" in flags else contextlib.nullcontext():
    status = predict.main(flags)
sys.exit(status)
"""


@pytest.mark.parametrize("flags", [["--workers", "2"], ["--ray-address", "auto"]], ids=" ".join)
def test_predict_loses_only_the_bad_files(tmp_path, monkeypatch, flags):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    write_with_bad_files(tmp_path / "in")
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py", *flags],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == PUBLISHED_WITH_PROBLEMS, done.stderr
    assert ("the Ray cluster has" in done.stderr) == ("--ray-address" in flags)
    assert [row["id"] for row in rows_in(tmp_path / "out")] == ["a.pdf:1", "d.pdf:1"]
    rejects = rows_in(tmp_path / "out", "rejects/*")
    assert [(each["file"], each["code"].split("_")[0]) for each in rejects] == [
        (str(tmp_path / "in" / name), "parser") for name in ("b.pdf", "c.xlsx")
    ]
