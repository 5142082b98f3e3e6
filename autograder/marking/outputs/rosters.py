"""The marked copy of each roster that stands. A cell is found by its line, and never by a name."""

import re
from collections import Counter
from pathlib import PurePath

from openpyxl.utils import get_column_letter

from autograder.language import UserError, printable, tr
from autograder.marking.grades.marks import Row
from autograder.marking.outputs.folder import Folder
from autograder.marking.rosters import columns
from autograder.marking.rosters.columns import Column
from autograder.marking.rosters.copy import Changes, RosterFile
from autograder.marking.rosters.sheet import CANVAS_ID, number
from autograder.marking.stored.record import CANVAS, MOODLE, Line, Roster
from autograder.marking.stored.store import digest_of
from autograder.marking.term import Term

_COPY = re.compile(r"[^/]*_marked(-\d+)?\.(csv|xlsx)")


def write_copies(term: Term, folder: Folder, given: Roster | None) -> list[str]:
    """Returns what went wrong. The roster that was just `given` is filled aloud."""
    failures, names = [], []
    uses: Counter[str] = Counter()
    for versions in term.students.rosters:
        stem = re.sub(r"_marked(-\d+)?$", "", PurePath(versions[-1].file).stem)
        uses[stem.casefold()] += 1
        copy = _Copy(term, versions, f"{stem}_marked" + f"-{uses[stem.casefold()]}" * (uses[stem.casefold()] > 1))
        try:
            names.append(copy.write(folder, aloud=versions[-1] is given))
        except UserError as problem:
            failures.append(str(problem))
    for name in [name for name in folder.names() if _COPY.fullmatch(name) and name not in names and not failures]:
        folder.remove(name)
        print(printable(tr(f"{name} 已由新版名单的副本取代。", f"{name} has made way for a later version's copy.")))
    return failures


class _Copy:
    def __init__(self, term: Term, versions: list[Roster], stem: str) -> None:
        self._term, self._roster, self._stem = term, versions[-1], stem
        self._rows: dict[Line, Row] = {line: term.rows[s] for line, s in term.students.on_line[self._roster].items()}
        self._stated = {name: roster.column for roster in versions for name in roster.homeworks if roster.column}
        names = {name for row in self._rows.values() for name in row.marks} | set(self._stated)
        names = set(self._roster.homeworks) if self._roster.platform == MOODLE else names
        names &= term.record.weeks.keys()
        self._homeworks = [homework for name, homework in term.course.homeworks.items() if name in names]

    def write(self, folder: Folder, aloud: bool) -> str:
        """Returns the copy's name."""
        content = self._term.store.get(self._roster.content)
        if content is None:
            raise UserError(
                f".buquan/ 里保存的 {self._roster.file} 已损坏，它的副本没有更新。请再用 --roster 给出这份名单。",
                f"The copy of {self._roster.file} in .buquan/ is damaged, so it is not filled. Give --roster again.",
            )
        file = RosterFile(self._roster.file, content)
        filled_before = {cell.partition("\n")[0] for cell in self._term.record.cells}
        chosen = columns.choose(file.sheet, self._homeworks, self._stated, file.free_column, filled_before)
        for homework in self._homeworks:
            if not any(homework in column.homeworks for column in chosen):
                self._term.problems.append(str(columns.needs_a_column(file.sheet, homework.name)))
        changes: Changes = {}
        for column in chosen:
            is_first = column.header not in filled_before
            if aloud or is_first:
                print(printable(_announced(column, self._points(column), is_first)))
            changes |= self._fill(file, column)
        name, source = self._stem + file.suffix, digest_of(self._roster.content, changes)
        if not folder.is_current(name, source, whole=True):
            folder.write(name, file.copy(changes, self._kept_columns(file, chosen)), source)
            print(printable(str(folder.path / name)))
        return name

    def _fill(self, file: RosterFile, column: Column) -> Changes:
        """A cell that holds anything which `mark` did not write is kept."""
        changes: Changes = {}
        if column.new and file.sheet.header >= 0:
            changes[file.sheet.header, column.position] = column.header
        kept, full = [], self._points(column)
        for line, row in self._rows.items():
            mark, held = _mark(row, column, full), file.held(line.row, column.position)
            cell = f"{column.header}\n{line.label}"
            ours = self._term.record.cells.get(cell, [])
            if held and number(held) not in ours:
                if mark is not None and number(held) != mark:
                    kept.append(f"{line.label} ({held})")
                    zh = f"没有填入：“{column.header}”里已经有 {held}。"
                    row.notes.append(tr(zh, f'Not filled in: "{column.header}" already holds {held}.'))
            elif mark is not None:
                changes[line.row, column.position] = mark
                self._term.record.cells[cell] = sorted({*ours, mark})
            elif held:  # ours, and no longer this student's
                changes[line.row, column.position] = ""
        if listed := ", ".join(kept):
            zh, en = f"已有内容，没有改动（{len(kept)}）：{listed}", f"Cells kept as they were ({len(kept)}): {listed}"
            print(printable(tr(zh, en)))
        return changes

    def _points(self, column: Column) -> float:
        return sum(self._term.record.weeks[homework.name].points for homework in column.homeworks)

    def _kept_columns(self, file: RosterFile, chosen: list[Column]) -> list[int]:
        """Canvas would import stale cells of other assignments, so its copy holds only who, and our columns."""
        if self._roster.platform != CANVAS:
            return []
        sheet = file.sheet
        assignments = [n for n in range(sheet.width) if CANVAS_ID.search(sheet.cell(sheet.header, n))]
        ours = [column.position for column in chosen]
        return [*range(min([*assignments, *ours], default=sheet.width)), *sorted(ours)]


def _mark(row: Row, column: Column, full: float) -> float | None:
    """`full` is what the column's homeworks are worth."""
    score = row.total([homework.name for homework in column.homeworks])
    if score is None:
        return None
    return round(score * column.out_of / full if column.out_of and full else score, 2)


def _announced(column: Column, full: float, is_first: bool) -> str:
    what = " + ".join(homework.name for homework in column.homeworks)
    if len(column.homeworks) > 1 or column.header == columns.TOTAL:
        what = tr(f"总分（{what}）", f"The total ({what})")
    else:
        what = tr(f"{what} 的分数", what)
    letter, header, most = get_column_letter(column.position + 1), column.header, column.out_of
    said = tr(f"{what}填入 {letter} 列“{header}”。", f'{what} goes into column {letter}, "{header}".')
    if column.new and is_first:
        said += tr("这是新加的一列；--column 可以指定已有的列。", " It is new; --column names an existing one.")
    if most and most != full:
        said += tr(f"它的满分是 {most:g}，分数已按比例换算。", f" It is out of {most:g}: the marks are scaled to that.")
    return said
