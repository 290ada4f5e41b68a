import zipfile

import pytest

from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read, read_split
from structsum.corpus.splits import plan_splits
from structsum.storage.listing import list_files
from tests.support.corpus_files import COMPRESS, RECORDS, WRITERS, ids, json_lines, read_all, save
from tests.support.document_files import zipped

FILES = {f"day/a{suffix}": write(RECORDS) for suffix, write in WRITERS.items()} | {
    "b.jsonl.gz": COMPRESS[".gz"](json_lines(RECORDS)),
    "desk=city/é.txt": b"",
    "__MACOSX/day/._a.txt": b"\0\5",
    "day/.DS_Store": b"\0\0",
}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_an_archive_reads_as_the_folder_does(tmp_path, method):
    for name, data in FILES.items():
        save(tmp_path / "folder" / "in.zip" / name, data)
    files = list_files(save(tmp_path / "in.zip", zipped(FILES | {"day/": b""}, method)))
    expected = list(read(tmp_path / "folder"))
    assert list(read(tmp_path / "in.zip")) == expected
    plan = plan_splits(files, ReadOptions(), workers=2)
    assert [each for split in plan for each in read_split(split, ReadOptions())] == expected


def test_references_may_be_zipped(tmp_path):
    references = save(tmp_path / "b.zip", zipped({"b.csv": b"id,summary\nx,Late."}))
    documents = list(read(save(tmp_path / "a.jsonl", RECORDS), references=references))
    assert documents[-1].summaries == ("Late.",)


def test_a_bad_member_costs_only_itself(tmp_path):
    members = {"a.txt": b"Locked.", "b.txt": b"Changed.", "c.txt": b"Sound.", "d.zip": zipped({})}
    data = bytearray(zipped(members, zipfile.ZIP_STORED).replace(b"Changed", b"Chanted"))
    data[data.index(b"PK\x01\x02") + 8] |= 1  # the first member's flag for a password
    documents, rejects = read_all(save(tmp_path / "in.zip", bytes(data)))
    assert ids(documents) == ["in.zip/c.txt:1"]
    assert [(reject.file, reject.code) for reject in rejects] == [
        (f"{tmp_path}/in.zip/a.txt", "needs_password"),
        (f"{tmp_path}/in.zip/b.txt", "damaged_file"),
        (f"{tmp_path}/in.zip/d.zip", "unknown_format"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(zipped({}), "holds no file"), (zipped({"a.txt": b"A."}, zipfile.ZIP_BZIP2), "unzip it")],
    ids=["empty", "bzip2"],
)
def test_an_archive_that_gives_nothing_says_why(tmp_path, data, cause):
    [reject] = read_all(save(tmp_path / "a.zip", data))[1]
    assert cause in reject.message


def test_a_delta_table_is_rejected_as_its_dead_files_would_be_read(tmp_path):
    table = {"t/_delta_log/00000000000000000000.json": b"{}", "t/a.jsonl": json_lines(RECORDS)}
    documents, [reject] = read_all(save(tmp_path / "in.zip", zipped(table)))
    assert not documents
    assert "Delta table; unzip it" in reject.message
