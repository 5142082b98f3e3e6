"""What a student's file and the released notebook can have in common: cell ids, lines of prose, and statements."""

import ast
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.notebooks.code import statements
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.work import Work
from autograder.reading.statements import Statement

EMPTY = "empty cell"  # all that an export shows of a test that is wholly hidden
_STUB = re.compile(r"text:(YOUR (CODE|ANSWER) HERE|_Type your answer here.*)|code:(\.\.\.|raise NotImplementedError.*)")
_OTTER_CHECK = re.compile(r"grader\.check\('(.*)'\)")


class Landmark(NamedTuple):
    key: str
    cell: int
    statement: Statement | None = None

    @property
    def is_id(self) -> bool:
        return self.key.startswith("id:")

    @property
    def is_stub(self) -> bool:
        """Every answer cell has one, so it shows nothing of where we are."""
        return bool(_STUB.fullmatch(self.key))


@functools.lru_cache(maxsize=256)
def of_notebook(notebook: Notebook) -> list[Landmark]:
    found = []
    for number, cell in enumerate(notebook.cells):
        found += [Landmark(f"id:{id}", number) for id in cell.ids]
        if cell.released is not None:
            contents = _contents(cell.released, cell.kind is not Kind.TEXT)
            found += [Landmark(key, number, statement) for key, statement in contents]
    return found


@functools.lru_cache(maxsize=16)
def of_work(work: Work) -> list[Landmark]:
    found = []
    for number, cell in enumerate(work.cells):
        found += [Landmark(f"id:{id}", number) for id in cell.ids]
        found += [Landmark(key, number, statement) for key, statement in _contents(cell.text, bool(cell.code))]
    return found


def prose_key(line: str) -> str:
    """The same for a line of Markdown and for the comment that an export makes of it."""
    return "text:" + line.strip("# \t")


@functools.lru_cache(maxsize=4096)
def _contents(text: str, is_code: bool) -> list[tuple[str, Statement | None]]:
    if is_code and not text.strip():
        return [(EMPTY, None)]
    code = statements(text) if is_code else []
    by_line: list[tuple[int, str, Statement | None]] = [(s.line, _code_key(s), s) for s in code]
    by_line += [(number, prose_key(line), None) for number, line in _prose_lines(text, is_code, code)]
    return [(key, statement) for _, key, statement in sorted(by_line, key=lambda found: found[0])]


def _prose_lines(text: str, is_code: bool, code: list[Statement]) -> Iterator[tuple[int, str]]:
    """In code, these are the comments between statements."""
    within = {line for statement in code if statement.node for line in range(statement.line, statement.last_line + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        is_prose = not is_code or (line.startswith("#") and number not in within)
        if is_prose and line.strip("# \t"):
            yield number, line


def _code_key(statement: Statement) -> str:
    """The same however the statement is laid out. Otter's own check cell stands for the tests that it runs."""
    try:
        code = ast.unparse(statement.node) if statement.node else statement.code
    except (RecursionError, ValueError):
        code = statement.code
    check = _OTTER_CHECK.fullmatch(code)
    return f"id:otter:{check[1]}" if check else f"code:{code}"
