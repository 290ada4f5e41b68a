"""The colours of a slide, as far as they show whether its text can be seen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from structsum.corpus.documents.ooxml.package import Element, Part

WHITE, CLEAR = "FFFFFF", "clear"

_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_PRESETS = {"white": WHITE, "black": "000000"}
_PLAIN_BACKGROUND = "1001"  # the theme's first; the others have gradients and pictures


class Palette:
    """The colours that a slide's theme names.

    Args:
        sheets: The roots of the slide, its layout and its master.
        theme: The master's theme.
    """

    def __init__(self, sheets: Sequence[Element] = (), theme: Part | None = None) -> None:
        self._sheets = sheets
        scheme = theme.root.iterfind("themeElements/clrScheme/*") if theme else ()
        self._named: dict[str, str | None] = {}  # the theme's own colours name no others
        self._named = {each.tag: self.colour(each) for each in scheme}
        maps = [each for root in sheets for each in root.xpath("clrMap | */overrideClrMapping")]
        roles = maps[0].items() if maps else ()
        self._named |= {role: self._named.get(name) for role, name in roles}

    def colour(self, holder: Element) -> str | None:
        """The colour in a `solidFill` or the like: RRGGBB, `CLEAR`, or None if it is not plain."""
        for colour in holder:
            if colour.xpath("alpha[@val='0' or @val='0%']"):
                return CLEAR
            if len(colour):  # it is tinted or translucent
                return None
            value = colour.get("lastClr") or colour.get("val", "")
            if colour.tag in ("srgbClr", "sysClr"):
                return value.upper()
            return (self._named if colour.tag == "schemeClr" else _PRESETS).get(value)
        return None

    def fill(self, settings: Iterable[Element], default: str | None = None) -> str | None:
        """The colour of the first fill in any of these, or `default` if they have none."""
        for fill in (fill for each in settings for fill in each.iterchildren(_FILLS)):
            if fill.tag == "solidFill":
                return self.colour(fill)
            return CLEAR if fill.tag == "noFill" else None
        return default

    def shape_fill(self, shapes: Sequence[Element]) -> str | None:
        """The colour of a shape, which is given with the placeholders that it inherits from."""
        if shapes[0].tag != "sp":  # a picture, a table or a chart
            return CLEAR if shapes[0].tag == "cxnSp" else None
        styled = [each for shape in shapes for each in shape.xpath("style/fillRef[@idx!='0']")]
        settings = (each for shape in shapes for each in shape.iterfind("spPr"))
        return self.fill(settings, self.colour(styled[0]) if styled else CLEAR)

    @property
    def background(self) -> str | None:
        for background in (each for root in self._sheets for each in root.iterfind("cSld/bg/*")):
            if background.tag == "bgRef":
                is_plain = background.get("idx") == _PLAIN_BACKGROUND
                return self.colour(background) if is_plain else None
            return self.fill([background])
        return self._named.get("bg1", WHITE)


class Ground(NamedTuple):
    """What some text is drawn on: a plain colour, or None if that is not known."""

    palette: Palette = Palette()
    paper: str | None = None
