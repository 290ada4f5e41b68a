"""A PDF's visible words come out whole and in order, and its hidden ones do not."""

import random

import pytest

from tests.support.document_files import column, line
from tests.support.pdf_pages import (
    FIRST,
    GREY_PICTURE,
    LAST,
    SECOND,
    box,
    document_of,
    in_a_row,
    rows,
    styled,
    texts_of,
    width,
)

UP, DOWN = {"size": 7, "rise": 3.5}, {"size": 7, "rise": -2}
SECRET = "Our lowest price is 40,000 pounds."
WORDS = f"{FIRST} {SECOND} {LAST}".lower().replace(",", "").replace(".", "").split()


def text_of(*pages, **options):
    return " ".join(texts_of(*pages, **options))


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["We grew 10", ("6", UP), " cells."], "We grew 10⁶ cells."),
        (["It is 10", ("-3", {"rise": 4}), " of it."], "It is 10⁻³ of it."),
        (["It gives H", ("2", DOWN), "O and CO", ("2", DOWN), "."], "It gives H₂O and CO₂."),
        (["It cost 400", ("1", UP), " in 2019.", ("2", UP)], "It cost 400¹ in 2019.²"),
        (["It opens on the 21", ("st", UP), " of May."], "It opens on the 21st of May."),
        (["Take 50 ", ("m", {"font": "S"}), "g a day."], "Take 50 μg a day."),
        (["The ", ("un", {"font": "B"}), "safe quay is shut."], "The unsafe quay is shut."),
        (["The ", "B", ("OARD", {"size": 8}), " has met."], "The BOARD has met."),
    ],
)
@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_raised_lowered_and_restyled_letters_stay_in_their_word(pieces, expected, order):
    assert text_of(b"".join(in_a_row(*pieces)[::order])).replace("µ", "μ") == expected


@pytest.mark.parametrize(
    ("before", "letter", "accent", "after", "expected"),
    [
        ("Herr M", "u", "¨", "ller came.", "Herr Müller came."),
        ("Il va ", "a", "`", " Paris.", "Il va à Paris."),
        ("Le gar", "c", "¸", "on rit.", "Le garçon rit."),
        ("Voici ", "E", "´", "mile.", "Voici Émile."),
    ],
)
@pytest.mark.parametrize("is_last", [False, True], ids=["in its turn", "after the page"])
def test_an_accent_that_is_drawn_apart_joins_its_letter(
    before, letter, accent, after, expected, is_last
):
    start, *rest = in_a_row(before, letter + after)
    x = 72 + width(before) + (width(letter) - width(accent)) / 2
    mark = line(accent, 702 if letter.isupper() else 700, x)
    page = (
        [start, *rest, line(LAST, 660), mark] if is_last else [start, mark, *rest, line(LAST, 660)]
    )
    assert texts_of(b"".join(page)) == [expected, LAST]


def test_an_accent_that_stands_alone_stays():
    assert text_of(line("Type `ls ~/a^b` to see it.", 700)) == "Type `ls ~/a^b` to see it."


def in_glyphs(*lines, x=72, step=14):
    """A page and its options, for lines that are lists of what each glyph stands for."""
    letters = sorted({glyph for each in lines for glyph in each} - {" "})
    codes = ["".join(chr(32 + (" ", *letters).index(glyph)) for glyph in each) for each in lines]
    return document_of(rows(*codes, font="U", x=x, step=step), letters=letters).text


@pytest.mark.parametrize(
    ("glyphs", "expected"),
    [
        ([*"The o", "ﬃ", *"ce is ", "fl", *"ooded."], "The office is flooded."),
        ([*"Let ", "𝑥", *" be it."], "Let 𝑥 be it."),
        ([*"It is 5 ", "\ue123", *"m long."], "It is 5 \ufffdm long."),
        ([*"הנמל ייסגר מחר."][::-1], "הנמל ייסגר מחר."),
        ([*".םויה ", *"1,200", *" ורכמנ"], "נמכרו 1,200 היום."),
        ([*".השדח איה ", *"Open Data", *" תינכותה"], "התוכנית Open Data היא חדשה."),
        (
            [*"The word ", *"בוט רקוב", *" means good morning."],
            "The word בוקר טוב means good morning.",
        ),
        ([*".רגסנ (ןשיה) למנה"], "הנמל (הישן) נסגר."),
        ([".", "م", "لا", *"سلا ", "في"], "في السلام."),
        ([".", "ﻡ", "ﻼ", "ﺴ", "ﻟ", "ﺍ"], "السلام."),
    ],
)
def test_each_glyph_gives_its_letters_in_reading_order(glyphs, expected):
    assert in_glyphs(glyphs) == expected


