"""Read a web page: its article, or all of it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from structsum.core.blocks import CONTENTS, FOOTNOTE, FRONT_MATTER, HEADING, ITEM, PARAGRAPH
from structsum.corpus.documents.web.article import article
from structsum.corpus.documents.web.elements import PageBlock
from structsum.corpus.documents.web.headline import find_headline
from structsum.corpus.documents.web.hints import LANDMARK, boxes_around
from structsum.corpus.documents.web.kinds import labelled
from structsum.corpus.documents.web.passages import html_passages, page_title
from structsum.corpus.documents.web.tree import parse_html
from structsum.corpus.documents.web.walk import walk
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage

_LONGEST_SHELL = 300  # characters of prose on a page that its scripts have yet to fill


def read_page(html: str, options: ReadOptions) -> Parsed:
    """A page's article and headline or, with `options.whole_page`, all but its menus."""
    tree = parse_html(html, options)
    blocks = labelled(walk(tree), {})
    if _is_shell(blocks) and _unveil(tree, blocks):
        blocks = labelled(walk(tree), {})
    if options.whole_page:
        return Parsed([block.passage() for block in _without_menus(blocks)], page_title(tree))
    title, headline = find_headline(tree, blocks)
    passages = [block.passage() for block in article(blocks, headline) or blocks]
    if (shown := _prose_length(passages)) <= _LONGEST_SHELL:
        declared = _declared_article(tree, options)
        if _prose_length(declared) > 2 * shown:
            passages = [each for each in passages if each.kind == FRONT_MATTER] + declared
    return Parsed(passages, title)


def _without_menus(blocks: list[PageBlock]) -> list[PageBlock]:
    """All but what the markup declares to be beside the content, and lists of bare links."""
    kept = [
        block
        for block, boxes in zip(blocks, boxes_around(blocks), strict=True)
        if not (block.kind in (ITEM, CONTENTS) and block.linked == 1)
        and (block.kind == FOOTNOTE or all(box.hint != LANDMARK for box in boxes))
    ]
    return kept or blocks


def _is_shell(blocks: list[PageBlock]) -> bool:
    return _prose_length(block for block in blocks if not block.linked) <= _LONGEST_SHELL


def _unveil(tree: LexborHTMLParser, blocks: list[PageBlock]) -> bool:
    """Show what holds the headline, on a page that hides all its content until its scripts run.

    Returns:
        Whether the tree was changed.
    """
    headline = tree.css_first("h1")
    if headline is None or any(block.kind == HEADING and block.level == 1 for block in blocks):
        return False
    holder = headline.parent
    while holder is not None and holder.is_element_node:
        for name in {"hidden", "style", "class", "id"} & holder.attributes.keys():
            del holder.attrs[name]
        veil, holder = holder, holder.parent
        if veil.tag == "noscript":
            veil.unwrap()
    return True


def _prose_length(passages: Iterable[Passage | PageBlock]) -> int:
    return sum(len(each.text) for each in passages if each.kind in (PARAGRAPH, ITEM))


def _declared_article(tree: LexborHTMLParser, options: ReadOptions) -> list[Passage]:
    """The `articleBody` of the page's JSON-LD, which is plain text or HTML."""
    body = ""
    for script in tree.css('script[type="application/ld+json"]'):
        try:
            body = body or next(_article_bodies(json.loads(script.text(), strict=False)), "")
        except (ValueError, RecursionError):
            continue  # a browser shows the page all the same
    if "</" not in body:
        body = body.replace("<", "&lt;").replace("\n", "<p>")
    return [each for each in html_passages(body, options).content if isinstance(each, Passage)]


def _article_bodies(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _article_bodies(each)
    elif isinstance(value, dict):
        if isinstance(body := value.get("articleBody"), str):
            yield body
        yield from _article_bodies([value.get("@graph"), value.get("mainEntity")])
