"""What the rows of adjustments.xlsx, and grades typed in Formgrader, ask for. A row is used whole, or not at all."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from autograder.declaring.course import Course
from autograder.declaring.homework import Homework, Task
from autograder.judging.report import HomeworkResult, Status
from autograder.language import UserError, tr
from autograder.marking.grades import lateness, rows, typed
from autograder.marking.grades.workbook import SheetRow, as_cell
from autograder.marking.stored.record import HandGrade, Record
from autograder.marking.stored.store import digest_of
from autograder.marking.whose.students import Student, Students

WHOLE = ""  # in place of a task or a homework: all of it

ResultsOf = Callable[[Student, str], list[HomeworkResult]]  # the grader's, for each version of a student's homework


@dataclass
class Adjusted:
    """All that was typed about one student's homework. Each mapping is by WHOLE, a task, or one `answer_to` it."""

    scores: dict[str, float] = field(default_factory=dict)
    comments: dict[str, list[str]] = field(default_factory=dict)
    raised: set[str] = field(default_factory=set)  # the tasks whose score is only a floor
    in_formgrader: set[str] = field(default_factory=set)  # the tasks that are marked there
    due: datetime | None = None
    removed: bool = False


class _Request(NamedTuple):
    row: SheetRow
    student: Student
    homework: str
    task: str = WHOLE
    score: float | None = None
    due: datetime | None = None


def answer_to(task: str, text: str) -> str:
    """A written answer's score belongs to that answer, and not to one that is handed in later."""
    return f"{task}\n{typed.text(as_cell(text))}"


