"""`--where`, with values as users type them and as each format stores them."""

import logging
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.reading import read
from tests.support.corpus_files import ids, parquet, read_all, save

TABLE = pd.DataFrame(
    {
        "id": list("abcd"),
        "text": "A text.",
        "Desk": ["sport", "café", None, "a=b"],
        "year": [2025, 2026, None, 2026],
        "share": [0.1, 1.5, 2.0, -3.0],
        "final": [True, False, True, False],
        "code": ["007", "7", "1.10", "1.1"],
    }
)
SAVERS = {
    "a.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "a.csv": lambda path: TABLE.to_csv(path, index=False),
    "a.parquet": TABLE.to_parquet,
    "a.xlsx": lambda path: TABLE.to_excel(path, index=False, engine="xlsxwriter"),
}
CHOSEN = [
    ("desk=sport", "a"),
    (" desk = cafe\u0301 ", "b"),
    ("desk=a=b", "d"),
    (["desk=sport", "DESK=café"], "ab"),
    (["desk!=sport", "desk!=café"], "cd"),
    (["year=2026", "desk!=café"], "d"),
    ("desk=", "c"),
    ("year!=NULL", "abd"),
    ("year=2026.0", "bd"),
    (["share=0.1", "share=2", "share=-3"], "acd"),
    ("final=true", "ac"),
    ("code=007", "a"),
    (["code=7", "code=1.1", "code!=1.10"], "bd"),
    ({"desk": ["sport", None], "final": True}, "ac"),
    ({"year": 2026, "share": {1.5}}, "b"),
    ({}, "abcd"),
]


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_rows(tmp_path, name):
    SAVERS[name](tmp_path / name)
    for where, expected in CHOSEN:
        assert ids(read(tmp_path, where=where)) == list(expected), where


def test_nested_fields_lists_dates_and_decimals(tmp_path):
    rows = [
        {"meta": {"tags": ["x", "y"]}, "day": date(2026, 1, 2), "price": Decimal("1.50")},
        {"meta": {"tags": []}, "day": date(2026, 1, 3), "price": Decimal("2.00")},
        {"meta": None, "day": None, "price": None},
    ]
    rows = [row | {"id": n, "text": "A."} for n, row in enumerate(rows)]
    path = save(tmp_path / "a.parquet", parquet(rows))
    assert ids(read(path, where={"meta": {"tags": "y"}})) == ["0"]
    assert ids(read(path, where="meta.tags=null")) == ["1", "2"]
    assert ids(read(path, where={"day": date(2026, 1, 3)})) == ["1"]
    assert ids(read(path, where="price=1.5")) == ["0"]


def test_partition_folders_are_fields(tmp_path):
    for folder in ("desk=arts", "desk=sport", "desk=__HIVE_DEFAULT_PARTITION__"):
        save(tmp_path / folder / "a.parquet", [{"text": folder}])
        save(tmp_path / folder / "b.txt", folder.encode())
    assert [each.text for each in read(tmp_path, where="desk=sport")] == ["desk=sport"] * 2
    assert len(list(read(tmp_path, where="desk!=null"))) == 4


def test_a_row_that_is_passed_over_is_counted_and_is_no_reject(tmp_path, caplog):
    lines = b'{"kind": "photo"}\n{"kind": "story", "text": "A."}\n{"text": 7}\nnot JSON\n'
    with caplog.at_level(logging.INFO):
        documents, rejects = read_all(save(tmp_path / "a.jsonl", lines), where="kind=story")
    assert (ids(documents), [reject.row for reject in rejects]) == (["a.jsonl:2"], [4])
    assert "--where passed over 2 rows" in caplog.text


def test_references_are_not_filtered_and_none_goes_amiss(tmp_path, caplog):
    SAVERS["a.csv"](tmp_path / "a.csv")
    references = save(tmp_path / "r.jsonl", [{"id": id, "summary": id} for id in "abcd"])
    [document] = read(tmp_path / "a.csv", references=references, where="desk=sport")
    assert document.summaries == ("a",)
    assert "found no document" not in caplog.text


@pytest.mark.parametrize("name", SAVERS)
def test_an_unknown_field_and_conditions_that_nothing_meets_are_errors(tmp_path, name):
    SAVERS[name](tmp_path / name)
    with pytest.raises(StructsumError, match=r"no record has a field 'dsk'.*correct --where"):
        next(read(tmp_path, where="dsk!=sport"))
    with pytest.raises(StructsumError, match="no document that meets --where desk=Sport in"):
        next(read(tmp_path, where="desk=Sport"))


@pytest.mark.parametrize("where", ["desk", "=sport", "!=sport", "year>3", {"desk": []}, [3], len])
def test_what_is_no_condition_is_a_wrong_call(tmp_path, where):
    with pytest.raises(UsageError, match="where"):
        read(save(tmp_path / "a.txt", b"A."), where=where)
