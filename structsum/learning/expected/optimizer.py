"""Steps of gradient descent for the context network: Muon for square matrices, Adam for the rest.

Muon (Jordan et al., 2024) makes a matrix's momentum orthogonal, so that the directions which the
gradient seldom takes are learned as fast as the others.

Workers compute the next gradient while a step is being taken, so they cannot know the weights that
it leads to. They are sent a forecast: the weights as they would be if the last move were repeated.
"""

from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from structsum.scoring.expected.context.layers import WIDTH, Tensors, weight_shapes

MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.99
DECAY = 0.05  # of the weights, for each unit of the rate
_MUON_SCALE = 0.2 * WIDTH**0.5  # gives its steps about the size of Adam's
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Jordan's coefficients, for five iterations


class Layout:
    """Where each array of a network is in one vector. The square matrices come first."""

    def __init__(self, embedded: int) -> None:
        shapes = weight_shapes(embedded)
        square = [x for x in shapes if x != "embeddings" and shapes[x] == (WIDTH, WIDTH)]
        self._shapes = {name: shapes[name] for name in (*square, *shapes)}
        self._ends = list(accumulate(map(prod, self._shapes.values())))
        self.size, self.in_squares = self._ends[-1], len(square) * WIDTH**2

    def flattened(self, arrays: Tensors) -> np.ndarray:
        return np.concatenate([arrays[name].ravel() for name in self._shapes])

    def views(self, vector: np.ndarray) -> Tensors:
        return {
            name: vector[end - prod(shape) : end].reshape(shape)
            for (name, shape), end in zip(self._shapes.items(), self._ends, strict=True)
        }


class Descent(NamedTuple):
    """The optimizer's whole state, in float32. A step makes new arrays, so these may be sent."""

    steps: int  # taken so far
    weights: np.ndarray  # (weights,) as a `Layout` orders them
    point: np.ndarray  # (weights,) where the gradient of the next step is taken
    next_point: np.ndarray  # (weights,) and that of the step after it
    momenta: np.ndarray  # (weights,) the gradient's moving mean
    squares: np.ndarray  # (weights past the square matrices,) that of its square

    @classmethod
    def start(cls, weights: np.ndarray, layout: Layout) -> "Descent":
        zeros = np.zeros_like(weights)
        return cls(0, weights, weights, weights, zeros, zeros[layout.in_squares :])

    def after(self, d_weights: np.ndarray, rate: float) -> "Descent":
        """The state after a step, given the (weights,) gradient at `point`."""
        steps, cut = self.steps + 1, len(self.weights) - len(self.squares)
        momenta = self.momenta + (1 - MOMENTUM) * (d_weights - self.momenta)
        squares = self.squares + (1 - SQUARE_MOMENTUM) * (d_weights[cut:] ** 2 - self.squares)
        nesterov = MOMENTUM * momenta[:cut] + (1 - MOMENTUM) * d_weights[:cut]
        muon = _MUON_SCALE * orthogonalized(nesterov.reshape(-1, WIDTH, WIDTH))
        unbiasing = (1 - SQUARE_MOMENTUM**steps) ** 0.5 / (1 - MOMENTUM**steps)
        adam = unbiasing * momenta[cut:] / (np.sqrt(squares) + 1e-6)
        move = -rate * (np.concatenate([muon.ravel(), adam]) + DECAY * self.weights)
        weights = self.weights + move
        return Descent(steps, weights, self.next_point, weights + move, momenta, squares)


def orthogonalized(matrices: np.ndarray) -> np.ndarray:
    """(matrices, n, n) with the same singular vectors, and singular values near 1."""
    matrices = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + 1e-7)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = matrices @ matrices.mT.copy()
        matrices = linear * matrices + (cubic * gram + quintic * (gram @ gram)) @ matrices
    return matrices
