"""All the prose of some HTML: headings, paragraphs and list items, a blank line between."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed

_NOT_PROSE = (
    "nav, footer, aside, pre, figure, menu, dialog, button, select, textarea, label, template, "
    "svg, iframe, object, video, audio, rt, sup.reference, sup.footnote-ref, .footnotes, "
    "a.headerlink, [hidden], [aria-hidden=true], [role=navigation], [role=banner], "
    "[role=contentinfo], [role=complementary], [role=search]"
)
_LINE_BREAK = "\u2028"  # stands for <br>, so that a newline can only mean the end of a block
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+",
    re.DOTALL | re.IGNORECASE,
)
_NEEDS_NO_END_TAG = re.compile(
    "a|area|base|br|col|colgroup|d[dt]|embed|hr|img|input|li|link|meta|option|p|param|source|"
    "t[dhr]|tbody|tfoot|thead|track|wbr"
)


def html_prose(html: str, options: ReadOptions) -> Parsed:
    """The `text` and `title` of some HTML, without what it marks as other than prose."""
    tree = parse_html(html, options)
    return Parsed("\n\n".join(prose_blocks(tree)), tree.title)


def parse_html(html: str, options: ReadOptions) -> Any:
    """The tree that a browser would make of some HTML, if it is within the limit on nesting."""
    from resiliparse.parse.html import HTMLTree

    _check_depth(html, options)
    return HTMLTree.parse(html)


def prose_blocks(tree: Any) -> list[str]:
    """The headings, paragraphs and list items of a tree, which is changed on the way."""
    from resiliparse.extract.html2text import extract_plain_text

    page = tree.document
    for block in (
        *filter(_holds_data, select(page, "table")),
        *filter(_is_all_links, select(page, "li, header")),
    ):
        block.setattr("hidden", "")
    for gap in select(page, "br, pre, table, figure"):  # a skipped block leaves a gap too
        gap.parent.insert_before(tree.create_text_node(_LINE_BREAK), gap)
    text = extract_plain_text(tree, list_bullets=False, alt_texts=False, skip_elements=[_NOT_PROSE])
    return _blocks(text)


def select(node: Any, selector: str) -> Sequence[Any]:
    """The elements below a node that fit a CSS selector."""
    return node.query_selector_all(selector)[:]  # unsliced, it is built anew for each item


def folded(text: str) -> str:
    """The text with each run of white space as one space."""
    return " ".join(text.split())


def _is_all_links(block: Any) -> bool:
    """Whether this is part of a menu, on a page that does not mark its menus as such."""
    linked = "".join(link.text for link in select(block, "a[href]"))
    return "".join(linked.split()) == "".join(block.text.split())


def _holds_data(table: Any) -> bool:
    """Whether a table is one of data, as against one that lays a page out."""
    if table.query_selector("table") is not None:
        return False
    has_blocks = table.query_selector("p, div, br, h1, h2, h3, h4, h5, h6") is not None
    return table.query_selector("th") is not None or not has_blocks


def _blocks(text: str) -> list[str]:
    text = re.sub(f"{_LINE_BREAK}\n?", _LINE_BREAK, text)
    blocks = []
    for block in text.split("\n"):
        lines = "\n".join(map(folded, block.split(_LINE_BREAK)))
        blocks += [part.strip() for part in lines.split("\n\n") if part.strip()]
    return blocks


def _check_depth(html: str, options: ReadOptions) -> None:
    """Count open tags before parsing, which takes time in the square of their number."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = (tag[3] or "").lower()
        if not name or _NEEDS_NO_END_TAG.fullmatch(name):
            continue
        closes_itself = tag[0].endswith("/") and (unclosed["svg"] or unclosed["math"])
        step = -min(1, unclosed[name]) if tag[2] else int(not closes_itself)
        unclosed[name] += step
        depth += step
        if depth > options.max_depth:
            raise too_deep(options)
