"""Tests that rely on sharing a process with the answer give the marks that a real kernel gives."""

import shutil
import subprocess

import pytest

from tests.grader import shapes
from tests.grader.classroom import BIN, ENVIRONMENT, Classroom, inserted

GIVEN = """
import contextlib, io, random, warnings
from unittest import mock
import numpy as np
np.random.seed(42)
"""
DATA = "x = np.random.rand(50)\ny = 3 * x + 1"
# name: (the solution, its test, a right answer in another style, a wrong answer)
QUESTIONS = {
    "slope": (
        "slope = np.polyfit(x, y, 1)[0]",
        "assert len(x) == 50 and abs(slope - 3) < 1e-6",
        "slope = np.cov(x, y)[0, 1] / x.var(ddof=1)",
        "slope = y.mean() / x.mean()",
    ),
    "grid": (
        "def grid(n): return [[0] * n for _ in range(n)]",
        "import math\ng = grid(3)\ng[0][0] = 1\nassert g[1][0] == 0",
        "def grid(n): return np.zeros((n, n)).tolist()",
        "def grid(n): return [[0] * n] * n",
    ),
    "hypotenuse": (
        "def hypotenuse(a, b): return (a * a + b * b) ** 0.5",
        "assert hypotenuse(3, 4) == 5",
        "def hypotenuse(a, b): return math.hypot(a, b)",
        "def hypotenuse(a, b): return a + b",
    ),
    "deep": (
        "def deep(m): return [list(row) for row in m]",
        "m = [[1], [2]]\nc = deep(m)\nassert c == m and c[0] is not m[0]",
        "def deep(m): return eval(repr(m))",
        "def deep(m): return m[:]",
    ),
    "nested": (
        "def nested(d): d['a'].append(1)",
        "inner = []\nnested({'a': inner})\nassert inner == [1]",
        "def nested(d): d['a'] += [1]",
        "def nested(d): d['a'] = d['a'] + [1]",
    ),
    "head": (
        "def head(v): return v[:2].copy()",
        "v = np.arange(4.0)\nh = head(v)\nh[0] = 9\nassert v[0] == 0 and len(h) == 2",
        "def head(v): return v[[0, 1]]",
        "def head(v): return v[1::-1][::-1]",
    ),
    "strict": (
        "def strict(z): return np.exp(-np.logaddexp(0, -z))",
        "with np.errstate(over='raise'):\n    assert strict(np.array([-1000.0]))[0] == 0",
        "def strict(z): return (1 + np.tanh(z / 2)) / 2",
        "def strict(z): return 1 / (1 + np.exp(-z))",
    ),
    "quiet": (
        "def quiet(p): return np.log(p) if p else -np.inf",
        "with warnings.catch_warnings():\n    warnings.simplefilter('error')\n    quiet(0.0)",
        "def quiet(p): return np.log(max(p, 1e-300))",
        "def quiet(p): return np.log(p)",
    ),
    "say": (
        "def say(a, b): print(a / b if b else np.inf)",
        "with contextlib.redirect_stdout(io.StringIO()) as out, warnings.catch_warnings():\n"
        "    warnings.simplefilter('ignore')\n    say(1, 0)\nassert out.getvalue() == 'inf\\n'",
        "def say(a, b): print(np.float64(a) / b)",
        "def say(a, b): print(0)",
    ),
    "average": (
        "def average(v): return sum(v) / len(v)",
        "with mock.patch('numpy.mean', side_effect=AssertionError):\n"
        "    assert average([1, 3]) == 2",
        "def average(v): return np.sum(v) / len(v)",
        "def average(v): return np.mean(v)",
    ),
    "middle": (
        "def middle(v): return np.mean(sorted(v)[1:3])",
        "kept = np.median\ndel np.median\ntry:\n    assert middle([1, 2, 4, 9]) == 3\n"
        "finally:\n    np.median = kept",
        "def middle(v): return np.mean(np.sort(v)[1:-1])",
        "def middle(v): return np.median(v)",
    ),
    "ask": (
        "def ask(): return int(input())",
        "with mock.patch('builtins.input', return_value='7'):\n    assert ask() == 7",
        "def ask(): return float(input('How many?'))",
        "def ask(): return input()",
    ),
    "draw": (
        "def draw(): return np.random.rand(), random.random()",
        "for _ in range(2):\n    np.random.seed(7); random.seed(7)\n"
        "    assert np.allclose(draw(), [0.07630829, 0.32383276])",
        "def draw(): return np.random.uniform(), random.uniform(0, 1)",
        "def draw(): return np.random.randn(), random.random()",
    ),
    "Stack": (
        "class Stack:\n    def push(self, item): self.top = item\n"
        "    def pop(self): return self.top",
        "stack = Stack()\nstack.push(1)\nassert stack.pop() == 1",
        "class Stack(list):\n    push = list.append",
        "class Stack(list): pass",
    ),
    "valid": (
        "def valid(a): return a[a >= 0]",
        "assert valid(np.array([1.0, -9, 3])).mean() == 2",
        "def valid(a): return np.ma.masked_less(a, 0)",
        "def valid(a): return abs(a)",
    ),
    "fit": (
        "def fit(model, t, u): return u[1] / model(t[1], 1)",
        "t = np.arange(5.0)\nassert abs(fit(lambda t, a: a * t, t, 2 * t) - 2) < 1e-5",
        "from scipy.optimize import curve_fit\ndef fit(*data): return curve_fit(*data)[0][0]",
        "def fit(model, t, u): return 1",
    ),
    "clean": ("clean = [3, 4]", "assert clean == [3, 4]", "clean = [*range(3, 5)]", "clean = []"),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    cells = [shapes.cell("given", GIVEN, locked=True), shapes.cell("data", DATA, locked=True)]
    for name, (solution, test, *_) in QUESTIONS.items():
        cells.append(shapes.cell(f"{name}-answer", solution, solution=True))
        cells.append(shapes.cell(name, test, points=1))
    cells.append(shapes.cell("rescue", "clean = [3, 4]  # to carry on with", locked=True))
    cells.append(shapes.cell("show", "callable(hypotenuse)", locked=True))
    room = Classroom(tmp_path_factory.mktemp("one process"), shapes.notebook(cells), settings="")
    room.run("release")
    for student, style in (("right", 2), ("wrong", 3)):
        notebook = room.solved(**{name: texts[style] for name, texts in QUESTIONS.items()})
        inserted(notebook, "np.random.rand()", after="given")
        room.submit(student, inserted(notebook, "clean", after="rescue"))
    room.run("grade", "shapes")
    return room


def test_right_answers_earn_all_and_wrong_ones_nothing(room):
    marks = {"right": dict.fromkeys(QUESTIONS, 1), "wrong": dict.fromkeys(QUESTIONS, 0)}
    assert room.grades() == marks


def test_a_supplied_cell_that_only_uses_an_answer_leaves_its_second_chance(room, tmp_path):
    shutil.copytree(room.root, tmp_path, dirs_exist_ok=True)
    copy = Classroom(tmp_path, room.source, settings="")
    notebook = inserted(copy.solved(hypotenuse=""), QUESTIONS["hypotenuse"][0], after="rescue")
    copy.submit("late", notebook)
    copy.run("grade", "shapes")
    assert copy.grades()["late"]["hypotenuse"] == 1


def test_a_real_kernel_agrees(room):
    ours = room.grades()
    room.sql("update grade set auto_score = -1")
    command = [BIN / "nbgrader", "autograde", "shapes", "--force"]
    subprocess.run(command, cwd=room.exercises, env=ENVIRONMENT, check=True, capture_output=True)
    assert room.grades() == ours
