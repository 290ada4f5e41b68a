"""How a file was read, as `structsum summarize --blocks` shows it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from structsum.content.document import Document
from structsum.core.blocks import QUOTABLE_KINDS, Block
from structsum.core.folding import on_one_line

_LABEL_WIDTH = 14  # "(bibliography)"


def block_lines(document: Document) -> Iterator[str]:
    """The title, then a line for each block. A kind in brackets is one that is not quoted."""
    if document.title:
        yield f"{'title':{_LABEL_WIDTH}} {document.title}"
    for block in document.blocks:
        kind = f"{block.kind} {block.level}" if block.level else block.kind
        label = kind if block.kind in QUOTABLE_KINDS else f"({kind})"
        text = on_one_line(document.text[block.start : block.end])
        yield f"{label:{_LABEL_WIDTH}} {_place(block)}{text}"
    for name, count in document.notes._asdict().items():
        if count:
            yield f"{'not read':{_LABEL_WIDTH}} {name.replace('_', ' ')}: {count}"


def block_records(document: Document) -> list[dict[str, Any]]:
    """Each block as plain data, with its text and without the fields that are not known."""
    return [
        {name: value for name, value in block._asdict().items() if value is not None}
        | {"text": document.text[block.start : block.end]}
        for block in document.blocks
    ]


def _place(block: Block) -> str:
    page = f"p. {block.page}" if block.page else None
    time = None if block.time is None else str(timedelta(seconds=int(block.time)))
    known = ", ".join(filter(None, [page, time, block.speaker]))
    return f"[{known}] " if known else ""
