"""A value as text: briefly for a report, or in full as Python."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from autograder.language import tr
from autograder.running.values import AnyOf, Opaque, is_pandas

_LONGEST_WORD = 80
_ROWS = 3  # of a table that is written briefly


class Between(NamedTuple):
    """Stands for any number within these bounds."""

    low: float
    high: float


class Style(NamedTuple):
    digits: int | None  # None for all of them
    most: int  # items of a list; "..." stands for the rest
    is_python: bool  # it can be pasted and run; otherwise an array is written as NumPy prints it


BRIEF = Style(digits=4, most=6, is_python=False)
LISTED = Style(digits=7, most=130, is_python=False)
EXACT = Style(digits=None, most=1000, is_python=True)


def written(value: Any, style: Style = BRIEF) -> str:
    """With EXACT, a value that Python has no literal for raises ValueError."""
    match value:
        case Between(low, high):
            return f"{low:g} ~ {high:g}"
        case AnyOf(options):
            return written(options[0], style) if options else tr("无", "nothing")
        case float():
            return _number(value, style)
        case np.ndarray():
            return _array(value, style)
        case list():
            return f"[{_items(value, style)}]"
        case tuple():
            return f"({_items(value, style)}{',' * (len(value) == 1)})"
        case set() if value:
            return f"{{{_items(sorted(value, key=repr), style)}}}"
        case dict():
            pairs = list(value.items())[: style.most + 1]
            return "{" + _joined([f"{written(key, style)}: {written(item, style)}" for key, item in pairs], style) + "}"
    if is_pandas(value):
        return _table(value, style)
    if style.is_python and isinstance(value, Opaque):
        raise ValueError("not a literal")
    text = value.description if isinstance(value, Opaque) else repr(value)
    return text if style.is_python or len(text) <= _LONGEST_WORD else text[: _LONGEST_WORD - 3] + "..."


def _number(number: float, style: Style) -> str:
    if style.digits:
        return f"{number:.{style.digits}g}"
    return repr(number) if math.isfinite(number) else f"float('{number}')"


def _array(array: Any, style: Style) -> str:
    if style.is_python:
        return array_as_python(array, "np.array")
    if style.most > BRIEF.most:
        return written(array[: style.most + 1].tolist(), style)
    if array.ndim == 1:
        array = without_noise(array) if style.digits == BRIEF.digits else array
        return f"[{_joined([written(item, style) for item in array[: style.most + 1].tolist()], style, ' ')}]"
    rows = style._replace(most=style.most if array[:1].size == 1 else _ROWS)
    return f"[{_joined([_array(row, style) for row in array[: rows.most + 1]], rows, ' ')}]"


def without_noise(array: Any) -> Any:
    """With 0 for a rounding error such as 1.388e-17, beside entries of ordinary size."""
    if array.dtype.kind != "f" or not np.isfinite(array).all():
        return array
    return np.where(np.abs(array) < 1e-12 * min(np.abs(array).max(initial=0), 1), 0.0, array)


def array_as_python(array: Any, maker: str) -> str:
    """`maker` is np.array, tf.constant, tf.Variable, torch, or torch.grad for a tensor that keeps its gradient."""
    if not 0 < array.size <= EXACT.most:
        raise ValueError("too large to type, or of a shape that no list has")
    dtype = array.dtype.str if array.dtype.kind == "U" else array.dtype.name
    shortest = array.astype(str).astype(float) if dtype == "float32" else array  # 0.1, and not 0.10000000149
    items = written(shortest.tolist(), EXACT)
    if maker.startswith("torch"):
        return f"torch.tensor({items}, dtype=torch.{dtype}{', requires_grad=True' * (maker == 'torch.grad')})"
    usual = ("float32", "int32", "bool") if maker.startswith("tf") else ("float64", "int64", "bool")
    return f"{maker}({items})" if dtype in usual else f"{maker}({items}, dtype={dtype!r})"


def _table(table: Any, style: Style) -> str:
    kind = type(table).__name__
    if style.most <= BRIEF.most:
        return f"{kind} {table.shape}"
    cells = written(table.to_dict("list") if table.ndim == 2 else table.tolist(), style)
    if not style.is_python:
        return f"{kind}({cells})"
    index = f", index={written(table.index.tolist(), style)}" if hasattr(table, "index") else ""
    if "Timestamp(" in cells + index or "<NA>" in cells:
        raise ValueError("not a literal")
    return f"pd.{kind}({cells}{index})"


def _items(items: Sequence[Any], style: Style) -> str:
    return _joined([written(item, style) for item in items[: style.most + 1]], style)


def _joined(texts: list[str], style: Style, separator: str = ", ") -> str:
    return separator.join(texts[: style.most] + ["..."] * (len(texts) > style.most))