@pytest.mark.parametrize(
    ("letters", "under", "mark", "expected"),
    [("םולש", 3, "\u05b8", "שָלום"), ("لمع", 1, "\u064e", "عمَل"), ("समत", 2, "\u0947", "समते")],
    ids=["Hebrew", "Arabic", "Hindi"],
)
def test_a_vowel_sign_follows_its_letter(letters, under, mark, expected):
    word = line("".join(chr(33 + n) for n in range(len(letters))), 700, font="U")
    sign = line(chr(33 + len(letters)), 700, 72.5 + 5 * under, font="U")
    assert document_of(word + sign, letters=[*letters, mark]).text == expected


def test_a_font_that_cannot_be_drawn_here_is_not_taken_for_hidden_text():
    chinese = (
        b"/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        b"/Subtype/CIDFontType0/BaseFont/STSong-Light"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>>>]"
    )
    text = "港口委员会同意重建北码头。"
    page = (
        GREY_PICTURE + b"BT /F 14 Tf 72 400 Td <%s> Tj ET" % text.encode("utf-16-be").hex().encode()
    )
    assert document_of(page, font=chinese).text == text


def test_a_return_that_draws_nothing_is_a_space_and_no_ligature():
    assert text_of(line("The quay\rneeds repair.", 700)) == "The quay needs repair."


def test_chinese_lines_are_joined_with_no_space():
    lines = "港口委员会同意在冬季风暴到来之前重建北码头并且", "工程将于九月开始。"
    assert in_glyphs(*lines) == "".join(lines)


def test_japanese_that_is_written_downwards_is_read_from_the_right():
    text = "港の委員会は冬の嵐が来る前に北の岸壁を建て直すことに同意した。"
    letters = sorted(set(text))
    page = b"".join(
        line(chr(33 + letters.index(each)), 700 - 10 * (n % 22), 500 - 14 * (n // 22), font="U")
        for n, each in enumerate(text)
    )
    assert document_of(page, letters=letters).text == text


@pytest.mark.parametrize(
    ("cap", "rest", "gap", "opening"),
    [("S", "wing", 0, "Swing"), ("A", "swing", 3, "A swing"), ("A", "ll", 0, "All")],
)
def test_a_drop_cap_opens_its_paragraph(cap, rest, gap, opening):
    x = 73 + width(cap, 30)
    lines = (
        "bridges turn on bearings that stand",
        "in the wet, and few of them are ever",
        "inspected.",
    )
    page = line(f"{rest} {lines[0]}", 700, x + gap) + line(lines[1], 688, x) + line(lines[2], 676)
    assert texts_of(page + line(cap, 688, size=30)) == [f"{opening} {' '.join(lines)}"]


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("corro-", "sion", "corrosion"),
        ("salt-", "laden", "salt-laden"),
        ("Anglo-", "French", "Anglo-French"),
        ("self-", "evident", "self-evident"),
        ("short-", "and long-term", "short- and long-term"),
        ("10-", "year", "10-year"),
        ("x-", "ray", "x-ray"),
        ("UK-", "based", "UK-based"),
        ("1998–", "2004", "1998–2004"),
    ],
)
@pytest.mark.parametrize("pages", [1, 2])
def test_only_a_hyphen_that_breaks_a_word_goes(end, start, expected, pages):
    before, after = (
        "The salt-laden air on the coast is the cause of",
        "rust in the bearings of the bridges.",
    )
    drawn = [line(f"{before} {end}", 700), line(f"{start} {after}", 688)]
    text = document_of(*drawn if pages == 2 else [b"".join(drawn)]).text
    assert text == f"{before} {expected} {after}"


def secret(**style):
    return line(SECRET, 650, **style)


def picture(shade):
    return b"q 300 0 0 30 60 640 cm BI /W 1 /H 1 /BPC 8 /CS /G ID %c EI Q\n" % shade


HIDDEN = {
    "under a black box": secret() + box(70, 647, 200, 12),
    "under a white box": secret() + box(70, 647, 200, 12, "1 1 1"),
    "under a marker pen": secret() + b"q 14 w 70 653 m 280 653 l S Q",
    "under a picture": secret() + picture(128),
    "under a box in a form": secret() + b"q 1 0 0 1 70 647 cm /X0 Do Q",
    "black on black": box(70, 647, 200, 12) + secret(),
    "red on red": box(70, 647, 200, 12, "1 0 0") + styled("0.98 0 0 rg", secret()),
    "white on white": styled("1 g", secret()),
    "white on a white picture": picture(255) + styled("1 g", secret()),
    "transparent": styled("/Clear gs", secret()),
    "invisible, with no scan": styled("3 Tr", secret()),
    "clipped": styled("0 0 50 50 re W n", secret()),
    "in a hidden layer": b"/OC /Off BDC %s EMC" % secret(),
    "off the page": secret(x=700),
    "a speck": secret(size=0.5),
    "struck out": secret() + box(72, 652.5, width(SECRET), 0.6),
}
SHOWN = {
    "white on black": box(70, 647, 200, 12) + styled("1 g", secret()),
    "white on a picture": picture(40) + styled("1 g", secret()),
    "pale grey": styled("0.85 g", secret()),
    "white with an outline": styled("1 g 2 Tr", secret()),
    "highlighted": secret() + styled("/Marker gs", box(70, 647, 200, 12, "1 1 0")),
    "under a tint": secret() + styled("/Half gs", box(70, 647, 200, 12)),
    "framed": secret() + b"60 640 220 25 re 62 642 216 21 re f*",
    "underlined": secret() + box(72, 648.5, width(SECRET), 0.6),
    "on a grid line": secret() + box(20, 652.5, 570, 0.3),
}


