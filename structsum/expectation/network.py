"""A small network that gives P(the reference holds an n-gram at least k times)."""

import warnings
from typing import NamedTuple

import numpy as np

from structsum.compiled import vector_kernel

HIDDEN = 32
STEPS = 4
_BLOCK = 256  # items; their inputs stay in the first-level cache


class Network(NamedTuple):
    """The last column of each layer is its bias."""

    hidden: np.ndarray
    output: np.ndarray

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """By step and item, from inputs by value and item.

        A matrix product would be simpler, but its rounding depends on the size of the batch.
        """
        logits = np.empty((len(self.output), inputs.shape[1]), np.float32)
        scratch = np.ones((2, max(self.hidden.shape) + 4, _BLOCK), np.float32)
        _forward(self, inputs, scratch[0], scratch[1], logits)
        np.exp(np.negative(np.maximum(logits, -30, out=logits), out=logits), out=logits)
        return np.reciprocal(np.add(logits, 1, out=logits), out=logits)


def fit_network(inputs: np.ndarray, reached: np.ndarray, seed: int, updates: int = 4000) -> Network:
    """Fit by log loss. `inputs` is by item and value, and is overwritten; `reached` by item and step."""
    from sklearn.neural_network import MLPClassifier

    mean, spread = inputs.mean(axis=0, dtype=np.float64), inputs.std(axis=0, dtype=np.float64)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-3)
    inputs -= mean
    inputs *= scale
    batch = int(np.clip(len(inputs) // 500, 1, 1024))
    epochs = 1
    learner = MLPClassifier(
        (HIDDEN,),
        batch_size=batch,
        max_iter=epochs,
        alpha=ALPHA * batch / len(inputs),
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    with warnings.catch_warnings(action="ignore"):  # it stops when we say, converged or not
        for rate in RATES:
            learner.set_params(learning_rate_init=rate).fit(inputs, reached)
    (first, second), (first_bias, second_bias) = learner.coefs_, learner.intercepts_
    hidden = first.T * scale  # standardizing becomes part of the first layer
    return Network(
        np.column_stack([hidden, first_bias - hidden @ mean]).astype(np.float32, order="C"),
        np.column_stack([second.T, second_bias]).astype(np.float32, order="C"),
    )


ALPHA = 30
RATES = (0.01, 0.003, 0.0005)


@vector_kernel
def _forward(
    network: Network, inputs: np.ndarray, block: np.ndarray, hidden: np.ndarray, out: np.ndarray
) -> None:
    for start in range(0, inputs.shape[1], _BLOCK):
        size = min(_BLOCK, inputs.shape[1] - start)
        for row in range(len(inputs)):
            source, target = inputs[row, start : start + size], block[row]
            for item in range(size):
                target[item] = source[item]
        _layer(network.hidden, block, np.float32(0), hidden)
        _layer(network.output, hidden, np.float32(-np.inf), block)
        for row in range(len(out)):
            source, target = block[row], out[row, start : start + size]
            for item in range(size):
                target[item] = source[item]


@vector_kernel
def _layer(weights: np.ndarray, inputs: np.ndarray, floor: float, out: np.ndarray) -> None:
    """Whole blocks only, so that every item goes through the very same instructions."""
    width = weights.shape[1] - 1
    for unit in range(len(weights)):
        w, total = weights[unit], out[unit]
        for item in range(_BLOCK):
            total[item] = w[width]
        for row in range(0, width - 3, 4):
            a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
            wa, wb, wc, wd = w[row], w[row + 1], w[row + 2], w[row + 3]
            for item in range(_BLOCK):
                total[item] = (
                    total[item] + wa * a[item] + wb * b[item] + wc * c[item] + wd * d[item]
                )
        for row in range(width // 4 * 4, width):
            a, wa = inputs[row], w[row]
            for item in range(_BLOCK):
                total[item] += wa * a[item]
        for item in range(_BLOCK):
            total[item] = max(total[item], floor)
