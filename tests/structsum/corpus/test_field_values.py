"""`--where`, `--group-by` and `--report-by` agree on what a value is, in every format."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from pipelines.grouping import Grouping
from structsum.corpus.reading import read
from structsum.evaluation.groups import group_of
from tests.support.corpus_files import ids, parquet, places, read_all, save

TABLE = pd.DataFrame(
    {
        "id": list("abc"),
        "text": "A text.",
        "tags": [["x", "private"], ["x"], []],
        "day": pd.to_datetime(["2026-12-24 00:00", "2026-12-25 09:30", None]),
    }
)
SAVERS = {
    "a.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True, date_format="iso"),
    "a.csv": lambda path: TABLE.to_csv(path, index=False),
    "numpy.csv": lambda path: TABLE.assign(tags=TABLE.tags.map(np.array)).to_csv(path),
    "a.parquet": TABLE.to_parquet,
    "utc.parquet": TABLE.assign(day=TABLE.day.dt.tz_localize("UTC")).to_parquet,
    "a.xlsx": lambda path: TABLE.to_excel(path, index=False, engine="xlsxwriter"),
}
CHOSEN = [
    ("tags!=private", "bc"),
    ("tags=x", "ab"),
    ("tags=null", "c"),
    ("day!=2026-12-24", "bc"),
    ({"day": date(2026, 12, 24)}, "a"),
    ("day=2026-12-25 09:30", "b"),
    ("day=2026-12-25T10:30:00+01:00", "b"),
]


def column(tmp_path, cells):
    return save(tmp_path / "a.csv", [{"text": "A.", "key": cell} for cell in cells])


@pytest.mark.parametrize("name", SAVERS)
def test_lists_and_times_are_the_same_in_every_format(tmp_path, name):
    SAVERS[name](tmp_path / name)
    for where, expected in CHOSEN:
        assert ids(read(tmp_path, where=where)) == list(expected), where
    documents = list(read(tmp_path, keep_fields=["tags", "day"]))
    assert list(map(Grouping("day").name_of, documents)) == [
        "2026-12-24",
        "2026-12-25T09:30:00",
        None,
    ]
    assert list(map(Grouping("tags").name_of, documents)) == [None] * 3


def test_any_printed_list_has_its_items(tmp_path):
    hidden = ['["x", "private"]', "['private', None]", "('private',)", "{'x', 'private'}"]
    path = column(tmp_path, [*hidden, '["x, private"]', "privately", "['x' ... 'y']"])
    documents, rejects = read_all(path, where="key!=private")
    assert ids(documents) == ["a.csv:5", "a.csv:6"]
    assert places(rejects) == [(7, "bad_field")]  # what was left out may be the word


@pytest.mark.parametrize(
    ("name", "alike", "other"),
    [
        ("7", ["7", "7.0", "7 ", "7.00"], "007"),
        ("café", ["café", " cafe\u0301"], "Café"),
        ("true", ["TRUE", "True"], "yes"),
        ("2026-12-24", ["2026-12-24 00:00:00", "2026-12-24T00:00:00.000Z"], "2026-12-24 00:01"),
    ],
)
def test_the_rows_of_a_group_are_those_that_where_chooses(tmp_path, name, alike, other):
    path = column(tmp_path, [*alike, other])
    documents = list(read(path, keep_fields="key"))
    chosen = ids(read(path, where={"key": name}))
    assert chosen == ids(documents[:-1])
    assert chosen == [each.id for each in documents if Grouping("key").name_of(each) == name]
    assert chosen == [each.id for each in documents if group_of(each, "key") == name]


def test_a_date_as_a_spreadsheet_saves_it_does_not_slip_past_a_condition(tmp_path):
    days = ["12/24/2026", "24.12.26 00:00", "2026/12/24", "24-Dec-2026", "Dec 24, 2026"]
    path = column(tmp_path, [*days, "2026-12-25"])
    documents, rejects = read_all(path, where="key!=2026-12-24")
    assert (ids(documents), len(rejects)) == (["a.csv:6"], len(days))
    assert ids(read(path, where="key=12/24/2026")) == ["a.csv:1"]


@pytest.mark.parametrize(
    ("value", "doubtful", "other"),
    [
        ("private", ["x, private", "private;x", "x|private", "[private]", "{x,private}"], "x, y"),
        ("1.5", ["1.50", "+1.5", "15e-1", '["1.50"]', "2; 1.50"], "1.55"),
    ],
)
def test_a_text_that_may_be_a_list_or_a_number_is_a_reject_where_that_decides(
    tmp_path, value, doubtful, other
):
    path = column(tmp_path, [value, other, *doubtful])
    rejected = [(row, "bad_field") for row, _ in enumerate(doubtful, 3)]
    for where, chosen in ((f"key={value}", "a.csv:1"), (f"key!={value}", "a.csv:2")):
        documents, rejects = read_all(path, where=where)
        assert (ids(documents), places(rejects)) == ([chosen], rejected)
    named = [f"key={value}", *(f"key={each}" for each in doubtful)]
    assert len(list(read(path, where=named))) == len(named)


def test_spark_s_times_keep_their_year(tmp_path):
    rows = [{"text": "A.", "until": at} for at in (datetime(9999, 12, 31), datetime(1, 1, 1))]
    path = save(
        tmp_path / "a.parquet",
        parquet(rows, use_deprecated_int96_timestamps=True, store_schema=False),
    )
    kept = [each.kept["until"] for each in read(path, keep_fields="until")]
    assert kept == ["9999-12-31T00:00:00", "0001-01-01T00:00:00"]
