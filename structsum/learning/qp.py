"""The quadratic program over the planes found so far, solved in its dual."""

import numpy as np

from structsum.errors import StructsumError


def solve_dual(gram: np.ndarray, losses: np.ndarray, c: float) -> np.ndarray:
    """Maximize losses·α - ½ αᵀ gram α over α ≥ 0 with Σα ≤ c. Then w = Σ α × direction."""
    import cvxpy

    shares = cvxpy.Variable(len(losses), nonneg=True)
    scale = max(1.0, c * gram.diagonal().max()) ** 0.5
    curvature = cvxpy.quad_form(shares, cvxpy.psd_wrap(gram * (c / scale)))
    problem = cvxpy.Problem(
        cvxpy.Maximize(losses / scale @ shares - curvature / 2), [cvxpy.sum(shares) <= 1]
    )
    try:
        problem.solve(cvxpy.CLARABEL, max_threads=1)
    except cvxpy.SolverError as error:
        raise StructsumError(f"the QP cannot be solved at c = {c:g}: try a smaller c") from error
    feasible = np.maximum(shares.value, 0)  # type: ignore[arg-type]
    return c * feasible / max(1.0, feasible.sum())
