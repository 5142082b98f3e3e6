"""The one result that every way of grading yields. docs/reference.md describes its JSON."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from autograder.language import tr

FORMAT = 1
NOT_ANSWERED = "not_answered"  # the diagnosis of a written question with no text


class Status(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    BLANK = "blank"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    BLOCKED = "blocked"
    NOT_CHECKED = "not_checked"
    WAITING = "waiting"
    MARKED = "marked"  # by a person, where the grader had no verdict


@dataclass
class TaskResult:
    id: str
    title: str
    max_score: float
    status: Status
    message: str = ""
    diagnosis: str | None = None
    hint: str | None = None
    cell: str | None = None  # in a notebook, where lines count within the cell
    answer: list[int] = field(default_factory=list)  # the lines to look at, of which `line` is the first
    code: list[tuple[int, str]] = field(default_factory=list)  # those lines and their neighbours
    started: bool = False  # it is blank, but only in part
    text: str = ""  # the answer to a written question
    override: float | None = None  # a score that the instructor gave
    comment: str = ""  # the instructor's
    partial: float = 0  # what a notebook's test gave, short of its points
    # The rest is for staff, and reaches no student.
    failures: list[str] = field(default_factory=list)  # each visible case that fails, in words
    private_failures: list[str] = field(default_factory=list)
    behaviour: str = ""  # a digest that wrong answers share if they behave alike on every visible case
    helper: str = ""  # the failed function without which this one could not be judged

    @property
    def score(self) -> float | None:
        if self.override is not None:
            return self.override
        if self.status in (Status.NOT_CHECKED, Status.WAITING):
            return None
        return self.max_score if self.status is Status.PASSED else self.partial

    @property
    def line(self) -> int | None:
        return next(iter(self.answer), None)

    @property
    def place(self) -> str:
        return place(self.cell, *self.answer) if self.answer else ""

    def as_json(self) -> dict[str, Any]:
        keys = ("id", "status", "score", "max_score", "line", "message", "diagnosis", "hint")
        return {key: getattr(self, key) for key in keys} | _if_set(self, "override", "comment")


@dataclass
class HomeworkResult:
    name: str
    title: str
    file: str
    tasks: list[TaskResult]
    notes: list[str] = field(default_factory=list)
    returned: dict[str, Any] = field(default_factory=dict)  # by task, for pictures: the result on its last case
    # The rest is set only in a term's gradebook.
    penalty: float = 0  # for lateness, in per cent of what was earned
    override: float | None = None  # a final mark that the instructor gave
    out_of: float = 0  # what that mark is out of
    comment: str = ""

    @property
    def score(self) -> float | None:
        if self.override is not None:
            return self.override
        earned = self.earned
        return round(earned * (100 - self.penalty) / 100, 6) if earned and self.penalty else earned

    @property
    def earned(self) -> float | None:
        """None if a task could not be checked. A question that waits for a person is left out."""
        if any(task.status is Status.NOT_CHECKED for task in self.tasks):
            return None
        return round(sum(task.score or 0 for task in self.tasks), 6)

    @property
    def max_score(self) -> float:
        return self.out_of or round(sum(t.max_score for t in self.tasks if t.status is not Status.WAITING), 6)

    def as_json(self) -> dict[str, Any]:
        keys = ("name", "file", "score", "max_score", "notes")
        fields = {key: getattr(self, key) for key in keys} | _if_set(self, "override", "comment")
        late = {"penalty": self.penalty} if self.penalty else {}
        return fields | late | {"tasks": [task.as_json() for task in self.tasks]}


@dataclass
class Report:
    """Its score is out of what could be checked: the grader's problem is never a student's zero."""

    homeworks: list[HomeworkResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # files that could not be graded, and why
    missing: dict[str, float] = field(default_factory=dict)  # in a term: the title and points of each with no file
    comments: list[str] = field(default_factory=list)  # the instructor's

    @property
    def score(self) -> float:
        return round(sum(homework.score or 0 for homework in self.homeworks), 6)

    @property
    def max_score(self) -> float:
        checked = sum(homework.max_score for homework in self.homeworks if homework.score is not None)
        return round(checked + sum(self.missing.values()), 6)

    @property
    def complete(self) -> bool:
        return not self.problems and all(homework.score is not None for homework in self.homeworks)

    def as_json(self) -> dict[str, Any]:
        homeworks = [homework.as_json() for homework in self.homeworks]
        fields = {"format": FORMAT, "score": self.score, "max_score": self.max_score, "homeworks": homeworks}
        return fields | _if_set(self, "missing", "comments")


def _if_set(result: object, *keys: str) -> dict[str, Any]:
    return {key: getattr(result, key) for key in keys if getattr(result, key) not in (None, "", [], {})}


def place(cell: str | None, *lines: int) -> str:
    numbers = [str(line) for line in lines] if len(lines) <= 3 else [f"{lines[0]}-{lines[-1]}"]
    zh = f"第 {'、'.join(numbers)} 行"
    en = f"line{'s' * (len(lines) > 1)} {', '.join(numbers)}"
    return tr(f"单元格 {cell} 的{zh}", f"the cell {cell}, {en}") if cell else tr(zh, en)
