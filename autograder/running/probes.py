"""A probe calls a student's function on one case, inside the worker, and returns what is to be compared."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Inputs = dict[str, Any]
Probe = Callable[["Student", Inputs], Any]
StandIn = Callable[[Inputs, Any], Callable[..., Any]]  # (the case, the right result on it) → a right function
_F = TypeVar("_F", bound=Callable[..., Any])


class WrongArguments(TypeError):
    """The function does not take the arguments that the homework gives it."""


class Student:
    """The loaded code. A call through it notices if an input is changed in place."""

    def __init__(self, namespace: dict[str, Any], function: str) -> None:
        self._namespace = namespace
        self._checked: set[str] = set()
        self.function = function  # the one that the task grades
        self.changed: str | None = None  # the name of an input that was changed

    def call(self, function: str, **inputs: Any) -> Any:
        """The inputs are passed by position, so that a student may rename the parameters."""
        if function not in self._namespace:
            raise NameError(f"name '{function}' is not defined", name=function)
        target = self._namespace[function]
        if function not in self._checked and inspect.isfunction(target):
            try:
                inspect.signature(target, follow_wrapped=False).bind(*inputs)
            except TypeError:
                raise WrongArguments(f"{function}{inspect.signature(target)}") from None
            self._checked.add(function)
        before = {name: np.array(value) for name, value in inputs.items() if _is_mutable(value)}
        result = target(*inputs.values())
        for name, original in before.items():
            if not np.array_equal(original, inputs[name]):
                self.changed = name
        return result


def _is_mutable(value: Any) -> bool:
    return isinstance(value, np.ndarray | list) or hasattr(value, "assign")


def needs(*libraries: str) -> Callable[[_F], _F]:
    """Name the heavy libraries that a probe or a stand-in imports, so that they are loaded off the student's clock."""

    def mark(function: _F) -> _F:
        vars(function)["libraries"] = libraries
        return function

    return mark


def returned(student: Student, inputs: Inputs) -> Any:
    """The default probe: what the function returns."""
    return student.call(student.function, **inputs)


def placeholder(inputs: Inputs, recorded: object) -> Callable[..., Any]:
    """Replaces a failed function that a task has no need of, but that a student calls to print or draw something."""
    return lambda *arguments: np.float64("nan")
