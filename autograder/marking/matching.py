"""Which line of a class list is which student. Headers are localised, so the cells themselves decide."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.language import UserError, tr
from autograder.marking.rows import Row
from autograder.reading.tables import Cell, filled

_ID_HEADER = re.compile(
    r".*(学号|工号|标识符?|账号|用户名)|(sis|student|user|login)*(id|number|no)|identifier|username"
)
_NAME_HEADER = re.compile(r".*(姓名|全名|名字)|(full|student)?name|student|学生")
_COUNTER_HEADER = re.compile(r"序号|no|index|row|")


@dataclass
class Layout:
    rows: list[list[Cell]]
    header: int  # -1 if there is none
    id_column: int | None
    name_column: int | None
    lines: list[int]  # those that are students

    def cell(self, line: int, column: int | None) -> Cell:
        return self.rows[line][column] if line >= 0 and column is not None and column < len(self.rows[line]) else ""

    def student(self, line: int) -> tuple[str, str]:
        name = text(self.cell(line, self.name_column))
        return text(self.cell(line, self.id_column)) or name, name


def text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def key(cell: Cell) -> str:
    """For names and headers: "Smith, Bob" is Canvas's smithbob, and 张　三 is 张三."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text(cell)).casefold())


def _id_key(cell: Cell) -> str:
    """Moodle writes "Participant 17", and a spreadsheet may have turned 0017 into 17 or 17.0."""
    written = unicodedata.normalize("NFKC", text(cell)).casefold().strip("'=\"\t ").partition("@")[0]
    number = re.fullmatch(r"(?:\D+ |[\u4e00-\u9fff]+|participant|teilnehmer\D*)?0*(\d+?)(?:[.,]0+)?", written)
    return number[1] if number else written


def match(table: list[list[Cell]], rows: Sequence[Row], file: str) -> tuple[Layout, dict[int, Row]]:
    """The list's layout, and the row of marks for each line. A doubtful match gets a note, and no place."""
    layout = _layout(table, rows, file)
    ids, names = (_index(layout, column, k) for column, k in ((layout.id_column, _id_key), (layout.name_column, key)))
    claims: dict[int, list[Row]] = defaultdict(list)
    by_name = []
    for row in rows:
        numbered, named = ids.get(_id_key(row.id), []), names.get(key(row.name or row.id), [])
        numbered = [line for line in numbered if layout.student(line)[0] == row.id] or numbered
        if len(numbered) == 1 and (not named or numbered[0] in named):
            claims[numbered[0]].append(row)
            listed = layout.student(numbered[0])[1]
            if listed and row.name and not named and not (listed + row.name).isascii():
                row.notes.append(tr(f"名单里这个学号是 {listed}。", f"The roster has this id as {listed}."))
        elif not numbered and len(named) == 1:
            by_name.append((named[0], row))
        elif numbered or named:
            row.notes.append(
                tr("在名单里对应不止一行，没有填入。", "Not filled in: more than one line of the roster fits.")
            )
        else:
            row.notes.append(tr("不在名单里。", "Unknown student: not on the roster."))
    certain = set(claims)
    for line, row in by_name:
        if line in certain:
            row.notes.append(
                tr("不在名单里；同名的同学另有提交。", "Unknown student: the namesake on the roster has submitted.")
            )
            continue
        claims[line].append(row)
        if row.name and ids:
            row.notes.append(tr("学号不在名单里，按姓名填入。", "The id is not on the roster; filled in by name."))
    for rivals in claims.values():
        for row in rivals if len(rivals) > 1 else []:
            row.notes.append(
                tr(
                    "有多份提交对应名单的同一行，没有填入。",
                    "Not filled in: several submissions fit one line of the roster.",
                )
            )
    layout.lines = [line for line in layout.lines if len(claims.get(line, [])) < 2] or layout.lines
    return layout, {line: rivals[0] for line, rivals in claims.items() if len(rivals) == 1}


def _index(layout: Layout, column: int | None, to_key: Callable[[Cell], str]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for line in layout.lines:
        if found := to_key(layout.cell(line, column)):
            index[found].append(line)
    return index


def _layout(table: list[list[Cell]], rows: Sequence[Row], file: str) -> Layout:
    layout = Layout(table, -1, None, None, [])
    ids, names = {_id_key(row.id) for row in rows}, {key(row.name or row.id) for row in rows}
    top = [line for line, cells in enumerate(table) if filled(cells)][:20]
    first = next(
        (n for n in top if any(_id_key(c) in ids or key(c) in names for c in table[n] if text(c))), top[-1] + 1
    )
    wordy = [line for line in top if line < first and not any(text(cell).isdigit() for cell in table[line])]
    known = [n for n in wordy if any(_ID_HEADER.fullmatch(key(c)) or _NAME_HEADER.fullmatch(key(c)) for c in table[n])]
    layout.header = max(known or wordy, key=lambda line: len(filled(table[line])), default=-1)
    below = range(layout.header + 1, len(table))

    def best(
        wanted: set[str], to_key: Callable[[Cell], str], header: re.Pattern[str], but: int | None
    ) -> tuple[int | None, int]:
        scores = {}
        for column in range(max(map(len, table))):
            title = key(layout.cell(layout.header, column))
            if column != but and not (layout.header >= 0 and _COUNTER_HEADER.fullmatch(title)):
                hits = len({to_key(layout.cell(line, column)) for line in below} & wanted - {""})
                scores[column] = hits, bool(header.fullmatch(title))
        column = max(scores, key=scores.__getitem__, default=0)
        return (column, scores[column][0]) if any(scores.get(column, ())) else (None, 0)

    layout.id_column, id_hits = best(ids, _id_key, _ID_HEADER, None)
    layout.name_column, name_hits = best(names, key, _NAME_HEADER, layout.id_column)
    if not id_hits + name_hits:
        raise UserError(
            f"{file} 里找不到任何一位提交者的学号或姓名。是这个班的名单吗？分数已写入 grades.csv。",
            f"{file} has the id or name of nobody who submitted. Is it this class's list? The marks are in grades.csv.",
        )
    leading = layout.name_column if layout.id_column is None else layout.id_column
    layout.lines = [line for line in below if text(layout.cell(line, leading))]
    return layout
