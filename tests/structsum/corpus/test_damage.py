"""Damage is contained: a bad row costs itself, and a bad file costs what is left of it."""

import csv
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from tests.support.corpus_files import (
    COMPRESS,
    DELIMITED,
    RECORDS,
    TABLES,
    WRITERS,
    delimited,
    ids,
    json_lines,
    parquet,
    places,
    read_all,
    save,
)
from tests.support.document_files import zipped
from tests.support.message_files import ALL_WRITERS

MANY = [{"id": str(n), "text": f"Item {random.Random(n).random()} is here."} for n in range(3000)]


@pytest.mark.parametrize(
    ("line", "code", "identity"),
    [
        (b'{"id": "b", "text": "secret', "bad_json", None),
        (b'["secret"]', "bad_json", None),
        (b'{"id": "b", "text": "secret \\ud83d", "score": NaN}', "bad_json", None),
        (b'{"id": "b", "text": NaN}', "no_text", "b"),
        (b'{"id": "b", "text": "secret \\ud83d"}', "bad_json", None),
        (b'{"id": "b", "text": "secret \xff"}', "bad_encoding", None),
        (b"\0" * 100, "bad_encoding", None),
        (b'{"id": null, "text": "secret"}', "bad_id", None),
        (b'{"id": 1.5, "text": "secret"}', "bad_id", None),
        (b'{"id": true, "text": "secret"}', "bad_id", None),
        (b'{"id": "b", "story": "secret"}', "missing_field", "b"),
        (b'{"id": "b", "body": "secret", "content": "secret"}', "ambiguous_field", None),
        (b'{"id": "b", "text": null}', "no_text", "b"),
        (b'{"id": "b", "text": ["secret"]}', "bad_field", "b"),
        (b'{"id": "b", "sentences": ["secret", null]}', "bad_field", "b"),
        (b'{"id": "b", "text": "secret", "summaries": {"a": "secret"}}', "bad_field", "b"),
        (b'{"id": "b", "text": "secret", "extract": [0]}', "bad_extract", "b"),
        (b'{"id": "b", "sentences": ["secret"], "extract": [1]}', "bad_extract", "b"),
        (b'{"id": "b", "sentences": ["secret"], "extract": [-1]}', "bad_extract", "b"),
        (b'{"id": "b", "sentences": ["a", "b", "c"], "extract": [0, 1, 0]}', "bad_extract", "b"),
    ],
)
def test_a_bad_line_is_one_reject_without_its_text(tmp_path, line, code, identity):
    path = save(
        tmp_path / "a.jsonl", json_lines(RECORDS[:1]) + line + b"\n" + json_lines(RECORDS[2:])
    )
    documents, [reject] = read_all(path)
    assert ids(documents) == ["007", "x"]
    assert (reject.id, reject.file, reject.row, reject.code) == (identity, str(path), 2, code)
    assert "secret" not in reject.message
    with pytest.raises(StructsumError, match=r"a\.jsonl, row 2: "):
        list(read(path))


@pytest.mark.parametrize(
    ("row", "code"),
    [
        (b"b,one, two", "bad_csv"),
        (b"b", "bad_csv"),
        (b'b,"said "no" twice"', "bad_csv"),
        (b",one", "bad_id"),
        (b'b,"one\ntwo \xff"', "bad_encoding"),
    ],
)
def test_a_bad_csv_row_is_one_reject(tmp_path, row, code):
    documents, rejects = read_all(save(tmp_path / "a.csv", b"id,text\na,A.\n" + row + b"\nc,C.\n"))
    assert [d.source for d in documents] == ["a.csv:1", "a.csv:3"]
    assert places(rejects) == [(2, code)]


def test_an_open_quote_never_turns_parts_of_a_cell_into_documents(tmp_path):
    path = save(tmp_path / "a.csv", b'id,text\na,A.\nb,"She said "no" and\nleft, smiling."\n')
    documents, rejects = read_all(path)
    assert (ids(documents), places(rejects)) == (["a"], [(None, "damaged_file")])


def test_a_tsv_with_no_quoting_needs_its_flag(tmp_path):
    path = save(tmp_path / "a.tsv", b'id\ttext\na\t"No," she said.\n')
    assert "--literal-quotes" in read_all(path)[1][0].message
    assert next(read(path, literal_quotes=True)).text == '"No," she said.'


