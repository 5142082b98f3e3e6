"""Whether a result is the expected one, and if not where it differs: None, then type, then shape, then value."""

import contextlib
from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.running.values import AnyOf, is_pandas

Numbers = NDArray[np.float64]
_SMALLEST_SCALE = 0.01  # below it, the tolerance stops shrinking with the expected numbers


class Fault(Enum):
    NONE = auto()
    TYPE = auto()
    COUNT = auto()
    KEYS = auto()  # of a dict or a table; or a set's members
    SHAPE = auto()
    VALUE = auto()


class Attribute(NamedTuple):
    """A step in a path that is not a key, such as a table's `.index`."""

    name: str


class Mismatch(NamedTuple):
    fault: Fault
    path: tuple[Any, ...]  # the keys and indices that lead to `got` and `expected`
    got: Any
    expected: Any
    element: tuple[int, ...] | None = None  # in an array, the first that differs


def mismatch(got: Any, expected: Any, tolerance: float, exact_shape: bool = False) -> Mismatch | None:
    return _Comparison(tolerance, exact_shape).compare(got, expected, (), None)


def fault(got: Any, expected: Any, tolerance: float, exact_shape: bool = False) -> Fault | None:
    found = mismatch(got, expected, tolerance, exact_shape)
    return found.fault if found else None


def close(got: Numbers, expected: Numbers, tolerance: float) -> bool:
    return bool(close_entries(got, expected, tolerance).all())


def close_entries(got: Any, expected: Any, tolerance: float) -> Any:
    """For two arrays of one shape, whether each entry is near enough."""
    got, expected = got.astype(float), expected.astype(float)
    return _close(got, expected, tolerance, _scale(expected))


class _Comparison(NamedTuple):
    tolerance: float
    exact_shape: bool

    def compare(self, got: Any, expected: Any, path: tuple[Any, ...], scale: float | None) -> Mismatch | None:
        """`scale` is that of the list of numbers in which these stand."""
        if isinstance(expected, AnyOf):
            option = nearest(got, expected)
            kind = Fault.NONE if option is None else fault(option, expected.options[0], self.tolerance)
            return kind and Mismatch(kind, path, AnyOf([] if option is None else [option]), expected)
        if got is None or expected is None:
            found: Any = None if got is expected else Fault.NONE if got is None else Fault.TYPE
        elif isinstance(expected, dict):
            found = self._dict(got, expected, path)
        elif isinstance(expected, list | tuple):
            found = self._sequence(got, expected, path, scale)
        elif isinstance(expected, set):
            found = self._set(got, expected)
        elif is_pandas(expected, "Series", "DataFrame"):
            found = self._table(got, expected, path)
        elif is_pandas(expected):
            found = self._sequence(got, list(expected), path, scale)
        elif isinstance(expected, np.ndarray | int | float):
            found = self._array(got, expected, path, scale)
        else:
            found = Fault.TYPE if type(got) is not type(expected) else None if got == expected else Fault.VALUE
        return Mismatch(found, path, got, expected) if isinstance(found, Fault) else found

    def _first(self, parts: Iterable[tuple[Any, Any, Any]], path: tuple[Any, ...], scale: float | None) -> Any:
        found = (self.compare(got, expected, (*path, key), scale) for key, got, expected in parts)
        return next(filter(None, found), None)

    def _dict(self, got: Any, expected: dict[Any, Any], path: tuple[Any, ...]) -> Any:
        if not isinstance(got, dict):
            return Fault.TYPE
        if got.keys() != expected.keys():
            return Fault.KEYS
        return self._first(((key, got[key], part) for key, part in expected.items()), path, None)

    def _sequence(self, got: Any, expected: Any, path: tuple[Any, ...], scale: float | None) -> Any:
        if is_pandas(got, "Series", "Index") or (isinstance(got, np.ndarray) and got.shape[:1] == (len(expected),)):
            got = _items(got)  # unpacks like a list
        if not isinstance(got, list | tuple | np.ndarray | int | float):
            return Fault.TYPE
        if not isinstance(got, list | tuple) or len(got) != len(expected):
            return Fault.COUNT
        if scale is None and _only_numbers(expected):
            scale = _scale(flat(expected))
        return self._first(zip(range(len(got)), got, expected, strict=True), path, scale)

    def _set(self, got: Any, expected: set[Any]) -> Fault | None:
        if not isinstance(got, set):
            return Fault.TYPE
        if len(got) != len(expected):
            return Fault.KEYS
        try:
            sides = sorted(got - expected), sorted(expected - got)  # floats may be near, and not equal
        except TypeError:
            return Fault.KEYS
        return Fault.KEYS if self.compare(*sides, (), None) else None

    def _table(self, got: Any, expected: Any, path: tuple[Any, ...]) -> Any:
        """Rows count in their order and with their labels. Columns are found by name."""
        if type(got) is not type(expected):
            return Fault.TYPE
        if expected.ndim == 2 and sorted(map(repr, got.columns)) != sorted(map(repr, expected.columns)):
            return Fault.KEYS
        if got.shape != expected.shape:
            return Fault.SHAPE
        if labels := self.compare(_items(got.index), _items(expected.index), (*path, Attribute("index")), None):
            return labels
        if expected.ndim == 2:
            got = got[expected.columns] if expected.columns.is_unique else got
            columns = ((name, got.iloc[:, n], expected.iloc[:, n]) for n, name in enumerate(expected.columns))
            return self._first(columns, path, None)
        cells = _items(expected)
        scale = _scale(flat(cells))
        return self._first(zip(_items(expected.index), _items(got), cells, strict=True), path, scale)

    def _array(self, got: Any, expected: Any, path: tuple[Any, ...], scale: float | None) -> Any:
        if isinstance(got, int | float) and isinstance(expected, int | float):
            return None if got == expected or self._near(got, expected, scale) else Fault.VALUE
        if isinstance(got := _as_array(got, expected, self.exact_shape), Fault):
            return got
        want = np.asarray(expected)
        got = got.reshape(want.shape)
        if want.dtype.kind not in "biuf":
            return self._sequence(got.tolist(), want.tolist(), path, scale)
        if want.dtype.kind == "f":
            same = _close(got.astype(float), want.astype(float), self.tolerance, scale or _scale(want))
        else:
            same = np.asarray(got == want)
        if same.all():
            return None
        return Mismatch(Fault.VALUE, path, got if got.ndim else got.item(), expected, tuple(np.argwhere(~same)[0]))

    def _near(self, got: float, expected: float, scale: float | None) -> bool:
        if not isinstance(expected, float) or abs(got) > 1e308:
            return False
        allowed = self.tolerance * max(abs(expected), scale or _SMALLEST_SCALE)
        return abs(got - expected) <= allowed < np.inf or (got != got and expected != expected)


