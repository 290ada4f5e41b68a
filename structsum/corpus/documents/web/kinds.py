"""Give each block the kind that its markup declares."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from structsum.core import blocks as kind
from structsum.corpus.documents.prose import is_long_prose, is_plain_sentences, reads_as_prose
from structsum.corpus.documents.web.elements import Element, PageBlock, inherited, renumber

_BY_TAG = {
    "caption": kind.CAPTION,
    "figcaption": kind.CAPTION,
    "nav": kind.CONTENTS,
    "pre": kind.CODE,
}
_BY_ROLE = {
    "doc-bibliography": kind.BIBLIOGRAPHY,
    "doc-endnotes": kind.FOOTNOTE,
    "doc-footnote": kind.FOOTNOTE,
    "doc-toc": kind.CONTENTS,
}
_BY_NAME = {  # a whole class, as the common generators of pages write it
    **dict.fromkeys(("footnote", "footnotes", "endnotes", "footnote-list"), kind.FOOTNOTE),
    **dict.fromkeys(("bibliography", "references", "ref-list", "csl-bib-body"), kind.BIBLIOGRAPHY),
    **dict.fromkeys(("toc", "table-of-contents"), kind.CONTENTS),
}
_RANKS = {f"h{rank}": rank for rank in range(1, 7)}


class _Context(NamedTuple):
    """What the elements around a block make of it."""

    given: str | None = None  # by the caller
    declared: str | None = None
    rank: int | None = None
    depth: int = 0  # of lists
    cell: Element | None = None


def labelled(blocks: list[PageBlock], given: Mapping[int, str]) -> list[PageBlock]:
    """The blocks with their kinds, and each row of values as one block.

    Args:
        blocks: All of a page's blocks, which are changed.
        given: By an element's `mem_id`, a kind for all that it holds.
    """
    contexts = inherited(blocks, partial(_inside, given=given), _Context())
    for block, context in zip(blocks, contexts, strict=True):
        block.kind, block.level = _kind(block, context)
        if block.kind == kind.HEADING and _links_within_page(block):
            block.linked = 0  # it links to itself
    if any(context.cell for context in contexts):
        cells = {block: context.cell for block, context in zip(blocks, contexts, strict=True)}
        rows = groupby(blocks, lambda block: (cell := cells[block]) and cell.parent)
        blocks = [each for row, run in rows for each in _row(row, list(run), cells)]
        renumber(blocks)
    return blocks


def _inside(element: Element, around: _Context, given: Mapping[int, str]) -> _Context:
    tag, attributes = element.tag, element.attributes
    if given and not around.given and element.node.mem_id in given:
        around = around._replace(given=given[element.node.mem_id])
    declared = _BY_TAG.get(tag)
    if attributes and not declared:
        declared = _declared(attributes.get("role"), attributes.get("class"))
    if declared:
        return around._replace(declared=declared)
    if tag in _RANKS:
        return around._replace(rank=_RANKS[tag])
    if tag == "li":
        return around._replace(depth=around.depth + 1)
    if tag in ("td", "th"):
        return around._replace(cell=element)
    return around


@lru_cache(maxsize=8192)
def _declared(role: str | None, classes: str | None) -> str | None:
    by_name = filter(None, map(_BY_NAME.get, (classes or "").split()))
    return _BY_ROLE.get(role or "") or next(by_name, None)


def _kind(block: PageBlock, context: _Context) -> tuple[str, int | None]:
    if context.given:
        return context.given, None
    if context.declared and not (context.declared == kind.CODE and _is_typed_prose(block)):
        return context.declared, None
    if context.rank and not is_long_prose(block.text):
        return kind.HEADING, context.rank
    if block.element.tag in ("math", "code"):
        return kind.CODE, None
    if context.depth:
        return (kind.CONTENTS, None) if _links_within_page(block) else (kind.ITEM, context.depth)
    return kind.PARAGRAPH, None


def _links_within_page(block: PageBlock) -> bool:
    targets = (each.attributes.get("href") for each in block.element.lineage())
    return block.linked == 1 and next(filter(None, targets), "").startswith("#")


def _is_typed_prose(block: PageBlock) -> bool:
    """Whether a bare `<pre>` holds sentences, as in a mailing list's archive or an old notice."""
    return block.element.tag == "pre" and is_plain_sentences(block.text)


def _row(
    row: Element | None, blocks: list[PageBlock], cells: Mapping[PageBlock, Element | None]
) -> Iterator[PageBlock]:
    """A row's cells of prose stay as they are, and so does a row that only lays the page out."""
    by_cell = [list(run) for _, run in groupby(blocks, cells.get)] if row else []
    if row is None or not _holds_data(row, len(by_cell), len(blocks)):
        yield from blocks
        return
    for are_values, run in groupby(by_cell, _is_value):
        members = [block for cell in run for block in cell]
        if are_values:
            text = " | ".join(block.text.replace("\n", " ") for block in members)
            linked = sum(block.linked * len(block.text) for block in members) / len(text)
            yield PageBlock(text, row, linked, kind.TABLE)
        else:
            yield from members


def _holds_data(row: Element, cells: int, blocks: int) -> bool:
    table = row.parent and row.parent.parent
    if table is None or table.attributes.get("role") == "presentation":
        return False
    holds_table = row.stop - row.first > blocks
    return not holds_table and (cells > 1 or len(list(row.node.iter())) > 2)


def _is_value(cell: list[PageBlock]) -> bool:
    return all(
        block.kind in (kind.PARAGRAPH, kind.ITEM) and not reads_as_prose(block.text)
        for block in cell
    )
