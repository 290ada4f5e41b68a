"""Which field is which, and what becomes of its value."""

import json
import logging
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from structsum.core.errors import StructsumError, UsageError
from structsum.corpus.reading import read
from tests.support.corpus_files import (
    COLUMNAR,
    RECORDS,
    TABLES,
    arrow,
    ids,
    parquet,
    places,
    read_all,
    save,
)


def read_one(tmp_path, record, name="a.jsonl", **options):
    [document] = read(save(tmp_path / name, [record]), **options)
    return document


@pytest.mark.parametrize(
    ("value", "expected"), [(7, "7"), (7.0, "7"), (10**25 + 1, str(10**25 + 1))]
)
def test_an_id_is_a_string(tmp_path, value, expected):
    assert read_one(tmp_path, {"id": value, "text": "A."}).id == expected


def test_with_no_id_field_the_source_is_the_id_and_the_log_says_so_once(tmp_path, caplog):
    for name in ("a.jsonl", "day/b.csv"):
        save(tmp_path / name, [{"Body": "A.", "abstract": "a"}] * 2)
    with caplog.at_level(logging.INFO):
        assert ids(read(tmp_path)) == ["a.jsonl:1", "a.jsonl:2", "day/b.csv:1", "day/b.csv:2"]
    assert caplog.text.count("move when rows do") == 1
    assert caplog.text.count("text = Body, summary = abstract") == 1


def test_a_field_of_our_own_name_wins_over_the_other_usual_ones(tmp_path):
    assert read_one(tmp_path, {"body": "no", "content": "no", "Text": "yes"}).text == "yes"


def test_sentences_win_over_text_unless_the_text_was_named(tmp_path):
    record = {"text": "T.", "sentences": ["A.", "B."], "extract": [1, 1]}
    document = read_one(tmp_path, record)
    assert (document.text, document.sentences, document.extract) == ("A.\nB.", ("A.", "B."), (1,))
    document = read_one(tmp_path, record, text_field="text")
    assert (document.text, document.sentences, document.extract) == ("T.", None, None)


def test_a_named_field_has_no_second_role_and_none_turns_one_off(tmp_path):
    record = {"abstract": "A.", "title": {"rendered": "T"}}
    document = read_one(tmp_path, record, text_field="abstract", title_field="none")
    assert (document.text, document.summaries, document.title) == ("A.", (), None)


@pytest.mark.parametrize("suffix", TABLES)
@pytest.mark.parametrize(
    ("record", "options", "message"),
    [
        ({"story": "A.", "n": 1}, {}, "no field holds the text .*'story', 'n'.*--text-field"),
        ({"body": "A.", "content": "B."}, {}, "'body', 'content' could be the text.*--text-field"),
        ({"text": "A.", "summary": "a", "abstract": "b"}, {}, "--summary-field"),
        ({"text": "A."}, {"text_field": "txet"}, "'txet'.*'text'.*--text-field"),
        ({"text": "A."}, {"id_field": "key"}, "'key'.*--id-field"),
        ({"text": "A."}, {"summary_field": "gist"}, "'gist'.*--summary-field"),
        ({"text": "A."}, {"keep_fields": ["url"]}, "'url'.*--keep-fields"),
    ],
)
def test_a_wrong_column_is_an_error_and_not_a_heap_of_rejects(
    tmp_path, suffix, record, options, message
):
    with pytest.raises(StructsumError, match=message):
        read_all(save(tmp_path / f"a{suffix}", [record] * 3), **options)


def test_a_named_field_may_be_rare(tmp_path):
    path = save(tmp_path / "a.jsonl", [{"text": "A."}] * 99 + [{"text": "B.", "gist": "b"}])
    assert ids(read(path, summary_field="gist", labelled_only=True)) == ["a.jsonl:100"]


def test_field_flags_leave_text_files_alone(tmp_path):
    save(tmp_path / "a.txt", b"A.")
    save(tmp_path / "b.jsonl", [{"key": "b", "story": "B."}])
    assert [d.text for d in read(tmp_path, text_field="story", id_field="key")] == ["A.", "B."]


def test_a_list_of_summaries_is_alternatives_or_the_sentences_of_one(tmp_path):
    record = {"text": "A.", "summaries": ["One.", " ", "Two."]}
    assert read_one(tmp_path, record).summaries == ("One.", "Two.")
    assert read_one(tmp_path, record, summary_list="sentences").summaries == ("One.\nTwo.",)


def test_csv_cells_hold_lists_as_json(tmp_path):
    good = {"sentences": '["A.", "B."]', "extract": "[1]", "summary": "[sic] b"}
    path = save(
        tmp_path / "a.csv", [good, good | {"extract": ""}, good | {"summary": "['a' ... 'b']"}]
    )
    documents, rejects = read_all(path)
    assert [(d.sentences, d.extract, d.summaries) for d in documents] == [
        (("A.", "B."), (1,), ("[sic] b",)),
        (("A.", "B."), None, ("[sic] b",)),
    ]
    assert places(rejects) == [(3, "bad_field")]


