"""No word of a Word document is changed or lost, and none that is hidden comes out."""

import io

import pytest

from structsum.corpus.documents.docx import parse
from structsum.corpus.options import ReadOptions
from tests.support.marked_up import marked_up
from tests.support.office_files import docx, field, math, paragraph, run, style, table, tag, w

STYLES = [
    style("Secret", "Secret", tag("w:rPr", w("vanish"))),
    style("Heir", "Heir", based_on="Secret"),
    style("Shown", "Shown", tag("w:rPr", w("vanish", 0)), based_on="Secret"),
    style("Raised", "Raised", tag("w:rPr", w("vertAlign", "superscript"))),
    style("Greek", "Greek", tag("w:rPr", tag("w:rFonts", w_ascii="Symbol"))),
    style("Band", "Band", tag("w:tblStylePr", tag("w:tcPr", tag("w:shd", w_fill="003366")))),
    style("H", "heading 1"),
]
STRUCK = "<m:r>" + tag("w:rPr", w("strike"))
RAISED, WHITE = w("vertAlign", "superscript"), w("color", "FFFFFF")


def texts(*body):
    file = io.BufferedReader(io.BytesIO(docx(*body, styles=STYLES)))
    return [passage.text for passage in parse(file, ReadOptions()).content]


def in_run(*content):
    return tag("w:r", *content)


def equation(name, **parts):
    return tag("m:oMath", tag(f"m:{name}", *(tag(f"m:{k}", math(v)) for k, v in parts.items())))


def form_field(data):
    return field("FORMFIELD").replace('"begin">', f'"begin">{tag("w:ffData", data)}')


SHOWING = [
    *(
        lambda runs, name=name: tag(name, runs)
        for name in ("w:hyperlink", "w:ins", "w:moveTo", "w:dir", "w:bdo", "w:customXml")
    ),
    lambda runs: tag("w:smartTag", tag("w:smartTagPr"), runs),
    lambda runs: tag("w:sdt", tag("w:sdtPr", w("alias", "secret")), tag("w:sdtContent", runs)),
    lambda runs: tag("w:fldSimple", runs, w_instr="MERGEFIELD secret"),
    lambda runs: field("REF secret", runs),
    lambda runs: field(field("MERGEFIELD a", run("secret")), runs),
    lambda runs: in_run(tag("w:ruby", tag("w:rt", run("secret")), tag("w:rubyBase", runs))),
    lambda runs: tag("mc:AlternateContent", tag("mc:Choice", runs), tag("mc:Fallback", runs)),
    lambda runs: tag("w:bookmarkStart") + runs + in_run(tag("w:softHyphen")),
]
HIDING = [
    *(
        lambda text, setting=setting: run(text, setting)
        for setting in (
            *(w("vanish"), w("vanish", "true"), w("vanish", 1), w("vanish", "on")),
            *(w("strike"), w("dstrike"), w("rStyle", "Secret"), w("rStyle", "Heir")),
        )
    ),
    lambda text: tag("w:del", in_run(tag("w:delText", text), tag("w:br"))),
    lambda text: tag("w:moveFrom", run(text)),
    lambda text: field(f"XE {text}"),
]


