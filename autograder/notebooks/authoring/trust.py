"""What a test may take from the instructor's own code, and what it must ask the worker for."""

import ast
import contextlib

from autograder.notebooks.code import bound_by, code_of, statements, words
from autograder.notebooks.model import Cell, Kind, Notebook
from autograder.reading.names import names
from autograder.reading.statements import Statement


def settle_names(notebook: Notebook) -> None:
    """Set each test's `setup`, `theirs` and `shared`, from who was the last to bind each name."""
    trusted = trusted_statements(notebook)
    read_by_tests = words("\n".join(statement.code for statement in [*code_of(notebook, Kind.TEST), *trusted]))
    modules = {alias for statement in trusted for alias in names(statement).aliases}
    theirs: set[str] = set()
    setup: list[str] = []
    for number, cell in enumerate(notebook.cells):
        code = _lasting(notebook, cell)
        if cell.kind is Kind.TEST and not cell.test.inside:
            cell.test.setup, cell.test.theirs, setup = setup, sorted(theirs & read_by_tests), []
            cell.test.shared = sorted(bound_by(code) & _wanted_after(notebook, number))
            theirs -= bound_by(code)
            continue
        for statement in code:
            found = names(statement)
            if statement.node and statement in trusted:
                setup.append(ast.unparse(statement.node))
                theirs -= found.binds
            else:
                theirs |= found.binds | found.sets | (found.changes - modules)


def trusted_statements(notebook: Notebook) -> set[Statement]:
    """Those that the tester runs for itself, so that no student can redefine what a test uses."""
    in_answers = words("\n".join(statement.code for statement in code_of(notebook, Kind.ANSWER)))
    trusted = set()
    for cell in notebook.cells:
        if cell.kind is not Kind.TEXT:
            trusted |= {each for each in statements(cell.source) if _is_trusted(each, cell, in_answers)}
    return trusted


def _is_trusted(statement: Statement, cell: Cell, in_answers: set[str]) -> bool:
    if cell.kind is not Kind.TEST and statement.code not in {each.code for each in statements(cell.released or "")}:
        return False  # it is part of an answer
    if isinstance(statement.node, ast.Import | ast.ImportFrom) or statement.code.startswith("sys.path."):
        return True
    if isinstance(statement.node, ast.FunctionDef):
        return cell.kind in (Kind.GIVEN, Kind.LOCKED) and not names(statement).sets
    return cell.kind is Kind.LOCKED and _is_constant(statement) and not names(statement).binds & in_answers


def _is_constant(statement: Statement) -> bool:
    with contextlib.suppress(ValueError, TypeError):
        if isinstance(statement.node, ast.Assign) and isinstance(statement.node.targets[0], ast.Name):
            ast.literal_eval(statement.node.value)
            return True
    return False


def _lasting(notebook: Notebook, cell: Cell) -> list[Statement]:
    """The cell's statements, if what they bind outlives it. Otter forgets what a test has bound."""
    is_forgotten = cell.kind is Kind.TEST and notebook.tool == "otter"
    return [] if is_forgotten or cell.kind is Kind.TEXT else statements(cell.source)


def _wanted_after(notebook: Notebook, number: int) -> set[str]:
    """The names that the worker may need of this test: those that students see it bind, and those used later."""
    later = [cell for cell in notebook.cells[number + 1 :] if cell.kind is not Kind.TEXT]
    in_worker = [cell.source for cell in later if cell.kind is not Kind.TEST or cell.test.inside]
    return bound_by(statements(notebook.cells[number].released or "")) | words("\n".join(in_worker))
