"""The cells of a workbook that have no true value. The parser reads them as empty, or as 0."""

import io
import re
import zipfile

# What stands in their place. No text holds these characters, which are for private use.
UNSAVED = "\U0010fff0"  # a formula that no spreadsheet has worked out
ERROR = "\U0010fff1"  # such as #N/A

_CELL = re.compile(
    rb"""
    <(?P<prefix>(?:\w+:)?)c (?P<attributes>(?:\s[^<>]*)?) (?<!/)> \s*
    (?P<formula> <(?P=prefix)f\b (?: [^<>]*/> | [^<>]*>[^<]*</(?P=prefix)f> ) \s* )?
    (?P<saved> <(?P=prefix)v\s*/> | <(?P=prefix)v\b[^<>]*>(?P<value>[^<]*)</(?P=prefix)v> )? \s*
    </(?P=prefix)c>
    """,
    re.VERBOSE,
)
_SUSPECT = re.compile(rb"""[<:]f[\s>/]|\st=["']e["']""")
_TYPE = re.compile(rb"""\st=["'](\w+)["']""")
# XlsxWriter, and so pandas, saves 0 for every formula, and asks to have them all worked out.
_TO_BE_WORKED_OUT = re.compile(rb"""fullCalcOnLoad=["'](1|true)["']""")


def with_marks(content: bytes) -> bytes:
    """A workbook in which those cells hold `UNSAVED` or `ERROR`."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = {name: book.read(name) for name in book.namelist() if name.startswith("xl/")}
        unsaved = (
            (b"", b"0") if _TO_BE_WORKED_OUT.search(parts.get("xl/workbook.xml", b"")) else (b"",)
        )
        marked = {
            name: _CELL.sub(lambda cell: _marked(cell, unsaved), part)
            for name, part in parts.items()
            if name.startswith("xl/worksheets/") and _SUSPECT.search(part)
        }
        if all(parts[name] == part for name, part in marked.items()):
            return content
        with zipfile.ZipFile(rewritten := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(book.namelist()):
                copy.writestr(name, marked.get(name) or parts.get(name) or book.read(name))
    return rewritten.getvalue()


def _marked(cell: re.Match[bytes], unsaved: tuple[bytes, ...]) -> bytes:
    kind = found[1] if (found := _TYPE.search(cell["attributes"])) else b"n"
    is_text = kind == b"str" and cell["saved"]  # which may well be empty
    if kind == b"e":
        mark = ERROR
    elif cell["formula"] and not is_text and (cell["value"] or b"") in unsaved:
        mark = UNSAVED
    else:
        return cell[0]
    prefix, attributes = cell["prefix"], _TYPE.sub(b"", cell["attributes"])
    value = b"<%sv>%s</%sv>" % (prefix, mark.encode(), prefix)
    return b'<%sc%s t="str">%s</%sc>' % (prefix, attributes, value, prefix)
