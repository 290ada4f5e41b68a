import io

import pytest

from structsum.core.errors import InputError
from structsum.corpus.documents.pptx import parse
from structsum.corpus.options import ReadOptions
from tests.support.document_files import zipped
from tests.support.marked_up import marked_up
from tests.support.office_files import (
    docx,
    frame,
    graphic,
    group,
    line,
    math,
    part,
    pptx,
    pptx_parts,
    shape,
    slide,
    smart_art,
    span,
    strict,
    tag,
)

MIDDLE = (5, 40, 90, 20)


def parsed(deck, **options):
    return parse(io.BufferedReader(io.BytesIO(deck)), ReadOptions(**options))


def texts(*shapes, **more):
    return [passage.text for passage in parsed(pptx(slide(*shapes), **more)).content]


def framed(content):
    return tag("p:graphicFrame", frame("p:xfrm", MIDDLE), graphic(content))


@pytest.mark.parametrize("variant", [dict, strict])
def test_a_deck_is_what_its_audience_sees(variant):
    parts = pptx_parts(
        slide(shape("May 2026", role="subTitle"), shape("The quay", role="ctrTitle")),
        slide(shape("Backup", role="title"), show=0),
        slide(
            shape(line("It is shut.", bullet=tag("a:buNone")), role="body", index=2),
            shape("Piles rotted", line("A third", lvl=1), role="body", index=1),
            shape(line("What divers", tag("a:br"), "found"), role="title"),
            shape("Confidential", role="ftr"),
            shape("3", role="sldNum"),
            shape(line("Page ", tag("a:fld", tag("a:t", "3"), type="slidenum")), at=MIDDLE),
            shape("Hidden.", at=MIDDLE, hidden=1),
            shape("Parked beside the slide.", at=(120, 10, 50, 10)),
            group(shape("Hidden too.", at=MIDDLE), at=MIDDLE, inner=MIDDLE, hidden=1),
        ),
        slide(shape("We ask for a grant.", at=MIDDLE), shape("Next", at=(5, 5, 90, 10))),
        beside=[("notesSlide", "notes.xml", slide(shape("Do not say this."), root="p:notes"))],
    )
    deck = parsed(zipped(variant(parts)))
    assert deck.title == "The quay"
    assert [passage[:4] for passage in deck.content] == [
        ("The quay", "heading", 1, 1),
        ("May 2026", "front_matter", None, 1),
        ("What divers found", "heading", 1, 3),
        ("Piles rotted", "item", 1, 3),
        ("A third", "item", 2, 3),
        ("It is shut.", "paragraph", None, 3),
        ("Next", "heading", 1, 4),
        ("We ask for a grant.", "paragraph", None, 4),
    ]


@pytest.mark.parametrize(
    "boxes",
    [
        [(5, 32, 25, 20), (35, 30, 25, 20), (65, 31, 25, 20), (5, 70, 85, 10)],
        [(5, 30, 40, 8), (5, 40, 40, 40), (55, 30, 40, 8), (55, 40, 40, 40)],
        [(5, 30, 10, 10), (16, 30, 70, 10), (5, 50, 10, 10), (16, 50, 70, 10)],
        [(5, 30, 90, 11), (5, 40, 90, 11), (5, 50, 90, 11)],
    ],
    ids=["uneven row", "columns", "labelled rows", "overlapping lines"],
)
def test_shapes_are_read_by_their_places(boxes):
    shapes = [shape(f"{at}.", at=box) for at, box in enumerate(boxes)]
    assert texts(*reversed(shapes)) == [f"{at}." for at in range(len(boxes))]


def test_a_group_is_read_together_and_where_it_stands():
    members = shape("C.", at=(1000, 1500, 900, 400)), shape("B.", at=(1000, 1000, 900, 400))
    grouped = group(*members, at=(55, 30, 40, 40), inner=(1000, 1000, 900, 900))
    shapes = shape("D.", at=(5, 75, 90, 5)), grouped, shape("A.", at=(5, 30, 40, 40))
    assert texts(*shapes) == ["A.", "B.", "C.", "D."]
    assert texts(*shapes, rtl=1) == ["B.", "C.", "A.", "D."]


def test_a_text_box_at_the_foot_of_most_slides_is_a_footer():
    foot = (5, 92, 50, 5)
    slides = [slide(shape("Built up.", at=MIDDLE), shape("Ferries Ltd", at=foot))] * 3
    deck = parsed(pptx(*slides, slide(shape("Said once.", at=foot))))
    assert [passage.text for passage in deck.content] == [*["Built up."] * 3, "Said once."]


def test_tables_smart_art_and_charts():
    def cell(text, **attributes):
        return tag("a:tc", tag("a:txBody", line(text)), **attributes)

    row = tag("a:tr", cell("North"), cell("x", hMerge=1), cell("18%"), cell("The boat is full."))
    chart = tag("c:chart", tag("c:title", tag("c:tx", tag("c:rich", line("Riders by month")))))
    deck = pptx(
        slide(framed(tag("a:tbl", row))),
        slide(framed(tag("dgm:relIds", r_dm="data.xml"))),
        slide(framed(tag("c:chart", r_id="chart.xml"))),
        beside=[
            (
                "diagramData",
                "data.xml",
                smart_art({"Dredge": None, "Build": None, "Mud": "Dredge"}),
            ),
            ("chart", "chart.xml", part("c:chartSpace", chart)),
        ],
    )
    assert [passage[:3] for passage in parsed(deck).content] == [
        ("North | 18%", "table", None),
        ("The boat is full.", "paragraph", None),
        ("Dredge", "item", 1),
        ("Mud", "item", 2),
        ("Build", "item", 1),
        ("Riders by month", "caption", None),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (span("10") + span("6", baseline=30000), "10⁶"),
        (span("CO") + span("2", baseline="-25%"), "CO₂"),
        (span("m", tag("a:latin", typeface="Symbol")) + span("g"), "µg"),
        (span("\uf06dm", tag("a:sym", typeface="Symbol")), "µm"),
        (tag("a14:m", tag("m:oMath", math("x=2"))), "x=2"),
    ],
    ids=lambda value: "" if value.startswith("<") else value,
)
def test_text_is_what_powerpoint_shows(markup, text):
    assert texts(shape(line("It is ", markup, "."))) == [f"It is {text}."]


