import json

import pytest

from structsum.core.blocks import QUOTABLE_KINDS
from structsum.corpus.reading import read
from tests.support.corpus_files import places, read_all, save
from tests.support.reading import labelled

HEADLINE = "Bridge to close"
STORY = [
    f"On day {day} the council met to discuss the bridge, and its members agreed that repairs "
    "must begin before the winter storms arrive."
    for day in range(8)
]
STEPS = [f"Step {step} takes a while." for step in range(30)]
AROUND = """<title>Bridge to close | The Colby Post</title>
<div class="cookie-banner">We use cookies to give you the best of our site.</div>
<h1>The Colby Post</h1><ul><li><a href="/a">Sport</a><li><a href="/b">Weather</a></ul>
<article class="post has-comments tag-cookies"><h1>Bridge to close</h1>{}</article>
<section id="comments"><p>{}</p></section>"""


def tagged(blocks, tag="p"):
    return "".join(f"<{tag}>{block}</{tag}>" for block in blocks)


def page(article):
    return AROUND.format(article, "My uncle painted that bridge, and he says no. " * 40)


def read_page(tmp_path, html, **options):
    data = html if isinstance(html, bytes) else html.encode()
    [document] = read(save(tmp_path / "a.html", data), **options)
    return document


def around(middle):
    """The story, with something in the middle of it."""
    return tagged(STORY[:4]) + middle + tagged(STORY[4:])


def prose(document):
    return [text for kind, text in labelled(document) if kind in QUOTABLE_KINDS]


FIRST, REST = tagged(STORY[:1]), tagged(STORY[1:])
STORY_IN = {
    "paragraphs": tagged(STORY),
    "divisions": tagged(STORY, "div"),
    "line breaks": "<br><br>".join(STORY),
    "a list": f"<ol>{tagged(STORY, 'li')}</ol>",
    "an old table": f"<table><tr><td><a href=/>Home</a><td><font>{'<p>'.join(STORY)}</table>",
    "a table's rows": "<table>" + "".join(f"<tr><td>{each}" for each in STORY) + "</table>",
    "one form": f"<form>{tagged(STORY)}</form>",
    "custom elements": f"<story-body>{tagged(STORY)}</story-body>",
    "a box each": "".join(f"<div class='ui-widget n{len(x)}'><p>{x}</div>" for x in STORY),
    "a lead apart": f"<div class=intro>{FIRST}</div><div class=body>{REST}</div>",
    "parts": f"<div><div class=text>{tagged(STORY[:7])}</div></div><div class=ad>Buy now</div>"
    f"<div><div class=text>{tagged(STORY[7:])}</div></div>",
    "nested articles": "".join(
        f"<article>{tagged(STORY[n : n + 2])}</article>" for n in (0, 2, 4, 6)
    ),
    "bare text": f"{STORY[0]}<div><img src=a></div>{STORY[1]}{tagged(STORY[2:])}",
    "a wrapper named as furniture": f"<div class='share-wrap sidebar-left'>{tagged(STORY)}</div>",
    "a paragraph named as furniture": f"{FIRST}<p class=social-care>{STORY[1]}{tagged(STORY[2:])}",
    "a last box named so": f"{tagged(STORY[:7])}<div id=cookie-jar><p>{STORY[7]}</div>",
}
FURNITURE = {
    "pointer": "<p>Read more: <a href=/c>Ferry runs aground.</a>",
    "other pages": "<ul><li>See <a href=/c>how the ferry ran aground</a></ul>",
    "buttons": "<div><button>Share</button> <button>Print</button></div>",
    "bare label": "<center>- ADVERTISEMENT -</center>",
    "advert": "<div class=ad-slot>Advertisement</div>",
    "appeal": "<div class=promo><p>Sign up for the best of our stories each day.</div>",
    "form": "<div class=newsletter><p>The news comes to you each day.<form><input></form></div>",
    "teaser": "<div class=relatedStory><h3><a href=/c>A ferry runs aground at the river's mouth"
    "</a></h3><p>It stuck fast at noon.</div>",
    "comment": "<div class=comment><p>My aunt says that it will never be done.</div>",
}


