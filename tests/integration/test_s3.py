"""Input, features, output and the lock on an object store. test_ray_cluster.py trains on it."""

import json
from pathlib import Path

import pytest

import structsum
from structsum.storage.lock import FolderLock
from tests.integration.commands import records, run

pytestmark = pytest.mark.integration


def test_the_store_gives_what_a_disk_gives(s3, url, corpus, tmp_path):
    s3.put_file(corpus["test"], f"{url}/in/test.jsonl")
    run("featurize", "--input", f"{url}/in/", "--output", f"{url}/features", "--workers", 2)
    run("predict", "--features", f"{url}/features", "--model", "science", "--output", f"{url}/out")
    run("predict", "--input", corpus["test"], "--model", "science", "--output", tmp_path)
    assert len(records(tmp_path)) == 100
    assert records(f"{url}/out") == records(tmp_path)


def test_a_late_file_replaces_the_night_and_leaves_nothing_else(s3, url, corpus, tmp_path):
    config = tmp_path / "nightly.toml"
    sample = (Path(__file__).parents[2] / "infra/nightly.toml").read_text()
    config.write_text(sample.replace("s3://newsroom", url))
    structsum.load("science").save(f"{url}/models/desk.model")

    def dates_done(date):
        lines = run("nightly", "--config", config, "--date", date).stdout.splitlines()
        return [line["date"] for line in map(json.loads, lines) if line["ran"]]

    s3.put_file(corpus["test"], f"{url}/articles/2026-12-23/a.jsonl")
    assert dates_done("2026-12-23") == ["2026-12-23"]
    s3.put_file(corpus["validation"], f"{url}/articles/2026-12-23/late.jsonl")
    s3.put_file(corpus["train"], f"{url}/articles/2026-12-24/a.jsonl")
    assert dates_done("2026-12-24") == ["2026-12-23", "2026-12-24"]
    assert dates_done("2026-12-24") == []

    ids = [record["id"] for record in records(f"{url}/summaries/*")]
    assert len(ids) == len(set(ids)) == 250
    assert [path for path in s3.find(url) if "/_work/" in path or "/.lock" in path] == []


def test_a_second_run_is_told_who_holds_the_lock(url, corpus):
    predict = ["predict", "--input", corpus["test"], "--model", "lead", "--output", url]
    with FolderLock(url):
        assert "is locked by process" in run(*predict, status=1).stderr
    run(*predict)


def test_wrong_credentials_are_one_line(url, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    result = run("featurize", "--input", f"{url}/a.jsonl", "--output", f"{url}/out", status=1)
    [line] = result.stderr.splitlines()
    assert url in line
