"""The colour, size and font of text, which may hide it or change its letters."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from structsum.corpus.documents.symbols import BAR, as_drawn

WHITE, _CLEAR = "ffffff", "clear"

_NAMED = {"white": WHITE, "black": "000000", "transparent": _CLEAR, "none": _CLEAR}
_FUNCTION = re.compile(
    r"rgba?\(\s*(\d{1,3})[,\s]+(\d{1,3})[,\s]+(\d{1,3})(?:[,\s/]+([\d.]+))?\s*\)"
)
_HEX = re.compile(r"#?([\da-f]{3}|[\da-f]{6})")
_NOUGHT = re.compile(r"0+(?:\.0*)?%?")
_TINY = re.compile(r"0(?:\.0+)?[a-z%]*|(?:0?\.\d+|1)p[xt]")
_ANIMATION = ("animation", "animation-name", "filter", "transform", "transition", "will-change")


class Paint(NamedTuple):
    """How an element's own text is drawn. A colour that is not known is None."""

    ink: str | None = None
    paper: str | None = None
    is_tiny: bool = False
    is_clear: bool = False  # by its opacity, which nothing inside it can undo
    font: str = ""

    @property
    def is_faint(self) -> bool:
        """Whether the text leaves no mark at all."""
        is_blank = self.ink == _CLEAR or self.ink == self.paper == WHITE
        return is_blank or self.is_tiny or self.is_clear

    def drawn(self, text: str) -> str:
        """What is seen of a text that is not faint."""
        if self.ink and self.ink == self.paper:
            return re.sub(r"\S(?:.*\S)?", BAR, text, flags=re.DOTALL)
        return as_drawn(text, self.font)


def painted(around: Paint, style: Mapping[str, str]) -> Paint:
    """The paint of an element that has these declarations."""
    ink, paper, is_tiny, is_clear, font = around
    if "color" in style:
        ink = _colour(style["color"])
    for name in ("background", "background-color", "background-image"):
        if name in style and (fill := _colour(style[name])) != _CLEAR:
            paper = fill
    if style.get("position") in ("absolute", "fixed"):  # it may lie on a picture
        paper = None
    if "text-shadow" in style or any(name.endswith(("-clip", "-stroke")) for name in style):
        ink = None
    if size := style.get("font-size") or style.get("font"):
        is_tiny = bool(_TINY.fullmatch(size))
    if _NOUGHT.fullmatch(style.get("opacity", "")):
        is_clear |= style.keys().isdisjoint(_ANIMATION)  # or else it is about to fade in
    if "font-family" in style:
        font = style["font-family"].partition(",")[0].strip("\"' ")
    return Paint(ink, paper, is_tiny, is_clear, font)


@lru_cache(maxsize=1024)
def _colour(value: str) -> str | None:
    if found := _HEX.fullmatch(value):
        return found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
    if found := _FUNCTION.fullmatch(value):
        if found[4] in (None, "1"):
            return "".join(f"{int(part):02x}" for part in found.group(1, 2, 3))
        return _CLEAR if _NOUGHT.fullmatch(found[4]) else None
    return _NAMED.get(value)
