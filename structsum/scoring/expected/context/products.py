"""The two products that the context network is made of: by a dense matrix, and by a sparse one.

Each adds up a row in one fixed order. BLAS rounds a row differently by its place in the batch.

A gradient is a sum over documents, so it is kept in fixed point: each document's part is rounded to
a multiple of 1 / _ONE. float64 adds such numbers exactly, and therefore in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from structsum.kernels.compiled import inner, kernel

intrinsic: Any = extending.intrinsic  # its annotations count the typing context as an argument

_TILE_ROWS, _TILE_COLUMNS = 6, 16  # a tile of sums fills 12 of AVX2's 16 registers
_ONE = 2.0**20  # sums are exact up to 2**33, far above any gradient of a step


class Links(NamedTuple):
    """A sparse matrix, as arrays of the shape (links,). A link with an end at -1 is absent."""

    sources: np.ndarray  # int32
    targets: np.ndarray  # int32
    weights: np.ndarray  # float32

    def transposed(self) -> "Links":
        return Links(self.targets, self.sources, self.weights)


def add_linked(rows: np.ndarray, links: Links, out: np.ndarray) -> None:
    """Add to each link's target in `out` its weight times its source in `rows`.

    Both are C-contiguous arrays of float32, and their width is a multiple of 16.
    """
    _add_linked(rows, *links, out)


def add_product(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """`out += rows @ weights`, in float32. All but `rows` must be C-contiguous."""
    inputs, columns = weights.shape
    if spare := -columns % _TILE_COLUMNS:
        padded = np.hstack([weights, np.zeros((inputs, spare), np.float32)])
        sums = np.zeros((len(out), columns + spare), np.float32)
        _add_product(rows, padded, sums)
        out += sums[:, :columns]
    else:
        _add_product(rows, weights, out)


def add_product_by_document(
    rows: np.ndarray, d_rows: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    """`out += rows.T @ d_rows`, in fixed point. All arrays must be C-contiguous.

    Args:
        rows: (items, inputs) float32.
        d_rows: (items, columns) float32.
        offsets: (documents + 1,) int64, into the items.
        out: (inputs, columns) float64.
    """
    if spare := -d_rows.shape[1] % _TILE_COLUMNS:
        d_rows = np.hstack([d_rows, np.zeros((len(d_rows), spare), np.float32)])
    sums = np.zeros((len(out), d_rows.shape[1]), np.float32)
    _add_product_by_document(rows, d_rows, offsets, sums, out)


@kernel
def add_rounded_rows(rows: np.ndarray, targets: np.ndarray, out: np.ndarray) -> None:
    """Add row i to `out[targets[i]]`, in fixed point."""
    for row in range(len(rows)):
        _add_rounded(rows[row], out[targets[row]])


@kernel
def _add_product_by_document(
    rows: np.ndarray, d_rows: np.ndarray, offsets: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    for document in range(len(offsets) - 1):
        start, stop = offsets[document], offsets[document + 1]
        own, d_own = rows[start:stop].T, d_rows[start:stop]
        for row in range(0, len(sums), _TILE_ROWS):
            for column in range(0, sums.shape[1], _TILE_COLUMNS):
                _add_tile(own, d_own, sums, row, column)
        for row in range(len(sums)):
            _add_rounded(sums[row], out[row])
            for column in range(sums.shape[1]):
                sums[row, column] = 0


@inner
def _add_rounded(values: np.ndarray, out: np.ndarray) -> None:
    for column in range(len(out)):
        out[column] += np.rint(values[column] * _ONE) / _ONE


@kernel
def _add_linked(
    rows: np.ndarray, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for link in range(len(weights)):
        source, target, weight = sources[link], targets[link], weights[link]
        if source >= 0 and target >= 0:
            for column in range(0, out.shape[1], _TILE_COLUMNS):
                _add_scaled(rows[source, column:], weight, out[target, column:])


@kernel
def _add_product(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for row in range(0, len(rows), _TILE_ROWS):
        for column in range(0, out.shape[1], _TILE_COLUMNS):
            _add_tile(rows, weights, out, row, column)


# numba vectorizes only long loops, and keeps their sums in memory. These two steps are therefore
# written with LLVM's vectors, which it fits to whatever registers the processor has.
_VECTOR = ir.VectorType(ir.FloatType(), _TILE_COLUMNS)


@intrinsic
def _add_scaled(typing: Any, source: Any, weight: Any, target: Any) -> Any:
    """`target[:_TILE_COLUMNS] += weight * source[:_TILE_COLUMNS]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = (
            context.make_array(signature.args[place])(context, builder, arguments[place]).data
            for place in (0, 2)
        )
        total = _multiply_add(builder, arguments[1], _load(builder, source), _load(builder, target))
        _store(builder, total, target)

    return types.void(source, weight, target), generate


@intrinsic
def _add_tile(typing: Any, rows: Any, weights: Any, out: Any, row: Any, column: Any) -> Any:
    """`add_product` for the tile of `out` whose corner is at this row and column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, weights, out = (
            (kind, context.make_array(kind)(context, builder, array))
            for kind, array in zip(signature.args[:3], arguments, strict=False)
        )
        row, column = arguments[3:]

        def address(array: Any, row: Any, column: Any) -> Any:
            kind, value = array
            return cgutils.get_item_pointer(context, builder, kind, value, [row, column])

        # A tile that overhangs the end repeats the last row, and stores the same sums again.
        height, inputs = cgutils.unpack_tuple(builder, rows[1].shape)
        last = builder.sub(height, height.type(1))
        tile = [builder.add(row, row.type(step)) for step in range(_TILE_ROWS)]
        tile = [builder.select(builder.icmp_signed("<", each, last), each, last) for each in tile]
        places = [address(out, each, column) for each in tile]
        sums = [cgutils.alloca_once_value(builder, _load(builder, place)) for place in places]
        with cgutils.for_range(builder, inputs) as loop:
            vector = _load(builder, address(weights, loop.index, column))
            for each, total in zip(tile, sums, strict=True):
                number = builder.load(address(rows, each, loop.index))
                builder.store(_multiply_add(builder, number, vector, builder.load(total)), total)
        for place, total in zip(places, sums, strict=True):
            _store(builder, builder.load(total), place)

    return types.void(rows, weights, out, types.intp, types.intp), generate


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)


def _store(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, _VECTOR.as_pointer()), align=4)


def _multiply_add(builder: Any, number: Any, vector: Any, total: Any) -> Any:
    """`number * vector + total`, in one instruction where the processor has it."""
    index = ir.IntType(32)
    first = builder.insert_element(_VECTOR(None), number, index(0))
    repeated = builder.shuffle_vector(first, first, ir.VectorType(index, _TILE_COLUMNS)(None))
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_VECTOR, [_VECTOR] * 3), f"llvm.fmuladd.v{_TILE_COLUMNS}f32"
    )
    return builder.call(function, [repeated, vector, total])
