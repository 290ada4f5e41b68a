"""The prose of HTML and Markdown: headings, paragraphs and list items, a blank line between."""

import re
from collections import Counter
from functools import cache
from typing import Any

from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.piece import Record

_NOT_PROSE = (
    "nav, footer, aside, pre, figure, menu, dialog, button, select, textarea, label, template, "
    "svg, iframe, object, video, audio, rt, sup.reference, sup.footnote-ref, .footnotes, "
    "a.headerlink, [hidden], [aria-hidden=true], [role=navigation], [role=banner], "
    "[role=contentinfo], [role=complementary], [role=search]"
)
# A table with one of these in a cell lays out a page. Any other holds data.
_LAYOUT = "table, p, div, br, h1, h2, h3, h4, h5, h6"
_LINE_BREAK = "\u2028"  # stands for <br>, so that a newline can only mean the end of a block

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+",
    re.DOTALL | re.IGNORECASE,
)
# These close themselves, so they do not nest.
_UNNESTED = frozenset(
    "a area base br col colgroup dd dt embed hr img input li link meta option p param path "  # noqa: SIM905
    "source tbody td tfoot th thead tr track wbr".split()
)


def html_prose(html: str, options: ReadOptions) -> Record:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    _check_depth(html, options)
    tree: Any = HTMLTree.parse(html)
    if tree.body is None:  # a page of frames
        return {"text": "", "title": tree.title}
    for table in tree.body.query_selector_all("table"):
        if _holds_data(table):
            table.setattr("hidden", "")
    for block in tree.body.query_selector_all("li, header"):
        if _is_all_links(block):
            block.setattr("hidden", "")
    for line_break in tree.body.query_selector_all("br"):
        line_break.parent.insert_before(tree.create_text_node(_LINE_BREAK), line_break)
    text = extract_plain_text(tree, list_bullets=False, alt_texts=False, skip_elements=[_NOT_PROSE])
    return {"text": "\n\n".join(_blocks(text)), "title": tree.title}


def markdown_prose(markdown: str, options: ReadOptions) -> Record:
    try:
        html = _markdown_parser(options.max_depth).render(markdown)
    except RecursionError:
        raise too_deep(options) from None
    return html_prose(html, options)


@cache
def _markdown_parser(max_depth: int) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    # The parser drops what lies deeper than maxNesting, so our own limit must come first.
    parser = MarkdownIt("commonmark", {"maxNesting": max_depth + 2})
    parser.add_render_rule("html_inline", _inline_tag)
    return parser.enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin)


def _inline_tag(renderer: Any, tokens: list, index: int, *_: object) -> str:
    """Only <br> is kept. A <script> or <title> that prose mentions would swallow all the rest."""
    return "<br>" if re.match(r"<br\b", tokens[index].content, re.IGNORECASE) else ""


def _is_all_links(block: Any) -> bool:
    """Whether this is part of a menu, on a page that does not mark its menus as such."""
    linked = "".join(link.text for link in block.query_selector_all("a[href]"))
    return "".join(linked.split()) == "".join(block.text.split())


def _holds_data(table: Any) -> bool:
    if table.query_selector("table") is not None:
        return False
    return table.query_selector("th") is not None or table.query_selector(_LAYOUT) is None


def _blocks(text: str) -> list[str]:
    text = re.sub(f"{_LINE_BREAK}\n?", _LINE_BREAK, text)
    blocks = []
    for block in text.split("\n"):
        lines = "\n".join(" ".join(line.split()) for line in block.split(_LINE_BREAK))
        blocks += [part.strip() for part in lines.split("\n\n") if part.strip()]
    return blocks


def _check_depth(html: str, options: ReadOptions) -> None:
    """Count open tags before parsing, which takes time in the square of their number."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = (tag[3] or "").lower()
        if not name or name in _UNNESTED:
            continue
        closes_itself = tag[0].endswith("/") and (unclosed["svg"] or unclosed["math"])
        step = -min(1, unclosed[name]) if tag[2] else int(not closes_itself)
        unclosed[name] += step
        depth += step
        if depth > options.max_depth:
            raise too_deep(options)
