"""The words and kinds of HTML's blocks, before any search for an article."""

import random

import pytest

from structsum.corpus.documents.superscripts import subscript, superscript
from structsum.corpus.documents.web.page import read_page
from structsum.corpus.documents.web.passages import html_passages
from structsum.corpus.options import ReadOptions

SHOWN = [
    *("b", "em", "u", "ins", "mark", "small", "abbr", "cite", "code", "font", "nobr", "my-word"),
    *("time datetime=2026", "a href=/x", "a href=#x", "label", "span aria-hidden=true"),
    *(f"span class={name}" for name in ("share", "caption", "comments", "byline", "ad", "link")),
    *(
        "span id=nav",
        "span role=navigation",
        "span class=footnote",
        "span class='hidden md:inline'",
    ),
    *("span style='white-space: pre-wrap'", "span style='text-decoration: underline'"),
]
UNSEEN = [
    *("del", "s", "strike", "span hidden", "span class=sr-only", "span class=gone", "template"),
    *("span style='color:red;DISPLAY : None'", "i style=visibility:hidden", "b style=font-size:0"),
    "span style='text-decoration: underline line-through'",
]
SHEET = "<style>.gone {display: none}</style>"
FILLER = "<p>The council met to discuss the bridge, and agreed that repairs must begin.</p>" * 3


def passages(html, **more):
    return [passage[:3] for passage in html_passages(html, ReadOptions(), **more).content]


def texts(html):
    return [passage[0] for passage in passages(html)]


def marked_up(generator, depth=0):
    """Some inline HTML, and the text that a browser shows for it."""
    html = shown = ""
    for _ in range(generator.randint(1, 4)):
        if depth == 3 or generator.random() < 0.5:
            word = "".join(generator.choices("abcé橋19", k=4)) + generator.choice(["", " ", "\n "])
            html += word + generator.choice(["", "", "<!-- x -->", "<wbr>", "&shy;", "<img alt=x>"])
            shown += word
        else:
            tag = generator.choice(SHOWN + UNSEEN)
            name = tag.split()[0]
            inner, text = marked_up(generator, depth + 1)
            if name in ("a", "nobr") and f"<{name}" in inner:
                continue  # HTML does not let these nest
            html += f"<{tag}>{inner}</{name}>"
            shown += text if tag in SHOWN else ""
    return html, shown


