"""A small network that gives P(the reference holds an n-gram at least k times)."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from structsum.core.compiled import fused_kernel

HIDDEN = 32
OCCURRENCES = 4  # the highest k; a fifth occurrence earns nothing
_RATES = (0.01, 0.003, 0.0005)  # one pass at each
_PENALTY = 30.0
_FINE_RATES = (0.003, 0.001, 0.0003)  # from another model's weights
_FEWEST_UPDATES = 400  # in a pass
_BLOCK = 160  # items; their inputs stay in the first-level cache


class Network(NamedTuple):
    """The last column of each layer is its bias."""

    hidden: np.ndarray  # (HIDDEN, inputs + 1)
    output: np.ndarray  # (OCCURRENCES, HIDDEN + 1)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(OCCURRENCES, n-grams), from inputs of the shape (inputs, n-grams).

        BLAS would be simpler, but it rounds an item differently by its place in the batch.
        """
        logits = np.empty((OCCURRENCES, inputs.shape[1]), np.float32)
        hidden, output = map(_in_fours, self)
        # Rows that nothing is written to stay 1: the first is the bias's input.
        rows = (hidden.shape[1], output.shape[1], OCCURRENCES)
        _forward(
            hidden, output, inputs, tuple(np.ones((n, _BLOCK), np.float32) for n in rows), logits
        )
        odds_against = np.exp(logits.clip(-30, 30, out=logits) * -1, out=logits)
        return 1 / (1 + odds_against)

    def towards(self, other: "Network", share: float) -> "Network":
        """The network that lies this share of the way to one that was fine-tuned from it."""
        return Network(*(a + np.float32(share) * (b - a) for a, b in zip(self, other, strict=True)))


def _in_fours(layer: np.ndarray) -> np.ndarray:
    """The layer, with zeros for as many more inputs as `_layer` needs."""
    return np.hstack([layer, np.zeros((len(layer), -layer.shape[1] % 4), np.float32)])


def fit_network(
    inputs: np.ndarray,
    reached: np.ndarray,
    weights: np.ndarray,
    seed: int,
    init: Network | None = None,
) -> Network:
    """Fit a network by log loss.

    Args:
        inputs: (examples, inputs). It is overwritten.
        reached: (examples, OCCURRENCES) whether the reference holds the n-gram at least k times.
        weights: (examples,) how many n-grams each stands for.
        seed: Of the first weights and the order of the examples.
        init: A network to start from.
    """
    from sklearn.neural_network import MLPClassifier

    if not len(inputs):  # no training sentence has two words
        return init or Network(
            np.zeros((HIDDEN, inputs.shape[1] + 1), np.float32),
            np.zeros((OCCURRENCES, HIDDEN + 1), np.float32),
        )
    mean = inputs.mean(axis=0, dtype=np.float64)
    inputs -= mean.astype(np.float32)
    spread = np.sqrt(np.einsum("ij,ij->j", inputs, inputs, dtype=np.float64) / len(inputs))
    # An input that never varies here gets no weight, or keeps that of `init`.
    scale = np.divide(1, spread, out=np.full_like(spread, bool(init)), where=spread > 1e-3)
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
    if init:
        with _interruptible():  # one step, so that it has weights to replace
            learner.fit(inputs[:batch], reached[:batch])
        hidden, output = init.hidden[:, :-1], init.output[:, :-1]
        learner.coefs_ = [(hidden / scale).T.astype(np.float32), output.T.copy()]
        bias = (init.hidden[:, -1] + hidden @ mean).astype(np.float32)
        learner.intercepts_ = [bias, init.output[:, -1].copy()]
    for rate in _FINE_RATES if init else _RATES:
        learner.set_params(learning_rate_init=rate)
        with _interruptible():
            learner.fit(inputs, reached, sample_weight=weights.astype(np.float32))
    (first, second), (first_bias, second_bias) = learner.coefs_, learner.intercepts_
    hidden = first.T * scale  # standardizing becomes part of the first layer
    return Network(
        np.column_stack([hidden, first_bias - hidden @ mean]).astype(np.float32, order="C"),
        np.column_stack([second.T, second_bias]).astype(np.float32, order="C"),
    )


@contextmanager
def _interruptible() -> Iterator[None]:
    """scikit-learn answers Ctrl-C with a warning and a half-fitted network. Raise it again."""
    with warnings.catch_warnings(action="ignore"):  # it stops when we say, converged or not
        warnings.filterwarnings("error", "Training interrupted", UserWarning)
        try:
            yield
        except UserWarning:
            raise KeyboardInterrupt from None


@fused_kernel
def _forward(
    hidden: np.ndarray, output: np.ndarray, inputs: np.ndarray, blocks: tuple, out: np.ndarray
) -> None:
    given, units, logits = blocks
    for start in range(0, inputs.shape[1], _BLOCK):
        size = min(_BLOCK, inputs.shape[1] - start)
        for row in range(len(inputs)):
            source, target = inputs[row, start:], given[row]
            for item in range(size):
                target[item] = source[item]
        _layer(hidden, given, np.float32(0), units)
        _layer(output, units, np.float32(-np.inf), logits)
        for row in range(len(out)):
            source, target = logits[row], out[row, start:]
            for item in range(size):
                target[item] = source[item]


@fused_kernel
def _layer(weights: np.ndarray, inputs: np.ndarray, floor: np.float32, out: np.ndarray) -> None:
    """Whole blocks only, so that every item meets the very same instructions."""
    for unit in range(0, len(weights), 2):  # two units by four inputs fill the registers
        one, other = out[unit], out[unit + 1]
        for item in range(_BLOCK):
            one[item] = other[item] = 0
        for row in range(0, weights.shape[1], 4):
            u, v = weights[unit, row:], weights[unit + 1, row:]
            u0, u1, u2, u3, v0, v1, v2, v3 = u[0], u[1], u[2], u[3], v[0], v[1], v[2], v[3]
            x0, x1, x2, x3 = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
            for item in range(_BLOCK):
                a, b, c, d = x0[item], x1[item], x2[item], x3[item]
                one[item] = one[item] + u0 * a + u1 * b + u2 * c + u3 * d
                other[item] = other[item] + v0 * a + v1 * b + v2 * c + v3 * d
        for item in range(_BLOCK):
            one[item], other[item] = max(one[item], floor), max(other[item], floor)
