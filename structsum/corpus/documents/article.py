"""Find the article in a web page, and leave out the menus, notices and comments around it.

What the page itself labels as something else goes first. trafilatura finds the article in the
rest. It gives up on short pages and on lists, and then all the prose that is left is the article.
"""

import re
from typing import Any

from structsum.corpus.documents.prose import folded, parse_html, prose_blocks, select
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed

_ARTICLE = "main, [role=main], [itemprop=articleBody]"
_NEVER_ARTICLE = (
    "script, style, noscript, svg, template, nav, pre, figcaption, dialog, [role=dialog], "
    "[role=alertdialog], [role=navigation], sup.reference, sup.footnote-ref, a.headerlink, rt"
)
# Words in a class or an id. After "has-" or "tag-", they describe the article and not a box.
_BOX = re.compile(
    r"(?:^|\s)(?!(?:has|no|with|tag|category)[-_])(?:\S*[-_])?"
    r"(?:cookies?|consent|gdpr|newsletters?|subscribe|signup|promo|related|share|sharing|caption"
    r"|credits?|byline|bio|disclaimer|copyright|breadcrumbs?|standfirst|subtitle|subhead(?:line)?"
    r"|dec?k|excerpt|teaser|timestamp|advert(?:isement)?|cta|comments?)"
    r"(?![a-z])"
)
_COMMENTS = re.compile(r"(?:^|\s)comments?(?:[-_]?(?:list|area|section))?(?!\S)")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_INLINE = ("span", "a", "em", "i", "b", "strong", "mark")
_LONGEST_BOX = 1000  # characters; anything longer may be a wrapper around the article
_SHORTEST_ARTICLE = 500  # characters; when trafilatura finds less, it may have missed the rest
_SHORTEST_PARAGRAPH = 100
_MOST_LINKED = 0.7  # of the characters in a list that belongs to an article
_MOST_ABOVE_ARTICLE = 5  # blocks
_LINK_LABEL = re.compile(r"\W*(?:[\w'’]+\s){0,3}[\w'’]+\s?[:|»>]\W*")  # such as "Read more:"
# Credits and appeals, which are told by their words only at an article's end.
_SIGN_OFF = re.compile(
    r"^\W*(?:(?:additional )?(?:reporting|editing) by\b|(?:copyright )?©|copyright \d{4}"
    r"|follow (?:us|me|@|.* on (?:twitter|facebook|instagram))|(?:subscribe|sign up) (?:to|for)\b)"
    r"|\bcontributed (?:to this (?:report|story|article)|reporting)|\bclick here\b"
    r"|\bour (?:\w+ )?newsletter|\ball rights reserved|https?://\S+\w$",
    re.IGNORECASE,
)
_LONGEST_SIGN_OFF = 300
_HTML_TAGS = {"head": "h2", "list": "ul", "item": "li", "quote": "blockquote", "lb": "br"}


def article_prose(html: str, options: ReadOptions) -> Parsed:
    """The `text` and `title` of a page's article. The headline is the title, and not text."""
    tree = parse_html(html, options)
    title, headlines = _title(tree)
    _remove_boxes(tree)
    blocks = _extracted(tree)
    if _gather_parts(tree, blocks):
        blocks = _extracted(tree)
    if _length(blocks) < _SHORTEST_ARTICLE:
        blocks = max(_marked_article(tree, options), blocks, key=_length)
    body = _below_headline(blocks, headlines)
    while body[1:] and len(body[-1]) <= _LONGEST_SIGN_OFF and _SIGN_OFF.search(body[-1]):
        body.pop()
    body = body or prose_blocks(parse_html(html, options)) or blocks
    return Parsed("\n\n".join(body), title)


def _title(tree: Any) -> tuple[str, set[str]]:
    """The title without the site's name, and the texts that may stand above the article."""
    title = folded(tree.title or "")
    shared = tree.document.query_selector('meta[property="og:title"][content]')
    names = [title, folded(shared["content"])] if shared else [title]
    headings = [folded(each.text) for each in select(tree.document, "h1, h2")]
    # The site's own name may be a heading and in the title too, but it is the shorter part.
    headlines = [each for each in headings if any(_is_most_of(each, name) for name in names)]
    first = [folded(each.text) for each in select(tree.document, "h1")]
    under = [folded(each.text) for each in select(tree.document, "h1 + h2, header h2")]
    best = max(headlines, key=len, default="") or names[-1] or title or "".join(first[:1])
    return best, {*names, *headlines, *first, *under}


