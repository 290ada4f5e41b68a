"""The functions of PDFium that are called for each character or object, made cheap to call.

pypdfium2's bindings convert every argument and release the interpreter's lock, which takes three
times as long as these functions do. Here nothing is converted: pass a Python int for an index,
and a `handle` or a `byref` for a pointer. A pointer comes back as its address, or None.
"""

import ctypes
import struct
from collections.abc import Callable, Sequence
from itertools import repeat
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
matrix_at = _unchecked(raw.FPDFText_GetMatrix)
origin_at = _unchecked(raw.FPDFText_GetCharOrigin)
is_generated_at = _unchecked(raw.FPDFText_IsGenerated)
is_unmapped_at = _unchecked(raw.FPDFText_HasUnicodeMapError)
_loose_box_at = _unchecked(raw.FPDFText_GetLooseCharBox)
page_object = _unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
form_object = _unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
type_of = _unchecked(raw.FPDFPageObj_GetType)
bounds_of = _unchecked(raw.FPDFPageObj_GetBounds)
_fill_of = _unchecked(raw.FPDFPageObj_GetFillColor)
font_of = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
render_mode_of = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
count_marks = _unchecked(raw.FPDFPageObj_CountMarks)
mark_of = _unchecked(raw.FPDFPageObj_GetMark, ctypes.c_void_p)
name_of_mark = _unchecked(raw.FPDFPageObjMark_GetName)
clip_of = _unchecked(raw.FPDFPageObj_GetClipPath, ctypes.c_void_p)
count_paths = _unchecked(raw.FPDFClipPath_CountPaths)

handle = ctypes.c_void_p.from_param  # an address, as an argument
_slots: list[Any] = []  # a pointer to each box of the buffer
_buffer = (ctypes.c_float * 0)()
_channels = ctypes.create_string_buffer(16)
_to_channels = [ctypes.byref(_channels, 4 * channel) for channel in range(4)]
_unpack_colour = struct.Struct("4I").unpack


def handle_of(pointer: Any) -> Any:
    """One of pypdfium2's pointers, as an argument of the functions here."""
    return handle(ctypes.addressof(pointer.contents))


def typed(address: int, kind: Any = raw.FPDF_PAGEOBJECT) -> Any:
    """An address, as an argument of pypdfium2's own functions."""
    return ctypes.cast(address, kind)


def fill_colour(item: Any) -> Colour:
    """The colour that an object is filled with, which is black until the page says otherwise."""
    return _unpack_colour(_channels) if _fill_of(item, *_to_channels) else BLACK


def loose_boxes(text_page: Any, indices: Sequence[int]) -> np.ndarray:
    """(4, indices) the left, bottom, right and top of the room that each character takes."""
    global _buffer
    if len(indices) > len(_slots):
        _buffer = (ctypes.c_float * (8 * len(indices)))()
        _slots[:] = [ctypes.byref(_buffer, 16 * at) for at in range(2 * len(indices))]
    sum(map(_loose_box_at, repeat(text_page), indices, _slots))
    boxes = np.frombuffer(memoryview(_buffer), np.float32, 4 * len(indices)).reshape(-1, 4)
    return boxes.T[[0, 3, 2, 1]].astype(float)
