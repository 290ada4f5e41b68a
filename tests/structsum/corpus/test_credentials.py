"""Which of a store's refusals are a file's own. The store is a stand-in for S3, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import fsspec
import pytest
import s3fs

from structsum.corpus.file_range import FileRange
from structsum.corpus.options import ReadOptions
from structsum.corpus.records import read_entries
from structsum.storage.files import StorageError
from structsum.storage.listing import InputFile


class Refusing(BaseHTTPRequestHandler):
    """Refuses each object with the error that its name gives. As in S3, HEAD gets no reason."""

    def do_HEAD(self):
        self.send_response(403)
        self.end_headers()

    def do_GET(self):
        code = self.path.rpartition("/")[2].partition(".")[0]
        self.do_HEAD()
        self.wfile.write(f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module", autouse=True)
def store():
    with HTTPServer(("127.0.0.1", 0), Refusing) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "endpoint_url": f"http://127.0.0.1:{server.server_port}",
            "key": "test",
            "secret": "test",
            "client_kwargs": {"region_name": "us-east-1"},
        }
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setitem(fsspec.config.conf, "s3", settings)
        yield
        s3fs.S3FileSystem.clear_instance_cache()
        server.shutdown()


def read_refused(code):
    file = InputFile(f"s3://bucket/{code}.jsonl", 10, "", "a.jsonl")
    return list(read_entries(FileRange(file), ReadOptions()))


@pytest.mark.parametrize("code", ["ExpiredToken", "InvalidAccessKeyId", "RequestTimeTooSkewed"])
def test_bad_credentials_fail_the_run(code):
    with pytest.raises(StorageError):
        read_refused(code)


def test_a_forbidden_object_is_a_reject():
    assert [reject.code for reject in read_refused("AccessDenied")] == ["unreadable_file"]
