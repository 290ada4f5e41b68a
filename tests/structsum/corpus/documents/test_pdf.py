"""The PDFs that are refused, or read in part."""

import pytest

from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read
from structsum.corpus.single import read_document
from structsum.features.featurizer import featurize
from structsum.runs.settings import Settings
from structsum.runs.totals import RunTotals
from structsum.runs.warnings import warnings_of
from tests.support.corpus_files import read_all, save
from tests.support.document_files import column, docx, line, paragraph, pdf
from tests.support.pdf_pages import FIRST, GREY_PICTURE, LAST, SECOND, blocks_of

UNMAPPED = (
    b"/Subtype/Type0/BaseFont/Lost/Encoding/Identity-H/DescendantFonts[<</Type/Font"
    b"/Subtype/CIDFontType2/BaseFont/Lost"
    b"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
)
GLYPHS = b"BT /F 10 Tf 72 700 Td <%s> Tj ET" % b"".join(
    b"%04x" % (ord(letter) - 29) for letter in FIRST
)
LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (pdf(GREY_PICTURE), "no_text_layer", "scan"),
        (pdf(*[GREY_PICTURE + line("Scanned by the library", 20)] * 2), "no_text_layer", "OCR"),
        (pdf(column(FIRST), trailer=LOCK), "needs_password", "password"),
        (pdf(GLYPHS, font=UNMAPPED), "unmapped_fonts", "fonts"),
        (b"<!DOCTYPE html><html>404 Not Found</html>", "wrong_format", "not a PDF, but a web page"),
        (docx(paragraph(FIRST)), "wrong_format", "DOCX"),
        (b"", "wrong_format", "empty"),
        (pdf(column(FIRST), column(LAST))[:-200], "damaged_file", "cut short"),
        (b"%PDF-1.4\n%%EOF", "damaged_file", "corrupt"),
    ],
    ids=["scan", "stamped", "locked", "unmapped", "page", "docx", "empty", "cut", "hollow"],
)
def test_a_pdf_that_cannot_be_read_is_a_reject_that_names_the_cause(tmp_path, data, code, cause):
    documents, [reject] = read_all(save(tmp_path / "a.pdf", data))
    assert (documents, reject.code) == ([], code)
    assert cause in reject.message


def test_scanned_pages_among_others_are_warned_of_in_the_log_and_the_report(tmp_path, caplog):
    mixed = save(tmp_path / "mixed.pdf", pdf(column(FIRST), GREY_PICTURE, column(LAST)))
    save(tmp_path / "whole.pdf", pdf(column(SECOND)))
    documents = list(read(tmp_path))
    assert read_document(str(mixed), ReadOptions()).text == documents[0].text
    assert len(caplog.messages) == 2
    assert all("mixed.pdf: no text was read from 1 of its" in each for each in caplog.messages)
    parts = (RunTotals.of_documents([each], featurize([each], ())) for each in documents)
    totals = sum(parts, RunTotals())
    [warning] = warnings_of(totals, Settings())
    assert warning.startswith("1 of the 2 documents are PDFs with scanned pages")


def test_a_slide_on_a_picture_is_no_scan():
    slides = [GREY_PICTURE + line(text, 400, size=12) for text in ("Sales rose.", "Costs fell.")]
    assert blocks_of(*slides) == [("paragraph", "Sales rose."), ("paragraph", "Costs fell.")]


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_pdf_under_another_name_is_no_encoding_error(tmp_path, name):
    path = save(tmp_path / name, pdf(column(FIRST)))
    assert "but a PDF" in read_all(path)[1][0].message
    assert next(read(path, input_format="pdf")).text == FIRST
