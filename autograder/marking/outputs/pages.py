"""The pages: feedback/ for each student, staff/ and class.html for the instructor. An unchanged one is skipped."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from autograder import language
from autograder.judging.report import Report
from autograder.marking.grades.marks import Row
from autograder.marking.outputs import listing, overview
from autograder.marking.outputs.folder import Folder
from autograder.marking.stored.store import digest, digest_of
from autograder.marking.term import Term
from autograder.reporting import pages


def stems(ids: Sequence[str]) -> dict[str, str]:
    """For each id, a file name that is safe on every system, and that no other student shares."""
    spellings = Counter(id.casefold() for id in ids)

    def stem(id: str) -> str:
        safe = re.sub(r"[^\w@. -]|^[. -]|[. ]$|(?i:^(?=(con|prn|aux|nul|com\d|lpt\d)\b))", "_", id[:50])
        if safe == id and spellings[id.casefold()] == 1:
            return id
        return f"{safe}~{digest(ascii(id).encode())[:8]}"

    return {id: stem(id) for id in ids}


def write_pages(term: Term, folder: Folder, changes: Sequence[str]) -> None:
    named = stems([student.id for student in term.rows])
    weeks = [(week.title, week.points, week.zone) for week in term.record.weeks.values()]
    common, wanted = digest_of(language.current, pages.design(), weeks), set()
    for row in term.rows.values():
        stem = named[row.student.id]
        has_feedback = bool(row.entries or row.marks or row.comments)
        names = [f"staff/{stem}.html", *([f"feedback/{stem}.html", f"feedback/{stem}.json"] if has_feedback else [])]
        wanted.update(names)
        source = digest_of(common, _all_that_is_said(row))
        if not all(folder.is_current(name, source) for name in names):
            report = _report(term, row)
            contents = [_staff_page(term, row, report, stem if has_feedback else "")]
            contents += _feedback(term, row, report) if has_feedback else []
            for name, content in zip(names, contents, strict=True):
                folder.write(name, content, source)
    for name in folder.names():
        if name.startswith(("staff/", "feedback/")) and name not in wanted:
            folder.remove(name)
    folder.write("class.html", pages.render("class.html", **overview.of_class(term), stems=named, changes=changes))


def _all_that_is_said(row: Row) -> list[object]:
    """Whatever a student's pages depend on. A result is known by its entry and by how it was marked."""
    said: list[object] = [row.student.id, row.student.name, row.notes, row.comments, row.missing, row.unreadable]
    said += [entry.key + entry.download.location for entry in row.entries]
    for mark in row.marks.values():
        said += [mark.score, mark.result.penalty, mark.adjusted.scores, mark.adjusted.comments]
        for entry, marked, _, timing, lateness, _ in mark.versions:
            said += [entry.key, marked.key, marked.setting, marked.pictures, str(timing.submitted), lateness.remark]
    return said


def _report(term: Term, row: Row) -> Report:
    """For the student. Work that could not be read has no mark, and is not counted as missing either."""
    weeks = term.record.weeks
    missing = {weeks[name].title: weeks[name].points for name in row.missing if row.marks or not row.unreadable}
    return Report([mark.result for mark in row.marks.values()], row.unreadable, missing, row.comments)


def _feedback(term: Term, row: Row, report: Report) -> list[str]:
    saved = [(mark.versions[0].marked.pictures or []) if mark.versions else [] for mark in row.marks.values()]
    pictures = [
        [(title, address.decode(), remark) for title, name, remark in own if (address := term.store.get(name))]
        for own in saved
    ]
    data = report.as_json()
    if report.problems:
        data |= {"problems": report.problems, "score": data["score"] if row.marks else None}
    return [pages.feedback_page(report, pictures, str(row.student)), json.dumps(data, indent=2)]


def _staff_page(term: Term, row: Row, report: Report, feedback: str) -> str:
    files = {
        entry: [
            (path, listing.cells(path, term.store.get(f.content) or b""))
            for path, f in entry.files.items()
            if f.content
        ]
        for entry in {entry.key: entry for entry in row.entries}.values()
    }
    return pages.render("staff.html", row=row, report=report, files=files, feedback=feedback)
