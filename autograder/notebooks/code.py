"""A cell of code as statements that a worker can run. A class's files share most cells, so each is parsed once."""

import ast
import functools
import marshal
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.sandbox.protocol import REMEMBER, Code, filename
from autograder.reading.names import names
from autograder.reading.source import plain_python
from autograder.reading.statements import Statement, runnable, split

_WRITEFILE = re.compile(r"\s*%%(?:write)?file +(-a +|--append +)?[\"']?([^\n\"']+)[\"']? *\n(.*)", re.DOTALL)
_RUN = re.compile(r"^%run +(?:-i +)?(\S+\.py) *$", re.MULTILINE)


@dataclass(frozen=True)
class CodeCell:
    source: str
    name: str | None = None  # as a report calls it; None in a script, whose lines count from the top of the file
    above: int = 0  # in a script, the lines before it

    @property
    def key(self) -> int:
        return zlib.crc32(self.source.encode())


@dataclass(frozen=True, eq=False)
class Step:
    """One top-level statement, which is run in the worker."""

    statement: Statement
    cell: CodeCell
    own: bool = False  # the student wrote it

    @property
    def code(self) -> Code:
        return Code(self.cell.key, python(self.cell.source), _compiled(self.statement, self.cell.key))


def steps_of(source: str) -> list[Step]:
    """Of one of the instructor's cells."""
    cell = CodeCell(source, first_words(source))
    return [Step(statement, cell) for statement in statements(source)]


@functools.lru_cache(maxsize=4096)
def python(source: str) -> str:
    """The cell without IPython's own syntax."""
    if written := _WRITEFILE.match(source):
        mode = "a" if written[1] else "w"
        return f"with open({written[2].strip()!r}, {mode!r}, encoding='utf-8') as _: _.write({written[3] + chr(10)!r})"
    if source.lstrip().startswith(">>> "):  # as pasted from a terminal, which IPython accepts
        source = re.sub(r"^(>>>|\.\.\.)( |$)", "", source.strip(" "), flags=re.MULTILINE)
    return plain_python(_RUN.sub(r"exec(open('\1', encoding='utf-8').read())", source))


@functools.lru_cache(maxsize=4096)
def statements(source: str) -> list[Statement]:
    return split(python(source))


def code_of(notebook: Notebook, *kinds: Kind) -> list[Statement]:
    """The instructor's statements in the cells of these kinds, or of every kind."""
    cells = [cell for cell in notebook.cells if cell.kind is not Kind.TEXT and cell.kind in (kinds or list(Kind))]
    return [statement for cell in cells for statement in statements(cell.source)]


def bound_by(code: Iterable[Statement]) -> set[str]:
    return {name for statement in code for name in names(statement).binds}


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def first_words(source: str) -> str:
    """A name for a cell, since Jupyter's numbers differ from screen to screen."""
    found = re.search(r"^ *((?:def|class) \w+)", source, re.MULTILINE) or re.search(
        r"^ *([^#\s].{0,29})", source, re.MULTILINE
    )
    return f'"{found[1] if found else ""}"'


@functools.lru_cache(maxsize=8192)
def _compiled(statement: Statement, key: int) -> bytes:
    node = runnable(statement)
    if isinstance(node, ast.Expr):
        remembered = ast.Expr(ast.Call(ast.Name(REMEMBER, ast.Load()), [node.value], []))
        node = ast.fix_missing_locations(ast.copy_location(remembered, node))
    module = ast.Module([node], [])
    return marshal.dumps(compile(module, filename(key), "exec", dont_inherit=True))
