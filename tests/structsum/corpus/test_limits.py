"""Each limit, at its edge and then against a file made to exhaust the machine."""

import gzip
import json
import subprocess
import sys

import brotli
import pyarrow as pa
import pytest

from structsum.corpus.compression import zstd
from tests.support.corpus_files import (
    COMPRESS,
    TABLES,
    arrow,
    ids,
    json_lines,
    parquet,
    places,
    read_all,
    save,
    workbook,
)
from tests.support.document_files import pdf, zipped
from tests.support.message_files import ALL_WRITERS, gzipped, message, response
from tests.support.office_files import pptx, shape, slide

MEGABYTE = 1 << 20
LAST_ROW = b'\n{"id": "last", "text": "A."}\n'

# Caps on the process itself, so that a limit which fails cannot take the machine with it.
CAPPED_READ = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # room to compile the sentence splitter
from structsum.corpus.reading import read
rejects = []
count = sum(1 for _ in read(sys.argv[1], on_reject=rejects.append))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([count, [reject.code for reject in rejects], int(peak.split()[1]) >> 10]))
"""


def one_text_many_times(count):
    return pa.table({"text": pa.DictionaryArray.from_arrays([0] * count, ["word " * 20_000])})


HOSTILE = {
    "long.jsonl": (lambda: b'{"text": "' + b"a" * 70 * MEGABYTE + b'"}' + LAST_ROW, "too_large"),
    "long.json": (lambda: b'[{"text": "' + b"a" * 70 * MEGABYTE, "too_large"),
    "long.csv": (lambda: b'text\n"' + (b"a" * 999 + b"\n") * 70_000, "too_large"),
    "deep.jsonl": (lambda: b'{"a":' * MEGABYTE + LAST_ROW, "too_deep"),
    "deep.json": (lambda: b"[" * MEGABYTE, "too_deep"),
    "deep.html": (lambda: b"<div></x>" * MEGABYTE, "too_deep"),
    "deep.md": (lambda: b">" * 10_000 + b" Deep.", "too_deep"),
    "list.md": (lambda: b"- " * 5000 + b"Deep.", "too_deep"),
    "blank.jsonl.gz": (lambda: gzip.compress(b"\n" * MEGABYTE) * 1000, "expands_too_far"),
    "many.jsonl": (lambda: json_lines([{"sentences": ["A."] * MEGABYTE}]), "too_many_sentences"),
    "many.txt": (lambda: b"It rains. " * MEGABYTE, "too_many_sentences"),
    "bomb.jsonl.gz": (lambda: gzip.compress(b" " * MEGABYTE) * 10_000, "expands_too_far"),
    "bomb.jsonl.bz2": (lambda: COMPRESS[".bz2"](b" " * MEGABYTE) * 10_000, "expands_too_far"),
    "bomb.jsonl.xz": (lambda: COMPRESS[".xz"](b" " * MEGABYTE) * 10_000, "expands_too_far"),
    "bomb.zip": (
        lambda: zipped({f"{n}.txt": b" " * MEGABYTE for n in range(40)}),
        "expands_too_far",
    ),
    "bomb.mbox.gz": (lambda: gzip.compress(b" " * MEGABYTE) * 10_000, "expands_too_far"),
    "bomb.warc.gz": (
        lambda: gzipped([response(b"")]) + gzip.compress(b" " * MEGABYTE) * 10_000,
        "expands_too_far",
    ),
    "bomb.warc": (
        lambda: response(zstd.compress(bytes(MEGABYTE)) * 10_000, "Content-Encoding: zstd"),
        "too_large",
    ),
    "brotli.warc": (
        lambda: response(brotli.compress(bytes(300 * MEGABYTE), quality=1), "Content-Encoding: br"),
        "expands_too_far",
    ),
    "bomb.pptx": (lambda: pptx(slide(shape("a" * 40 * MEGABYTE))), "expands_too_far"),
    "long.warc": (
        lambda: b"WARC/1.0\r\nContent-Length: 99999999\r\n\r\n" * 200_000,
        "damaged_file",
    ),
    "deep.eml": (lambda: bytes(message(page="<div></x>\n" * 50_000)), "too_deep"),
    "bomb.pdf": (lambda: pdf(b" " * 40 * MEGABYTE), "expands_too_far"),
    "bomb.xlsx": (lambda: workbook({"a": [["word " * 6000]] * 5000}), "expands_too_far"),
    "bomb.parquet.zst": (lambda: COMPRESS[".zst"](b" " * MEGABYTE) * 10_000, "expands_too_far"),
    "bomb.parquet": (
        lambda: parquet(one_text_many_times(50_000), store_schema=False),
        "expands_too_far",
    ),
    "bomb.arrow": (lambda: arrow(one_text_many_times(20_000), batch_rows=None), "expands_too_far"),
}


def capped_read(path):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED_READ, path], stdout=subprocess.PIPE, check=True
    )
    path.unlink()
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="reads its peak memory from /proc")
class TestUnderCaps:
    @pytest.mark.parametrize("name", HOSTILE)
    def test_a_hostile_file_is_refused_before_the_memory_is_spent(self, tmp_path, name):
        make, code = HOSTILE[name]
        count, codes, peak_megabytes = capped_read(save(tmp_path / name, make()))
        assert codes[-1] == code
        assert peak_megabytes < 500
        if name in ("long.jsonl", "deep.jsonl"):
            assert count == 1

    def test_a_long_page_of_lists_and_line_breaks_passes(self, tmp_path):
        page = b"<ul>" + b"<li>One line<br>and <a href=x>another</a>.</li>" * 10_000
        assert capped_read(save(tmp_path / "a.html", page))[:2] == [1, []]

    def test_a_huge_text_file_is_not_read_to_its_end(self, tmp_path):
        with open(tmp_path / "a.txt", "wb") as file:
            file.truncate(4096 * MEGABYTE)  # takes no room on the disk
        assert capped_read(tmp_path / "a.txt")[:2] == [0, ["too_large"]]


def test_a_long_book_passes(tmp_path):
    book = "The prince looked out over the frozen river and said nothing for a while. " * 60_000
    documents, rejects = read_all(save(tmp_path / "book.txt", book.encode()))
    assert (len(documents[0].text), rejects) == (len(book), [])


@pytest.mark.parametrize("suffix", [*TABLES, ".xlsx", ".txt", ".docx"])
def test_the_size_limit_can_be_moved(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", [{"text": "a" * 1000}])
    assert read_all(path, max_record_size=1030)[1] == []
    [reject] = read_all(path, max_record_size=999)[1]
    assert reject.code == "too_large"
    assert "--max-record-size" in reject.message


@pytest.mark.parametrize("suffix", [".eml", ".mbox", ".srt", ".vtt", ".warc", ".pptx"])
def test_the_size_limit_holds_for_mail_subtitles_slides_and_archives(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", ALL_WRITERS[suffix]([{"id": 1, "text": "a" * 1000}]))
    assert read_all(path, max_record_size=1100)[1] == []
    assert places(read_all(path, max_record_size=999)[1]) == [(1, "too_large")]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_rows_after_a_long_line_keep_their_numbers(tmp_path, ending):
    lines = [line for size in range(21, 70) for line in (b"x" * size, b'{"text": "A."}')]
    documents, rejects = read_all(
        save(tmp_path / "a.jsonl", ending.join(lines)), max_record_size=20
    )
    assert ids(documents) == [f"a.jsonl:{row}" for row in range(2, 99, 2)]
    assert places(rejects) == [(row, "too_large") for row in range(1, 99, 2)]


@pytest.mark.parametrize(
    ("name", "data", "option", "edge", "code"),
    [
        ("a.jsonl", [{"text": "A.", "a": [{"b": []}]}], "max_depth", 4, "too_deep"),
        ("a.html", b"<div><div><b>A.</b></div></div>", "max_depth", 3, "too_deep"),
        ("a.jsonl", [{"sentences": ["A."] * 3}], "max_sentences", 3, "too_many_sentences"),
        ("a.txt", b"It rains. It pours. It stops.", "max_sentences", 3, "too_many_sentences"),
    ],
)
def test_a_limit_is_exact(tmp_path, name, data, option, edge, code):
    path = save(tmp_path / name, data)
    assert read_all(path, **{option: edge})[1] == []
    assert places(read_all(path, **{option: edge - 1})[1]) == [(1, code)]


def test_the_expansion_limit_can_be_moved(tmp_path):
    data = gzip.compress(b" " * MEGABYTE + b"\n") * 40 + gzip.compress(LAST_ROW)
    path = save(tmp_path / "a.jsonl.gz", data)
    assert places(read_all(path)[1]) == [(None, "expands_too_far")]
    assert ids(read_all(path, max_expansion=2000)[0]) == ["last"]
