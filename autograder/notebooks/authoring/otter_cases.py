"""The test cases of one Otter question, and the points of each."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from autograder.notebooks.authoring.draft import Refused, points_of
from autograder.notebooks.authoring.otter_markup import settings
from autograder.notebooks.model import Test
from autograder.reading.cells import Cell
from autograder.reading.statements import parse, syntax_error

_CONFIG = re.compile(r"[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*\n?", re.I | re.S)
_HIDDEN = re.compile(r"\s*#[^\n]*\bhidden\b[^\n]*\n?", re.IGNORECASE)


@dataclass
class Case:
    code: str
    test: Test
    points: float | None


def read_case(cell: Cell, by_display: bool) -> Case:
    """A test is judged `by_display` in Otter's default format, and in the other by whether its function raises."""
    code, hidden = cell.source, False
    if marker := _HIDDEN.match(code):
        code, hidden = code[marker.end() :], True
    options: dict[str, Any] = {}
    if config := _CONFIG.match(code):
        code, options = code[config.end() :], settings(config[1])
    test = Test(bool(options.get("hidden", hidden)), hint=str(options.get("failure_message") or ""))
    test.displays = _stored_output(cell) if by_display else ""
    points = options.get("points")
    return Case(
        code.strip("\n") if by_display else _with_call(code), test, None if points is None else points_of(points)
    )


def shares(total: Any, cases: list[Case]) -> list[float]:
    """`total` is the question's `points`. What the cases' own points leave of it is split among those with none."""
    own = [case.points for case in cases]
    if isinstance(total, list):
        if len(total) != len(cases):
            raise Refused("points 的个数与测试的个数不同", "its list of points is not as long as its tests")
        own, total = [None if points is None else points_of(points) for points in total], None
    if isinstance(total, dict):
        total = points_of(total.get("each", 1)) * len(cases)
    taken = sum(points or 0 for points in own)
    left = points_of(total) - taken if total is not None else 0 if taken else 1
    if left < -1e-9:
        raise Refused("各测试的分值之和超过了这道题的分值", "its tests have more points than the question")
    return [max(left, 0) / own.count(None) if points is None else points for points in own]


def _stored_output(cell: Cell) -> str:
    outputs = [output for output in cell.outputs if isinstance(output, dict)]
    texts = [output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs]
    return "".join("".join(text) for text in texts)


def _with_call(code: str) -> str:
    """Otter passes the function the student's variables that its parameters name, and all of them as `env`."""
    body = [] if syntax_error(code) else parse(code).body
    if not (body and isinstance(function := body[0], ast.FunctionDef)):
        raise Refused("ok_format 为 false 时，测试应是一个函数", "with ok_format false, a test must be a function")
    arguments = ["globals()" if parameter.arg == "env" else parameter.arg for parameter in function.args.args]
    definition = "\n".join(code.split("\n")[: function.end_lineno]).strip("\n")
    return f"{definition}\n\n\n_ = {function.name}({', '.join(arguments)})"
