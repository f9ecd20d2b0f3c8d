"""Global state that a test sets for the code that it calls: seeds, error handling and patches.

It goes one way. A student who could set the tests' generator could choose their inputs.
"""

import pkgutil
import random
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from typing import Any, ClassVar

import numpy as np

DEFAULT_ERRORS = np.geterr()
# These reach the student by other means.
NOT_FORWARDED = ("__main__.", "sys.stdout", "sys.stderr")
ABSENT = object()


class Surroundings:
    """The test process's end, for one student's process."""

    seeded: ClassVar[set[str]] = set()

    def __init__(self) -> None:
        self._errors = DEFAULT_ERRORS
        self._originals: dict[str, tuple[Any, str, Any]] = {}
        self._sent: dict[str, Any] = {}  # the patches that are in force over there

    @contextmanager
    def of_a_cell(self, patches: Iterable[str]) -> Iterator[None]:
        """Afterwards all is as it was, so that nothing carries over to the next submission."""
        for path in (path for path in patches if not path.startswith(NOT_FORWARDED)):
            with suppress(ImportError, AttributeError, ValueError):  # the test will say so
                self._originals[path] = _locate(path)
        try:
            yield
        finally:
            self.seeded.clear()
            for place in self._originals.values():
                _put(*place)

    def news(self) -> dict[str, Any]:
        """What has changed since the student's process was last told."""
        news = {name: STATES[name][0]() for name in self.seeded}
        self.seeded.clear()
        if (errors := np.geterr()) != self._errors:
            news["errors"] = self._errors = errors
        for path, (owner, name, original) in self._originals.items():
            value = getattr(owner, name, ABSENT)
            if value is not self._sent.get(path, original):
                self._sent[path] = value
                change = "restore" if value is original else "delete" if value is ABSENT else "set"
                news[path] = change, value if change == "set" else None
        return news


def notice_seeding() -> None:
    """Once, in the test process. The same seed twice leaves no trace in the generator's state."""

    def noticed(name: str, seed: Callable[..., None]) -> Callable[..., None]:
        @wraps(seed)
        def seeding(*args: Any, **kwargs: Any) -> None:
            seed(*args, **kwargs)
            Surroundings.seeded.add(name)

        return seeding

    random.seed = noticed("random", random.seed)
    np.random.seed = noticed("numpy", np.random.seed)


@contextmanager
def fresh() -> Iterator[None]:
    """For one submission: the tests start as in a new kernel, and leave nothing for the next."""
    seed_randomness()
    Surroundings.seeded.clear()
    with np.errstate(), warnings.catch_warnings(action="default"):
        yield


def seed_randomness() -> None:
    """The same notebook must get the same marks each time."""
    random.seed(0)
    np.random.seed(0)
    # Where a seedless default_rng() gets its entropy.
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


def adopt(news: dict[str, Any]) -> None:
    """In the student's process."""
    for key, value in news.items():
        if key == "errors":
            np.seterr(**value)
        elif key in STATES:
            STATES[key][1](value)
        else:
            with suppress(ImportError):  # a library that the student cannot use either
                owner, name, original = _first_located(key)
                change, new = value
                _put(owner, name, {"restore": original, "delete": ABSENT, "set": new}[change])


STATES: dict[str, tuple[Callable[[], Any], Callable[[Any], None]]] = {
    "random": (random.getstate, random.setstate),
    "numpy": (np.random.get_state, np.random.set_state),
}


def _locate(path: str) -> tuple[Any, str, Any]:
    """The owner of "numpy.linalg.inv", the last name, and its value."""
    owner_path, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(owner_path)
    return owner, name, getattr(owner, name, ABSENT)


_first_located = cache(_locate)


def _put(owner: Any, name: str, value: Any) -> None:
    if value is not ABSENT:
        setattr(owner, name, value)
    elif hasattr(owner, name):
        delattr(owner, name)
