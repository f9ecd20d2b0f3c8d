"""Softmax regression for K classes: the model, its loss and the loss's derivatives.

X is (n, d), y is (n,) with labels 0 … K−1, and W is (K, d), with a row wₖ for each class.
The scores Z = X Wᵀ are (n, K).
"""

import numpy as np
from numpy.typing import ArrayLike

from lrlib.arrays import Array, Matrix


def softmax(Z: ArrayLike) -> Array:
    """softmax(z)ₖ = exp(zₖ) / Σⱼ exp(zⱼ) for each row z of Z, for any scores."""
    return normalised(np.exp(shifted(np.asarray(Z, dtype=float))))


def shifted(Z: Array) -> Array:
    """Each row minus its largest score: the softmax is the same, and exp cannot overflow."""
    return Z - Z.max(axis=-1, keepdims=True)


def normalised(odds: Array) -> Array:
    """Each row divided by its sum, in place."""
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def log_softmax(Z: ArrayLike) -> Array:
    """log softmax(z)ₖ = zₖ − log Σⱼ exp(zⱼ) for each row z of Z, for any scores."""
    Z = shifted(np.asarray(Z, dtype=float))
    # The sum is 1 plus the rest. Keeping the rest apart saves its digits when it is tiny.
    below_top = Z < 0
    rest = (np.exp(Z) * below_top).sum(axis=-1, keepdims=True)
    ties = Z.shape[-1] - 1 - below_top.sum(axis=-1, keepdims=True)
    return Z - np.log1p(rest + ties)


def softmax_example_loss(Z: Array, y: Array) -> Array:
    """ℓᵢ = −log softmax(zᵢ)[yᵢ], shape (n,)."""
    return -log_softmax(Z)[np.arange(len(y)), y]


def softmax_example_slope(P: Array, y: Array) -> Array:
    """∂ℓᵢ/∂zᵢₖ = pᵢₖ − [yᵢ = k], shape (n, K), from the probabilities P = softmax(Z)."""
    slope = P.copy(order="K")
    own = np.arange(len(y)), y
    # p − 1 is minus the sum of the other probabilities, which stays exact as p nears 1.
    slope[own] = 0
    slope[own] = -slope.sum(axis=1)
    return slope


def softmax_example_curvature(P: Array, k: int, j: int) -> Array:
    """∂²ℓᵢ/∂zᵢₖ∂zᵢⱼ = pᵢₖ ([k = j] − pᵢⱼ), shape (n,), from the probabilities P = softmax(Z)."""
    return P[:, k] * (np.delete(P, k, axis=1).sum(axis=1) if k == j else -P[:, j])


def softmax_loss(W: Array, X: Matrix, y: Array, lam: float) -> float:
    """J(W) = −Σᵢ log softmax(W xᵢ)[yᵢ] + λ Σₖ wₖᵀwₖ."""
    return float(softmax_example_loss(X @ W.T, y).sum() + lam * np.sum(W * W))


def softmax_gradient(W: Array, X: Matrix, y: Array, lam: float) -> Array:
    """∇J(W) = (P − Y)ᵀ X + 2λW, shape (K, d), with P = softmax(X Wᵀ) and Y the one-hot labels."""
    return softmax_example_slope(softmax(X @ W.T), y).T @ X + 2 * lam * W


def softmax_hessian(W: Array, X: Array, y: Array, lam: float) -> Array:
    """H, shape (Kd, Kd), by `W.ravel()`. Its (k, j) block is Xᵀ diag(pₖ ([k = j] − pⱼ)) X.

    The penalty adds 2λI. The labels play no part.
    """
    P, classes = softmax(X @ W.T), range(len(W))
    blocks = [[(X.T * softmax_example_curvature(P, k, j)) @ X for j in classes] for k in classes]
    return np.block(blocks) + 2 * lam * np.eye(W.size)


def softmax_predict(W: Array, X: Matrix) -> Array:
    """argmaxₖ wₖᵀxᵢ, shape (n,): each example's most probable class."""
    return np.argmax(X @ W.T, axis=1)


def softmax_to_binary(W: Array) -> Array:
    """w = w₁ − w₀, shape (d,): the same model as W when K = 2 and class 1 is +1."""
    return W[1] - W[0]
