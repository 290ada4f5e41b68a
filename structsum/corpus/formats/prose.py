"""Files that are one document each: plain text, Markdown and HTML."""

from collections.abc import Iterator
from typing import IO

from structsum.core.document import InputError
from structsum.corpus.documents.markup import html_prose, markdown_prose
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import open_text, whole_text

_FILE_ERRORS = ("damaged_file", "expands_too_far")


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    try:
        with open_text(file_range.file.path, options) as text:
            record = prose_record(text, format_of(file_range.file.path, options), options)
    except InputError as error:
        yield Row(None if error.code in _FILE_ERRORS else 1, error)
    else:
        yield Row(1, {"summaries": record["text"]} if fields.references else record)


def prose_record(text: IO[str], format_name: str | None, options: ReadOptions) -> Record:
    content = whole_text(text, options)
    if format_name == "html":
        return html_prose(content, options)
    if format_name == "md":
        return markdown_prose(content, options)
    return {"text": content}
