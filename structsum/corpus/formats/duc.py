"""The DUC layout: a folder of SGML documents for each theme, and abstracts in `perdocs` files.

The files are not well-formed XML, so they are read with patterns.
"""

import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePosixPath

from structsum.core.errors import InputError
from structsum.core.folding import folded
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats import unknown_format
from structsum.corpus.limits import damaged
from structsum.corpus.markup import unescaped
from structsum.corpus.streams import open_text, whole_text
from structsum.storage.files import readable

_TITLES = ("HEAD", "HL", "HEADLINE", "TI")
_BODIES = ("LP", "LEADPARA", "TEXT")
_TAG = re.compile(r"<!--[^<>]*>|</?[A-Za-z][^<>]*>")
_INDENT_OR_BLANK_LINE = re.compile(r"\n[ \t\n]")
_PARAGRAPH_TAG = re.compile(r"</?P>", re.IGNORECASE)
_DOCREF = re.compile(r'DOCREF\s*=\s*"([^"]*)"', re.IGNORECASE)


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    tag = "SUM" if fields.references else "DOC"
    with open_text(file_range, fields.options) as text:
        if not re.match(rf"\s*<{tag}\b", text.read(1000), re.IGNORECASE):
            raise unknown_format()
    with open_text(file_range, fields.options) as text:
        sgml = re.sub(r"\r\n?", "\n", whole_text(text, fields.options))
    for number, (attributes, content) in enumerate(_elements(sgml, tag), 1):
        if fields.references:
            yield Row(number, _abstract(attributes, content))
        else:
            yield Row(number, _document(content, _theme(file_range.path)))
    if not sgml.rstrip().upper().endswith(f"</{tag}>"):
        raise damaged(f"it does not end with </{tag}>")


def _elements(sgml: str, tag: str) -> Iterator[tuple[str, str]]:
    """The attributes and content of each such element. The next one closes one that is open."""
    _, *parts = re.split(rf"<{tag}(\s[^<>]*)?>", sgml, flags=re.IGNORECASE)
    for index in range(0, len(parts), 2):
        content, *closed = re.split(f"</{tag}>", parts[index + 1], maxsplit=1, flags=re.IGNORECASE)
        if closed or index + 2 < len(parts):
            yield parts[index] or "", content


def _contents(sgml: str, *tags: str) -> list[str]:
    return [content for tag in tags for _, content in _elements(sgml, tag)]


def _document(sgml: str, theme: str) -> Record | InputError:
    bodies = _contents(sgml, *_BODIES)
    if not bodies:
        return InputError("no_text", "the document has no <TEXT> element; give it one")
    record: Record = {
        "id": _plain("".join(_contents(sgml, "DOCNO")[:1])),
        "title": _plain(" ".join(_contents(sgml, *_TITLES))),
        "theme": theme,
    }
    if sentences := [_plain(sentence) for body in bodies for sentence in _contents(body, "s")]:
        return record | {"sentences": sentences}
    return record | {"text": "\n\n".join(part for body in bodies for part in _paragraphs(body))}


def _abstract(attributes: str, content: str) -> Record:
    reference = _DOCREF.search(attributes)
    return {"id": reference and reference[1].strip(), "summaries": _plain(content)}


def _paragraphs(body: str) -> list[str]:
    if _PARAGRAPH_TAG.search(body):
        parts = _PARAGRAPH_TAG.split(body)
    else:
        parts = _INDENT_OR_BLANK_LINE.split(textwrap.dedent(body))
    return list(filter(None, map(_plain, parts)))


def _plain(sgml: str) -> str:
    text = unescaped(_TAG.sub(" ", sgml))
    return folded(text.replace("``", '"').replace("''", '"'))


def _theme(path: str) -> str:
    folder = PurePosixPath(readable(path)).parent
    return folder.parent.name if folder.name == "docs" else folder.name