def test_visible_words_come_out_whole_and_in_order_whatever_their_markup():
    markups, expected = zip(*(marked_up(n, run, SHOWING, HIDING) for n in range(300)), strict=True)
    assert texts(*map(paragraph, markups)) == list(expected)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (run("10") + run("-", RAISED) + run("6", RAISED, w("b")), "10⁻⁶"),
        (run("m") + run("2", w("rStyle", "Raised")), "m²"),
        (run("H") + run("2", w("vertAlign", "subscript")) + run("O"), "H₂O"),
        (run("1") + run("st", RAISED), "1st"),
        (run("10", w("sz", 22)) + run("6", w("sz", 14), w("position", 8)), "10⁶"),
        (run("in ", w("position", 8)) + run("2026", w("position", 8)), "in 2026"),
        (run("m", w("rStyle", "Greek")) + run("g"), "µg"),
        (run("\uf0b3", tag("w:rFonts", w_hAnsi="Symbol")) + run("5"), "≥5"),
        (in_run(tag("w:sym", w_font="Symbol", w_char="F0B1")) + run("2"), "±2"),
        (in_run(tag("w:sym", w_font="Wingdings", w_char="F0FB")), "✗"),
        (run("J", tag("w:rFonts", w_ascii="Wingdings", w_hAnsi="Wingdings")), "☺"),
        (run("a", tag("w:rFonts", w_ascii="Webdings")), "\ufffd"),
        (field('SYMBOL 109 \\f "Symbol" \\s 12') + run("g"), "µg"),
        (run("COVID") + in_run(tag("w:noBreakHyphen")) + run("19"), "COVID-19"),
        (run("a") + in_run(tag("w:tab")) + run("b") + in_run(tag("w:cr")) + run("c"), "a b\nc"),
        (field("EQ \\* jc2 \\o\\ad(\\s\\up 9(はし),橋)"), "橋"),
        (run("2") + field("EQ \\f(1,2)"), "2 1/2"),
        (form_field(tag("w:checkBox", w("default", 0), w("checked"))), "☒"),
        (
            form_field(tag("w:ddList", w("result", 1), w("listEntry", "a"), w("listEntry", "b"))),
            "b",
        ),
        (run("40") + field("NOTEREF _Ref1 \\f", run("3", RAISED)), "40"),
        (in_run(tag("w:fldChar", w_fldCharType="begin")) + run("unclosed"), "unclosed"),
        (equation("f", num="a+b", den="2"), "(a+b)/2"),
        (equation("sSubSup", e="x", sub="1", sup="2"), "x₁²"),
        (equation("rad", deg="3", e="27"), "³√27"),
        (equation("d", e="a-b"), "(a-b)"),
        (equation("func", fName="log", e="n"), "log n"),
        (equation("nary", sub="0", sup="1", e="x"), "∫₀¹ x"),
        (run("2") + equation("f", num="1", den="2").replace("<m:r>", STRUCK), "2"),
        (run("2") + equation("f", num="1", den="2"), "2 1/2"),
        (equation("f", num="1", den="2").replace("</m:f>", "</m:f>" + math("m")), "(1/2)m"),
        (equation("f", num="1", den="2").replace("</m:f>", "</m:f>" + math("+m")), "1/2+m"),
        (in_run(tag("w:object", tag("v:OLEObject", ProgID="Equation.3"))), "\ufffd"),
        (tag("m:oMath", math("4"), tag("w:del", math("5"))), "4"),
        (run("seen", w("vanish", "false"), w("strike", 0), w("webHidden")), "seen"),
        (run("seen", w("rStyle", "Shown")), "seen"),
        (run("seen", tag("w:rPrChange", tag("w:rPr", w("vanish")))), "seen"),
        (run("a") + run("secret", WHITE) + run("b"), "a b"),
        (run("a") + run("secret", w("color", "fefefe")) + run("secret", w("sz", 2)), "a"),
        (run("seen", WHITE, tag("w:shd", w_fill="003366")), "seen"),
        (run("Ms", w("highlight", "black")) + run(" Park", w("highlight", "black")), "█"),
    ],
    ids=lambda value: "" if value.startswith("<") else value,
)
def test_text_is_what_word_shows(markup, text):
    assert texts(paragraph("It is ", markup, " here.")) == [f"It is {text} here."]


def test_a_style_hides_all_that_does_not_turn_it_off():
    assert texts(
        paragraph("secret", style="Heir"),
        paragraph("secret", run("Seen.", w("vanish", 0)), style="Secret"),
        paragraph(run("Twice hidden is seen.", w("rStyle", "Secret")), style="Secret"),
        table(["secret"]).replace("<w:tbl>", "<w:tbl>" + tag("w:tblPr", w("tblStyle", "Secret"))),
    ) == ["Seen.", "Twice hidden is seen."]


def test_white_text_is_read_where_something_may_lie_behind_it():
    white = paragraph(run("Seen.", WHITE))
    shaded = tag("w:tcPr", tag("w:shd", w_fill="003366")) + white
    banded = table([white]).replace("<w:tbl>", "<w:tbl>" + tag("w:tblPr", w("tblStyle", "Band")))
    assert texts(table([shaded], [white]), banded) == ["Seen.", "Seen."]
    for is_behind in (0, 1):
        picture = in_run(tag("w:drawing", tag("wp:anchor", behindDoc=is_behind)))
        assert texts(paragraph(picture), white) == ["Seen."] * is_behind


@pytest.mark.parametrize(
    "settings",
    [tag("w:rPr", w("del")), tag("w:rPr", w("vanish")), tag("w:framePr", w_dropCap="drop")],
    ids=["deleted end", "hidden end", "drop cap"],
)
def test_paragraphs_that_word_shows_as_one_are_one(settings):
    first = paragraph("T", settings=settings)
    assert texts(first, paragraph("he quay shut."), first) == ["The quay shut.", "T"]


def test_a_heading_that_runs_into_its_paragraph_stays_apart():
    heading = paragraph("Rent", style="H", settings=tag("w:rPr", w("vanish"), w("specVanish")))
    assert texts(heading, paragraph("It is due.")) == ["Rent", "It is due."]


def test_a_deleted_row_is_gone_and_a_wrapped_one_is_not():
    cells = tag("w:tc", paragraph("Fee")) + tag("w:tc", paragraph("{}"))
    deleted = tag("w:tr", tag("w:trPr", w("del")), cells.format(500))
    wrapped = tag("w:sdt", tag("w:sdtContent", tag("w:tr", cells.format(800))))
    assert texts(tag("w:tbl", deleted, wrapped)) == ["Fee | 800"]


def test_a_postscript_is_no_part_of_the_signature():
    letter = "Dear Bo,", "Your account is now closed.", "Regards", "Ann", "PS Pay by Friday"
    file = io.BufferedReader(io.BytesIO(docx(*map(paragraph, letter))))
    kinds = [passage.kind for passage in parse(file, ReadOptions()).content]
    assert kinds[2:] == ["signature", "signature", "paragraph"]