class Adjustments:
    def __init__(
        self,
        course: Course,
        record: Record,
        students: Students,
        results_of: ResultsOf,
        in_nbgrader: Mapping[str, Student],
    ) -> None:
        self._in_nbgrader = in_nbgrader
        self._course, self._record, self._students, self._results_of = course, record, students, results_of
        self.of: dict[tuple[Student, str], Adjusted] = defaultdict(Adjusted)
        self._raised: dict[str, bool] = {}

    def read(self, sheet_rows: Sequence[SheetRow]) -> None:
        requests = []
        for row in sheet_rows:
            asks = row.values.keys() & {"score", "comment", "due"}
            if asks and not row.problem and not (rows.is_removal(row) and "file" in row.values):
                with contextlib.suppress(UserError):
                    requests += self._requests(row)
        _refuse_rivals(requests)
        self._read_nbgrader(is_there=False)
        for request in requests:
            if not request.row.problem:
                self._apply(request)
        self._read_nbgrader(is_there=True)
        for row, student, homework, about, score, _ in requests:
            if score is not None and (used := self.of[student, homework].scores.get(about, score)) != score:
                zh = f"Formgrader 里给的是 {used:g} 分，以它为准。"
                row.refuse("score", tr(zh, f"Formgrader has {used:g} for this, which counts."))
        self._record.typed.raised = self._raised  # a row that is deleted and typed again is a new one

    def _requests(self, row: SheetRow) -> list[_Request]:
        with rows.cell(row, "student"):
            students = [self._student(text, row) for text in rows.listed_in(row, self._students)]
            if not students:
                raise UserError("没有填 student。", "It names no student.")
        if not row.values.keys() & {"homework", "task", "score", "due"}:
            return [_Request(row, student, WHOLE) for student in students]
        with rows.cell(row, "homework"):
            homework = rows.homework_of(self._course, row)
        with rows.cell(row, "task"):
            task = rows.task_of(homework, row) if "task" in row.values else None
        with rows.cell(row, "score"):
            score = self._score(row, students, homework, task) if "score" in row.values else None
        with rows.cell(row, "due"):
            due = self._extension(row, homework) if "due" in row.values else None
        answer = row.text("answer") if "answer" in row.values else None
        return [
            _Request(row, student, homework.name, about, score, due)
            for student in students
            for about in (self._about(student, homework.name, task.id, score, answer) if task else [WHOLE])
        ]

    def _student(self, text: str, row: SheetRow) -> Student:
        if student := rows.student_called(text, row, self._students, self._record.typed):
            return student
        raise UserError(
            f"没有“{text}”这位同学。请照 grades.xlsx 的 student 一列填写。",
            f'There is no student "{text}". Type the id as grades.xlsx has it.',
        )

    def _score(self, row: SheetRow, students: list[Student], homework: Homework, task: Task | None) -> float | None:
        if not (week := self._record.weeks.get(homework.name)):
            raise UserError(f"{homework.name} 还没有打分。", f"{homework.name} has not been marked yet.")
        if not task:
            return None if rows.is_removal(row) else typed.score(row.values["score"], week.points)
        points = []
        for student in students:  # as they were when it was marked
            own = [t.max_score for r in self._results_of(student, homework.name) for t in r.tasks if t.id == task.id]
            if not own:
                raise UserError(
                    f"{student.id} 没有交这道题。要直接给整份作业的分数，请把 task 留空。",
                    f"{student.id} has handed in nothing for this task. To mark the whole homework, leave task empty.",
                )
            points.append(max(own))
        return typed.score(row.values["score"], min(points))

    def _extension(self, row: SheetRow, homework: Homework) -> datetime:
        due, week = typed.moment(row.values["due"]), self._record.weeks.get(homework.name)
        if week and (usual := lateness.deadline(week)) and lateness.in_zone(due, week) < usual:
            when = lateness.shown(usual, week)
            raise UserError(
                f"延期不能早于全班的截止时间 {when}。", f"An extension cannot end before the class's, {when}."
            )
        return due

    def _about(self, student: Student, homework: str, task: str, score: float | None, answer: str | None) -> list[str]:
        """The task, or its written answer. With no answer beside it, a score is for those there were then."""
        if answer is not None:
            return [answer_to(task, answer)]
        own = [each for result in self._results_of(student, homework) for each in result.tasks if each.id == task]
        answers = sorted({answer_to(task, each.text) for each in own if each.status is Status.WAITING})
        if not answers:
            return [task]
        return self._record.typed.answers.setdefault(digest_of(student.id, homework, task, score), answers)

    def _apply(self, request: _Request) -> None:
        row, student, homework, about, score, due = request
        adjusted = self.of[student, homework]
        adjusted.due = due or adjusted.due
        adjusted.removed |= rows.is_removal(row)
        if score is not None:
            self._set_score(student, homework, about, score, row.text("student"))
        if "comment" in row.values:
            adjusted.comments.setdefault(about, []).append(str(row.values["comment"]).strip())

    def _set_score(self, student: Student, homework: str, about: str, score: float, called: str) -> None:
        """Whether it raised a task's score is settled when it is first read, against the version that then counts."""
        adjusted = self.of[student, homework]
        adjusted.scores[about] = score
        adjusted.raised.discard(about)
        best = max(self._results_of(student, homework), key=lambda result: result.score or 0, default=None)
        automatic = [task.score or 0 for task in best.tasks if task.id == about] if best else []
        if automatic:
            row = digest_of(called, homework, about, float(score))
            self._raised[row] = self._record.typed.raised.get(row, score > automatic[0])
            if self._raised[row]:
                adjusted.raised.add(about)

    def _read_nbgrader(self, is_there: bool) -> None:
        """What stands in Formgrader goes before the sheet, so that its export agrees. What has made way goes after."""
        for grade in self._record.hand_grades:
            if grade.is_there == is_there and (student := self._in_nbgrader.get(grade.student)):
                self._apply_hand_grade(grade, student)
        for homework, by_account in self._record.extensions.items() if not is_there else ():
            due = lateness.deadline(self._record.weeks[homework])
            for account, seconds in by_account.items():
                if due and (student := self._in_nbgrader.get(account)):
                    self.of[student, homework].due = due + timedelta(seconds=seconds)

    def _apply_hand_grade(self, grade: HandGrade, student: Student) -> None:
        adjusted = self.of[student, grade.homework]
        if grade.score is None:
            adjusted.comments.setdefault(WHOLE, []).append(grade.comment)
            return
        adjusted.in_formgrader.add(grade.task)
        for about in self._about(student, grade.homework, grade.task, grade.score, grade.answer):
            self._set_score(student, grade.homework, about, grade.score, grade.student)


def _refuse_rivals(requests: Sequence[_Request]) -> None:
    """Rows get sorted, so the later of two that disagree is not the newer. Neither is used."""
    said: dict[tuple[object, ...], list[tuple[object, SheetRow]]] = defaultdict(list)
    for row, student, homework, task, score, due in requests:
        if "score" in row.values:
            said["score", student, homework, task].append((score, row))
        if due:
            said["due", student, homework].append((due, row))
    for (column, *_), rivals in said.items():
        if len({value for value, _ in rivals}) > 1:
            numbers = ", ".join(str(row.number) for _, row in rivals)
            for _, row in rivals:
                row.refuse(
                    str(column), tr(f"第 {numbers} 行互相矛盾，请只留一个。", f"Rows {numbers} disagree. Keep one.")
                )
