import pytest

from structsum.corpus.reading import read
from tests.support.corpus_files import read_all, save
from tests.support.document_files import docx, line, paragraph, pdf, run, zipped

LONG = "A page may be laid out as a table. " * 8
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def table(*cells):
    row = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
    return f"<w:tbl><w:tr>{row}</w:tr></w:tbl>"


def test_a_word_document_is_its_prose(tmp_path):
    changes = f"<w:del><w:r><w:delText>May</w:delText></w:r></w:del><w:ins>{run('June.')}</w:ins>"
    data = docx(
        paragraph("Bridge report", "Title"),
        paragraph("Findings 2", "toc 1"),
        paragraph("Findings", "heading 1"),
        paragraph("Rust <b> was found.", more='<w:r><w:footnoteReference w:id="1"/></w:r>'),
        paragraph("Work begins in ", more=changes),
        paragraph(more="<w:r><w:rPr><w:vanish/></w:rPr><w:t>Type here.</w:t></w:r>"),
        paragraph("Table 1: Costs", "caption"),
        table("Year", "Cost"),
        table("Note", LONG),
        paragraph("References", "heading 1"),
        paragraph("A. Reed. 1998. Rust and its causes."),
        paragraph("Next steps", "heading 1"),
        footnote="By a diver.",
    )
    [document] = read(save(tmp_path / "a.docx", data))
    assert document.title == "Bridge report"
    assert document.text.split("\n\n") == [
        "Findings",
        "Rust <b> was found.",
        "Work begins in June.",
        "Note",
        LONG.strip(),
        "Next steps",
    ]


def test_a_document_that_is_all_table_is_not_lost(tmp_path):
    [document] = read(save(tmp_path / "a.docx", docx(table("Item 1", "The lock was mended."))))
    assert document.text == "Item 1\n\nThe lock was mended."


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "needs_password", "password"),
        (OLD_OFFICE, "wrong_format", ".doc"),
        (pdf(line("A.", 700)), "wrong_format", "but a PDF"),
        (zipped({"xl/workbook.xml": ""}), "wrong_format", "not a Word document"),
        (docx(paragraph("A."))[:-30], "damaged_file", "cut short"),
        (docx("<w:p>"), "damaged_file", "corrupt"),
        (docx(" " * (40 << 20)), "expands_too_far", "--max-expansion"),
    ],
    ids=["locked", "doc", "pdf", "xlsx", "cut", "bad XML", "bomb"],
)
def test_a_docx_that_cannot_be_read_is_a_reject_that_names_the_cause(tmp_path, data, code, cause):
    documents, [reject] = read_all(save(tmp_path / "a.docx", data))
    assert (documents, reject.code) == ([], code)
    assert cause in reject.message
