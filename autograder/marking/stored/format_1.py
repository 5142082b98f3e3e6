"""Taking over marks from a folder's own pages: release 0.1 kept no other record. They come without their code."""

import html
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from autograder.declaring.course import Course
from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.language import printable, tr
from autograder.marking.download import File
from autograder.marking.grades import typed
from autograder.marking.outputs.pages import stems
from autograder.marking.stored.record import Download, Kept, Line, Record, Week
from autograder.marking.stored.results import Marked, encoded
from autograder.marking.stored.store import Store, digest, digest_of
from autograder.reading.tables import read_table

# What that release's notes said of an owner in doubt, and of things that are now worked out afresh.
DOUBT = re.compile(
    r"看不出这是哪位|出现在不同的名下|名单里这个学号是|归属待定|whose this is|several names|has this id as|in doubt"
)
_SAID_AFRESH = re.compile(r"没有找到：[^。]*。|没有提交。|No file for: [^.]*\.|No submission\.")
_PICTURE = re.compile(
    r'<img src="(data:image/svg\+xml;base64,[\w+/=]+)" alt="([^"]*)">\s*(?:<p class="quiet">([^<]*))?'
)


class OldMark(NamedTuple):
    """A result that has no code, with the student whom an earlier release had for it."""

    id: str
    is_sure: bool
    homework: str
    marked: Marked
    note: str = ""


def take_over(course: Course, out: Path, store: Store) -> Record:
    """An empty record, if nothing has been marked there."""
    record, rows = Record(), old_rows(out)
    by_stem = {stem: rows[id] for id, stem in stems(list(rows)).items()}
    pages = [path for path in sorted((out / "feedback").glob("*.*")) if path.suffix in (".json", ".html")]
    if pages:
        shutil.copytree(out / "feedback", store.folder / "earlier feedback", dirs_exist_ok=True)
    columns = [name for name in next(iter(rows.values()), {}) if name in course.homeworks]
    marks, taken = [], set()
    for stem in sorted({*by_stem, *(path.stem for path in pages if ".edited-" not in path.name)}):
        page = _text(out / "feedback" / f"{stem}.html")
        row = by_stem.get(stem) or _row_from(stem, page)
        results = _old_results(course, out, store, stem, page) or _totals(course, row)
        if not results and stem not in by_stem:
            zh = f"feedback/{stem}.* 里读不出分数，没有动它。"
            print(printable(tr(zh, f"No mark can be read in feedback/{stem}.*")))
            continue
        taken.add(stem)
        marks += _marks_of(row, results, columns, record)
    record.weeks = _weeks(columns, marks)
    record.written = _digests(out, [*(path for path in pages if path.stem in taken), out / "class.html"])
    add_without_code(record, store, marks)
    if taken:
        zh = f"已接管 {out} 里原有的 {len(taken)} 行成绩（不含代码）。"
        print(printable(tr(zh, f"Took over the {len(taken)} rows already in {out}, without their code.")))
    return record


def _weeks(columns: list[str], marks: list[OldMark]) -> dict[str, Week]:
    results = [mark.marked.result for mark in marks if mark.marked.result]
    return {name: Week(name) for name in columns} | {r.name: Week(r.name, r.title, r.max_score) for r in results}


def _digests(out: Path, pages: list[Path]) -> dict[str, list[str]]:
    """Those pages are ours, and can be written again. Without a table of grades, class.html may be anybody's."""
    ours = [path for path in pages if path.exists() and len(pages) > 1]
    return {path.relative_to(out).as_posix(): [digest(path.read_bytes()), ""] for path in ours}


def add_without_code(record: Record, store: Store, marks: list[OldMark]) -> None:
    """As a download from nowhere for each homework, whose files have only their names."""
    by_homework: dict[str, dict[str, Kept]] = defaultdict(dict)
    results = {}
    for number, (id, is_sure, homework, marked, note) in enumerate(marks):
        path = ((marked.result and marked.result.file) or id).strip("/")
        while path in by_homework[homework]:
            path += " "
        key = digest_of("without code", number)
        by_homework[homework][path] = Kept([id] if is_sure else None, key, note=note)
        results[f"results {key}"] = encoded({homework: marked})
    for homework, kept in by_homework.items():
        record.downloads.append(Download(digest_of(homework, kept), "", [homework], list(map(File, kept)), kept=kept))
    store.write(results)


def kept_student(id: str, name: str) -> Line:
    """That release's id was a name where there was no other."""
    is_a_number = sum(map(str.isdecimal, id)) >= 3
    return Line(0, name if is_a_number else name or id, (id,) if is_a_number else (), kept_id=id)


