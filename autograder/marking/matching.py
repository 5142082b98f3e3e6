"""Which line of a class list is which student. Headers are localised, so the cells themselves decide."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder.language import UserError, tr
from autograder.marking.identity import identify
from autograder.marking.items import Item
from autograder.marking.rows import Row
from autograder.reading.tables import Cell, filled

_ID_HEADER = re.compile(
    r".*(学号|工号|标识符?|账号|用户名)|(sis|student|user|login)*(id|number|no)|identifier|username"
)
_NAME_HEADER = re.compile(r".*(姓名|全名|名字)|(full|student|first|last|sur)?name|student|学生")
_COUNTER_HEADER = re.compile(r"序号|no|index|row|")
_NOT_A_STUDENT = re.compile(r"pointspossible|(班级)?(平均|合计|总计|最高|最低)[分值]?|average|mean|total|")


@dataclass
class Layout:
    rows: list[list[Cell]]
    header: int = -1  # if there is none
    id_column: int | None = None
    name_column: int | None = None
    lines: list[int] = field(default_factory=list)  # those that are students
    submitted: set[int] = field(default_factory=set)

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
    layout = _layout(table, rows)
    ids, names = defaultdict(list), defaultdict(list)
    for line in layout.lines:
        ids[_id_key(layout.cell(line, layout.id_column))].append(line)
        for name in _name_keys(table[line]):
            names[name].append(line)
    claims: dict[int, list[Row]] = defaultdict(list)
    by_name = []
    for row in rows:
        who = identify(Item(row.id))  # nbgrader's 2021001-张三 is kept whole as an id
        numbered = ids.get(_id_key(row.id)) or ids.get(_id_key(who.id or row.id), [])
        numbered = [line for line in numbered if layout.student(line)[0] == row.id] or numbered
        named = names.get(key(row.name or who.name or row.id), [])
        if len(numbered) == 1 and _same_person(layout.student(numbered[0])[1], row, named, numbered[0]):
            claims[numbered[0]].append(row)
        elif not numbered and len(named) == 1:
            by_name.append((named[0], row))
        elif len(numbered) == 1:
            listed = layout.student(numbered[0])[1]
            row.notes.append(
                tr(f"没有填入：名单里这个学号是 {listed}。", f"Not filled in: the roster has this id as {listed}.")
            )
        elif numbered or named:
            row.notes.append(
                tr("没有填入：名单里不止一行符合。", "Not filled in: more than one line of the roster fits.")
            )
        else:
            row.notes.append(tr("不在名单里。", "Unknown student: not on the roster."))
    if not claims and not by_name:
        raise UserError(
            f"{file} 里找不到任何一位提交者。是这个班的名单吗？分数已写入 grades.csv。",
            f"{file} lists nobody who submitted. Is it this class's list? The marks are in grades.csv.",
        )
    certain = set(claims)
    for line, row in by_name:
        if line in certain:
            row.notes.append(
                tr("不在名单里；同名的同学另有提交。", "Unknown student: the namesake on the roster has submitted.")
            )
            continue
        claims[line].append(row)
        if row.name and layout.id_column is not None:
            row.notes.append(tr("学号不在名单里，按姓名填入。", "The id is not on the roster; filled in by name."))
    for line, rivals in claims.items():
        for row in rivals if len(rivals) > 1 else []:
            row.notes.append(
                tr("没有填入：多份提交对应名单的同一行。", "Not filled in: several submissions fit one line.")
            )
        layout.submitted.add(line)
    return layout, {line: rivals[0] for line, rivals in claims.items() if len(rivals) == 1}


def _name_keys(cells: list[Cell]) -> set[str]:
    """Each way to write a line's name, which may be in either order and in one cell or two."""
    words = [
        key(word) for cell in cells if isinstance(cell, str) for word in cell.split(",") if not re.search(r"\d", word)
    ]
    pairs = [*itertools.pairwise(words), *(text(cell).rsplit(None, 1) for cell in cells if " " in text(cell))]
    return {*words, *(key("".join(order)) for pair in pairs for order in (pair, pair[::-1]))} - {""}


def _same_person(listed: str, row: Row, named: list[int], line: int) -> bool:
    """Whether the name on the work agrees with the line that its id picks, so far as one can tell."""
    if line in named or (len(listed) > 1 and not listed.isascii() and key(listed) in key(row.label)):
        return True
    both_chinese = row.name and listed and not row.name.isascii() and not listed.isascii()
    return not named and not (both_chinese and set(listed).isdisjoint(row.name))


def _layout(table: list[list[Cell]], rows: Sequence[Row]) -> Layout:
    layout = Layout(table)
    ids = {_id_key(id) for row in rows for id in (row.id, identify(Item(row.id)).id)} - {""}
    names = {key(row.name or row.id) for row in rows}
    top = [line for line, cells in enumerate(table) if filled(cells)][:20]
    found = (n for n in top if _name_keys(table[n]) & names or any(_id_key(cell) in ids for cell in table[n]))
    first = next(found, top[-1] + 1)
    wordy = [line for line in top if line < first and not any(text(cell).isdigit() for cell in table[line])]
    known = [n for n in wordy if any(_ID_HEADER.fullmatch(key(c)) or _NAME_HEADER.fullmatch(key(c)) for c in table[n])]
    layout.header = max(known or wordy, key=lambda line: len(filled(table[line])), default=-1)
    below = range(layout.header + 1, len(table))

    def best(wanted: set[str], to_key: Callable[[Cell], str], header: re.Pattern[str]) -> int | None:
        """The column that holds most of `wanted`, or else the one with such a header."""
        scores = {}
        for column in range(max(map(len, table))):
            title = key(layout.cell(layout.header, column))
            if column != layout.id_column and not (layout.header >= 0 and _COUNTER_HEADER.fullmatch(title)):
                hits = len({to_key(layout.cell(line, column)) for line in below} & wanted - {""})
                scores[column] = hits, bool(header.fullmatch(title))
        return max((column for column in scores if any(scores[column])), key=scores.__getitem__, default=None)

    layout.id_column = best(ids, _id_key, _ID_HEADER)
    layout.name_column = best(names, key, _NAME_HEADER)
    students = {line: layout.student(line) for line in below if any(layout.student(line))}
    layout.lines = [line for line, (id, _) in students.items() if not _NOT_A_STUDENT.fullmatch(key(id))]
    return layout
