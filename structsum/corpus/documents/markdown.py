"""Markdown, which is rendered as HTML and then reduced to its prose."""

import re
from functools import cache
from io import BufferedReader
from typing import Any

from structsum.corpus.documents.prose import html_prose
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import decode, whole_text

_MARKDOWN_LEVEL = 8  # counts as this many, since each one slows the parser on a run of brackets


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    return from_text(whole_text(decode(file, options), options), options)


def from_text(markdown: str, options: ReadOptions) -> Parsed:
    """The `text` and `title` of some Markdown."""
    return parse_in_child(_parse, markdown, options)


def _parse(markdown: str, options: ReadOptions) -> Parsed:
    deepest = options.max_depth // _MARKDOWN_LEVEL + 2
    parser = _markdown_parser(deepest)
    footnotes: dict = {}
    try:
        tokens = parser.parse(markdown, footnotes)
    except RecursionError:
        raise too_deep(options) from None
    if any(token.level >= deepest for token in tokens):  # the parser drops what lies deeper
        raise too_deep(options)
    return html_prose(parser.renderer.render(tokens, parser.options, footnotes), options)


@cache
def _markdown_parser(deepest: int) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    parser = MarkdownIt("commonmark", {"maxNesting": deepest + 1})
    parser.add_render_rule("html_inline", _inline_tag)
    return parser.enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin)


def _inline_tag(renderer: Any, tokens: list, index: int, *_: object) -> str:
    """Only <br> is kept. A <script> or <title> that prose mentions would swallow all the rest."""
    return "<br>" if re.match(r"<br\b", tokens[index].content, re.IGNORECASE) else ""
