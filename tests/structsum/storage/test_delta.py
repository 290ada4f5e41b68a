"""The tables here are written by delta-rs, and then their logs are edited."""

import json
import uuid
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from structsum.storage import delta
from tests.support.corpus_files import ids, save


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
    live_files = delta.live_files

    def with_a_commit(folder):
        earlier = live_files(folder)
        DeltaTable(table).delete("id = 'c'")  # which moves `d` to a new file
        return live_files(folder) if lands == "before" else earlier

    monkeypatch.setattr(delta, "live_files", with_a_commit)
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
        ({"add": {"path": "file:/elsewhere/a.parquet"}}, "shallow clone"),
        ({"protocol": {"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]}}, "catalogM"),
        ({"protocol": {"minReaderVersion": 4}}, "reader of version 4"),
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


def test_a_feature_that_only_a_checkpoint_names_is_refused(table):
    DeltaTable(table).create_checkpoint()
    [path] = table.glob("_delta_log/*.checkpoint.parquet")
    actions = pq.read_table(path)
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["future"]}
    rows = [row | {"protocol": row["protocol"] and protocol} for row in actions.to_pylist()]
    pq.write_table(pa.Table.from_pylist(rows, actions.schema), path)
    with pytest.raises(StructsumError, match="reader feature future"):
        list(read(table))


@pytest.mark.parametrize("setting", [{}, {"delta.enableDeletionVectors": "true"}])
def test_features_that_change_no_row_are_accepted(tmp_path, setting):
    stories = rows("a").append_column("at", pa.array([datetime(2026, 1, 2)]))  # timestampNtz
    write_deltalake(tmp_path, stories, configuration=setting)
    assert ids(read(tmp_path)) == ["a"]


@pytest.mark.parametrize("form", ["whole", "with a sidecar"])
def test_a_checkpoint_may_be_named_by_a_uuid(table, form):
    DeltaTable(table).create_checkpoint()
    [path] = table.glob("_delta_log/*.checkpoint.parquet")
    stem = path.parent / f"{path.stem}.{uuid.uuid4()}"
    if form == "whole":
        path.rename(f"{stem}.parquet")
    else:
        save(path.parent / "_sidecars/a.parquet", path.read_bytes())
        path.rename(f"{stem}.json").write_text(json.dumps({"sidecar": {"path": "a.parquet"}}))
    for version in range(3):
        commit(table, version).unlink()
    documents = read(table, keep_fields="desk")
    assert [(each.id, each.kept["desk"]) for each in documents] == [
        ("a", "city: north"),
        ("c", "sport"),
        ("d", "sport"),
    ]


def test_partitions_come_from_the_log_whatever_the_folders_are_called(tmp_path):
    write_deltalake(tmp_path, rows("a", desk="sport"), partition_by=["desk"])
    write_deltalake(tmp_path, rows("b", desk="arts"), mode="append")
    write_deltalake(tmp_path, rows("c", desk="arts"), mode="overwrite", predicate="desk = 'arts'")
    for name, random_name in {"desk=sport": "Xq", "desk=arts": "7b"}.items():
        (tmp_path / name).rename(tmp_path / random_name)
        for path in tmp_path.glob("_delta_log/*.json"):
            path.write_text(path.read_text().replace(f"{name}/", f"{random_name}/"))
    assert ids(read(tmp_path, where="desk!=sport")) == ["c"]
    assert [(each.id, each.kept) for each in read(tmp_path / "7b", keep_fields="desk")] == [
        ("c", {"desk": "arts"})
    ]


def test_a_partition_column_may_start_with_an_underscore(tmp_path):
    write_deltalake(tmp_path, rows("a").rename_columns({"desk": "_desk"}), partition_by=["_desk"])
    assert [each.kept for each in read(tmp_path, keep_fields="_desk")] == [{"_desk": "city: north"}]


def test_files_that_only_lie_in_its_folder_are_not_dropped_in_silence(table, tmp_path):
    other = save(tmp_path / "b.jsonl", [{"text": "B."}])
    with pytest.raises(StructsumError, match="does not hold now"):
        read([other, save(table / "exports/a.parquet", [{"text": "A."}])])
