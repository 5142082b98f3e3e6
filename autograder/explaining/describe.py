"""A case's call, and how its result differs from the expected one, short enough for a report."""

from typing import Any

import numpy as np

from autograder.declaring.homework import Task
from autograder.declaring.references import Reference
from autograder.explaining.printing import BRIEF, LISTED, written
from autograder.language import tr
from autograder.running.compare import Attribute, Fault, Mismatch
from autograder.running.probes import Inputs, returned
from autograder.running.values import decode

_INLINE = 24  # characters of an argument that stands in the call itself
_LONGEST_INPUT = 130
_LONGEST_RESULT = 240


def arguments(task: Task, reference: Reference, case: int) -> Inputs | None:
    """Those with which the task's function is called, and as `self.name` the attributes that a method reads."""
    if not task.function:
        return None
    if task.probe is returned or not reference.quoted:
        return reference.inputs[case]
    return decode(reference.quoted[case])


def call(task: Task, reference: Reference, case: int) -> str:
    """A call that is really made on this case, with small arguments in place and the others by name."""
    if (given := arguments(task, reference, case)) is None:
        return str(task.title)
    shown = [written(value, LISTED) if _is_small(value) else name for name, value in given.items() if "." not in name]
    return f"{task.function}({', '.join(shown)})"


def large_inputs(task: Task, reference: Reference, case: int) -> str:
    """The arguments that `call` only names, and the attributes that a method reads, if they are small enough."""
    given = arguments(task, reference, case) or {}
    texts = {name: written(value, LISTED) for name, value in given.items() if "." in name or not _is_small(value)}
    return "\n".join(f"{name} = {text}" for name, text in texts.items() if len(text) <= _LONGEST_INPUT)


def difference(task: Task, reference: Reference, case: int, found: Mismatch) -> tuple[str, str]:
    """What was compared, and how it differs."""
    measured, path = measurement(task, reference.expected[case], found.path)
    got, expected, where = found.got, found.expected, "".join(map(_step, path))
    if found.element and np.size(expected) > BRIEF.most:
        got, expected = got[found.element].item(), expected[found.element].item()
        where += f"[{', '.join(map(str, found.element))}]"
    label = f"{call(task, reference, case)} {measured}".rstrip()
    return label, "  ".join(filter(None, [where, _contrast(found.fault, got, expected)]))


def measurement(task: Task, expected: Any, path: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The name of what a probe measured at the start of this path, and the rest of the path."""
    if task.probe is not returned and isinstance(expected, dict) and path:
        return str(task.fields.get(path[0], path[0])), path[1:]
    return str(task.shows or ""), path


def _is_small(argument: Any) -> bool:
    return argument.size <= 3 if isinstance(argument, np.ndarray) else len(written(argument, LISTED)) <= _INLINE


def _contrast(fault: Fault, got: Any, expected: Any) -> str:
    if fault is Fault.KEYS:
        return _keys(*(list(getattr(side, "columns", side)) for side in (got, expected)))
    if fault is Fault.SHAPE:
        ours, theirs = _shape(expected), _shape(got)
    elif fault is Fault.COUNT and len(expected) > BRIEF.most and isinstance(got, list | tuple):
        ours, theirs = (tr(f"{len(side)} 项", f"{len(side)} items") for side in (expected, got))
    else:
        ours, theirs = _told_apart(expected, got)
    if len(ours + theirs) > 2 * _INLINE + 20:  # one above the other, so that they can be compared
        return tr(f"期望 {ours}\n得到 {theirs}", f"expected {ours}\ngot      {theirs}")
    return tr(f"期望 {ours}  得到 {theirs}", f"expected {ours}  got {theirs}")


def _told_apart(one: Any, other: Any) -> tuple[str, str]:
    """Both, with as few digits as show a difference."""
    for digits in (4, 7, 17):
        first, second = (written(side, BRIEF._replace(digits=digits))[:_LONGEST_RESULT] for side in (one, other))
        if first != second:
            return first, second
    return repr(one)[-200:], repr(other)[-200:]


def _keys(got: list[Any], expected: list[Any]) -> str:
    theirs, ours = set(got), set(expected)
    parts = []
    if missing := [key for key in expected if key not in theirs]:
        parts.append(tr("缺少 ", "missing ") + written(missing)[1:-1])
    if extra := [key for key in got if key not in ours]:
        parts.append(tr("多出 ", "not expected: ") + written(extra)[1:-1])
    return "  ".join(parts)


def _shape(shown: Any) -> str:
    shape = np.shape(shown)
    return tr(f"形状 {shape}", f"shape {shape}") if shape else tr("一个数", "one number")


def _step(key: Any) -> str:
    return f".{key.name}" if isinstance(key, Attribute) else f"[{written(key)}]"
