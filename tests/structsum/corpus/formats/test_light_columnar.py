"""The reader of structsum-lite, beside pyarrow's."""

from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest

from structsum.corpus.readers import READERS
from tests.support.corpus_files import COLUMNAR, WRITERS, arrow, parquet, places, read_all, save

TYPED = {
    "id": pa.array([7, 8]),
    "text": pa.array(["It rained.", None]).dictionary_encode(),
    "tags": pa.array([["a", None], None]),
    "meta": pa.array([{"desk": "sport", "in": {"n": 1.5}}, None]),
    "counts": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int64())),
    "maps": pa.array([[[("a", 1)]], None], pa.list_(pa.map_(pa.string(), pa.int64()))),
    "at": pa.array([datetime(2026, 1, 2, 3, 4, 5, 6, UTC), None]),
    "day": pa.array([date(2026, 1, 2), None]),
    "price": pa.array([Decimal("1.50"), None]),
    "key": pa.array([UUID(int=5).bytes, None], pa.uuid()),
}


@pytest.fixture
def light(monkeypatch):
    def switch():
        monkeypatch.setattr("structsum.corpus.readers.is_installed", lambda module: False)
        assert READERS["parquet"].load().__name__.endswith("light_columnar")

    return switch


@pytest.mark.parametrize("suffix", COLUMNAR)
def test_it_reads_what_pyarrow_does(tmp_path, light, suffix):
    path = save(tmp_path / f"a{suffix}", pa.table(TYPED))
    kept = [*list(TYPED)[2:], "meta.in.n", "counts.a"]
    documents, rejects = read_all(path, keep_fields=kept)
    assert documents[0].kept["counts.a"] == 1
    light()
    assert read_all(path, keep_fields=kept) == (documents, rejects)


@pytest.mark.parametrize("suffix", COLUMNAR)
def test_a_file_cut_short_is_damage_and_prints_nothing(tmp_path, light, suffix, capfd):
    light()
    whole = WRITERS[suffix]([{"text": f"It rained on day {day}."} for day in range(100)])
    save(tmp_path / "b.jsonl", [{"text": "Sound."}])
    save(tmp_path / f"a{suffix}", whole[:-20])
    documents, rejects = read_all(tmp_path)
    assert documents[-1].text == "Sound."
    assert places(rejects) == [(None, "damaged_file")]
    assert not capfd.readouterr().err


@pytest.mark.parametrize(("name", "write"), [("a.parquet", parquet), ("a.arrow", arrow)])
def test_one_text_many_times_is_stopped(tmp_path, light, name, write):
    light()
    texts = pa.DictionaryArray.from_arrays([0] * 200, ["word " * 200_000])
    settings = {"batch_rows": None} if write is arrow else {}
    _, rejects = read_all(
        save(tmp_path / name, write(pa.table({"text": texts}), **settings)), max_expansion=10
    )
    assert places(rejects)[-1] == (None, "expands_too_far")
