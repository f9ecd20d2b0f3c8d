"""Answers that match no known mistake, and the limits of follow-through."""

import pytest
from checks.attempt import attempt
from checks.mistakes import mistakes_in, mistakes_of
from checks.outcome import call_ours, differing
from checks.task import tasks_of

from tests.assignments.answers import EXACT, cells, marked, namespace_with, points, solutions

NEGATED_GRADIENT = "def logistic_gradient(w, X, y): return (y * label_probability(w, X, -y)) @ X"
ASCENT = """
def gradient_descent(X, y, step, n_steps):
    w = np.zeros(X.shape[1])
    for _ in range(n_steps):
        w = w + step * logistic_gradient(w, X, y)
    return w
"""
UNCAPPED_NEWTON = """
def newton(X, y, lam):
    w = np.zeros(X.shape[1])
    while np.abs(g := map_gradient(w, X, y, lam)).max() > 1e-8:
        s = np.linalg.solve(map_hessian(w, X, y, lam), g)
        while map_loss(w - s, X, y, lam) > map_loss(w, X, y, lam) + 1e-10:
            s = s / 2
        w = w - s
    return w
"""
# Answers every call that the visible tests made, and repeats the last answer to any other.
PARROT = """
def {name}(*arguments):
    return remembered.get(repr(arguments), [*remembered.values()][-1])
"""


def test_an_unknown_mistake_gets_an_example_that_the_student_can_paste():
    answer = {"map_loss": "def map_loss(w, X, y, lam): return 42.0"}
    lost, [note, *_] = marked("ps4", answer)
    assert lost == {"map_loss": points("ps4")["map_loss"]}
    call = note.text.split("Try `")[1].split("`")[0]
    right = eval(call, namespace_with("ps4", {}))
    assert f"expected `{right:.7g}` and got `42`" in note.text
    assert note.mistake is None and note.page


def test_a_right_function_that_calls_a_wrong_or_missing_one_earns_its_marks():
    for gradient in (NEGATED_GRADIENT, ""):
        lost, notes = marked("ps3", {"logistic_gradient": gradient})
        assert set(lost) == {"logistic_gradient"}
        assert "costs you only once" in notes[-1].text


def test_a_loop_that_a_wrong_gradient_would_never_end_earns_its_marks():
    gradient = "def map_gradient(w, X, y, lam): return np.ones(len(w))"
    lost, _ = marked("ps4", {"map_gradient": gradient, "newton": UNCAPPED_NEWTON})
    assert set(lost) == {"map_gradient"}


@pytest.mark.parametrize("tolerance", ["3e-2", "1e-2", "1e-3"])
def test_a_loop_that_stops_early_is_not_blamed_on_its_line_search(tolerance):
    _, notes = marked("ps4", {"newton": UNCAPPED_NEWTON.replace("1e-8", tolerance)})
    assert [note.mistake for note in notes] == ["Newton's method stopped early"]


def test_an_order_may_be_longer_than_the_data():
    shortened = solutions("ps4")["sgd_epoch"].replace("in order:", "in order[: len(y)]:")
    lost, [note] = marked("ps4", {"sgd_epoch": shortened})
    assert set(lost) == {"sgd_epoch"} and "order=np.array([2, 0, 2, 2])" in note.text


def test_follow_through_never_lowers_a_mark():
    lost, _ = marked("ps3", {"logistic_gradient": NEGATED_GRADIENT, "gradient_descent": ASCENT})
    assert set(lost) == {"logistic_gradient"}


@pytest.mark.parametrize("assignment", EXACT)
def test_returning_the_visible_tests_values_earns_nothing(assignment):
    for name in solutions(assignment):
        namespace = namespace_with(assignment, {}) | {"expect": lambda *_: None}
        remembered = {}

        def recording(*arguments, solution=namespace[name], remembered=remembered):
            return remembered.setdefault(repr(arguments), solution(*arguments))

        exec(cells(assignment)[f"{name}-visible"]["source"], namespace | {name: recording})
        parrot = {"remembered": remembered}
        exec(PARROT.format(name=name), parrot)
        slips = [mistake.code for mistake in mistakes_in(assignment, name) if mistake.slip]
        assert attempt(tasks_of(assignment)[name], parrot[name], slips).share == 0


