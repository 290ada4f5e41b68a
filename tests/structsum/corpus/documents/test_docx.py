"""A Word document's blocks, and the files that are refused. test_docx_words.py has its words."""

import pytest

from structsum.corpus.reading import read
from tests.support.corpus_files import read_all, save
from tests.support.document_files import line, pdf, zipped
from tests.support.office_files import (
    docx,
    docx_parts,
    field,
    graphic,
    math,
    paragraph,
    part,
    run,
    smart_art,
    strict,
    style,
    table,
    tag,
    w,
)
from tests.support.reading import labelled

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
# The ids are those of a German Word.
STYLES = [
    style("Titel", "Title"),
    style("Untertitel", "Subtitle"),
    style("berschrift1", "heading 1"),
    style("berschrift2", "heading 2"),
    style("Beschriftung", "caption"),
    style("Bild", "Our figures", based_on="Beschriftung"),
    style("Kapitel", "Chapter", tag("w:pPr", w("outlineLvl", 2))),
    style("Liste2", "List Bullet 2", tag("w:pPr", tag("w:numPr", w("numId", 4)))),
    style("Ring", "Ring", based_on="Ring"),
    style("Quelltext", "Source Code"),
]
DOTTED = tag("w:tabs", tag("w:tab", w_leader="dot"))
CENTRED = w("jc", "center")


@pytest.fixture
def blocks(tmp_path):
    def blocks(*body, **more):
        [document] = read(save(tmp_path / "a.docx", docx(*body, styles=STYLES, **more)))
        return labelled(document)

    return blocks


def listed(depth, numbering=1):
    return tag("w:numPr", w("ilvl", depth), w("numId", numbering))


def note(number, *settings):
    return tag("w:r", tag("w:rPr", *settings), tag("w:footnoteReference", w_id=number))


@pytest.mark.parametrize("variant", [dict, strict])
def test_a_report_has_each_block_labelled(tmp_path, variant):
    notes = (tag("w:footnote", paragraph(f"Note {n}."), w_id=n) for n in (1, 2, 3))
    parts = docx_parts(
        paragraph("Bridge report", style="Titel"),
        paragraph("Second draft", style="Untertitel"),
        paragraph("May 2026", settings=CENTRED),
        paragraph(field("TOC \\o", run("Findings 2"), "</w:p><w:p>", run("Next steps 3"))),
        paragraph("Findings", style="berschrift1"),
        paragraph("Rust <b> was found.", note(2), note(3, w("vanish")), style="Ring"),
        paragraph("The deck", style="Kapitel"),
        paragraph("Paint it", settings=listed(0)),
        paragraph("Twice", style="Liste2"),
        paragraph("No list.", style="Liste2", settings=listed(0, numbering=0)),
        paragraph("The span from below", style="Bild"),
        table(["Year", "Cost"], ["2025", "3.5"]),
        paragraph(tag("m:oMath", math("F=ma")), "(1)"),
        paragraph("make all", style="Quelltext"),
        paragraph("References", style="berschrift1"),
        paragraph("Reed, A. (1998). Rust and its causes. London: Spon."),
        paragraph("Shah, B. (2004). Paint. Journal of Coatings, 4(2), 1-9."),
        paragraph("Next steps", style="berschrift2"),
        styles=STYLES,
        beside=[
            ("footnotes", "notes.xml", part("w:footnotes", *notes)),
            ("header", "header1.xml", part("w:hdr", paragraph("Running header"))),
            ("comments", "comments.xml", part("w:comments", paragraph("Is this so?"))),
        ],
    )
    [document] = read(save(tmp_path / "a.docx", zipped(variant(parts))))
    assert document.title == "Bridge report"
    assert labelled(document) == [
        ("front_matter", "Bridge report"),
        ("front_matter", "Second draft"),
        ("front_matter", "May 2026"),
        ("contents", "Findings 2"),
        ("contents", "Next steps 3"),
        ("heading", "Findings"),
        ("paragraph", "Rust <b> was found."),
        ("heading", "The deck"),
        ("item", "Paint it"),
        ("item", "Twice"),
        ("paragraph", "No list."),
        ("caption", "The span from below"),
        ("table", "Year | Cost"),
        ("table", "2025 | 3.5"),
        ("code", "F=ma(1)"),
        ("code", "make all"),
        ("bibliography", "References"),
        ("bibliography", "Reed, A. (1998). Rust and its causes. London: Spon."),
        ("bibliography", "Shah, B. (2004). Paint. Journal of Coatings, 4(2), 1-9."),
        ("heading", "Next steps"),
        ("footnote", "Note 2."),
    ]
    assert [block.level for block in document.blocks if block.level] == [1, 3, 1, 2, 2]


