"""An nbgrader course's gradebook: reading what was typed in Formgrader, and writing the marks so that both agree."""

import contextlib
import json
import math
import warnings
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder import kit
from autograder.authoring.nbgrader_course import directories
from autograder.declaring.homework import Homework, Task
from autograder.judging.report import HomeworkResult, TaskResult
from autograder.language import UserError, printable, tr
from autograder.marking.grades import lateness
from autograder.marking.grades.marks import Mark
from autograder.marking.outputs import autograded
from autograder.marking.stored.record import HandGrade, Record, Week
from autograder.marking.term import Term

_FOR_RELEASE = ("timestamp.txt", "submission_secret.txt")  # release_feedback needs them beside the notebook


class Gradebook:
    def __init__(self, course: Path) -> None:
        if not (course / "nbgrader_config.py").exists() and not (course / "gradebook.db").exists():
            raise UserError(f"{course} 不是 nbgrader 课程。", f"{course} is not an nbgrader course.")
        self._course, self._directories = course, directories(course)

    def check(self, wanted: Sequence[Homework]) -> None:
        """Find out whether the course has these homeworks."""
        with self._open() as book:
            cells = {
                (a.name, c.name) for a in book.assignments for n in a.notebooks for c in n.grade_cells + n.task_cells
            }
        for homework in wanted:
            if not all((homework.name, _cell_of(homework, task)[1]) in cells for task in homework.tasks.values()):
                advice = f"nbgrader generate_assignment {homework.name}"
                raise UserError(
                    f"成绩册里没有 {homework.name}。请先在课程里运行 {advice}，或用 --hw 只选已有的作业。",
                    f"The gradebook lacks {homework.name}. Run {advice} in the course, or leave it out with --hw.",
                )

    def read(self, record: Record, homeworks: Sequence[Homework]) -> None:
        """Bring the record's hand grades, comments and extensions up to date."""
        with self._open() as book:
            for homework in homeworks:
                submissions = book.assignment_submissions(homework.name)
                extensions = {s.student_id: s.extension.total_seconds() for s in submissions if s.extension}
                record.extensions[homework.name] = extensions
                shown = record.exported.get(homework.name, {})
                typed = [grade for s in submissions for grade in _typed_in(s, homework, shown.get(s.student_id, {}))]
                places = {(grade.student, grade.homework, grade.task, grade.answer) for grade in typed}
                others = [g for g in record.hand_grades if g.homework != homework.name or not g.is_there]
                record.hand_grades = [
                    g for g in others if (g.student, g.homework, g.task, g.answer) not in places
                ] + typed

    def write(self, term: Term, homeworks: Sequence[Homework]) -> None:
        rows, count = {id: term.rows[student] for id, student in term.in_nbgrader().items()}, 0
        with self._open() as book:
            for homework in homeworks:
                name = homework.name
                marks = {id: row.marks[name] for id, row in rows.items() if name in row.marks}
                known = {id: mark for id, mark in marks.items() if mark.result.score is not None}
                submissions = _submissions(book, name, list(known))
                for id, mark in known.items():
                    self._write_one(term, homework, submissions[id], mark)
                for id in term.record.exported.get(name, {}).keys() & submissions.keys() - marks.keys():
                    self._withdraw(book, submissions[id])
                term.record.exported[name] = {id: _answers(homework, marks[id]) for id in marks if id in submissions}
                term.record.save(term.store)  # first, so that a grade which makes way is never lost
                book.db.commit()
                count += len(known)
        print(tr(f"已把 {count} 份成绩写入成绩册。", f"Submissions written to the gradebook: {count}."))

    def _write_one(self, term: Term, homework: Homework, submission: Any, mark: Mark) -> None:
        week = term.record.weeks[homework.name]
        tasks = {_cell_of(homework, homework.tasks[t.id]): t for t in mark.result.tasks if t.id in homework.tasks}
        stamp = self._timestamp(submission, mark, week)
        folder = self._path(self._directories.autograded_directory, submission)
        for notebook in submission.notebooks:
            graded = {g: tasks[notebook.name, g.name] for g in notebook.grades if (notebook.name, g.name) in tasks}
            _set_scores(term.record, notebook, graded, mark.result)
            path = folder / f"{notebook.name}.ipynb"
            if stamp != submission.timestamp or not path.exists() or autograded.is_ours(path):
                cells = autograded.notebook(mark, graded, [comment.name for comment in notebook.comments], term.store)
                _write_changed(path, json.dumps(cells, indent=1).encode())
        for file in (self._path(self._directories.submitted_directory, submission) / name for name in _FOR_RELEASE):
            if file.is_file():
                _write_changed(folder / file.name, file.read_bytes())
        submission.timestamp = stamp

    def _timestamp(self, submission: Any, mark: Mark, week: Week) -> datetime | None:
        """Formgrader lists a submission as graded only if this equals the one in submitted/. Both are in UTC."""
        collected = self._path(self._directories.submitted_directory, submission)
        if collected.is_dir():
            return self._directories.get_existing_timestamp(str(collected))
        stated = mark.versions[0].timing.submitted if mark.versions else None
        return lateness.in_zone(stated, week).astimezone(UTC).replace(tzinfo=None) if stated else submission.timestamp

    def _withdraw(self, book: Any, submission: Any) -> None:
        """Take back a mark that is no longer this student's, unless a person has added to it."""
        id, name = submission.student_id, submission.name
        grades = [grade for notebook in submission.notebooks for grade in notebook.grades]
        if any(map(_is_by_hand, grades)) or _comments(submission):
            zh = f"{id} 已没有 {name} 的分数，但成绩册里有手动批改，所以没有删除。"
            print(printable(tr(zh, f"{id} now has no mark for {name}, but the gradebook's is kept: it was edited.")))
            return
        for path in self._path(self._directories.autograded_directory, submission).glob("*.ipynb"):
            if autograded.is_ours(path):
                path.unlink()
        book.remove_submission(name, id)

    def _path(self, step: str, submission: Any) -> Path:
        return Path(self._directories.format_path(step, submission.student_id, submission.name))

    @contextlib.contextmanager
    def _open(self) -> Iterator[Any]:
        from nbgrader import api

        with warnings.catch_warnings(action="ignore"):  # SQLAlchemy's, about nbgrader's own tables
            id = self._directories.course_id or "default_course"
            with contextlib.chdir(self._course), api.Gradebook(self._directories.db_url, id) as book:
                yield book


