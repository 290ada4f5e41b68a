"""Steps of gradient descent for the context network: Muon for square matrices, Adam for the rest.

Muon (Jordan et al., 2024) makes a matrix's momentum orthogonal, so that the directions which the
gradient seldom takes are learned as fast as the others.
"""

import numpy as np

from structsum.scoring.expected.context.layers import WIDTH, Tensors

MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.99
DECAY = 0.05  # of the weights, for each unit of the rate
_MUON_SCALE = 0.2 * WIDTH**0.5  # gives its steps about the size of Adam's
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Jordan's coefficients, for five iterations


class Optimizer:
    """It changes `weights` in place."""

    def __init__(self, weights: Tensors) -> None:
        self._weights, self.steps = weights, 0
        self._square = [name for name in weights if _is_hidden(name, weights[name])]
        self._momenta = np.zeros((len(self._square), WIDTH, WIDTH), np.float32)
        self._moments = {
            name: np.zeros((2, *each.shape), np.float32)
            for name, each in weights.items()
            if name not in self._square
        }

    def step(self, gradients: Tensors, rate: float) -> None:
        self.steps += 1
        for name, direction in (self._muon(gradients) | self._adam(gradients)).items():
            self._weights[name] *= 1 - rate * DECAY
            self._weights[name] -= rate * direction

    def _muon(self, gradients: Tensors) -> Tensors:
        stacked = np.array([gradients[name] for name in self._square])
        self._momenta = MOMENTUM * self._momenta + stacked
        directions = _MUON_SCALE * orthogonalized(MOMENTUM * self._momenta + stacked)
        return dict(zip(self._square, directions, strict=True))

    def _adam(self, gradients: Tensors) -> Tensors:
        unbiasing = (1 - SQUARE_MOMENTUM**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        directions = {}
        for name, (mean, square) in self._moments.items():
            mean += (1 - MOMENTUM) * (gradients[name] - mean)
            square += (1 - SQUARE_MOMENTUM) * (gradients[name] ** 2 - square)
            directions[name] = unbiasing * mean / (np.sqrt(square) + 1e-6)
        return directions


def orthogonalized(matrices: np.ndarray) -> np.ndarray:
    """(matrices, n, n) with the same singular vectors, and singular values near 1."""
    matrices = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + 1e-7)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = matrices @ matrices.mT.copy()
        matrices = linear * matrices + (cubic * gram + quintic * (gram @ gram)) @ matrices
    return matrices


def _is_hidden(name: str, weights: np.ndarray) -> bool:
    return name != "embeddings" and weights.shape == (WIDTH, WIDTH)
