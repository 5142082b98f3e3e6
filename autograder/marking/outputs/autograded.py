"""The notebook that Formgrader opens: the student's code, and then a graded cell for each task. Nothing is run."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from autograder.judging.report import TaskResult
from autograder.language import printable
from autograder.marking.grades.marks import Mark
from autograder.marking.outputs import listing
from autograder.marking.stored.store import Store
from autograder.reporting import advice

_SIGNATURE = "written by buquan mark"
_WIDTH = 96
_CONSOLE = Console()


def is_ours(path: Path) -> bool:
    return _SIGNATURE.encode() in path.read_bytes()


def notebook(mark: Mark, graded: Mapping[Any, TaskResult], boxes: Collection[str], store: Store) -> dict[str, Any]:
    """`graded` holds each of nbgrader's grades with its task, and `boxes` the ids of the cells that take a comment.

    Every cell is a code cell, which Formgrader shows as text: it would render a student's Markdown and HTML.
    """
    remarks = "\n".join([*mark.result.notes, mark.result.comment]).strip()
    cells = [_cell(_commented(remarks))] if remarks else []
    free = [name for name in boxes if name not in {grade.name for grade in graded}]
    for cell in _code(mark, store):
        box = cell.grade_id if cell.grade_id in free else next(iter(free), "") if cell.number is None else ""
        cells.append(_cell(cell.text, box, solution=True) if box else _cell(cell.text))
        free = [name for name in free if name != box]
    for grade, task in graded.items():
        lines = [f"{task.title}  {advice.score(task)}", task.text, task.message, task.hint, task.comment]
        text = _commented("\n".join(filter(None, lines)))
        cells.append(_cell(text, grade.name, grade=True, solution=grade.name in boxes, points=grade.max_score))
    metadata = {"buquan": _SIGNATURE, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}


def _code(mark: Mark, store: Store) -> list[listing.Cell]:
    files = {path: file for version in reversed(mark.versions) for path, file in version.entry.files.items()}
    counted = {path: file for path, file in files.items() if f", {path}, " in f", {mark.result.file}, "}
    cells = [cell for path, file in counted.items() for cell in listing.cells(path, store.get(file.content) or b"")]
    return [cell for cell in cells if cell.kind == "code" and not cell.given]


def _cell(source: str, grade_id: str = "", **kind: object) -> dict[str, Any]:
    settings = {"schema_version": 3, "grade_id": grade_id, "grade": False, "locked": False, "task": False} | kind
    metadata = {"nbgrader": settings} if grade_id else {}
    return {
        "cell_type": "code",
        "source": printable(source),
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def _commented(text: str) -> str:
    """Formgrader does not wrap a long line."""
    return "\n".join(f"# {line.plain}".rstrip() for line in Text(text).wrap(_CONSOLE, _WIDTH))
