"""Which columns of a roster take the marks: only those that we were told to use, or else new ones."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from autograder.declaring.homework import Homework
from autograder.language import UserError
from autograder.marking.rosters import moodle
from autograder.marking.rosters.sheet import CANVAS_ID, Sheet, number
from autograder.marking.stored.record import CANVAS, MOODLE
from autograder.marking.whose.words import key

TOTAL = "total"


class Column(NamedTuple):
    position: int
    header: str
    homeworks: Sequence[Homework]  # several for a total
    out_of: float | None = None  # if the platform states it
    new: bool = False


def named(sheet: Sheet, header: str) -> int:
    """The column that --column names."""
    above = range(sheet.lines[0])
    exact = [n for n in range(sheet.width) if any(sheet.cell(line, n) == header.strip() for line in above)]
    found = exact or _headed(sheet, {key(header)})
    if len(found) != 1:
        raise UserError(
            f"{sheet.file} 里表头为“{header}”的列有 {len(found)} 个，应该恰好有一个。表头有：{_choices(sheet)}",
            f'{sheet.file} has {len(found)} columns headed "{header}", and needs one. It has: {_choices(sheet)}',
        )
    if found[0] in (*sheet.id_columns, *sheet.name_columns):
        raise UserError("--column 指的是学号或姓名所在的列。", "--column names the column of ids or of names.")
    if key(header) not in map(key, _headers(sheet, found[0])) and exact:
        raise UserError(
            f"“{header}”下面有好几列。请用 --column 指定其中一列：{_choices(sheet)}",
            f'"{header}" stands over several columns. Give --column one of: {_choices(sheet)}',
        )
    return found[0]


def choose(
    sheet: Sheet, wanted: Sequence[Homework], stated: Mapping[str, str], free: int, filled_before: Collection[str] = ()
) -> list[Column]:
    """A column for each homework that can have one. Canvas would import a new column as a new assignment.

    `stated` holds --column by homework, `free` is the first column to the right of everything, and `filled_before`
    the headers under which marks have been written.
    """
    places: dict[int, list[Homework]] = {}
    unplaced: list[Homework] = []
    for homework in wanted:
        position = _position(sheet, homework, stated.get(homework.name, ""))
        (unplaced if position is None else places.setdefault(position, [])).append(homework)
    columns = [_existing(sheet, position, homeworks) for position, homeworks in places.items()]
    if sheet.platform == CANVAS:
        return columns
    new: dict[str, Sequence[Homework]] = {homework.name: [homework] for homework in unplaced}
    totals = _headed(sheet, {TOTAL})
    if totals and TOTAL in filled_before and totals[0] not in places:  # a marked copy was given back
        columns.append(_existing(sheet, totals[0], wanted))
    elif new and not columns and not totals:
        new[TOTAL] = wanted
    return columns + [Column(index, header, new[header], new=True) for index, header in enumerate(new, free)]


def check(sheet: Sheet, wanted: Sequence[Homework]) -> None:
    """Refuse a roster that has no one place for the marks of these homeworks, which have no --column."""
    for homework in wanted:
        if _own_column(sheet, homework) is None and sheet.platform == CANVAS:
            raise needs_a_column(sheet, homework.name)


def needs_a_column(sheet: Sheet, homework: str) -> UserError:
    return UserError(
        f"{homework} 没有填入 {sheet.file}：Canvas 会把新的一列当成新作业导入。"
        f"请给出 --roster 和 --hw，并用 --column 指定其中一项作业：{_choices(sheet)}",
        f"{homework} is not in {sheet.file}: Canvas would import a new column as a new assignment. "
        f"Give --roster and --hw, with --column one of: {_choices(sheet)}",
    )


def _position(sheet: Sheet, homework: Homework, stated: str) -> int | None:
    if stated:
        with contextlib.suppress(UserError):  # a later version of the roster may lack it
            return named(sheet, stated)
    if sheet.platform == MOODLE and (maximum := moodle.maximum_column(sheet)):
        return maximum - 1
    return _own_column(sheet, homework)


def _own_column(sheet: Sheet, homework: Homework) -> int | None:
    found = _headed(sheet, {key(text) for text in (homework.name, *homework.title)})
    if len(found) > 1:
        raise UserError(
            f"{sheet.file} 里有 {len(found)} 列以 {homework.name} 为表头。请改名，或用 --column 指定一列。",
            f"{sheet.file} has {len(found)} columns headed after {homework.name}. Rename one, or give --column.",
        )
    return found[0] if found else None


def _existing(sheet: Sheet, index: int, homeworks: Sequence[Homework]) -> Column:
    header = " / ".join(_headers(sheet, index))
    if sheet.platform == MOODLE and moodle.maximum_column(sheet) == index + 1:
        return Column(index, header, homeworks, number(sheet.cell(sheet.lines[0], index + 1)))
    if sheet.platform != CANVAS:
        return Column(index, header, homeworks)
    lines = [line for line in range(sheet.lines[0]) if key(sheet.cell(line, 0)) == "pointspossible"]
    return Column(index, header, homeworks, number(sheet.cell(lines[0], index)) if lines else None)


def _headers(sheet: Sheet, column: int) -> list[str]:
    """From the top down, without any that this column shares with the next, as 平时成绩 over several homeworks."""
    if sheet.platform or sheet.header < 0:
        return [sheet.cell(sheet.header, column)]
    is_beside_names = column > max(sheet.id_columns + sheet.name_columns)  # further left, the line above is a title
    lines = range(sheet.header - is_beside_names, sheet.lines[0])
    headers = []
    for line in lines:
        below = range(line + 1, lines.stop)
        spans = not sheet.cell(line, column + 1) and any(
            sheet.cell(lower, column) and sheet.cell(lower, column + 1) for lower in below
        )
        if sheet.cell(line, column) and not spans:
            headers.append(sheet.cell(line, column))
    return headers


def _headed(sheet: Sheet, keys: set[str]) -> list[int]:
    def plain(header: str) -> str:
        return key(CANVAS_ID.sub("", header) if sheet.platform == CANVAS else header)

    taken = (*sheet.id_columns, *sheet.name_columns)
    return [n for n in range(sheet.width) if n not in taken and keys & set(map(plain, _headers(sheet, n))) - {""}]


def _choices(sheet: Sheet) -> str:
    headers = [header for column in range(sheet.width) for header in _headers(sheet, column)[-1:]]
    if sheet.platform == CANVAS:
        headers = list(filter(CANVAS_ID.search, headers))
    return ", ".join(f'"{header}"' for header in headers if header)
