"""What a page draws, in the order in which it is painted."""

import ctypes
from itertools import compress, count, repeat
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from structsum.corpus.documents.pdf import calls

_THICKEST_RULE = 3.0  # points, with the width of its stroke counted twice, as PDFium does
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OPTIONAL = "OC\0".encode("utf-16-le")  # the mark of optional content
_NOT_PRINTED_MATTER = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_TEXT)


class Shape(NamedTuple):
    """A path, a picture or a shading."""

    box: calls.Box  # on the page
    rank: int  # how many objects are painted before it
    is_path: bool
    is_picture: bool
    colour: calls.Colour  # of a path


class Drawing:
    """The objects of a page, with those inside its forms. A text object is known by its address.

    Attributes:
        box: The part of the page that is shown.
        ranks: For each text object, how many objects are painted before it.
        colours: The colour of each text object.
        rules: The thin horizontal and vertical lines.
        areas: The other shapes that can hide a letter, from the lowest up.
        has_pictures: Whether there are any.
        is_picture: Whether pictures cover most of the page.
    """

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.box: calls.Box = page.get_bbox()
        self.ranks: dict[int, int] = {}
        self.rules: list[Shape] = []
        self.areas: list[Shape] = []
        self._texts: list[Any] = []  # as arguments for `calls`
        self._painted = count()
        indices = range(raw.FPDFPage_CountObjects(page.raw))
        self._walk(list(map(calls.page_object, repeat(calls.handle_of(page.raw)), indices)), None)
        self.colours = dict(zip(self.ranks, calls.fill_colours(self._texts), strict=True))
        self.areas.sort(key=lambda shape: shape.rank)
        pictures = [each.box for each in self.areas if each.is_picture]
        self.has_pictures = bool(pictures)
        self.is_picture = sum(map(_area, pictures)) > _area(self.box) / 2

    def invisible(self) -> set[int]:
        """The text objects that paint nothing."""
        modes = map(calls.render_mode_of, self._texts)
        return set(compress(self.ranks, map(_INVISIBLE.__contains__, modes)))

    def clipped_or_optional(self) -> set[int]:
        """The text objects that may be cut off, or are in a layer that may be switched off."""
        clips = map(calls.count_paths, map(calls.handle, map(calls.clip_of, self._texts)))
        marked = compress(self.ranks, map(calls.count_marks, self._texts))
        return {*compress(self.ranks, map((0).__lt__, clips)), *filter(_is_optional, marked)}

    def _walk(self, addresses: list[int], matrix: pdfium.PdfMatrix | None) -> None:
        items = list(map(calls.handle, addresses))
        shapes = []
        for address, item, kind, rank in zip(
            addresses, items, map(calls.type_of, items), self._painted, strict=False
        ):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.ranks[address] = rank
                self._texts.append(item)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._walk_form(address, matrix)
            else:
                shapes.append((address, rank, kind))
        boxes = calls.bounds([calls.handle(address) for address, _, _ in shapes]).tolist()
        for shape, box in zip(shapes, boxes, strict=True):
            self._add_shape(*shape, matrix.on_rect(*box) if matrix else tuple(box))

    def _walk_form(self, address: int, outer: pdfium.PdfMatrix | None) -> None:
        form, own = calls.typed(address), raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(form, own)
        matrix = pdfium.PdfMatrix.from_raw(own)
        indices = map(ctypes.c_ulong, range(raw.FPDFFormObj_CountObjects(form)))
        members = list(map(calls.form_object, repeat(calls.handle(address)), indices))
        self._walk(members, matrix.multiply(outer) if outer else matrix)

    def _add_shape(self, address: int, rank: int, kind: int, box: calls.Box) -> None:
        shorter, longer = sorted((box[2] - box[0], box[3] - box[1]))
        is_path = kind == raw.FPDF_PAGEOBJ_PATH
        if shorter <= _THICKEST_RULE:
            if is_path and longer > _THICKEST_RULE:
                self.rules.append(Shape(box, rank, True, False, calls.BLACK))
        elif colour := _paint(address) if is_path else calls.BLACK:
            self.areas.append(Shape(box, rank, is_path, kind == raw.FPDF_PAGEOBJ_IMAGE, colour))


def printed_page(document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    """A page with its annotations painted on it: filled fields, typed text, boxes and strokes."""
    page = document[number]
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds.issubset(_NOT_PRINTED_MATTER):
        return page
    page.render(scale=1 / max(page.get_size()))  # gives an appearance to those that lack one
    raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
    page.close()
    return document[number]


def _area(box: calls.Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _paint(address: int) -> calls.Colour | None:
    """The colour of a path, unless it is only an outline. A marker pen's stroke is more."""
    path, fill, width = calls.typed(address), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, ctypes.c_int())
    if fill.value:
        return calls.fill_colours([calls.handle(address)])[0]
    raw.FPDFPageObj_GetStrokeWidth(path, width)
    channels = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetStrokeColor(path, *channels)
    return tuple(each.value for each in channels) if width.value > _THICKEST_RULE else None


def _is_optional(address: int) -> bool:
    item = calls.handle(address)
    name, length = ctypes.create_string_buffer(len(_OPTIONAL)), ctypes.c_ulong()
    for index in range(calls.count_marks(item)):
        mark = calls.handle(calls.mark_of(item, ctypes.c_ulong(index)))
        calls.name_of_mark(mark, name, ctypes.c_ulong(len(name)), ctypes.byref(length))
        if name.raw == _OPTIONAL:
            return True
    return False
