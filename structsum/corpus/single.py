"""One file, or standard input as `-`, read whole: for `summarize` and `rouge`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import cast

from structsum.content.document import Document
from structsum.core.errors import InputError, StructsumError
from structsum.core.printable import printable
from structsum.corpus.formats import format_of
from structsum.corpus.limits import check_sentences
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import DOCUMENT_FORMATS, READERS, Reader
from structsum.corpus.streams import checked, decode, lines, open_bytes
from structsum.corpus.unread import warn_of_unread
from structsum.corpus.unsupported import unsupported_format, unsupported_kind
from structsum.corpus.values import content_of
from structsum.storage.files import readable

STANDARD_INPUT = "-"


def read_document(path: str, options: ReadOptions) -> Document:
    """One file as one document. A name that tells no format means plain text."""
    reader = _reader(path, options)
    with _open(path, options) as file:
        parsed = reader.load().parse(file, options)
        document = Document(
            id=readable(path),
            title=parsed.title,
            source=f"{readable(path)}:1",
            **content_of(parsed, options),
        )
        check_sentences(document, options)
    warn_of_unread(document.notes, document.id)
    return document


def read_lines(path: str, options: ReadOptions) -> list[str]:
    """Every line, blank ones too, without its ending."""
    with _open(path, options) as file:
        numbered = enumerate(lines(decode(file, options), options), 1)
        return [checked(line.rstrip("\r\n"), options, number) for number, line in numbered]


def _reader(path: str, options: ReadOptions) -> Reader:
    name = format_of(path, options)
    if name in DOCUMENT_FORMATS:
        return READERS[name]
    if name not in (None, "duc"):  # a name with no ending stands for DUC only in a corpus
        refusal = f"{path} is a corpus ({name}), not one text; use `structsum predict --input`"
    elif kind := unsupported_kind(path):
        refusal = f"{path}: {unsupported_format(kind)}"
    else:
        return READERS["txt"]
    raise StructsumError(printable(f"{refusal}, or give --input-format txt"))


@contextmanager
def _open(path: str, options: ReadOptions) -> Iterator[BufferedReader]:
    try:
        if path == STANDARD_INPUT:
            yield cast(BufferedReader, sys.stdin.buffer)
        else:
            with open_bytes(path, options) as file:
                yield file
    except InputError as error:
        name = "standard input" if path == STANDARD_INPUT else path
        raise StructsumError(printable(f"{name}: {error}")) from error