def test_two_columns_of_one_name_are_refused(tmp_path):
    for path in (
        save(tmp_path / "a.csv", b"text,text\nA.,B.\n"),
        save(tmp_path / "a.arrow", arrow(pa.table([["A."], ["B."]], names=["text", "text"]))),
    ):
        with pytest.raises(StructsumError, match="two columns are named 'text'"):
            read_all(path)


@pytest.mark.parametrize("suffix", COLUMNAR)
def test_typed_columns_come_out_fit_for_json(tmp_path, suffix):
    table = pa.table(
        {
            "id": [Decimal(12)],
            "text": ["é.".encode()],
            "theme": pa.array(["sport"]).dictionary_encode(),
            "title": [float("nan")],
            "at": [datetime(2026, 1, 2, 3, 4)],
            "meta": [{"days": [date(2026, 1, 2)], "raw": b"\xff", "score": float("inf")}],
            "tags": pa.array([[("desk", "city")]], pa.map_(pa.string(), pa.string())),
        }
    )
    kept = {
        "at": "2026-01-02T03:04:00",
        "meta": {"days": ["2026-01-02"], "raw": "/w==", "score": None},
        "meta.raw": "/w==",
        "tags.desk": "city",
    }
    [document] = read(save(tmp_path / f"a{suffix}", table), keep_fields=list(kept))
    assert (document.id, document.text, document.theme, document.title) == (
        "12",
        "é.",
        "sport",
        None,
    )
    assert json.loads(json.dumps(document.kept, allow_nan=False)) == kept


def test_only_the_needed_parquet_columns_are_read(tmp_path):
    records = [{"payload": {"body": "A.", "raw": "x" * 50}, "vector": [0.5] * 9}]
    path = save(tmp_path / "a.parquet", parquet(records))
    data = bytearray(path.read_bytes())
    for index in (1, 2):
        column = pq.read_metadata(path).row_group(0).column(index)
        start, size = column.dictionary_page_offset, column.total_compressed_size
        data[start : start + size] = b"\xff" * size
    save(path, bytes(data))
    assert next(read(path, text_field="payload.body")).text == "A."
    with pytest.raises(StructsumError, match="corrupt"):
        next(read(path, text_field="payload.raw"))


def test_a_folder_that_hugging_face_datasets_saved(tmp_path):
    for name in ("train/data-00000-of-00001.arrow", "train/cache-1f2e.arrow"):
        save(tmp_path / name, RECORDS)
    for name in ("dataset_dict.json", "train/dataset_info.json", "train/state.json"):
        save(tmp_path / name, b"{}")
    assert ids(read(tmp_path)) == ["007", "1e3", "x"]


def test_a_json_file_may_hold_one_record(tmp_path):
    path = save(tmp_path / "a.json", json.dumps(RECORDS[0], indent=2).encode())
    assert ids(read(path)) == ["007"]


@pytest.mark.parametrize(
    "options",
    [
        {"text_column": "a"},
        {"encoding": "klingon"},
        {"input_format": "xls"},
        {"summary_list": "x"},
        {"max_depth": 0},
    ],
)
def test_a_wrong_option_is_refused_at_the_call(tmp_path, options):
    with pytest.raises(UsageError):
        read(save(tmp_path / "a.jsonl", RECORDS), **options)


def test_only_the_notes_beside_a_saved_dataset_are_passed_over(tmp_path):
    save(tmp_path / "saved/dataset_info.json", b"{}")
    save(tmp_path / "by/state.json", RECORDS)
    assert ids(read(tmp_path)) == ["007", "1e3", "x"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_row_whose_cell_says_article_is_not_the_header(tmp_path, suffix):
    rows = [
        {"id": str(number), "type": kind, "story": "The river rose, they said."}
        for number, kind in enumerate(["article", "video", "article"])
    ]
    path = save(tmp_path / f"a{suffix}", rows)
    with pytest.raises(StructsumError, match=r"'id', 'type', 'story'.*--text-field"):
        read_all(path)
    assert ids(read(path, text_field="story")) == ["0", "1", "2"]


@pytest.mark.parametrize("options", [{"where": "desk!=sport"}, {"keep_fields": ["desk"]}])
def test_a_repeated_column_is_refused_wherever_it_is_needed(tmp_path, options):
    path = save(tmp_path / "a.csv", b"id,desk,text,desk\n1,sport,It rained.,news\n")
    assert ids(read(path)) == ["1"]
    with pytest.raises(StructsumError, match="two columns are named 'desk'"):
        list(read(path, **options))
