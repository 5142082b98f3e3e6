"""Values as JSON. Plain data crosses between processes; objects, and so their behaviour, never do."""

import base64
import collections
import datetime
import functools
import json
import numbers
import re
import sys
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 24
_LISTED = 200  # a longer array is written as its bytes
_MOST_OPTIONS = 100
_KINDS: dict[str, Any] = {"Counter": collections.Counter, "OrderedDict": collections.OrderedDict} | {
    f"defaultdict{factory.__name__}": functools.partial(collections.defaultdict, factory)
    for factory in (int, float, str, list, set, dict, collections.Counter)
}


@dataclass(frozen=True)
class Opaque:
    """A value that is not plain data, known only by its description."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


@dataclass(frozen=True)
class AnyOf:
    """Several results, such as the lines on a figure. It is enough that one is right."""

    options: list[Any]


class _TooLarge(Exception):
    pass


def encode(value: Any) -> Any:
    try:
        return _Encoder().encode(value, 0)
    except _TooLarge:
        return {"opaque": f"{type(value).__name__} {getattr(value, 'shape', '')}".strip()}


def digest(value: Any) -> str:
    """Equal for values that are exactly alike, NaN included."""
    return json.dumps(encode(value))


def contents(value: Any) -> object:
    """Something that differs once the value has been changed in place. It is quicker to make than a digest."""
    kind = _tensor_kind(type(value))  # type: ignore[arg-type]
    if kind == "tf.constant" or isinstance(value, int | float | str):
        return None
    array = value.value().numpy() if kind == "tf.Variable" else value
    return (array.shape, array.tobytes()) if isinstance(array, np.ndarray | np.generic) else digest(value)


def is_plain(data: Any) -> bool:
    """Whether an encoded value holds nothing opaque."""
    return '{"opaque": ' not in json.dumps(data)


def is_restorable(data: Any) -> bool:
    """Whether decoding gives it back in its own type."""
    return is_plain(data) and '"kind": "?"' not in json.dumps(data)


def is_pandas(value: Any, *kinds: str) -> bool:
    pandas = sys.modules.get("pandas")
    kinds = kinds or ("Series", "DataFrame", "Index")
    return bool(pandas) and isinstance(value, tuple(getattr(pandas, kind) for kind in kinds))


class _Encoder:
    def __init__(self) -> None:
        self._left = MAX_ELEMENTS

    def encode(self, value: Any, depth: int) -> Any:
        self._spend(1 + (len(value) // 8 if isinstance(value, str) else 0), depth)
        match value:
            case None | bool():
                return value
            case np.generic() if value.dtype.kind in "biuf":
                return {"scalar": float(value) if value.dtype.kind == "f" else value.item(), "dtype": value.dtype.name}
            case int():
                return int(value) if value.bit_length() < 10_000 else {"opaque": "int"}
            case float() | Decimal() | numbers.Rational():
                return float(value)
            case str():
                return str(value)
            case datetime.date() | np.datetime64():
                return None if value != value else str(value)
            case Opaque():
                return {"opaque": value.description}
            case AnyOf():
                return {"any_of": self._each(value.options[-_MOST_OPTIONS:], depth)}
        if type(value).__name__ in ("Period", "Interval", "Timedelta", "timedelta"):
            return str(value)
        if isinstance(value, dict | tuple) and type(value) not in (dict, tuple):
            return self._container(value, depth) | {"kind": _kind(value)}
        return self._container(value, depth)

    def _container(self, value: Any, depth: int) -> Any:
        match value:
            case list() | range():
                return self._each(value, depth)
            case tuple():
                return {"tuple": self._each(value, depth)}
            case set() | frozenset():
                return {"set": sorted(self._each(value, depth), key=json.dumps)}
            case dict() if all(isinstance(key, str) for key in value):
                return {"fields": dict(zip(map(str, value), self._each(value.values(), depth), strict=True))}
            case dict():
                return {"keys": self._each(value, depth), "values": self._each(value.values(), depth)}
        if is_pandas(value):
            return self._pandas(value, depth)
        if type(value).__name__ == "NAType":
            return None
        try:
            return self._array(value, depth) if hasattr(value, "__array__") else {"opaque": type(value).__name__}
        except (TypeError, ValueError, RuntimeError):  # such as a symbolic tensor
            return {"opaque": type(value).__name__}

    def _array(self, value: Any, depth: int) -> Any:
        tensor = _tensor_kind(type(value))  # type: ignore[arg-type]
        array = np.asarray(value.detach().cpu() if tensor == "torch" else value)
        tensor += ".grad" * (tensor == "torch" and value.requires_grad)
        self._spend(array.size, depth)
        encoded: dict[str, Any] = {"shape": list(array.shape)}
        if array.dtype.kind in "biuf" and array.size > _LISTED:
            encoded["bytes"] = base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()
        elif array.dtype.kind in "biufU":
            encoded["data"] = (array.astype(float) if array.dtype.kind == "f" else array).ravel().tolist()
        elif array.dtype.kind in "MOT" and not (array.ndim == 0 and array.item() is value):
            encoded["items"] = self._each(array.ravel(), depth)
        else:
            raise TypeError
        if array.dtype != float:
            encoded["dtype"] = {"U": array.dtype.str, "T": "T"}.get(array.dtype.kind, array.dtype.name)
        return encoded | ({"tensor": tensor} if tensor else {})

    def _pandas(self, value: Any, depth: int) -> Any:
        if is_pandas(value, "DataFrame"):
            columns = [self._column(value.iloc[:, n], depth) for n in range(value.shape[1])]
            labels = {name: self._pandas(getattr(value, name), depth) for name in ("index", "columns")}
            return {"frame": columns} | labels
        if is_pandas(value, "Series"):
            name = self.encode(value.name, depth + 1)
            return {"series": self._column(value, depth), "index": self._pandas(value.index, depth), "name": name}
        levels = [self._column(value.get_level_values(n), depth) for n in range(value.nlevels)]
        return {"levels": levels, "names": self._each(value.names, depth)}

    def _column(self, column: Any, depth: int) -> Any:
        if column.dtype.name == "category":
            dtype = [self._each(column.dtype.categories.astype(object), depth), bool(column.dtype.ordered)]
            return [self._cells(column.astype(object).tolist(), depth), dtype]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            return [self._array(column.to_numpy(), depth), column.dtype.name]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M" and len(column) > _LISTED:
            return [self._array(column.to_numpy().view("int64"), depth), column.dtype.name]  # far quicker than text
        restorable = re.match(r"str|period|(date)?time(delta)?64|U?Int|Float|boolean", str(column.dtype))
        return [self._cells(column.tolist(), depth), str(column.dtype) if restorable else "object"]

    def _cells(self, cells: list[Any], depth: int) -> list[Any]:
        """As `_each`, but quick on a long column of text."""
        self._spend(sum(1 + len(cell) // 8 for cell in cells if type(cell) is str), depth + 1)
        return [cell if type(cell) is str else self.encode(cell, depth + 1) for cell in cells]

    def _each(self, items: Any, depth: int) -> list[Any]:
        return [self.encode(item, depth + 1) for item in items]

    def _spend(self, elements: int, depth: int) -> None:
        self._left -= elements
        if self._left < 0 or depth > MAX_DEPTH:
            raise _TooLarge


def _kind(value: Any) -> Any:
    """What makes a Counter, a defaultdict or a named tuple again; "?" for any other subclass."""
    if hasattr(value, "_fields"):
        return list(value._fields)
    factory = getattr(getattr(value, "default_factory", None), "__name__", "")
    return name if (name := f"{type(value).__name__}{factory}") in _KINDS else "?"


def _of_kind(plain: Any, kind: Any) -> Any:
    if isinstance(kind, list):
        return collections.namedtuple("Result", kind, rename=True)(*plain)
    return _KINDS.get(kind, type(plain))(plain)


@functools.cache
def _tensor_kind(kind: type) -> str:
    packages = {str(base.__module__).partition(".")[0] for base in kind.__mro__}
    if "torch" in packages and hasattr(kind, "requires_grad"):
        return "torch"
    if "tensorflow" in packages and hasattr(kind, "numpy"):
        return "tf.Variable" if hasattr(kind, "assign") else "tf.constant"
    return ""


def decode(data: Any, live: bool = False) -> Any:
    """`live` restores tensors and NumPy's scalars, for a worker; the grader takes them as arrays and plain numbers.

    On what `encode` cannot have written, it may raise any Exception.
    """
    match data:
        case None | bool() | int() | float() | str():
            return data
        case list():
            return [decode(item, live) for item in data]
        case {"kind": kind, **plain} if live:
            return _of_kind(decode(plain, live), kind)
        case {"fields": dict(fields)}:
            return {key: decode(item, live) for key, item in fields.items()}
        case {"shape": list()}:
            return _array(data, live)
        case {"scalar": bool() | int() | float() as number, "dtype": str(dtype)}:
            return np.dtype(dtype).type(number) if live else number
        case {"tuple": list(items)}:
            return tuple(decode(items, live))
        case {"set": list(items)}:
            return set(decode(items, live))
        case {"keys": list(keys), "values": list(items)}:
            return dict(zip(decode(keys, live), decode(items, live), strict=True))
        case {"any_of": list(options)}:
            return AnyOf(decode(options, live))
        case {"opaque": str(description)}:
            return Opaque(description[:60])
    return _pandas(data)


def _array(data: dict[str, Any], live: bool) -> Any:
    dtype = np.dtype(data.get("dtype", "float64"))
    if dtype.kind not in "biufUMOT" or dtype.itemsize * max(len(data.get("data", data.get("items", ()))), 1) > 2**28:
        raise ValueError("not an encoded array")
    if "bytes" in data:
        array = np.frombuffer(base64.b64decode(data["bytes"]), dtype.newbyteorder("<")).astype(dtype)
    elif "items" in data:
        array = np.fromiter(decode(data["items"], live), object).astype(dtype)
    else:
        array = np.array(data["data"], dtype)
    array = array.reshape(data["shape"])
    if not live:
        return array if array.ndim else array.item()
    if (tensor := data.get("tensor", "")).startswith("torch"):
        import torch

        return torch.from_numpy(array).requires_grad_(tensor == "torch.grad")
    if tensor:
        import tensorflow as tf

        return tf.Variable(array) if tensor == "tf.Variable" else tf.constant(array)
    return array


def _pandas(data: Any) -> Any:
    if not (isinstance(data, dict) and data.keys() & {"frame", "series", "levels"}):
        raise ValueError("not an encoded value")
    import pandas as pd

    def column(cells: Any, dtype: Any) -> Any:
        kind = pd.CategoricalDtype(decode(dtype[0]), dtype[1]) if isinstance(dtype, list) else dtype
        return pd.Series(decode(cells), dtype=kind)

    if "levels" in data:
        levels, names = [column(*level) for level in data["levels"]], decode(data["names"])
        if len(levels) > 1:
            return pd.MultiIndex.from_arrays(levels, names=names)
        return pd.Index(levels[0], dtype=levels[0].dtype, name=names[0])
    index = _pandas(data["index"])
    if "series" in data:
        series = column(*data["series"]).set_axis(index)
        series.name = decode(data["name"])
        return series
    frame = pd.DataFrame(dict(enumerate(column(*cells) for cells in data["frame"])), index=range(len(index)))
    return frame.set_axis(index).set_axis(_pandas(data["columns"]), axis=1)
