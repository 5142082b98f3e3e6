"""Running one test cell as its own tool would, and saying where it failed and what it had got."""

import ast
import contextlib
import re
import traceback
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from autograder.notebooks.model import Test
from autograder.notebooks.sandbox.protocol import Output, place_of, remember_source
from autograder.running import errors

_FILE = "<test>.py"
_SEEN, _SHOWN = "__buquan_seen__", "__buquan_shown__"
_CHECKING = re.compile(r"close|equal|assert|check|test|^(abs|round|all|any|eq_|ok_)$", re.IGNORECASE)
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|complex\d+|str_)\(([^()]*)\)")
_LONGEST_VALUE = 300


def run_test(source: str, test: Test, namespace: dict[str, Any]) -> dict[str, Any]:
    """The verdict, as run.Verdict reads it."""
    run = _Run(source, namespace)
    printed, complaints = Output(), Output()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
            run.execute()
        if test.displays is not None:
            return run.by_display(test.displays, printed.getvalue())
    except BaseException as error:  # sys.exit() is no way to pass
        return run.failure(error)
    if complaints.getvalue():  # nbgrader takes anything on stderr for a failure
        return {"passed": False, "got": [complaints.getvalue()[:_LONGEST_VALUE]]}
    return run.by_last_value(test.points)


class _Run(ast.NodeTransformer):
    def __init__(self, source: str, namespace: dict[str, Any]) -> None:
        self._source, self._namespace = source, namespace
        self._statements: list[ast.stmt] = []  # the simple ones
        self._seen: dict[int, dict[str, Any]] = {}  # by a statement's line: the value of each operand that it checked
        self._shown: list[Any] = []  # the value of each top-level expression
        self._watched: dict[int, int] = {}  # by the id of an operand's node, its statement's line
        self._ends_in_value = False

    def execute(self) -> None:
        module = ast.parse(self._source)
        self._statements = [n for n in ast.walk(module) if isinstance(n, ast.stmt) and not hasattr(n, "body")]
        for statement in self._statements:
            self._watch(statement)
        for statement in module.body:
            self._ends_in_value = isinstance(statement, ast.Expr) and not self._source.rstrip().endswith(";")
            is_remark = isinstance(getattr(statement, "value", None), ast.Constant) and statement is not module.body[-1]
            if isinstance(statement, ast.Expr) and not is_remark:
                statement.value = _call(_SHOWN, statement.value)
        self._namespace.update({_SEEN: self._see, _SHOWN: self._shown.append})
        remember_source(_FILE, self._source)
        exec(compile(ast.fix_missing_locations(module), _FILE, "exec", dont_inherit=True), self._namespace)

    def by_display(self, expected: str, printed: str) -> dict[str, Any]:
        """What a student's function prints besides costs nothing."""
        shown = "".join(f"{value!r}\n" for value in self._shown if value is not None)
        if _plain(expected) in (_plain(shown), _plain(printed + shown)):
            return {"passed": True}
        last = max(self._statements, key=lambda statement: statement.lineno, default=None)
        return self._failed_at(last) | {"displayed": _plain(printed + shown)[:_LONGEST_VALUE]}

    def by_last_value(self, points: float | None) -> dict[str, Any]:
        """For nbgrader, a builtin number at the end of the cell is the points that were earned."""
        value: Any = self._shown[-1] if self._ends_in_value else None
        if points is None or type(value) not in (int, float) or not value >= 0 or value == points:
            return {"passed": True}
        return {"passed": False, "partial": value if value < points else 0, "displayed": repr(value)}

    def failure(self, error: BaseException) -> dict[str, Any]:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == _FILE]
        holding = [s for s in self._statements if lines and s.lineno <= lines[-1] <= (s.end_lineno or 0)]
        raised = vars(error).get("in_the_worker") or asdict(errors.describe(error, place_of))
        return self._failed_at(holding[0] if holding else None) | {"error": raised}

    def _failed_at(self, statement: ast.stmt | None) -> dict[str, Any]:
        if statement is None:
            return {"passed": False}
        got = [f"{text} → {_described(value)}" for text, value in self._seen.get(statement.lineno, {}).items()]
        return {"passed": False, "statement": ast.get_source_segment(self._source, statement), "got": got}

    def _watch(self, statement: ast.stmt) -> None:
        """Have each operand that the statement checks noted as it is worked out."""
        if not isinstance(statement, ast.Assert | ast.Expr):
            return
        checked = statement.test if isinstance(statement, ast.Assert) else statement.value
        self._watched = {id(operand): statement.lineno for operand in _operands(checked)}
        if isinstance(statement, ast.Expr):
            self._watched.pop(id(checked), None)
        self.generic_visit(statement)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr) and id(node) in self._watched:
            return _call(_SEEN, node, ast.Constant(self._watched[id(node)]), ast.Constant(ast.unparse(node)[:80]))
        return self.generic_visit(node)

    def _see(self, value: Any, line: int, text: str) -> Any:
        self._seen.setdefault(line, {})[text] = value
        return value


def _operands(node: ast.expr) -> Iterator[ast.expr]:
    """In `abs(f(2) - 4) < eps`, these are `f(2)` and `eps`."""
    match node:
        case ast.Compare() | ast.BoolOp() | ast.BinOp() | ast.UnaryOp() | ast.Tuple() | ast.List():
            parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        case ast.Call(func=ast.Attribute(value=whole, attr="all" | "any"), args=[]):
            parts = [whole]
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=parts) if _CHECKING.search(name):
            pass
        case ast.Call(func=ast.Attribute(attr="array")):
            parts = []
        case ast.Call() | ast.Name() | ast.Attribute() | ast.Subscript() | ast.ListComp():
            yield node
            return
        case _:
            parts = []
    for part in parts:
        yield from _operands(part)


def _call(name: str, value: ast.expr, *more: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [value, *more], []), value)


def _described(value: Any) -> str:
    try:
        text = re.sub(r" at 0x[0-9a-fA-F]+", "", _plain(repr(value)))
    except BaseException:  # the student's __repr__
        text = "?"
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


def _plain(display: str) -> str:
    """NumPy 2 spells True as np.True_, and 0.5 as np.float64(0.5)."""
    lines = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], display).strip().split("\n")
    return "\n".join(line.rstrip() for line in lines)
