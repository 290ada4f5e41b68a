"""What an element's tag, role, class and id suggest that it is, on a web page."""

import re
from functools import lru_cache
from typing import NamedTuple

from structsum.core.blocks import CAPTION, FRONT_MATTER, HEADING, SIGNATURE
from structsum.corpus.documents.web.elements import Element, PageBlock, inherited

# Besides three kinds of block, a hint is one of these.
LANDMARK = "landmark"  # the markup declares it to be beside the content
COMMENTS = "comments"
WIDGET = "widget"  # only its name sounds like furniture

_BY_TAG = dict.fromkeys(("nav", "aside", "footer", "menu", "dialog", "search"), LANDMARK)
_BY_ROLE = dict.fromkeys(
    ("navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog"),
    LANDMARK,
)
_BY_WORD = {
    word: hint
    for hint, words in {
        COMMENTS: "comment comments commentlist disqus replies respond",
        CAPTION: "caption captions credit credits cutline figcaption gallery slideshow image img "
        "photo picture figure video",
        FRONT_MATTER: "byline dateline timestamp standfirst subtitle subhead subheadline dek deck "
        "excerpt kicker meta date",
        SIGNATURE: "bio author disclaimer disclosure copyright tagline",
        WIDGET: "ad ads advert advertisement banner breadcrumb breadcrumbs consent cookie cookies "
        "cta footer gdpr login menu modal nav navbar navigation newsletter newsletters outbrain "
        "pager pagination popular popup promo recirc recommended recommendations related "
        "relatedposts share sharing sharedaddy sidebar signup social sponsor sponsored subscribe "
        "subscription taboola tags toolbar trending widget",
    }.items()
    for word in words.split()
}
_PRECEDENCE = (COMMENTS, WIDGET, CAPTION, FRONT_MATTER, SIGNATURE)
# After these, the rest of a name describes the article, as "has-comments" or "tag-cookies" does.
_DESCRIBING = frozenset(("has", "no", "not", "with", "without", "tag", "category", "topic"))
_BODY = re.compile(r"(?:^|\s)(?:article|entry|post|story)[-_]*(?:body|content|text)(?!\S)", re.I)
_ADMONITION = re.compile(r"\b(?:admonition|caution|danger|important|note|tip|warning)\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Box(NamedTuple):
    """An element with a hint: `LANDMARK`, `COMMENTS`, `WIDGET` or a kind of block."""

    element: Element
    hint: str


def boxes_around(blocks: list[PageBlock]) -> list[tuple[Box, ...]]:
    """For each block, the boxes that it lies in, from the outermost."""

    def inside(element: Element, around: tuple[Box, ...]) -> tuple[Box, ...]:
        if not element.attributes and element.tag not in _BY_TAG:
            return around
        if _is_body(element):  # then the names around it are those of the page's layout
            return tuple(box for box in around if box.hint in (LANDMARK, COMMENTS))
        hint = _hint(element, blocks)
        return (*around, Box(element, hint)) if hint else around

    return inherited(blocks, inside, ())


def _is_body(element: Element) -> bool:
    """Whether the page calls an element the text of an article."""
    attributes = element.attributes
    return attributes.get("itemprop") == "articleBody" or _names_body(attributes.get("class"))


@lru_cache(maxsize=8192)
def _names_body(classes: str | None) -> bool:
    return bool(_BODY.search(classes or ""))


def _hint(element: Element, blocks: list[PageBlock]) -> str | None:
    attributes = element.attributes
    if element.tag == "aside" and _ADMONITION.search(
        f"{attributes.get('class')} {attributes.get('role')}"
    ):
        return None  # a manual's note is its author's prose
    if declared := _BY_TAG.get(element.tag) or _BY_ROLE.get(attributes.get("role") or ""):
        return declared
    if element.tag in ("body", "main"):
        return None
    if by_class := _named(attributes.get("class")):
        return by_class
    by_id = _named(attributes.get("id"))
    return None if by_id is None or _is_anchor(element, blocks) else by_id


def _is_anchor(element: Element, blocks: list[PageBlock]) -> bool:
    """Whether an id only repeats a section's heading, as "related-work" does, to be linked to."""
    opening = blocks[min(element.first, len(blocks) - 1)]
    name = element.attributes.get("id") or ""
    return opening.kind == HEADING and _letters(name) == _letters(opening.text) != "comments"


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


@lru_cache(maxsize=8192)
def _named(names: str | None) -> str | None:
    found = set()
    for name in (names or "").split():
        for word in map(str.lower, _WORD.findall(name)):
            if word in _DESCRIBING:
                break
            found.add(_BY_WORD.get(word))
    return next((each for each in _PRECEDENCE if each in found), None)
