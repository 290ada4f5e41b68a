"""A PDF's paragraphs: their order, their kinds and their pages."""

import random
import textwrap

import pytest

import structsum
from tests.support.document_files import column, line
from tests.support.pdf_pages import (
    FIRST,
    LAST,
    SECOND,
    blocks_of,
    box,
    document_of,
    in_a_row,
    rows,
    styled,
    texts_of,
    width,
)
from tests.support.reading import labelled, quotable

ABSTRACT = (
    "We measure how fast the bearings of swing bridges rust, and find that salt matters most."
)
ENTRIES = ["A. Reed. 1998. Rust and its causes.", "B. Lock. 2004. On salt. Tide Books."]
PROSE = [f"{FIRST} {SECOND}", f"{LAST} {ABSTRACT}", f"{SECOND} {LAST}", f"{ABSTRACT} {FIRST}"]


def framed(number, *drawings):
    header = line("Journal of Canals, volume 3", 760)
    return b"".join([header, *drawings, line(f"Page {number} of 3", 40, x=290)])


def cells(y, *texts, xs=(72, 180, 420)):
    return b"".join(column(text, y, x, width=45) for x, text in zip(xs, texts, strict=False))


@pytest.fixture(scope="module")
def paper():
    first = framed(
        1,
        line("Rust in Swing Bridges", 720, size=18),
        line("Ann Reed and Bo Lock", 695, size=12),
        line("Department of Waterways, University of Colby.", 680),
        line("Abstract", 650, size=12),
        column(ABSTRACT, 630),
        line("1 Introduction", 570, size=12),
        column(f"{FIRST}\n\n{SECOND[:38]}", 550),
        column("1 This work was paid for by the owners of the canals.", 90, size=8),
        column(SECOND[39:], 650, x=320),
        line("Preprint, not yet reviewed by anyone", 300, x=30, size=16, turn="0 1 -1 0"),
    )
    second = framed(
        2,
        line("1.1 Results", 720, font="B"),
        line("r = k(s + 1)", 700, x=150),
        column(LAST[:62], 680, width=70),
        column("Table 1: Rust by distance from the sea.", 640),
        cells(610, "Near", "3.1", "2.9") + cells(598, "Far", "1.0", "1.1"),
    )
    third = framed(
        3,
        column(f"{LAST[62:]} Salt is the cause.", width=70),
        line("References", 660, size=12),
        column("\n\n".join(ENTRIES), 640),
        line("Appendix A", 540, size=12),
        column("All of the bridges are listed by the owners.", 520),
    )
    return document_of(first, second, third)


def test_a_paper_is_labelled_and_loses_only_its_furniture(paper):
    assert paper.title == "Rust in Swing Bridges"
    assert labelled(paper) == [
        ("front_matter", "Rust in Swing Bridges"),
        ("front_matter", "Ann Reed and Bo Lock"),
        ("front_matter", "Department of Waterways, University of Colby."),
        ("heading", "Abstract"),
        ("paragraph", ABSTRACT),
        ("heading", "1 Introduction"),
        ("paragraph", FIRST),
        ("paragraph", SECOND),
        ("footnote", "1 This work was paid for by the owners of the canals."),
        ("heading", "1.1 Results"),
        ("code", "r = k(s + 1)"),
        ("paragraph", LAST),
        ("paragraph", "Salt is the cause."),
        ("caption", "Table 1: Rust by distance from the sea."),
        ("table", "Near | 3.1 | 2.9"),
        ("table", "Far | 1.0 | 1.1"),
        *(("bibliography", text) for text in ["References", *ENTRIES]),
        ("heading", "Appendix A"),
        ("paragraph", "All of the bridges are listed by the owners."),
    ]
    assert [block.level for block in paper.blocks if block.kind == "heading"] == [1, 1, 2, 1]


def test_a_sentence_has_the_page_that_it_starts_on(paper):
    sentences = structsum.summarize(paper, model="lead", sentences=99).sentences
    places = {each.text: (each.page, each.section) for each in sentences}
    assert places[SECOND] == (1, "1 Introduction")
    assert places[LAST] == (2, "1.1 Results")
    assert places["Salt is the cause."] == (3, "1.1 Results")


