"""A student's file as a person reads it, and whether it holds any text of its own."""

import difflib
import re
from typing import NamedTuple

from autograder.declaring.homework import Homework
from autograder.judging.report import HomeworkResult
from autograder.language import UserError
from autograder.marking.stored.store import digest_of
from autograder.reading.blanks import MARK
from autograder.reading.cells import read_notebook
from autograder.reading.source import read_source

# What any two students might add alike: imports, magics, and the markers and counters that editors write.
_COMMONPLACE = re.compile(r"import .*|from \S+ import .*|[%!].*|#!.*|#.*coding[:=].*|# ?%%.*|\W*|pass")
_EXPORTED = re.compile(r"^# In\[.*", re.MULTILINE)  # where the cells of a notebook saved as .py begin
_RELEASED = re.compile(r"autograder\.notebook|%%demo|run_cell_magic")  # in the cells that `release` adds


class Cell(NamedTuple):
    text: str
    number: int | None = None  # a script is one cell, with no number
    kind: str = "code"
    given: bool = False  # nbgrader's locked and test cells
    grade_id: str = ""


def cells(name: str, content: bytes) -> list[Cell]:
    """None if the file cannot be read as code."""
    try:
        source = read_source(name, content)
    except UserError:
        return []
    try:
        stored, _ = read_notebook(name, content)
    except UserError:
        return [Cell(source.text)]
    found = []
    for number, cell in enumerate(stored, 1):
        settings = cell.nbgrader
        is_given = bool(settings.get("locked") or settings.get("grade")) and not settings.get("solution")
        found.append(Cell(cell.source, number, cell.kind, is_given, str(settings.get("grade_id", ""))))
    return found


def copy_digest(homework: Homework, result: HomeworkResult, content: bytes) -> str:
    """A digest of the file's text if any of it, outside the blanks, is the student's own. Otherwise nothing."""
    read = cells(result.file, content)
    pieces = [piece for cell in read if cell.kind == "code" and not cell.given for piece in _EXPORTED.split(cell.text)]
    code = _lines("\n".join(piece for piece in pieces if not _RELEASED.search(piece)))
    expected = homework.skeleton.lines | {line for task in result.tasks for line in _lines(task.text)}
    own = [line for line in _outside_blanks(homework, code) if line not in expected]
    if all(map(_COMMONPLACE.fullmatch, own)):
        return ""
    return digest_of([_lines(cell.text) for cell in read])


def _outside_blanks(homework: Homework, lines: list[str]) -> list[str]:
    """The lines that differ from the skeleton, except where the difference touches a blank."""
    skeleton = _lines(homework.skeleton.text)
    outside = []
    for change, start, end, first, last in difflib.SequenceMatcher(None, skeleton, lines).get_opcodes():
        around = skeleton[max(start - 1, 0) : end + 1]
        if change != "equal" and not any(MARK in line and not line.startswith("#") for line in around):
            outside += lines[first:last]
    return outside


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
