"""A stand-in for an object in the other process."""

import copy
import inspect
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from lrcourse.grader.bridge.link import Link

# These only fetch a value or pass on an instruction: the test still judges for itself.
ABILITIES: dict[str, Callable[..., Any]] = {
    "__call__": operator.call,
    "__repr__": repr,
    "__str__": str,
    "__format__": format,
    "__bool__": bool,
    "__int__": int,
    "__float__": float,
    "__index__": operator.index,
    "__len__": len,
    "__iter__": iter,
    "__next__": next,
    "__reversed__": reversed,
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__delitem__": operator.delitem,
    "__enter__": lambda manager: manager.__enter__(),
    "__array__": lambda value, dtype=None, copy=None: np.asarray(value, dtype),
    "__instancecheck__": lambda kind, value: isinstance(value, kind),
    "__subclasscheck__": lambda kind, other: issubclass(other, kind),
}

# These let the object give the verdict, so only the classes that an assignment asks for get them.
_ARITHMETIC = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or")
_OTHERS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "invert", "contains")
OPERATORS: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": getattr(operator, f"__{name}__") for name in _ARITHMETIC + _OTHERS},
    **{
        f"__r{name}__": lambda right, left, name=name: getattr(operator, f"__{name}__")(left, right)
        for name in _ARITHMETIC
    },
    "__hash__": hash,
    "__round__": round,
}

OPERATIONS: dict[str, Callable[..., Any]] = {
    **ABILITIES,
    **OPERATORS,
    "__exit__": lambda manager, kind: manager.__exit__(kind, kind and kind(), None),
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "parameters": lambda function: list(inspect.signature(function).parameters),
}
# Looked up by NumPy and `inspect`, which would take a student's answer for an address or a hook.
NEVER_FORWARDED = ("__array_", "__cuda_", "__dlpack", "__wrapped__", "_partialmethod", "_as_param")


class Proxy:
    __slots__ = ("_link", "_handle")
    _link: "Link"
    _handle: int

    @staticmethod
    @lru_cache(maxsize=256)
    def abilities_of(kind: type) -> tuple[str, ...]:
        return tuple(name for name in ABILITIES if any(name in vars(base) for base in kind.__mro__))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(NEVER_FORWARDED):
            raise AttributeError(name)
        if name == "__signature__":
            names = self._link.ask("parameters", self)
            kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
            return inspect.Signature([inspect.Parameter(name, kind) for name in names])
        return self._link.ask("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._link.ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._link.ask("delattr", self, name)

    def __dir__(self) -> list[str]:
        return self._link.ask("dir", self)

    def __copy__(self) -> Any:
        return self._link.ask("copy", self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self._link.ask("deepcopy", self)

    def __exit__(self, kind: type | None, *_: Any) -> Any:
        return self._link.ask("__exit__", self, kind)


def make_proxy(
    link: "Link", handle: int, class_name: str, abilities: list[str], with_operators: bool
) -> Proxy:
    kind = _proxy_class(class_name, frozenset(abilities), with_operators)
    proxy: Proxy = object.__new__(kind)
    object.__setattr__(proxy, "_link", link)
    object.__setattr__(proxy, "_handle", handle)
    return proxy


@lru_cache(maxsize=256)
def _proxy_class(name: str, abilities: frozenset[str], with_operators: bool) -> type[Proxy]:
    members: dict[str, Any] = {method: _forward(method) for method in abilities & set(ABILITIES)}
    if with_operators:
        members |= {method: _forward(method) for method in OPERATORS}
        members |= {"__eq__": _equals, "__ne__": _differs}
    members["__doc__"] = property(lambda self: self._link.ask("getattr", self, "__doc__"))
    return type(name, (Proxy,), {**members, "__slots__": ()})


def _forward(method: str) -> Callable[..., Any]:
    def forwarded(self: Proxy, /, *args: Any, **kwargs: Any) -> Any:
        return self._link.ask(method, self, *args, **kwargs)

    return forwarded


def _equals(self: Proxy, other: Any) -> Any:
    verdict = self._link.ask("__eq__", self, other)
    return False if verdict is True and _equals_anything(self, other) else verdict


def _differs(self: Proxy, other: Any) -> Any:
    verdict = self._link.ask("__ne__", self, other)
    return True if verdict is False and _equals_anything(self, other) else verdict


def _equals_anything(proxy: Proxy, other: Any) -> bool:
    """Whether the object also claims to equal something that differs from `other`."""
    decoy: Any = "no answer equals this"
    if isinstance(other, int | float):
        decoy = abs(other) * 2 + 7919
    elif isinstance(other, str | list | tuple) and other:
        decoy = other * 2
    try:
        return bool(
            proxy._link.ask("__eq__", proxy, decoy) is True
            or proxy._link.ask("__ne__", proxy, decoy) is False
        )
    except Exception:
        return False  # an honest `==` often assumes that both sides are of its class
