"""Which cell of the released notebook each part of a student's file came from."""

import itertools
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

from autograder.notebooks import landmarks
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.work import Work

OURS = (Kind.TEST, Kind.LOCKED)  # the cells that are taken from the instructor's copy


class Alignment:
    def __init__(self, notebook: Notebook, work: Work) -> None:
        self.notebook, self.work = notebook, _in_order(notebook, work)
        self.found = landmarks.of_work(self.work)
        self.released = landmarks.of_notebook(notebook)
        # For each landmark of the work that was matched, by its position: the notebook's cell that it came from.
        self.origins = self._without_chance(self._matched())
        self.origins |= self._duplicates()
        self.origins |= self._by_count()

    def _matched(self) -> dict[int, int]:
        """From the end, so that of two copies of a cell the later one counts, as it does for nbgrader."""
        released = [landmark for landmark in reversed(self.released) if not landmark.is_stub]
        keys = [landmark.key for landmark in reversed(self.found)]
        matcher = SequenceMatcher(None, [landmark.key for landmark in released], keys, autojunk=False)
        return {
            len(keys) - 1 - (block.b + offset): released[block.a + offset].cell
            for block in matcher.get_matching_blocks()
            for offset in range(block.size)
        }

    def _without_chance(self, origins: dict[int, int]) -> dict[int, int]:
        """A line that an answer shares with a deleted test is no sign of that test: it takes its id, or half of it."""
        size = Counter(landmark.cell for landmark in self.released if not landmark.is_id)
        by_id = {cell for position, cell in origins.items() if self.found[position].is_id}
        doubtful = {cell for cell, count in Counter(origins.values()).items() if 2 * count < size[cell]} - by_id
        absent = {cell for cell in doubtful if self.notebook.cells[cell].kind in OURS}
        return {position: cell for position, cell in origins.items() if cell not in absent}

    def _duplicates(self) -> dict[int, int]:
        """Of several copies of an answer cell in a row, the last was matched; but the first begins the answer."""
        following, copies = None, {}
        for position in reversed(range(len(self.found))):
            if position in self.origins:
                following = self.origins[position]
            elif following is not None and self.found[position].is_id:
                cell = self.notebook.cells[following]
                if cell.kind is Kind.ANSWER and self.found[position].key.removeprefix("id:") in cell.ids:
                    copies[position] = following
        return copies

    def _by_count(self) -> dict[int, int]:
        """Where no landmark is left between several answers, as many cells of code are those answers in order."""
        known = {self.found[position].cell for position in self.origins}
        starts: dict[int, int] = {}  # for each of the student's other cells of code, the position of a statement
        for position, landmark in enumerate(self.found):
            if landmark.statement and landmark.cell not in known:
                starts.setdefault(landmark.cell, position)
        edges = [(-1, -1), *sorted(self.origins.items()), (len(self.found), len(self.notebook.cells))]
        counted: dict[int, int] = {}
        for (start, above), (end, below) in itertools.pairwise(edges):
            answers = [cell for cell in range(above + 1, below) if self.notebook.cells[cell].kind is Kind.ANSWER]
            cells = [position for position in starts.values() if start < position < end] if answers else []
            if len(cells) == len(answers) > 1:
                counted.update(zip(cells, answers, strict=True))
        return counted


def _in_order(notebook: Notebook, work: Work) -> Work:
    """A question that was moved with its tests is put back, since tests run in the instructor's order.

    A cell is known by its ids. One that has none goes with the cell above it.
    """
    numbers = {id: number for number, cell in enumerate(notebook.cells) for id in cell.ids}
    question_of = {number: n for n, question in enumerate(notebook.questions) for number in question.cells}
    questions, tests, current = [], {}, 0
    for cell in work.cells:
        if known := [numbers[id] for id in cell.ids if id in numbers]:
            current = question_of[known[0]]
            if notebook.cells[known[0]].kind is Kind.TEST:
                tests[known[0]] = current  # a test that was copied further down has not moved
        questions.append(current)
    if list(tests.values()) == sorted(tests.values()):
        return work
    order = sorted(range(len(questions)), key=questions.__getitem__)
    return replace(work, cells=[work.cells[position] for position in order])