@pytest.mark.parametrize("assignment", EXACT)
def test_no_quoted_example_is_a_hidden_input(assignment):
    for task in tasks_of(assignment).values():
        for inputs in (task.ordinary, *task.special):
            assert not {*map(repr, inputs.examples)} & {*map(repr, inputs.hidden)}


@pytest.mark.parametrize("assignment", EXACT)
def test_the_quoted_examples_expose_every_known_mistake(assignment):
    for mistake in mistakes_of(assignment):
        task = tasks_of(assignment)[mistake.function]
        examples = [e for inputs in (task.ordinary, *task.special) for e in inputs.examples]
        pairs = [[call_ours(task, f, e) for f in (mistake.code, task.reference)] for e in examples]
        exposed = any(differing(task, got, wanted) or got.changed for got, wanted in pairs)
        too_big_to_quote = not all(inputs.examples for inputs in task.special)
        assert exposed or too_big_to_quote, mistake.name


def test_a_faulty_helper_costs_once_and_is_named_with_an_example_of_its_own():
    multinomial = """
def logit(p): return np.log(p)
def multinomial_to_logistic(pos, neg, prior): return np.log(pos / neg), logit(prior)
"""
    bernoulli = """
def bernoulli_to_logistic(pos, neg, prior):
    return logit(pos) - logit(neg), logit(prior) + np.log((1 - pos) / (1 - neg)).sum()
"""
    answers = {"multinomial_to_logistic": multinomial, "bernoulli_to_logistic": bernoulli}
    lost, [note, *_] = marked("ps2", answers)
    assert lost == {"multinomial_to_logistic": 1.5}
    assert "The mistake is in `logit`" in note.text and "Try `logit(0.2)`" in note.text
    assert note.page.endswith("#sigmoid")


def test_a_helper_with_a_usual_name_and_another_meaning_costs_nothing():
    answer = """
def one_hot(K, y): return np.eye(K)[y].T
def softmax_gradient(W, X, y, lam):
    return (softmax(X @ W.T).T - one_hot(len(W), y)) @ X + 2 * lam * W
"""
    assert marked("ps5", {"softmax_gradient": answer}) == ({}, [])


@pytest.mark.parametrize(
    ("returned", "kept"),
    [
        ("np.logaddexp(0, -y * (X @ w)).mean()", 0.5),
        ("np.log(1 + np.exp(-y * (X @ w))).mean()", 0.5 * 0.75),
        ("-np.logaddexp(0, -y * (X @ w)).sum()", 0),
    ],
)
def test_a_slip_keeps_half_of_what_the_answer_would_have_earned(returned, kept):
    answer = {"logistic_loss": f"def logistic_loss(w, X, y): return {returned}"}
    lost, _ = marked("ps3", answer, only="logistic_loss")
    assert lost["logistic_loss"] == pytest.approx(5 * (1 - kept), abs=0.01)


def test_a_name_that_is_not_defined_yet_is_not_blamed_on_the_mathematics():
    _, [note] = marked("ps3", {"absorb_bias": "def absorb_bias(X): return later(X)"}, "absorb_bias")
    assert "'later'" in note.text and "move it above" in note.text and note.page is None


@pytest.mark.parametrize(
    ("loss", "penalty", "told"), [(1, 7, "the penalty is wrong"), (7, 1, "first at the loss term")]
)
def test_an_unknown_mistake_is_traced_to_the_loss_or_the_penalty(loss, penalty, told):
    returned = f"{loss} * np.logaddexp(0, -y * (X @ w)).sum() + {penalty} * lam * w @ w"
    _, notes = marked("ps4", {"map_loss": f"def map_loss(w, X, y, lam): return {returned}"})
    assert told in notes[0].text
