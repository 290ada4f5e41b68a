"""A store sends at most twice the bytes that are needed. `pytest -s` prints the figures."""

import asyncio
import io
import os
import random
import threading
from contextlib import closing, suppress
from urllib.parse import urlsplit

import fsspec
import pyarrow.parquet as pq
import pytest

from benchmarks.servers import HOST
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read_split
from structsum.corpus.splits import plan_splits
from structsum.storage.listing import list_files
from tests.support.corpus_files import json_lines, parquet
from tests.support.document_files import zipped

pytestmark = pytest.mark.integration


class Meter:
    """Passes connections on to the store, and counts all that it sends back, headers too."""

    def __init__(self, port):
        self.received = 0
        self._port = port

    async def forward(self, requests, client):
        replies, store = await asyncio.open_connection(HOST, self._port)
        await asyncio.gather(self._copy(requests, store, 0), self._copy(replies, client, 1))

    async def _copy(self, reader, writer, weight):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(2**16):
                self.received += weight * len(data)
                writer.write(data)
                await writer.drain()


@pytest.fixture
def meter(s3, monkeypatch):
    meter = Meter(urlsplit(os.environ["AWS_ENDPOINT_URL"]).port)
    ready, stop = threading.Event(), threading.Event()

    async def serve():
        server = await asyncio.start_server(meter.forward, HOST, 0)
        address = f"http://{HOST}:{server.sockets[0].getsockname()[1]}"
        monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": address})
        ready.set()
        await asyncio.to_thread(stop.wait)
        server.close()

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    ready.wait()
    yield meter
    stop.set()
    thread.join()


def stories(count):
    chance = random.Random(0)
    return [{"id": str(n), "text": chance.randbytes(2000).hex()} for n in range(count)]


def lines_file():
    content = json_lines(stories(1200))
    return "a.jsonl", content, len(content), 1200


def archive():
    content = zipped({f"{row['id']}.txt": row["text"].encode() for row in stories(100)})
    return "a.zip", content, len(content), 100


def table_with_pictures():
    """Only the columns `id` and `text` are needed, and they are a fifth of it."""
    rows = [row | {"picture": random.Random(row["id"]).randbytes(16_000)} for row in stories(600)]
    content = parquet(rows, row_group_size=50)
    footer = pq.read_metadata(io.BytesIO(content))
    groups = map(footer.row_group, range(footer.num_row_groups))
    needed = sum(group.column(n).total_compressed_size for group in groups for n in (0, 1))
    return "a.parquet", content, needed, len(rows)


@pytest.mark.parametrize("make", [lines_file, archive, table_with_pictures])
def test_planning_and_reading_fetch_at_most_twice_what_is_needed(s3, url, meter, make):
    name, content, needed, count = make()
    s3.pipe_file(f"{url}/{name}", content)
    options = ReadOptions()
    splits = plan_splits(list_files(url), options, workers=2)
    documents = [each for split in splits for each in read_split(split, options)]
    print(f"\n{name}: {needed:,} bytes needed, {meter.received:,} fetched, in {len(splits)} splits")
    assert len({each.text for each in documents}) == count
    assert needed <= meter.received <= 2 * needed