def _is_most_of(part: str, whole: str) -> bool:
    return part in whole and 5 * len(part) > 2 * len(whole)


def _remove_boxes(tree: Any) -> None:
    """Remove what a page's markup shows to be no part of its article."""
    if tree.body is None:
        return
    for found in (
        lambda: select(tree.body, _NEVER_ARTICLE),
        lambda: filter(_is_masthead, select(tree.body, "header:has(h1)")),
        lambda: filter(_is_box, select(tree.body, "[class], [id]")),
        lambda: filter(_is_mostly_links, select(tree.body, "ul:has(a)")),
        lambda: filter(_is_pointer, select(tree.body, "p:has(a), h2:has(a), h3:has(a)")),
    ):
        for element in list(found()):
            element.parent.remove_child(element)


def _is_masthead(header: Any) -> bool:
    """Whether a header holds just the headline and what goes with it: standfirst, byline, date."""
    return len(folded(header.text)) <= _LONGEST_BOX and not select(header, _ARTICLE)


def _is_box(element: Any) -> bool:
    names = f"{element.getattr('class', '')} {element.getattr('id', '')}"
    names = _CAMEL_CASE.sub("-", names).lower()
    if not _BOX.search(names) or element.tag in ("main", "h1"):
        return False
    if element.tag in _INLINE and _has_own_text(element.parent):
        return False  # it is part of a sentence
    if element.query_selector(f"h1, {_ARTICLE}") is not None:
        return False
    return bool(_COMMENTS.search(names)) or len(folded(element.text)) <= _LONGEST_BOX


def _has_own_text(element: Any) -> bool:
    return any(child.tag == "#text" and child.text.strip() for child in element.child_nodes)


def _is_mostly_links(element: Any) -> bool:
    """Whether a list is one of other pages."""
    linked = sum(len(folded(link.text)) for link in select(element, "a[href]"))
    return linked > _MOST_LINKED * len(folded(element.text))


def _is_pointer(block: Any) -> bool:
    """Whether a block is a label and a link to another page, as "Related: …" is."""
    linked = folded(" ".join(link.text for link in select(block, "a[href]")))
    label, link, rest = folded(block.text).partition(linked) if linked else ("", "", "")
    return bool(link and _LINK_LABEL.fullmatch(label) and len(rest) < 2)


def _extracted(tree: Any) -> list[str]:
    """The blocks that trafilatura takes for the article."""
    import trafilatura
    from lxml import etree
    from resiliparse.parse.html import HTMLTree

    found: Any = trafilatura.bare_extraction(
        str(tree), favor_precision=True, include_comments=False, include_tables=False
    )
    if found is None:
        return []
    for element in found.body.iter():
        element.tag = _HTML_TAGS.get(element.tag, element.tag)
    html = etree.tostring(found.body, encoding="unicode", method="html")
    return prose_blocks(HTMLTree.parse(html))


def _gather_parts(tree: Any, found: list[str]) -> bool:
    """Put together an article that adverts cut into like boxes, if only some of them were found.

    Returns:
        Whether the tree was changed.
    """
    known = set(found)
    for article in select(tree.document, "article"):
        parts: dict[str, dict[Any, bool]] = {}  # by class, each box and whether it was found
        for paragraph in select(article, "div[class] > p"):
            if len(text := folded(paragraph.text)) >= _SHORTEST_PARAGRAPH:
                alike = parts.setdefault(paragraph.parent["class"], {})
                alike[paragraph.parent] = alike.get(paragraph.parent) or text in known
        for alike in parts.values():
            first, *others = alike
            if alike[first] and not all(alike.values()) and not select(article, "article"):
                for child in (child for other in others for child in list(other.child_nodes)):
                    first.append_child(child)
                return True
    return False


def _below_headline(blocks: list[str], headlines: set[str]) -> list[str]:
    """Leave out the headline, and the section's name or a date above it."""
    start = 0
    for position, block in enumerate(blocks[:_MOST_ABOVE_ARTICLE]):
        if folded(block) in headlines:
            start = position + 1
        elif len(block) >= _SHORTEST_PARAGRAPH or block.endswith("."):
            break
    return blocks[start:]


def _marked_article(tree: Any, options: ReadOptions) -> list[str]:
    """The prose of the element that the page marks as its content, or else of the whole page."""
    marked = select(tree.document, _ARTICLE) or select(tree.document, "article")
    blocks = prose_blocks(parse_html(marked[0].html, options)) if len(marked) == 1 else []
    return blocks or prose_blocks(tree)


def _length(blocks: list[str]) -> int:
    return sum(map(len, blocks))
