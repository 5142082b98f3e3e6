"""A roster's sheet as one Line for each student."""

from autograder.marking.rosters import moodle
from autograder.marking.rosters.sheet import PARTICIPANT, Sheet, as_typed
from autograder.marking.stored.record import MOODLE, Line, Roster


def read_roster(sheet: Sheet, content: str) -> Roster:
    """`content` is the file's name in the store."""
    columns = _Columns(sheet)
    participant = PARTICIPANT.fullmatch(sheet.cell(sheet.lines[0], 0)) if sheet.platform == MOODLE else None
    lines = [columns.line(row) for row in sheet.lines]
    return Roster(sheet.file, content, lines, sheet.platform, participant["word"] if participant else "")


class _Columns:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        holding_emails = [n for n in range(sheet.width) if any("@" in cell for cell in sheet.column(n)[:20])]
        self._email = (sheet.headed("e-mail") or holding_emails)[:1]
        self._section, self._groups = sheet.headed("class")[:1], sheet.headed("group")[:1]
        self._status: list[int] = []
        self._time: list[int] = []
        first_ids = [sheet.ids(row)[0] for row in sheet.lines if sheet.id_columns]
        has_seat_numbers = any(id.isdecimal() and len(id) < 3 for id in first_ids)
        self._own_ids = slice(1 if sheet.platform or has_seat_numbers else 0, None)
        if sheet.platform == MOODLE:
            self._read_worksheet()

    def _read_worksheet(self) -> None:
        """Under unknown headers, any cell between the student and the grade may be the group, or the status."""
        sheet = self._sheet
        grade = (moodle.maximum_column(sheet) or 1) - 1
        between = sorted(set(range(1, grade)) - {*sheet.name_columns, *sheet.id_columns, *self._email})
        self._status = sheet.headed("status")[:1] or between
        self._groups = self._groups or [n for n in between if n not in sheet.headed("status")]
        self._time = [column] if (column := moodle.time_column(sheet)) else []

    def line(self, row: int) -> Line:
        ids, name = self._sheet.ids(row), self._sheet.name(row)
        first = next(filter(None, ids), name)
        return Line(
            row,
            name,
            ids=tuple(id for id in ids[self._own_ids] if len(id) >= 3),
            email="".join(cell for cell in self._cells(row, self._email) if "@" in cell),
            section="".join(self._cells(row, self._section)),
            groups=self._cells(row, self._groups),
            account=ids[0] if self._sheet.platform else "",
            submitted="".join(self._cells(row, self._time)).strip("-"),
            status=" - ".join(self._cells(row, self._status)),
            label=first if first == name else f"{first} {name}".strip(),
        )

    def _cells(self, row: int, columns: list[int]) -> tuple[str, ...]:
        return tuple(filter(None, (as_typed(self._sheet.cell(row, column)) for column in columns)))
