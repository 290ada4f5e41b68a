import multiprocessing
import pickle
import random
import sys
from concurrent.futures import ProcessPoolExecutor

import psutil
import pytest

from structsum.content.document import Reject
from structsum.corpus import splits
from structsum.corpus.file_range import FileRange
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import held_out_warning
from structsum.corpus.reading import read_split
from structsum.corpus.splits import Split, plan_splits
from structsum.storage.listing import list_files
from tests.support.corpus_files import COMPRESS, json_lines, parquet, save
from tests.support.message_files import gzipped, responses

OPTIONS = ReadOptions()
RECORDS = [{"text": "é" * (n % 90) + f" {n}."} for n in range(400)]


@pytest.fixture(autouse=True)
def small_splits(monkeypatch):
    monkeypatch.setattr(splits, "SMALLEST_SPLIT", 1)


def read_planned(path, workers):
    plan = pickle.loads(pickle.dumps(plan_splits(list_files(path), OPTIONS, workers)))
    return plan, [item for split in plan for item in read_split(split, OPTIONS)]


def read_whole(path):
    return list(read_split(Split(tuple(map(FileRange, list_files(path))), (), 0), OPTIONS))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("workers", [2, 7, 50, 1000])
def test_split_json_lines_keep_their_rows_whatever_the_line_endings(tmp_path, name, workers):
    chance = random.Random(workers)
    lines = json_lines(RECORDS).splitlines()
    lines[5::50] = [b"{broken"] * 8
    endings = [b"\n", b"\n", b"\r\n", b"\r", b"\n\n", b"\r\n\r\n"]
    data = b"\xef\xbb\xbf" + b"".join(line + chance.choice(endings) for line in lines)
    path = save(tmp_path / name, data)

    plan, items = read_planned(path, workers)

    assert len(plan) >= min(workers, 100)
    assert items == read_whole(path)
    broken = [number for number, line in enumerate(data.splitlines(), 1) if line == b"{broken"]
    assert [item.row for item in items if isinstance(item, Reject)] == broken


def test_one_worker_gets_its_input_whole_unless_that_is_very_large(tmp_path, monkeypatch):
    path = save(tmp_path / "a.jsonl", RECORDS)
    assert len(read_planned(path, 1)[0]) == 1
    monkeypatch.setattr(splits, "LARGEST_SPLIT", path.stat().st_size // 3)
    plan, items = read_planned(path, 1)
    assert len(plan) >= 3
    assert items == read_whole(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts the bytes that are read")
def test_the_command_leaves_the_reading_of_large_files_to_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "_MOST_TO_CHECK_ALONE", 0)
    for name in ("a.jsonl", "b.jsonl"):
        save(tmp_path / "in" / name, [{"text": "A long day. " * 1000}] * 500)
    references = [{"id": "b.jsonl:500", "summary": "A."}, {"id": "none", "summary": "B."}]
    options = ReadOptions(references=save(tmp_path / "references.jsonl", references))
    files = list_files(tmp_path / "in")
    alone = plan_splits(files, options, 4)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(int).result()
        before = psutil.Process().io_counters().read_chars
        plan = plan_splits(files, options, 4, pool.map)
        read_here = psutil.Process().io_counters().read_chars - before
    assert plan == alone
    assert len(plan) >= 16
    assert read_here < files[0].size / 10


def test_parquet_is_split_at_row_groups(tmp_path):
    path = save(tmp_path / "a.parquet", parquet(RECORDS, row_group_size=30))
    plan, documents = read_planned(path, 4)
    assert len(plan) >= 4
    assert [d.source for d in documents] == [f"a.parquet:{row}" for row in range(1, 401)]
    assert [d.text for d in documents] == [record["text"] for record in RECORDS]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl.gz", COMPRESS[".gz"](json_lines(RECORDS))),
        ("a.jsonl", json_lines(RECORDS).decode().encode("utf-16")),
        ("a.json", RECORDS),
        ("a.csv", RECORDS),
        ("a.parquet", parquet(RECORDS, row_group_size=30)[:-9]),
    ],
    ids=["gzip", "utf-16", "array", "csv", "damaged parquet"],
)
def test_other_files_go_whole(tmp_path, name, data):
    path = save(tmp_path / name, data)
    plan, items = read_planned(path, 4)
    assert [len(split.ranges) for split in plan] == [1]
    assert items == read_whole(path)


def test_small_files_are_batched(tmp_path):
    for number in range(400):
        save(tmp_path / f"{number:03}.txt", f"{number}".encode())
    plan, documents = read_planned(tmp_path, 2)
    assert 8 <= len(plan) <= 9
    assert [d.text for d in documents] == [str(number) for number in range(400)]


@pytest.mark.parametrize(
    ("names", "warns"),
    [
        (["train.jsonl", "test.jsonl"], True),
        (["train/0.arrow", "validation/0.arrow"], True),
        (["train-0.parquet", "train-1.parquet"], False),
        (["train.csv", "latest.csv", "contest.csv"], False),
    ],
)
def test_mixing_training_and_held_out_files_gets_a_warning(tmp_path, names, warns):
    for name in names:
        save(tmp_path / name, b"")
    assert (held_out_warning([file.name for file in list_files(tmp_path)]) is not None) == warns


def test_web_archives_divide_among_the_workers(tmp_path):
    for part in range(8):
        pages = [{"id": f"{part}/{n}", "text": f"Boat {n} left at noon."} for n in range(2)]
        save(tmp_path / f"{part}.warc.gz", gzipped(responses(pages)))
    plan, items = read_planned(tmp_path, workers=2)
    assert [len(split.ranges) for split in plan] == [1] * 8
    assert len(items) == 16
    assert items == read_whole(tmp_path)
