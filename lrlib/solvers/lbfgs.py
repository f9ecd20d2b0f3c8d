"""L-BFGS, which buys a better preconditioner once its steps have cost as much as that would."""

from dataclasses import replace

import numpy as np

from lrlib.arrays import Array
from lrlib.solvers.costs import cost_of_covariance, cost_of_gradient
from lrlib.solvers.newton import Inverse
from lrlib.solvers.preconditioners import (
    WIDEST_COVARIANCE,
    Preconditioner,
    from_second_moments,
    from_variances,
    sample_size,
)
from lrlib.solvers.problem import Point, Problem, Rough
from lrlib.solvers.separation import refuse_complete_separation

MEMORY = 10
TOLERANCE = 3e-9  # of the estimated gap to the least J, relative to J
SETTLED = 3e-3  # a step gains this share of J once the scores have nearly stopped moving
CERTAIN_GAP = 1e-6
LARGEST_ROUGH_COPY = 1 << 25  # entries


def lbfgs(problem: Problem, V: Array, max_steps: int) -> tuple[Point, bool]:
    """The last point, and whether it is the minimiser."""
    design, guide, history = problem.design, Guide(problem), History(V.size)
    is_short = problem.loss.n_rows == 1 and guide.price <= 4
    if not is_short and not design.is_sparse and design.entries <= LARGEST_ROUGH_COPY:
        problem.rough = Rough(design.in_single_precision())
    point = measured = problem.record(problem.at(V))
    gains: list[float] = []
    is_done = False
    for count in range(max_steps):
        is_quick = len(gains) > 2 and gains[-1] < gains[0] * 0.25 ** (len(gains) - 1)
        if not is_quick:
            guide.refresh(count, point)
            if count % 8 == 7 and gains[-1] < SETTLED * point.objective:
                problem.leave_out_settled(point)
        if guide.covariance and not guide.covariance.is_reliable:
            break  # Newton's method deals with columns that nearly coincide
        direction = -history.times_inverse_hessian(point.gradient, guide.precondition)
        if len(direction) > 1:
            direction -= direction.mean(axis=0)
        gains.append(-float(np.vdot(point.gradient, direction)) / 2)

        is_close = _gap(gains) <= TOLERANCE * point.objective and (
            problem.is_level(point) if guide.covariance else is_certainly_close(problem, point)
        )
        is_exact = point is measured and problem.rough is None
        is_easy = is_quick and guide.covariance is not None and guide.covariance.suits_float32
        is_easy &= problem.rough is None or problem.rough.rows is None
        if is_done := is_close and (is_exact or is_easy):
            break
        if is_done := is_easy and _is_one_step_away(gains, point) and problem.is_level(point):
            point = replace(point, V=point.V + direction, objective=point.objective - gains[-1])
            problem.record(point)
            break
        has_room = gains[-1] > (0 if is_exact else 1e-14 * point.objective) and not is_close
        if better := has_room and problem.line_search(point, direction):
            history.add(better.V - point.V, better.gradient - point.gradient)
            refuse_complete_separation(problem, better)
            point, measured = _best_on_the_line(point, better), problem.record(better)
        elif is_exact:
            break
        else:  # the short cuts have done what they can, and float64 has the last word
            problem.rough = None
            point = measured = problem.at(point.V)
            problem.objectives[-1] = point.objective
    problem.rough = None
    return point, is_done


def _gap(gains: list[float]) -> float:
    """The sum of the gains to come, if they go on shrinking as they have lately."""
    if len(gains) < 3 or gains[-1] <= 0:
        return 100 * gains[-1]
    width, span = 1 + len(gains) // 25, max(2, len(gains) // 3)
    recent, earlier = max(gains[-width:]), max(gains[-span - width : -span])
    return recent / max(1 - (recent / earlier) ** (1 / span), 1e-4) if earlier > 0 else recent


def _is_one_step_away(gains: list[float], point: Point) -> bool:
    """Whether the gains shrink so fast that the next step need not be checked."""
    rate = max(gains[-1] / gains[-2], gains[-2] / gains[-3])
    return rate < 0.1 and rate * gains[-1] <= TOLERANCE / 4 * point.objective


def _best_on_the_line(start: Point, end: Point) -> Point:
    """Near the minimum J is nearly quadratic, so an exact line search needs no new gradient."""
    step = end.V - start.V
    slope_left = np.vdot(end.gradient, step) / np.vdot(start.gradient, step)
    if not abs(slope_left) < 0.7 or start.objective > 1.01 * end.objective:
        return end
    further = slope_left / (1 - slope_left)

    def extended(first: Array, second: Array) -> Array:
        result = second - first
        result *= further
        return np.add(result, second, out=result)

    gradient, scores = extended(start.gradient, end.gradient), extended(start.scores, end.scores)
    return Point(end.V + further * step, end.objective, gradient, scores)


class Guide:
    """The preconditioner, remade at growing intervals as the curvature changes."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.price = cost_of_covariance(problem, sample_size(problem)) / cost_of_gradient(problem)
        if problem.design.width > WIDEST_COVARIANCE:
            self.price = np.inf
        self.covariance: Inverse | None = None
        self._due, self._last_bought = 0, -4

    def refresh(self, count: int, point: Point) -> None:
        if count < self._due:
            return
        self._due = count + max(5, count)
        if count - self._last_bought >= self.price:
            self._last_bought = count
            self.precondition, self.covariance = from_second_moments(self.problem, point)
        elif self.covariance is None:
            self.precondition, is_fleeting = from_variances(self.problem, point)
            if is_fleeting:
                self._due = count + 6
            elif count:
                self._due = 4 * count


class History:
    """The last few steps, and how each changed the gradient."""

    def __init__(self, size: int) -> None:
        self._steps, self._changes = np.zeros((2, MEMORY, size))
        self._products = np.eye(MEMORY)  # stepᵢ · changeⱼ, where step i is no later than change j
        self._count = 0

    def add(self, step: Array, change: Array) -> None:
        if np.vdot(step, change) > 0:
            slot = self._count % MEMORY
            self._steps[slot], self._changes[slot] = step.ravel(), change.ravel()
            self._products[slot] = 0
            self._count += 1
            self._products[: self._count, slot] = self._steps[: self._count] @ self._changes[slot]

    def times_inverse_hessian(self, gradient: Array, precondition: Preconditioner) -> Array:
        """L-BFGS's two loops as two small solves (Byrd, Nocedal and Schnabel, 1994)."""
        if not self._count:
            return precondition(gradient)
        used = slice(self._count)
        S, Y, shape = self._steps[used], self._changes[used], gradient.shape
        products = self._products[used, used]
        last = (self._count - 1) % MEMORY
        scale = products[last, last] / np.vdot(Y[last], precondition(Y[last].reshape(shape)))
        inverse = np.linalg.inv(products)
        amounts = inverse @ (S @ gradient.ravel())
        result = scale * precondition(gradient - (amounts @ Y).reshape(shape)).ravel()
        result += ((products.diagonal() * amounts - Y @ result) @ inverse) @ S
        return result.reshape(shape)


def is_certainly_close(problem: Problem, point: Point) -> bool:
    """Small steps prove little without the covariance: a long, flat valley may remain.

    But the penalty's curvature is there in every direction, which bounds what is left to gain.
    """
    d = problem.design.d
    if problem.lam == 0:
        return problem.design.width > WIDEST_COVARIANCE
    bound = np.sum(point.gradient[:, :d] ** 2 / problem.penalty[:d]) / 2
    return bool(bound <= CERTAIN_GAP * point.objective)
