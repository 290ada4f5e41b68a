"""The shapes of a slide that show text, in reading order."""

from collections.abc import Iterator
from typing import NamedTuple

from structsum.corpus.documents.ooxml.drawing_text import body_passages, graphic_passages
from structsum.corpus.documents.ooxml.package import Element, Part, integer, is_on
from structsum.corpus.documents.ooxml.reading_order import Box, reading_order
from structsum.corpus.documents.ooxml.slide_colours import CLEAR, Ground, Palette
from structsum.corpus.parsed import Passage

TITLE, SUBTITLE = "title", "subTitle"

_FURNITURE = ("dt", "ftr", "hdr", "sldNum")
_PLACEHOLDER = "*/nvPr/ph"
_FRAME = "spPr/xfrm | grpSpPr/xfrm | xfrm"
_DRAWN = ("sp", "pic", "graphicFrame", "cxnSp")
_SLIVER = 0.05  # of a shape or of the slide; with less of it on the slide, it is parked beside it


class Shape(NamedTuple):
    """A shape's text, its place on the slide, and the type of placeholder that it fills."""

    passages: list[Passage]
    box: Box
    role: str | None


class _Layer(NamedTuple):
    """A shape that hides what lies behind it, in a plain colour or, if that is None, in others."""

    box: Box
    colour: str | None
    is_cover: bool  # it is an upright, opaque rectangle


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
        sheets = [self._root, *(each.root for each in (self._layout, self._master) if each)]
        self._palette = Palette(sheets, self._master.first("theme") if self._master else None)
        self._is_animated = self._root.find("timing//spTgt") is not None
        # From the back. A layout's placeholders are not drawn.
        drawn = [
            shape
            for root in reversed(sheets)
            for shape in root.iter(_DRAWN)
            if (root is self._root or _role(shape) is None) and not _is_hidden(shape)
        ]
        self._depths = {shape: depth for depth, shape in enumerate(drawn)}
        layers = ((depth, self._layer(shape)) for shape, depth in self._depths.items())
        self._layers = [(depth, layer) for depth, layer in layers if layer.colour != CLEAR]

    @property
    def is_shown(self) -> bool:
        return is_on(self._root.get("show", "1"))

    def shapes(self) -> list[Shape]:
        """Its shapes, but for those that cannot be seen, its footer and its number."""
        return [each for tree in self._root.iterfind("cSld/spTree") for each in self._group(tree)]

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
        if element.tag == "grpSp":
            return self._group(element)
        role = _role(element)
        if element not in self._depths or role in _FURNITURE or _is_slide_number(element):
            return []
        box, depth = self._place(element), self._depths[element]
        if _is_beside(box, self._page) or self._is_covered(box, depth):
            return []
        models = self._models(element)
        styles = [style for model in models for style in model.iterfind("txBody/lstStyle")]
        if role and self._master:
            styles += self._master.root.iterfind(f"txStyles/{_on_master(role)}Style")
        # A shape's own style gives its text a colour that overrules the master's.
        paper = self._paper(box, depth) if not role or element.find("style") is None else None
        passages = list(body_passages(element.find("txBody"), styles, Ground(self._palette, paper)))
        for graphic in element.iterfind("graphic/graphicData"):
            passages += graphic_passages(graphic, self._part)
        return [Shape(passages, box, role)] if passages else []

    def _place(self, shape: Element) -> Box:
        frames = (frame for each in (shape, *self._models(shape)) for frame in each.xpath(_FRAME))
        box = next((_box(frame) for frame in frames if len(frame)), self._page)
        for group in shape.iterancestors("grpSp"):
            box = _placed(box, group.find("grpSpPr/xfrm"))
        return box

    def _layer(self, shape: Element) -> _Layer:
        colour = self._palette.shape_fill([shape, *self._models(shape)])
        is_upright = shape.xpath("spPr[prstGeom/@prst='rect']/xfrm[not(@rot) or @rot='0']")
        return _Layer(self._place(shape), colour, bool(colour and is_upright))

    def _paper(self, box: Box, depth: int) -> str | None:
        """The one colour that lies behind all of a shape's text, if there is one."""
        colours = set()
        for at, layer in reversed(self._layers):
            if at <= depth and _overlap(layer.box, box):
                colours.add(layer.colour)
                if at == depth or (layer.is_cover and _holds(layer.box, box)):
                    break
        else:
            colours.add(self._palette.background)
        return colours.pop() if len(colours) == 1 else None

    def _is_covered(self, box: Box, depth: int) -> bool:
        """Whether a rectangle in front hides a shape, and no animation may take it away."""
        in_front = (layer for at, layer in self._layers if at > depth and layer.is_cover)
        return not self._is_animated and any(_holds(layer.box, box) for layer in in_front)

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


def _is_hidden(shape: Element) -> bool:
    owners = (shape, *shape.iterancestors("grpSp"))
    return any(is_on(name.get("hidden")) for each in owners for name in each.iterfind("*/cNvPr"))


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


def _overlap(one: Box, other: Box) -> bool:
    return all(one[axis] <= other[axis + 2] and other[axis] <= one[axis + 2] for axis in (0, 1))


def _holds(outer: Box, inner: Box) -> bool:
    return _around([outer, inner]) == outer


def _is_beside(box: Box, page: Box) -> bool:
    for axis in (0, 1):
        (start, end), (_, edge) = box[axis::2], page[axis::2]
        if min(end, edge) - max(start, 0) < _SLIVER * min(end - start, edge):
            return True
    return False
