"""The command-line form of ReadOptions."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from structsum.corpus.options import FORMAT_NAMES, SUMMARY_LISTS, ReadOptions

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
}
_LIMITS = {
    "max_record_size": "characters in one record",
    "max_depth": "levels of nesting in one record",
    "max_sentences": "sentences in one document",
    "max_expansion": "times its own size that a compressed file may grow to",
}


def add_input_flags(parser: ArgumentParser) -> None:
    """Add a flag for each of ReadOptions. `--input` itself is left to the command."""
    add = parser.add_argument_group("reading the input").add_argument
    add("--input-format", choices=FORMAT_NAMES, help="the format, where file names do not tell it")
    add("--encoding", metavar="NAME", help="of files with no byte-order mark (default: utf-8)")
    add("--literal-quotes", action="store_true", help="quotation marks in CSV and TSV are text")
    add("--references", metavar="PATH", help="files of references, joined by id", **SEVERAL)
    add("--labelled-only", action="store_true", help="pass over documents with no reference")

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

    add = parser.add_argument_group("input limits").add_argument
    for name, meaning in _LIMITS.items():
        flag = "--" + name.replace("_", "-")
        add(flag, type=int, metavar="N", help=f"{meaning} (default: {getattr(ReadOptions, name)})")


def read_options(args: Namespace) -> ReadOptions:
    given = {field.name: getattr(args, field.name) for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
