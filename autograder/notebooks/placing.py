"""Where the instructor's tests and locked cells stand among a student's statements, by one alignment of the two."""

import re
from collections import Counter
from difflib import SequenceMatcher

from autograder.notebooks import landmarks
from autograder.notebooks.code import Step, steps_of
from autograder.notebooks.landmarks import Landmark
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.work import Work

Plan = list[Step | int]  # a number stands for that test cell

_OURS = (Kind.TEST, Kind.LOCKED)
_OTTERS_OWN = re.compile(r"id:otter:.*|code:(import otter|grader = otter\..*|grader\.(check_all|export|to_pdf)\(.*)")


class Alignment:
    def __init__(self, notebook: Notebook, work: Work) -> None:
        self.notebook, self.work = notebook, work
        self.found = landmarks.of_work(work)
        self._released = landmarks.of_notebook(notebook)
        # For each landmark of the work that was matched, by its position: the notebook's cell that it came from.
        self.origins = self._with_duplicates(self._without_chance(self._aligned()))

    def plan(self) -> Plan:
        """The student's statements in their order, with ours put in and their copies of ours taken out."""
        cells, given = self.notebook.cells, {landmark.key for landmark in self._released}
        copies = self._copies()
        last_seen = {cell: position for position, cell in sorted(copies.items())}
        waiting = [number for number, cell in enumerate(cells) if cell.kind in _OURS]
        plan: Plan = []
        passed = -1  # the last of the notebook's cells that is known to be behind us
        for position, landmark in enumerate(self.found):
            origin = self.origins.get(position, -1)
            while waiting and self._is_due(waiting[0], position, origin, passed, last_seen):
                passed = waiting.pop(0)
                plan += self._ours(passed)
            passed = max(passed, origin)
            code = self.work.cells[landmark.cell].code
            if code and landmark.statement and position not in copies and not _OTTERS_OWN.fullmatch(landmark.key):
                plan.append(Step(landmark.statement, code, own=landmark.key not in given))
        return plan + [step for number in waiting for step in self._ours(number)]

    def _is_due(self, number: int, position: int, origin: int, passed: int, last_seen: dict[int, int]) -> bool:
        """Whether this cell of ours runs before the landmark at `position`, which came from the cell `origin`.

        One that the student lacks waits for the next sign of a later cell, unless nothing of theirs can precede it.
        """
        if origin > number:
            return True
        if number in last_seen:
            return position > last_seen[number]
        between = self.notebook.cells[max(passed, 0) : number]
        harmless = (*_OURS, Kind.TEXT) if self.notebook.cells[number].kind is Kind.LOCKED else _OURS
        return all(cell.kind in harmless for cell in between)

    def _ours(self, number: int) -> Plan:
        cell = self.notebook.cells[number]
        return [number] if cell.kind is Kind.TEST else [*steps_of(cell.released or "")]

    def _aligned(self) -> dict[int, int]:
        """From the end, so that of two copies of a cell the later one counts, as it does for nbgrader."""
        released = [landmark for landmark in reversed(self._released) if not landmark.is_stub]
        keys = [landmark.key for landmark in reversed(self.found)]
        matcher = SequenceMatcher(None, [landmark.key for landmark in released], keys, autojunk=False)
        return {
            len(keys) - 1 - (block.b + offset): released[block.a + offset].cell
            for block in matcher.get_matching_blocks()
            for offset in range(block.size)
        }

    def _without_chance(self, origins: dict[int, int]) -> dict[int, int]:
        """A line that an answer shares with a deleted test is no sign of that test: it takes its id, or half of it."""
        size = Counter(landmark.cell for landmark in self._released if not landmark.is_id)
        matched = Counter(origins.values())
        present = {cell for position, cell in origins.items() if self.found[position].is_id}
        present |= {cell for cell, count in matched.items() if 2 * count >= size[cell]}
        present |= {cell for cell in matched if self.notebook.cells[cell].kind not in _OURS}
        return {position: cell for position, cell in origins.items() if cell in present}

    def _with_duplicates(self, origins: dict[int, int]) -> dict[int, int]:
        """Of several copies of an answer cell in a row, the alignment finds the last; but the first begins it."""
        following, copies = None, {}
        for position in reversed(range(len(self.found))):
            if position in origins:
                following = origins[position]
            elif following is not None and self.found[position].is_id:
                cell = self.notebook.cells[following]
                if cell.kind is Kind.ANSWER and self.found[position].key.removeprefix("id:") in cell.ids:
                    copies[position] = following
        return origins | copies

    def _copies(self) -> dict[int, int]:
        """By position, the landmarks that belong to a copy of a cell of ours, edited or not, and that cell's number."""
        ours = {position: cell for position, cell in self.origins.items() if self.notebook.cells[cell].kind in _OURS}
        whole = {
            self.found[position].cell: cell for position, cell in ours.items() if _marks_cell(self.found[position])
        }
        edited = {position: whole[found.cell] for position, found in enumerate(self.found) if found.cell in whole}
        return {position: cell for position, cell in edited.items() if position not in self.origins} | ours


def _marks_cell(landmark: Landmark) -> bool:
    return landmark.is_id and landmark.statement is None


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
