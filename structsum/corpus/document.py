"""What reading gives: a document, or a reject that says why there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from structsum.errors import StructsumError
from structsum.printable import printable


class InputError(StructsumError):
    """A record or a file cannot be read. The message holds none of the document's text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Reject:
    """A record that could not be read or, with no `row`, what is left of a damaged file."""

    id: str | None
    file: str
    row: int | None
    code: str
    message: str

    def __str__(self) -> str:
        place = self.file if self.row is None else f"{self.file}, row {self.row}"
        return printable(f"{place}: {self.message}")


@dataclass(frozen=True, init=False)
class Document:
    """A text to summarize, with the references to learn from or score against, if any.

    Given `sentences` are never split again, and `text` is then those joined by newlines.
    `summaries` are alternatives to each other. `extract` holds zero-based indices of `sentences`.
    `kept` holds the values of the fields that a reader was asked to keep.
    """

    text: str
    id: str
    sentences: tuple[str, ...] | None
    summaries: tuple[str, ...]
    extract: tuple[int, ...] | None
    title: str | None
    theme: str | None
    source: str
    kept: Mapping[str, Any]

    def __init__(
        self,
        text: str | None = None,
        *,
        id: str | int = "",
        sentences: Sequence[str] | None = None,
        summaries: str | Sequence[str] | None = (),
        extract: Sequence[int] | None = None,
        title: str | None = None,
        theme: str | None = None,
        source: str = "",
        kept: Mapping[str, Any] | None = None,
    ) -> None:
        if sentences is not None:
            sentences = _strings(sentences, "sentences")
            text = "\n".join(sentences)
        if text is None:
            raise InputError("no_text", "the document has neither text nor sentences; give it one")
        if not isinstance(text, str):
            raise _wrong_type("text", text, "a string")
        vars(self).update(
            text=text,
            id=str(id),
            sentences=sentences,
            summaries=checked_summaries(summaries),
            extract=checked_extract(extract, sentences),
            title=_optional_string(title, "title"),
            theme=_optional_string(theme, "theme"),
            source=source,
            kept=dict(kept or {}),
        )

    def __hash__(self) -> int:
        return hash((self.id, self.text))


def checked_summaries(summaries: str | Sequence[str] | None) -> tuple[str, ...]:
    """The references that are not blank."""
    if summaries is None:
        return ()
    if isinstance(summaries, str):
        summaries = [summaries]
    return tuple(summary for summary in _strings(summaries, "summaries") if summary.strip())


def checked_extract(
    extract: Sequence[int] | None, sentences: Sequence[str] | None
) -> tuple[int, ...] | None:
    """The indices in order, each once. An empty extract is none."""
    if extract is None:
        return None
    if not isinstance(extract, list | tuple) or not all(map(_is_index, extract)):
        raise InputError("bad_extract", "extract must be a list of zero-based sentence indices")
    if not extract:
        return None
    if sentences is None:
        raise InputError("bad_extract", "extract needs sentences, since it holds their indices")
    indices = sorted(set(map(int, extract)))
    if indices[0] < 0 or indices[-1] >= len(sentences):
        raise InputError(
            "bad_extract", f"extract points outside the {len(sentences)} sentences; count from 0"
        )
    if len(extract) == len(sentences) > 2 and indices[-1] <= 1:
        raise InputError("bad_extract", "extract holds a 0 or 1 for each sentence; give indices")
    return tuple(indices)


def _is_index(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _strings(values: object, name: str) -> tuple[str, ...]:
    if not isinstance(values, list | tuple):
        raise _wrong_type(name, values, "a list of strings")
    for value in values:
        if not isinstance(value, str):
            raise _wrong_type(f"each of {name}", value, "a string")
    return tuple(values)


def _optional_string(value: object, name: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise _wrong_type(name, value, "a string")
    return value if value and not value.isspace() else None


def _wrong_type(name: str, value: object, wanted: str) -> InputError:
    found = "null" if value is None else type(value).__name__
    return InputError("bad_field", f"{name} must be {wanted}, not {found}")
