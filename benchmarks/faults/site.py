"""Where the campaign runs: an S3 store behind a proxy that can fail, and a Ray cluster."""

import http.client
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch

import s3fs

from benchmarks.servers import HOST, RayCluster, object_store, ray_cluster, store_variables

BUCKET = "newsroom"


@dataclass
class Download:
    """The bytes that are fetched from the files of one folder, and where they are to break off."""

    folder: str  # as a request's path has it
    cut_after: int | None = None
    error: tuple[int, str] | None = None  # that every request for them gets from then on
    sent: int = 0
    was_cut: bool = False

    def allow(self, size: int) -> int:
        """How much of an answer of this size to send."""
        if self.cut_after is not None and not self.was_cut and self.sent + size > self.cut_after:
            self.was_cut, size = True, self.cut_after - self.sent
        self.sent += size
        return size


class StoreProxy(ThreadingHTTPServer):
    """Passes requests on to the store and notes what they write, or answers them with an error."""

    def __init__(self, store_port: int) -> None:
        super().__init__((HOST, 0), _Forward)
        self.store_port = store_port
        self.written: list[str] = []
        self.refused = 0
        self.error, self.until = (200, ""), 0.0
        self.download: Download | None = None

    def fail(self, status: int, code: str, seconds: float) -> None:
        self.refused, self.error, self.until = 0, (status, code), time.monotonic() + seconds

    def watch(
        self, url: str, cut_after: int | None = None, error: tuple[int, str] | None = None
    ) -> Download:
        self.download = Download(url.removeprefix("s3:/"), cut_after, error)
        return self.download

    def handle_error(self, *_: object) -> None:
        """A client that is killed leaves in the middle of a request."""


class _Forward(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StoreProxy

    def _forward(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionError
        download = self.server.download
        if download and not (self.command == "GET" and self.path.startswith(download.folder)):
            download = None
        if time.monotonic() < self.server.until:
            self._refuse(*self.server.error)
            return
        if download and download.was_cut and download.error:
            self._refuse(*download.error)
            return
        store = http.client.HTTPConnection(HOST, self.server.store_port)
        store.request(self.command, self.path, body, dict(self.headers))
        response = store.getresponse()
        content = response.read()
        store.close()
        if self.command == "PUT":
            self.server.written.append(self.path)
        headers = [each for each in response.getheaders() if each[0] != "Transfer-Encoding"]
        if response.getheader("Content-Length") is None:
            headers.append(("Content-Length", str(len(content))))
        if download and (size := download.allow(len(content))) < len(content):
            content, self.close_connection = content[:size], True
        self._answer(response.status, headers, content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _forward

    def _refuse(self, status: int, code: str) -> None:
        self.server.refused += 1
        text = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()
        self._answer(status, [("Content-Length", str(len(text)))], text)

    def _answer(self, status: int, headers: list[tuple[str, str]], content: bytes) -> None:
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            with suppress(ConnectionError):
                self.wfile.write(content)


class Site:
    def __init__(self, folder: Path, proxy: StoreProxy, stack: ExitStack) -> None:
        self.folder = folder
        self.proxy = proxy
        self._stack = stack
        # The campaign's own view of the store never fails.
        self.store = s3fs.S3FileSystem(
            endpoint_url=f"http://{HOST}:{proxy.store_port}", use_listings_cache=False
        )
        self.store.mkdir(BUCKET)

    @cached_property
    def cluster(self) -> RayCluster:
        return self._stack.enter_context(ray_cluster(3))


@contextmanager
def open_site(folder: Path) -> Iterator[Site]:
    """While it is open, every process that starts finds the store through the proxy."""
    with ExitStack() as stack:
        others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        stack.enter_context(patch.dict(os.environ, others, clear=True))
        (folder / "store").mkdir()
        proxy = stack.enter_context(StoreProxy(stack.enter_context(object_store(folder / "store"))))
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        stack.callback(proxy.shutdown)
        os.environ.update(store_variables(proxy.server_port))
        yield Site(folder, proxy, stack)
