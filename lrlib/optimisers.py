"""Three ways to minimise J(w) = L(w) + λ wᵀw, each recording its path.

X is (n, d) and y is (n,) with labels −1 and +1. Each starts from w = 0 unless given a `start`.
These take the data as it comes, so that you can watch them struggle. `LogisticRegression` is the
one to use for an answer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lrlib.arrays import Array, Matrix
from lrlib.errors import ConvergenceError
from lrlib.logistic import example_slope, map_gradient, map_hessian, map_loss

MAX_NEWTON_STEPS = 200


@dataclass(frozen=True)
class Trace:
    """An optimiser's path: `iterates[t]` is w after t steps, and `objectives[t]` is J there."""

    iterates: Array
    objectives: Array

    @property
    def w(self) -> Array:
        """The last iterate."""
        return self.iterates[-1]

    @property
    def n_steps(self) -> int:
        """The number of steps taken. The start is not one."""
        return len(self.objectives) - 1


def safe_step(X: Array, lam: float = 0.0) -> float:
    """η = 1 / (‖X‖₂² / 4 + 2λ): gradient descent converges with any step up to this one."""
    return float(1 / (np.linalg.norm(X, 2) ** 2 / 4 + 2 * lam))


def gradient_descent(
    X: Matrix, y: Array, step: float, n_steps: int, lam: float = 0.0, *, start: Array | None = None
) -> Trace:
    """Repeat w ← w − η ∇J(w) exactly `n_steps` times."""
    path = [_first_iterate(X, start)]
    for _ in range(n_steps):
        w = path[-1]
        path.append(w - step * map_gradient(w, X, y, lam))
    return _trace(path, X, y, lam)


def newton(
    X: Matrix,
    y: Array,
    lam: float,
    *,
    line_search: bool = True,
    n_steps: int | None = None,
    start: Array | None = None,
) -> Trace:
    """Repeat w ← w − η H⁻¹∇J(w), with η from `backtrack`, or 1 if `line_search` is off.

    Without `n_steps` the result is the minimiser, or a `ConvergenceError`. With it, the result
    is the path so far, which ends early at the minimiser or where H has no inverse.
    """
    path = [_first_iterate(X, start)]
    for _ in range(MAX_NEWTON_STEPS if n_steps is None else n_steps):
        w = path[-1]
        try:
            direction = -np.linalg.solve(map_hessian(w, X, y, lam), map_gradient(w, X, y, lam))
        except np.linalg.LinAlgError:
            break
        step = backtrack(w, direction, X, y, lam) if line_search else 1.0
        path.append(w + step * direction)
        # Scores have no units, so this test means the same whatever the features' scales.
        if np.abs(X @ direction).max() < 1e-7:
            return _trace(path, X, y, lam)
    if n_steps is None:
        raise ConvergenceError(
            "Newton's method found no minimiser. With lam = 0, the classes may be separated or the "
            "columns dependent; without the line search, it may diverge. n_steps gives its path."
        )
    return _trace(path, X, y, lam)


def backtrack(w: Array, direction: Array, X: Matrix, y: Array, lam: float) -> float:
    """The first η of 1, ½, ¼, … with J(w + ηs) ≤ J(w) + 10⁻⁴ η sᵀ∇J(w), for the direction s."""
    # The allowance stops rounding error in J from refusing the last, tiny steps.
    ceiling = map_loss(w, X, y, lam) * (1 + 1e-13)
    slope = direction @ map_gradient(w, X, y, lam)
    step = 1.0
    while map_loss(w + step * direction, X, y, lam) > ceiling + 1e-4 * step * slope:
        step /= 2
    return step


def sgd_epoch(w: Array, X: Array, y: Array, lam: float, step: float, order: Iterable[int]) -> Array:
    """w after the step w ← w − η ∇(ℓᵢ + (λ / n) wᵀw) for each i in `order`, shape (d,)."""
    w = np.array(w, dtype=float)
    for i in order:
        w -= step * (example_slope(y[i] * (X[i] @ w)) * y[i] * X[i] + 2 * lam / len(y) * w)
    return w


def sgd(
    X: Array,
    y: Array,
    lam: float,
    step: float,
    n_epochs: int,
    *,
    decay: float = 0.0,
    seed: int = 0,
    start: Array | None = None,
) -> Trace:
    """Run `sgd_epoch` in a new random order `n_epochs` times, recording w after each.

    Epoch t = 0, 1, … uses the step η / (1 + decay · t).
    """
    rng = np.random.default_rng(seed)
    path = [_first_iterate(X, start)]
    for epoch in range(n_epochs):
        order = rng.permutation(len(y))
        path.append(sgd_epoch(path[-1], X, y, lam, step / (1 + decay * epoch), order))
    return _trace(path, X, y, lam)


def _first_iterate(X: Matrix, start: Array | None) -> Array:
    return np.zeros(X.shape[1]) if start is None else np.array(start, dtype=float)


def _trace(path: Sequence[Array], X: Matrix, y: Array, lam: float) -> Trace:
    return Trace(np.array(path), np.array([map_loss(w, X, y, lam) for w in path]))
