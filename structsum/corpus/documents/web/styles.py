"""How an element is shown, as far as that changes what its text says."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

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
_BY_DECLARATION = {
    look: re.compile(rf"(?:^|[;\s])(?:{pattern})", re.IGNORECASE)
    for look, pattern in {
        HIDDEN: r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
        r"|text-decoration(?:-line)?\s*:[^;]*line-through|(?:left|text-indent)\s*:\s*-\d{4,}px",
        RAISED: r"vertical-align\s*:\s*super",
        LOWERED: r"vertical-align\s*:\s*sub",
        PREFORMATTED: r"white-space\s*:\s*pre",
        BLOCK: r"display\s*:\s*(?:block|flex|grid|list-item)",
        INLINE: r"display\s*:\s*inline\s*(?:;|!|$)",
    }.items()
}
_NO_SIZE = re.compile(r"font-size\s*:\s*0(?:p[xt]|r?em|%)?\s*(?:;|!|$)", re.IGNORECASE)
# The names that CSS frameworks share. Their style sheets are in other files, which are not read.
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:hidden|hide|d-none|is-hidden|line-through|(?:\S*[-_])?(?:sr-only|visually-?hidden"
    r"|screen-?reader(?:-text|-only)?|off-?screen|element-invisible))(?!\S)",
    re.IGNORECASE,
)
_SHOWING_CLASS = re.compile(r"(?::|\bd-\w\w-)(?:block|flex|grid|inline|table)")  # on wide screens
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SIMPLE_SELECTOR = re.compile(r"(?:span|div|p)?([.#][\w-]+)")
_NAME = re.compile(r"[.#][\w-]+")
_DECISIVE = re.compile("display|visibility|line-through|vertical-align")
_SHOWS = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible")
_LONGEST_SHEET = 50_000  # characters; a longer one is a whole site's, which its scripts overrule


class Styles:
    """The looks of a page's elements: by their tags and attributes, and its own simple rules."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        sheets = [each for each in tree.tags("style") if _is_for_screens(each.attributes)]
        css = "".join(sheet.text() for sheet in sheets)
        self._by_name = _simple_rules(css) if len(css) <= _LONGEST_SHEET else {}

    def look(self, tag: str, attributes: Mapping[str, str | None]) -> str:
        """How an element is shown: `INLINE`, `BLOCK`, `HIDDEN` and so on."""
        usual = _BY_TAG.get(tag, INLINE)
        if usual is HIDDEN or (tag == "dialog" and "open" not in attributes):
            return HIDDEN
        if not attributes:
            return usual
        if attributes.get("hidden", "until-found") != "until-found":
            return HIDDEN
        look = None
        if style := attributes.get("style"):
            # A block's type is given no size only to close the gaps between its children.
            look = HIDDEN if usual is INLINE and _NO_SIZE.search(style) else _declared(style)
        if look is None and (classes := attributes.get("class")):
            look = HIDDEN if _hides(classes) else None
        if look is None and self._by_name:
            look = self._named(".", attributes.get("class")) or self._named(
                "#", attributes.get("id")
            )
        if look is None:
            return usual
        if look is PREFORMATTED and usual is INLINE:  # editors put it on each span of a sentence
            return usual
        if look in (INLINE, BLOCK) and tag not in ("div", "span"):
            return usual
        return look

    def _named(self, sign: str, names: str | None) -> str | None:
        for name in (names or "").split():
            if look := self._by_name.get(sign + name):
                return look
        return None


def _is_for_screens(attributes: Mapping[str, str | None]) -> bool:
    return attributes.get("media") in (None, "", "all", "screen")


@lru_cache(maxsize=4096)
def _declared(style: str) -> str | None:
    return next((look for look, found in _BY_DECLARATION.items() if found.search(style)), None)


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWING_CLASS.search(classes)


def _simple_rules(css: str) -> dict[str, str]:
    """The looks that a sheet gives to a `.class` or an `#id` always, and nowhere takes back."""
    looks: dict[str, str] = {}
    shown: set[str] = set()
    depth = 0  # of @media and the like
    for rule in _CSS_COMMENT.sub("", css).split("}"):
        *heads, declarations = rule.split("{")
        depth = max(0, depth + len(heads) - 1)
        if not heads or not _DECISIVE.search(declarations):
            continue
        selectors = heads[-1].rpartition(";")[2]
        if _SHOWS.search(declarations):
            shown.update(_NAME.findall(selectors))
        if not depth and (look := _declared(declarations)) in (HIDDEN, RAISED, LOWERED):
            simple = (_SIMPLE_SELECTOR.fullmatch(each.strip()) for each in selectors.split(","))
            looks.update((found[1], look) for found in simple if found)
    return {name: look for name, look in looks.items() if name not in shown}
