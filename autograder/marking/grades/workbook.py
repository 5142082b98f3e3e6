"""adjustments.xlsx as a file: its rows are read, and questions are added below them. A typed cell is never changed."""

import io
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from autograder import kit
from autograder.language import UserError, printable, tr
from autograder.marking.grades import typed
from autograder.marking.outputs.folder import Folder, is_open
from autograder.marking.rosters.copy import used_cells
from autograder.marking.stored.record import Typed
from autograder.marking.stored.store import Store
from autograder.reading.files import read_bytes

NAME = "adjustments.xlsx"
COLUMNS = ("student", "homework", "task", "score", "comment", "due", "file")
_WIDTHS = dict(zip([*COLUMNS, "name", "answer", "why"], [16, 22, 16, 8, 30, 18, 28, 12, 60, 50], strict=True))
_CHINESE = {
    "学号": "student", "学生": "student", "作业": "homework", "题目": "task", "分数": "score", "得分": "score",
    "评语": "comment", "截止": "due", "截止时间": "due", "文件": "file",
}  # fmt: skip
_LONGEST_CELL = 30_000
_LAST_ROW = 1_048_576


@dataclass(eq=False)
class SheetRow:
    """One row of the sheet."""

    number: int
    values: dict[str, Any] = field(default_factory=dict)  # by column, where the cell is not empty
    letters: dict[str, str] = field(default_factory=dict)
    problem: str = ""  # why the row cannot be used

    @property
    def asks(self) -> bool:
        """Whether a person has typed anything in it."""
        is_an_owner = "file" in self.values and "student" in self.values
        return is_an_owner or not self.values.keys().isdisjoint({"score", "comment", "due"})

    def text(self, column: str) -> str:
        return typed.text(self.values.get(column))

    def refuse(self, column: str, why: str) -> None:
        cell = f"{self.letters.get(column, '')}{self.number}"
        zh, en = f"{NAME} 第 {self.number} 行（{cell}）没有采用：", f"{NAME}, row {self.number} ({cell}), is not used: "
        self.problem = self.problem or tr(zh, en) + why