def between(drawing, **options):
    page = line(FIRST, 700) + drawing + b"\n" + line(LAST, 600)
    return text_of(page, forms=[box(0, 0, 200, 12)], **options)


@pytest.mark.parametrize("drawing", HIDDEN.values(), ids=HIDDEN)
@pytest.mark.parametrize(
    "entries", [b"", b"/Rotate 90/CropBox[20 30 600 780]"], ids=["plain", "turned"]
)
def test_what_cannot_be_seen_is_left_out(drawing, entries):
    assert between(drawing, page_entries=entries) == f"{FIRST} {LAST}"


@pytest.mark.parametrize("drawing", SHOWN.values(), ids=SHOWN)
@pytest.mark.parametrize(
    "entries", [b"", b"/Rotate 90/CropBox[20 30 600 780]"], ids=["plain", "turned"]
)
def test_what_can_be_seen_is_read(drawing, entries):
    assert between(drawing, page_entries=entries) == f"{FIRST} {SECRET} {LAST}"


@pytest.mark.parametrize(
    ("annotation", "is_read"),
    [
        (b"/Square/IC[0 0 0]", False),
        (b"/StrikeOut/C[1 0 0]", False),
        (b"/Highlight/C[1 1 0]", True),
    ],
)
def test_annotations_count_as_drawn(annotation, is_read):
    place = b"/Rect[70 647 240 659]/QuadPoints[70 659 240 659 70 647 240 647]"
    text = between(secret(), page_entries=b"/Annots[<</Subtype%s%s>>]" % (annotation, place))
    assert text == " ".join([FIRST, *[SECRET] * is_read, LAST])


def test_a_figure_that_is_painted_out_and_typed_over_is_read_as_it_shows():
    x = 72 + width("The fee is ")
    page = line("The fee is 500 pounds.", 700) + box(x - 0.5, 697, width("500") + 1, 12, "1 1 1")
    assert text_of(page + line("800", 700, x)) == "The fee is 800 pounds."


@pytest.mark.parametrize(
    "page",
    [
        GREY_PICTURE + styled("3 Tr", column(f"{FIRST}\n\n{SECOND}")),
        column(f"{FIRST}\n\n{SECOND}") + GREY_PICTURE,
        styled("3 Tr", column(f"{FIRST}\n\n{SECOND}")),
        GREY_PICTURE
        + styled("3 Tr", column(f"{FIRST}\n\n{SECOND}") + line(SECRET, 500))
        + box(70, 497, 200, 12),
    ],
    ids=["invisible", "behind the scan", "without its scan", "with a box over a line"],
)
def test_the_ocr_of_a_scan_is_read(page):
    assert texts_of(page) == [FIRST, SECOND]


def random_word(chance, x, y):
    """The drawings of a word in pieces of any style, its width, and how it is read."""
    word = chance.choice(WORDS)
    cut = chance.randrange(len(word))
    pieces = [(part, {"font": chance.choice("FFBIC")}) for part in (word[:cut], word[cut:]) if part]
    mark, shift = chance.choice([("²", UP), ("₂", DOWN), *[("", None)] * 8])
    pieces += [("2", shift)] if mark else []
    colours = ["0 g", "0 g", "0 0 1 rg", "0.6 0.1 0.1 rg", "0.5 g"]
    drawings = [styled(chance.choice(colours), each) for each in in_a_row(*pieces, x=x, y=y)]
    return (
        drawings,
        sum(width(text, style.get("size", 10), style.get("font", "F")) for text, style in pieces),
        word + mark,
    )


def hidden_word(chance, x, y):
    drawing, wide = line("zzz", y, x), width("zzz")
    ways = [
        styled("1 g", drawing),
        styled("/Clear gs", drawing),
        drawing + box(x - 0.5, y - 2, wide + 1, 10),
        drawing + box(x, y + 2.5, wide, 0.5),
    ]
    return [chance.choice(ways)], wide, ""


@pytest.mark.parametrize("seed", range(40))
def test_any_styles_in_any_order_give_the_visible_words(seed):
    chance = random.Random(seed)
    drawings, words = [], []
    for y in range(700, 640, -13):
        x, was_hidden = 72, True
        while x < 400 or was_hidden:
            is_hidden = not was_hidden and chance.random() < 0.1
            drawn, wide, word = (hidden_word if is_hidden else random_word)(chance, x, y)
            drawings += drawn
            words += word.split()
            x, was_hidden = x + wide + chance.uniform(2.8, 4), is_hidden
    if seed % 2:
        chance.shuffle(drawings)
    assert texts_of(b"".join(drawings)) == [" ".join(words)]
