"""Folders with dead files are refused by name. The Iceberg table is written by pyiceberg."""

import shutil
import uuid

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from structsum.storage.files import write_bytes
from tests.support.corpus_files import RECORDS, WRITERS, ids, read_all, save

STORIES = pa.table({"id": ["a", "b"], "text": ["A.", "B."], "desk": ["arts", "arts"]})


@pytest.fixture(scope="module")
def iceberg(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("warehouse")
    catalog = SqlCatalog("local", uri="sqlite:///:memory:", warehouse=warehouse.as_uri())
    catalog.create_namespace("news")
    table = catalog.create_table("news.stories", STORIES.schema)
    table.append(STORIES)
    table.delete("id = 'b'")
    catalog.close()
    return warehouse / "news/stories"


@pytest.mark.parametrize("given", ["..", "", "data", "data/*.parquet", "metadata"])
def test_an_iceberg_table_is_refused_however_it_is_named(iceberg, given):
    with pytest.raises(StructsumError, match="stories: it is an Iceberg table"):
        read(iceberg / given)


def test_an_iceberg_table_in_an_archive_is_refused(iceberg, tmp_path):
    documents, [reject] = read_all(shutil.make_archive(tmp_path / "a", "zip", iceberg.parent))
    assert documents == []
    assert "holds an Iceberg table" in reject.message


@pytest.mark.parametrize("place", ["disk", "store"])
@pytest.mark.parametrize(
    ("mark", "name", "kind"),
    [
        (".hoodie/hoodie.properties", "f1-0_0-1-1_20261224.parquet", "a Hudi table"),
        ("_spark_metadata/0", "part-00000-a.c000.snappy.parquet", "a Spark stream"),
        ("_spark_metadata/0", "part-00000-a.c000.json", "a Spark stream"),
    ],
)
def test_hudi_and_spark_streams_are_refused_from_any_depth(tmp_path, place, mark, name, kind):
    top = f"{tmp_path}/t" if place == "disk" else f"memory://{uuid.uuid4().hex}/t"
    write_bytes(f"{top}/{mark}", b"v1")
    write_bytes(f"{top}/2026/12/{name}", WRITERS[name[name.rindex(".") :]](RECORDS))
    for given in ("", "2026/12", f"2026/12/{name}"):
        with pytest.raises(StructsumError, match=f"/t: it is .*{kind}"):
            read(f"{top}/{given}")


def test_folders_that_are_only_called_data_and_metadata_are_read(tmp_path):
    save(tmp_path / "data/a.parquet", RECORDS[:1])
    save(tmp_path / "metadata/a.metadata.json", RECORDS[2:])
    assert ids(read(tmp_path)) == ["007", "x"]


def test_a_delta_table_that_also_keeps_hudi_s_log_is_read_by_its_own(tmp_path):
    write_deltalake(tmp_path, STORIES)
    save(tmp_path / ".hoodie/hoodie.properties", b"")
    assert ids(read(tmp_path)) == ["a", "b"]


def test_a_link_into_a_table_does_not_hide_it(tmp_path, iceberg):
    (tmp_path / "latest").symlink_to(iceberg / "data")
    with pytest.raises(StructsumError, match="Iceberg"):
        read(tmp_path / "latest")
    write_deltalake(tmp_path / "t", STORIES, partition_by=["desk"])
    write_deltalake(tmp_path / "t", STORIES.slice(1), mode="overwrite")
    (tmp_path / "arts").symlink_to(tmp_path / "t/desk=arts")
    assert ids(read(tmp_path / "arts", where="desk=arts")) == ["b"]
