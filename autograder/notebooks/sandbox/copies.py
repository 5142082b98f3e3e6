"""A student's values on their way to the tester: plain data as a copy, and anything else as the number of a handle.

A scalar is sent as itself, and all else as [kind, contents]. What is unpacked has none of the student's behaviour.
"""

import array
import collections
import datetime
import numbers
import types
from collections.abc import Callable, ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from typing import Any

import numpy as np

from autograder.running import values

_TYPES = {kind.__name__: kind for kind in (bool, int, float, complex, str, bytes, list, tuple, set, dict, type(None))}
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, collections.Counter, collections.OrderedDict)}
_LIKE_A_LIST = (list, range, collections.deque, collections.UserList, array.array, ValuesView, ItemsView)
_SCALARS: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits, 16),
    "complex": complex,
    "bytes": bytes.fromhex,
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "timedelta": datetime.timedelta,
    "dtype": np.dtype,
    "type": _TYPES.__getitem__,
    "ellipsis": lambda: ...,
}


class _TooLarge(Exception):
    pass


def pack(value: Any, hold: Callable[[Any], int]) -> Any:
    """`hold` keeps an object in the worker, and returns its number."""
    try:
        return _Packer(hold).pack(value, 0)
    except _TooLarge:
        return _handle(value, hold)


def _handle(value: Any, hold: Callable[[Any], int]) -> list[Any]:
    return ["handle", [hold(value), callable(value)]]


class _Packer:
    def __init__(self, hold: Callable[[Any], int]) -> None:
        self._hold, self._left = hold, values.MAX_ELEMENTS

    def pack(self, value: Any, depth: int) -> Any:
        self._spend(1, depth)
        if value is None or type(value) in (bool, float, str):
            return value
        if _has_methods_of_its_own(value):
            return _handle(value, self._hold)
        if (scalar := _scalar(value)) is not None:
            return scalar
        if copy := self._container(value, depth) or self._array(value):
            is_exact = type(value) in (*_SEQUENCES.values(), dict, np.ndarray) or values.is_pandas(value)
            return copy if is_exact else ["original", [self._hold(value), copy]]
        if isinstance(value, types.ModuleType):
            return ["module", [self._hold(value), value.__name__]]
        return _handle(value, self._hold)

    def _container(self, value: Any, depth: int) -> list[Any] | None:
        def each(items: Any) -> list[Any]:
            return [self.pack(item, depth + 1) for item in items]

        if isinstance(value, collections.defaultdict):
            return ["defaultdict", each([value.default_factory, dict(value)])]
        if isinstance(value, Mapping):
            names = (kind.__name__ for kind in type(value).__mro__ if kind in _MAPPINGS.values())
            return [next(names, "dict"), each(value.items())]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["namedtuple", each([type(value).__name__, value._fields, tuple(value)])]
        if isinstance(value, KeysView):
            return ["keys", each(value)]
        if isinstance(value, _LIKE_A_LIST):
            return ["list", each(value)]
        return next(([name, each(value)] for name, kind in _SEQUENCES.items() if isinstance(value, kind)), None)

    def _array(self, value: Any) -> list[Any] | None:
        if not hasattr(type(value), "__array__"):
            return None
        self._spend(size if isinstance(size := getattr(value, "size", 0), int) else 0, 0)
        encoded = values.encode(value)
        return ["array", encoded] if values.is_plain(encoded) else None

    def _spend(self, elements: int, depth: int) -> None:
        self._left -= elements
        if self._left < 0 or depth > 2 * values.MAX_DEPTH:
            raise _TooLarge


def _has_methods_of_its_own(value: Any) -> bool:
    """A copy of `class Stack(list)` would lack them, and one of np.poly1d could not be called."""
    if callable(value) and not isinstance(value, type):
        return True
    own = [kind for kind in type(value).__mro__ if kind.__module__ == "__main__"]
    public = [member for kind in own for name, member in vars(kind).items() if not name.startswith("_")]
    return any(callable(member) or isinstance(member, property) for member in public)


def _scalar(value: Any) -> Any:
    """None if it is not one."""
    match value:
        case np.generic() if value.dtype.kind in "biuf":
            return ["array", values.encode(value)]
        case int():
            return int(value) if value.bit_length() < 64 else ["int", [hex(value)]]
        case numbers.Rational() if value.denominator == 1:
            return _scalar(int(value.numerator))
        case float() | Decimal() | numbers.Rational():
            return float(value)
        case str():
            return str.__str__(value)
        case complex():
            return ["complex", [float(value.real), float(value.imag)]]
        case bytes():
            return ["bytes", [value.hex()]]
        case datetime.date() if value == value:  # pandas's NaT is a date too
            return ["datetime" if isinstance(value, datetime.datetime) else "date", [value.isoformat()]]
        case datetime.timedelta():
            return ["timedelta", [value.days, value.seconds, value.microseconds]]
        case np.dtype() if value.kind in "biufcUO":
            return ["dtype", [value.str]]
        case type() if value in _TYPES.values():
            return ["type", [value.__name__]]
    return ["ellipsis", []] if value is ... else None


def unpack(packed: Any, held: Callable[[str, Any], Any], tensors: bool) -> Any:
    """`held(kind, contents)` deals with what the worker has kept. Without `tensors`, a tensor becomes an array.

    On what `pack` cannot have written, it may raise any Exception.
    """
    if packed is None or isinstance(packed, int | float | str):
        return packed
    kind, contents = packed
    if kind in ("handle", "original", "module"):
        return held(kind, contents)
    if kind in _SCALARS:
        return _SCALARS[kind](*contents)
    if kind == "array":
        return values.decode(contents if tensors else contents | {"tensor": ""}, live=True)
    items = [unpack(item, held, tensors) for item in contents]
    if kind == "namedtuple":
        name, fields, members = items
        return collections.namedtuple(name, fields, rename=True)(*members)
    if kind == "defaultdict":
        return collections.defaultdict(*items)
    if kind == "keys":
        return dict.fromkeys(items).keys()
    return _MAPPINGS[kind](dict(items)) if kind in _MAPPINGS else _SEQUENCES[kind](items)
