"""Local runs from and to `gs://`, with gcsfs's gRPC channel open, as it is to a real bucket."""

import json
import sys
from pathlib import Path

import pytest
from gcsfs.core import GCSFileSystem

from benchmarks.servers import HOST, free_ports, listens, server
from tests.integration.commands import records, run
from tests.integration.newsroom import DATE, DOCUMENTS, moved_to, write_newsroom

pytestmark = pytest.mark.integration

BUCKET = "newsroom"
URL = f"gs://{BUCKET}"


@pytest.fixture
def gcs(tmp_path_factory, monkeypatch):
    """A client of an emulator, with the variables that lead the commands to it and nowhere else."""
    folder = tmp_path_factory.mktemp("gcs")
    tls_port, plain_port = free_ports(2)
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"https://{HOST}:{tls_port}")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
    monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", str(folder / "ca.pem"))
    monkeypatch.setenv("FSSPEC_GS_TOKEN", "anon")  # look for no credentials
    monkeypatch.setenv("NO_GCE_CHECK", "true")  # nor for a metadata server
    monkeypatch.delenv("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", raising=False)

    script = Path(__file__).with_name("gcs_server.py")
    command = [sys.executable, script, BUCKET, tls_port, plain_port]
    with server(command, folder / "log", lambda: listens(tls_port)):
        # Plain HTTP, so that this process opens no channel itself.
        plain = f"http://{HOST}:{plain_port}"
        yield GCSFileSystem(endpoint_url=plain, token="anon", cache_timeout=0)
    assert (folder / "layouts.log").exists(), "no command opened a gRPC channel"


@pytest.fixture
def disk(gcs, corpus, tmp_path):
    """A folder that holds what the bucket holds."""
    folder = write_newsroom(tmp_path / "disk", corpus)
    for path in folder.rglob("*.*"):
        gcs.pipe_file(f"{URL}/{path.relative_to(folder)}", path.read_bytes())
    return folder


def assert_same_summaries(gcs, disk, output):
    copy = disk.with_name("copy")
    gcs.get(f"{URL}/{output}/summaries/*", f"{copy}/summaries/")
    assert len(records(copy)) == DOCUMENTS
    assert records(copy) == records(disk / output)
    assert [path for path in gcs.find(URL) if "/_work/" in path or "/.lock" in path] == []


def test_featurize_and_predict_give_what_a_disk_gives(gcs, disk):
    for place in (URL, disk):
        features, flags = f"{place}/features", ["--workers", 2]
        run("featurize", "--input", f"{place}/articles", "--output", features, *flags)
        flags += ["--model", f"{place}/models/desk.model"]
        run("predict", "--features", features, "--output", f"{place}/out", *flags)
    assert_same_summaries(gcs, disk, "out")


def test_a_night_gives_what_a_disk_gives_and_is_done_once(gcs, disk, tmp_path):
    def dates_done(place):
        config = tmp_path / "nightly.toml"
        config.write_text("workers = 2\n" + moved_to(place))
        lines = run("nightly", "--config", config, "--date", DATE).stdout.splitlines()
        return [line["date"] for line in map(json.loads, lines) if line["ran"]]

    assert dates_done(URL) == dates_done(disk) == [DATE]
    assert dates_done(URL) == []
    assert_same_summaries(gcs, disk, f"summaries/{DATE}")
