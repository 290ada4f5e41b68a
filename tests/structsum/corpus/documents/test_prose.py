import pytest

from structsum.corpus.documents import markdown
from structsum.corpus.documents.prose import html_prose
from structsum.corpus.options import ReadOptions

PAGE = """<!doctype html><title>Tides &amp; ferries</title><style>p {}</style>
<header><a href="/">Home</a></header><nav>Sections</nav>
<div class="menu"><ul><li><a href="/a">Sport</a><li><a href="/b">Weather</a></ul></div>
<article><header><h1>Ferry runs aground</h1></header>
<p>It stuck <b>fast</b>,
   said <a href="/x">the captain</a>.<p>One line<br>and the next<br><br>A new thought
<ul><li>Fares rose<ul><li>Twice</li></ul></li><li>See <a href="/r">the report</a></li></ul>
<table><tr><th>Year<th>Fare<tr><td>2025<td><p>3</table><pre>x = 1</pre><script>go()</script>
<figure><img alt="A boat"><figcaption>Photo: an agency</figcaption></figure><p hidden>Secret</p>
</article><aside>More stories</aside><footer>Copyright</footer>"""

NOTES = """---
author: someone
---
# Ferry runs aground

It stuck *fast*, said [the captain](x.html)[^1],
in `plain` words. ![A boat](boat.png)

- Fares rose
- Riders fumed

```python
x = 1
```

| Year | Fare |
|---|---|
| 2025 | 3 |

> A page needs a <title> tag. It says so.

[^1]: By radio.
"""


def blocks(record):
    return record.content.split("\n\n")


def test_html_gives_its_prose_a_block_at_a_time():
    record = html_prose(PAGE, ReadOptions())
    assert record.title == "Tides & ferries"
    assert blocks(record) == [
        "Ferry runs aground",
        "It stuck fast, said the captain.",
        "One line\nand the next",
        "A new thought",
        "Fares rose",
        "Twice",
        "See the report",
    ]


def test_markdown_gives_its_prose_a_block_at_a_time():
    assert blocks(markdown.from_text(NOTES, ReadOptions())) == [
        "Ferry runs aground",
        "It stuck fast, said the captain, in plain words.",
        "Fares rose",
        "Riders fumed",
        "A page needs a tag. It says so.",
    ]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<table><tr><td><p>Laid out.</p></td></tr></table>", "Laid out."),
        ("<p>Never closed." * 300, "\n\n".join(["Never closed."] * 300)),
        ("<script>" + "'<div>'," * 300 + "</script>Shallow.", "Shallow."),
        ("<frameset><frame src=a></frameset>", ""),
        ("A<!-- note -->B<pre>x</pre>C", "AB\nC"),
        ("", ""),
    ],
    ids=[
        "layout table",
        "open paragraphs",
        "tags in a script",
        "frames",
        "comment and code",
        "empty",
    ],
)
def test_pages_of_other_shapes(html, text):
    assert html_prose(html, ReadOptions()).content == text
