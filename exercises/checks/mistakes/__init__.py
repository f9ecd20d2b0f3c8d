"""Mistakes that students make, each written once, as the code that makes it.

The diagnosis, the tests of the checks and the demo's sample class all run these definitions.
A mistake's docstring is what the student is told.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from checks.task import Function


@dataclass(frozen=True, eq=False)
class Mistake:
    function: str
    name: str  # short, and unique in its assignment: the class report shows it
    code: Function
    section: str | None  # a label in `checks.sections`, if not the task's own
    step_counts: Sequence[int]
    slip: bool  # the method is right, but for a constant factor or a count that is out by one
    near_miss: bool  # known by results that are nearly right, whatever their digits

    @property
    def explanation(self) -> str:
        return " ".join(str(self.code.__doc__).split())


_by_module: defaultdict[str, list[Mistake]] = defaultdict(list)


def mistake(
    function: str,
    name: str,
    section: str | None = None,
    step_counts: Sequence[int] = (),
    slip: bool = False,
    near_miss: bool = False,
) -> Callable[[Function], Function]:
    """Register a wrong version of `function`. A `slip` keeps half marks.

    If its result depends on how long the student lets a loop run, give it a last parameter for
    that, with a default, and list in `step_counts` the values to recognise as well.
    """

    def register(code: Function) -> Function:
        _by_module[code.__module__].append(
            Mistake(function, name, code, section, step_counts, slip, near_miss)
        )
        return code

    return register


def mistakes_of(assignment: str) -> list[Mistake]:
    return _by_module[import_module(f"checks.mistakes.{assignment}").__name__]


def mistakes_in(assignment: str, function: str) -> list[Mistake]:
    return [mistake for mistake in mistakes_of(assignment) if mistake.function == function]
