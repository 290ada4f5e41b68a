"""The command-line form of ReadOptions."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from structsum.corpus.options import FORMAT_NAMES, SUMMARY_LISTS, TEXT_FORMATS, ReadOptions
from structsum.corpus.readers import DOCUMENT_FORMATS

# For a flag that takes a list. Given twice, it keeps both.
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}

_FIELDS = {
    "id": "the document's id",
    "text": "its text",
    "sentences": "its list of sentences",
    "summary": "its reference summaries",
    "extract": "the indices of its reference sentences",
    "title": "its title",
    "theme": "its theme",
    "query": "the question that its summary is to answer (default: none)",
}
_LIMITS = {
    "max_record_size": "characters in one record",
    "max_depth": "levels of nesting in one record",
    "max_sentences": "sentences in one document",
    "max_expansion": "times its own size that a compressed file may grow to",
    "max_parse_seconds": "seconds to parse a document or a workbook, for each 10 MB",
}


def add_document_flags(parser: ArgumentParser) -> None:
    """Add the flags that apply to files which are one document each."""
    _add_file_flags(parser.add_argument_group("reading the input").add_argument, DOCUMENT_FORMATS)
    _add_limit_flags(parser)


def add_input_flags(parser: ArgumentParser) -> None:
    """Add a flag for each of ReadOptions. `--input` itself is left to the command."""
    add = parser.add_argument_group("reading the input").add_argument
    _add_file_flags(add, FORMAT_NAMES)
    add("--exclude", metavar="GLOB", help="files and folders to pass over, by name", **SEVERAL)
    add("--text-format", choices=TEXT_FORMATS, help="the markup in each record's text")
    add("--literal-quotes", action="store_true", help="quotation marks in CSV and TSV are text")
    add("--backslash-escapes", action="store_true", help='CSV has \\" for a quote, as from Spark')
    add("--sheet", metavar="NAME", help="of an XLSX file (default: the one with a text column)")
    add("--references", metavar="PATH", help="files of references, joined by id", **SEVERAL)
    add("--labelled-only", action="store_true", help="pass over documents with no reference")
    add(
        "--where",
        metavar="FIELD=VALUE",
        help="only the rows that have this value, or with != another",
        **SEVERAL,
    )

    add = parser.add_argument_group(
        "input fields", "NAME is a column, a dotted path such as payload.body, or none"
    ).add_argument
    for name, meaning in _FIELDS.items():
        add(f"--{name}-field", metavar="NAME", help=meaning)
    add("--keep-fields", metavar="NAME", help="other fields to copy to the output", **SEVERAL)
    add(
        "--summary-list",
        choices=SUMMARY_LISTS,
        help="what a list of summaries holds (default: alternatives)",
    )
    _add_limit_flags(parser)


def read_options(args: Namespace) -> ReadOptions:
    """The options that some parsed flags ask for."""
    given = {field.name: getattr(args, field.name, None) for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})


def _add_file_flags(add: Callable, formats: tuple[str, ...]) -> None:
    add("--input-format", choices=formats, help="the format, where file names do not tell it")
    add("--encoding", metavar="NAME", help="of files with no byte-order mark (default: utf-8)")
    add("--whole-page", action="store_true", help="all of a web page's prose, not just its article")


def _add_limit_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("input limits").add_argument
    for name, meaning in _LIMITS.items():
        flag = "--" + name.replace("_", "-")
        add(flag, type=int, metavar="N", help=f"{meaning} (default: {getattr(ReadOptions, name)})")
