"""The rules of a page's own style sheets that change what its text says."""

import re
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

_LONGEST_SHEET = 50_000  # characters; a longer one is a whole site's, which its scripts overrule
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_FOR_SCREENS = re.compile(r"\s*(?:@media\s+(?:only\s+)?)?(?:all|screen)?\s*")
_NAME = re.compile(r"[.#\[][\w-]+")
_COMBINATOR = re.compile(r"[\s>+~]+")
_DECISIVE = re.compile(
    r"display\s*:\s*none|visibility|line-through|vertical-align\s*:\s*su|opacity\s*:\s*0(?!\.)"
    r"|(?:left|top|indent)\s*:\s*-\d{3}|font-size\s*:\s*0(?!\.)|font-family\s*:\W*symbol"
    r"|(?<!-)color\s*:\s*(?:#fff|white|transparent)|background(?:-color)?\s*:\s*(?:#000|black)"
)
_SHOWS = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible|opacity\s*:\s*1")
_OWN_LINE = re.compile(r"display\s*:\s*block")
_NAMED_SPAN = re.compile(r"(?:span)?(\.[\w-]+)")


def own_css(tree: LexborHTMLParser) -> str:
    """The text of the page's `<style>` elements for screens."""
    sheets = (
        each for each in tree.tags("style") if _FOR_SCREENS.fullmatch(each.attrs.sget("media"))
    )
    return "".join(sheet.text() for sheet in sheets)


def declarations_by_node(tree: LexborHTMLParser, css: str) -> dict[int, str]:
    """By an element's `mem_id`, the declarations of the rules that always hold for it.

    A rule that hides counts only if no other shows what it names, as one for an open tab does.
    """
    rules = list(_rules(css)) if len(css) <= _LONGEST_SHEET else []
    shown = {
        name
        for selectors, declarations, _ in rules
        if _SHOWS.search(declarations.lower())
        for name in _NAME.findall(selectors)
    }
    found: dict[int, str] = defaultdict(str)
    for selectors, declarations, is_conditional in rules:
        if is_conditional:
            continue
        for selector in _decisive(selectors, declarations.lower(), shown):
            try:
                nodes = tree.css(selector)
            except SelectolaxError:
                continue  # a browser passes over it too
            for node in nodes:
                found[node.mem_id] += f"{declarations};"
    return found


def _rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selectors and declarations, and whether it holds only in print or the like."""
    conditions: list[bool] = []
    for rule in _COMMENT.sub("", css).split("}"):
        *heads, declarations = rule.split("{")
        if not heads:
            del conditions[-1:]
            continue
        *outer, selectors = (head.rpartition(";")[2] for head in heads)
        conditions += [not _FOR_SCREENS.fullmatch(each) for each in outer]
        yield selectors, declarations, bool(conditions) and (len(conditions) > 1 or conditions[0])


def _decisive(selectors: str, declarations: str, shown: set[str]) -> Iterator[str]:
    """The selectors to look for. Each costs a search of the tree."""
    each_selector = map(str.strip, selectors.split(","))
    if _DECISIVE.search(declarations):
        for selector in each_selector:
            names = _NAME.findall(_COMBINATOR.split(selector)[-1])
            if names and ":" not in selector and shown.isdisjoint(names):
                yield selector
    elif _OWN_LINE.search(declarations):  # or else its words would run into its neighbour's
        yield from (f"span{span[1]}" for span in map(_NAMED_SPAN.fullmatch, each_selector) if span)
