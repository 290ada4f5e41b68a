"""Rows as an XLSX or CSV file that Excel opens safely: a text is never a formula or a link."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from structsum.core.errors import StructsumError

# Excel's own limits.
MOST_ROWS = 1_048_576  # with the header
LONGEST_CELL = 32_767  # UTF-16 code units
_DIGITS_KEPT = 15

_LIKE_A_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")
_LOSES_DIGITS = re.compile(rf"0\d+|-?\d{{{_DIGITS_KEPT + 1},}}|\d+[eE]\d+")

log = logging.getLogger(__name__)

CellValue = str | int | float | bool | None


class SheetColumn(NamedTuple):
    heading: str
    width: int = 16  # characters
    number_format: str = "General"


@dataclass(frozen=True)
class Worksheet:
    """Rows of values that JSON can hold, to be read once. Messages name one by its first value."""

    columns: Sequence[SheetColumn]
    rows: Iterable[Sequence[Any]]
    row_count: int

    def cells(self) -> Iterator[list[CellValue]]:
        return ([_cell(value) for value in row] for row in self.rows)


def to_xlsx(sheet: Worksheet) -> bytes:
    """A workbook with wrapped text under a frozen header.

    Raises:
        StructsumError: There are more rows, or is a longer cell, than Excel can hold.
    """
    import xlsxwriter

    if problem := _too_many_rows(sheet):
        raise StructsumError(f"{problem}; export to .csv, or run predict on a part with --where")
    file = io.BytesIO()
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as book:
            _fill(book, sheet)
    return file.getvalue()


def to_csv(sheet: Worksheet) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. What Excel would spoil in it is logged."""
    text = io.TextIOWrapper(file := io.BytesIO(), "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(_defused(column.heading) for column in sheet.columns)
    defused, too_long, spoiled_number = 0, None, None
    for row in sheet.cells():
        writer.writerow(safe := list(map(_defused, row)))
        defused += sum(before != after for before, after in zip(row, safe, strict=True))
        too_long = too_long or _too_long_cell(sheet, safe)
        texts = (cell for cell in row if isinstance(cell, str))
        spoiled_number = spoiled_number or next(filter(_LOSES_DIGITS.fullmatch, texts), None)
    text.flush()
    for problem in filter(None, [_too_many_rows(sheet), too_long]):
        log.warning("%s; the file is whole, but Excel will not open all of it", problem)
    if defused:
        log.warning("%d of the cells would start a formula, so each now starts with '", defused)
    if spoiled_number:
        message = "Excel would open %.40s as a number, and change it; export to .xlsx for Excel"
        log.warning(message, spoiled_number)
    return file.getvalue()


def _fill(book: Any, sheet: Worksheet) -> None:
    page = book.add_worksheet("Summaries")
    # With the prefix, a text stays one even after someone has edited its cell.
    wrapped = {"text_wrap": True, "valign": "top", "quote_prefix": True}
    heading, text = book.add_format(wrapped | {"bold": True, "bottom": 1}), book.add_format(wrapped)
    plain = [
        book.add_format({"valign": "top", "num_format": c.number_format}) for c in sheet.columns
    ]
    for place, column in enumerate(sheet.columns):
        page.set_column(place, place, column.width)
        _write_text(page, 0, place, column.heading, heading)
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, sheet.row_count, len(sheet.columns) - 1)
    page.ignore_errors({"number_stored_as_text": f"A1:XFD{MOST_ROWS}"})
    for number, row in enumerate(sheet.cells(), 1):
        if problem := _too_long_cell(sheet, row):
            raise StructsumError(f"{problem}; export to .csv")
        for place, cell in enumerate(row):
            if isinstance(cell, str):
                _write_text(page, number, place, cell, text)
            else:
                page.write(number, place, cell, plain[place])


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        page.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        page.write_string(row, column, text, style)


def _cell(value: Any) -> CellValue:
    is_long_number = isinstance(value, int) and abs(value) >= 10**_DIGITS_KEPT
    if isinstance(value, list | dict) or is_long_number:
        return json.dumps(value, ensure_ascii=False)
    return value


def _defused(cell: CellValue) -> CellValue:
    """CSV has no types, so only an apostrophe keeps a text from being a formula."""
    is_harmful = (
        isinstance(cell, str)
        and _LIKE_A_FORMULA.match(cell)
        and not _NEGATIVE_NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if is_harmful else cell


def _too_many_rows(sheet: Worksheet) -> str | None:
    if sheet.row_count < MOST_ROWS:
        return None
    return f"there are {sheet.row_count:,} rows, and Excel holds {MOST_ROWS - 1:,} under a header"


def _too_long_cell(sheet: Worksheet, row: Sequence[CellValue]) -> str | None:
    for column, cell in zip(sheet.columns, row, strict=True):
        if isinstance(cell, str) and (length := len(cell.encode("utf-16-le")) // 2) > LONGEST_CELL:
            return (
                f"the {column.heading} of {row[0]!r:.80} has {length:,} characters, and a cell in "
                f"Excel holds {LONGEST_CELL:,}"
            )
    return None
