"""Word's styles: what kind of block a paragraph is, and how a run is shown."""

import re
from collections.abc import Iterator

from structsum.core import blocks as kind
from structsum.corpus.documents.ooxml.package import Element, attribute, integer, is_on, setting

Format = dict[str, str]  # by the name of a setting, its value

TITLE = "title"  # front matter that is the document's title too

# Word stores the names of its own styles in English, whatever language it shows them in. The
# others are those of LibreOffice, pandoc and the programs that manage references.
_KINDS = {
    name: re.compile(pattern)
    for name, pattern in {
        TITLE: "title",
        kind.FRONT_MATTER: "subtitle|authors?|affiliation|date|salutation|(?:inside|envelope) "
        "(?:address|return)|addressee|sender|message header",
        kind.CAPTION: "(?:image |table |figure )?caption",
        kind.CONTENTS: r"(?:toc|contents|index) (?:\d+|heading)|table of (?:figures|authorities)",
        kind.BIBLIOGRAPHY: r"(?:endnote ?)?bibliography(?: \d| heading| title)?",
        kind.FOOTNOTE: "(?:foot|end)note text",
        kind.CODE: "(?:source )?code(?: block)?|html preformatted|macro(?: text)?",
        kind.SIGNATURE: "closing|(?:e-mail )?signature",
        kind.HEADING: r"heading ?([1-9])",
    }.items()
}
_BODY_TEXT = 9  # the outline level of what is no heading
_DEEPEST_STYLE = 50  # styles may be based on each other in a ring
# A character style that has one of these turns off what the paragraph's style turns on.
_TOGGLES = ("vanish", "strike", "b")


class Styles:
    """A document's styles, from the root of their part if it has one."""

    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("style")
        self._by_id = {attribute(style, "styleId"): style for style in styles}
        self._default_ids = {
            attribute(style, "type"): attribute(style, "styleId")
            for style in styles
            if is_on(attribute(style, "default"))
        }
        self._defaults = _format(None if root is None else root.find("docDefaults/rPrDefault/rPr"))
        self._formats: dict[tuple[str, str, str], Format] = {}
        self._kinds: dict[tuple[str, str, str, str], tuple[str, int | None]] = {}

    def of(self, paragraph: Element) -> str:
        """The id of a paragraph's style."""
        named = setting(paragraph, "pPr/pStyle")
        return named or self._default_ids.get("paragraph", "")

    def kind(self, paragraph: Element) -> tuple[str, int | None]:
        """A paragraph's kind, or `TITLE`, and its level."""
        paths = ("pPr/outlineLvl", "pPr/numPr/numId", "pPr/numPr/ilvl")
        outline, numbering, depth = (setting(paragraph, path) for path in paths)
        key = (self.of(paragraph), outline, numbering, depth)
        if key not in self._kinds:
            self._kinds[key] = self._kind(*key)
        return self._kinds[key]

    def format(self, settings: Element | None, paragraph_style: str, table_style: str) -> Format:
        """How a run is shown, by its own `rPr` and by all that it inherits."""
        own = _format(settings)
        key = (table_style, paragraph_style, own.get("rStyle", ""))
        if key not in self._formats:
            table, outer, inner = map(self._format_of_style, key)
            self._formats[key] = self._defaults | table | outer | inner
            for name in _TOGGLES:
                if name in outer and name in inner:
                    self._formats[key][name] = str(int(is_on(outer[name]) != is_on(inner[name])))
        return self._formats[key] | own

    def fill(self, paragraph: Element) -> str:
        """The colour behind a paragraph, or "" if it has none."""
        owners = (paragraph, *self._lineage(self.of(paragraph)))
        return next((_fill(each) for owner in owners for each in owner.iterfind("pPr/shd")), "")

    def is_shaded(self, table: Element) -> bool:
        """Whether a table or its style may give a colour to a cell that has none of its own."""
        styles = self._lineage(setting(table, "tblPr/tblStyle"))
        inherited = (each for style in styles for each in style.iter("shd"))
        return any(map(is_shading, (*table.xpath("tblPr/shd | tr/tblPrEx/shd"), *inherited)))

    def _kind(self, style: str, outline: str, numbering: str, depth: str) -> tuple[str, int | None]:
        lineage = list(self._lineage(style))
        for name in [setting(each, "name").lower() for each in lineage] or [style.lower()]:
            for found, pattern in _KINDS.items():
                if match := pattern.fullmatch(name):
                    return found, int(match[1]) if found == kind.HEADING else None

        def inherited(path: str) -> str:
            return next(filter(None, (setting(each, path) for each in lineage)), "")

        rank = integer(outline or inherited("pPr/outlineLvl"), _BODY_TEXT)
        if 0 <= rank < _BODY_TEXT:
            return kind.HEADING, rank + 1
        if integer(numbering or inherited("pPr/numPr/numId")):
            # "List Bullet 2" is the first level of a list of its own, which is indented further.
            named = re.fullmatch(r"(?i)list \w+ ([2-5])", inherited("name"))
            level = integer(depth or inherited("pPr/numPr/ilvl")) + (int(named[1]) if named else 1)
            return kind.ITEM, min(max(level, 1), _BODY_TEXT)
        return kind.PARAGRAPH, None

    def _format_of_style(self, style: str) -> Format:
        merged: Format = {}
        for each in self._lineage(style):
            merged = _format(each.find("rPr")) | merged
        return merged

    def _lineage(self, name: str) -> Iterator[Element]:
        """A style, the one that it is based on, and so on."""
        for _ in range(_DEEPEST_STYLE):
            if (style := self._by_id.get(name)) is None:
                return
            yield style
            name = setting(style, "basedOn")


def is_shading(shading: Element) -> bool:
    """Whether a `shd` is anything but white."""
    is_patterned = attribute(shading, "val", "clear") not in ("clear", "nil")
    return is_patterned or _fill(shading) not in ("", "FFFFFF")


def _format(settings: Element | None) -> Format:
    found: Format = {}
    for each in () if settings is None else settings:
        if each.tag == "rFonts":
            for script in ("ascii", "hAnsi"):
                if font := attribute(each, f"{script}Theme") or attribute(each, script):
                    found[script] = font
        else:
            found[each.tag] = _fill(each) if each.tag == "shd" else attribute(each, "val", "on")
    return found


def _fill(shading: Element) -> str:
    colour = attribute(shading, "color" if attribute(shading, "val") == "solid" else "fill")
    if colour.lower() in ("", "auto"):
        return "000000" if attribute(shading, "val") == "solid" else ""
    return colour.upper()
