"""A small network that gives P(the reference holds an n-gram at least k times)."""

import warnings
from typing import NamedTuple

import numpy as np

HIDDEN = 32
STEPS = 4
_RATES = (0.01, 0.003, 0.0005)  # one pass at each
_PENALTY = 30.0
_FEWEST_UPDATES = 400  # in a pass
_BLOCK = 96  # items in one product: too few for BLAS to start threads
_AT_ONCE = 15 * _BLOCK  # they stay in the processor's cache


class Network(NamedTuple):
    """The last column of each layer is its bias."""

    hidden: np.ndarray
    output: np.ndarray

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """By step and item, from inputs by value and item.

        The rounding of a matrix product depends on its shape. So every product here has the same
        shape, and an item gets the same bits in any batch.
        """
        width, count = inputs.shape
        probabilities = np.empty((STEPS, count), np.float32)
        given, hidden, output = (
            np.ones((rows, _AT_ONCE), np.float32) for rows in (width + 1, HIDDEN + 1, STEPS)
        )
        zeros = np.zeros_like(hidden)  # numpy's maximum is four times slower with a scalar
        for start in range(0, count, _AT_ONCE):
            size = min(_AT_ONCE, count - start)
            given[:-1, :size] = inputs[:, start : start + size]
            np.matmul(self.hidden, _blocks(given), out=_blocks(hidden[:-1]))
            np.matmul(
                self.output, _blocks(np.maximum(hidden, zeros, out=hidden)), out=_blocks(output)
            )
            probabilities[:, start : start + size] = (1 / (1 + np.exp(-output.clip(-30, 30))))[
                :, :size
            ]
        return probabilities


def _blocks(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(len(rows), -1, _BLOCK).swapaxes(0, 1)


def fit_network(inputs: np.ndarray, reached: np.ndarray, weights: np.ndarray, seed: int) -> Network:
    """Fit by log loss, to one weighted example a row. `inputs` is overwritten."""
    from sklearn.neural_network import MLPClassifier

    if not len(inputs):  # no training sentence has two words
        return Network(
            np.zeros((HIDDEN, inputs.shape[1] + 1), np.float32),
            np.zeros((STEPS, HIDDEN + 1), np.float32),
        )
    mean = inputs.mean(axis=0, dtype=np.float64)
    inputs -= mean.astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->j", inputs, inputs, dtype=np.float64) / len(inputs))
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-3)
    inputs *= scale.astype(np.float32)
    batch = int(np.clip(len(inputs) // _FEWEST_UPDATES, min(32, len(inputs)), 1024))
    learner = MLPClassifier(
        (HIDDEN,),
        alpha=_PENALTY * batch / len(inputs),
        batch_size=batch,
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(seed),
    )
    with warnings.catch_warnings(action="ignore"):  # it stops when we say, converged or not
        for rate in _RATES:
            learner.set_params(learning_rate_init=rate)
            learner.fit(inputs, reached, sample_weight=weights.astype(np.float32))
    (first, second), (first_bias, second_bias) = learner.coefs_, learner.intercepts_
    hidden = first.T * scale  # standardizing becomes part of the first layer
    return Network(
        np.column_stack([hidden, first_bias - hidden @ mean]).astype(np.float32, order="C"),
        np.column_stack([second.T, second_bias]).astype(np.float32, order="C"),
    )
