"""Find the field of a record that plays each role: the id, the text, the summary and so on."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import unquote

from structsum.core.errors import InputError
from structsum.corpus.conditions import parse_conditions
from structsum.corpus.file_range import FileRange, Record
from structsum.corpus.options import ReadOptions
from structsum.storage.files import readable

Path = tuple[str, ...]  # the keys that lead to a value

# By role, which is also the flag's name: the field's own name, then the other usual ones.
USUAL_NAMES = {
    "id": ("id",),
    "sentences": ("sentences",),
    "text": ("text", "article", "document", "body", "content"),
    "summary": ("summaries", "summary", "highlights", "abstract"),
    "extract": ("extract",),
    "title": ("title",),
    "theme": ("theme",),
    "query": (),  # only when it is named: many logs have a column of this name
}
_ROLE_NAMES = {name for names in USUAL_NAMES.values() for name in names} - {"theme"}
_PARTITION = re.compile(r"/([^/=]+)=([^/]*)(?=/)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_REFERENCE_ROLES = ("id", "sentences", "summary", "extract")


class Fields:
    """Finds the fields of documents or, with `references`, those of a file of references."""

    def __init__(self, options: ReadOptions, *, references: bool = False) -> None:
        self.options = options
        self.references = references
        roles = _REFERENCE_ROLES if references else tuple(USUAL_NAMES)
        flags = {role: getattr(options, f"{role}_field") for role in roles}
        self.named = {role: name for role, name in flags.items() if name not in (None, "none")}
        self.kept = () if references else options.keep_fields
        self.conditions = [] if references else parse_conditions(options.where)
        usual = {role for role, name in flags.items() if name is None and USUAL_NAMES[role]}
        if references:
            usual.add("id")  # --id-field speaks of the documents, which may call it otherwise
        elif "text" in self.named and "sentences" not in self.named:
            usual -= {"sentences", "extract"}  # they would stand in for the text that was named
        self._usual = tuple(role for role in roles if role in usual)

    def paths(self, record: Record) -> dict[str, Path]:
        """Where the value of each role is, for the roles that this record has."""
        named = [(role, path) for role, name in self.named.items() if (path := find(record, name))]
        return _with_usual(tuple(record), tuple(named), self._usual)

    def partition(self, file_range: FileRange) -> Record:
        """The fields that Hive-style folders such as `day=2026-12-24/` give the files below them.

        A Delta table's log wins over them. One called `id=…` or `content=…` is a field only if a
        role's flag names it.
        """
        found: Record = {}
        path = file_range.path
        for name, value in _PARTITION.findall(readable(path)) if "=" in path else ():
            found[unquote(name)] = None if value == _NULL_PARTITION else unquote(value)
        found.update(file_range.file.partition)
        unnamed = _ROLE_NAMES - set(map(_plain, self.named.values()))
        return {name: value for name, value in found.items() if _plain(name) not in unnamed}

    def has_content(self, paths: dict[str, Path]) -> bool:
        """Whether there is a text among the paths or, for references, a reference."""
        first, second = ("summary", "extract") if self.references else ("text", "sentences")
        return first in paths or second in paths

    def other_paths(self, record: Record) -> list[Path]:
        """Where the fields are that are kept, or that `--where` asks about."""
        names = [*self.kept, *(each.name for each in self.conditions)]
        return [path for name in names if (path := find(record, name))]

    def require(self, record: Record, paths: dict[str, Path]) -> None:
        """Refuse a record that lacks a field which it needs."""
        if not self.has_content(paths):
            body = "sentences" if "sentences" in self.named else "text"
            raise self._missing(record, "summary" if self.references else body)
        if "id" not in paths and (self.references or "id" in self.named):
            raise self._missing(record, "id")

    def _missing(self, record: Record, role: str) -> InputError:
        wanted = f"is named {self.named[role]!r}" if role in self.named else f"holds the {role}"
        found = f" (there are {field_names(record)})" if record else ""
        return InputError(
            "missing_field", f"no field {wanted}{found}; name one with --{role}-field"
        )


def find(record: Record, name: str) -> Path | None:
    """The keys that lead to a name or a dotted path, whatever its letter case and spacing."""
    if name in record:
        return (name,)
    key = _only(_spelled_as(record, [name]), name)
    if key is not None:
        return (key,)
    first, dot, rest = name.partition(".")
    outer = find(record, first) if dot else None
    if outer is None:
        return None
    inside = record[outer[0]]
    if inside is None:
        return (*outer, rest)  # the field is there, and it is null
    inner = find(inside, rest) if isinstance(inside, dict) else None
    return outer + inner if inner else None


def with_partition(record: Record, partition: Record) -> Record:
    """A record with the fields of its folders. Its own win over those of the same name."""
    own = set(map(_plain, record))
    return record | {name: value for name, value in partition.items() if _plain(name) not in own}


def value_at(record: Record, path: Path | None) -> Any:
    """The value that some keys lead to, or None if there are none or a null is on the way."""
    value: Any = record if path else None
    for key in path or ():
        value = None if value is None else value[key]
    return value


def refuse_repeated_columns(columns: list[str], needed: Iterable[Path]) -> None:
    """Raise InputError if two columns have the name of one that is needed."""
    for name, *_ in needed:
        if columns.count(name) > 1:
            raise InputError("ambiguous_field", f"two columns are named {name!r}; rename one")


def field_names(record: Collection[str], most: int = 20) -> str:
    """The first few names, for a message."""
    names = [repr(name[:40]) for name in islice(record, most)]
    return ", ".join(names) + (", ..." if len(record) > most else "")


@lru_cache(maxsize=64)  # nearly all the records of a file have the same keys
def _with_usual(
    keys: tuple[str, ...], named: tuple[tuple[str, Path], ...], roles: tuple[str, ...]
) -> dict[str, Path]:
    paths = dict(named)
    free = [key for key in keys if (key,) not in paths.values()]
    for role in roles:
        own, *others = USUAL_NAMES[role]
        if role == "text" and "sentences" in paths:
            others = []
        fits = [own] if own in free else _spelled_as(free, [own]) or _spelled_as(free, others)
        if role not in paths and (key := _only(fits, role)) is not None:
            paths[role] = (key,)
    return paths


def _spelled_as(keys: Iterable[str], names: Iterable[str]) -> list[str]:
    wanted = set(map(_plain, names))
    return [key for key in keys if _plain(key) in wanted]


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())


def _only(fits: list[str], wanted: str) -> str | None:
    if len(fits) > 1:
        fix = f"choose with --{wanted}-field" if wanted in USUAL_NAMES else "spell it exactly"
        raise InputError(
            "ambiguous_field",
            f"any of {field_names(fits)} could be the {wanted}; {fix}",
        )
    return fits[0] if fits else None
