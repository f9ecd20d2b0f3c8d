"""Each model's loss and derivatives by the scores, from the plain per-example functions."""

from collections.abc import Callable, Iterator

import numpy as np

from lrlib.arrays import Array
from lrlib.logistic import example_curvature, example_loss, example_slope
from lrlib.multiclass import (
    normalised,
    shifted,
    softmax,
    softmax_example_curvature,
    softmax_example_loss,
    softmax_example_slope,
)


class BinaryLoss:
    n_rows = 1

    def __init__(self, y: Array) -> None:
        self._signs = 2.0 * y - 1

    def with_slopes(self, Z: Array, which: slice | Array) -> tuple[Array, Array]:
        signs = self._signs[which]
        margins = signs * Z[0]
        slopes = example_slope(margins)
        return _losses(slopes, lambda rows: example_loss(margins[rows])), (signs * slopes)[None]

    def mean_curvature(self, Z: Array) -> Array:
        return example_curvature(Z[0])

    def margins(self, Z: Array, which: slice | Array) -> Array:
        return self._signs[which] * Z

    def margin_slopes(self, examples: Array, rivals: Array) -> Array:
        return self._signs[examples, None]


class SoftmaxLoss:
    def __init__(self, y: Array, n_classes: int) -> None:
        self._y = y
        self.n_rows = n_classes

    def with_slopes(self, Z: Array, which: slice | Array) -> tuple[Array, Array]:
        """Each example's loss, (n,), and its derivatives by the scores, shaped as Z."""
        y, P = self._y[which], normalised(np.exp(shifted(Z.T)))  # the softmax, in Z's precision
        slopes = softmax_example_slope(P, y)
        at_own_class = slopes[np.arange(len(y)), y]
        return _losses(
            at_own_class, lambda rows: softmax_example_loss(Z.T[rows], y[rows])
        ), slopes.T

    def curvatures(self, Z: Array) -> Iterator[tuple[int, int, Array]]:
        """k, j and each example's second derivative by those two scores, for j ≤ k."""
        P = softmax(Z.T)
        for k in range(self.n_rows):
            for j in range(k + 1):
                yield k, j, softmax_example_curvature(P, k, j)

    def mean_curvature(self, Z: Array) -> Array:
        """Each example's curvature, averaged over the directions in which its scores can move."""
        return self.own_curvatures(Z).sum(axis=0) / (self.n_rows - 1)

    def own_curvatures(self, Z: Array) -> Array:
        """The second derivative by each score alone, shaped as Z."""
        P = softmax(Z.T).T
        return P * (1 - P)

    def margins(self, Z: Array, which: slice | Array) -> Array:
        """How far each example's own class leads each class, shaped as Z."""
        y = self._y[which]
        return Z[y, np.arange(len(y))] - Z

    def margin_slopes(self, examples: Array, rivals: Array) -> Array:
        """The derivatives of those examples' leads over those rivals by their scores."""
        classes = np.arange(self.n_rows)
        return (self._y[examples, None] == classes) - 1.0 * (rivals[:, None] == classes)


def _losses(p_less_one: Array, exactly: Callable[[Array], Array]) -> Array:
    """−log p. The slope at the true class is p − 1, which saves a second exp unless p is tiny."""
    lowest = (0.02 if p_less_one.dtype == np.float32 else 1e-4) - 1
    p_less_one = p_less_one.astype(float, copy=False)
    worst = p_less_one.min()
    # log is twice as quick as log1p, whose extra digits matter only if every loss is tiny.
    losses = -(np.log(1 + p_less_one) if worst < -0.1 else np.log1p(p_less_one))
    if worst < lowest:
        unlikely = np.flatnonzero(p_less_one < lowest)
        losses[unlikely] = exactly(unlikely)
    return losses