@pytest.mark.parametrize(
    ("content", "kind", "text"),
    [
        (paragraph(run("2.1 Costs", w("b"))), "heading", "2.1 Costs"),
        (paragraph(run("Do not swim.", w("b"))), "paragraph", "Do not swim."),
        (paragraph(run("Costs", w("b")), " rose"), "paragraph", "Costs rose"),
        (paragraph("•\tTwo tugs"), "item", "Two tugs"),
        (paragraph("- 5 degrees was the low."), "paragraph", "- 5 degrees was the low."),
        (paragraph("Costs ......... 12"), "contents", None),
        (paragraph("Costs", tag("w:r", w("tab")), "12", settings=DOTTED), "contents", "Costs 12"),
        (paragraph("It rose by 12", settings=DOTTED), "paragraph", None),
        (paragraph("Figure 2: The quay"), "caption", "Figure 2: The quay"),
        (paragraph("Figure 2 shows the quay."), "paragraph", "Figure 2 shows the quay."),
        (paragraph("The tenant shall pay.", style="berschrift2"), "paragraph", None),
        (paragraph("Who pays for the work?", style="berschrift2"), "heading", None),
        (paragraph(field("ADDIN ZOTERO_BIBL {}", run("Reed 1998"))), "bibliography", None),
        (paragraph("See ", field("TOC", run("page 2")), "."), "paragraph", "See page 2."),
    ],
)
def test_a_kind_that_is_shown_by_look_or_by_a_field(blocks, content, kind, text):
    [(found, words)] = blocks(content)
    assert (found, words) == (kind, text or words)


def test_a_letter_keeps_its_body_whatever_stands_around_it(blocks):
    def sized(text, size=22):
        return paragraph(run(text, w("sz", size)))

    found = blocks(
        *map(sized, ("Quay Insurance", "This notice needs your reply.", "References", "2026/14")),
        *map(sized, ("Dear Mr. Park,", "Your claim is refused.", "Kind regards,", "A. Reed")),
        sized("We are regulated by the authority. " * 30, size=14),
        sized("The terms that follow are part of this letter."),
    )
    assert [kind for kind, _ in found] == [
        *("front_matter", "paragraph", "front_matter", "front_matter", "front_matter"),
        *("paragraph", "signature", "signature", "footnote", "paragraph"),
    ]


def test_cells_of_prose_are_paragraphs_and_values_are_rows(blocks):
    covered = tag("w:tcPr", w("vMerge")) + paragraph("Merged away.")
    assert blocks(
        table(
            ["1", "Lock", "The lock was mended.", "B. Shah, by 1 June"],
            ["2", covered, "Put off until the survey of the mud is done", ""],
            ["3", table(["Low", "4"]), "橋は五月に修理される。"],
        ),
        table(["A notice in a box"]),
    ) == [
        ("table", "1 | Lock"),
        ("paragraph", "The lock was mended."),
        ("table", "B. Shah, by 1 June"),
        ("table", "2"),
        ("paragraph", "Put off until the survey of the mud is done"),
        ("table", "3"),
        ("table", "Low | 4"),
        ("paragraph", "橋は五月に修理される。"),
        ("paragraph", "A notice in a box"),
    ]


BOX = tag("w:txbxContent", paragraph("In the box."))
NEW_BOX = tag("w:drawing", tag("wp:anchor", graphic(tag("wps:wsp", tag("wps:txbx", BOX)))))
OLD_BOX = tag("w:pict", tag("v:shape", tag("v:textbox", BOX)))


