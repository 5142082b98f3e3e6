"""`buquan mark`: add a download or a roster to the term's record, and write everything that follows from it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder import kit, language
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.language import UserError, printable, tr
from autograder.marking.grades import changes, lateness
from autograder.marking.grades.workbook import Workbook
from autograder.marking.intake import take_in
from autograder.marking.outputs import summary, waiting
from autograder.marking.outputs.folder import Folder
from autograder.marking.outputs.nbgrader import Gradebook
from autograder.marking.outputs.pages import write_pages
from autograder.marking.outputs.rosters import write_copies
from autograder.marking.outputs.tables import write_tables
from autograder.marking.rosters import columns
from autograder.marking.rosters.copy import RosterFile
from autograder.marking.rosters.lines import read_roster
from autograder.marking.session import Session
from autograder.marking.stored import format_1, format_2
from autograder.marking.stored.record import MOODLE, Download, Record, Roster
from autograder.marking.stored.results import Results
from autograder.marking.stored.store import Store, locked
from autograder.marking.term import Term
from autograder.reading.files import read_bytes


@dataclass
class Options:
    submissions: Path | None
    out: Path
    hw: list[str] | None
    roster: Path | None
    column: str | None
    id_pattern: str | None
    due: str | None
    late_penalty: float | None
    nbgrader: Path | None
    pictures: bool
    unconfined: bool


def command(course: Course, **given: Any) -> int:
    options = Options(**given)
    _check(options)
    with locked(options.out):
        run = _Run(course, options)
        with Session(course, run.state, options.unconfined) as session:
            term = run.mark(session)
        return run.write(term)


def _check(options: Options) -> None:
    out, submissions = options.out.resolve(), options.submissions and options.submissions.resolve()
    ours = [out / own for own in ("feedback", "staff", kit.PRIVATE)]
    if submissions and (submissions == out or any(map(submissions.is_relative_to, ours))):
        raise UserError("--out 应该是另一个文件夹。", "--out must be another folder than the submissions'.")
    if options.column and not options.roster:
        raise UserError("--column 要和 --roster 一起用。", "--column goes with --roster.")
    if options.id_pattern and not submissions:
        raise UserError("--id-pattern 要和提交一起给出。", "--id-pattern goes with the submissions.")
    if options.pictures and not (submissions or options.hw):
        raise UserError("--pictures 要和提交或 --hw 一起给出。", "--pictures goes with the submissions, or with --hw.")
    lateness.read_deadline(options.due)


class _Run:
    """One run's steps. The record is saved only once marking is done, so a run that is refused changes nothing."""

    def __init__(self, course: Course, options: Options) -> None:
        self._course, self._options, self.state = course, options, options.out / kit.PRIVATE
        self._store = Store(self.state.absolute())  # nbgrader's gradebook is opened from its own folder
        self._results = Results(course, self._store)
        self._record = self._open_record()
        self._sheet = Workbook(options.out, self._record.typed)
        self._named = [homework.name for homework in course.select(options.hw)] if options.hw else []
        self._gradebook = Gradebook(options.nbgrader.resolve()) if options.nbgrader else None
        self._download: Download | None = None
        self._roster: Roster | None = None

    def _open_record(self) -> Record:
        out, record = self._options.out, Record.load(self._store)
        self._before = changes.last_state(self._store) if record else changes.from_grades(format_1.old_rows(out))
        record = record or format_2.take_over(self._course, out, self._store)
        record = record or format_1.take_over(self._course, out, self._store)
        if record.language and not language.is_stated:
            language.choose(record.language)
        record.language = language.current
        return record

    def mark(self, session: Session) -> Term:
        """Add what was given, and bring the results up to date."""
        options, record = self._options, self._record
        if not (options.submissions or options.roster or record.downloads or record.rosters):
            raise UserError(
                f"{options.out} 里还没有分数。请给出提交所在的文件夹或 .zip。",
                f"Nothing has been marked in {options.out} yet. Give the folder or .zip of submissions.",
            )
        self._read_nbgrader(self._named)
        self._settle_typed_rows()
        self._add_roster()
        self._add_download(session)
        record.open_weeks(self._course, self._download.homeworks if self._download else self._named, self._named)
        if options.submissions and not self._named:
            self._narrow(self._mark_what_is_due(session))
        for name in self._topic() if options.pictures else ():
            record.weeks[name].pictures = True
        term = self._mark_what_is_due(session)
        weeks = [record.weeks[name] for name in self._topic()]
        lateness.set_rule(weeks, options.due, options.late_penalty, named=bool(self._named))
        if self._download and not self._named:
            self._read_nbgrader(self._topic())
        if not self._sheet.is_current():  # marking takes long enough for a person to save it
            self._sheet = Workbook(options.out, record.typed)
            term = self._mark_what_is_due(session)
        term.grade(self._results)
        term.problems += summary.warnings(term, session)
        return term

    def _topic(self) -> list[str]:
        """The homeworks that this run is about."""
        downloads = [self._download] if self._download else self._record.downloads
        marked = {name for download in downloads for name in download.homeworks}
        return self._named or [name for name in self._record.weeks if name in marked]

    def _exported(self, topic: list[str]) -> list[Homework]:
        names = {*topic, *self._record.exported}
        return [homework for name, homework in self._course.homeworks.items() if name in names]

    def _read_nbgrader(self, topic: list[str]) -> None:
        if self._gradebook:
            self._gradebook.check(self._exported(topic))
            self._gradebook.read(self._record, self._exported(topic))

    def _settle_typed_rows(self) -> None:
        """A row means what it meant when it was typed, which was before this run's download, roster or marking."""
        options = self._options
        is_typed_in = self._record.hand_grades or any(row.asks for row in self._sheet.rows)
        if is_typed_in and (options.submissions or options.roster or options.hw):
            Term(self._course, self._record, self._store, self._sheet.rows).grade(self._results)

    def _add_roster(self) -> None:
        """One that has no place for this run's marks is refused before any marking."""
        options = self._options
        if not options.roster:
            return
        file = RosterFile(options.roster.name, content := read_bytes(options.roster))
        homeworks = self._named or self._implied_homeworks(file.sheet.platform)
        if options.column:
            columns.named(file.sheet, options.column)
        else:
            stated = {name for roster in self._record.rosters if roster.column for name in roster.homeworks}
            columns.check(file.sheet, [self._course.homeworks[name] for name in homeworks if name not in stated])
        self._roster = roster = read_roster(file.sheet, self._store.put(content))
        roster.homeworks, roster.column = homeworks, options.column or ""
        self._record.rosters.append(roster)

    def _implied_homeworks(self, platform: str) -> list[str]:
        """For a roster without --hw. A download's are known once it is marked."""
        options, known = self._options, self._topic() or list(self._course.homeworks)
        if options.submissions or not (platform == MOODLE or options.column):
            return []
        if len(self._course.homeworks) > 1 and (platform == MOODLE or not self._record.weeks):
            raise UserError("请用 --hw 指明它是哪份作业的。", "Say with --hw which homework this roster is for.")
        return known

    def _add_download(self, session: Session) -> None:
        options = self._options
        if not options.submissions:
            return
        homeworks = [homework.name for homework in self._course.select(options.hw)]
        session.ask_consent()
        skip = frozenset(path.resolve() for path in (options.out, options.roster) if path)
        download = take_in(
            options.submissions, homeworks, self._store, skip, options.id_pattern or "", options.nbgrader
        )
        self._download = self._record.add_download(download)
        if self._roster:
            self._roster.download, self._roster.homeworks = download.id, self._download.homeworks

    def _mark_what_is_due(self, session: Session) -> Term:
        term = Term(self._course, self._record, self._store, self._sheet.rows)
        pictures = [name for name, week in self._record.weeks.items() if week.pictures or self._options.pictures]
        afresh = self._named or (self._topic() if self._options.pictures else [])
        self._results.update(session, term.entries, afresh, pictures)
        return term

    def _narrow(self, term: Term) -> None:
        """Without --hw, a download and its roster are for the homeworks that it proved to hold."""
        assert self._download
        results = [self._results.of(entry) for entry in term.entries if entry.download is self._download]
        answered = {name for marked in results for name, one in marked.items() if one.result}
        if answered:
            self._download.homeworks = [name for name in self._download.homeworks if name in answered]
        if self._roster:
            self._roster.homeworks = self._download.homeworks

    def write(self, term: Term) -> int:
        record, store, out = self._record, self._store, self._options.out
        if self._download:
            summary.print_download(term, self._download, self._results.marked_now)
        folder = Folder(out, record.written)
        term.problems += [*self._results.damage(), *self._sheet.back_up(store, folder), *self._sheet.remarks]
        waiting.add_rows(term, self._sheet)
        format_2.retire(store)
        failures = write_copies(term, folder, self._roster)
        now = changes.state_of(term)
        moved = changes.since(self._before, now, term)
        write_tables(term.rows.values(), list(record.weeks), folder)
        write_pages(term, folder, moved)
        if self._gradebook:
            self._gradebook.write(term, self._exported(self._topic()))
        elif record.exported:
            print(tr("没有给 --nbgrader，它的成绩册没有更新。", "Without --nbgrader, its gradebook is not updated."))
        summary.print_term(term, self._topic() if self._download or self._roster or self._named else [], moved)
        record.save(store)
        changes.save_state(store, now)
        store.back_up()
        folder.close()
        return _conclude(term, folder, failures)


def _conclude(term: Term, folder: Folder, failures: list[str]) -> int:
    print(printable("\n".join(str(folder.path / name) for name in ("grades.csv", "class.html", "feedback"))))
    for path in folder.locked:
        zh = f"没能写入 {path}。如果它在 Excel 里开着，请关闭后再运行一次。"
        failures.append(tr(zh, f"{path} could not be written. If it is open in Excel, close it and run this again."))
    for failure in dict.fromkeys(failures):
        print(printable(failure), file=sys.stderr)
    unchecked = any(
        mark.score is None and mark.result.score is None for row in term.rows.values() for mark in row.marks.values()
    )
    return 2 if unchecked or failures else 0