@pytest.mark.parametrize("article", STORY_IN.values(), ids=STORY_IN)
def test_an_article_is_read_whole(tmp_path, article):
    document = read_page(tmp_path, page(article))
    assert labelled(document)[0] == ("front_matter", document.title) == ("front_matter", HEADLINE)
    assert prose(document) == STORY


@pytest.mark.parametrize("furniture", FURNITURE.values(), ids=FURNITURE)
def test_furniture_is_left_out(tmp_path, furniture):
    assert read_page(tmp_path, page(around(furniture))).text == "\n\n".join([HEADLINE, *STORY])


@pytest.mark.parametrize(
    ("article", "kind", "text"),
    [
        (around("<p class=wp-caption>{}</p>"), "caption", "The bridge as it was in May."),
        (around("<div><span class=imageCredit>{}</span></div>"), "caption", "An agency took it."),
        (around("<figure><img src=a><div>{}</div></figure>"), "caption", "It was built in 1901."),
        (around("<aside><p>{}</aside>"), "caption", "Repairs must begin before the storms."),
        (around("<pre>{}</pre>"), "code", "x = 1"),
        (around("<table><tr><td><a href=/a>Fare</a><td>3</table>"), "table", "Fare | 3"),
        (around("<h2 id=comments-on-cost>{}</h2>"), "heading", "Comments on cost"),
        (around("<h2><a href=#cost>{}</a></h2>"), "heading", "What it costs"),
        (
            around("<p><a href=/a>{}</a></p>"),
            "paragraph",
            "The survey found rust in both bearings.",
        ),
        (around("<ul><li><a href=/a>{}</a><li>" + STORY[0] + "</ul>"), "item", "Rivets"),
        ("<p class=standfirst>{}</p>" + tagged(STORY), "front_matter", "Rust is to blame for it."),
        ("<p>{}</p>" + tagged(STORY), "front_matter", "By our reporter, 3 May"),
        (tagged([*STORY, "{}"]), "signature", "Reporting by the news desk"),
        (tagged([*STORY, "{}"]), "paragraph", "Follow the road north."),
        (tagged(STORY) + "<div class=author-bio>{}</div>", "signature", "She writes on bridges."),
        (tagged(STORY) + "<ol class=footnotes><li>{}</ol>", "footnote", "The clerk said so."),
        ("<p>{}</p>", "paragraph", "Closed today."),
    ],
    ids=lambda value: value[:20],
)
def test_what_stands_beside_the_prose_is_labelled(tmp_path, article, kind, text):
    blocks = labelled(read_page(tmp_path, page(article.format(text))))
    assert [block for block in blocks[1:] if block[1] not in STORY] == [(kind, text)]


