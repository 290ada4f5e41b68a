"""The context network's layers, as a table, and the passes forward and backward through it.

A layer has a row for each item of its level, and is relu(bias + the sum of its sources). In each
round the tokens are pooled by word, by sentence and by document, and then read those pools and
their neighbours, as a dilated convolution does. A model file names its arrays by this table, so
once it is released it is fixed.
"""

from typing import NamedTuple

import numpy as np

from structsum.scoring.expected.context.graph import DISTANCES, Graph
from structsum.scoring.expected.context.inputs import INPUTS
from structsum.scoring.expected.context.products import (
    Links,
    add_linked,
    add_product,
    add_product_by_document,
    add_rounded_rows,
)
from structsum.scoring.expected.network import OCCURRENCES

WIDTH = 48
OUTPUTS = ("word_output", "pair_output")  # what is added to the logits; they have no relu
_CEILING = 1e4  # of a unit. Training stays far below it; a damaged file cannot overflow

Tensors = dict[str, np.ndarray]  # by name; float32, but for gradients in fixed point


class Source(NamedTuple):
    """What a layer reads: another's rows, moved along links and multiplied by weights."""

    layer: str  # or a level's inputs, or the embeddings
    links: str | None = None  # None within one level
    is_weighted: bool = True  # or else it is added as it is

    @property
    def pools(self) -> bool:
        """Whether its links leave fewer rows, so that it is cheaper to multiply after them."""
        return bool(self.links and self.links.endswith("mean"))


class Layer(NamedTuple):
    level: str
    sources: tuple[Source, ...]
    width: int = WIDTH


def _level_of(layer: str) -> str:
    return layer.partition("_")[0]


def _table() -> dict[str, Layer]:
    layers: dict[str, Layer] = {}

    def add(name: str, *sources: Source, width: int = WIDTH) -> str:
        layers[name] = Layer(_level_of(name), sources, width)
        return name

    def kept(layer: str) -> Source:
        return Source(layer, is_weighted=False)

    def around(layer: str, distance: int) -> list[Source]:
        return [Source(layer, f"{layers[layer].level} {step:+}") for step in (-distance, distance)]

    word = add("word_0", Source("word"), Source("embeddings", "embedding", is_weighted=False))
    sentence = add("sentence_0", Source("sentence"))
    token = add(
        "token_0",
        Source("token"),
        Source(word, "its word"),
        Source("pair", "its pair"),
        Source("pair", "ending pair"),
        Source(sentence, "its sentence"),
    )
    for number, distance in enumerate(DISTANCES, 1):
        word = add(f"word_{number}", kept(word), Source(token, "word mean"))
        pooled = add(f"sentence_{number}_pooled", kept(sentence), Source(token, "sentence mean"))
        document = add(f"document_{number}", Source(pooled, "document mean"))
        sentence = add(
            f"sentence_{number}",
            kept(pooled),
            Source(pooled),
            *around(pooled, distance),
            Source(document, "its document"),
        )
        token = add(
            f"token_{number}",
            kept(token),
            Source(token),
            *around(token, distance),
            Source(word, "its word"),
            Source(sentence, "its sentence"),
        )
    word = add("word_last", Source(word), Source(token, "word mean"))
    add("word_output", Source(word), width=OCCURRENCES)
    token = add("token_last", Source(token), Source(token, "token +1"))
    pair = add("pair_last", Source("pair"), Source(token, "pair mean", is_weighted=False))
    add("pair_output", Source(pair), width=OCCURRENCES)
    return layers


LAYERS = _table()


def weight_shapes(embeddings: int) -> dict[str, tuple[int, ...]]:
    """The shape of every array of weights, in a network that embeds this many words."""
    shapes: dict[str, tuple[int, ...]] = {"embeddings": (embeddings + 1, WIDTH)}
    for name, layer in LAYERS.items():
        shapes[f"{name}_bias"] = (layer.width,)
        for place, source in enumerate(layer.sources):
            if source.is_weighted:
                shapes[f"{name}_from_{place}"] = (INPUTS.get(source.layer, WIDTH), layer.width)
    return shapes


