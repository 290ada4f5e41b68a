"""The 1-slack cutting-plane solver for  min ½‖w - prior‖² + c × (mean slack).

It has the optimum of Li's Algorithm 1, but its QP grows by one row a round whatever the size of
the corpus. It knows nothing of summaries: only that each point is answered by a plane.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from structsum.core.errors import StructsumError

MOST_ROUNDS = 60
TOLERANCE = 0.02  # the gap at which a solve ends
STEP = 0.05  # of the way from the best point to the QP's solution
_NEGLIGIBLE = 1e-7


class Cut(NamedTuple):
    """The mean slack is at least `loss - direction · w` for any w, and just that at `weights`."""

    weights: np.ndarray  # (weights,)
    direction: np.ndarray  # (weights,)
    loss: float


class Round(NamedTuple):
    """Where a solve stands after one more cut."""

    cut: Cut
    best: np.ndarray  # (weights,) those with the lowest objective so far
    objective: float
    gap: float  # the share of the possible improvement on w = 0 that is not made yet
    improved: bool  # whether any weights have beaten w = 0


def solve(
    cut_at: Callable[[np.ndarray], Cut],
    c: float,
    start: np.ndarray,
    prior: np.ndarray | None = None,
    past: Sequence[Cut] = (),
    most_rounds: int = MOST_ROUNDS,
    tolerance: float = TOLERANCE,
) -> Iterator[Round]:
    """Yield each round; the last has the solution.

    The first point is w = 0, whose slack is the yardstick of the gap, and the second is `start`.
    The QP's solution swings widely while there are few planes, so each later point lies only part
    of the way to it from the best one so far.

    Args:
        cut_at: Gives the cutting plane at some weights.
        c: The weight of the mean slack.
        start: (weights,) a guess at the solution.
        prior: (weights,) what the weights are regularized towards. None is zeros.
        past: The cuts of an interrupted solve, which are not asked for again.
        most_rounds: The limit of rounds.
        tolerance: The gap at which to stop.
    """
    directions, losses = np.empty((most_rounds, len(start))), np.empty(most_rounds)
    gram = np.empty((most_rounds, most_rounds))
    point = best = np.zeros_like(start)
    prior = point if prior is None else prior
    at_zero = slack_at_zero = lowest = np.inf
    for count in range(1, most_rounds + 1):
        cut = past[count - 1] if count <= len(past) else cut_at(point)
        shift = cut.weights - prior
        value = shift @ shift / 2 + c * (cut.loss - cut.direction @ cut.weights)
        if count == 1:
            at_zero, slack_at_zero = value, c * cut.loss
        if value < lowest:
            best, lowest = cut.weights, value
        directions[count - 1], losses[count - 1] = cut.direction, cut.loss - cut.direction @ prior
        gram[count - 1, :count] = gram[:count, count - 1] = directions[:count] @ cut.direction
        alphas = solve_dual(gram[:count, :count], losses[:count], c)
        shift = alphas @ directions[:count]
        optimum, bound = prior + shift, alphas @ losses[:count] - shift @ shift / 2
        possible = max(slack_at_zero, lowest) - bound
        gap = max(0.0, lowest - bound) / possible if possible > _NEGLIGIBLE * at_zero else 0.0
        yield Round(cut, best, float(lowest), float(gap), lowest < at_zero * (1 - _NEGLIGIBLE))
        if gap <= tolerance:
            return
        point = start if count == 1 and start.any() else best + STEP * (optimum - best)


def solve_dual(gram: np.ndarray, losses: np.ndarray, c: float) -> np.ndarray:
    """Maximize losses·α - ½ αᵀ gram α over α ≥ 0 with Σα ≤ c. Then w - prior = Σ α × direction.

    `gram` has the shape (planes, planes), and `losses` and α have (planes,).
    """
    import cvxpy

    fractions = cvxpy.Variable(len(losses), nonneg=True)
    scale = max(1.0, c * gram.diagonal().max()) ** 0.5
    curvature = cvxpy.quad_form(fractions, cvxpy.psd_wrap(gram * (c / scale)))
    problem = cvxpy.Problem(
        cvxpy.Maximize(losses / scale @ fractions - curvature / 2), [cvxpy.sum(fractions) <= 1]
    )
    with suppress(cvxpy.SolverError):  # the status then says that it failed
        problem.solve(cvxpy.CLARABEL, max_threads=1)
    # An inaccurate α will do: made feasible, it gives a true bound, only a looser one.
    if problem.status not in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE):
        raise StructsumError(f"no weights can be found at c = {c:g}: give the method a smaller c")
    feasible = np.maximum(fractions.value, 0)  # type: ignore[arg-type]
    return c * feasible / max(1.0, feasible.sum())
