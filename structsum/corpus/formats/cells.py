"""What CSV and XLSX share: a header among the first rows, rows of totals, and lists in a cell."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields, Path, refuse_repeated_columns, with_partition
from structsum.corpus.file_range import Record, Row
from structsum.corpus.printed_lists import printed_items

ROWS_ABOVE_HEADER = 100

_LIKE_A_NAME = re.compile(r"\s*[^\W\d][\w.-]{0,30}( [\w-]{1,20}){0,2}\s*")
_LIKE_A_LIST = re.compile(r"""\[\s*(['"].*['"]|\d[\d\s]*+)\s*\]""", re.DOTALL)
# What spreadsheets call a row of totals, in their commonest languages.
_TOTAL = re.compile(
    r"(grand |sub-? ?|sous-)?total[es]?( général| general| geral)?|sum|summe"
    r"|gesamt(summe|ergebnis)?|ergebnis|totaal|итого?|всего|合計|合计|总计|総計",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-+(]?[$€£¥]? ?-?\d[\d.,'\s]*[$€£¥%]?\)?")


def header_paths(names: list[str], fields: Fields, partition: Record) -> dict[str, Path] | None:
    """Where each role's column is, if this row is the header: if it names the text column."""
    record = with_partition(dict.fromkeys(names, ""), partition)
    paths = fields.paths(record)
    if not fields.has_content(paths):
        return None
    refuse_repeated_columns(names, [*paths.values(), *fields.other_paths(record)])
    fields.require(record, paths)
    return paths


def likely_names(row: Iterable[str]) -> list[str]:
    """The cells that may be columns' names. Any other may be text, which no message repeats."""
    return list(filter(_LIKE_A_NAME.fullmatch, row))


def is_below_header(row: list[str], likeliest: list[str]) -> bool:
    """Whether a row that seems to name the text column is data, such as `1,article,It rained.`

    It is if not all of its cells are like names, and a row above it has more that are.
    """
    return len(likely_names(row)) < min(len(likeliest), sum(bool(x.strip()) for x in row))


def is_total(record: Record, paths: dict[str, Path], *blanks: str) -> bool:
    """Whether a row is a label such as "Total" or "Sport Total", and then nothing but figures."""
    cells = ((name, str(cell).strip()) for name, cell in record.items())
    filled = ((name, text) for name, text in cells if text and text not in blanks)
    column, label = next(filled, ("", ""))
    is_label = bool(_TOTAL.fullmatch(label.rstrip(": ")))
    if (column,) in (paths.get("text"), paths.get("sentences")):  # it may be a one-word text
        has_id = "id" in paths and str(record.get(paths["id"][0], "")).strip()
        is_label &= len(record) > 1 and not has_id
    else:
        is_label |= label.endswith(" Total")
    return is_label and all(_FIGURE.fullmatch(text) for _, text in filled)


def numbered(records: Iterable[Record | InputError | None]) -> Iterator[Row]:
    """The rows, from 1. A row of totals, given as None, has a number and is left out."""
    return (Row(number, each) for number, each in enumerate(records, 1) if each is not None)


def with_lists(record: Record, paths: dict[str, Path]) -> Record:
    """The record, with the cells that may hold lists read as lists where they do."""
    for role in ("sentences", "extract", "summary"):
        for name in paths.get(role, ()):
            if name in record:
                record[name] = _list_in(record[name], name, holds_numbers=role == "extract")
    return record


def _list_in(cell: str | None, name: str, holds_numbers: bool) -> object:
    """The list that a cell holds as JSON or as Python prints it, or else the cell itself."""
    if cell is None or not cell.strip():
        return None
    try:
        return msgspec.json.decode(cell, type=list[str | int])
    except msgspec.DecodeError:
        found = _LIKE_A_LIST.fullmatch(cell)
    if not found or found[1][0].isdigit() != holds_numbers:
        return cell
    try:
        return printed_items(found[1])
    except ValueError:
        raise InputError(
            "bad_field",
            f"{name!r} holds a list that is malformed or shortened; write it with json.dumps",
        ) from None
