"""`--where`: conditions on a record's fields, and the values that meet them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from structsum.core.errors import InputError, UsageError
from structsum.corpus.field_values import (
    Value,
    as_typed,
    is_shortened_list,
    items_of,
    value_of,
    values_in,
)

_CONDITION = re.compile(r"\s*([^=]*?[^=!\s])\s*(!?=)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE)
_LIKE_A_CODE = re.compile(r"0\d+")  # such as 007
_SEPARATOR = re.compile(r"[,;|\n]")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(T.*)?")
_OTHER_DAY = re.compile(  # as spreadsheets save one: 24/12/2026, 2026/12/24, 24 Dec 2026
    r"(\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(\d\d)?|\d{4}[/.]\d\d?[/.]\d\d?"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})( .*)?"
)


class PassedOver(NamedTuple):
    """How many rows of some part of the input did not meet the conditions."""

    rows: int

    def __str__(self) -> str:
        return f"--where passed over {self.rows:,} row{'' if self.rows == 1 else 's'}"


@dataclass
class FieldConditions:
    """All that is asked of one field: to have one of `wanted`, if any, and none of `unwanted`."""

    name: str
    wanted: set[Value] = field(default_factory=set)
    unwanted: set[Value] = field(default_factory=set)
    codes: set[Value] = field(default_factory=set)  # as numbers, those that were written as `007`

    def are_met_by(self, value: object) -> bool:
        """Whether a record's value meets them. A list has each of its items."""
        if is_shortened_list(value):
            raise InputError(
                "bad_field",
                f"{self.name!r} holds a list that is shortened; write it with json.dumps",
            )
        held = values_in(value)
        asked = self.wanted | self.unwanted
        if not held & asked and _any_is(_OTHER_DAY, held) and _any_is(_ISO_DAY, asked):
            raise InputError(
                "bad_field",
                f"{self.name!r} holds a date that is not written as 2026-12-24 is, so its day and "
                "month are in doubt; give --where the date as the file spells it",
            )
        is_met = self._allow(held)
        readings = set() if held & asked else _other_readings(value, held) - self.codes
        if self._allow(held | readings) != is_met:
            raise InputError(
                "bad_field",
                f"{self.name!r} holds a text that has a value of --where only if it is read as a "
                "list or a number; write lists as JSON, or give --where the whole text as well, "
                "with = or !=",
            )
        return is_met

    def _allow(self, held: set[Value]) -> bool:
        return not held & self.unwanted and bool(not self.wanted or held & self.wanted)


def parse_conditions(conditions: Iterable[str]) -> list[FieldConditions]:
    """Conditions such as `desk=sport` and `meta.kind!=brief`, gathered by field."""
    by_name: dict[str, FieldConditions] = {}
    for condition in conditions:
        if not isinstance(condition, str) or not (parsed := _CONDITION.fullmatch(condition)):
            raise UsageError(f"--where takes FIELD=VALUE or FIELD!=VALUE, not {condition!r:.80}")
        name, operator, value = parsed.groups()
        of_field = by_name.setdefault(name.casefold(), FieldConditions(name))
        values = of_field.wanted if operator == "=" else of_field.unwanted
        values.add(value_of(value))
        if _NUMBER.fullmatch(value.strip()):  # only the record knows whether it is a number
            values.add(Decimal(value))
        if _LIKE_A_CODE.fullmatch(value.strip()):
            of_field.codes.add(Decimal(value))
    return list(by_name.values())


def as_conditions(where: Any) -> tuple[str, ...]:
    """`where` as the flag takes it, from one condition, several, or a mapping of fields."""
    if isinstance(where, Mapping):
        where = list(_spelled_out(where))
    conditions = tuple(where) if isinstance(where, list | tuple) else (where,) if where else ()
    parse_conditions(conditions)  # a wrong one is refused now
    return conditions


def _other_readings(value: object, held: set[Value]) -> set[Value]:
    """What a text may stand for: `x, y` for two tags or for one place, and `1.50` for 1.5."""
    texts = {each for each in held if isinstance(each, str)}
    if isinstance(value, str) and items_of(value) is None:
        parts = (part.strip(" \t\r'\"") for part in _SEPARATOR.split(value.strip().strip("[]{}()")))
        texts |= {str(value_of(part)) for part in parts if part}
    numbers = (text for text in texts if _NUMBER.fullmatch(text))
    return {*texts, *(Decimal(text) for text in numbers if not _LIKE_A_CODE.fullmatch(text))}


def _any_is(form: re.Pattern[str], values: set[Value]) -> bool:
    return any(isinstance(value, str) and form.fullmatch(value) for value in values)


def _spelled_out(where: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, wanted in where.items():
        is_several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        if is_several and not len(wanted):
            raise UsageError(f"where gives no value for {prefix}{name}")
        if isinstance(wanted, Mapping):  # as TOML reads a dotted key
            yield from _spelled_out(wanted, f"{prefix}{name}.")
        else:
            values = sorted(map(as_typed, wanted if is_several else [wanted]))
            yield from (f"{prefix}{name}={value}" for value in values)
