"""Logistic regression and Naive Bayes, in two layers.

The plain functions read like the book and need only NumPy. The estimators follow
scikit-learn's convention, check their input and are built for speed.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lrlib import datasets
from lrlib.equivalence import (
    bernoulli_to_logistic,
    gaussian_to_logistic,
    gaussian_to_quadratic,
    multinomial_to_logistic,
)
from lrlib.errors import ConvergenceError, SeparationError
from lrlib.logistic import (
    absorb_bias,
    example_curvature,
    example_loss,
    example_slope,
    label_probability,
    laplace_covariance,
    logistic_gradient,
    logistic_hessian,
    logistic_loss,
    logit,
    map_gradient,
    map_hessian,
    map_loss,
    prior_to_lambda,
    sigmoid,
    standard_errors,
)
from lrlib.multiclass import (
    log_softmax,
    softmax,
    softmax_example_curvature,
    softmax_example_loss,
    softmax_example_slope,
    softmax_gradient,
    softmax_hessian,
    softmax_loss,
    softmax_predict,
    softmax_to_binary,
)
from lrlib.naive_bayes import (
    bayes_rule,
    bernoulli_log_likelihood,
    bernoulli_posterior,
    count_words,
    fit_bernoulli_nb,
    fit_gaussian_nb,
    fit_gaussian_nb_per_class,
    fit_multinomial_nb,
    gaussian_log_likelihood,
    gaussian_posterior,
    gaussian_posterior_per_class,
    log_product,
    multinomial_posterior,
    smoothed_frequencies,
)
from lrlib.optimisers import Trace, backtrack, gradient_descent, newton, safe_step, sgd, sgd_epoch

if TYPE_CHECKING:
    from lrlib.estimators import (
        BernoulliNB,
        CategoricalNB,
        GaussianNB,
        LogisticRegression,
        MultinomialNB,
    )

__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "ConvergenceError",
    "GaussianNB",
    "LogisticRegression",
    "MultinomialNB",
    "SeparationError",
    "Trace",
    "absorb_bias",
    "backtrack",
    "bayes_rule",
    "bernoulli_log_likelihood",
    "bernoulli_posterior",
    "bernoulli_to_logistic",
    "count_words",
    "datasets",
    "example_curvature",
    "example_loss",
    "example_slope",
    "fit_bernoulli_nb",
    "fit_gaussian_nb",
    "fit_gaussian_nb_per_class",
    "fit_multinomial_nb",
    "gaussian_log_likelihood",
    "gaussian_posterior",
    "gaussian_posterior_per_class",
    "gaussian_to_logistic",
    "gaussian_to_quadratic",
    "gradient_descent",
    "label_probability",
    "laplace_covariance",
    "log_product",
    "log_softmax",
    "logistic_gradient",
    "logistic_hessian",
    "logistic_loss",
    "logit",
    "map_gradient",
    "map_hessian",
    "map_loss",
    "multinomial_posterior",
    "multinomial_to_logistic",
    "newton",
    "prior_to_lambda",
    "safe_step",
    "sgd",
    "sgd_epoch",
    "sigmoid",
    "smoothed_frequencies",
    "softmax",
    "softmax_example_curvature",
    "softmax_example_loss",
    "softmax_example_slope",
    "softmax_gradient",
    "softmax_hessian",
    "softmax_loss",
    "softmax_predict",
    "softmax_to_binary",
    "standard_errors",
]


def __getattr__(name: str) -> Any:
    """Load the estimators and plots on first use: what they import takes about a second."""
    if name == "plots":
        return import_module("lrlib.plots")
    if name in __all__:
        return getattr(import_module("lrlib.estimators"), name)
    raise AttributeError(f"module 'lrlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
