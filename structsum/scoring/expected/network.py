"""A small network that gives P(the reference holds an n-gram at least k times)."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import fused_kernel

HIDDEN = 32
OCCURRENCES = 4  # the highest k; a fifth occurrence earns nothing
_RATES = (0.01, 0.003, 0.0005)  # one pass at each
_PENALTY = 30.0
_FINE_RATES = (0.003, 0.001, 0.0003)  # from another model's weights
_FEWEST_UPDATES = 400  # in a pass
_BLOCK = 96  # items; their inputs stay in the first-level cache
_CACHE_LINE = 64  # bytes
_ONE, _LARGEST_LOGIT = np.float32(1), np.float32(30)


class Network(NamedTuple):
    """The last column of each layer is its bias."""

    hidden: np.ndarray  # (HIDDEN, inputs + 1)
    output: np.ndarray  # (OCCURRENCES, HIDDEN + 1)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """(OCCURRENCES, n-grams), from inputs of the shape (inputs, n-grams).

        BLAS would be simpler, but it rounds an item differently by its place in the batch.
        """
        out = np.empty((inputs.shape[1], OCCURRENCES), np.float32)
        _forward(self.hidden, self.output, inputs, _buffers.of(len(inputs)), out)
        np.exp(out, out=out)  # the odds against
        out += _ONE
        return np.reciprocal(out, out=out).T

    def towards(self, other: "Network", fraction: float) -> "Network":
        """The network that lies this fraction of the way to one that was fine-tuned from it."""
        step = np.float32(fraction)
        return Network(*(a + step * (b - a) for a, b in zip(self, other, strict=True)))


class _Buffers(NamedTuple):
    """One block of each layer's values. A layer's inputs are followed by a row of ones, for the
    bias, and by rows of zeros up to a multiple of four."""

    inputs: np.ndarray  # (rows * _BLOCK,) flat, so that the compiler knows how far apart rows are
    units: np.ndarray
    logits: np.ndarray


class _ThreadBuffers(threading.local):
    """Kernels run without the interpreter's lock, so each thread has its own."""

    def __init__(self) -> None:
        self.of = cache(_new_buffers)


def _new_buffers(inputs: int) -> _Buffers:
    return _Buffers(*map(_new_block, (inputs, HIDDEN, OCCURRENCES)))


def _new_block(rows: int) -> np.ndarray:
    """It starts where a cache line does, since a vector that lies across two is slower."""
    size = (rows // 4 * 4 + 4) * _BLOCK
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    block = spare[-spare.ctypes.data % _CACHE_LINE // spare.itemsize :][:size]
    block.reshape(-1, _BLOCK)[rows] = 1
    return block


_buffers = _ThreadBuffers()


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
    hidden: np.ndarray, output: np.ndarray, inputs: np.ndarray, buffers: _Buffers, out: np.ndarray
) -> None:
    """Fill `out`, of the shape (n-grams, OCCURRENCES), with the log odds against."""
    for start in range(0, inputs.shape[1], _BLOCK):
        size = min(_BLOCK, inputs.shape[1] - start)
        for row in range(len(inputs)):
            source, target = inputs[row, start:], buffers.inputs[row * _BLOCK :]
            for item in range(size):
                target[item] = source[item]
        _layer(hidden, buffers.inputs, np.float32(0), buffers.units)
        _layer(output, buffers.units, -_LARGEST_LOGIT, buffers.logits)
        targets = out[start:]
        for item in range(size):
            for times in range(OCCURRENCES):
                targets[item, times] = -min(buffers.logits[times * _BLOCK + item], _LARGEST_LOGIT)


@fused_kernel
def _layer(weights: np.ndarray, inputs: np.ndarray, floor: np.float32, out: np.ndarray) -> None:
    """Whole blocks only, so that every item meets the very same instructions."""
    last = weights.shape[1] - 1  # past it the inputs are 0, so any weight will do
    for unit in range(0, len(weights), 2):  # two units by four inputs fill the registers
        sums, u, v = out[unit * _BLOCK :], weights[unit], weights[unit + 1]
        for item in range(2 * _BLOCK):
            sums[item] = 0
        for row in range(0, len(inputs) // _BLOCK, 4):
            second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
            u0, u1, u2, u3 = u[row], u[second], u[third], u[fourth]
            v0, v1, v2, v3 = v[row], v[second], v[third], v[fourth]
            x = inputs[row * _BLOCK :]
            for item in range(_BLOCK):
                a, b, c, d = x[item], x[_BLOCK + item], x[2 * _BLOCK + item], x[3 * _BLOCK + item]
                sums[item] = sums[item] + u0 * a + u1 * b + u2 * c + u3 * d
                sums[_BLOCK + item] = sums[_BLOCK + item] + v0 * a + v1 * b + v2 * c + v3 * d
        for item in range(2 * _BLOCK):
            sums[item] = max(sums[item], floor)
