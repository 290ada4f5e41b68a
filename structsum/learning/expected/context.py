"""Fitting the context network by log loss, on documents that stream past the coordinator."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.expected.optimizer import Optimizer
from structsum.learning.sampling import DataSplit, stream
from structsum.learning.shard import Corpus
from structsum.scoring.expected.context.inputs import INPUTS, inputs_of
from structsum.scoring.expected.context.layers import (
    LAYERS,
    OUTPUTS,
    Tensors,
    backward,
    forward,
    weight_shapes,
)
from structsum.scoring.expected.context.network import ORDERS, ContextNetwork, sigmoid
from structsum.scoring.expected.network import OCCURRENCES
from structsum.scoring.expected.reference import ExpectedReference, occurrences_reached

# The passes and the rate were set on validation data.
PASSES = 3
MOST_DOCUMENTS = 100_000  # in a pass, which bounds the time
MOST_EMBEDDED = 1024  # stems
FEWEST_HOLDERS = 50  # of an embedded stem, among the sampled documents
RATE = 0.003
FINE_RATE = 0.0005  # from another model's weights
WARM_UP = 100  # steps
_REPORTS = 10

log = logging.getLogger(__name__)


def fit_context(
    corpus: Corpus, split: DataSplit, expected: ExpectedReference, init: ContextNetwork | None
) -> ContextNetwork:
    """Fit what the context adds to an expected reference.

    Args:
        corpus: Where the training documents are.
        split: Which they are, and a sample of them.
        expected: With its counts by fold, so that no document sees its own reference in them.
        init: A network to start from. It keeps its stems and its scaling.
    """
    start = init or _untrained(split, expected)
    network = replace(start, weights={name: each.copy() for name, each in start.weights.items()})
    optimizer = Optimizer(network.weights)
    documents = min(split.size, MOST_DOCUMENTS)
    read, total, reported = 0, PASSES * documents, 0
    log.info("learning to read the context, from %d documents", documents)
    for _ in range(PASSES):
        for batch in stream(corpus, split.training, documents):
            for size, gradients in _gradients(network, batch, _inputs(batch, expected)):
                # The rate rises for the first steps, and falls to nothing at the last document.
                share = min(1, (optimizer.steps + 1) / WARM_UP) * max(0, 1 - read / total)
                optimizer.step(gradients, share * (FINE_RATE if init else RATE))
                read += size
            if split.size > split.sample_size and reported < _REPORTS * read // total:
                reported = _REPORTS * read // total
                log.info("the context network is %d%% trained", 100 * read // total)
    return network


def _gradients(
    network: ContextNetwork, batch: Batch, inputs: Tensors
) -> Iterator[tuple[int, Tensors]]:
    """For each graph: its number of documents, and the gradient of its summed log loss."""
    reached = [occurrences_reached(batch, order) for order in range(len(ORDERS))]
    for graph, scaled in network.graphs(batch, inputs):
        values, errors = forward(network.weights, graph, scaled, keeps_all=True), {}
        for level, output, truth in zip(ORDERS, OUTPUTS, reached, strict=True):
            span = graph.spans[level]
            logits = values[output] + inputs[level][:OCCURRENCES, span].T
            errors[output] = np.ascontiguousarray(sigmoid(logits) - truth[span])
        yield graph.size("document"), backward(network.weights, graph, values, errors)


def _inputs(batch: Batch, expected: ExpectedReference) -> Tensors:
    plain = expected.probabilities_without_context(batch)
    return inputs_of(batch, expected.counts.look_up(batch), plain)


def _untrained(split: DataSplit, expected: ExpectedReference) -> ContextNetwork:
    """A network that changes no probability yet."""
    held = np.concatenate([batch.vocabulary.stems for batch in split.sample])
    stems, holders = np.unique(held, return_counts=True)
    commonest = np.argsort(-holders, kind="stable")[:MOST_EMBEDDED]
    stems = np.sort(stems[commonest[holders[commonest] >= FEWEST_HOLDERS]])
    random, weights = np.random.default_rng(split.training.seed), {}
    for name, shape in weight_shapes(len(stems)).items():
        layer, is_matrix, _ = name.partition("_from_")
        weights[name] = np.zeros(shape, np.float32)
        if is_matrix and layer not in OUTPUTS:
            fan_in = shape[0] * len(LAYERS[layer].sources)
            weights[name] += random.normal(0, fan_in**-0.5, shape)
    return ContextNetwork(stems, _scaling(split.sample, expected), weights)


def _scaling(sample: list[Batch], expected: ExpectedReference) -> Tensors:
    moments = {level: np.zeros((3, size, 1)) for level, size in INPUTS.items()}
    for batch in map(Batch.bare, sample):
        for level, inputs in _inputs(batch, expected).items():
            for power, total in enumerate(moments[level]):
                total += (inputs.astype(np.float64) ** power).sum(axis=1, keepdims=True)
    scaling = {}
    for level, (count, *totals) in moments.items():
        mean, square = totals / np.maximum(count, 1)
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        # An input that never varies here is switched off, and a rare one is not blown up.
        scale = (deviation > 1e-3) / np.maximum(deviation, 0.1)
        scaling[level] = np.array([mean, scale], np.float32)
    return scaling
