"""Which tests must run beside the student's code, because apart from it they could pass without checking anything."""

import ast
import builtins
import re

from autograder.notebooks.authoring.trust import trusted_statements
from autograder.notebooks.code import bound_by, code_of, statements
from autograder.notebooks.model import Cell, Kind, Notebook
from autograder.reading.names import names

_PATCHING = {"patch", "setattr", "delattr", "reload", "settrace", "setprofile", "errstate", "seterr"}
_IN_PLACE = {"append", "extend", "insert", "add", "update", "clear", "remove", "pop", "sort", "reverse", "fill"}
_BY_IDENTITY = {"id", "shares_memory", "may_share_memory", "assertIs", "assertIsNot", "assert_is", "assert_is_not"}
_CHECKING = re.compile(r"(^|[._])(check|test|assert|grade)", re.IGNORECASE)


class Meddling:
    """Whether a test changes what the student's code sees, asks what a copy cannot show, or has the worker judge."""

    def __init__(self, notebook: Notebook) -> None:
        self._modules = {alias for statement in code_of(notebook) for alias in names(statement).aliases}
        answers = code_of(notebook, Kind.ANSWER)
        self._answers = bound_by(answers)
        self._classes = {s.node.name for s in answers if isinstance(s.node, ast.ClassDef)}
        self._functions = {statement.defines for statement in answers}
        known = [*answers, *code_of(notebook, Kind.TEST), *trusted_statements(notebook)]
        self._known = bound_by(known)  # any other name is something of the instructor's that only the worker has

    def is_in(self, cell: Cell) -> bool:
        code = statements(cell.source)
        imported = {alias for statement in code for alias in names(statement).aliases}
        assigned = bound_by(code) - imported
        hides_a_builtin = any(callable(getattr(builtins, name, None)) for name in assigned)
        nodes = [node for statement in code if statement.node for node in ast.walk(statement.node)]
        patches = hides_a_builtin or bool(assigned & self._modules)
        return patches or any(map(self._meddles, nodes)) or self._changes_what_is_shared(nodes)

    def _changes_what_is_shared(self, nodes: list[ast.AST]) -> bool:
        """As `g = grid(2); g[0][0] = 1` does, to see what else changes. In a copy nothing would."""
        shared, objects = set(self._answers), set()
        for node in nodes:
            if isinstance(node, ast.Assign) and shared & _names(node.value):
                shared |= set().union(*map(_names, node.targets))
                if isinstance(node.value, ast.Call) and _root(node.value) in self._classes:
                    objects |= set().union(*map(_names, node.targets))
            elif isinstance(node, ast.Call) and _root(node) in shared:
                shared |= {argument.id for argument in node.args if isinstance(argument, ast.Name)}
        changed = [part for part in map(_changed_in_place, nodes) if part]
        copies = [part for part in changed if not (isinstance(part, ast.Name) and part.id in objects)]
        return any(_root(part) in shared for part in copies)

    def _meddles(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(ctx=ast.Del()):
                return True
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                return _path(node)[0] in (*self._modules, "globals()", "__builtins__")
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=None)):
                return name in self._functions
            case ast.Expr(value=ast.Call(func=function)) if _CHECKING.search(".".join(_path(function))):
                return _path(function)[0].isidentifier() and _path(function)[0] not in self._known | self._modules
            case ast.Call(func=function):
                return bool(set(_path(function)[-2:]) & (_PATCHING | _BY_IDENTITY))
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
                return not (_is_one_of_a_kind(left) or _is_one_of_a_kind(right))
        return False


def _changed_in_place(node: ast.AST) -> ast.expr | None:
    """`a`, for the statements `a[0] = 1` and `a.append(1)`."""
    match node:
        case ast.Subscript(value=whole, ctx=ast.Store() | ast.Del()):
            return whole
        case ast.Expr(ast.Call(ast.Attribute(whole, method))) if method in _IN_PLACE:
            return whole
    return None


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _root(node: ast.expr) -> str:
    """`f`, for f(m)[0].rows."""
    return _path(node)[0].partition("(")[0]


def _path(node: ast.expr) -> list[str]:
    """["a", "b", "c"], for a.b.c."""
    return ast.unparse(node).replace("[", ".").split(".")


def _is_one_of_a_kind(node: ast.expr) -> bool:
    """None, True, a type and their like are themselves in a copy too."""
    return isinstance(node, ast.Constant) or ast.unparse(node).startswith(("type(", "Ellipsis"))
