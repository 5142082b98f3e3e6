"""A probe calls a student's function on one case, inside the worker, and returns what is to be compared."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from autograder.running.values import contents

Inputs = dict[str, Any]
Probe = Callable[["Student", Inputs], Any]
StandIn = Callable[[Inputs, Any], Callable[..., Any]]  # (the case, the right result on it) → a right function
_UNSET = object()
_F = TypeVar("_F", bound=Callable[..., Any])


class WrongArguments(TypeError):
    """The function does not take the arguments that the homework gives it."""


class Student:
    """A student's file, as a probe gets it. Any name in the file is an attribute.

        def fitted(student, inputs):
            return student.KMeans(inputs["k"]).fit(inputs["X"]).labels

    Assigning to one, as in `student.squares = spy`, changes it for the student's code too, until the case ends.
    """

    function: str  # the one that the task grades
    _namespace: dict[str, Any]
    _checked: set[str]  # the functions whose parameters have been counted
    _fetched: set[str]
    _changed: set[str]  # the inputs of `call` that were changed in place
    _replaced: dict[str, Any]  # what each name held before the probe assigned to it

    def __init__(self, namespace: dict[str, Any], function: str) -> None:
        vars(self).update(
            function=function, _namespace=namespace, _checked=set(), _fetched=set(), _changed=set(), _replaced={}
        )

    def __setattr__(self, name: str, value: Any) -> None:
        self._fetched.add(name)
        self._replaced.setdefault(name, self._namespace.get(name, _UNSET))
        self._namespace[name] = value

    def __delattr__(self, name: str) -> None:
        """Undo an assignment."""
        if name not in self._replaced:
            raise AttributeError(f"the probe has not assigned to {name}")
        self._namespace[name] = self._replaced.pop(name)
        if self._namespace[name] is _UNSET:
            del self._namespace[name]

    def __getattr__(self, name: str) -> Any:
        self._fetched.add(name)
        if name not in self._namespace:
            raise NameError(f"name '{name}' is not defined", name=name)
        return self._namespace[name]

    def _undo_assignments(self) -> None:
        for name in list(self._replaced):
            delattr(self, name)

    def call(self, function: str, /, **inputs: Any) -> Any:
        """The inputs are passed by position, so that a student may rename the parameters."""
        owner, *method = function.split(".")
        target = functools.reduce(getattr, method, self.__getattr__(owner))
        if function not in self._checked and inspect.isfunction(target):
            try:
                inspect.signature(target, follow_wrapped=False).bind(*inputs)
            except TypeError:
                signature = inspect.signature(target)
                raise WrongArguments(f"{function}({', '.join(signature.parameters)})") from None
            self._checked.add(function)
        before = {name: contents(value) for name, value in inputs.items()}
        result = target(*inputs.values())
        self._changed.update(name for name, value in inputs.items() if contents(value) != before[name])
        return result


def needs(*libraries: str) -> Callable[[_F], _F]:
    """Name the libraries that a probe or a stand-in imports, so that they are loaded once, and installed.

    @needs("tensorflow")
    def taped(student, inputs): ...
    """

    def mark(function: _F) -> _F:
        vars(function)["libraries"] = libraries
        return function

    return mark


def returned(student: Student, inputs: Inputs) -> Any:
    """The default probe: what the function returns."""
    return student.call(student.function, **inputs)
