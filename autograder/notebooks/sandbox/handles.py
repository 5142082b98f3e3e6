"""In the tester: a student's function or object, which can be called and read, and equals nothing."""

from collections.abc import Callable
from typing import Any

# These would let the object itself say whether it is right.
_COMPARING = ("equals", "equal", "allclose", "isclose", "__eq__", "__ne__")

# The handles that this test has compared with each other, or put in a set. That tells it nothing of the objects.
compared: list["Handle"] = []


class Handle:
    """It has no arithmetic and no order either: those would show the expected value to the student's code."""

    def __init__(self, number: int, apply: Callable[..., Any]) -> None:
        """`apply(operation, *arguments, **named)` has the worker do it."""
        own(self).update(number=number, apply=apply)

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            return type(self)
        if name in _COMPARING or name.startswith("__array"):
            raise AttributeError(f"the student's object cannot be asked for {name}")
        return _apply("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _apply("setattr", self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return _apply("getitem", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _apply("setitem", self, key, value)

    def __iter__(self) -> Any:
        return _apply("iter", self)

    def __next__(self) -> Any:
        return _apply("next", self)

    def __len__(self) -> Any:
        return _apply("len", self)

    def __bool__(self) -> Any:
        return _apply("bool", self)

    def __repr__(self) -> Any:
        return _apply("repr", self)

    def __str__(self) -> Any:
        return _apply("str", self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Handle):
            compared.append(self)
        return False

    def __hash__(self) -> int:
        compared.append(self)
        return id(self)


class CallableHandle(Handle):
    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return _apply("call", self, *arguments, **named)

    def __instancecheck__(self, instance: Any) -> Any:
        return _apply("is_class_of", self, instance)


def own(handle: Handle) -> dict[str, Any]:
    """Its number and its `apply`, since every attribute is the student's."""
    return object.__getattribute__(handle, "__dict__")


def _apply(operation: str, handle: Handle, /, *arguments: Any, **named: Any) -> Any:
    return own(handle)["apply"](operation, handle, *arguments, **named)