@pytest.mark.parametrize(
    ("drawing", "count"),
    [
        (NEW_BOX, 1),
        (OLD_BOX, 1),
        (tag("mc:AlternateContent", tag("mc:Choice", NEW_BOX), tag("mc:Fallback", OLD_BOX)), 1),
        (tag("mc:AlternateContent", tag("mc:Choice"), tag("mc:Fallback", OLD_BOX)), 1),
        (tag("w:rPr", w("vanish")) + NEW_BOX, 0),
        (NEW_BOX.replace("<wp:anchor>", '<wp:anchor><wp:docPr hidden="1"/>'), 0),
        (OLD_BOX.replace("<v:shape>", '<v:shape style="visibility: hidden">'), 0),
    ],
    ids=["new", "old", "both", "unknown", "in a hidden run", "hidden", "old and hidden"],
)
def test_a_text_box_comes_once_and_after_the_sentence_that_holds_it(blocks, drawing, count):
    found = blocks(paragraph("The quay ", tag("w:r", drawing), "is shut."))
    assert [text for _, text in found] == ["The quay is shut.", *["In the box."] * count]


def test_smart_art_is_a_list(blocks):
    drawing = tag("w:r", tag("w:drawing", graphic(tag("dgm:relIds", r_dm="data.xml"))))
    data = ("diagramData", "data.xml", smart_art({"Dredge": None, "Build": None}))
    assert blocks(paragraph(drawing), beside=[data]) == [("item", "Dredge"), ("item", "Build")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<meta charset=windows-1252><p>The <s>bar</s> café shut.".encode("cp1252")),
        ("a.txt", "The café shut.\r\n".encode("utf-16")),
        ("a.docx", docx(paragraph("The café shut."))),
        (
            "a.mht",
            b"Content-Type: multipart/related; boundary=b\n\n--b\n"
            b"Content-Type: text/html; charset=iso-8859-1\n"
            b"Content-Transfer-Encoding: quoted-printable\n\n<p>The caf=E9 sh=\nut.</p>\n--b--\n",
        ),
    ],
    ids=["html", "text", "docx", "mht"],
)
def test_an_embedded_file_is_read_in_its_place(blocks, name, content):
    body = paragraph("Before."), tag("w:altChunk", r_id=name), paragraph("After.")
    found = blocks(*body, beside=[("aFChunk", name, content)])
    assert [text for _, text in found] == ["Before.", "The café shut.", "After."]


def test_the_main_part_may_have_any_name(tmp_path):
    parts = docx_parts(paragraph("Saved in a browser."))
    renamed = {
        name.replace("document.xml", "document2.xml"): xml.replace(
            "/document.xml", "/document2.xml"
        )
        for name, xml in parts.items()
    }
    [document] = read(save(tmp_path / "a.docx", zipped(renamed)))
    assert document.text == "Saved in a browser."


def embedding(name, content, times=1):
    return docx(tag("w:altChunk", r_id=name) * times, beside=[("aFChunk", name, content)])


@pytest.mark.parametrize(
    ("make", "code", "cause"),
    [
        (lambda: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "needs_password", "password"),
        (lambda: OLD_OFFICE, "wrong_format", ".doc"),
        (lambda: pdf(line("A.", 700)), "wrong_format", "but a PDF"),
        (lambda: zipped({"xl/workbook.xml": ""}), "wrong_format", "not a Word document"),
        (lambda: docx(paragraph("A."))[:-30], "damaged_file", "cut short"),
        (lambda: docx("<w:p>"), "damaged_file", "corrupt"),
        (lambda: docx(tag("w:altChunk", r_id="none")), "damaged_file", "missing"),
        (lambda: zipped({"word/document.xml": "<!DOCTYPE a><a/>"}), "damaged_file", "type"),
        (lambda: embedding("a.rtf", rb"{\rtf1 A.}"), "wrong_format", "RTF"),
        (lambda: docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "too_deep", "--max-depth"),
        (lambda: docx(" " * (33 << 20)), "expands_too_far", "--max-expansion"),
        (lambda: embedding("a.txt", " " * (1 << 20), 40), "expands_too_far", "--max-expansion"),
    ],
    ids=[
        *("locked", "doc", "pdf", "xlsx", "cut", "bad XML", "lost part", "entities", "rtf"),
        *("deep", "bomb", "one part many times"),
    ],
)
def test_a_docx_that_cannot_be_read_is_a_reject_that_names_the_cause(tmp_path, make, code, cause):
    documents, [reject] = read_all(save(tmp_path / "a.docx", make()))
    assert (documents, reject.code) == ([], code)
    assert cause in reject.message
