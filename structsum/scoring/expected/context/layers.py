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
from structsum.scoring.expected.context.products import Links, add_linked, add_product
from structsum.scoring.expected.network import OCCURRENCES

WIDTH = 48
OUTPUTS = ("word_output", "pair_output")  # what is added to the logits; they have no relu
_CEILING = 1e4  # of a unit. Training stays far below it; a damaged file cannot overflow

Tensors = dict[str, np.ndarray]  # float32, by name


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


def _table() -> dict[str, Layer]:
    layers: dict[str, Layer] = {}

    def add(name: str, *sources: Source, width: int = WIDTH) -> str:
        layers[name] = Layer(name.partition("_")[0], sources, width)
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


def backward(weights: Tensors, graph: Graph, values: Tensors, by_output: Tensors) -> Tensors:
    """A loss's gradient by each array of weights, from its gradient by each of OUTPUTS."""
    by_value, by_weight = dict(by_output), {}
    for name, layer in reversed(LAYERS.items()):
        by_sum = by_value.pop(name)
        if name not in OUTPUTS:
            by_sum *= values[name] > 0
        by_weight[f"{name}_bias"] = np.ones(len(by_sum), np.float32) @ by_sum
        for place, source in enumerate(layer.sources):
            key, rows, gradient = f"{name}_from_{place}", values[source.layer], by_sum
            back = graph.links[source.links].transposed() if source.links else None
            if back and source.pools:
                rows = _moved(rows, back.transposed(), len(by_sum))
            elif back:
                gradient, back = _moved(by_sum, back, len(rows)), None
            if source.is_weighted:
                by_weight[key] = np.zeros_like(weights[key])
                add_product(rows.T, gradient, by_weight[key])
            if source.layer not in INPUTS:
                if source.layer not in by_value:
                    by_value[source.layer] = np.zeros_like(values[source.layer])
                matrix = weights[key].T.copy() if source.is_weighted else None
                _add(gradient, matrix, back, by_value[source.layer])
    return by_weight | by_value  # only the embeddings are left in it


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
