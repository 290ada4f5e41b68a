"""One file, or standard input as `-`, read whole: for the commands that take a text by hand."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import IO, cast

from structsum.core.document import Document, InputError
from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.corpus.formats import format_of, has_columns
from structsum.corpus.formats.prose import prose_record
from structsum.corpus.limits import check_sentences
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, decode, lines, open_text
from structsum.storage.files import readable

STANDARD_INPUT = "-"


def read_document(path: str, options: ReadOptions) -> Document:
    """The prose of a Markdown or HTML file, or the text of any other but a corpus."""
    name = format_of(path, options)
    if has_columns(name):
        raise StructsumError(
            printable(
                f"{path} is a {name} corpus, not one text; use `structsum predict --input`, "
                "or give --input-format txt"
            )
        )
    with _open(path, options) as text:
        record = prose_record(text, name, options)
        document = Document(id=readable(path), source=f"{readable(path)}:1", **record)
        check_sentences(document, options)
    return document


def read_lines(path: str, options: ReadOptions) -> list[str]:
    """Every line, blank ones too, without its ending."""
    with _open(path, options) as text:
        numbered = enumerate(lines(text, options), 1)
        return [checked(line.rstrip("\r\n"), options, number) for number, line in numbered]


@contextmanager
def _open(path: str, options: ReadOptions) -> Iterator[IO[str]]:
    try:
        if path == STANDARD_INPUT:
            yield decode(cast(BufferedReader, sys.stdin.buffer), options)
        else:
            with open_text(path, options) as text:
                yield text
    except InputError as error:
        name = "standard input" if path == STANDARD_INPUT else path
        raise StructsumError(printable(f"{name}: {error}")) from error
