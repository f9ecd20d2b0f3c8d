"""The features as the solvers see them: centred, scaled, and with a last column of ones."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from lrlib.arrays import Array, Matrix
from lrlib.blocks import NUMBERS_IN_A_BLOCK, row_blocks
from lrlib.errors import require_finite

ROWS_TO_MEASURE = 15
LARGEST_FREE_COPY = 1 << 19  # entries
Slopes = Callable[[Array, slice], Array]


class Design:
    """A = [(X − centre) / scale, 1] · basis. A large, dense A is never stored.

    This is an exact change of variables, so `centre` and `scale` need only be about right.
    """

    def __init__(self, X: Matrix, fit_intercept: bool, least_scale: float) -> None:
        self.n, self.d = X.shape
        self.width = self.d + fit_intercept
        self.fit_intercept = fit_intercept
        self.is_sparse = sparse.issparse(X)
        self.entries = (X.nnz if self.is_sparse else X.size) + self.n
        self.basis: Array | None = None
        self._X = X.astype(float, copy=False) if self.is_sparse else X
        if self.is_sparse:
            self.columns = self._X.T.tocsr()  # products by rows are twice as quick as by columns
            self.centre, spread = _measure_sparse(self.columns, fit_intercept)
        else:
            self.centre, spread = _measure(X, fit_intercept)
        require_finite(spread)
        self.scale = np.hypot(spread, least_scale)
        self.scale[self.scale == 0] = 1
        self._spread = spread
        self._stored = None
        if not self.is_sparse and X.size <= LARGEST_FREE_COPY:
            self._stored = self._standardise(X)

    @property
    def n_columns(self) -> int:
        return self.width if self.basis is None else self.basis.shape[1]

    @property
    def offset(self) -> float:
        """The most that any column's offset outweighs its spread. Constants are centred exactly."""
        return float(np.max(np.abs(self.centre) / self.scale, where=self._spread > 0, initial=0))

    @cached_property
    def is_tame(self) -> bool:
        """Whether X can be multiplied as it is, and centred and scaled afterwards."""
        is_near = np.abs(self.centre) < 1e4 * self.scale
        return self._X.dtype == float and bool(np.all(is_near & (abs(np.log(self.scale)) < 200)))

    @cached_property
    def squared_columns(self) -> Matrix:
        """`columns`, with each entry squared."""
        C = self.columns
        return sparse.csr_array((C.data**2, C.indices, C.indptr), C.shape)

    @cached_property
    def squared_lengths(self) -> Array:
        """Of the rows of a sparse X."""
        return self.squared_columns.T @ np.ones(self.d)

    def rows(self, which: slice | Array) -> Matrix:
        """Those rows of A. They are sparse if X is, unless there is a `basis`."""
        rows = self._unturned(which)
        return rows if self.basis is None else rows @ self.basis

    def blocks(self, dense: bool = False) -> Iterator[tuple[slice, Matrix]]:
        """A, in pieces that are safe to hold as dense arrays."""
        size = max(NUMBERS_IN_A_BLOCK // self.width, self.width)
        if self.is_sparse and not dense and self.basis is None:
            size = self.n
        for start in range(0, self.n, size):
            block = self.rows(which := slice(start, start + size))
            yield which, block.toarray() if dense and sparse.issparse(block) else block

    def in_single_precision(self) -> Array:
        """A copy of a dense A that is twice as quick to read."""
        copy = np.empty((self.n, self.width), np.float32)
        copy[:, self.d :] = 1
        for which in row_blocks(self._X, 1 << 15):
            centred = self._X[which] - self.centre
            np.multiply(centred, 1 / self.scale, out=copy[which, : self.d], casting="same_kind")
        return copy

    def sweep(self, V: Array, slopes: Slopes, copy: Array | None = None) -> Array:
        """slopes(V Aᵀ) A, making both products while each block is in the cache."""
        if self.basis is not None:
            return self._sweep(V @ self.basis.T, slopes, copy) @ self.basis
        return self._sweep(V, slopes, copy)

    def unturn(self, V: Array) -> Array:
        """The same weights, for A before any change of basis."""
        return V if self.basis is None else V @ self.basis.T

    def raw_weights(self, V: Array) -> Array:
        """[W, b], which gives the same scores on X as V does on A before any change of basis."""
        raw = np.zeros((*V.shape[:-1], self.d + 1))
        W = np.divide(V[..., : self.d], self.scale, out=raw[..., :-1])
        if self.fit_intercept:
            raw[..., -1] = V[..., -1] - W @ self.centre
        return raw

    def _sweep(self, V: Array, slopes: Slopes, copy: Array | None) -> Array:
        if copy is not None:
            total, rough = np.zeros_like(V), V.astype(np.float32)
            used = slice(0 if rough[:, : self.d].any() else self.d, None)  # at first, only biases
            for which in row_blocks(copy, NUMBERS_IN_A_BLOCK * (8 if len(V) == 1 else 3)):
                scores = (copy[which, used] @ rough[:, used].T).T.copy()
                total += (copy[which].T @ slopes(scores, which).astype(np.float32, copy=False).T).T
            return total
        if self._stored is not None and not self.is_sparse:
            return slopes(V @ self._stored.T, slice(None)) @ self._stored
        if self.is_tame:
            return self._sweep_unstandardised(V, slopes)
        blocks = ((which, self._unturned(which)) for which in row_blocks(self._X))
        return np.asarray(sum((A.T @ slopes((A @ V.T).T, which).T).T for which, A in blocks))

    def _sweep_unstandardised(self, V: Array, slopes: Slopes) -> Array:
        W, X = V[:, : self.d] / self.scale, self._X
        b = V[:, self.d :].sum(axis=1, keepdims=True) - (W @ self.centre)[:, None]
        total, on_ones = np.zeros_like(V), np.zeros((len(V), 1))
        for which in row_blocks(X):
            scores = (X @ W.T).T.copy() if self.is_sparse else W @ X[which].T
            slope = slopes(np.add(scores, b, out=scores), which)
            total[:, : self.d] += (self.columns @ slope.T).T if self.is_sparse else slope @ X[which]
            on_ones += slope.sum(axis=1, keepdims=True)
        total[:, : self.d] = (total[:, : self.d] - on_ones * self.centre) / self.scale
        total[:, self.d :] = on_ones
        return total

    def _unturned(self, which: slice | Array) -> Matrix:
        """Rows of A, before any change of basis."""
        if self._stored is None and self.is_sparse:
            self._stored = self._standardise_sparse(self._X)
        if self._stored is None:
            return self._standardise(self._X[which])
        is_all = isinstance(which, slice) and which.start == 0 and which.stop >= self.n
        return self._stored if is_all else self._stored[which]

    def _standardise(self, X: Array) -> Array:
        A = np.empty((len(X), self.width))
        np.subtract(X, self.centre, out=A[:, : self.d])
        A[:, self.d :] = 1
        A /= np.concatenate([self.scale, [1]])[: self.width]
        return A

    def _standardise_sparse(self, X: Matrix) -> Matrix:
        data = (X.data - self.centre.take(X.indices)) / self.scale.take(X.indices)
        A = sparse.csr_array((data, X.indices, X.indptr), X.shape)
        ones = sparse.csr_array(np.ones((self.n, 1)))
        return sparse.hstack([A, ones], format="csr") if self.fit_intercept else A


def _measure(X: Array, centred: bool) -> tuple[Array, Array]:
    """Each column's centre and its usual distance from it. Medians, so no outlier sets them."""
    sample = X[:: max(len(X) // ROWS_TO_MEASURE, 1)].astype(float)
    middle = len(sample) // 2
    centre = np.sort(sample, axis=0)[middle] * centred
    spread = np.sort(np.abs(sample - centre), axis=0)[middle]
    if (flat := np.flatnonzero(spread == 0)).size:  # mostly one value, or only one
        for which in row_blocks(X):
            spread[flat] += np.abs(X[which, flat] - centre[flat]).sum(axis=0) / len(X)
    return centre, spread


def _measure_sparse(columns: Matrix, centred: bool) -> tuple[Array, Array]:
    """Only a column with no zero in it can be centred, and only such a column can need it."""
    centre, spread = np.zeros((2, columns.shape[0]))
    counts = np.diff(columns.indptr)
    if (used := np.flatnonzero(counts)).size:
        starts, sizes = columns.indptr[used], np.abs(columns.data)
        mean = np.add.reduceat(sizes, starts) / counts[used]
        usual = np.sort([sizes[starts], sizes[starts + counts[used] - 1], mean], axis=0)[1]
        spread[used] = np.where(usual > 0, usual, mean)
    if centred and (full := np.flatnonzero(counts == columns.shape[1])).size:
        centre[full], spread[full] = _measure(columns[full].toarray().T, centred)
    return centre, spread
