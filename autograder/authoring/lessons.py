"""A solution's file as text in `# %%` cells, from a script or a notebook; and a notebook without its answers."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from autograder.declaring.homework import AuthoringError
from autograder.language import UserError
from autograder.reading.blanks import MARK
from autograder.reading.cells import Cell, read_notebook
from autograder.reading.statements import syntax_error

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_MARKED = re.compile(r"(?m)^.*BEGIN (?:SOLUTION|MARK SCHEME).*\n((?s:.*?))^.*END (?:SOLUTION|MARK SCHEME).*$")
_MAGIC = re.compile(r"^(\s*)(?=%{1,2}[a-zA-Z]|![a-z])", re.MULTILINE)


def read_cells(path: Path, written: Collection[str]) -> list[Cell]:
    """Without nbgrader's own test cells, which the homework's tasks replace. Questions are apart from answers."""
    try:
        cells, _ = read_notebook(path.name, path.read_bytes())
    except UserError:
        raise AuthoringError(path, 1, "这不是完整的 notebook", "this is not a whole notebook") from None
    kept = [cell for cell in cells if not (cell.kind == "code" and _roles(cell) == {"grade"})]
    return [part for cell in kept for part in _question_apart(cell, written)]


def as_text(cells: list[Cell], written: Collection[str]) -> str:
    return "\n\n".join(_cell_as_text(cell, written) for cell in cells) + "\n"


def for_students(cells: list[Cell], written: Collection[str], cut: Callable[[str], str]) -> str:
    """No output and no metadata is carried over: either may hold an answer."""
    kept = []
    for number, cell in enumerate(cells):
        new: dict[str, Any] = {"cell_type": cell.kind, "id": f"cell-{number}", "metadata": {}, "source": cell.source}
        if id := answered_by(cell, written):
            role = {"schema_version": 3, "grade_id": id, "grade": True, "solution": True, "locked": False, "points": 0}
            new |= {"metadata": {"nbgrader": role}, "source": MARK}
        elif cell.kind == "code":
            new |= {"source": cut(cell.source), "outputs": [], "execution_count": None}
        elif shown := shown_attachments(cell):
            new["attachments"] = shown
        kept.append(new)
    book = {"cells": kept, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(book, ensure_ascii=False, indent=1) + "\n"


def answered_by(cell: Cell, written: Collection[str]) -> str | None:
    """The written question that a Markdown cell answers, by its nbgrader id or by a tag."""
    labels = [cell.nbgrader.get("grade_id"), *cell.tags]
    return next((id for id in written if id in labels), None) if cell.kind == "markdown" else None


def shown_attachments(cell: Cell) -> dict[str, Any]:
    """Only those that its text names: another may be a picture of the answer."""
    return {name: data for name, data in cell.attachments.items() if f"attachment:{name}" in unquote(cell.source)}


def _question_apart(cell: Cell, written: Collection[str]) -> list[Cell]:
    """A task cell is a question, but for its mark scheme. So is what an answer cell holds outside its markers."""
    marked = _MARKED.findall(cell.source)
    if not (answered_by(cell, written) and (marked or "task" in _roles(cell))):
        return [cell]
    question = Cell("markdown", _MARKED.sub("", cell.source).strip(), attachments=cell.attachments)
    answer = replace(cell, source="\n".join(marked))
    return [question, answer] if question.source else [answer]


def _cell_as_text(cell: Cell, written: Collection[str]) -> str:
    source = cell.source.strip("\n")
    if id := answered_by(cell, written):
        model = "\n".join(line for line in source.split("\n") if not re.search("(BEGIN|END) SOLUTION", line))
        return f'# %%\n{id} = r"""\n{BEGIN}\n{model.replace(chr(34) * 3, chr(39) * 3)}\n{END}\n"""'
    options = f" tags={json.dumps(cell.tags)}" if cell.tags else ""
    options += ' nbgrader={"solution": true}' * ("solution" in _roles(cell))
    if cell.kind != "code":
        return f"# %% [markdown]{options}\n" + "\n".join(f"# {line}".rstrip() for line in source.split("\n"))
    return f"# %%{options}\n" + (_MAGIC.sub(r"\1# ", source) if syntax_error(source) else source)


def _roles(cell: Cell) -> set[str]:
    return {role for role in ("grade", "solution", "task") if cell.nbgrader.get(role)}
