"""How to read a corpus. Each option is a flag of the commands and a keyword of `read`."""

import codecs
import os
from dataclasses import asdict, dataclass
from typing import Any

import webencodings

from structsum.core.errors import UsageError
from structsum.corpus.conditions import as_conditions
from structsum.corpus.readers import READERS

FORMAT_NAMES = tuple(READERS)
TEXT_FORMATS = ("html", "markdown")
SUMMARY_LISTS = ("alternatives", "sentences")
_LIMITS = ("max_record_size", "max_depth", "max_sentences", "max_expansion", "max_parse_seconds")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The input flags, checked. docs/input.md and `--help` describe them.

    A `*_field` is a column's name, a dotted path, "none", or None for the usual names.
    """

    input_format: str | None = None  # None goes by each file's name
    exclude: tuple[str, ...] = ()
    encoding: str = "utf-8"
    literal_quotes: bool = False
    backslash_escapes: bool = False
    sheet: str | None = None  # None is the one sheet that has a text column
    whole_page: bool = False
    text_format: str | None = None  # None is plain text
    id_field: str | None = None
    text_field: str | None = None
    sentences_field: str | None = None
    summary_field: str | None = None
    extract_field: str | None = None
    title_field: str | None = None
    theme_field: str | None = None
    query_field: str | None = None  # it has no usual name
    keep_fields: tuple[str, ...] = ()
    summary_list: str = "alternatives"
    references: tuple[str, ...] = ()
    labelled_only: bool = False
    where: tuple[str, ...] = ()  # it may be given as a mapping too
    max_record_size: int = 32_000_000  # characters
    max_depth: int = 256
    max_sentences: int = 200_000
    max_expansion: int = 200
    max_parse_seconds: int = 60

    def __post_init__(self) -> None:
        for name in ("exclude", "keep_fields", "references"):
            values = getattr(self, name) or ()
            values = [values] if isinstance(values, str | os.PathLike) else values
            object.__setattr__(self, name, tuple(map(os.fspath, values)))
        object.__setattr__(self, "where", as_conditions(self.where))
        if not all(pattern.strip("/") for pattern in self.exclude):
            raise UsageError("--exclude is empty; give a name or a glob, such as '*.png'")
        if self.input_format not in (None, *FORMAT_NAMES):
            raise UsageError(f"--input-format must be one of {', '.join(FORMAT_NAMES)}")
        if self.text_format not in (None, *TEXT_FORMATS):
            raise UsageError(f"--text-format must be one of {', '.join(TEXT_FORMATS)}")
        if self.literal_quotes and self.backslash_escapes:
            raise UsageError("give --literal-quotes or --backslash-escapes, not both")
        if not isinstance(self.sheet, str | None):
            raise UsageError("--sheet must be a sheet's name")
        if self.summary_list not in SUMMARY_LISTS:
            raise UsageError(f"--summary-list must be one of {', '.join(SUMMARY_LISTS)}")
        for name in _LIMITS:
            if not isinstance(getattr(self, name), int) or getattr(self, name) < 1:
                raise UsageError(f"--{name.replace('_', '-')} must be a whole number, 1 or more")
        _check_encoding(self.encoding)

    def without_defaults(self) -> dict[str, Any]:
        """The options that were changed, in order of name, as a run's settings record them."""
        return dict(sorted(asdict(self).items() - asdict(ReadOptions()).items()))


def _check_encoding(label: str) -> None:
    try:
        codecs.lookup(webencodings.decode(b"", label)[1].codec_info.name)
    except LookupError:
        raise UsageError(
            f"unknown --encoding {label!r}; use a name such as utf-8, windows-1252, latin1, "
            "utf-16le or shift_jis"
        ) from None
