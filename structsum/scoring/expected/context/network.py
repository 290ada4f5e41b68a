"""A trained context network: a residual on the logits of the expected reference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from structsum.features.batch import Batch
from structsum.scoring.expected.context.graph import Graph, graphs_of
from structsum.scoring.expected.context.layers import OUTPUTS, Tensors, forward
from structsum.scoring.expected.network import OCCURRENCES

ORDERS = ("word", "pair")  # the levels of OUTPUTS


@dataclass(frozen=True)
class ContextNetwork:
    """Its weights, and what turns a batch into its inputs."""

    stems: np.ndarray  # (embedded,) ascending hashes; stem i has row i + 1, and any other row 0
    scaling: Tensors  # by level, (2, inputs, 1): each input's mean, and 1 over its deviation
    weights: Tensors  # of the shapes that `weight_shapes` gives

    def corrected(self, batch: Batch, inputs: Tensors) -> tuple[np.ndarray, np.ndarray]:
        """(OCCURRENCES, n-grams) probabilities for unigrams and bigrams, from `inputs_of`."""
        words, pairs = logits = [inputs[level][:OCCURRENCES].copy() for level in ORDERS]
        for graph, scaled in self.graphs(batch, inputs):
            values = forward(self.weights, graph, scaled)
            for level, output, each in zip(ORDERS, OUTPUTS, logits, strict=True):
                each[:, graph.spans[level]] += values[output].T
        return sigmoid(words), sigmoid(pairs)

    def graphs(self, batch: Batch, inputs: Tensors) -> Iterator[tuple[Graph, Tensors]]:
        """The batch's graphs, each with its standardized inputs of the shape (items, inputs)."""
        for graph in graphs_of(batch, self._embedding_rows(batch.vocabulary.stems)):
            scaled = {
                level: ((inputs[level][:, graph.spans[level]] - mean) * scale).T.copy()
                for level, (mean, scale) in self.scaling.items()
            }
            yield graph, scaled

    def _embedding_rows(self, stems: np.ndarray) -> np.ndarray:
        rows = np.searchsorted(self.stems, stems, "right")
        return rows * (np.append(0, self.stems).take(rows) == stems)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))
