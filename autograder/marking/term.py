"""A term, worked out from its record: students, then owners, then each row of the grades. No code is run here."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.declaring.course import Course
from autograder.judging.report import HomeworkResult
from autograder.marking.grades import marks, notes
from autograder.marking.grades.adjustments import WHOLE, Adjusted, Adjustments
from autograder.marking.grades.files import FileRows
from autograder.marking.grades.lateness import Clock
from autograder.marking.grades.marks import Row
from autograder.marking.grades.workbook import SheetRow
from autograder.marking.stored.record import NBGRADER, Record, Week
from autograder.marking.stored.results import Marked, Results
from autograder.marking.stored.store import Store
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.ownership import Ownership
from autograder.marking.whose.students import Student

_NOTHING = Adjusted()


class Term:
    """Once it is made, it knows the owners. `grade` fills in the rows, when every entry has its results."""

    def __init__(self, course: Course, record: Record, store: Store, sheet_rows: Sequence[SheetRow]) -> None:
        self.course, self.record, self.store = course, record, store
        self.sheet_rows = [replace(row) for row in sheet_rows]  # copies, on which to note why a row is not used
        self.file_rows = FileRows(course, record, self.sheet_rows)
        self.problems: list[str] = []  # whatever needs a person, and is on no student's row
        self.rows: dict[Student, Row] = {}
        self.marked: dict[Entry, dict[str, Marked]] = {}
        self._find_owners()
        if self.file_rows.look_up(self.entries):
            self._find_owners()

    def _find_owners(self) -> None:
        self.ownership = Ownership(
            self.record, list(self.course.homeworks), titles(self.course), self.file_rows.places()
        )
        self.students = self.ownership.students
        self.entries = self.ownership.decide(self.file_rows.owners(self.students))

    def grade(self, results: Results) -> None:
        self.marked = {entry: results.of(entry) for entry in self.entries}
        self.rows = self._empty_rows()
        adjustments = Adjustments(self.course, self.record, self.students, self._results_of, self.in_nbgrader())
        adjustments.read(self.sheet_rows)
        clock = Clock(self.students)
        for row in self.rows.values():
            for week in self.record.weeks.values():
                self._add_mark(row, week, adjustments.of.get((row.student, week.name), _NOTHING), clock)
            row.comments += adjustments.of.get((row.student, WHOLE), _NOTHING).comments.get(WHOLE, [])
        removed = {where for where, adjusted in adjustments.of.items() if adjusted.removed}
        notes.add(list(self.rows.values()), self.marked, self.students, self.ownership.gone(self.entries), removed)
        self.problems += [row.problem for row in self.sheet_rows if row.problem]

    @property
    def questions(self) -> list[Row]:
        return [row for row in self.rows.values() if row.is_question]

    def homework_of(self, entry: Entry) -> str:
        """The one that it answers, if it is just one."""
        answered = [name for name, marked in self.marked[entry].items() if marked.result]
        return answered[0] if len(answered) == 1 else ""

    def in_nbgrader(self) -> dict[str, Student]:
        """The students, by the id that nbgrader knows them by."""
        students = {}
        for row in (row for row in self.rows.values() if not row.is_question):
            stamps = [entry.stamp for entry in row.entries if entry.stamp and not entry.is_typed]
            students[next((s.account for s in stamps if s.platform == NBGRADER), row.student.id)] = row.student
        return students

    def _empty_rows(self) -> dict[Student, Row]:
        """For everybody on a roster, everybody else who has work, and each question."""
        rows = {student: Row(student) for student in self.students.all if student.is_listed or student.is_kept}
        for entry in self.entries:
            for student in entry.owners:
                rows.setdefault(student, Row(student)).entries.append(entry)
        questions = {entry: self.homework_of(entry) for entry in self.entries if not entry.owners}
        for entry, name in self.file_rows.name_questions(questions, [s.id for s in self.students.all]).items():
            nobody = Student(name)
            rows[nobody] = Row(nobody, [entry], is_question=True)
        return dict(sorted(rows.items(), key=lambda item: item[0].id))

    def _results_of(self, student: Student, homework: str) -> list[HomeworkResult]:
        entries = self.rows[student].entries if student in self.rows else []
        return [m.result for entry in entries if (m := self.marked[entry].get(homework)) and m.result]

    def _add_mark(self, row: Row, week: Week, adjusted: Adjusted, clock: Clock) -> None:
        found = [
            (entry, marked, clock.timing(entry, row.student, week.name))
            for entry in row.entries
            if (marked := self.marked[entry].get(week.name)) and marked.result
        ]
        if (found or WHOLE in adjusted.scores) and not adjusted.removed:
            row.marks[week.name] = marks.work_out(week, found, adjusted)
        else:
            row.comments += [f"{week.title}: {comment}" for said in adjusted.comments.values() for comment in said]


def titles(course: Course) -> list[str]:
    """What a student may call a file after."""
    found = []
    for homework in course.homeworks.values():
        found += [homework.name, *homework.title]
        found += [name for task in homework.tasks.values() for name in (task.id, task.function, *task.title)]
        found += {getattr(task, "notebook", "") for task in homework.tasks.values()}
    return found
