"""The order in which things are run: the instructor's tests and locked cells, among a student's statements."""

import re

from autograder.notebooks.alignment import OURS, Alignment
from autograder.notebooks.code import Step, steps_of
from autograder.notebooks.model import Kind, Notebook

Plan = list[Step | int]  # a number stands for that test cell

_OTTERS_OWN = re.compile(r"id:otter:.*|code:(import otter|grader = otter\..*|grader\.(check_all|export|to_pdf)\(.*)")


def student_plan(alignment: Alignment) -> Plan:
    """The student's statements in their order, with our cells put in and their copies of those taken out."""
    notebook, copies = alignment.notebook, _copies(alignment)
    given = {landmark.key for landmark in alignment.released}
    queue = _Queue(notebook, {cell: position for position, cell in sorted(copies.items())})
    plan: Plan = []
    for position, landmark in enumerate(alignment.found):
        plan += queue.due(position, alignment.origins.get(position, -1))
        code = alignment.work.cells[landmark.cell].code
        is_dropped = position in copies or _OTTERS_OWN.fullmatch(landmark.key)
        if code and landmark.statement and not is_dropped:
            plan.append(Step(landmark.statement, code, own=landmark.key not in given))
    return plan + queue.due(len(alignment.found), len(notebook.cells))


def solution_plan(notebook: Notebook, cells: range | None = None) -> Plan:
    """The instructor's own cells, all or some."""
    plan: Plan = []
    for number in range(len(notebook.cells)) if cells is None else cells:
        cell = notebook.cells[number]
        if cell.kind is Kind.TEST:
            plan.append(number)
        elif cell.kind is not Kind.TEXT:
            plan += steps_of(cell.source)
    return plan


class _Queue:
    """Our cells, each waiting for its place."""

    def __init__(self, notebook: Notebook, last_seen: dict[int, int]) -> None:
        """`last_seen` has, for each of them that the student has a copy of, the position at which that ends."""
        self._cells, self._last_seen = notebook.cells, last_seen
        self._waiting = [number for number, cell in enumerate(notebook.cells) if cell.kind in OURS]
        self._passed = 0  # the last of the notebook's cells that is known to have begun

    def due(self, position: int, origin: int) -> Plan:
        """Those that run before the student's landmark at `position`, which came from the cell `origin`, or -1."""
        plan: Plan = []
        while self._waiting and (origin > self._waiting[0] or self._is_due(self._waiting[0], position)):
            self._passed = self._waiting.pop(0)
            cell = self._cells[self._passed]
            plan += [self._passed] if cell.kind is Kind.TEST else steps_of(cell.released or "")
        self._passed = max(self._passed, origin)
        return plan

    def _is_due(self, number: int, position: int) -> bool:
        """One that the student lacks waits for a sign of a later cell, unless no code of theirs can precede it."""
        if number in self._last_seen:
            return position > self._last_seen[number]
        harmless = (*OURS, Kind.TEXT) if self._cells[number].kind is Kind.LOCKED else OURS
        return all(cell.kind in harmless for cell in self._cells[self._passed : number])


def _copies(alignment: Alignment) -> dict[int, int]:
    """By position, the landmarks that belong to a copy of a cell of ours, edited or not, and that cell's number."""
    found, origins = alignment.found, alignment.origins
    ours = {position: cell for position, cell in origins.items() if alignment.notebook.cells[cell].kind in OURS}
    by_id = [position for position in ours if found[position].is_id and not found[position].statement]
    whole = {found[position].cell: ours[position] for position in by_id}
    edited = {position: whole[landmark.cell] for position, landmark in enumerate(found) if landmark.cell in whole}
    return {position: cell for position, cell in edited.items() if position not in origins} | ours
