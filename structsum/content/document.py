"""A document, and the reject that says why a record gave none."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from numbers import Integral
from typing import Any

from structsum.core.blocks import Block, Notes
from structsum.core.errors import InputError, UsageError
from structsum.core.printable import printable

_NO_NOTES = Notes()


@dataclass(frozen=True)
class Reject:
    """A record that could not be read, or what is left of a damaged file.

    Attributes:
        id: The record's id, if it could be read.
        file: The path of its file.
        row: Its row, from 1. None stands for the rest of a damaged file.
        code: The kind of fault, such as `bad_json`.
        message: The cause and the fix. It holds none of the document's text.

    Example:
        >>> print(Reject("7", "day.jsonl", 8, "no_text", "the text is null"))
        day.jsonl, row 8: the text is null
    """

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

    Wherever it takes a list, a numpy array or a pandas Series will do.

    Args:
        text: The whole text. With `sentences`, it is those joined by newlines.
        id: A name for the document. It is kept as a string.
        sentences: The text as sentences, which are never split again.
        summaries: A reference summary, or several that are alternatives to each other.
        extract: The zero-based indices of the `sentences` that people chose.
        title: Its title, for a model that was trained with titles.
        theme: What relates it to other documents, for the features `li-themes`.
        query: A question or some keywords, which its summary is to answer.
        source: Where it was read, as `<path>:<row>`.
        kept: The values of other fields that a reader was asked to keep.
        marked_blocks: The blocks that a reader found in `text`. See `blocks`.
        notes: What a reader could not read: `scanned_pages` and `attachments`.

    Raises:
        StructsumError: There is no text, or a value is of the wrong type.

    Example:
        >>> Document(sentences=["It rained.", "The river rose."], extract=[1]).text
        'It rained.\\nThe river rose.'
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
    query: str | None
    marked_blocks: tuple[Block, ...] | None
    notes: Notes

    def __init__(
        self,
        text: str | None = None,
        *,
        id: str | int = "",
        sentences: Sequence[str] | None = None,
        summaries: str | Sequence[str] | None = None,
        extract: Sequence[int] | None = None,
        title: str | None = None,
        theme: str | None = None,
        query: str | None = None,
        source: str = "",
        kept: Mapping[str, Any] | None = None,
        marked_blocks: Sequence[Sequence[Any]] | None = None,
        notes: Sequence[int] | None = None,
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
            query=_optional_string(query, "query"),
            source=source,
            kept=dict(kept or {}),
            marked_blocks=_checked_blocks(marked_blocks, text) if sentences is None else None,
            notes=_NO_NOTES if notes is None else Notes(*notes),
        )

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Its paragraphs, headings and so on, in order: as its file marks them, or as inferred."""
        if self.marked_blocks is not None:
            return self.marked_blocks
        if self.sentences is not None:
            starts = accumulate((len(sentence) + 1 for sentence in self.sentences), initial=0)
            return tuple(Block(start, end - 1) for start, end in pairwise(starts))
        return _inferred_blocks(self.text)

    def __hash__(self) -> int:
        return hash((self.id, self.text))


def as_document(given: str | Document) -> Document:
    """The document that a caller of the library means."""
    if isinstance(given, Document):
        return given
    if isinstance(given, str):
        return Document(given)
    if isinstance(given, Mapping):
        raise UsageError("a document is a string or a Document; make one with Document(**record)")
    if isinstance(_plain(given), list | tuple):
        raise UsageError(
            "a document is a string or a Document, not a list; give one text's sentences as "
            "Document(sentences=...), or several texts to a model's summarize_many"
        )
    return Document(given)


def as_documents(documents: Iterable[str | Document]) -> Iterator[Document]:
    """The documents that a caller of the library means, lazily. A mistake names its position."""
    kind = type(documents).__name__
    if hasattr(documents, "columns"):  # iterating over a table gives its columns, or their names
        raise UsageError(
            f'expected documents, not a whole {kind}: give its column of texts, as in table["text"]'
        )
    if isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable):
        raise UsageError(
            f"expected several documents, not one {kind}: put a text in a list, "
            "or give a path to structsum.read"
        )
    return (_document_at(position, given) for position, given in enumerate(documents))


def with_query(query: str | None, documents: Iterable[Document]) -> Iterable[Document]:
    """The documents with this query in place of their own, unless it is None."""
    if query is None:
        return documents
    _optional_string(query, "query")  # a wrong one is refused now, and not when it is reached
    return (replace(document, query=query) for document in documents)


def _document_at(position: int, given: Any) -> Document:
    if hasattr(given, "as_py"):  # a value of an Arrow column
        given = given.as_py()
    place = f"the document at position {position} (from 0)"
    if _is_null(given):
        raise InputError("no_text", f'{place} is null; drop it, or give "" in its place')
    try:
        return as_document(given)
    except InputError as error:
        raise InputError(error.code, f"{place}: {error}") from None
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def _is_null(value: object) -> bool:
    """pandas writes a missing value as None, NaN or its own NA."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def _plain(values: Any) -> Any:
    """An array of numpy, pandas or Arrow as a list, and anything else as it is."""
    return values.tolist() if hasattr(values, "tolist") else values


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
    extract = _plain(extract)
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


@lru_cache(maxsize=1)  # for a loop over `document.blocks[i]`
def _inferred_blocks(text: str) -> tuple[Block, ...]:
    # Only now, since a parser's process needs no numba.
    from structsum.text.characters import encode
    from structsum.text.structure import inferred_blocks

    return tuple(inferred_blocks(encode([text])).rows(slice(None)))


def _checked_blocks(blocks: Sequence[Sequence[Any]] | None, text: str) -> tuple[Block, ...] | None:
    if blocks is None:
        return None
    checked = tuple(each if isinstance(each, Block) else Block(*each) for each in blocks)
    bounds = [0, *(bound for block in checked for bound in (block.start, block.end))]
    if bounds != sorted(bounds) or bounds[-1] != len(text):
        raise InputError(
            "bad_field", "marked_blocks are not those of this text; give None to infer them"
        )
    return checked


def _is_index(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _strings(values: object, name: str) -> tuple[str, ...]:
    values = _plain(values)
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
