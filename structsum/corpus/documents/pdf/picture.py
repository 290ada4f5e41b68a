"""Render a part of a page, and look at its pixels."""

from collections.abc import Iterable, Iterator
from math import ceil, floor
from operator import sub

import pypdfium2 as pdfium
from pypdfium2 import raw

from structsum.corpus.documents.pdf.calls import Box

FAINTEST = 12  # of 255: a smaller difference of colour cannot be seen

_PIXELS_PER_POINT = 2
_MOST_PIXELS = 2400  # along a picture's longer side


def difference(one: Iterable[int], other: Iterable[int]) -> int:
    """The largest difference between the channels of two colours, or of two rows of pixels."""
    return max(map(abs, map(sub, one, other)), default=0)


class Picture:
    """A part of a page as it is shown, but not turned.

    Args:
        page: The page.
        whole: Its own box.
        boxes: What the picture must take in.
    """

    def __init__(self, page: pdfium.PdfPage, whole: Box, boxes: list[Box]) -> None:
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        self._left, self._top = max(whole[0], min(lefts) - 1), min(whole[3], max(tops) + 1)
        width = max(1, min(whole[2], max(rights) + 1) - self._left)
        height = max(1, self._top - max(whole[1], min(bottoms) - 1))
        self._scale = scale = min(_PIXELS_PER_POINT, _MOST_PIXELS / max(width, height))
        self._width, self._height = ceil(width * scale), ceil(height * scale)
        self._bitmap = pdfium.PdfBitmap.new_native(self._width, self._height, raw.FPDFBitmap_BGR)
        self._bitmap.fill_rect((255, 255, 255, 255), 0, 0, self._width, self._height)
        place = (
            whole[0] - self._left,
            self._top - whole[3],
            whole[2] - whole[0],
            whole[3] - whole[1],
        )
        x, y, *size = (round(length * scale) for length in place)
        self._left, self._top = whole[0] - x / scale, whole[3] + y / scale
        raw.FPDF_RenderPageBitmap(
            self._bitmap, page, x, y, *size, -page.get_rotation() // 90 % 4, 0
        )
        self._pixels = memoryview(self._bitmap.buffer).cast("B")

    def is_same(self, other: "Picture", box: Box) -> bool:
        """Whether another picture of the same part looks the same within a box."""
        rows = zip(self._rows(box), other._rows(box), strict=True)
        return all(one == two or difference(one, two) < FAINTEST for one, two in rows)

    def is_blank(self, box: Box) -> bool:
        """Whether a box is all of one colour."""
        pixels = b"".join(self._rows(box))
        channels = (pixels[channel::3] for channel in range(3))
        return not pixels or all(max(each) - min(each) < FAINTEST for each in channels)

    def _rows(self, box: Box) -> Iterator[bytes]:
        left, right = self._span(box[0] - self._left, box[2] - self._left, self._width)
        top, bottom = self._span(self._top - box[3], self._top - box[1], self._height)
        stride = self._bitmap.stride
        for start in range(top * stride, bottom * stride, stride):
            yield bytes(self._pixels[start + 3 * left : start + 3 * right])

    def _span(self, low: float, high: float, limit: int) -> tuple[int, int]:
        """The pixels that lie wholly between two places, or if they are few, those that touch."""
        start, stop = ceil(low * self._scale), floor(high * self._scale)
        if stop - start < 3:
            start, stop = start - 1, stop + 1
        return min(max(start, 0), limit), min(max(stop, 0), limit)
