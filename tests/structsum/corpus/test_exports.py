"""Tables as Python, pandas, Spark and Hive write them."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from structsum.corpus.reading import read
from tests.support.corpus_files import TABLES, ids, places, read_all, save

SENTENCES = ['She said "it\'s late".', "The captain's cabin,\nrepainted.", "C:\\new – é" * 9]


def test_nan_is_null_but_not_inside_a_string(tmp_path):
    record = {"text": 'A "NaN" and -Infinity.', "title": float("nan"), "score": float("-inf")}
    [document] = read(save(tmp_path / "a.jsonl", [record]), keep_fields="score")
    assert (document.text, document.title, document.kept) == (record["text"], None, {"score": None})


def test_one_nested_record_is_not_taken_for_pandas_columns(tmp_path):
    record = {"body": {"en": "A.", "de": "B."}, "head": {"en": "a", "de": "b"}}
    path = save(tmp_path / "a.json", json.dumps(record).encode())
    assert [document.text for document in read(path, text_field="body.de")] == ["B."]


def test_columns_may_leave_out_their_nulls(tmp_path):
    path = save(tmp_path / "a.json", b'{"text": {"0": "A.", "1": "B."}, "title": {"1": "b"}}')
    assert [(d.text, d.title) for d in read(path)] == [("A.", None), ("B.", "b")]


@pytest.mark.parametrize("kind", [list, np.array])
def test_lists_that_pandas_printed_into_cells(tmp_path, kind):
    table = pd.DataFrame([{"sentences": kind(SENTENCES), "extract": kind([0, 2])}])
    [document] = read(save(tmp_path / "a.csv", table.to_csv().encode()))
    assert (list(document.sentences), document.extract) == (SENTENCES, (0, 2))


@pytest.mark.parametrize("cell", ["['a', b, 'c']", "['\\ud83d']", "['\\x']", "['a''b']"])
def test_a_malformed_list_is_a_reject(tmp_path, cell):
    path = save(tmp_path / "a.csv", [{"sentences": cell}])
    assert places(read_all(path)[1]) == [(1, "bad_field")]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r'"The mayor said \"yes\" today."', 'The mayor said "yes" today.'),
        (r'"\"We are ready,\" he said."', '"We are ready," he said.'),
        (r'"A 5\", or more"', 'A 5", or more'),
        ('"Two\nlines, \\"and\\" C:\\\\"', 'Two\nlines, "and" C:\\'),
    ],
)
def test_sparks_backslashes_need_their_flag(tmp_path, cell, text):
    path = save(tmp_path / "a.csv", f"id,text\na,{cell}\nb,In \\\\host\\new\n".encode())
    assert [d.text for d in read(path, backslash_escapes=True)] == [text, r"In \\host\new"]
    assert "--backslash-escapes" in read_all(path)[1][0].message


def test_the_flag_on_a_standard_file_is_named_as_the_cause(tmp_path):
    path = save(tmp_path / "a.csv", [{"text": "In C:, or in D:\\"}])
    assert "leave out --backslash-escapes" in read_all(path, backslash_escapes=True)[1][0].message


def test_nanoseconds_are_kept_with_or_without_pandas(tmp_path):
    moments = pa.array([1_700_000_000_123_456_789, -1, 0, None], pa.timestamp("ns", "UTC"))
    nested = pa.StructArray.from_arrays([pa.ListArray.from_arrays(range(5), moments)], ["at"])
    path = save(tmp_path / "a.parquet", pa.table({"text": ["A."] * 4, "at": moments, "in": nested}))
    program = (
        "import json, sys, structsum\n"
        "class NoPandas:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'pandas': raise ImportError(name)\n"
        "sys.meta_path.insert(0, NoPandas)\n"
        "print(json.dumps([d.kept for d in structsum.read(sys.argv[1], keep_fields=['at', 'in'])]))"
    )
    written = [
        "2023-11-14T22:13:20.123456789+00:00",
        "1969-12-31T23:59:59.999999999+00:00",
        "1970-01-01T00:00:00+00:00",
        None,
    ]
    kept = [{"at": moment, "in": {"at": [moment]}} for moment in written]
    assert json.loads(subprocess.check_output([sys.executable, "-c", program, path])) == kept
    assert [document.kept for document in read(path, keep_fields=["at", "in"])] == kept


@pytest.mark.parametrize("suffix", [*TABLES, ".xlsx", ".txt"])
def test_partition_folders_give_fields(tmp_path, suffix):
    for desk in ("__HIVE_DEFAULT_PARTITION__", "city%2Fnorth"):
        folder = tmp_path / "theme=sport" / "title=no" / f"desk={desk}"
        save(folder / f"a=b{suffix}", [{"text": "A."}])
    documents = read(folder.parent, keep_fields="desk")
    assert [(d.theme, d.title, d.kept) for d in documents] == [
        ("sport", None, {"desk": None}),
        ("sport", None, {"desk": "city/north"}),
    ]


@pytest.mark.parametrize("suffix", TABLES)
def test_a_column_wins_over_a_folder_and_a_folder_may_be_the_id(tmp_path, suffix):
    path = save(tmp_path / "id=7" / "desk=a" / f"a{suffix}", [{"text": "A.", "Desk": "b"}])
    assert [(d.id, d.kept) for d in read(path, keep_fields="desk")] == [
        (f"a{suffix}:1", {"desk": "b"})
    ]
    assert ids(read(path, id_field="id")) == ["7"]