def test_a_bad_element_of_an_array_is_one_reject(tmp_path):
    path = save(tmp_path / "a.json", b'[{"text": "A."}, 7, {"text": "\xff"}, {"text": "D."}]')
    documents, rejects = read_all(path)
    assert ids(documents) == ["a.json:1", "a.json:4"]
    assert places(rejects) == [(2, "bad_json"), (3, "bad_encoding")]


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.json.gz", "a.json", "a.arrow"])
def test_the_rows_before_a_cut_are_read_and_so_is_the_next_file(tmp_path, name):
    data = WRITERS["." + name.split(".")[1]](MANY)
    data = COMPRESS[".gz"](data) if name.endswith(".gz") else data
    save(tmp_path / name, data[: len(data) // 2 + 1])
    save(tmp_path / "b.jsonl", RECORDS)

    documents, rejects = read_all(tmp_path)

    assert len(documents) > 1000
    assert ids(documents) == [r["id"] for r in MANY[: len(documents) - 3] + RECORDS]
    assert places(rejects) == [(None, "damaged_file")]
    assert rejects[0].file == str(tmp_path / name)


@pytest.mark.parametrize(
    "ending",
    [".jsonl.gz", ".jsonl.zst", ".jsonl.bz2", ".jsonl.xz", ".txt.gz", ".parquet", ".feather"],
)
def test_a_cut_at_any_length_is_noticed(tmp_path, ending):
    suffix, _, compression = ending[1:].partition(".")
    data = WRITERS["." + suffix](RECORDS)
    data = COMPRESS["." + compression](data) if compression else data
    for length in [*range(0, len(data), len(data) // 40), len(data) - 1]:
        _, rejects = read_all(save(tmp_path / f"a{ending}", data[:length]))
        assert places(rejects) == [(None, "damaged_file")], length


@pytest.mark.parametrize("suffix", [".pdf", ".docx", ".pptx", ".xlsx", ".zip"])
def test_a_cut_document_or_archive_is_noticed(tmp_path, suffix):
    data = (
        zipped({"a.jsonl": json_lines(RECORDS)})
        if suffix == ".zip"
        else ALL_WRITERS[suffix](RECORDS)
    )
    for length in [*range(5, len(data) - 2, len(data) // 40), len(data) - 2]:
        documents, rejects = read_all(save(tmp_path / f"a{suffix}", data[:length]))
        assert (documents, places(rejects)) == ([], [(None, "damaged_file")]), length


@pytest.mark.parametrize("compression", COMPRESS)
def test_a_damaged_second_stream_is_not_taken_for_the_end(tmp_path, compression):
    stream = COMPRESS[compression](json_lines(RECORDS))
    _, rejects = read_all(save(tmp_path / f"a.jsonl{compression}", stream + b"?" + stream[1:]))
    assert places(rejects) == [(None, "damaged_file")]


def test_a_corrupt_row_group_costs_only_itself(tmp_path):
    path = save(
        tmp_path / "a.parquet", parquet(MANY, row_group_size=1000, write_page_checksum=True)
    )
    data = bytearray(path.read_bytes())
    data[pq.read_metadata(path).row_group(1).column(1).dictionary_page_offset + 500] ^= 1
    documents, [reject] = read_all(save(path, bytes(data)))
    assert ids(documents) == [r["id"] for r in MANY[:1000] + MANY[2000:]]
    assert documents[-1].source == "a.parquet:3000"
    assert (reject.row, reject.code) == (None, "damaged_file")
    assert "rows 1001 to 2000" in reject.message


def test_a_value_that_python_cannot_hold_is_one_reject(tmp_path):
    table = pa.table({"text": ["A.", "B."], "day": pa.array([2**31 - 1, 0], pa.date32())})
    documents, rejects = read_all(save(tmp_path / "a.parquet", table), keep_fields=["day"])
    assert [d.kept for d in documents] == [{"day": "1970-01-01"}]
    assert places(rejects) == [(1, "bad_field")]


def test_no_file_in_a_folder_is_passed_over_in_silence(tmp_path):
    save(tmp_path / "a.txt", b"A.")
    save(tmp_path / "b.odt", b"PK")
    (tmp_path / "c.txt").symlink_to(tmp_path / "gone")
    save(tmp_path / "d.csv", b"price,colour\n1,red\n")
    save(tmp_path / "part-00000", b"{}")
    documents, rejects = read_all(tmp_path)
    assert ids(documents) == ["a.txt:1"]
    assert places(rejects) == [
        (None, code)
        for code in ("unknown_format", "unreadable_file", "missing_field", "unknown_format")
    ]


@pytest.mark.parametrize(
    ("name", "data"), [("a.jsonl", b""), ("a.json", b"[]"), ("a.csv", b"text\n")]
)
def test_nothing_to_read_is_an_error(tmp_path, name, data):
    with pytest.raises(StructsumError, match="there is no document in"):
        read_all(save(tmp_path / name, data))


def mangled(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        other = chance.randrange(len(data) + 1)
        noise = chance.choice(
            [
                b"",
                b"\0" * 8,
                b"\xff" * 4,
                b'"',
                b"\n",
                chance.randbytes(1),
                data[other : other + 30],
            ]
        )
        data[at : at + chance.choice([0, len(noise), len(noise), 10, len(data)])] = noise
    return bytes(data)


@pytest.mark.parametrize("compression", ["", *COMPRESS, ".zip"])
@pytest.mark.parametrize("suffix", ALL_WRITERS)
def test_any_damage_gives_documents_rejects_or_one_line(tmp_path, suffix, compression):
    chance = random.Random(suffix + compression)
    pack = COMPRESS | {"": bytes, ".zip": lambda data: zipped({f"a{suffix}": data})}
    data = pack[compression](ALL_WRITERS[suffix](RECORDS))
    for _ in range(15 if compression else 150):
        path = save(tmp_path / f"a{suffix}{compression}", mangled(data, chance))
        try:
            documents, rejects = read_all(path)
        except StructsumError as error:
            documents, rejects = [], [error]
        assert documents or rejects
        assert all(len(str(reject).splitlines()) == 1 for reject in rejects)
        json.dumps([vars(document) for document in documents], ensure_ascii=False).encode()


@pytest.mark.parametrize("suffix", TABLES)
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    texts=st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1, max_size=4)
)
def test_any_text_comes_back_as_it_was(tmp_path_factory, suffix, texts):
    records = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    # Python's own writer would leave a bare carriage return unquoted.
    data = delimited(records, quoting=csv.QUOTE_ALL) if suffix in DELIMITED else records
    path = save(tmp_path_factory.mktemp("any") / f"a{suffix}", data)
    assert [document.text for document in read(path)] == texts