@pytest.mark.parametrize("read", [html_passages, read_page])
def test_a_paragraph_keeps_its_visible_words_in_order_and_no_others(read):
    generator = random.Random(20)
    for _ in range(400):
        html, shown = marked_up(generator)
        page = f"{SHEET}{FILLER}<p>We saw {html} on that day.</p>{FILLER}"
        found = read(page, ReadOptions()).content[3]
        assert found[:2] == (" ".join(f"We saw {shown} on that day.".split()), "paragraph"), html


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> cells of H<sub>2</sub>O", "10⁶ cells of H₂O"),
        ("10<sup><i>−</i>3</sup> and 2<sup>0.5</sup>", "10⁻³ and 2^(0.5)"),
        ("5 m<span style='vertical-align:super'>2</span>", "5 m²"),
        ("<style>.c1{vertical-align:sub}</style>CO<span class=c1>2</span>", "CO₂"),
        ("the 21<sup>st</sup> Acme<sup>®</sup>", "the 21st Acme®"),
        ("in 1990<sup>12</sup>", "in 1990¹²"),
        ("in 1990<sup class=reference><a href=#n>[12]</a></sup>.", "in 1990."),
        (
            "of 40<a href=#n><sup>1</sup></a> and 50<sup><a href=#n>2</a>,<a href=#m>3</a></sup>",
            "of 40 and 50",
        ),
        ("see <a href=#n>12</a>", "see 12"),
        ("<ruby>橋<rp>(</rp><rt>はし</rt><rp>)</rp></ruby>を渡る", "橋を渡る"),
        ("He said <q>no</q>.", "He said “no”."),
        ("Press <button>Save</button> now", "Press Save now"),
        ("We <img class=emoji alt=❤> it", "We ❤ it"),
        ("Add <math><mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "Add 2 1/2 cups"),
        ("So <math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>m</mi></math>", "So (1/2)m"),
        ("So <math>(<mfrac linethickness=0pt><mn>5</mn><mn>2</mn></mfrac>)</math>", "So (5; 2)"),
        ("So <math><mfrac linethickness=0.5><mn>5</mn><mn>2</mn></mfrac></math>", "So 5/2"),
        ("So <math><mfenced><mi>a</mi><mi>b</mi><mi>c</mi></mfenced></math>", "So (a, b, c)"),
        ("So <math><mfenced separators=''><mn>2</mn><mi>x</mi></mfenced></math>", "So (2x)"),
        ("So <math><mfenced separators=|><mi>a</mi><mi>b</mi></mfenced></math>", "So (a|b)"),
        (
            "So <math><msqrt><mi>a</mi><mo>+</mo><mi>b</mi></msqrt><mo>=</mo><mn>3</mn></math>",
            "So √(a+b) = 3",
        ),
        (
            "So <span><math><semantics><msup><mi>x</mi><mn>2</mn></msup>"
            "<annotation>x^2</annotation></semantics></math></span>"
            "<span aria-hidden=true>x2</span> grows",
            "So x² grows",
        ),
        (
            "So <span style='display:none'><math><mi>π</mi></math></span>"
            "<img class=math aria-hidden=true alt='\\pi'> is",
            "So π is",
        ),
        ("So <script type=math/tex>n + 1</script> is", "So n + 1 is"),
        ("<style>.a{display:none}.a.on{display:block}</style><p class='a on'>Seen", "Seen"),
        ("<style>@media print{.b{color:red}.a{display:none}}</style><p class=a>Seen", "Seen"),
        ("<style>@media print{a{top:0}}#a,.b{display:none}</style><p id=a>No<p>Seen", "Seen"),
        ("<body style='display:none'><dialog>No</dialog><p hidden=until-found>Seen", "Seen"),
        ("Paid to <span style='color:#000;background:black'>Ms Park</span>.", "Paid to █."),
        ("Give 50 <font face=Symbol>m</font>g", "Give 50 µg"),
        ("Pick <select><option>a<option selected>b</select> of <input value=5>", "Pick b of 5"),
        ("It is <input type=hidden value=4><svg><text>5</text></svg>.", "It is 5."),
        ("<span style='display:block;float:left'>T</span>he end", "The end"),
        ("<img class=dropcap alt=T>he end", "The end"),
        ("<script>" + "'<div>'," * 300 + "</script>Shallow.", "Shallow."),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_inline_markup_keeps_its_meaning(html, text):
    assert texts(html) == [text]


UNSEEN_BLOCKS = [
    *(
        f"<div style='{style}'><p>Words.</p></div>"
        for style in (
            *("opacity: 0", "opacity:0.0 !important", "color: transparent", "color: #FFF"),
            *("font-size: 0", "font-size: 1px", "max-height: 0px; overflow: hidden"),
            *("top: -9999px", "left: -999em", "clip: rect(1px, 1px, 1px, 1px)"),
        )
    ),
    "<table bgcolor=white><tr><td><font color=#ffffff>Words.</font></table>",
    "<link rel=stylesheet><p style='color:rgb(255, 255, 255);background-color:#fff'>Words.",
    "<style>.a{opacity:0}</style><div class=a><p>Words.</div>",
    "<style>.a{color:white}</style><p class=a>Words.",
    "<style>@media screen{ul > li.a, [data-x]{display:none}}</style><ul><li class=a>Words.</ul>",
]
SEEN_BLOCKS = [
    "<p style='opacity: 0.5'>Words.",
    "<p style='opacity: 0; transform: translateY(20px)'>Words.",
    "<style>.a{opacity:0}.a.in{opacity:1}</style><p class=a>Words.",
    "<div style='font-size:0'><p style='font-size:12px'>Words.</div>",
    "<div style='background:#036'><p style='color:white'>Words.</div>",
    "<table><tr><td background=a.png><font color=white>Words.</font></table>",
    "<link rel=stylesheet><p style='color:white'>Words.",
    "<style>div{background:navy}</style><div><p style='color:white'>Words.</div>",
    "<p style='color:transparent;background-clip:text'>Words.",
    "<style>p.a, .b .a, p..c{display:none}</style><div class=a>Words.</div>",
]


@pytest.mark.parametrize("html", UNSEEN_BLOCKS + SEEN_BLOCKS)
def test_only_text_that_can_be_seen_is_read(html):
    assert texts(FILLER + html)[3:] == ["Words."] * (html in SEEN_BLOCKS)


@pytest.mark.parametrize("style", ["opacity: 0", "color: white"])
def test_a_page_is_not_all_faint(style):
    assert len(texts(f"<h1>News</h1><div style='{style}'>{FILLER}</div>")) == 4


def test_words_that_a_sheet_puts_on_two_lines_are_not_fused():
    html = "<style>.line{display:block}</style><span class=line>No</span><span>where</span>"
    assert texts(html) == ["No", "where"]


@pytest.mark.parametrize(
    ("shift", "text", "written"),
    [
        (superscript, "n+1 ", "ⁿ⁺¹ "),
        (superscript, "1,2", "¹,²"),
        (superscript, "²", "²"),
        (superscript, "[3]", "[3]"),
        (superscript, "α", "^(α)"),
        (superscript, "Terms and conditions apply.", " Terms and conditions apply."),
        (subscript, "max", "ₘₐₓ"),
        (subscript, "2.5", "_(2.5)"),
        (subscript, "", ""),
    ],
)
def test_raised_and_lowered_text(shift, text, written):
    assert shift(text) == written


def test_each_block_has_the_kind_that_its_markup_declares():
    html = """<h2>Fares</h2>One line<br>and the next<br> <br>A new thought
    <ul><li>Up<ol><li><p>Twice</ol><li><a href=#top>Fares</a></ul>
    <table><caption>By year<tr><th>Year<th>Fare<tr><td>2025<td><p>3<td>It rose in May.</table>
    <table role=presentation><tr><td>Left<td>Right</table>
    <pre><code>It is code all the same.</code></pre><pre>It was typed by hand,\nlong ago.</pre>
    <math display=block><mi>x</mi></math><div role=doc-endnotes><p>By radio.</div>"""
    assert passages(html) == [
        ("Fares", "heading", 2),
        ("One line\nand the next", "paragraph", None),
        ("A new thought", "paragraph", None),
        ("Up", "item", 1),
        ("Twice", "item", 2),
        ("Fares", "contents", None),
        ("By year", "caption", None),
        ("Year | Fare", "table", None),
        ("2025 | 3", "table", None),
        ("It rose in May.", "paragraph", None),
        ("Left", "paragraph", None),
        ("Right", "paragraph", None),
        ("It is code all the same.", "code", None),
        ("It was typed by hand,\nlong ago.", "paragraph", None),
        ("x", "code", None),
        ("By radio.", "footnote", None),
    ]


def test_a_cell_is_prose_by_its_words_and_not_by_its_stops():
    html = "<table><tr><td>B. Shah, by 1 June<td>Put off until the mud has been surveyed</table>"
    assert [passage[1] for passage in passages(html)] == ["table", "paragraph"]


def test_the_outermost_selector_gives_its_kind_to_whole_blocks():
    html = "<p>Yes, <b class=sig>Al</b><p class=sig>Al<div id=old><h1>Hi</h1><p class=sig>Bo"
    found = passages(html, kinds={".sig": "signature", "#old": "quoted"})
    assert [passage[1] for passage in found] == ["paragraph", "signature", "quoted", "quoted"]


def test_a_page_may_be_deeper_than_the_stack():
    [passage] = read_page("<div>" * 3000 + "Deep.", ReadOptions(max_depth=3000)).content
    assert passage.text == "Deep."