def _close(got: Any, expected: Any, tolerance: float, scale: float) -> Any:
    with np.errstate(all="ignore"):
        near = np.isfinite(expected) & (np.abs(got - expected) <= tolerance * np.maximum(np.abs(expected), scale))
    return np.asarray(near | (got == expected) | (np.isnan(got) & np.isnan(expected)))


def _scale(expected: Any) -> float:
    """A plain relative error would fail right float32 answers wherever a number is near 0."""
    return float(min(np.abs(expected[np.isfinite(expected)]).max(initial=_SMALLEST_SCALE), 1))


def _only_numbers(value: Any) -> bool:
    return all(map(_only_numbers, value)) if isinstance(value, list | tuple) else isinstance(value, int | float)


def _items(value: Any) -> list[Any]:
    """In a table, every way to say that a cell is missing is the same."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.ndim == 1 else list(value)
    missing = [False] * len(value) if getattr(value, "nlevels", 1) > 1 else value.isna()
    return [np.nan if gap else cell for cell, gap in zip(value.tolist(), missing, strict=True)]


def _as_array(got: Any, expected: Any, exact_shape: bool) -> Any:
    """`got` as an array that answers to `expected`, or the Fault."""
    listed = isinstance(got, list | tuple) and isinstance(expected, np.ndarray) and not exact_shape
    if not (listed or is_pandas(got) or isinstance(got, np.ndarray | int | float)):
        return Fault.TYPE
    try:
        array = np.asarray(got)
    except ValueError:
        return Fault.TYPE
    if np.asarray(expected).dtype.kind in "biuf":
        if array.dtype == object and all(isinstance(item, int | float) for item in array.flat):
            with contextlib.suppress(OverflowError):
                array = array.astype(float)
        if array.dtype.kind not in "biuf":
            return Fault.TYPE
    return array if _shapes_agree(array.shape, np.shape(expected), exact_shape) else Fault.SHAPE


def _shapes_agree(got: tuple[int, ...], expected: tuple[int, ...], exact: bool) -> bool:
    if got == expected or (len(expected) == 1 and got == (1, *expected)):  # np.matrix makes a row of a flat vector
        return True
    if exact:
        return False
    return set(got + expected) == {1} or (len(expected) == 2 and expected == (*got, 1))


def flat(value: Any) -> Numbers:
    """The numbers in a value, in order. What is not a number counts as NaN."""
    if isinstance(value, AnyOf):
        return flat(value.options[:1])
    if isinstance(value, dict):
        return flat(list(value.values()))
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *map(flat, value)])
    if is_pandas(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        return np.ravel(value).astype(float) if value.dtype.kind in "biuf" else flat(value.ravel().tolist())
    return np.array([value if isinstance(value, int | float) and not 1e308 < abs(value) < np.inf else np.nan], float)


def aligned(got: Any, expected: Any) -> Numbers | Fault:
    """The numbers of `got` that answer to `flat(expected)`, or why there are none."""
    if isinstance(expected, AnyOf):
        option = nearest(got, expected)
        return Fault.NONE if option is None else aligned(option, expected.options[0])
    if isinstance(got, dict) and isinstance(expected, dict) and got.keys() == expected.keys():
        got, expected = [got[key] for key in expected], list(expected.values())
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple) and len(got) == len(expected):
        parts = [aligned(part, right) for part, right in zip(got, expected, strict=True)]
        return next((part for part in parts if isinstance(part, Fault)), None) or flat(parts)
    kind, numbers = fault(got, expected, 0), flat(got)
    if kind not in (None, Fault.VALUE):
        return kind
    return numbers if numbers.shape == flat(expected).shape else Fault.SHAPE


def nearest(got: Any, expected: AnyOf) -> Any:
    """The option that comes closest to the expected one."""
    options = got.options if isinstance(got, AnyOf) and expected.options else []
    fitting = [option for option in options if not isinstance(aligned(option, expected.options[0]), Fault)]
    return min(
        fitting, key=lambda option: np.nan_to_num(np.abs(flat(option) - flat(expected)), nan=1e99).max(), default=None
    )
