"""The functions of PDFium that are called for each character or object, made cheap to call.

pypdfium2's bindings convert every argument and release the interpreter's lock, which takes three
times as long as these functions do. Here nothing is converted: pass a Python int for an index,
and a `handle` or a `byref` for a pointer. A pointer comes back as its address, or None.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

Box = tuple[float, float, float, float]  # left, bottom, right, top
Colour = tuple[int, ...]  # red, green, blue and opacity, from 0 to 255

BLACK = (0, 0, 0, 255)


def _unchecked(function: Any, result: type = ctypes.c_int) -> Callable[..., Any]:
    address: Any = ctypes.cast(function, ctypes.c_void_p).value
    call: Any = ctypes.PYFUNCTYPE(result)(address)
    call.argtypes = None
    return call


unicode_at = _unchecked(raw.FPDFText_GetUnicode)
object_at = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
font_size_at = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
is_generated_at = _unchecked(raw.FPDFText_IsGenerated)
is_unmapped_at = _unchecked(raw.FPDFText_HasUnicodeMapError)
page_object = _unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
form_object = _unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
type_of = _unchecked(raw.FPDFPageObj_GetType)
font_of = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
render_mode_of = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
count_marks = _unchecked(raw.FPDFPageObj_CountMarks)
mark_of = _unchecked(raw.FPDFPageObj_GetMark, ctypes.c_void_p)
name_of_mark = _unchecked(raw.FPDFPageObjMark_GetName)
clip_of = _unchecked(raw.FPDFPageObj_GetClipPath, ctypes.c_void_p)
count_paths = _unchecked(raw.FPDFClipPath_CountPaths)
_matrix_at = _unchecked(raw.FPDFText_GetMatrix)
_origin_at = _unchecked(raw.FPDFText_GetCharOrigin)
_loose_box_at = _unchecked(raw.FPDFText_GetLooseCharBox)
_bounds_of = _unchecked(raw.FPDFPageObj_GetBounds)
_fill_of = _unchecked(raw.FPDFPageObj_GetFillColor)

handle = ctypes.c_void_p.from_param  # an address, as an argument


class _Results:
    """Memory for what many calls write, with its pointers, which cost as much as a call to make.

    Args:
        dtype: Of each value.
        width: How many values a call writes.
        pointers: How many pointers it takes for them: one to a structure, or one to each.
    """

    def __init__(self, dtype: type, width: int, pointers: int) -> None:
        self._values: np.ndarray = np.zeros((0, width), dtype)
        self._pointers: list[list[Any]] = [[] for _ in range(pointers)]

    def of(self, call: Callable[..., int], count: int, *arguments: Iterable[Any]) -> np.ndarray:
        """(count, width) what `count` calls write, with zeros for a call that fails."""
        if count > len(self._values):
            self._values = np.zeros((2 * count, self._values.shape[1]), self._values.dtype)
            start, (row, column) = self._values.ctypes.data, self._values.strides
            rows = range(start, start + self._values.nbytes, row)
            for at in range(len(self._pointers)):
                self._pointers[at] = [handle(each + at * column) for each in rows]
        self._values[:count] = 0
        sum(islice(map(call, *arguments, *self._pointers), count))
        return self._values[:count].copy()


_boxes, _matrices = _Results(np.float32, 4, 1), _Results(np.float32, 6, 1)
_origins, _bounds = _Results(np.float64, 2, 2), _Results(np.float32, 4, 4)
_colours = _Results(np.uint32, 4, 4)


def handle_of(pointer: Any) -> Any:
    """One of pypdfium2's pointers, as an argument of the functions here."""
    return handle(ctypes.addressof(pointer.contents))


def typed(address: int, kind: Any = raw.FPDF_PAGEOBJECT) -> Any:
    """An address, as an argument of pypdfium2's own functions."""
    return ctypes.cast(address, kind)


def loose_boxes(text_page: Any, indices: Sequence[int]) -> np.ndarray:
    """(4, indices) the left, bottom, right and top of the room that each character takes."""
    boxes = _boxes.of(_loose_box_at, len(indices), repeat(text_page), indices)
    return boxes.T[[0, 3, 2, 1]].astype(float)


def matrices(text_page: Any, indices: Sequence[int]) -> np.ndarray:
    """(6, indices) the matrix that scales, turns and places each character."""
    return _matrices.of(_matrix_at, len(indices), repeat(text_page), indices).T.astype(float)


def origins(text_page: Any, indices: Sequence[int]) -> np.ndarray:
    """(2, indices) where each character starts on its baseline."""
    return _origins.of(_origin_at, len(indices), repeat(text_page), indices).T


def bounds(items: Sequence[Any]) -> np.ndarray:
    """(items, 4) the box of each object."""
    return _bounds.of(_bounds_of, len(items), items).astype(float)


def fill_colours(items: Sequence[Any]) -> list[Colour]:
    """The colour that each object is filled with."""
    return list(map(tuple, _colours.of(_fill_of, len(items), items).tolist()))
