"""What a test may take from the instructor's own code, what it must ask the worker for, and where it can run."""

import ast
import builtins
import contextlib

from autograder.notebooks.code import statements, words
from autograder.notebooks.model import Cell, Kind, Notebook
from autograder.reading.names import names
from autograder.reading.statements import Statement

_PATCHING = {"patch", "setattr", "delattr", "reload", "settrace", "setprofile"}
_BY_IDENTITY = {"id", "shares_memory", "may_share_memory", "assertIs", "assertIsNot", "assert_is", "assert_is_not"}


def must_run_inside(notebook: Notebook, cell: Cell) -> bool:
    """Whether the test changes what the student's code sees, or asks what a copy cannot show.

    Outside, such a test could pass without checking anything.
    """
    code = [s for other in notebook.cells if other.kind is not Kind.TEXT for s in statements(other.source)]
    modules = {alias for statement in code for alias in names(statement).aliases}
    answers = [other.source for other in notebook.cells if other.kind is Kind.ANSWER]
    nodes = [node for statement in statements(cell.source) if statement.node for node in ast.walk(statement.node)]
    found = [names(statement) for statement in statements(cell.source)]
    assigned = {name for each in found for name in each.binds - each.aliases.keys()}
    hidden_builtins = {name for name in assigned if callable(getattr(builtins, name, None))}
    return bool(hidden_builtins or assigned & modules) or any(_meddles(node, modules, answers) for node in nodes)


def _meddles(node: ast.AST, modules: set[str], answers: list[str]) -> bool:
    match node:
        case ast.Name(ctx=ast.Del()):
            return True
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            root = ast.unparse(node).replace("[", ".").partition(".")[0]
            return root in modules or root in ("globals()", "__builtins__")
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=None)):
            return any(statement.defines == name for source in answers for statement in statements(source))
        case ast.Call(func=function):
            return bool(set(ast.unparse(function).split(".")[-2:]) & (_PATCHING | _BY_IDENTITY))
        case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
            return not (_is_one_of_a_kind(left) or _is_one_of_a_kind(right))
    return False


def _is_one_of_a_kind(node: ast.expr) -> bool:
    """None, True, a type and their like are themselves in a copy too."""
    return isinstance(node, ast.Constant) or ast.unparse(node).startswith(("type(", "Ellipsis"))


def settle_names(notebook: Notebook) -> None:
    """Set each test's `setup`, `theirs` and `shared`, from who was the last to bind each name."""
    trusted = {s for cell in notebook.cells for s in _trusted(notebook, cell)}
    read_by_tests = words("\n".join([*(cell.source for cell in notebook.tests.values()), *(s.code for s in trusted)]))
    theirs: set[str] = set()
    imported: set[str] = set()
    setup: list[str] = []
    for number, cell in enumerate(notebook.cells):
        if cell.kind is Kind.TEST and not cell.test.inside:
            cell.test.setup, cell.test.theirs, setup = setup, sorted(theirs & read_by_tests), []
            cell.test.shared = sorted(_bound(cell.source) & _wanted_after(notebook, number))
            theirs -= _bound(cell.source) if notebook.tool == "nbgrader" else set()
            imported |= {alias for statement in statements(cell.source) for alias in names(statement).aliases}
        elif cell.kind is not Kind.TEXT and not (cell.kind is Kind.TEST and notebook.tool == "otter"):
            for statement in statements(cell.source):
                found = names(statement)
                if statement in trusted:
                    setup.append(ast.unparse(statement.node) if statement.node else "")
                    theirs -= found.binds
                    imported |= found.aliases.keys()
                else:
                    theirs |= found.binds | found.sets | (found.changes - imported)


def _trusted(notebook: Notebook, cell: Cell) -> list[Statement]:
    """The statements of this cell that the tester runs for itself, so that no student can redefine what a test uses."""
    if cell.kind is Kind.TEXT:
        return []
    released = {statement.code for statement in statements(cell.released or "")}
    given = [statement for statement in statements(cell.source) if statement.code in released or cell.kind is Kind.TEST]
    kept = [statement for statement in given if isinstance(statement.node, ast.Import | ast.ImportFrom)]
    if cell.kind in (Kind.GIVEN, Kind.LOCKED):
        kept += [s for s in given if isinstance(s.node, ast.FunctionDef) and not names(s).sets]
    if cell.kind is Kind.LOCKED:
        in_answers = words("\n".join(other.source for other in notebook.cells if other.kind is Kind.ANSWER))
        kept += [
            statement for statement in given if _is_constant(statement) and not names(statement).binds & in_answers
        ]
    return kept


def _is_constant(statement: Statement) -> bool:
    with contextlib.suppress(ValueError, TypeError):
        if isinstance(statement.node, ast.Assign) and isinstance(statement.node.targets[0], ast.Name):
            ast.literal_eval(statement.node.value)
            return True
    return False


def _wanted_after(notebook: Notebook, number: int) -> set[str]:
    """The names that the worker may need of this test: those that students see it bind, and those used later."""
    if notebook.tool == "otter":
        return set()
    later = [cell for cell in notebook.cells[number + 1 :] if cell.kind is not Kind.TEXT]
    in_worker = [cell.source for cell in later if cell.kind is not Kind.TEST or cell.test.inside]
    return _bound(notebook.cells[number].released or "") | words("\n".join(in_worker))


def _bound(source: str) -> set[str]:
    return {name for statement in statements(source) for name in names(statement).binds}
