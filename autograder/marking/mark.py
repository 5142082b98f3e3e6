"""`buquan mark`: a whole class, on all cores, resuming from whatever an earlier run finished."""

import hashlib
import json
import os
import re
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from rich.progress import MofNCompleteColumn, Progress

from autograder import kit, language
from autograder.authoring.record import fingerprint, private_references, private_seed
from autograder.authoring.solution import Solution, solutions
from autograder.judging.homework import Homework
from autograder.judging.references import References
from autograder.language import UserError, printable, tr
from autograder.marking.gradebook import Gradebook
from autograder.marking.marker import mark_student
from autograder.marking.roster import Roster
from autograder.marking.rows import Row, write_class_page, write_grades
from autograder.marking.students import Student, find_students
from autograder.marking.submission import gather
from autograder.reporting import pages, terminal
from autograder.running.launcher import Launcher, can_confine, open_launcher
from autograder.running.runner import Cancelled, Runner


def command(
    submissions: Path,
    out: Path,
    hw: list[str] | None,
    roster: Path | None,
    column: str | None,
    nbgrader: Path | None,
    pictures: bool,
    unconfined: bool,
) -> int:
    chosen = solutions(hw)
    wanted = [solution.homework for solution in chosen]
    if submissions.resolve().is_relative_to(out.resolve() / "feedback") or submissions.resolve() == out.resolve():
        raise UserError("--out 应该是另一个文件夹。", "--out must be another folder than the submissions'.")
    if column and not roster:
        raise UserError("--column 要和 --roster 一起用。", "--column goes with --roster.")
    class_list = Roster(roster, column) if roster else None
    gradebook = Gradebook(nbgrader, wanted) if nbgrader else None
    students = find_students(submissions, frozenset(path.resolve() for path in (out, roster) if path))
    with open_launcher(confined=_confined(unconfined)) as launcher:
        marking = _Marking(chosen, students, out, launcher, pictures)
        rows = marking.run()
    print(tr(f"{len(rows)} 位同学：新打分 {marking.fresh}，沿用 {len(rows) - marking.fresh}。",
             f"{len(rows)} students: {marking.fresh} marked, {len(rows) - marking.fresh} unchanged."))  # fmt: skip
    try:
        if class_list:
            rows += class_list.fill(rows, wanted, out)
    finally:
        write_grades(out, rows, wanted)
        write_class_page(out, rows, wanted)
    if gradebook:
        gradebook.write(rows)
    if noted := sum(bool(row.notes) for row in rows):
        print(tr(f"{noted} 行有备注，请看一眼。", f"Rows with a note to look at: {noted}."))
    print(printable(f"{out / 'grades.csv'}\n{out / 'class.html'}\n{out / 'feedback'}"))
    return 2 if any(row.tasks and row.total is None for row in rows) else 0


def _confined(waived: bool) -> bool:
    if waived or can_confine():
        return not waived
    risk = tr(
        "这个系统无法隔离学生的代码（需要 Linux 5.13 以上的 Landlock）。不隔离时，"
        "提交的代码能以你的身份读写或删除文件、读取答案和别人的提交、访问网络。",
        "This system cannot confine submissions (that takes Landlock, in Linux 5.13+). Unconfined, one can read, "
        "change or delete your files, read the solution and other submissions, and use the network.",
    )
    if not (sys.stdin and sys.stdin.isatty()):
        raise UserError(f"{risk}如果接受这些风险，请加上 --unconfined。", f"{risk} To accept that, add --unconfined.")
    print(risk, tr("仍要继续吗？[y/N] ", "Go on? [y/N] "), sep="\n", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
        raise UserError("没有打分。--unconfined 可跳过询问。", "Nothing was marked. --unconfined goes on unasked.")
    return False


class _Marking:
    def __init__(self, chosen: list[Solution], students: list[Student], out: Path, launcher: Launcher, pictures: bool):
        self._solutions = {solution.homework: solution for solution in chosen}
        self._students, self._out, self._launcher, self._pictures = students, out, launcher, pictures
        self._state = out / kit.PRIVATE
        seed = private_seed(self._state)
        self._checks = [language.current, pictures, launcher.confined, *(fingerprint(s, seed) for s in chosen)]
        self._spellings = Counter(student.id.casefold() for student in students)
        self._private: dict[Homework, References] = {}
        self._reading, self._recording = threading.Lock(), threading.Lock()
        self.fresh = 0

    def run(self) -> list[Row]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        bar = Progress(*columns, console=terminal.console(stderr=True), disable=not sys.stderr.isatty())
        with ThreadPoolExecutor(cores) as pool, bar:
            try:
                futures = [pool.submit(self._row_or_note, student) for student in self._students]
                for future in bar.track(as_completed(futures), len(futures), description=tr("打分", "Marking")):
                    self.fresh += future.result()[1]
            finally:
                self._launcher.closing.set()  # after Ctrl-C, each thread ends its worker
                pool.shutdown(cancel_futures=True)
        return [future.result()[0] for future in futures]

    def _row_or_note(self, student: Student) -> tuple[Row, bool]:
        """A fault that one submission provokes in the grader must not cost the class its marks."""
        try:
            return self._row(student)
        except (Cancelled, UserError):
            raise
        except Exception as error:
            note = tr(f"打分程序出错，没有打分：{error!r}", f"Not marked: the grader failed with {error!r}")
            unchecked: dict[str, list[Any]] = {homework.name: [] for homework in self._solutions}
            return Row(student.id, student.name, [*student.notes, note], unchecked, label=student.label), True

    def _row(self, student: Student) -> tuple[Row, bool]:
        """The student's marks, and whether they had to be worked out."""
        with self._reading:  # threads share the class's zip
            submission = gather(student.items)
        stem = self._stem(student.id)
        key = hashlib.sha256(ascii([self._checks, student.name, submission.digest()]).encode()).hexdigest()
        saved = self._state / "marks" / f"{stem}.json"
        page, data = (self._out / "feedback" / f"{stem}.{kind}" for kind in ("html", "json"))
        try:
            known = json.loads(saved.read_bytes()) if page.exists() and data.exists() else {}
        except (OSError, ValueError):
            known = {}
        if fresh := known.get("key") != key:
            report = mark_student(submission, list(self._solutions), self._launcher, self._references, self._pictures)
            kit.write(page, pages.report_page(report, self._pictures, f"{student.id} {student.name}".strip()))
            kit.write(data, json.dumps(report.as_json(), indent=2))
            fields = ("id", "score", "max_score", "diagnosis", "hint")
            tasks = {h.name: [{f: getattr(task, f) for f in fields} for task in h.tasks] for h in report.homeworks}
            checked = all(homework.score is not None for homework in report.homeworks)
            known = {"key": key if checked else None, "notes": report.problems, "tasks": tasks}
            kit.write(saved, json.dumps(known))
        return Row(student.id, student.name, student.notes + known["notes"], known["tasks"], stem, student.label), fresh

    def _references(self, homework: Homework) -> References:
        with self._recording:
            if homework not in self._private:
                with Runner(self._launcher) as runner:  # a worker of its own, since it holds the solution
                    self._private[homework] = private_references(self._solutions[homework], runner, self._state)
            return self._private[homework]

    def _stem(self, id: str) -> str:
        """A file name that is safe on every system, and that no other student shares."""
        safe = re.sub(r"[^\w@. -]|^[. -]|[. ]$|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)\b))", "_", id[:50])
        if safe == id and self._spellings[id.casefold()] == 1:
            return id
        return f"{safe}~{hashlib.sha256(ascii(id).encode()).hexdigest()[:8]}"