@pytest.mark.parametrize(
    "blocks",
    [
        ["Closed today"],
        ["Dear Ms Reed,", FIRST, SECOND],
        ["Reference:", "Canals, 2026", FIRST, SECOND],
        [FIRST, "References", "Two former employers will speak for me."],
        [FIRST, "Table 2 shows that salt matters most.", "Sales: up 4% in 2025 and 9% in 2026"],
    ],
    ids=["notice", "letter", "reference line", "references that are no bibliography", "figures"],
)
def test_a_document_that_is_no_paper_loses_nothing(blocks):
    document = document_of(column("\n\n".join(blocks)))
    assert (document.title, quotable(document)) == (None, " ".join(blocks))


def test_a_letter_is_quoted_whatever_its_small_print():
    small = " ".join([LAST] * 8)
    page = b"".join(
        [
            line("Colby Mutual", 740, x=400, size=18),
            rows("Ms A. Reed", "7 Mill Lane", y=700),
            column(FIRST, 650),
            rows("Yours sincerely,", "Bo Lock", y=600, step=36),
            column(small, 200, width=140, size=6),
        ]
    )
    assert blocks_of(page) == [
        ("front_matter", "Colby Mutual"),
        ("front_matter", "Ms A. Reed 7 Mill Lane"),
        ("paragraph", FIRST),
        ("signature", "Yours sincerely,"),
        ("signature", "Bo Lock"),
        ("paragraph", small),
    ]


@pytest.mark.parametrize("rules", [b"", box(176, 600, 0.5, 115) + box(416, 600, 0.5, 115)])
def test_a_cell_of_prose_is_a_paragraph(rules):
    table = cells(700, "Item", "Decision", "Action")
    table += cells(686, "Bridges", FIRST, "A. Reed") + cells(646, "Survey", SECOND, "B. Lock")
    assert blocks_of(rules + table) == [
        ("table", "Item | Decision | Action"),
        *[("table", "Bridges"), ("paragraph", FIRST), ("table", "A. Reed")],
        *[("table", "Survey"), ("paragraph", SECOND), ("table", "B. Lock")],
    ]


@pytest.mark.parametrize("leader", [True, False])
def test_contents_are_not_quoted(leader):
    entries = [("What the survey of the bridges found", "2"), ("What we advise", "3")]
    page = line("Contents", 730, size=14) + b"".join(
        line(f"{name} {'.' * 40} {number}", y) if leader else line(name, y) + line(number, y, 500)
        for y, (name, number) in zip((700, 686), entries, strict=True)
    )
    assert quotable(document_of(page + column(FIRST, 600))) == FIRST


@pytest.mark.parametrize(
    "text", ["- 5 % was the change in May.", "- .4 degrees at night.", "- $300 is left."]
)
def test_a_dash_before_a_figure_stays_since_it_may_be_a_minus(text):
    assert document_of(line(text, 700) + line("- Paint the bridges.", 670)).text.split("\n\n") == [
        text,
        "Paint the bridges.",
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("It scored", "in the trial."),
        ("", "of them rusted."),
        ("The number of sound bridges fell to", ""),
    ],
)
def test_figures_whose_bitmaps_hang_from_their_origin_stay_in_their_sentence(before, after):
    font = (
        b"/Subtype/Type3/FontBBox[0 -7 5 0]/FontMatrix[1 0 0 1 0 0]/FirstChar 57/LastChar 57"
        b"/Widths[5]/Encoding<</Differences[57/nine]>>/CharProcs<</nine 6 0 R>>"
    )
    x = 72 + width(f"{before} ", font="B")
    page = (
        line(before, 700, font="B")
        + line("99", 707, x, size=1)
        + line(after, 700, x + 13, font="B")
    )
    glyph = b"5 0 0 -7 4 0 d1 0 -7 4 7 re f"
    assert texts_of(page, font=font, forms=[glyph]) == [f"{before} 99 {after}".strip()]


def test_items_have_their_depth_and_no_bullet():
    page = line("Plans", 730, size=20) + b"".join(
        line(bullet, y, x, size=6) + line(text, y, x + 18)
        for y, x, bullet, text in [
            (700, 72, "•", "Add 20 berths in 2026"),
            (686, 90, "•", "12 by May"),
            (672, 72, "•", "Paint the bridges"),
        ]
    )
    document = document_of(page)
    assert labelled(document)[1:] == [
        ("item", "Add 20 berths in 2026"),
        ("item", "12 by May"),
        ("item", "Paint the bridges"),
    ]
    assert [block.level for block in document.blocks[1:]] == [1, 2, 1]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["by column", "by row", "backwards", "shuffled"])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 760 0", "-1 0 0 -1 612 792"])
