"""One night over a folder that mixes every format gives the same records locally and on Ray."""

import csv
import re
import subprocess
import sys

import pytest

from structsum.cli.command import PUBLISHED_WITH_PROBLEMS
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import READERS
from tests.integration.commands import records, run
from tests.support.corpus_files import save
from tests.support.message_files import ALL_WRITERS, gzipped, message, responses, webvtt

pytestmark = pytest.mark.integration

DATE = "2026-12-24"
SCRIPT = """
import contextlib, sys
from jobs import nightly
from pipelines.ray_cluster import ray_session
from structsum.corpus import splits

splits.SMALLEST_SPLIT = 1  # so that both workers have some of these small files
with ray_session(None, 2) if sys.argv[1] == "ray" else contextlib.nullcontext():
    status = nightly.main(["--config", f"{sys.argv[1]}.toml", "--date", sys.argv[2]])
sys.exit(status)
"""


def said_in(name):
    return f"The harbour board read the {name} file on Monday."


def write_day(folder):
    """Returns the names of the files, but for the one that is not read."""
    for suffix, write in ALL_WRITERS.items():
        name = f"a{suffix}"
        save(folder / name, write([{"id": name, "text": said_in(name), "summaries": None}]))
    save(folder / "b.warc.gz", gzipped(responses([{"id": "b", "text": said_in("b.warc.gz")}])))
    save(folder / "b.vtt", webvtt((65, 68, f"<v Ada Quill>{said_in('b.vtt')}")))
    mail = message(f"{said_in('b.eml')}\n\n> Did anyone on the harbour board read it?")
    mail.add_attachment(b"%PDF-", "application", "pdf")
    save(folder / "b.eml", bytes(mail))
    names = sorted(path.name for path in folder.iterdir())
    save(folder / "c.msg", b"\xd0\xcf\x11\xe0")
    return names


def test_every_format_locally_and_on_ray(tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.chdir(tmp_path)
    names = write_day(tmp_path / "in" / DATE)
    assert {format_of(name, ReadOptions()) for name in names} == set(READERS)
    for place, key in (("local", "workers = 2"), ("ray", 'ray_address = "auto"')):
        config = f'input = "in/{{date}}"\noutput = "{place}/{{date}}"\nmodel = "general"\n{key}\n'
        save(tmp_path / f"{place}.toml", config.encode())
        command = [sys.executable, "-c", SCRIPT, place, DATE]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert done.returncode == PUBLISHED_WITH_PROBLEMS, done.stderr
        assert ("the Ray cluster has" in done.stderr) == (place == "ray")

    local, on_ray = tmp_path / "local" / DATE, tmp_path / "ray" / DATE
    for kind in ("summaries", "rejects"):
        assert records(on_ray, kind) == records(local, kind)
    [reject] = records(local, "rejects")
    assert "an Outlook message" in reject["message"]
    assert "have attachments, 1 in all" in done.stderr

    run("export", on_ray, "night.csv")
    with open("night.csv", encoding="utf-8-sig", newline="") as file:
        rows = {re.split("[/:]", row["source"])[1]: row for row in csv.DictReader(file)}
    speakers = {"a.eml": "Bo Renn", "a.mbox": "Bo Renn", "b.eml": "Bo Renn", "b.vtt": "Ada Quill"}
    assert {name: row["summary"] for name, row in rows.items()} == {
        name: (f"{speakers[name]}: " if name in speakers else "") + said_in(name) for name in names
    }