@pytest.mark.parametrize(
    ("article", "text"),
    [
        (around("<p>She said: <a href=/a>{}</a></p>"), "“We will never close it.”"),
        (around("<ul><li><a href=/a>{}</a></ul>"), "The survey found rust in both bearings."),
        (around("<aside class=note><p>{}</aside>"), "Do not cross it after dark."),
        (around("<div id=author-reply><p>{}</div>"), "We disagree with the survey."),
        (around("<h3>{}</h3>"), "Loading"),
        (f"<div class=a>{tagged(STORY)}</div><ul><li>{{}}</ul>", "The vote is on Monday."),
        (f"<div class=a>{tagged(STORY)}</div><div class=correction>{{}}</div>", "It is not shut."),
        (tagged([*STORY, "{}"]), "Sign up for the repair crew at the town hall."),
        (tagged([*STORY, "{}"]), "Reporting by the auditor found that the money had gone."),
        (tagged([*STORY, "{}"]), "We will end our weekly newsletter in May."),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_prose_that_resembles_furniture_may_be_quoted(tmp_path, article, text):
    assert text in " ".join(prose(read_page(tmp_path, page(article.format(text)))))


@pytest.mark.parametrize("opening", ["<p>{}</p>", "<div class=intro><p>{}</p></div>"])
def test_an_opening_after_a_link_is_no_teaser(tmp_path, opening):
    above = "<p><a href=/>Back to all the news</a></p>" + opening.format("The bridge is to close.")
    html = f"{above}<div class=body>{tagged(STORY)}</div>"
    assert prose(read_page(tmp_path, html)) == ["The bridge is to close.", *STORY]


def test_a_list_of_short_steps_is_an_article(tmp_path):
    assert prose(read_page(tmp_path, page(f"<ol>{tagged(STEPS, 'li')}</ol>"))) == STEPS


def test_a_subheading_that_repeats_the_title_does_not_cut_off_the_opening(tmp_path):
    html = f"<title>{HEADLINE}</title><div>{around(f'<h2>{HEADLINE}</h2>')}</div>"
    assert prose(read_page(tmp_path, html)) == [*STORY[:4], HEADLINE, *STORY[4:]]


def test_a_heading_that_links_to_itself_is_no_menu(tmp_path):
    html = page(around("<h2><a href=#cost><b>Cost</b></a></h2><pre>x = 1</pre>"))
    assert ("heading", "Cost") in labelled(read_page(tmp_path, html))


def test_a_short_last_section_is_kept(tmp_path):
    last = "<section><h2>Cost</h2><p>The county will pay for it.</section>"
    html = page(f"<section><h2>Plan</h2>{tagged(STORY)}</section>{last}")
    assert prose(read_page(tmp_path, html)) == [
        "Plan",
        *STORY,
        "Cost",
        "The county will pay for it.",
    ]


def test_the_headline_may_stand_in_the_first_of_an_articles_parts(tmp_path):
    parts = [f"<h1>{HEADLINE}</h1>{tagged(STORY[:7])}", tagged(STORY[7:])]
    html = "".join(f"<div><div class=text>{part}</div></div>" for part in parts)
    assert prose(read_page(tmp_path, f"<article>{html}</article>")) == STORY


@pytest.mark.parametrize(
    "after",
    [
        "<div><h3>3 comments</h3>" + "<div><p>My aunt says that it will never be done.</div>" * 9,
        "<div>" + "<h3><a href=/c>Ferry aground</a></h3><p>It stuck fast at noon on Monday." * 9,
    ],
    ids=["comments", "teasers"],
)
def test_what_follows_an_article_is_told_without_names(tmp_path, after):
    html = f"<h1>{HEADLINE}</h1><div>{tagged(STORY)}</div>{after}"
    assert prose(read_page(tmp_path, html)) == STORY


@pytest.mark.parametrize(
    "data",
    [
        {"articleBody": "\n".join(STORY)},
        {"@graph": [{"name": "The Colby Post"}, {"articleBody": tagged(STORY)}]},
        [{"articleBody": "\r\n\r\n".join(STORY).replace("bridge", "&#98;ridge")}],
    ],
    ids=["lines", "graph of HTML", "list with entities"],
)
def test_a_page_that_scripts_would_fill_gives_its_declared_article(tmp_path, data):
    scripts = "".join(
        f"<script type=application/ld+json>{each}</script>" for each in ("{", json.dumps(data))
    )
    assert prose(read_page(tmp_path, page(scripts + "<p>Please wait."))) == STORY
    assert prose(read_page(tmp_path, page(scripts + tagged(STORY[:4])))) == STORY[:4]


@pytest.mark.parametrize("veil", ["div hidden", "main style='display: none'", "noscript"])
def test_a_page_that_hides_everything_until_its_scripts_run_is_read(tmp_path, veil):
    content = f"<{veil}><div><h1>{HEADLINE}</h1>{around('<p hidden>Not this, though.</p>')}</div>"
    assert prose(read_page(tmp_path, "<title>Wait</title><body>" + content)) == STORY
    assert prose(read_page(tmp_path, tagged(STORY[:4]) + content)) == STORY[:4]


@pytest.mark.parametrize(
    ("html", "first", "last"),
    [
        ("<p>printer broken again<p>{}", "printer broken again", STORY[-1]),
        ("<p>Read this first.<h1>Plan</h1>{}", "Read this first.", STORY[-1]),
        ("<div><p>Hello</div><div>{}</div><div><p>Call me.</div>", "Hello", "Call me."),
        (
            "<div><h1>Aim</h1><p>We must mend it.</div><div><h1>The plan</h1>{}",
            "We must mend it.",
            STORY[-1],
        ),
        ("<header><h1>Plan</h1>{}</header>", STORY[0], STORY[-1]),
    ],
    ids=["no stop", "above a heading", "small parts", "two first headings", "in a header"],
)
def test_text_with_no_furniture_keeps_both_its_ends(tmp_path, html, first, last):
    found = prose(read_page(tmp_path, html.format(tagged(STORY))))
    assert (found[0], found[-1]) == (first, last)


def test_the_whole_page_can_be_asked_for(tmp_path):
    document = read_page(tmp_path, page(tagged(STORY)), whole_page=True)
    assert document.title == "Bridge to close | The Colby Post"
    assert all(part in document.text for part in ("cookies", "Bridge to close", "My uncle"))
    assert "Weather" not in document.text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("Just words.", "Just words."),
        ("<h1>Only a headline</h1>", "Only a headline"),
        ("<div class=comments>Only a comment.</div>", "Only a comment."),
        ("<frameset><frame src=a></frameset>", ""),
        ('<?xml version="1.0" encoding="utf-8"?><p>A.</p></html><p>B.</p>', "A.\n\nB."),
    ],
)
def test_a_page_with_no_article_keeps_what_prose_it_has(tmp_path, html, text):
    assert read_page(tmp_path, html).text == text


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        (
            '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">',
            "cp1252",
            "“Fähre”",
        ),
        ("<meta charset=Shift_JIS>", "shift_jis", "橋は閉鎖される。"),
        ("<meta charset='windows-1251'>", "cp1251", "Мост закрыт."),
        ("<meta charset=iso-8859-1>", "utf-8", "A scraper saved the Fähre anew."),
        ("<meta charset=iso-8859-1>", "utf-16", "Notepad saved the Fähre anew."),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, declaration, encoding, text):
    assert read_page(tmp_path, f"{declaration}<p>{text}</p>".encode(encoding)).text == text


