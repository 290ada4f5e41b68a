from datetime import date

import pytest

from structsum.core.errors import StructsumError
from structsum.corpus.reading import read
from tests.support.corpus_files import ids, read_all, save, workbook
from tests.support.document_files import docx, paragraph

NOTES = [["Exported on Monday"]]
MAY = [["id", "text"], ["m", "In May."]]
JUNE = [["id", "text"], ["j", "In June."]]


def test_a_sheet_is_read_as_its_csv_would_be(tmp_path):
    rows = [
        [],
        ["", "Stories, by desk"],
        ["", "ID", "Text", "Summaries", "Day", "Score"],
        ["", 7, "One.\r\nTwo.", "['a', 'b']", date(2026, 1, 2), 4.5],
        [],
        ["", "007", 42, "", "", 3],
    ]
    path = save(tmp_path / "a.xlsx", workbook({"Notes": NOTES, "Empty": [], "Stories": rows}))
    documents = read(path, keep_fields=["day", "score"])
    assert [(d.source, d.id, d.text, d.summaries, d.kept) for d in documents] == [
        ("a.xlsx:1", "7", "One.\r\nTwo.", ("a", "b"), {"day": "2026-01-02", "score": 4.5}),
        ("a.xlsx:2", "007", "42", (), {"day": "", "score": 3}),
    ]


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = save(tmp_path / "a.xlsx", workbook({"May": MAY, "June": JUNE}))
    assert ids(read(path, sheet="june")) == ["j"]
    with pytest.raises(StructsumError, match=r"'May', 'June' could be the sheet.*--sheet"):
        read_all(path)
    with pytest.raises(StructsumError, match=r"no sheet is named 'July' .*'May', 'June'"):
        read_all(path, sheet="July")


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    path = save(tmp_path / "a.xlsx", workbook({"May": MAY, "June": JUNE}, hidden=["June"]))
    assert (ids(read(path)), ids(read(path, sheet="June"))) == (["m"], ["j"])


def test_a_workbook_with_no_text_column_names_its_columns(tmp_path):
    with pytest.raises(StructsumError, match=r"'story', 'n'.*--text-field"):
        read_all(save(tmp_path / "a.xlsx", [{"story": "It rained all day, they said.", "n": 1}]))


@pytest.mark.parametrize("data", [b"id,text\n1,A.", docx(paragraph("A."))], ids=["csv", "docx"])
def test_a_file_that_is_no_workbook_says_so(tmp_path, data):
    [reject] = read_all(save(tmp_path / "a.xlsx", data))[1]
    assert (reject.code, "not an Excel workbook" in reject.message) == ("wrong_format", True)
