"""The notes on each row of the grades: only what a person may have to know or do."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from autograder.language import tr
from autograder.marking.grades.marks import Mark, Row
from autograder.marking.stored.results import Marked
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.students import Student, Students

ByEntry = Mapping[Entry, dict[str, Marked]]


def add(
    rows: Sequence[Row],
    marked: ByEntry,
    students: Students,
    gone: Collection[Entry],
    removed: Collection[tuple[Student, str]],
) -> None:
    """`removed` holds each student and homework whose mark a person has taken away."""
    of_class = _homeworks_by_roster(rows, marked)
    suggested = defaultdict(list)
    for row in rows:
        for student in row.entries[0].suggestions if row.is_question else ():
            suggested[student].append(row.student.id)
    for row in rows:
        notes = [*_about_question(row)] if row.is_question else [*_about_student(row.student, students)]
        for entry in row.entries:
            notes += _about_entry(entry, entry in gone)
        notes += _not_looked_for(row.entries, marked)
        set_for_them = set().union(*(of_class[roster] for roster in row.student.rosters))
        for name in dict.fromkeys([*students.homeworks, *row.marks]):
            if name in row.marks:
                notes += _about_mark(row.marks[name])
            elif (row.student, name) in removed:
                notes.append(tr(f"{name}：分数已由老师删除。", f"{name}: the mark was removed by the instructor."))
                row.missing.append(name)
            else:
                notes += _about_no_mark(row, name, marked, name in set_for_them)
        row.notes = list(dict.fromkeys([*notes, *_about_absence(row, suggested[row.student])]))


def _about_absence(row: Row, suggested_for: list[str]) -> Iterator[str]:
    if names := ", ".join(suggested_for):
        zh = f"归属待定的 {names} 可能是这位同学的：见 adjustments.xlsx。"
        yield tr(zh, f"{names}, whose owner is a question, may be theirs: see adjustments.xlsx.")
    elif row.missing and not (row.entries or row.marks or row.student.has_left):
        yield tr("没有提交。", "No submission.")


def _homeworks_by_roster(rows: Sequence[Row], marked: ByEntry) -> dict[str, set[str]]:
    """A class has had a homework once one of its students has an answer to it."""
    homeworks: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        answered = {name for entry in row.entries for name, one in marked[entry].items() if one.result}
        for roster in row.student.rosters:
            homeworks[roster] |= answered
    return homeworks


def _about_question(row: Row) -> Iterator[str]:
    yield row.entries[0].question
    yield tr("归属待定：请在 adjustments.xlsx 里填学号。", "Owner in doubt: name one in adjustments.xlsx.")


def _about_student(student: Student, students: Students) -> Iterator[str]:
    if student.has_left:
        yield tr("已离开：只在旧版名单上。", "Has left: only on an earlier version of the roster.")
    elif students.rosters and not student.is_listed:
        yield tr("不在名单上。", "Not on the roster.")


def _about_entry(entry: Entry, is_gone: bool) -> Iterator[str]:
    yield from entry.notes
    what = entry.called
    if entry.is_typed:
        yield tr(f"{what} 的归属由老师指定。", f"The instructor settled whose {what} is.")
    elif entry.kept and entry.kept.note:
        yield entry.kept.note
    if is_gone:
        zh = f"{what} 已不在下载里，分数仍保留。如果只是改了名，请在 adjustments.xlsx 里删除它。"
        yield tr(zh, f"{what} has gone from its download; its mark is kept. If renamed, remove it in adjustments.xlsx.")


def _not_looked_for(entries: Sequence[Entry], marked: ByEntry) -> list[str]:
    """Answers to a homework that was not looked for in their download, unless another download has them too."""
    unwanted = [(entry, *item) for entry in entries for one in marked[entry].values() for item in one.unwanted.items()]
    if not unwanted:
        return []
    seen = {(name, file.content) for entry in entries for name in marked[entry] for file in entry.files.values()}
    return [
        tr(
            f"{path} 是 {name} 的作业，没有打分；需要的话请用 --hw {name} 再运行一次。",
            f"{path} is an answer to {name}, and was not marked. To mark it, run again with --hw {name}.",
        )
        for entry, path, name in unwanted
        if path not in entry.files or (name, entry.files[path].content) not in seen
    ]


def _about_mark(mark: Mark) -> list[str]:
    if not mark.versions:
        return mark.notes
    name, final, automatic = mark.result.name, mark.result.override, mark.versions[0].result.score
    notes = [*mark.versions[0].marked.problems, *mark.notes]
    if mark.versions[0].is_joined:  # a notebook is lacking only if every entry says so
        lacking = [note for note in notes if note.startswith(("没有找到", "No file for"))]
        notes = [n for n in notes if n not in lacking or all(n in v.marked.problems for v in mark.versions)]
    if final is not None and automatic is not None and automatic > final:
        zh = f"{name}：自动打分是 {automatic:g} 分，高于老师给定的 {final:g} 分。"
        notes.append(tr(zh, f"{name}: the automatic mark, {automatic:g}, is above the {final:g} that was set."))
    return notes


def _about_no_mark(row: Row, name: str, marked: ByEntry, is_set_for_them: bool) -> list[str]:
    """Also enters the homework as unreadable or missing. An entry that answers another homework is no try at this."""
    tries = [e for e in row.entries if name in marked[e] and not any(one.result for one in marked[e].values())]
    causes = [problem for entry in tries for problem in marked[entry][name].problems]
    if causes:
        row.unreadable += [cause for cause in causes if cause not in row.unreadable]
    elif is_set_for_them:
        row.missing.append(name)
    if row.entries and (tries or is_set_for_them):
        return [tr(f"没有找到：{name}。", f"No file for: {name}."), *causes]
    return []
