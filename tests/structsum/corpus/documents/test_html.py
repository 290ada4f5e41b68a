import pytest

from structsum.corpus.reading import read
from tests.support.corpus_files import places, read_all, save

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


@pytest.mark.parametrize(
    ("article", "blocks"),
    [
        (tagged(STORY), STORY),
        (tagged(STORY, "div"), STORY),
        ("<p>Closed today.</p>", ["Closed today."]),
        (f"<ol>{tagged(STEPS, 'li')}</ol>", STEPS),
        (f"{tagged(STORY)}<ul>{tagged(STEPS, 'li')}</ul>", STORY + STEPS),
        (tagged([*STORY[:4], "Read more: <a href=/c>Ferry runs aground</a>", *STORY[4:]]), STORY),
        (tagged([*STORY, "Reporting by A. Reed; editing by B. Lock", "Follow us on X."]), STORY),
        (tagged([*STORY, "Follow the road north."]), [*STORY, "Follow the road north."]),
        (tagged(STORY) + "<p class=wp-caption>The bridge in May.</p><pre>x = 1</pre>", STORY),
        ("<header><h1>Bridge to close</h1><p>Rust is to blame.</header>" + tagged(STORY), STORY),
        ("<div><span class=imageCaption>The bridge in May.</span></div>" + tagged(STORY), STORY),
        ("<p>A <b class=share-price>fall</b> came.</p>", ["A fall came."]),
        (tagged(STORY) + "<ul><li>See <a href=/c>how the ferry ran aground</a></ul>", STORY),
        (
            f"<div><div class=article-body>{tagged(STORY[:5])}</div></div><div>Advert</div>"
            f"<div><div class=article-body>{tagged(STORY[5:])}</div></div>",
            STORY,
        ),
    ],
    ids=[
        "paragraphs",
        "divisions",
        "short",
        "all list",
        "prose and list",
        "pointer",
        "sign-off",
        "no sign-off",
        "caption and code",
        "standfirst",
        "caption in camel case",
        "word in a sentence",
        "list of other pages",
        "in parts",
    ],
)
def test_a_page_is_its_article(tmp_path, article, blocks):
    document = read_page(tmp_path, page(article))
    assert (document.title, document.text.split("\n\n")) == ("Bridge to close", blocks)


def test_the_whole_page_can_be_asked_for(tmp_path):
    document = read_page(tmp_path, page(tagged(STORY)), whole_page=True)
    assert document.title == "Bridge to close | The Colby Post"
    assert all(part in document.text for part in ("cookies", "Bridge to close", "My uncle"))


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
        ("html", page(tagged(STORY)), "Bridge to close", "\n\n".join(STORY)),
        ("markdown", "Fish *and* [chips](a).\n\n    x = 1", None, "Fish and chips."),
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
