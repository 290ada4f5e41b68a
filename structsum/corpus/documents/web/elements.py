"""A page's visible blocks, and the elements that hold them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from selectolax.lexbor import LexborNode

from structsum.core.blocks import PARAGRAPH
from structsum.corpus.documents.web.paint import Paint
from structsum.corpus.parsed import Passage

Value = TypeVar("Value")


@dataclass(slots=True, eq=False)
class Element:
    """A visible element. The page's blocks `[first:stop]` are those that lie wholly in it."""

    node: LexborNode
    tag: str
    attributes: Mapping[str, str | None]
    parent: "Element | None"
    look: str
    paint: Paint
    first: int = 0
    stop: int = 0
    is_open: bool = True  # the walk has not yet left it
    is_link: bool = False  # it is, or is in, a link or a button
    keeps_lines: bool = False

    def lineage(self) -> Iterator["Element"]:
        """This element and each one around it, from the innermost."""
        element: Element | None = self
        while element is not None:
            yield element
            element = element.parent

    def holds(self, position: int | None) -> bool:
        return position is not None and self.first <= position < self.stop


@dataclass(slots=True, eq=False)
class PageBlock:
    """A run of text that a browser sets apart.

    Attributes:
        text: All its visible words.
        element: The innermost element that holds all of them.
        linked: The fraction of its characters that are in links and buttons.
        kind: What it is taken for.
        level: A heading's rank or an item's depth.
    """

    text: str
    element: Element
    linked: float
    kind: str = PARAGRAPH
    level: int | None = None

    def relabel(self, kind: str) -> None:
        if kind != self.kind:
            self.kind, self.level = kind, None

    def passage(self) -> Passage:
        return Passage(self.text, self.kind, self.level)


def inherited(
    blocks: list[PageBlock], inside: Callable[[Element, Value], Value], outermost: Value
) -> list[Value]:
    """For each block, a value that is handed down the tree: `inside(element, its parent's)`."""
    values: dict[Element | None, Value] = {None: outermost}
    for block in blocks:
        unknown = []
        element: Element | None = block.element
        while element is not None and element not in values:
            unknown.append(element)
            element = element.parent
        for element in reversed(unknown):
            values[element] = inside(element, values[element.parent])
    return [values[block.element] for block in blocks]


def renumber(blocks: list[PageBlock]) -> None:
    """Set `first` and `stop` of each element that holds one of the blocks."""
    placed: list[Element] = []  # each after its parent
    seen: set[Element] = set()
    for at, block in enumerate(blocks):
        new = []
        element: Element | None = block.element
        while element is not None and element not in seen:
            element.first = element.stop = at
            seen.add(element)
            new.append(element)
            element = element.parent
        placed += reversed(new)
        block.element.stop = at + 1
    for element in reversed(placed):
        if element.parent is not None and element.parent.stop < element.stop:
            element.parent.stop = element.stop
