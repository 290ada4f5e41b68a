"""Word's fields. Each has an instruction, which is not seen, and mostly a result, which is."""

import re
from dataclasses import dataclass

from structsum.core.blocks import BIBLIOGRAPHY, CONTENTS
from structsum.corpus.documents.ooxml.package import Element, attribute, integer, is_on, setting
from structsum.corpus.documents.symbols import as_drawn

_KINDS = {
    CONTENTS: re.compile(r"\s*(?:TOC|TOA|INDEX)\b", re.IGNORECASE),
    BIBLIOGRAPHY: re.compile(r"\s*(?:BIBLIOGRAPHY\b|ADDIN [\w. ]{0,40}(?:BIBL|REFLIST))"),
}
_NOTE_MARK = re.compile(r"\s*NOTEREF\b.*\\f", re.IGNORECASE)  # a second mark of one footnote
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5}|0x[\da-f]{1,4})\b(?:.*?\\f\s*"([^"]*)")?', re.I)
_RUBY = re.compile(r"\s*EQ\b.*\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)", re.IGNORECASE)
_FRACTION = re.compile(r"\s*EQ\s+\\f ?\((\w+)[,;](\w+)\)\s*$", re.IGNORECASE)
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.IGNORECASE)


@dataclass
class _Field:
    opening: Element
    instruction: str = ""
    in_result: bool = False
    has_result: bool = False


class Fields:
    """The fields that are open at a point in a document. One may span many paragraphs."""

    def __init__(self, root: Element) -> None:
        self._open: list[_Field] = []
        # A field that never ends must not hide all that follows it.
        unclosed: list[Element] = []
        for mark in root.iter("fldChar"):
            if attribute(mark, "fldCharType") == "begin":
                unclosed.append(mark)
            elif attribute(mark, "fldCharType") == "end" and unclosed:
                unclosed.pop()
        self._unclosed = set(unclosed)

    def mark(self, mark: Element) -> str:
        """Take in a `fldChar`. At a field's end, give what Word draws in place of a result."""
        match attribute(mark, "fldCharType"):
            case "begin" if mark not in self._unclosed:
                self.begin(mark)
            case "separate" if self._open:
                self._open[-1].in_result = True
            case "end" if self._open:
                return self.end()
        return ""

    def begin(self, opening: Element) -> None:
        instruction = attribute(opening, "instr")
        self._open.append(_Field(opening, instruction, in_result=opening.tag == "fldSimple"))

    def end(self) -> str:
        field = self._open.pop() if self._open else None
        return "" if field is None or field.has_result else _drawn(field)

    def instruct(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction += text

    def shown(self, text: str) -> str:
        """A text that stands here, unless it is in an instruction or is the mark of a note."""
        for field in self._open:
            if not field.in_result or _NOTE_MARK.match(field.instruction):
                return ""
        for field in self._open:
            field.has_result |= bool(text)
        return text

    @property
    def kind(self) -> str | None:
        """The kind of block that the open fields generate, if they do."""
        for field in self._open:
            for kind, pattern in _KINDS.items():
                if pattern.match(field.instruction):
                    return kind
        return None


def _drawn(field: _Field) -> str:
    if (box := field.opening.find("ffData/checkBox")) is not None:
        state = box.find("default") if box.find("checked") is None else box.find("checked")
        return "☒" if state is not None and is_on(attribute(state, "val", "on")) else "☐"
    if (menu := field.opening.find("ffData/ddList")) is not None:
        entries = dict(enumerate(menu.iterfind("listEntry")))
        chosen = integer(setting(menu, "result") or setting(menu, "default"))
        return attribute(entries.get(chosen), "val")
    if symbol := _SYMBOL.match(field.instruction):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return as_drawn(chr(code), symbol[2] or "")
    if fraction := _FRACTION.match(field.instruction):
        return f" {fraction[1]}/{fraction[2]}"
    label = _RUBY.match(field.instruction) or _BUTTON.match(field.instruction)
    return label[1].strip() if label else ""
