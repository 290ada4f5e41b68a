"""The shapes of a slide that show text, in reading order."""

from collections.abc import Iterator
from typing import NamedTuple

from structsum.corpus.documents.ooxml.drawing_text import body_passages, graphic_passages
from structsum.corpus.documents.ooxml.package import Element, Part, integer, is_on
from structsum.corpus.documents.ooxml.reading_order import Box, reading_order
from structsum.corpus.parsed import Passage

TITLE, SUBTITLE = "title", "subTitle"

_FURNITURE = ("dt", "ftr", "hdr", "sldNum")
_PLACEHOLDER = "*/nvPr/ph"
_FRAME = "spPr/xfrm | grpSpPr/xfrm | xfrm"


class Shape(NamedTuple):
    """A shape's text, its place on the slide, and the type of placeholder that it fills."""

    passages: list[Passage]
    box: Box
    role: str | None


class Slide:
    """One slide.

    Args:
        part: Its part.
        page: Its bounds.
        is_right_to_left: Whether its columns are read from the right.
    """

    def __init__(self, part: Part, page: Box, is_right_to_left: bool) -> None:
        self._part, self._page, self._is_right_to_left = part, page, is_right_to_left
        self._root = part.parse()
        self._layout = part.first("slideLayout")
        self._master = self._layout.first("slideMaster") if self._layout else None

    @property
    def is_shown(self) -> bool:
        return is_on(self._root.get("show", "1"))

    def shapes(self) -> list[Shape]:
        """Its shapes, but for those that are hidden or lie beside it, its footer and its number."""
        shapes = (each for tree in self._root.iterfind("cSld/spTree") for each in self._group(tree))
        return [shape for shape in shapes if _overlap(shape.box, self._page)]

    def _group(self, group: Element) -> list[Shape]:
        """The members of a group are read together."""
        members = [shapes for child in group if (shapes := self._shapes(child))]
        titles = [shapes for shapes in members if shapes[0].role == TITLE]
        others = [shapes for shapes in members if shapes[0].role != TITLE]
        boxes = [_around([shape.box for shape in shapes]) for shapes in others]
        if self._is_right_to_left:
            boxes = [Box(-box.right, box.top, -box.left, box.bottom) for box in boxes]
        ordered = titles + [others[at] for at in reading_order(boxes)]
        return [shape for shapes in ordered for shape in shapes]

    def _shapes(self, element: Element) -> list[Shape]:
        if any(is_on(each.get("hidden")) for each in element.iterfind("*/cNvPr")):
            return []
        if element.tag == "grpSp":
            frame = element.find("grpSpPr/xfrm")
            return [each._replace(box=_placed(each.box, frame)) for each in self._group(element)]
        role = _role(element)
        if role in _FURNITURE or _is_slide_number(element):
            return []
        models = list(self._models(element))
        styles = [style for model in models for style in model.iterfind("txBody/lstStyle")]
        if role and self._master:
            styles += self._master.root.iterfind(f"txStyles/{_on_master(role)}Style")
        passages = list(body_passages(element.find("txBody"), styles))
        for graphic in element.iterfind("graphic/graphicData"):
            passages += graphic_passages(graphic, self._part)
        frames = (frame for each in (element, *models) for frame in each.xpath(_FRAME))
        box = next((_box(frame) for frame in frames if len(frame)), self._page)
        return [Shape(passages, box, role)] if passages else []

    def _models(self, shape: Element) -> Iterator[Element]:
        """The placeholders on the layout and on the master, whose place and format it inherits."""
        if (role := _role(shape)) is None:
            return
        index = shape.find(_PLACEHOLDER).get("idx", "0")
        for each in _placeholders(self._layout):
            is_alike = (_role(each) == TITLE) == (role == TITLE)
            if is_alike and each.find(_PLACEHOLDER).get("idx", "0") == index:
                yield each
        yield from (each for each in _placeholders(self._master) if _role(each) == _on_master(role))


def _placeholders(part: Part | None) -> list[Element]:
    return part.root.xpath(f"cSld/spTree/*[{_PLACEHOLDER}]") if part else []


def _role(shape: Element) -> str | None:
    placeholder = shape.find(_PLACEHOLDER)
    role = None if placeholder is None else placeholder.get("type", "obj")
    return TITLE if role == "ctrTitle" else role


def _on_master(role: str) -> str:
    return TITLE if role == TITLE else "body"


def _is_slide_number(shape: Element) -> bool:
    """Whether a plain text box holds the slide's number, and at most a word such as "Page"."""
    if shape.find("txBody/p/fld[@type='slidenum']") is None:
        return False
    words = "".join(shape.xpath("txBody/p/r/t/text()")).split()
    return sum(word.isalpha() for word in words) <= 2


def _box(frame: Element, corner: str = "off", size: str = "ext") -> Box:
    left, top, width, height = (
        integer(frame.xpath(f"string({tag}/@{name})"))
        for tag, name in ((corner, "x"), (corner, "y"), (size, "cx"), (size, "cy"))
    )
    return Box(left, top, left + width, top + height)


def _placed(box: Box, frame: Element | None) -> Box:
    """A member's box in the coordinates around its group, which may move, stretch and flip it."""
    if frame is None:
        return box
    outer, inner = _box(frame), _box(frame, "chOff", "chExt")
    edges = []
    for axis, flip in enumerate(("flipH", "flipV")):
        start, end = outer[axis::2][:: -1 if is_on(frame.get(flip)) else 1]
        if not (extent := inner[axis + 2] - inner[axis]):
            return box
        scale = (end - start) / extent
        edges.append(sorted(start + (edge - inner[axis]) * scale for edge in box[axis::2]))
    (left, right), (top, bottom) = edges
    return Box(left, top, right, bottom)


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _overlap(box: Box, page: Box) -> bool:
    is_beside = box.right < page.left or box.left > page.right
    return not (is_beside or box.bottom < page.top or box.top > page.bottom)
