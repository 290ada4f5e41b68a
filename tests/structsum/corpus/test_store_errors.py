"""A store's error is never taken for damage. The refusals come from stand-ins on loopback."""

import json
import random
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import unquote, urlsplit

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFile

from pipelines.feature_folder import open_shard
from structsum.corpus.file_range import FileRange
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read
from structsum.corpus.records import read_entries
from structsum.storage.files import StorageError, write_bytes
from structsum.storage.listing import InputFile
from tests.support.corpus_files import COMPRESS, parquet
from tests.support.document_files import zipped
from tests.support.message_files import ALL_WRITERS

ROWS = [{"id": str(n), "text": f"{random.Random(n).randbytes(2000).hex()}."} for n in range(80)]
GCS_REFUSALS = {
    "forbidden": (403, "It does not have storage.objects.get access to the object."),
    "billing": (403, "The billing account for the owning project is disabled."),
    "token": (400, "The token is invalid."),
}


def fail_each_read(monkeypatch, reading):
    """Call `reading` with each of the store's reads failing in turn. It must fail every time."""
    sound = MemoryFile.read
    reads, failing = count(), None

    def read_or_fail(file, size=-1):
        if next(reads) == failing:
            raise OSError("The connection was lost")  # with no errno, as the clients raise it
        return sound(file, size)

    monkeypatch.setattr(MemoryFile, "read", read_or_fail, raising=False)
    reading()
    total = next(reads)
    assert total
    for failing in range(total):  # noqa: B007
        reads = count()
        with pytest.raises(StorageError, match=r"cannot (read .*was lost$|list .*a\.zip)"):
            reading()


def content_of(name):
    if name.endswith(".zip"):
        return zipped({"a.parquet": content_of("a.parquet"), "b.csv": content_of("b.csv")})
    if name.count(".") == 2:
        return COMPRESS[name[name.rindex(".") :]](content_of(name[: name.rindex(".")]))
    suffix = name[1:]
    return parquet(ROWS, row_group_size=30) if suffix == ".parquet" else ALL_WRITERS[suffix](ROWS)


@pytest.mark.parametrize(
    "ending", [*ALL_WRITERS, *(f".jsonl{each}" for each in COMPRESS), ".warc.gz", ".zip"]
)
def test_a_failure_anywhere_in_a_file_fails_the_reading(monkeypatch, ending):
    url = f"memory://{uuid.uuid4().hex}/a{ending}"
    write_bytes(url, content_of(f"a{ending}"))
    fail_each_read(monkeypatch, lambda: list(read(url, on_reject=lambda x: pytest.fail(str(x)))))


def test_stored_features_are_not_called_damaged_either(monkeypatch):
    url = f"memory://{uuid.uuid4().hex}/a.parquet"
    write_bytes(url, content_of("a.parquet"))

    def table():
        with open_shard(url) as shard:
            return shard.read().to_pylist()

    fail_each_read(monkeypatch, table)


class Refusing(BaseHTTPRequestHandler):
    """Refuses each object with the error that its name gives. As in S3, HEAD gets no reason."""

    def do_HEAD(self):
        self.send_response(403)
        self.end_headers()

    def do_GET(self):
        name = unquote(urlsplit(self.path).path).rpartition("/")[2].partition(".")[0]
        if "/storage/v1/" in self.path:
            status, message = GCS_REFUSALS.get(name, GCS_REFUSALS["forbidden"])
            body = json.dumps({"error": {"code": status, "message": message}})
        else:
            status, body = 403, f"<Error><Code>{name}</Code><Message>No.</Message></Error>"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def stores():
    with HTTPServer(("127.0.0.1", 0), Refusing) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        keys = {"key": "test", "secret": "test", "client_kwargs": {"region_name": "us-east-1"}}
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("NO_GCE_CHECK", "true")
        patch.setenv("STORAGE_EMULATOR_HOST", address)
        patch.setenv("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", "false")  # no gRPC channel
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": address, **keys})
        patch.setitem(fsspec.config.conf, "gs", {"endpoint_url": address, "token": "anon"})
        yield
        for protocol in ("s3", "gs"):
            fsspec.get_filesystem_class(protocol).clear_instance_cache()
        server.shutdown()


def read_refused(refusal, **part):
    protocol = "gs" if refusal in GCS_REFUSALS else "s3"
    file = InputFile(f"{protocol}://bucket/{refusal}.jsonl", 10, "", "a.jsonl")
    return list(read_entries(FileRange(file, **part), ReadOptions()))


@pytest.mark.parametrize(
    "refusal", ["ExpiredToken", "InvalidAccessKeyId", "RequestTimeTooSkewed", "billing", "token"]
)
def test_bad_credentials_fail_the_run(stores, refusal):
    with pytest.raises(StorageError):
        read_refused(refusal)


@pytest.mark.parametrize("refusal", ["AccessDenied", "forbidden"])
def test_a_forbidden_object_is_a_reject_unless_a_part_of_it_was_read(stores, refusal):
    assert [reject.code for reject in read_refused(refusal)] == ["unreadable_file"]
    with pytest.raises(StorageError):
        read_refused(refusal, start=5, first_row=2)
