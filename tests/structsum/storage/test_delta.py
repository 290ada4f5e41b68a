"""The tables here are written by delta-rs, and then their logs are edited."""

import json

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from structsum.storage import delta
from tests.support.corpus_files import ids


def rows(*names, desk="city: north"):
    return pa.table({"id": names, "text": ["A."] * len(names), "desk": [desk] * len(names)})


def commit(table, version):
    return table / "_delta_log" / f"{version:020}.json"


@pytest.fixture
def table(tmp_path):
    """Versions 0 to 2, after which `a`, `c` and `d` are left."""
    path = tmp_path / "stories"
    write_deltalake(path, rows("a", "b"), partition_by=["desk"])
    write_deltalake(path, rows("c", "d", desk="sport"), mode="append")
    DeltaTable(path).delete("id = 'b'")
    return path


def test_deleted_rows_are_not_read_however_the_table_is_named(table):
    for path in (table, table.parent, table / "*" / "*.parquet"):
        assert ids(read(path)) == ["a", "c", "d"]
    [document] = read(next(table.glob("desk=city*")), keep_fields="desk")
    assert (document.id, document.kept) == ("a", {"desk": "city: north"})


@pytest.mark.parametrize(
    ("lands", "expected"), [("before", ["a", "d"]), ("after", ["a", "c", "d"])]
)
def test_a_commit_beside_the_reading_of_the_log_loses_no_row(table, monkeypatch, lands, expected):
    live_paths = delta.live_paths

    def with_a_commit(folder):
        earlier = live_paths(folder)
        DeltaTable(table).delete("id = 'c'")  # which moves `d` to a new file
        return live_paths(folder) if lands == "before" else earlier

    monkeypatch.setattr(delta, "live_paths", with_a_commit)
    assert ids(read(table)) == expected


def test_a_checkpoint_stands_for_the_commits_before_it(table):
    DeltaTable(table).create_checkpoint()
    DeltaTable(table).delete("id = 'c'")
    commit(table, 0).unlink()
    assert ids(read(table)) == ["a", "d"]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"add": {"path": "a.parquet", "deletionVector": {"cardinality": 1}}}, "deletion vectors"),
        ({"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, "column mapping"),
        ({"add": {"path": "/elsewhere/a.parquet"}}, "shallow clone"),
        ({"add": {"path": "a.parquet"}}, "a.parquet, which is not there"),
        ({"add": 7}, "damaged"),
    ],
)
def test_a_table_that_needs_more_is_refused_by_name(table, action, cause):
    commit(table, 3).write_text(json.dumps(action))
    with pytest.raises(StructsumError, match=f"Delta table .*stories: .*{cause}"):
        list(read(table))


def test_a_gap_in_the_log_is_refused(table):
    commit(table, 1).unlink()
    with pytest.raises(StructsumError, match="version 1 is missing"):
        list(read(table))
