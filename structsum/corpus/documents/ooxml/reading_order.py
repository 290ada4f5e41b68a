"""Put the shapes of a slide in the order in which they are read, by recursive XY-cut."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_MARGIN = 0.1  # of a box's width and height, by which neighbours may overlap
_AS_WIDE = 0.9  # of the widest gap; the gaps of a grid differ a little


class Box(NamedTuple):
    """Where a shape stands."""

    left: float
    top: float
    right: float
    bottom: float


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """The boxes' positions in that order. Boxes that overlap stay in the order given.

    The boxes are parted at their widest gap, into rows or into columns, and so on within each.

    Example:
        >>> right, left, below = Box(6, 0, 9, 4), Box(0, 1, 3, 4), Box(0, 5, 9, 6)
        >>> reading_order([below, right, left])
        [2, 1, 0]
    """
    order: list[int] = []
    stack = [list(range(len(boxes)))]
    while stack:
        group = stack.pop()
        rows = _gaps({at: (boxes[at].top, boxes[at].bottom) for at in group})
        columns = _gaps({at: (boxes[at].left, boxes[at].right) for at in group})
        members, gaps = max(rows, columns, key=lambda cut: max(cut[1].values(), default=-1))
        if not gaps:
            order += sorted(group)
            continue
        least = _AS_WIDE * max(gaps.values())
        cuts = [0, *(at for at, width in gaps.items() if width >= least), len(members)]
        stack += reversed([members[start:stop] for start, stop in pairwise(cuts)])
    return order


def _gaps(extents: dict[int, tuple[float, float]]) -> tuple[list[int], dict[int, float]]:
    """The boxes in order along one axis and, by place in that order, the gap before a box."""
    members = sorted(extents, key=extents.__getitem__)
    gaps: dict[int, float] = {}
    reach = inner_reach = float("-inf")
    for place, member in enumerate(members):
        start, end = extents[member]
        margin = _MARGIN * (end - start)
        if place and start + margin >= inner_reach:
            gaps[place] = max(start - reach, 0)
        reach, inner_reach = max(reach, end), max(inner_reach, end - margin)
    return members, gaps
