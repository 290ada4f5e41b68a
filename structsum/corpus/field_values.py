"""When two values of a field are one, for `--where`, `--group-by` and `--report-by` alike.

It must not matter whether a format has types, as Parquet does, or only text, as CSV.
"""

import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import msgspec

from structsum.corpus.printed_lists import printed_items

NO_VALUE = "null"

Value = str | Decimal  # a number stays apart from text, in which `007` is not `7`

_WHOLE_WITH_POINT = re.compile(r"(-?(0|[1-9]\d*))\.0+")  # as pandas writes a column that has gaps
_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?"
)
_IN_BRACKETS = re.compile(r"""\[.*\]|\(['"][^,]*+,.*\)|\{['"].*\}""", re.DOTALL)
_ELLIPSIS = re.compile(r"""['"],?\s++\.\.\.""")


def value_of(value: Any) -> Value:
    """The one form of a value that stands alone, or is an item of a list."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Decimal(str(value)) if isinstance(value, int) or math.isfinite(value) else NO_VALUE
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    text = unicodedata.normalize("NFC", as_typed(value).strip()) or NO_VALUE
    if text.lower() in ("true", "false", NO_VALUE):
        return text.lower()
    if moment := _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):  # it only looked like a time
            return _moment(
                datetime.fromisoformat(moment[1] + (moment[2] or "").replace("UTC", "Z"))
            )
    return whole[1] if (whole := _WHOLE_WITH_POINT.fullmatch(text)) else text


def items_of(value: Any) -> list[Any] | None:
    """The items of a list, or of a text that spells one. None for any other value."""
    if isinstance(value, list | tuple):
        return list(value)
    if not isinstance(value, str) or not _IN_BRACKETS.fullmatch(text := value.strip()):
        return None
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=list)
    with suppress(ValueError):
        return printed_items(text[1:-1].strip())
    return None


def is_shortened_list(value: Any) -> bool:
    """Whether a text is a list that was printed with `...` in place of some items."""
    is_printed = isinstance(value, str) and value.startswith(("['", '["')) and value.endswith("]")
    return is_printed and bool(_ELLIPSIS.search(value)) and items_of(value) is None


def values_in(value: Any) -> set[Value]:
    """All the values that a field has: a list has each of its items, and an empty one null."""
    if (items := items_of(value)) is None:
        return {value_of(value)}
    as_text = {value_of(value)} if isinstance(value, str) else set()
    return as_text.union(map(value_of, items or [None]))


def name_of_value(value: Any) -> str:
    """A value as a text, in which `7`, `7.0` and `"7 "` are one. Null and blank are `NO_VALUE`."""
    if (items := items_of(value)) is None:
        return _name(value_of(value))
    names = [_name(value_of(item)) for item in items]
    return json.dumps(names, ensure_ascii=False) if names else NO_VALUE


def _name(value: Value) -> str:
    if isinstance(value, str):
        return value
    return str(int(value)) if value == value.to_integral_value() else str(float(value))


def as_typed(value: Any) -> str:
    """A value as a person would type it."""
    if value is None:
        return NO_VALUE
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _moment(moment: datetime) -> str:
    """A time in UTC. Midnight is its day, since pandas and Excel store days so."""
    if moment.tzinfo and moment.time() != time():
        moment = moment.astimezone(UTC)
    return (moment.date() if moment.time() == time() else moment.replace(tzinfo=None)).isoformat()
