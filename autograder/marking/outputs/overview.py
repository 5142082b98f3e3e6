"""What the class page says. Whatever it says of a group of students is true of each of them."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from autograder.judging.report import Status, TaskResult
from autograder.marking.grades import lateness
from autograder.marking.grades.marks import Mark, Row
from autograder.marking.stored.record import Week
from autograder.marking.term import Term
from autograder.marking.whose.students import Student

_MISTAKEN = (Status.WRONG, Status.CRASHED, Status.TIMEOUT)
_T = TypeVar("_T")


class Answer(NamedTuple):
    student: Student
    task: TaskResult


@dataclass
class Mistake:
    """The answers to one task that share a diagnosis; or, having none, that behave alike."""

    answers: list[Answer]

    @property
    def task(self) -> TaskResult:
        return self.answers[0].task

    @property
    def wordings(self) -> list[tuple[str | None, list[Answer], list[list[Answer]]]]:
        """A hint may quote a student's own numbers or names, so it stands only over those who were given it.

        With each hint come the answers that behave like no other, and the groups that behave alike.
        """
        wordings = []
        for answers in _grouped(self.answers, lambda answer: answer.task.hint):
            groups = _grouped(answers, lambda answer: answer.task.behaviour or answer.student)
            alone = [group[0] for group in groups if len(group) == 1]
            wordings.append((answers[0].task.hint, alone, [group for group in groups if len(group) > 1]))
        return wordings


def of_class(term: Term) -> dict[str, Any]:
    """A file whose owner is a question is no student, and is in none of the figures."""
    rows = [row for row in term.rows.values() if not row.is_question]
    return {
        "weeks": term.record.weeks,
        "problems": list(dict.fromkeys(term.problems)),
        "questions": term.questions,
        "homeworks": [_of_homework(week, rows) for week in term.record.weeks.values()],
        "students": [(row, _cells(row, term.record.weeks)) for row in sorted(rows, key=_so_far)],
    }


def _so_far(row: Row) -> float:
    return sum((mark.result.score if mark.score is None else mark.score) or 0 for mark in row.marks.values())


def _cells(row: Row, homeworks: Iterable[str]) -> list[str]:
    """Each homework's mark, and then the total. One that is not known yet is …, and one for nothing –."""
    cells = [_shown(row.score(name), "…" if name in row.marks else "–") for name in homeworks]
    return [*cells, _shown(row.total(), "")]


def _shown(score: float | None, otherwise: str) -> str:
    return otherwise if score is None else f"{score:g}"


def _of_homework(week: Week, rows: Sequence[Row]) -> dict[str, Any]:
    marks = {row.student: row.marks[week.name] for row in rows if week.name in row.marks}
    answers = [Answer(student, task) for student, mark in marks.items() for task in mark.result.tasks]
    failed = [answer for answer in answers if answer.task.status is not Status.PASSED]
    mistakes, others = _mistakes(failed)
    return _figures(week, list(marks.values())) | {
        "week": week,
        "rule": lateness.rule(week),
        "pass_rates": list(filter(None, map(_pass_rate, _by(answers, lambda answer: answer.task.id)))),
        "mistakes": mistakes,
        "others": others,
        "blanks": _by([a for a in failed if a.task.status is Status.BLANK], lambda answer: answer.task.id),
        "copies": _copies(marks),
    }


def _figures(week: Week, marks: list[Mark]) -> dict[str, Any]:
    """Of final marks only."""
    scores = [mark.score for mark in marks if mark.score is not None]
    bands = Counter(min(int(round(10 * score / (week.points or 1), 6)), 10) for score in scores)
    return {
        "marked": len(scores),
        "waiting": sum(bool(mark.waiting) for mark in marks),
        "late": sum(mark.versions[0].lateness.late for mark in marks if mark.versions),
        "mean": f"{statistics.fmean(scores or [0]):.1f}",
        "median": f"{statistics.median(scores or [0]):g}",
        "bands": [bands[band] for band in range(11)],
    }


def _pass_rate(answers: list[Answer]) -> tuple[str, float] | None:
    passed = [score == task.max_score for _, task in answers if (score := task.score) is not None]
    return (answers[0].task.title, statistics.fmean(passed)) if passed else None


def _mistakes(answers: Iterable[Answer]) -> tuple[list[Mistake], list[list[Answer]]]:
    """The mistakes, commonest first; and by task and status, the answers that are unnamed and like no other."""
    wrong = [answer for answer in answers if answer.task.status in _MISTAKEN or answer.task.diagnosis]
    wrong = [answer for answer in wrong if answer.task.status is not Status.BLANK]
    groups = _grouped(wrong, lambda a: (a.task.id, a.task.diagnosis or a.task.behaviour or a.student))
    alone = [group[0] for group in groups if len(group) == 1 and not group[0].task.diagnosis]
    mistakes = [Mistake(group) for group in groups if len(group) > 1 or group[0].task.diagnosis]
    return mistakes, _grouped(alone, lambda answer: (answer.task.id, answer.task.status))


def _copies(marks: dict[Student, Mark]) -> list[list[Student]]:
    """Who handed in the same file. A group's one file is no copy."""
    handed = [(student, version) for student, mark in marks.items() for version in mark.versions if version.marked.copy]
    copies = []
    for same in _grouped(handed, lambda pair: pair[1].marked.copy):
        students = list(dict.fromkeys(student for student, _ in same))
        if len(students) > 1 and len({version.entry.path for _, version in same}) > 1:
            copies.append(students)
    return copies


def _by(things: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return list(groups.values())


def _grouped(things: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    """The largest group first."""
    return sorted(_by(things, key), key=len, reverse=True)
