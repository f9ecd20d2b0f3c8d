"""Cheap stand-ins for H⁻¹. Each takes a gradient to a step, alike for every class."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy import sparse

from lrlib.arrays import Array, Matrix
from lrlib.blocks import NUMBERS_IN_A_BLOCK, row_blocks
from lrlib.solvers.losses import BinaryLoss
from lrlib.solvers.newton import Inverse
from lrlib.solvers.problem import Point, Problem, gram

Preconditioner = Callable[[Array], Array]
WIDEST_COVARIANCE = 5000
LARGEST_WHOLE_HESSIAN = 200  # weights
# Where features occur together in few examples, as words do, their own variances overstate the
# curvature of most directions. Trusting them less leaves the penalty, which is exact, more say.
TRUST_IN_VARIANCES = 0.2
MOST_HEAVY_ROWS = 80


def sample_rows(importance: Array, size: int) -> tuple[Array, Array]:
    """About `size` rows, chosen in proportion to `importance`, and how much of it each carries."""
    cumulative = np.cumsum(importance)
    share = cumulative[-1] / size
    marks = (np.arange(size) + np.random.default_rng(0).random(size)) * share
    rows = np.minimum(np.searchsorted(cumulative, marks), len(importance) - 1)
    rows, times = np.unique(rows, return_counts=True)
    return rows, times * share


def sample_size(problem: Problem) -> int:
    """Enough rows for a covariance as good as the steps can use, at about a gradient's cost."""
    design, m = problem.design, problem.loss.n_rows
    rows_a_column = 20 * (m if problem.size <= LARGEST_WHOLE_HESSIAN else min(m, 2))
    size = max(rows_a_column * design.width, min(4 * design.n // design.width, design.n // 8), 1000)
    return size if size < design.n / 2 else design.n


def from_second_moments(problem: Problem, point: Point) -> tuple[Preconditioner, Inverse]:
    """A sample's whole Hessian for a small softmax, or else one covariance for all classes."""
    design, size = problem.design, sample_size(problem)
    if 1 < problem.loss.n_rows <= 6 and problem.size <= LARGEST_WHOLE_HESSIAN and size < design.n:
        curvature = _curvature(problem, point)
        rows, shares = sample_rows(curvature, size)
        weights = problem.weighted(shares / curvature[rows], rows)
        sample = design.rows(rows), point.scores[:, rows], weights
        if (whole := Inverse(problem.softmax_hessian([sample]))).suits_float32:
            return lambda G: whole.times(G.ravel()).reshape(G.shape), whole
    inverse = from_covariance(problem, point)
    return _by_class(problem, point, inverse.times), inverse


def from_covariance(problem: Problem, point: Point) -> Inverse:
    """The features' covariance, weighted by curvature."""
    design, rough, curvature = problem.design, problem.rough, _curvature(problem, point)
    if (size := sample_size(problem)) < design.n:
        rows, weights = sample_rows(curvature, size)

        def from_sample(A: Matrix) -> Inverse:
            H = gram(A, weights).astype(float, copy=False)
            # A rare feature may be missing from the sample, and must not look free to move.
            H[np.diag_indices_from(H)] += (H.diagonal() < 1e-6 * weights.mean()) * weights.sum()
            return Inverse(problem.add_penalty(H))

        if rough and rough.rows is None and (inverse := from_sample(rough.A[rows])).suits_float32:
            return inverse
        return from_sample(design.rows(rows))
    if rough:
        blocks = row_blocks(rough.A, max(4 * NUMBERS_IN_A_BLOCK, design.width**2))
        parts = (gram(rough.A[b], curvature[rough.examples(b)]).astype(float) for b in blocks)
        if (inverse := Inverse(problem.add_penalty(reduce(np.add, parts)))).suits_float32:
            return inverse
    return Inverse(problem.covariance(curvature))


def from_variances(problem: Problem, point: Point) -> tuple[Preconditioner, bool]:
    """Each feature's own variance about its mean, and whether heavy rows will soon outdate this.

    A few long documents can supply most of the curvature, each along its own direction, which no
    diagonal matrix can mimic. Woodbury's identity takes those rows in exactly.
    """
    design, curvature = problem.design, _curvature(problem, point)
    heavy = _heavy_rows(problem, curvature)
    roots = np.sqrt(curvature[heavy])
    curvature[heavy] *= 1e-3

    sums, squares = np.full((2, design.width), curvature.sum())
    sums[: design.d], squares[: design.d] = _column_sums(problem, curvature)
    means = sums / curvature.sum() * design.fit_intercept
    means[design.d :] = 0
    variances = np.maximum(squares - means * sums, 1e-5 * squares)
    variances += problem.penalty / TRUST_IN_VARIANCES * max(design.d / design.n, 1) ** 0.5
    variances[variances == 0] = 1

    def by_variances(G: Array) -> Array:
        step = (G - G[:, -1:] * means) / variances
        step[:, -1] -= step @ means
        return step

    if not heavy.size:
        return by_variances, False
    B = sparse.diags_array(roots) @ design.rows(heavy)
    B_T, ones = B.T.tocsr(), roots * design.fit_intercept
    along_means = B @ (means / variances) - ones * (means @ (means / variances)) / 2
    core = (B @ sparse.diags_array(1 / variances) @ B_T).toarray() + np.eye(len(heavy))
    inverse = Inverse(core - np.outer(along_means, ones) - np.outer(ones, along_means))

    def with_heavy_rows(G: Array) -> Array:
        return by_variances(G - (B_T @ inverse.times((B @ by_variances(G).T).T).T).T)

    return (with_heavy_rows if inverse.is_reliable else by_variances), True


def _by_class(problem: Problem, point: Point, precondition: Preconditioner) -> Preconditioner:
    """A rare class has little of the curvature, so its weights need longer steps."""
    if isinstance(problem.loss, BinaryLoss):
        return precondition
    curvature = problem.weighted(problem.loss.own_curvatures(point.scores)).sum(axis=1)
    lengths = curvature.mean() / np.maximum(curvature, 1e-6 * curvature.mean())[:, None]

    def scaled(G: Array) -> Array:
        step = lengths * precondition(G)
        return step - step.mean(axis=0)

    return scaled


def _heavy_rows(problem: Problem, curvature: Array) -> Array:
    if not (problem.design.is_sparse and problem.design.n > 4 * MOST_HEAVY_ROWS):
        return np.array([], dtype=int)
    weight = curvature * problem.design.squared_lengths
    heaviest = np.argpartition(weight, -MOST_HEAVY_ROWS)[-MOST_HEAVY_ROWS:]
    return heaviest if weight[heaviest].sum() > weight.sum() / 4 else heaviest[:0]


def _column_sums(problem: Problem, weights: Array) -> Array:
    """The weighted sums of each feature's column of the design, and of its squares."""
    design, rough = problem.design, problem.rough
    if design.is_sparse and design.is_tame and not design.centre.any():
        sums, squares = design.columns @ weights, design.squared_columns @ weights
        return np.array([sums / design.scale, squares / design.scale**2])
    totals = np.zeros((2, design.width))
    blocks = [(rough.examples(b), rough.A[b]) for b in row_blocks(rough.A)] if rough else None
    for which, A in blocks or design.blocks():
        totals += [weights[which].astype(A.dtype) @ part for part in (A, A * A)]
    return totals[:, : design.d]


def _curvature(problem: Problem, point: Point) -> Array:
    curvature = problem.weighted(problem.loss.mean_curvature(point.scores))
    return curvature + max(1e-8 * curvature.mean(), 1e-30)
