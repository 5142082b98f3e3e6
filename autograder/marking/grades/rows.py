"""Reading the cells of a row of adjustments.xlsx: which homework, task and student it means."""

import contextlib
import re
from collections.abc import Iterator

from autograder.declaring.course import Course
from autograder.declaring.homework import Homework, Task
from autograder.language import UserError
from autograder.marking.grades import typed
from autograder.marking.grades.workbook import SheetRow
from autograder.marking.rosters.sheet import as_typed
from autograder.marking.stored.record import Typed
from autograder.marking.stored.store import digest_of
from autograder.marking.whose.students import Student, Students

_REMOVALS = ("remove", "删除")


@contextlib.contextmanager
def cell(row: SheetRow, column: str) -> Iterator[None]:
    """A UserError from here is this cell's fault."""
    try:
        yield
    except UserError as problem:
        row.refuse(column, str(problem))
        raise


def is_removal(row: SheetRow) -> bool:
    return typed.word(row.values.get("score")) in _REMOVALS


def signature(row: SheetRow) -> str:
    return digest_of(*(row.text(column) for column in ("student", "homework", "task", "score", "comment", "due")))


def homework_of(course: Course, row: SheetRow) -> Homework:
    """By its name or title; or, if the cell is empty, the only one that has the row's task."""
    name, homeworks = typed.word(row.text("homework")), course.homeworks.values()
    if row.text("homework") in course.homeworks:
        fitting = [course.homeworks[row.text("homework")]]
    elif "homework" in row.values:
        fitting = [h for h in homeworks if name == typed.word(h.name)]
        fitting = fitting or [h for h in homeworks if name in map(typed.word, h.title)]
    else:
        fitting = [h for h in homeworks if len(homeworks) == 1 or _tasks(h, row)]
    if len(fitting) != 1:
        known = ", ".join(course.homeworks)
        raise UserError(f"homework 应是其中之一：{known}", f"The homework must be one of: {known}")
    return fitting[0]


def task_of(homework: Homework, row: SheetRow) -> Task:
    if len(fitting := _tasks(homework, row)) != 1:
        known = ", ".join(homework.tasks)
        raise UserError(f"task 应留空，或是其中之一：{known}", f"The task must be empty, or one of: {known}")
    return fitting[0]


def _tasks(homework: Homework, row: SheetRow) -> list[Task]:
    if row.text("task") in homework.tasks:
        return [homework.tasks[row.text("task")]]
    name, tasks = typed.word(row.text("task")), homework.tasks.values()
    by_id = [task for task in tasks if name == typed.word(task.id)]
    return by_id or [task for task in tasks if name and name in map(typed.word, [*task.title, task.function])]


def listed_in(row: SheetRow, students: Students) -> list[str]:
    """What `student` holds: one id or name, or several for a group."""
    text = row.text("student")
    if whole := next(filter(students.called, [text, as_typed(text)]), None):
        return [whole]
    pieces = [as_typed(piece) for piece in re.split(r"[,、;/+&]", text) if piece.strip()]
    words = [word for piece in pieces for word in piece.split()]
    are_several = all(students.called(word) or re.search(r"\d", word) for word in words)
    return words if are_several else pieces


def student_called(text: str, row: SheetRow, students: Students, memory: Typed) -> Student | None:
    """None if nobody is. A row goes on meaning the person whom it first meant, whoever has that id now."""
    candidates = students.called(text)
    remembered = f"{signature(row)} {row.text('file')} {text}"
    name, email = memory.students.get(remembered) or memory.students.get(signature(row)) or ["", ""]
    fitting = [student for student in candidates if student.may_be(name, email)]
    holders = [student for student in candidates if student.id == text] or candidates
    if holders and set(holders).isdisjoint(fitting):
        raise UserError(
            f"填这一行时 {text} 是 {name}，现在是 {holders[0].name}。请改填所指同学的姓名或正确的学号。",
            f"When this row was typed {text} was {name}, and now it is {holders[0].name}. "
            "Type the name or the right id of the one whom you mean.",
        )
    fitting = [student for student in fitting if student in holders]
    if len(fitting) > 1:
        listed = ", ".join(map(str, fitting))
        raise UserError(f"“{text}”可能是：{listed}。请填学号。", f'"{text}" could be {listed}. Type the id.')
    if fitting:
        memory.students[remembered] = [name or fitting[0].name, email or fitting[0].email]
    return fitting[0] if fitting else None
