"""What the grader said of each entry. A result is a record: it is made afresh only for a homework that --hw names."""

import os
import sys
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any

from rich.progress import MofNCompleteColumn, Progress

from autograder import language
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.language import UserError, tr
from autograder.marking.outputs import listing
from autograder.marking.session import Session
from autograder.marking.stored.store import Store
from autograder.marking.submission import gather
from autograder.marking.whose.entries import Entry
from autograder.reporting import terminal
from autograder.running.runner import Cancelled


@dataclass
class Marked:
    """One homework in one entry."""

    result: HomeworkResult | None = None  # None if there was no file to mark
    problems: list[str] = field(default_factory=list)  # for the instructor
    key: str = ""  # of the checks
    setting: str = ""  # the language, and whether it was confined
    content: str = ""  # the file that counted, in the store
    pictures: list[list[str]] | None = None  # if drawn: each one's title, name in the store, and remark
    copy: str = ""  # shared by identical files that hold text of their own
    unwanted: dict[str, str] = field(default_factory=dict)  # as on a Submission


class Results:
    def __init__(self, course: Course, store: Store) -> None:
        self._course, self._store = course, store
        self._known: dict[str, dict[str, Marked]] = {}
        self._damaged: set[tuple[str, str]] = set()
        self.marked_now: set[str] = set()  # the keys of the entries that this run has marked

    def of(self, entry: Entry) -> dict[str, Marked]:
        """By homework, for those looked for in its download. Its own results go before an earlier release's."""
        marked = self._saved(entry.key)
        if entry.kept:
            marked = {name: _for(entry, one) for name, one in self._saved(entry.kept.results).items()} | marked
        return {name: marked[name] for name in entry.download.homeworks if name in marked}

    def damage(self) -> list[str]:
        """What could not be marked, since its kept code is damaged, in words."""
        return [
            tr(
                f".buquan/ 里保存的 {what} 已损坏，原有的分数仍保留。对 {place} 再运行一次 mark 即可恢复。",
                f"The copy of {what} in .buquan/ is damaged; any mark that it had is kept. Mark {place} to mend it.",
            )
            for what, place in sorted(self._damaged)
        ]

    def update(
        self, session: Session, entries: Sequence[Entry], afresh: Collection[str], pictures: Collection[str]
    ) -> None:
        """Mark what is missing, and what is out of date for the homeworks `afresh`."""
        jobs: dict[str, tuple[Entry, list[Homework]]] = {}
        for entry in entries:
            for homework in self._stale(session, entry, afresh, pictures):
                homeworks = jobs.setdefault(entry.key, (entry, []))[1]
                homeworks += {homework} - set(homeworks)
        if any(file.content for entry, _ in jobs.values() for file in entry.files.values()):
            session.ask_consent()
        session.prepare({homework for _, homeworks in jobs.values() for homework in homeworks})
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        bar = Progress(*columns, console=terminal.console(stderr=True), disable=not (jobs and sys.stderr.isatty()))
        with ThreadPoolExecutor((cores or 1) + 1) as pool, bar:  # one more, since a worker and its grader take turns
            try:
                futures = [pool.submit(self._mark_and_save, session, *job, pictures) for job in jobs.values()]
                for future in bar.track(as_completed(futures), len(futures), description=tr("打分", "Marking")):
                    future.result()
            except BaseException:
                session.cancel()  # after Ctrl-C, each thread ends its worker
                pool.shutdown(cancel_futures=True)
                raise
        self.marked_now.update(jobs)

    def _saved(self, key: str) -> dict[str, Marked]:
        if key not in self._known:
            self._known[key] = {name: decoded(one) for name, one in (self._store.read(f"results {key}") or {}).items()}
        return self._known[key]

    def _stale(
        self, session: Session, entry: Entry, afresh: Collection[str], pictures: Collection[str]
    ) -> list[Homework]:
        results = self.of(entry)
        if len(results) == len(entry.download.homeworks) and results.keys().isdisjoint(afresh):
            return []

        def is_stale(homework: Homework) -> bool:
            marked = results.get(homework.name)
            if marked is None or homework.name not in afresh:
                return marked is None
            drawn = [self._store.holds(picture[1]) for picture in marked.pictures or []]
            is_undrawn = homework.name in pictures and marked.result and (marked.pictures is None or not all(drawn))
            return bool(is_undrawn) or (marked.key, marked.setting) != (session.key(homework), _setting(session))

        asked = [self._course.homeworks.get(name) for name in entry.download.homeworks if entry.download.location]
        stale = [homework for homework in asked if homework and is_stale(homework)]
        if stale and not all(self._store.holds(file.content) for file in entry.files.values() if file.content):
            self._damaged.add((entry.called, entry.download.location))
            return []
        return stale

    def _mark_and_save(
        self, session: Session, entry: Entry, homeworks: list[Homework], pictures: Collection[str]
    ) -> None:
        """A fault that one submission provokes in the grader must not cost the class its marks."""
        try:
            marked = self._mark(session, entry, homeworks, pictures)
        except (Cancelled, UserError):
            raise
        except Exception as error:
            note = tr(f"打分程序出错，没有打分：{error!r}", f"Not marked: the grader failed with {error!r}")
            marked = {homework.name: Marked(_unchecked(homework, entry.called), [note]) for homework in homeworks}
        for homework in homeworks:
            marked[homework.name].key, marked[homework.name].setting = session.key(homework), _setting(session)
        # The machine's fault is never saved, and nor is the result before it, so that the next run tries again.
        unchecked = {name: one for name, one in marked.items() if one.result and one.result.score is None}
        saved = self._saved(entry.key)
        saved.update(marked)
        self._store.write({f"results {entry.key}": encoded({n: m for n, m in saved.items() if n not in unchecked})})

    def _mark(
        self, session: Session, entry: Entry, homeworks: list[Homework], pictures: Collection[str]
    ) -> dict[str, Marked]:
        files = [file._replace(path=path) for path, file in entry.files.items()]
        submission = gather(self._course, files, lambda name: self._store.get(name) or b"")
        found = submission.versions(homeworks)
        absent = [*submission.notes, *submission.passed_over[:3]]
        marked = {homework.name: Marked(problems=absent, unwanted=submission.unwanted) for homework in homeworks}
        if not found:
            return marked
        wanted = [homework for homework in homeworks if homework in found]
        report = session.mark(submission, wanted, any(homework.name in pictures for homework in wanted))
        marked |= {homework.name: Marked(problems=report.problems, unwanted=submission.unwanted) for homework in found}
        for result in report.homeworks:
            homework, one = self._course.homeworks[result.name], marked[result.name]
            one.result = replace(result, returned={})
            one.content = entry.files[result.file].content if result.file in entry.files else entry.key
            one.pictures = self._draw(homework, result) if result.name in pictures else None
            one.copy = listing.copy_digest(homework, result, self._store.get(one.content) or b"")
        return marked

    def _draw(self, homework: Homework, result: HomeworkResult) -> list[list[str]]:
        from autograder.reporting.pictures import draw_all

        return [[p.title, self._store.put(p.address.encode()), p.remark] for p in draw_all(homework, result)]


