"""Parse HTML as a browser would, within the limit on nesting."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions

_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b(?:[^<]++|<(?!/\1))*+<?|(/?)([a-z][^\s/<>]*+)[^<>]*+)",
    re.DOTALL | re.IGNORECASE,
)
_NEEDS_NO_END_TAG = {
    *("a", "area", "base", "br", "col", "colgroup", "dd", "dt", "embed", "hr", "img", "input"),
    *("li", "link", "meta", "option", "p", "param", "rp", "rt", "source", "tbody", "td", "tfoot"),
    *("th", "thead", "tr", "track", "wbr"),
}


def parse_html(html: str, options: ReadOptions) -> LexborHTMLParser:
    """The tree of some HTML.

    Raises:
        InputError: Its elements are nested more deeply than `options.max_depth`.
    """
    _check_depth(html, options)
    return LexborHTMLParser(html)


def _check_depth(html: str, options: ReadOptions) -> None:
    """Count open tags before parsing, which takes time in the square of their number."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = tag[3]
        if name is None or (name := name.lower()) in _NEEDS_NO_END_TAG:
            continue
        if tag[2]:
            if unclosed[name]:
                unclosed[name] -= 1
                depth -= 1
        elif not (tag[0].endswith("/") and (unclosed["svg"] or unclosed["math"])):
            unclosed[name] += 1
            depth += 1
            if depth > options.max_depth:
                raise too_deep(options)