def forward(weights: Tensors, graph: Graph, inputs: Tensors, keeps_all: bool = False) -> Tensors:
    """(items, width) for each of OUTPUTS, from (items, INPUTS[level]) for each level.

    With `keeps_all` the result has every layer, as `backward` needs.
    """
    values = inputs | {"embeddings": weights["embeddings"]}
    for name, layer in LAYERS.items():
        out = values[name] = np.empty((graph.size(layer.level), layer.width), np.float32)
        out[:] = weights[f"{name}_bias"]
        for place, source in enumerate(layer.sources):
            rows, links = values[source.layer], graph.links[source.links] if source.links else None
            if links and source.pools:
                rows, links = _moved(rows, links, len(out)), None
            _add(rows, weights.get(f"{name}_from_{place}"), links, out)
        if name not in OUTPUTS:
            out.clip(0, _CEILING, out=out)
        if not keeps_all:  # a book is one graph, and would need gigabytes
            values = {key: rows for key, rows in values.items() if _LAST_READER.get(key) != name}
    return values


_LAST_READER = {source.layer: name for name, layer in LAYERS.items() for source in layer.sources}


def backward(
    weights: Tensors, graph: Graph, values: Tensors, d_outputs: Tensors, d_weights: Tensors
) -> None:
    """Add a loss's gradient to `d_weights`. A document adds the same bits in any graph.

    Args:
        weights: Those that `forward` had.
        graph: The documents.
        values: Every layer, from `forward`.
        d_outputs: (items, width) the loss's gradient by each of OUTPUTS.
        d_weights: float64 in fixed point, of the shapes of `weights`.
    """
    d_values = dict(d_outputs)
    for name, layer in reversed(LAYERS.items()):
        d_sum = d_values.pop(name)
        if name not in OUTPUTS:
            d_sum *= values[name] > 0
        ones, d_bias = np.ones((len(d_sum), 1), np.float32), d_weights[f"{name}_bias"][None]
        add_product_by_document(ones, d_sum, graph.offsets[layer.level], d_bias)
        for place, source in enumerate(layer.sources):
            key, rows = f"{name}_from_{place}", values[source.layer]
            if source.layer == "embeddings":  # its rows belong to no one document
                add_rounded_rows(d_sum, graph.links["embedding"].sources, d_weights["embeddings"])
                continue
            back = graph.links[source.links].transposed() if source.links else None
            d_rows, level = d_sum, layer.level
            if back and source.pools:
                rows = _moved(rows, back.transposed(), len(d_sum))
            elif back:
                d_rows, level, back = _moved(d_sum, back, len(rows)), _level_of(source.layer), None
            if source.is_weighted:
                add_product_by_document(rows, d_rows, graph.offsets[level], d_weights[key])
            if source.layer not in INPUTS:
                if source.layer not in d_values:
                    d_values[source.layer] = np.zeros_like(values[source.layer])
                matrix = weights[key].T.copy() if source.is_weighted else None
                _add(d_rows, matrix, back, d_values[source.layer])


def _add(rows: np.ndarray, matrix: np.ndarray | None, links: Links | None, out: np.ndarray) -> None:
    """`out += links @ rows @ matrix`, where None stands for the identity."""
    if links is None and matrix is None:
        out += rows
    elif links is None and matrix is not None:
        add_product(rows, matrix, out)
    elif links is not None:
        if matrix is not None:
            given, rows = rows, np.zeros((len(rows), out.shape[1]), np.float32)
            add_product(given, matrix, rows)
        add_linked(rows, links, out)


def _moved(rows: np.ndarray, links: Links, size: int) -> np.ndarray:
    out = np.zeros((size, rows.shape[1]), np.float32)
    add_linked(rows, links, out)
    return out