def _setting(session: Session) -> str:
    return f"{language.current} {session.confined}"


def _for(entry: Entry, earlier: Marked) -> Marked:
    """An earlier release marked all of a student's entries together. Its result is that of the one which counted."""
    is_elsewhere = earlier.content and all(file.content != earlier.content for file in entry.files.values())
    return Marked(key=earlier.key) if is_elsewhere else earlier


def _unchecked(homework: Homework, file: str) -> HomeworkResult:
    tasks = [TaskResult(id, str(task.title), task.points, Status.NOT_CHECKED) for id, task in homework.tasks.items()]
    return HomeworkResult(homework.name, str(homework.title), file, tasks)


def encoded(marked: dict[str, Marked]) -> dict[str, Any]:
    """Without the fields that have their default, which are most: a term has tens of thousands of these to read."""

    def plain(thing: Any) -> dict[str, Any]:
        defaults = {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(thing)}
        return {name: value for name, value in vars(thing).items() if value != defaults[name]}

    records = {name: plain(one) for name, one in marked.items()}
    for name, one in marked.items():
        if one.result:
            records[name]["result"] = plain(one.result) | {"tasks": [plain(task) for task in one.result.tasks]}
    return records


def decoded(record: dict[str, Any]) -> Marked:
    marked = Marked(**record)
    if result := record.get("result"):
        marked.result = HomeworkResult(**result)
        marked.result.tasks = [TaskResult(**task) for task in result["tasks"]]
        for task in marked.result.tasks:
            task.status, task.code = Status(task.status), [(number, text) for number, text in task.code]
    return marked
