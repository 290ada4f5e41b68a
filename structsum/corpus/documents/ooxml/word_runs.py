"""What can be seen of a Word paragraph, run by run."""

import re
from collections.abc import Callable, Iterator

from structsum.corpus.documents.ooxml.equations import equation
from structsum.corpus.documents.ooxml.package import Element, attribute, integer, is_on, setting
from structsum.corpus.documents.ooxml.runs import Run
from structsum.corpus.documents.ooxml.word_fields import Fields
from structsum.corpus.documents.ooxml.word_styles import Format, Styles
from structsum.corpus.documents.superscripts import subscript, superscript
from structsum.corpus.documents.symbols import BAR, UNKNOWN, as_drawn

DRAWINGS = ("drawing", "pict", "object")
NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}

_OLD_EQUATION = ".//OLEObject[starts-with(@ProgID, 'Equation')]"  # MathType's, which is a picture
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHIFTS = {"superscript": superscript, "subscript": subscript}
_LEAST_SHIFT = 4  # half points; text that is moved less is only aligned with its neighbours
_BLACK, _WHITE = "000000", "FFFFFF"
_NEAR_WHITE = re.compile("(?:F[C-F]){3}")
_SPECK = 2  # half points; no letter of this size can be made out
_HIGHLIGHTS = {"black": _BLACK, "white": _WHITE, "red": "FF0000", "yellow": "FFFF00"}
_CODE_POINT = re.compile("0*(?:[0-9A-CEF][0-9A-F]{0,3}|D[0-7]?[0-9A-F]{0,2}|1[0-9A-F]{4})", re.I)


def is_left_out(shown: Format) -> bool:
    """Whether text is hidden or struck out."""
    return any(is_on(shown.get(name)) for name in ("vanish", "strike", "dstrike"))


class ParagraphText:
    """One paragraph, as it is read.

    Args:
        paragraph: Its element.
        styles: The document's styles.
        fields: The fields that are open at its start. They move on to its end.
        is_on_white: Whether the page behind it is known to be white.

    Attributes:
        runs: Its visible text.
        anchors: The visible drawings and marks of notes, whose text stands elsewhere.
        kind: The kind that a field gives it, if it opens in the field's result.
    """

    def __init__(self, paragraph: Element, styles: Styles, fields: Fields, is_on_white: bool):
        self._paragraph, self._styles, self._fields = paragraph, styles, fields
        table = next(paragraph.iterancestors("tbl"), None)
        self._style = styles.of(paragraph)
        self._table_style = "" if table is None else setting(table, "tblPr/tblStyle")
        self._line_size = self._line_height = 0
        self._paper = _WHITE if is_on_white else ""
        self.anchors: list[Element] = []
        self.kind: str | None = None
        self.runs: list[Run] = []
        is_open = False
        for run in self._runs(paragraph):
            if not is_open and run.text.strip():
                is_open, self.kind = True, fields.kind
            if run.text:
                self.runs.append(run)

    def _runs(self, parent: Element) -> Iterator[Run]:
        """Any element that is not named here, such as a link or a control, only wraps runs."""
        for child in parent:
            if child.tag == "r":
                yield from self._run(child)
            elif child.tag in ("oMath", "oMathPara"):
                yield Run(equation(child, lambda run: "".join(r.text for r in self._run(run))))
            elif child.tag == "fldSimple":
                self._fields.begin(child)
                yield from self._runs(child)
                yield Run(self._fields.shown(self._fields.end()))
            elif not child.tag.endswith("Pr"):
                yield from self._runs(child)

    def _run(self, run: Element) -> Iterator[Run]:
        settings = run.findall("rPr")  # in an equation, Word's own come second
        shown = self._styles.format(
            settings[-1] if settings else None, self._style, self._table_style
        )
        stand_in = "" if is_left_out(shown) else self._stand_in(shown)
        shift = self._shift(shown)
        is_own_mark = False  # the text after the mark of a note may be that mark
        for child in run:
            if child.tag == "ruby" and stand_in is None:
                yield from (
                    each for base in child.iterfind("rubyBase") for each in self._runs(base)
                )
            elif (child.tag in DRAWINGS or child.tag in NOTES) and not is_left_out(shown):
                is_own_mark = is_on(attribute(child, "customMarkFollows"))
                self.anchors.append(child)
                if child.xpath(_OLD_EQUATION):
                    yield Run(self._fields.shown(UNKNOWN))
            elif text := self._fields.shown(self._text(child, shown)):
                text = text if stand_in is None else stand_in
                if not is_own_mark:
                    yield Run(text, shift, is_on(shown.get("b")), integer(shown.get("sz")))
                is_own_mark = False

    def _shift(self, shown: Format) -> Callable[[str], str] | None:
        """Converters from PDF write a superscript as smaller text, moved up from that before it."""
        if declared := _SHIFTS.get(shown.get("vertAlign", "")):
            return declared
        size, height = integer(shown.get("sz")), integer(shown.get("position"))
        if size < self._line_size and abs(height - self._line_height) >= _LEAST_SHIFT:
            return superscript if height > self._line_height else subscript
        self._line_size, self._line_height = size, height
        return None

    def _text(self, child: Element, shown: Format) -> str:
        match child.tag:
            case "t":
                return _in_font((child.text or "").replace("\n", " "), shown)
            case "sym" | "symEx":
                code = attribute(child, "char")
                character = chr(int(code, 16)) if _CODE_POINT.fullmatch(code) else UNKNOWN
                return as_drawn(character, attribute(child, "font"))
            case "fldChar":
                return self._fields.mark(child)
            case "instrText":
                self._fields.instruct(child.text or "")
        return _CHARACTERS.get(child.tag, "")

    def _stand_in(self, shown: Format) -> str | None:
        """What is seen of text that is tiny or the colour of its background; None if it is read."""
        if 0 < integer(shown.get("sz")) <= _SPECK:
            return " "
        highlight = shown.get("highlight", "none")
        colour = _NEAR_WHITE.sub(_WHITE, shown.get("color", "auto").upper())
        if colour == "AUTO":  # Word turns it white on dark shading, but not on a highlight
            return BAR if highlight == "black" else None
        if highlight != "none":
            behind = _HIGHLIGHTS.get(highlight)
        else:
            behind = shown.get("shd") or self._styles.fill(self._paragraph) or self._paper
        if colour != behind:
            return None
        return " " if colour == _WHITE else BAR


def _in_font(text: str, shown: Format) -> str:
    low, high = shown.get("ascii", ""), shown.get("hAnsi", "")
    if low == high or text.isascii():
        return as_drawn(text, low)
    return "".join(as_drawn(each, low if each.isascii() else high or low) for each in text)
