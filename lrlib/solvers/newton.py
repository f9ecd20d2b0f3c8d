"""Newton's method, and the change of basis that keeps it exact when columns nearly coincide."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from lrlib.arrays import Array
from lrlib.solvers.problem import Point, Problem
from lrlib.solvers.separation import refuse_complete_separation

MAX_STEPS = 200
TOLERANCE = 1e-10  # of the gain that is left, relative to J
TOLERANCE_FOR_THE_MLE = 1e-14  # with no penalty, J can be very flat
WORST_CONDITION = 1e11
# SciPy's BLAS has threads of its own which, once woken, fight NumPy's for the cores.
LARGEST_UNTHREADED = 100
LARGEST_INVERTED = 400


@dataclass(frozen=True)
class NewtonStep:
    direction: Array
    gain: float  # what the step would take off J, were J quadratic
    is_reliable: bool  # H was far enough from singular


def newton(problem: Problem, point: Point) -> tuple[Point, NewtonStep]:
    """The last point, and the step that was not worth taking from it."""
    tolerance = TOLERANCE if problem.lam else TOLERANCE_FOR_THE_MLE
    length, inverse, last_gain = 1.0, None, np.inf
    for _ in range(MAX_STEPS):
        # While the old Hessian still shrinks the gain a hundredfold, a new one would add little.
        if inverse is None or (step := newton_step(point, inverse)).gain > last_gain / 100:
            inverse = Inverse(problem.hessian(point.scores))
            if not inverse.is_reliable and problem.design.basis is None:
                point = problem.at(orthogonalise(problem, point.V))
                inverse = Inverse(problem.hessian(point.scores))
            step = newton_step(point, inverse)
        if step.gain <= tolerance * point.objective and problem.is_level(point):
            break
        if len(problem.objectives) == 1 and len(point.V) == 1:
            # The first step is least squares, with gain nR²/2. Gaussians need 1/(1 − R²) of it.
            length = 1 / max(1 - 2 * step.gain / problem.total_weight, 0.25)
        if (better := problem.line_search(point, step.direction, length)) is None:
            break
        length, last_gain = 1.0, step.gain
        if step.gain > 0.05 * point.objective:
            # While the weights are still growing, full steps fall short. The next goes further.
            falls_short = np.vdot(better.gradient, step.direction) < 0.2 * step.gain
            length, inverse = 1.5 if falls_short else 1.0, None
        elif np.abs(better.scores - point.scores).max() > 1:
            inverse = None
        point = problem.record(better)
        refuse_complete_separation(problem, point)
    return point, step


def newton_step(point: Point, inverse: "Inverse") -> NewtonStep:
    direction = -inverse.times(point.gradient.ravel()).reshape(point.V.shape)
    return NewtonStep(
        direction, -float(np.vdot(point.gradient, direction)) / 2, inverse.is_reliable
    )


class Inverse:
    """H⁻¹, by a Cholesky factor. A singular H gets the least ridge that lets it be factored."""

    def __init__(self, H: Array) -> None:
        self._factor, failed = _cholesky(H)
        # A pivot's share of its column is what the earlier columns leave unexplained.
        least = 0 if failed else (self._factor.diagonal() ** 2 / H.diagonal()).min(initial=1)
        self.suits_float32 = least > 1e-3
        self.is_reliable = least > 1e-6
        if not self.is_reliable:
            self._look_closely(H)

    def times(self, G: Array) -> Array:
        """H⁻¹ times a vector, or times each row of a matrix."""
        if not G.size:
            return G
        if G.ndim == 1:  # for one vector, two triangular solves beat LAPACK's routine
            return blas.dtrsv(self._factor, blas.dtrsv(self._factor, G, trans=1))
        if len(G) == 1 or G.shape[1] > LARGEST_INVERTED:
            return np.array([self.times(row) for row in G])
        return G @ self._inverse_factor @ self._inverse_factor.T

    @cached_property
    def _inverse_factor(self) -> Array:
        return np.linalg.inv(np.triu(self._factor))

    def _look_closely(self, H: Array) -> None:
        units = np.sqrt(np.maximum(H.diagonal(), 1e-300))
        H = H / units / units[:, None]
        for ridge in (0, 1e-13, 1e-10, 1e-7, 1e-4, 1):
            np.fill_diagonal(H, 1 + ridge)
            factor, failed = lapack.dpotrf(H)
            if not failed:
                break
        reciprocal, _ = lapack.dpocon(factor, np.abs(H).sum(axis=0).max())
        self.is_reliable = not ridge and units.min() > 1e-149 and reciprocal * WORST_CONDITION > 1
        self._factor = factor * units


def _cholesky(H: Array) -> tuple[Array, bool]:
    """The upper factor, and whether that failed."""
    if len(H) <= LARGEST_UNTHREADED:
        return lapack.dpotrf(H.T, clean=False)
    try:
        return np.linalg.cholesky(H).T, False
    except np.linalg.LinAlgError:
        return H, True


def orthogonalise(problem: Problem, V: Array) -> Array:
    """Give the design orthogonal columns, dropping the dependent ones, and return V in those terms.

    Forming H squares the condition number. A QR factorisation of the design itself does not.
    """
    design = problem.design
    R: Any = np.diag(np.sqrt(4 * problem.penalty))
    for which, A in design.blocks(dense=True):
        roots = np.sqrt(problem.weighted(np.ones(len(A)), which))
        R = np.linalg.qr(np.vstack([R, A * roots[:, None]]), mode="r")
    norms = np.linalg.norm(R, axis=0)
    norms[norms == 0] = 1
    _, singular_values, directions = np.linalg.svd(R / norms)
    # Anything smaller could be the rounding of X's own entries.
    kept = singular_values > 1e-15 * (30 + design.offset) * singular_values[0]
    singular_values, directions = singular_values[kept], directions[kept]
    design.basis = (directions / norms).T / singular_values
    return (V * norms) @ directions.T * singular_values
