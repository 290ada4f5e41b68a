"""Tables that could be read in two ways, or that lack a value. None is read wrongly in silence."""

import io

import openpyxl
import pytest
import xlsxwriter

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from tests.support.corpus_files import (
    RECORDS,
    arrow,
    delimited,
    ids,
    places,
    read_all,
    save,
    workbook,
)

FORMULAS = [
    ["id", "text", "desk", "length"],
    ["a", '=UPPER("It rained.")', "arts", 1],
    ["b", "It snowed.", "=C2", 2],
    ["c", "It hailed.", "sport", "=LEN(B4)"],
    [None, None, None, "=LEN(B5)"],
]


def by_openpyxl(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("write", [by_openpyxl, lambda rows: workbook({"Sheet1": rows})])
def test_a_formula_with_no_saved_value_is_a_reject_where_it_is_needed(tmp_path, write):
    path = save(tmp_path / "a.xlsx", write(FORMULAS))
    documents, rejects = read_all(path)
    assert (ids(documents), places(rejects)) == (["b", "c"], [(1, "bad_field")])
    assert "no saved value" in rejects[0].message
    documents, rejects = read_all(path, where="desk!=arts")
    assert (ids(documents), len(rejects)) == (["c"], 2)


def test_a_saved_value_is_read_and_an_error_is_null(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", "desk"])
        for row, (text, desk) in enumerate([("It rained.", "#N/A"), ("#REF!", 7)], 1):
            sheet.write_formula(row, 0, "=IF(D1>0,D1)", None, text)
            sheet.write_formula(row, 1, "=D2", None, desk)
    [document], rejects = read_all(path, keep_fields="desk")
    assert (document.text, document.kept) == ("It rained.", {"desk": None})
    assert places(rejects) == [(2, "no_text")]


@pytest.mark.parametrize(
    "table",
    [
        'id\ttext\na\t"We will go on.\nb\tIt rained.\nc\tThat is all."\n',
        'text\tid\n"We will go on.\ta\r\n\r\nIt rained.\tb\r\nThe pipe is 5"\tc\r\n',
        'id\ttitle\ttext\na\t"Go on\tA.\nb\tRain\tB.\nc\tThe end"\tC.\n',
        'text\n"We will go on.\nIt rained.\nThat is all."\n',
    ],
)
def test_a_quotation_mark_that_may_join_rows_of_a_tsv_stops_the_reading(tmp_path, table):
    path = save(tmp_path / "a.tsv", table.encode())
    with pytest.raises(StructsumError, match=r"a\.tsv: lines 2 to \d .*--literal-quotes"):
        read_all(path)
    assert len(list(read(path, literal_quotes=True))) == 3
    assert len(list(read(path, input_format="csv"))) == 1


@pytest.mark.parametrize("text", ["One.\nTwo.", "One.\n\tTwo.", 'One "1".\nTwo\tthree.'])
def test_a_tsv_that_plainly_quotes_its_cells_is_read(tmp_path, text):
    path = save(tmp_path / "a.tsv", delimited([{"id": "a", "text": text}], "\t"))
    assert [each.text for each in read(path)] == [text]


def test_two_documents_of_one_id_cannot_be_joined_to_references(tmp_path):
    references = save(tmp_path / "r.jsonl", [{"id": 1, "summary": each} for each in "AB"])
    for desk in ("arts", "sport"):
        save(tmp_path / f"in/{desk}.csv", [{"id": 1, "text": f"On {desk}.", "desk": desk}])
    for where in ([], ["desk=arts"]):
        with pytest.raises(StructsumError, match=r"arts\.csv:1 and sport\.csv:1 .* the id '1'"):
            list(read(tmp_path / "in", references=references, where=where))


def test_copies_may_share_a_reference_unless_they_ask_different_questions(tmp_path):
    references = save(tmp_path / "r.jsonl", [{"id": 1, "summary": "A."}])
    path = save(tmp_path / "a.csv", [{"id": 1, "text": "A.", "ask": ask} for ask in ("Who", "Why")])
    assert [each.summaries for each in read(path, references=references)] == [("A.",)] * 2
    with pytest.raises(StructsumError, match="different documents"):
        list(read(path, references=references, query_field="ask"))
    assert len(list(read(path, references=references, query_field="ask", where="ask=Who"))) == 1


def test_an_arrow_stream_that_is_cut_between_batches_is_damaged(tmp_path):
    without_end_mark = arrow(RECORDS[:2])[:-8]
    documents, rejects = read_all(save(tmp_path / "a.arrow", without_end_mark))
    assert (len(documents), places(rejects)) == (2, [(None, "damaged_file")])


@pytest.mark.parametrize(
    ("table", "first"),
    [
        ('id\ttext\na\t"We will go on."\nb\tIt rained.\n', '"We will go on."'),
        ('text\tid\r\n"Well, no."\ta\r\nIt rained, too.\tb\r\n', '"Well, no."'),
        ('text\n"Well, no."\nThe pipe is 5" wide.\n', '"Well, no."'),
        ('"id"\t"text"\na\t"No."\n', "No."),  # as R writes it
        ('id\ttext\na\t"No."\nb\t"It rained."\n', "No."),
        ('id\ttext\na\t"Well, no."\nb\tIt rained.\n', "Well, no."),  # as Excel does
        ('id\ttext\na\t"No."\nb\t"A ""wet"" day."\nc\tIt rained.\n', "No."),
        ('id\ttext\na\t"""No."""\nb\tIt rained.\n', '"No."'),
    ],
)
def test_a_wholly_quoted_cell_keeps_its_marks_in_a_tsv_that_quotes_nothing(tmp_path, table, first):
    assert next(read(save(tmp_path / "a.tsv", table.encode()))).text == first


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_row_of_totals_is_no_document_and_moves_no_other(tmp_path, name):
    rows = [
        ["id", "text", "words"],
        ["a", "Total", 1],
        ["Sport Total", "", "1,204.50"],
        ["Total", "The firm's profits rose.", 4],
        ["b", "", 0],
        ["", "Summe:", 5],
        ["TOTAL", 3, "=SUM(C2:C5)" if name == "a.xlsx" else 5],
    ]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    path = save(tmp_path / name, by_openpyxl(rows) if name == "a.xlsx" else records)
    found = [(each.id, each.source[-1]) for each in read(path, keep_fields="words")]
    assert found == [("a", "1"), ("Total", "3"), ("b", "4")]