@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "klingon", "rot13", "shift_jis"])
def test_a_wrong_declaration_needs_the_flag(tmp_path, charset):
    path = save(tmp_path / "a.html", f"<meta charset={charset}><p>Café !</p>".encode("cp1252"))
    assert places(read_all(path)[1]) == [(1, "bad_encoding")]
    assert next(read(path, encoding="windows-1252")).text == "Café !"


@pytest.mark.parametrize(
    ("text_format", "markup", "title", "text"),
    [
        ("html", "<p>Fish &amp; chips.</p><p>And <b>tea</b>.", None, "Fish & chips.\n\nAnd tea."),
        ("html", page(tagged(STORY)), HEADLINE, "\n\n".join([HEADLINE, *STORY])),
        ("markdown", "Fish *and* [chips](a).\n\n    x = 1", None, "Fish and chips.\n\nx = 1"),
        (None, "<p>As it is.</p>", None, "<p>As it is.</p>"),
    ],
    ids=["fragment", "page", "markdown", "plain"],
)
def test_markup_in_a_field(tmp_path, text_format, markup, title, text):
    path = save(tmp_path / "a.jsonl", [{"text": markup}, {"text": markup, "title": "Ours"}])
    documents = list(read(path, text_format=text_format))
    assert [(each.title, each.text) for each in documents] == [(title, text), ("Ours", text)]


def test_a_file_that_is_one_document_is_not_unescaped_twice(tmp_path):
    assert read_page(tmp_path, "<p>Type &lt;b&gt;.", text_format="html").text == "Type <b>."
