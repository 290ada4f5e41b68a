"""The context network's log loss, whose gradient each worker computes for its own documents."""

from dataclasses import dataclass

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.expected.optimizer import Layout
from structsum.scoring.expected.context.inputs import inputs_of
from structsum.scoring.expected.context.layers import OUTPUTS, Tensors, backward, forward
from structsum.scoring.expected.context.network import ORDERS, ContextNetwork, sigmoid
from structsum.scoring.expected.network import OCCURRENCES
from structsum.scoring.expected.reference import ExpectedReference, occurrences_reached


@dataclass(frozen=True)
class ContextLoss:
    """What workers are sent once, before the first step.

    It keeps nothing of a document between passes. Its inputs are six times its size, and take
    under a tenth of the time.
    """

    expected: ExpectedReference  # with its counts by fold
    network: ContextNetwork  # for its stems and its scaling
    layout: Layout

    def gradient(self, batch: Batch, weights: np.ndarray) -> np.ndarray:
        """(weights,) of the documents' summed log loss, as float64 in fixed point."""
        gradient = np.zeros(len(weights))
        arrays, d_weights = self.layout.views(weights), self.layout.views(gradient)
        inputs = context_inputs(batch, self.expected)
        reached = [occurrences_reached(batch, order) for order in range(len(ORDERS))]
        for graph, scaled in self.network.graphs(batch, inputs):
            values, d_outputs = forward(arrays, graph, scaled, keeps_all=True), {}
            for level, output, truth in zip(ORDERS, OUTPUTS, reached, strict=True):
                span = graph.spans[level]
                logits = values[output] + inputs[level][:OCCURRENCES, span].T
                d_outputs[output] = np.ascontiguousarray(sigmoid(logits) - truth[span])
            backward(arrays, graph, values, d_outputs, d_weights)
        return gradient


def context_inputs(batch: Batch, expected: ExpectedReference) -> Tensors:
    """(inputs, items) for each level, before they are standardized."""
    plain = expected.probabilities_without_context(batch)
    return inputs_of(batch, expected.counts.look_up(batch), plain)