def test_visible_words_come_out_whole_and_in_order_whatever_their_markup():
    showing = [
        lambda spans: spans.replace("<a:rPr>", '<a:rPr b="1" strike="noStrike" baseline="0">'),
        lambda spans: spans.replace("</a:rPr>", "<a:hlinkClick/></a:rPr>"),
        lambda spans: spans.replace("a:r>", "a:fld>"),
        lambda spans: tag(
            "mc:AlternateContent", tag("mc:Choice", spans), tag("mc:Fallback", spans)
        ),
    ]
    hiding = [
        lambda text: span(text, strike="sngStrike"),
        lambda text: span(text, strike="dblStrike"),
        lambda text: span(text, tag("a:noFill")),
    ]
    markups, expected = zip(*(marked_up(n, span, showing, hiding) for n in range(200)), strict=True)
    assert texts(shape(*map(line, markups))) == list(expected)


def fill(colour, *changes, kind="srgbClr"):
    return tag("a:solidFill", tag(f"a:{kind}", *changes, val=colour))


def rectangle(colour, at=(0, 30, 100, 40)):
    return shape(at=at, look=tag("a:prstGeom", prst="rect") + colour)


def words(*settings, at=MIDDLE, **more):
    return shape(line(span("Words.", *settings)), at=at, **more)


WHITE, NAVY = fill("FFFFFF"), fill("003366")
ON_NAVY = {"behind": tag("p:bg", tag("p:bgPr", NAVY))}
ANIMATED = {"after": tag("p:timing", tag("p:spTgt"))}
PICTURE = tag("p:pic", tag("p:spPr", frame("a:xfrm", (0, 0, 50, 100))))
UNSEEN = {
    "white on white": slide(words(WHITE)),
    "the theme's background": slide(words(fill("bg1", kind="schemeClr"))),
    "navy on a navy slide": slide(words(NAVY), **ON_NAVY),
    "the colour of its shape": slide(PICTURE, words(NAVY, look=NAVY)),
    "the colour of a panel": slide(PICTURE, rectangle(NAVY), words(NAVY)),
    "white beside a panel": slide(rectangle(NAVY, (0, 0, 100, 10)), words(WHITE)),
    "transparent": slide(words(fill("000000", tag("a:alpha", val=0)))),
    "covered": slide(words(), rectangle(WHITE)),
    "at the edge": slide(words(at=(100, 10, 50, 10))),
    "all but beside": slide(words(at=(-49, 10, 50, 10))),
    "moved by its group": slide(group(words(), at=(5, 140, 90, 20), inner=MIDDLE)),
}
SEEN = {
    "white on a navy slide": slide(words(WHITE), **ON_NAVY),
    "white on its shape": slide(words(WHITE, look=NAVY)),
    "white on a panel": slide(rectangle(NAVY), words(WHITE)),
    "white partly on a picture": slide(PICTURE, words(WHITE)),
    "shaded white": slide(words(fill("FFFFFF", tag("a:lumMod", val=50000)))),
    "outlined": slide(words(tag("a:ln", NAVY), WHITE)),
    "behind a veil": slide(words(), rectangle(fill("FFFFFF", tag("a:alpha", val=30000)))),
    "uncovered in the talk": slide(words(), rectangle(WHITE), **ANIMATED),
    "over the edge": slide(words(at=(60, 10, 50, 10))),
    "in a box of no size": slide(words(at=(0, 0, 0, 0))),
}


@pytest.mark.parametrize("name", [*UNSEEN, *SEEN])
def test_only_text_that_can_be_seen_is_read(name):
    content = parsed(pptx((UNSEEN | SEEN)[name])).content
    assert [passage.text for passage in content] == ["Words."] * (name in SEEN)


def test_blacked_out_words_are_marked():
    black = fill("000000"), tag("a:highlight", tag("a:srgbClr", val="000000"))
    assert texts(shape(line("Ask ", span("Ms", *black), span(" Park", *black), "."))) == ["Ask █."]


def without(name):
    parts = pptx_parts(slide(shape("A.")))
    del parts[name]
    return zipped(parts)


@pytest.mark.parametrize(
    ("make", "code", "cause"),
    [
        (lambda: "EncryptedPackage".encode("utf-16-le"), "needs_password", "password"),
        (docx, "wrong_format", "not a PowerPoint deck"),
        (lambda: pptx(slide())[:-30], "damaged_file", "cut short"),
        (lambda: pptx(slide("<p:sp>")), "damaged_file", "corrupt"),
        (lambda: without("ppt/slides/slide1.xml"), "damaged_file", "missing"),
        (lambda: pptx(slide("<p:grpSp>" * 300 + "</p:grpSp>" * 300)), "too_deep", "--max-depth"),
        (lambda: pptx(slide(" " * (33 << 20))), "expands_too_far", "--max-expansion"),
        (lambda: pptx(slide(shape("Long. " * 200))), "too_large", "--max-record-size"),
    ],
    ids=["locked", "docx", "cut", "bad XML", "lost slide", "deep", "bomb", "long"],
)
def test_a_deck_that_cannot_be_read_is_refused_with_the_cause(make, code, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parsed(make(), max_record_size=1000)
    assert refusal.value.code == code