def test_columns_are_read_one_after_another_however_they_are_drawn(count, order, turn):
    wrapped = [row for text in PROSE for row in (*textwrap.wrap(text, 100 // count), "")]
    depth = -(-len(wrapped) // count)
    places = [(n // depth, n % depth, text) for n, text in enumerate(wrapped) if text]
    if order == "by row":
        places.sort(key=lambda place: place[1])
    if order == "shuffled":
        random.Random(count).shuffle(places)
    drawn = [line(text, 700 - 12 * row, 50 + 520 // count * at) for at, row, text in places]
    page = styled(f"{turn} cm", b"".join(drawn[:: -1 if order == "backwards" else 1]))
    assert " ".join(texts_of(page)) == " ".join(PROSE)


def test_a_stretched_line_is_not_two_columns():
    words = ["some", "bearings", "rusted"]
    step = (width(FIRST[:40]) - width("".join(words))) / 2
    stretched = b"".join(
        line(word, 688, 72 + n * step + width("".join(words[:n]))) for n, word in enumerate(words)
    )
    page = (
        line(FIRST[:40], 700)
        + stretched
        + line("faster than the others that we saw in the year.", 676)
    )
    assert texts_of(page) == [
        f"{FIRST[:40]} some bearings rusted faster than the others that we saw in the year."
    ]


@pytest.mark.parametrize("step", [12, 20])
def test_running_lines_go_and_sentences_that_differ_by_a_figure_stay(step):
    items = [
        f"Item {number} was discussed at length by the board, and passed." for number in range(6)
    ]
    pages = [["Harbour minutes", *items[2 * n : 2 * n + 2], f"Page {n + 1}"] for n in range(3)]
    assert " ".join(texts_of(*(rows(*page, step=step) for page in pages))) == " ".join(items)


@pytest.mark.parametrize(
    ("x", "every", "first"), [(40, 1, 1), (58, 1, 41), (560, 1, 1), (40, 5, 5)]
)
def test_line_numbers_go(x, every, first):
    wrapped = textwrap.wrap(" ".join(PROSE * 2), 60)
    page = b"".join(
        (line(str(first + n), 700 - 20 * n, x, size=8) if n % every == 0 else b"")
        + line(text, 700 - 20 * n)
        for n, text in enumerate(wrapped)
    )
    assert " ".join(texts_of(page)) == " ".join(wrapped)


def test_the_numbers_of_a_table_s_rows_stay():
    names = ["Colby Lock", "Mill Bridge", "North Quay", "Old Basin", "Salt Wharf"]
    page = line(FIRST, 730, x=180) + b"".join(
        cells(700 - 14 * n, str(n + 1), name) for n, name in enumerate(names)
    )
    assert texts_of(page)[1:] == [f"{n} | {name}" for n, name in enumerate(names, 1)]


@pytest.mark.parametrize("turn", ["0.7 0.7 -0.7 0.7", "1 0 0 1"], ids=["aslant", "level"])
def test_a_watermark_goes(turn):
    mark = styled("0.8 g", line("DRAFT", 660, x=90, size=60, turn=turn))
    assert texts_of(mark + column("\n\n".join(PROSE))) == PROSE


def test_a_table_that_is_turned_on_its_page_stays():
    table = styled(
        "0 1 -1 0 900 0 cm",
        cells(700, "Near", "3.1") + cells(688, "Far", "1.0") + cells(676, "Mean", "2.0"),
    )
    assert texts_of(column(FIRST) + table) == [FIRST, "Near | 3.1", "Far | 1.0", "Mean | 2.0"]


def test_a_page_of_small_print_is_no_footnote():
    pages = column(f"{FIRST}\n\n{SECOND}"), column(f"1 {LAST}", size=8)
    assert [kind for kind, _ in blocks_of(*pages)] == ["paragraph"] * 3


def test_a_footnote_s_mark_does_not_join_two_sentences():
    row = in_a_row(
        "The bridge opened in 1931.", ("1", {"size": 7, "rise": 3.5}), " It cost 400 pounds."
    )
    sentences = structsum.summarize(document_of(b"".join(row)), model="lead", sentences=9).sentences
    assert [each.text for each in sentences] == [
        "The bridge opened in 1931.¹",
        "It cost 400 pounds.",
    ]


def test_a_heading_as_large_as_the_title_is_no_part_of_it():
    page = line("Annual Report", 730, x=240, size=18) + line("Summary", 705, size=18)
    document = document_of(page + column(FIRST, 680))
    assert (document.title, labelled(document)[1]) == ("Annual Report", ("heading", "Summary"))
