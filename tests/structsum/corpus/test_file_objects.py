"""`read` takes an open binary file, and reads it as it would the file's path."""

import gzip
import io
from dataclasses import replace

import pytest

from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read
from tests.support.corpus_files import RECORDS, ids, json_lines, places, read_all, save
from tests.support.document_files import zipped
from tests.support.message_files import ALL_WRITERS

IDS = [record["id"] for record in RECORDS]


class Socket:
    """All that it can do is give a few bytes at a time."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def read(self, size):
        return self._data.read(min(size, 100))


def nameless(documents):
    return [replace(document, id="", source="", theme=None) for document in documents]


@pytest.mark.parametrize("suffix", ALL_WRITERS)
def test_every_format_gives_what_its_path_gives(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", ALL_WRITERS[suffix](RECORDS))
    expected, name = list(read(path)), format_of(str(path), ReadOptions())
    with open(path, "rb") as file:
        assert list(read(file, input_format=None if suffix else name)) == expected
        assert not file.closed
    for stream in (io.BytesIO, Socket):
        assert nameless(read(stream(path.read_bytes()), input_format=name)) == nameless(expected)


def test_a_name_tells_an_archive_and_a_compression_that_is_not_yet_undone(tmp_path):
    archive = save(tmp_path / "a.zip", zipped({"a.jsonl": json_lines(RECORDS)}))
    packed = save(tmp_path / "a.jsonl.gz", gzip.compress(json_lines(RECORDS)))
    for opener, path in [(open, archive), (open, packed), (gzip.open, packed)]:
        with opener(path, "rb") as file:
            assert ids(read(file)) == IDS


def test_it_is_read_from_where_it_stands():
    file = io.BytesIO(json_lines(RECORDS))
    file.readline()
    assert ids(read(file, input_format="jsonl")) == IDS[1:]
    with pytest.raises(UsageError, match=r"seek\(0\)"):
        read(file, input_format="txt")


def test_an_endless_document_is_refused_at_the_limit():
    class Endless:
        def read(self, size):
            return b"a" * size

    _, rejects = read_all(Endless(), input_format="txt", max_record_size=100)
    assert places(rejects) == [(1, "too_large")]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (io.StringIO("It rained."), "'rb'"),
        (io.BytesIO(b"It rained."), "input_format="),
        (b"It rained.", "io.BytesIO"),
        ([io.BytesIO(b"It rained.")], "one binary file object"),
    ],
)
def test_a_wrong_call_is_told_at_once(given, message):
    with pytest.raises(UsageError, match=message):
        read(given)


def test_a_file_that_was_closed_too_early_is_not_called_damaged(tmp_path):
    with open(save(tmp_path / "a.parquet", RECORDS), "rb") as file:
        documents = read(file, on_reject=pytest.fail)
    with pytest.raises(StructsumError, match=r"cannot read .*closed file"):
        list(documents)