def _cell_of(homework: Homework, task: Task) -> tuple[str, str]:
    """Its notebook's name and its grade_id."""
    return getattr(task, "notebook", homework.name), getattr(task, "grade_id", task.id)


def _submissions(book: Any, name: str, students: list[str]) -> dict[str, Any]:
    """By student, with a new one for each of these who has none."""
    submissions = {submission.student_id: submission for submission in book.assignment_submissions(name)}
    for id in students:
        if id not in submissions:
            book.update_or_create_student(id)
            submissions[id] = book.add_submission(name, id)
    return submissions


def _typed_in(submission: Any, homework: Homework, shown: dict[str, str]) -> Iterator[HandGrade]:
    """`shown` holds the written answers that Formgrader was last given."""
    tasks = {_cell_of(homework, task): task for task in homework.tasks.values()}
    for notebook in submission.notebooks:
        for grade in filter(_is_by_hand, notebook.grades):
            if task := tasks.get((notebook.name, grade.name)):
                score = round(grade.score * task.points / grade.max_score, 6) if grade.max_score else grade.score
                yield HandGrade(submission.student_id, homework.name, task.id, score, answer=shown.get(task.id))
    for comment in _comments(submission):
        yield HandGrade(submission.student_id, homework.name, comment=comment)


def _answers(homework: Homework, mark: Mark) -> dict[str, str]:
    return {t.id: t.text for t in mark.result.tasks if t.id in homework.tasks and homework.tasks[t.id].written}


def _is_by_hand(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def _comments(submission: Any) -> list[str]:
    return [c.manual_comment for notebook in submission.notebooks for c in notebook.comments if c.manual_comment]


def _set_scores(record: Record, notebook: Any, graded: dict[Any, TaskResult], result: HomeworkResult) -> None:
    shares = _task_scores(result)
    for grade, task in graded.items():
        if not _set(grade, shares[task.id]):
            _make_way(record, notebook.assignment, task.id, grade)
            _set(grade, shares[task.id])
    for grade in [] if result.tasks else notebook.grades:  # a mark that a person gave for no file
        _set(grade, (result.score or 0) / (result.max_score or 1))
    if record.weeks[result.name].penalty is not None or result.override is not None:
        earned = sum(grade.score for grade in notebook.grades) if result.penalty else 0
        notebook.late_submission_penalty = round(earned * result.penalty / 100, 6)


def _set(grade: Any, share: float | None) -> bool:
    """Give a grade this share of its points. False if one that was typed in Formgrader says otherwise."""
    score = None if share is None else round(share * grade.max_score, 9)
    if _is_by_hand(grade):
        typed = (grade.auto_score or 0 if grade.manual_score is None else grade.manual_score) + (
            grade.extra_credit or 0
        )
        return score is not None and math.isclose(typed, score, abs_tol=1e-4)
    grade.auto_score, grade.needs_manual_grade = score, score is None
    return True


def _make_way(record: Record, submission: Any, task: str, grade: Any) -> None:
    """A typed grade that no longer counts leaves the gradebook, so that its export is right. The record keeps it."""
    for typed in record.hand_grades:
        if (typed.student, typed.homework, typed.task) == (submission.student_id, submission.name, task):
            typed.is_there = False
    what = f"{submission.student_id} {submission.name} {task}"
    zh = f"{what}：Formgrader 里手动给的 {grade.score:g} 分不再适用，已清除。"
    print(
        printable(tr(zh, f"{what}: the {grade.score:g} given in Formgrader no longer applies, and is cleared there."))
    )
    grade.manual_score = grade.extra_credit = None


def _task_scores(result: HomeworkResult) -> dict[str, float | None]:
    """Each task's share of its points. nbgrader has no final mark, so the shares are moved until they add up to one."""
    shares = {task.id: None if task.score is None else task.score / (task.max_score or 1) for task in result.tasks}
    if result.override is None:
        return shares
    earned, most = sum(task.score or 0 for task in result.tasks), sum(task.max_score for task in result.tasks)
    if result.override <= earned:
        return {id: (share or 0) * result.override / (earned or 1) for id, share in shares.items()}
    gained = (result.override - earned) / (most - earned or 1)
    return {id: (share or 0) + (1 - (share or 0)) * gained for id, share in shares.items()}


def _write_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        kit.write(path, content)
