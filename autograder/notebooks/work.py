"""A student's file as cells: a notebook's own, or those that can be made out in its export to .py."""

import ast
import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.language import UserError
from autograder.notebooks.code import CodeCell, first_words
from autograder.reading.cells import Cell
from autograder.reading.source import Source
from autograder.reading.statements import parse

MAX_LINES = 30_000  # of code and prose together

_CELL_START = re.compile(r"^(?=# In ?\[[ \d*]*\]:|# ?%%(?: |$))", re.MULTILINE)  # nbconvert's; an editor's
_CLOSING_PROSE = re.compile(r"\n\n\n(?=#)")
_COMMENTED_MAGIC = re.compile(r"^# (?=%time )", re.MULTILINE)  # jupytext's way
_EXPORTED_MAGIC = re.compile(r"get_ipython\(\)\.run_(line|cell)_magic(\(.*\))$", re.MULTILINE)


@dataclass(frozen=True)
class WorkCell:
    text: str
    code: CodeCell | None = None  # None for prose
    ids: tuple[str, ...] = ()
    locked: bool = False  # as the cells are that a tool adds when it releases a notebook


@dataclass(frozen=True, eq=False)
class Work:
    source: Source
    cells: list[WorkCell]

    @property
    def name(self) -> str:
        return self.source.name


def read_work(source: Source) -> Work:
    cells = [_from_notebook(cell) for cell in source.notebook] or list(_from_script(source.text))
    if sum(cell.text.count("\n") + 1 for cell in cells) > MAX_LINES:
        raise UserError(
            f"{source.name} 太大，上限是 {MAX_LINES} 行。",
            f"{source.name} is too large: the limit is {MAX_LINES} lines.",
        )
    return Work(source, cells)


def ids_of(cell: Cell) -> list[str]:
    """Either may be lost while the other stays."""
    grade_id = cell.nbgrader.get("grade_id")
    return [*([f"nbgrader:{grade_id}"] if grade_id else []), *([cell.id] if cell.id else [])]


def _from_notebook(cell: Cell) -> WorkCell:
    """An answer cell is code even if it was made Markdown, as it is for nbgrader."""
    is_answer = cell.nbgrader.get("solution") and cell.nbgrader.get("cell_type") == "code"
    is_code = cell.kind == "code" or is_answer
    code = CodeCell(cell.source, first_words(cell.source)) if is_code else None
    return WorkCell(cell.source, code, tuple(ids_of(cell)), locked=cell.metadata.get("editable") is False)


def _from_script(text: str) -> Iterator[WorkCell]:
    """A script with no sign of cells is one cell."""
    chunks = _CELL_START.split(text)
    starts = itertools.accumulate((chunk.count("\n") for chunk in chunks), initial=0)
    for chunk, above in zip(chunks, starts, strict=False):
        head, _, body = chunk.partition("\n")
        if not _CELL_START.match(head):
            yield from _code_and_prose(chunk, above) if chunk.strip() else ()
        elif re.search(r"\[(markdown|md|raw)\]", head):
            yield _prose(body)
        else:
            yield from _code_and_prose(body, above + 1)


def _code_and_prose(chunk: str, above: int) -> Iterator[WorkCell]:
    """nbconvert writes the Markdown cells that follow a code cell as blocks of comments, after two empty lines."""
    code, prose = chunk, ""
    gaps = list(_CLOSING_PROSE.finditer(chunk))
    if gaps and _is_comment(chunk[gaps[-1].end() :]):
        code, prose = chunk[: gaps[-1].start()], chunk[gaps[-1].end() :]
    bare = code.lstrip("\n")
    source = _EXPORTED_MAGIC.sub(_as_magic, _COMMENTED_MAGIC.sub("", bare.rstrip()))
    yield WorkCell(source, CodeCell(source, None, above + len(code) - len(bare)))
    yield from (_prose(block) for block in prose.split("\n\n") if block.strip())


def _is_comment(text: str) -> bool:
    return all(line.startswith("#") or not line.strip() for line in text.split("\n"))


def _prose(comments: str) -> WorkCell:
    return WorkCell(re.sub(r"^# ?", "", comments, flags=re.MULTILINE).strip())


def _as_magic(call: re.Match[str]) -> str:
    """An export spells `%time x = f()` as a call, with the code in a string."""
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        name, line, *body = ast.literal_eval(vars(parse(call[2]).body[0])["value"])
        return "\n".join([f"{'%%' if call[1] == 'cell' else '%'}{name} {line}", *body]).rstrip()
    return call[0]
