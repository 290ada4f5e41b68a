"""How an element is shown, as far as that changes what its text says."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from structsum.corpus.documents.web.paint import WHITE, Paint, painted
from structsum.corpus.documents.web.sheets import declarations_by_node, own_css

INLINE = "inline"
BLOCK = "block"
HIDDEN = "hidden"  # struck out too
RAISED = "raised"
LOWERED = "lowered"
PREFORMATTED = "preformatted"  # a block that keeps its line breaks

_BY_TAG = {
    tag: look
    for look, tags in {
        BLOCK: "address article aside blockquote body caption center dd details dialog dir div dl "
        "dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li "
        "main menu nav ol p search section summary table tbody td tfoot th thead tr ul",
        HIDDEN: "audio canvas datalist del embed head iframe map noembed noframes noscript object "
        "rp rt rtc s script select strike style svg template textarea title video",
        RAISED: "sup",
        LOWERED: "sub",
        PREFORMATTED: "listing plaintext pre xmp",
    }.items()
    for tag in tags.split()
}
_BY_DECLARATION = [
    (name, re.compile(value), look)
    for name, value, look in (
        ("display", "none", HIDDEN),
        ("visibility", "hidden|collapse", HIDDEN),
        ("text-decoration", ".*line-through", HIDDEN),
        ("text-decoration-line", ".*line-through", HIDDEN),
        *((side, r"-\d{4,}px|-\d{3,}r?em", HIDDEN) for side in ("left", "top", "text-indent")),
        ("clip", r"rect\((?:[01](?:px)?[, ]*){4}\)", HIDDEN),
        ("vertical-align", "super", RAISED),
        ("vertical-align", "sub", LOWERED),
        ("white-space", "pre", PREFORMATTED),
        ("display", "block|flex|grid|list-item", BLOCK),
        ("display", "inline$", INLINE),
    )
]
_DECLARATION = re.compile(r"(?:^|;)\s*+([a-z-]++)\s*+:([^;!]*+)")
_NO_LENGTH = re.compile(r"0[a-z%]*")
# Older markup gives these declarations as attributes.
_BY_ATTRIBUTE = {
    "background": "background-image",
    "bgcolor": "background-color",
    "color": "color",
    "face": "font-family",
    "size": "font",
}
# The names that CSS frameworks share. Their style sheets are in other files, which are not read.
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:hidden|hide|d-none|is-hidden|invisible|line-through|(?:\S*[-_])?(?:sr-only"
    r"|visually-?hidden|screen-?reader(?:-text|-only)?|off-?screen|element-invisible))(?!\S)",
    re.IGNORECASE,
)
# These show it again on wide screens.
_SHOWING_CLASS = re.compile(r"(?::|\bd-\w\w-)(?:block|flex|grid|inline|table|visible)")


class Styles:
    """The looks of a page's elements: by their tags and attributes, and its own style sheets."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        css = own_css(tree)
        self._by_node = declarations_by_node(tree, css)
        # Rules that are not read may undo what an element would inherit.
        is_linked = tree.css_first("link[rel~=stylesheet]") is not None or "@import" in css
        self._may_fill = is_linked or "background" in css or "position" in css
        self._may_paint = self._may_fill or "color" in css or "font-size" in css
        self.page = Paint(paper=None if self._may_fill else WHITE)

    def of(self, node: LexborNode, attributes: Mapping[str, str | None]) -> str:
        """An element's declarations, of which a later one overrules an earlier."""
        if not attributes:
            return ""
        style = self._by_node.get(node.mem_id, "") + (attributes.get("style") or "")
        for name in _BY_ATTRIBUTE.keys() & attributes.keys():
            style = f"{_BY_ATTRIBUTE[name]}:{attributes[name]};{style}"
        # Webflow fades in what it has given an id.
        return f"{style};transition:opacity" if "data-w-id" in attributes else style

    def paint(self, tag: str, style: str, around: Paint) -> Paint:
        """How an element's own text is drawn, inside an element with the paint `around`."""
        if around is not self.page and (self._may_paint or tag in ("a", "button", "table")):
            paper = None if self._may_fill else around.paper
            around = Paint(paper=paper, is_clear=around.is_clear)
        paint = _painted(around, style) if style else around
        return self.page if paint == self.page else paint


def look_of(tag: str, attributes: Mapping[str, str | None], style: str) -> str:
    """How an element is shown: `INLINE`, `BLOCK`, `HIDDEN` and so on."""
    usual = _BY_TAG.get(tag, INLINE)
    if usual is HIDDEN or (tag == "dialog" and "open" not in attributes):
        return HIDDEN
    if not attributes:
        return usual
    if attributes.get("hidden", "until-found") != "until-found":
        return HIDDEN
    look = _declared(style, usual) if style else None
    if look is None:
        return HIDDEN if _hides(attributes.get("class") or "") else usual
    if look is PREFORMATTED and usual is INLINE:  # editors put it on each span of a sentence
        return usual
    if look in (INLINE, BLOCK) and tag not in ("div", "span"):
        return usual
    return look


def _parsed(style: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(style.lower())}


@lru_cache(maxsize=4096)
def _painted(around: Paint, style: str) -> Paint:
    return painted(around, _parsed(style))


@lru_cache(maxsize=4096)
def _declared(declarations: str, usual: str) -> str | None:
    style = _parsed(declarations)
    sizes = (style.get(name, "") for name in ("height", "max-height", "width", "max-width"))
    is_shut = style.get("overflow") == "hidden" and any(map(_NO_LENGTH.fullmatch, sizes))
    if is_shut and not any(name.startswith("padding") for name in style):  # as a video's frame has
        return HIDDEN
    # A block's type is given no size only to close the gaps between its children.
    if usual is INLINE and _NO_LENGTH.fullmatch(style.get("font-size", "")):
        return HIDDEN
    looks = (look for name, value, look in _BY_DECLARATION if value.match(style.get(name, "")))
    look = next(looks, None)
    is_drop_cap = look is BLOCK and usual is INLINE and style.get("float") == "left"
    return INLINE if is_drop_cap else look


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWING_CLASS.search(classes)