class Workbook:
    def __init__(self, out: Path, memory: Typed) -> None:
        self.path, self._memory = out / NAME, memory
        self.content = self._on_disk()
        self._book = _new_book() if self.content is None else self._load(values=False)
        self._computed: Any = None
        tables = [(sheet, *header) for sheet in self._book.worksheets if (header := _header(sheet))]
        if not tables:
            raise UserError(
                f"{self.path} 里找不到表头。应有一行写着：{', '.join(COLUMNS)}",
                f"{self.path} has no header. One row must read: {', '.join(COLUMNS)}",
            )
        self._sheet, self._top, self._columns = min(tables, key=lambda table: table[0].title != "adjustments")
        self.remarks = self._remarks([table[0].title for table in tables])
        self.rows = self._rows()

    def is_current(self) -> bool:
        return self._on_disk() == self.content

    def update(self, questions: Sequence[dict[str, str]], settled: Sequence[SheetRow]) -> bool:
        """Add questions, and take out those that are `settled` though nobody has touched them.

        False if a person has the file open, or has just saved it: then it is left alone.
        """
        used = Counter(cell.row for cell in self._filled())
        untouched = [row for row in settled if used[row.number] == len(row.values)]
        if self.content and not (questions or untouched):
            return True
        if self.content and (is_open(self.path) or not self.is_current()):
            return False
        for row in untouched:
            for name in row.values:
                self._sheet.cell(row.number, self._columns[name]).value = None
        self._append(questions)
        packed = io.BytesIO()
        self._book.save(packed)
        try:
            kit.write(self.path, packed.getvalue())
        except PermissionError:  # Windows, while Excel holds it
            return False
        return True

    def _append(self, questions: Sequence[dict[str, str]]) -> None:
        used = self._filled()
        lacking = [name for name in _WIDTHS if name not in self._columns and any(name in row for row in questions)]
        for column, name in enumerate(lacking, max(cell.column for cell in used) + 1):
            self._columns[name] = column
            self._sheet.cell(self._top, column, name)
        taken = [*(cell.row for cell in used), *(merged.max_row for merged in self._sheet.merged_cells)]
        last = max(number for number in taken if number + len(questions) < _LAST_ROW)
        for number, question in enumerate(questions, last + 1):
            for name, value in question.items():
                cell = self._sheet.cell(number, self._columns[name], as_cell(value))
                cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", value.startswith(tuple("=+-@"))
                cell.alignment = Alignment(wrap_text=name in ("answer", "why"), vertical="top")

    def _filled(self) -> list[Any]:
        return [cell for cell in used_cells(self._sheet) if cell.value not in (None, "")]

    def back_up(self, store: Store, folder: Folder) -> list[str]:
        """Keep a copy of what was typed. If the file has been deleted, hand the last copy back, and say so."""
        if self.content:
            typed_in = any(row.asks for row in self.rows)
            self._memory.sheet = store.put(self.content) if typed_in else ""
            return []
        last = store.get(self._memory.sheet) if self._memory.sheet else None
        self._memory.sheet = ""
        if not last:
            return []
        kit.write(kept := folder.spare_name(self.path), last)
        zh = f"{NAME} 不见了，所以没有任何调整生效。上次读到的那份已另存为 {kept}。"
        return [tr(zh, f"{NAME} has gone, so no adjustment applies. The last one read is kept as {kept}.")]

    def _on_disk(self) -> bytes | None:
        try:
            return read_bytes(self.path) if self.path.exists() else None
        except PermissionError:
            raise UserError(
                f"无法读取 {self.path}。如果它在 Excel 里开着，请保存并关闭，再运行一次。",
                f"{self.path} cannot be read. If it is open in Excel, save and close it, and run this again.",
            ) from None

    def _load(self, values: bool) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return openpyxl.load_workbook(io.BytesIO(self.content or b""), data_only=values, rich_text=True)
        except Exception as error:  # a damaged workbook makes the library raise almost anything
            raise UserError(
                f"无法读取 {self.path}（{error}），分数没有改动。请把它另存为不带密码的 .xlsx，或从备份恢复。",
                f"{self.path} cannot be read ({error}), so no mark was changed. Save it as an .xlsx with no "
                "password, or restore it from a backup.",
            ) from None

    def _remarks(self, titles: list[str]) -> list[str]:
        """What a person may have typed where nobody reads it."""
        remarks = []
        if len(titles) > 1:
            title = self._sheet.title
            remarks.append(tr(f"{NAME} 只读取工作表“{title}”。", f'Only the sheet "{title}" of {NAME} is read.'))
        headers = sum(cell.value is not None for cell in self._sheet[self._top])
        if headers > len(self._columns) and (lacking := ", ".join(c for c in COLUMNS if c not in self._columns)):
            remarks.append(tr(f"{NAME} 没有这些列：{lacking}。", f"{NAME} has no column headed: {lacking}."))
        return remarks

    def _rows(self) -> list[SheetRow]:
        letters = {name: get_column_letter(column) for name, column in self._columns.items()}
        corners = {place: merged.start_cell for merged in self._sheet.merged_cells for place in merged.cells}
        rows = []
        for number in sorted({cell.row for cell in self._filled()} | {number for number, _ in corners}):
            if number <= self._top:
                continue
            row = SheetRow(number, letters=letters)
            for name, column in self._columns.items():
                cell = corners.get((number, column)) or self._sheet.cell(number, column)
                if cell.value is not None and typed.text(value := self._value(cell, row, name)):
                    row.values[name] = value
            if row.values or row.problem:
                rows.append(row)
        return rows

    def _value(self, cell: Any, row: SheetRow, column: str) -> Any:
        """What the person sees in the cell."""
        value = self._result(cell) if cell.data_type == "f" else cell.value
        if column in COLUMNS and (value is None or cell.data_type == "e"):
            zh = "这个公式没有算出结果。请用 Excel 打开并保存一次，或直接填值。"
            row.refuse(column, tr(zh, "The formula has no result. Open and save the file in Excel, or type the value."))
        if isinstance(value, int | float) and "%" in cell.number_format:
            return f"{value:.0%}"
        if isinstance(value, datetime) and value.time() == datetime.min.time():
            return value.date()  # a cell cannot say whether midnight was typed or only a day
        return value if isinstance(value, int | float | datetime | None) else str(value)

    def _result(self, cell: Any) -> Any:
        """As Excel last saved it. openpyxl saves a formula without its result, so the record remembers that."""
        self._computed = self._computed or self._load(values=True)[self._sheet.title]
        computed, place = (
            self._computed[cell.coordinate],
            f"{cell.coordinate} {getattr(cell.value, 'text', cell.value)}",
        )
        value = "" if computed.value is None and computed.data_type == "str" else computed.value
        value = self._memory.formulas.get(place) if value is None else value
        self._memory.formulas[place] = str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else value
        return value


def as_cell(text: str) -> str:
    return printable(text)[:_LONGEST_CELL]


def _header(sheet: Any) -> tuple[int, dict[str, int]] | None:
    """The header's row, and the column of each name. A title may stand above it."""
    for row in sheet.iter_rows(max_row=min(sheet.max_row, 20)):
        words = {cell.column: typed.word(cell.value) for cell in row}
        named = [(name, column) for column, name in words.items() if name in _WIDTHS]
        names = [name for name, _ in named]
        named += [(_CHINESE[w], column) for column, w in words.items() if w in _CHINESE and _CHINESE[w] not in names]
        columns = dict(reversed(named))
        if "student" not in columns or len(columns.keys() & COLUMNS) < 2:
            continue
        if twice := [name for name, column in named if name in COLUMNS and columns[name] != column]:
            raise UserError(
                f"{NAME} 第 {row[0].row} 行有两列 {twice[0]}。请给其中一列换个名字。",
                f"{NAME} has two columns for {twice[0]} in row {row[0].row}. Rename one of them.",
            )
        return row[0].row, columns
    return None


def _new_book() -> Any:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "adjustments", "A2"
    for column, (name, width) in enumerate(_WIDTHS.items(), 1):
        sheet.cell(1, column, name).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.column_dimensions["A"].number_format = "@"  # so that Excel leaves 00123 as it is typed
    return book
