"""What is known of a built homework: its notebooks, their cells and tests, and the files beside them."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

SANDBOX = "autograder.notebooks.sandbox.start"  # which a worker loads as it does a library


class Kind(StrEnum):
    TEXT = "text"
    GIVEN = "given"  # code that students get, and may change
    LOCKED = "locked"  # code that is always taken from the instructor's copy
    ANSWER = "answer"
    TEST = "test"


@dataclass
class Test:
    """How a test cell is run. Reading the notebook sets the first four fields, and `build` finds the rest."""

    hidden: bool = False  # all or part of it
    displays: str | None = None  # for Otter: what it must display
    points: float | None = None  # for nbgrader: the most that its last value can give as partial credit
    hint: str = ""
    inside: bool = False  # it works only in the worker, beside the student's code
    carries: bool = True  # it may pass with the solution's answers to earlier questions
    lent: list[str] = field(default_factory=list)  # withheld files, which the worker needs while this test runs
    setup: list[str] = field(default_factory=list)  # the instructor's statements that the tester runs first
    theirs: list[str] = field(default_factory=list)  # the names that the tester must take from the worker
    shared: list[str] = field(default_factory=list)  # those that it hands to the worker after the verdict


@dataclass
class Cell:
    kind: Kind
    source: str  # the instructor's version
    released: str | None  # what students get; None if they do not get the cell
    ids: list[str] = field(default_factory=list)  # what marks it in a student's file
    task: str = ""  # the one that it tests, or whose written answer it holds
    test: Test = field(default_factory=Test)  # only a test cell's is used


@dataclass
class Score:
    """The points of one task."""

    grade_id: str
    points: float
    written: bool = False


class Question(NamedTuple):
    """The answer cells since the last test, and the tests that follow them, by their numbers."""

    cells: range
    tests: list[int]


@dataclass(eq=False)
class Notebook:
    file: str
    tool: str  # "nbgrader" or "otter"
    cells: list[Cell]
    tasks: dict[str, Score]
    prelude: str = ""  # Otter's seeding, which runs before each cell
    seconds: float = 300  # the limit for one statement or test
    libraries: list[str] = field(default_factory=list)
    for_tests: list[str] = field(default_factory=list)  # the files that its tests need

    @property
    def tests(self) -> dict[int, Cell]:
        return {number: cell for number, cell in enumerate(self.cells) if cell.kind is Kind.TEST}

    @property
    def questions(self) -> list[Question]:
        """They cover every cell, so the last may have no test."""
        questions, start = [], 0
        tests: list[int] = []
        for number, cell in enumerate(self.cells):
            if cell.kind is Kind.ANSWER and tests:
                questions.append(Question(range(start, tests[-1] + 1), tests))
                start, tests = tests[-1] + 1, []
            if cell.kind is Kind.TEST:
                tests.append(number)
        if tests:
            questions.append(Question(range(start, tests[-1] + 1), tests))
            start = tests[-1] + 1
        return [*questions, Question(range(start, len(self.cells)), [])]


@dataclass
class Built:
    """One homework. The instructor's copy holds everything, and the students' no answer and no hidden test."""

    notebooks: list[Notebook]
    handed: dict[str, str]  # by path, a digest of each file that students get, the notebooks too
    digest: str = ""  # of the folder that it was built from

    @property
    def beside(self) -> list[str]:
        """The files that students get with the notebooks."""
        return sorted(self.handed.keys() - {notebook.file for notebook in self.notebooks})

    def dumps(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def loads(cls, content: str | bytes) -> Self:
        stored = json.loads(content)
        return cls(**stored | {"notebooks": [_notebook(notebook) for notebook in stored["notebooks"]]})


def _notebook(stored: dict[str, Any]) -> Notebook:
    cells = [Cell(**cell | {"kind": Kind(cell["kind"]), "test": Test(**cell["test"])}) for cell in stored["cells"]]
    tasks = {id: Score(**score) for id, score in stored["tasks"].items()}
    fields: dict[str, Any] = {"cells": cells, "tasks": tasks}
    return Notebook(**stored | fields)
