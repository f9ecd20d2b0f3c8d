"""Helpers that students write for themselves, under the names that they usually give them."""

from typing import Any

import numpy as np
import scipy
from numpy import array

import lrlib
from checks.binary import HUGE_W, SMALL, SMALL_W
from checks.task import Arguments, Function, Task, ordinary
from lrlib.arrays import Array

SCORES = (array([-2.0, 0.5, 3.0]),), (array([-900.0, 900.0]),), (array([-1, 0, 2]),)
ROWS = (array([[1.0, 2, 0], [0.5, -1, 3]]),), (array([[1.0, 2, -2000], [1000, 1001, 999]]),)
WEIGHTED = (SMALL_W, *SMALL), (HUGE_W, *SMALL)


def logsumexp(Z: Array, axis: int | None = -1, keepdims: bool = False) -> Any:
    return scipy.special.logsumexp(Z, axis=axis, keepdims=keepdims)


def one_hot(y: Array, K: int) -> Array:
    return np.eye(K)[y]


def _named(names: str, reference: Function, section: str, *examples: Arguments) -> dict[str, Task]:
    """A helper earns no marks of its own, so it has no hidden inputs."""
    return dict.fromkeys(names.split(), Task(reference, section, ordinary([], *examples)))


SIGMOID = _named("sigmoid stable_sigmoid _sigmoid", lrlib.sigmoid, "sigmoid", *SCORES)
HELPERS = {
    "ps1": SIGMOID,
    "ps2": _named("logit log_odds _logit", lrlib.logit, "sigmoid", (0.2,), (array([0.2, 0.9]),)),
    "ps3": SIGMOID,
    "ps4": SIGMOID
    | _named("logistic_loss", lrlib.logistic_loss, "logistic-loss", *WEIGHTED)
    | _named("logistic_gradient", lrlib.logistic_gradient, "loss-gradient", *WEIGHTED),
    "ps5": _named("log_softmax", lrlib.log_softmax, "shift-invariance", *ROWS)
    | _named("logsumexp log_sum_exp", logsumexp, "shift-invariance", *ROWS)
    | _named("one_hot onehot", one_hot, "softmax-loss", (array([2, 0, 2]), 4)),
}