def _marks_of(row: dict[str, str], results: list[Marked], columns: list[str], record: Record) -> list[OldMark]:
    """Also enters the row's student, unless they were in doubt."""
    note = " ".join(_SAID_AFRESH.sub("", row.get("note", "")).split())
    id, is_sure = row["student"], not DOUBT.search(note)
    if is_sure:
        record.kept_students.append(kept_student(id, row.get("name", "")))
    if results or not note:
        return [OldMark(id, is_sure, marked.result.name, marked, note) for marked in results if marked.result]
    return [OldMark(id, is_sure, name, Marked(problems=[note])) for name in columns[:1]]


def old_rows(out: Path) -> dict[str, dict[str, str]]:
    """From the .xlsx if there is one, since saving the .csv in Excel spoils its ids."""
    path = next((path for path in (out / "grades.xlsx", out / "grades.csv") if path.exists()), None)
    table = read_table(path).rows if path else [[]]
    cells = [[cell.removeprefix("'") if isinstance(cell, str) else typed.text(cell) for cell in row] for row in table]
    rows = [dict(zip(cells[0], row, strict=False)) for row in cells[1:]]
    return {row["student"]: row for row in rows if row.get("student")}


def _row_from(stem: str, page: str) -> dict[str, str]:
    heading = re.search(rf"<h1><span>{re.escape(html.escape(stem))} ([^<]*)", page)
    zh = "接管自 feedback/：原来的成绩表里没有这一行。"
    note = tr(zh, "Taken over from feedback/: the earlier grades lacked this row.")
    return {"student": stem, "name": html.unescape(heading[1]) if heading else "", "note": note}


def _old_results(course: Course, out: Path, store: Store, stem: str, page: str) -> list[Marked]:
    """From the student's feedback, or else from that release's own short record."""
    try:
        homeworks = json.loads(_text(out / "feedback" / f"{stem}.json"))["homeworks"]
        results = [_from_feedback(course, homework) for homework in homeworks]
    except (ValueError, KeyError, TypeError):
        results = _from_record(course, _text(store.folder / "marks" / f"{stem}.json"))
    sections = dict(enumerate(page.split("<h2>")[1:]))
    drawn = [_PICTURE.findall(sections.get(number, "")) for number in range(len(results))]
    pictures = [[[html.unescape(t), store.put(src.encode()), html.unescape(r)] for src, t, r in own] for own in drawn]
    return [
        Marked(result, pictures=own) for result, own in zip(results, pictures, strict=True) if result.score is not None
    ]


def _from_feedback(course: Course, entry: dict[str, Any]) -> HomeworkResult:
    found = {task["id"]: [task["status"], task["max_score"]] for task in entry["tasks"]}
    result = bare_result(course, entry["name"], entry["file"], found)
    result.notes = list(entry["notes"])
    for task, old in zip(result.tasks, entry["tasks"], strict=True):
        task.message, task.diagnosis, task.hint = old["message"], old["diagnosis"], old["hint"]
        task.answer = [old["line"]] if old["line"] and not result.file.endswith(".ipynb") else []
    if entry["score"] != result.score:
        result.override = entry["score"]
    return result


def _from_record(course: Course, record: str) -> list[HomeworkResult]:
    def status(task: dict[str, Any]) -> Status:
        return Status.NOT_CHECKED if task["score"] is None else Status.PASSED if task["score"] else Status.WRONG

    try:
        homeworks = json.loads(record)["tasks"].items()
        return [bare_result(course, n, "", {t["id"]: [status(t), t["max_score"]] for t in ts}) for n, ts in homeworks]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []


def _totals(course: Course, row: dict[str, str]) -> list[Marked]:
    """The last resort: each homework's cell in the grades."""
    marked = []
    for name, homework in course.homeworks.items():
        if re.fullmatch(r"\d+(\.\d+)?", row.get(name, "")):
            task = TaskResult("total", tr("总分", "total"), homework.points, Status.MARKED, override=float(row[name]))
            zh = "原来的记录已损坏或丢失，只从成绩表接管了分数。"
            note = tr(zh, "The earlier record is damaged or missing: only the mark in the grades was taken.")
            marked.append(Marked(HomeworkResult(name, str(homework.title), "", [task]), [note]))
    return marked


def bare_result(course: Course, name: str, file: str, found: dict[str, list[Any]]) -> HomeworkResult:
    """From each task's status and points alone."""
    homework = course.homeworks.get(name)
    titles = {id: str(task.title) for id, task in homework.tasks.items()} if homework else {}
    tasks = [TaskResult(id, titles.get(id, id), points, Status(status)) for id, (status, points) in found.items()]
    return HomeworkResult(name, str(homework.title) if homework else name, file, tasks)


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""
