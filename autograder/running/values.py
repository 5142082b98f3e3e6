"""Values as JSON. Numbers cross between processes; objects, and so their behaviour, never do."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_ELEMENTS = 100_000
MAX_ITEMS = 100
MAX_DEPTH = 4


@dataclass(frozen=True)
class Opaque:
    """A value that is not numbers, known only by its description."""

    description: str


@dataclass(frozen=True)
class AnyOf:
    """Several results, such as the lines on a figure. It is enough that one is right."""

    options: list[Any]


def encode(value: Any, depth: int = 0) -> Any:
    if value is None or (type(value) is int and abs(value) < 2**53):
        return value
    if isinstance(value, AnyOf) and depth < MAX_DEPTH:
        return {"any_of": [encode(option, depth + 1) for option in value.options[-MAX_ITEMS:]]}
    if isinstance(value, list | tuple | dict) and len(value) <= MAX_ITEMS and depth < MAX_DEPTH:
        if isinstance(value, dict):
            return {"fields": {str(key): encode(item, depth + 1) for key, item in value.items()}}
        return [encode(item, depth + 1) for item in value]
    if isinstance(value, Opaque):
        return {"opaque": value.description}
    if isinstance(value, numbers.Number) or hasattr(value, "__array__"):
        try:
            array = np.asarray(value)
            if array.size > MAX_ELEMENTS:
                return {"opaque": f"array {array.shape}"}
            if array.dtype.kind in "biufO":
                data = array.astype(float).ravel().tolist()
                return {"shape": list(array.shape), "data": data} if array.ndim else data[0]
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            pass
    return {"opaque": type(value).__name__}


def decode(data: Any, depth: int = 0) -> Any:
    """Raises TypeError, ValueError or OverflowError on what `encode` cannot have written."""
    match data:
        case _ if depth > MAX_DEPTH:
            pass
        case None | float():
            return data
        case int() if math.isfinite(data):
            return data
        case list():
            return [decode(item, depth + 1) for item in data]
        case {"shape": list(shape), "data": list(flat)}:
            return np.array(flat, dtype=float).reshape(shape)
        case {"fields": dict(fields)}:
            return {key: decode(item, depth + 1) for key, item in fields.items()}
        case {"any_of": list(options)}:
            return AnyOf(decode(options, depth))
        case {"opaque": str(description)}:
            return Opaque(description[:60])
    raise ValueError("not an encoded value")
