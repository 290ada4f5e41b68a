import pytest

from structsum.corpus.options import ReadOptions
from structsum.corpus.reading import read
from structsum.corpus.single import read_document
from structsum.features.featurizer import featurize
from structsum.runs.report import warnings_of
from structsum.runs.totals import RunTotals, total
from tests.support.corpus_files import read_all, save
from tests.support.document_files import column, docx, line, paragraph, pdf

ABSTRACT = (
    "We measure how fast the bearings of swing bridges rust, and find that salt matters most."
)
FIRST = "Swing bridges turn on bearings that stand in the wet, and few of them are ever inspected."
SECOND = "Our survey covers forty bridges on six canals, each of them visited twice in one year."
LAST = "Bearings near the sea rusted three times as fast as those that stood far from it."
ENTRIES = "A. Reed. 1998. Rust and its causes. Canal Press.\n\nB. Lock. 2004. On salt. Tide Books."
PICTURE = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
UNMAPPED = (
    b"/Subtype/Type0/BaseFont/Lost/Encoding/Identity-H/DescendantFonts[<</Type/Font"
    b"/Subtype/CIDFontType2/BaseFont/Lost"
    b"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
)
GLYPHS = b"BT /F 10 Tf 72 700 Td <%s> Tj ET" % b"".join(
    b"%04x" % (ord(letter) - 29) for letter in FIRST
)
LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


def read_pdf(tmp_path, *pages):
    [document] = read(save(tmp_path / "a.pdf", pdf(*pages)))
    return document.title, document.text.split("\n\n")


def framed(number, *drawings):
    header = line("Journal of Canals, volume 3", 760)
    return b"".join([header, *drawings, line(f"Page {number} of 3", 40, x=290)])


def test_a_paper_is_its_prose(tmp_path):
    title_block = (
        line("Rust in Swing Bridges", 720, size=18),
        line("Ann Reed and Bo Lock", 695, size=12),
        line("Department of Waterways, University of Colby.", 680),
        line("Abstract", 650, size=12),
    )
    pages = (
        framed(
            1,
            *title_block,
            column(ABSTRACT, 630),
            line("1 Introduction", 570, size=12),
            column(f"{FIRST}\n\n{SECOND[:38]}", 550),
            column("1 This work was paid for by the owners of the canals.", 90, size=8),
            column(SECOND[39:], 650, x=320),
            line("Preprint, not yet reviewed by anyone", 300, x=30, size=16, turn="0 1 -1 0"),
        ),
        framed(
            2,
            column(LAST[:62], width=70),
            column("Table 1: Rust by distance from the sea.", 640),
            line("Near 3.1 2.9 3.3 Far 1.0 1.1 0.9", 610),
        ),
        framed(
            3,
            column(LAST[62:]),
            line("References", 660, size=12),
            column(ENTRIES, 640),
            line("Appendix A", 540, size=12),
            column("All of the bridges are listed by the owners.", 520),
        ),
    )
    assert read_pdf(tmp_path, *pages) == (
        "Rust in Swing Bridges",
        [
            ABSTRACT,
            "1 Introduction",
            FIRST,
            SECOND,
            LAST,
            "Appendix A",
            "All of the bridges are listed by the owners.",
        ],
    )


def test_a_broken_word_is_joined_and_a_compound_keeps_its_hyphen(tmp_path):
    rows = [
        "The salt-laden air speeds up the corro-",
        "sion of steel, and on the coast the salt-",
        "laden wind blows in from the Anglo-",
        "French waters for most of the year.",
    ]
    page = b"".join(line(row, 700 - 12 * n) for n, row in enumerate(rows))
    assert read_pdf(tmp_path, page)[1] == [
        "The salt-laden air speeds up the corrosion of steel, and on the coast the salt-laden "
        "wind blows in from the Anglo-French waters for most of the year."
    ]


@pytest.mark.parametrize(
    "blocks",
    [
        ["Closed today"],
        ["Dear Ms Reed,", FIRST, SECOND, "Yours, Bo Lock"],
        ["• Bring boots", "• Bring a torch"],
        [FIRST, "References", "Two former employers will speak for me."],
    ],
    ids=["notice", "letter", "list", "references that are no bibliography"],
)
def test_a_document_that_is_no_paper_loses_nothing(tmp_path, blocks):
    assert read_pdf(tmp_path, column("\n\n".join(blocks))) == (None, blocks)


@pytest.mark.parametrize("step", [12, 20])
def test_running_lines_go_and_sentences_that_differ_by_a_figure_stay(tmp_path, step):
    items = [
        f"Item {number} was discussed at length by the board, and passed." for number in range(6)
    ]
    pages = [["Harbour minutes", *items[2 * n : 2 * n + 2], f"Page {n + 1}"] for n in range(3)]
    drawn = [b"".join(line(row, 700 - step * n) for n, row in enumerate(page)) for page in pages]
    assert " ".join(read_pdf(tmp_path, *drawn)[1]) == " ".join(items)


def test_a_page_of_small_print_is_no_footnote(tmp_path):
    pages = column(f"{FIRST}\n\n{SECOND}"), column(LAST, size=8)
    assert read_pdf(tmp_path, *pages)[1] == [FIRST, SECOND, LAST]


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (pdf(PICTURE), "no_text_layer", "scan"),
        (pdf(*[PICTURE + line("Scanned by the library", 20)] * 2), "no_text_layer", "OCR"),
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
    mixed = save(tmp_path / "mixed.pdf", pdf(column(FIRST), PICTURE, column(LAST)))
    save(tmp_path / "whole.pdf", pdf(column(SECOND)))
    documents = list(read(tmp_path))
    assert read_document(str(mixed), ReadOptions()).text == documents[0].text
    assert len(caplog.messages) == 2
    assert all("mixed.pdf: no text was read from 1 of its" in each for each in caplog.messages)
    totals = total(RunTotals.of_documents([each], featurize([each], ())) for each in documents)
    [warning] = warnings_of(totals, {"reading": {}})
    assert warning.startswith("1 of the 2 documents are PDFs with scanned pages")


def test_a_scan_that_has_had_ocr_is_read(tmp_path):
    assert read_pdf(tmp_path, PICTURE + column(f"{FIRST}\n\n{SECOND}"))[1] == [FIRST, SECOND]


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_pdf_under_another_name_is_no_encoding_error(tmp_path, name):
    path = save(tmp_path / name, pdf(column(FIRST)))
    assert "but a PDF" in read_all(path)[1][0].message
    assert next(read(path, input_format="pdf")).text == FIRST
