"""A roster's file, and a copy of it in which only some cells differ."""

import csv
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from autograder.language import printable, tr
from autograder.marking.rosters.sheet import Sheet, text
from autograder.reading.tables import Cell, filled, read_table

Changes = dict[tuple[int, int], Cell]  # by row and column


def used_cells(sheet: Any) -> list[Any]:
    """Those that exist. openpyxl's own ways through a sheet create every cell up to the last: perhaps a million."""
    return [cell for _, cell in sorted(sheet._cells.items())]


class RosterFile:
    def __init__(self, name: str, content: bytes) -> None:
        self._content = content
        self._table = read_table(Path(name), content)
        self.sheet = Sheet(self._table.rows, name)
        self.suffix = ".csv" if self._table.format == "csv" else ".xlsx"

    @property
    def free_column(self) -> int:
        return max([self.sheet.width - 1, *(column for _, column in self._hidden)]) + 1

    def held(self, row: int, column: int) -> str:
        return self._hidden.get((row, column)) or self.sheet.cell(row, column)

    def copy(self, changes: Changes, only: Sequence[int] = ()) -> bytes:
        """`only` names the columns to keep, if not all."""
        if self._table.format == "csv":
            return self._csv(changes, only)
        page = self._page if self._table.format == "xlsx" else self._values()
        for (row, column), value in changes.items():
            page.cell(row + 1, column + 1).value = None if value == "" else value
        for column in sorted(set(range(self.sheet.width)) - set(only), reverse=True) if only else ():
            page.delete_cols(column + 1)
        packed = io.BytesIO()
        page.parent.save(packed)
        return self._with_results(packed.getvalue())

    @functools.cached_property
    def _page(self) -> Any:
        """With its formulas and formats."""
        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(self._content), rich_text=True).worksheets[self._table.sheet]

    @functools.cached_property
    def _formulas(self) -> list[Any]:
        return (
            [cell for cell in used_cells(self._page) if cell.data_type == "f"] if self._table.format == "xlsx" else []
        )

    @functools.cached_property
    def _hidden(self) -> dict[tuple[int, int], str]:
        """What a cell holds that its value does not show."""
        merges = self._page.merged_cells if self._table.format == "xlsx" else []
        hidden = {
            (row - 1, col - 1): tr("合并的单元格", "a merged cell") for merge in merges for row, col in merge.cells
        }
        return hidden | {(cell.row - 1, cell.column - 1): tr("公式", "a formula") for cell in self._formulas}

    def _with_results(self, workbook: bytes) -> bytes:
        """openpyxl saves a formula without its result. Ids and names get theirs back, so that the copy can be read."""
        who = {*self.sheet.id_columns, *self.sheet.name_columns}
        results = {
            c.coordinate: self.sheet.cell(c.row - 1, c.column - 1) for c in self._formulas if c.column - 1 in who
        }
        if not results:
            return workbook

        def with_result(cell: re.Match[str]) -> str:
            if cell["place"] not in results:
                return cell[0]
            style = re.sub(r' t="\w+"', "", cell["style"])
            return f'<c r="{cell["place"]}"{style} t="str">{cell["formula"]}<v>{escape(results[cell["place"]])}</v>'

        pattern = r'<c r="(?P<place>\w+)"(?P<style>[^>/]*)>(?P<formula><f[^>]*/>|<f[^<]*</f>)(?:<v ?/>|<v></v>)'
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
            for name in old.namelist():
                is_ours = name == self._page.path.lstrip("/")
                new.writestr(name, re.sub(pattern, with_result, old.read(name).decode()) if is_ours else old.read(name))
        return packed.getvalue()

    def _values(self) -> Any:
        """No maintained library writes .xls, so its values go into an .xlsx."""
        import openpyxl

        page = openpyxl.Workbook().worksheets[0]
        for number, row in enumerate(self._table.rows, 1):
            for column in filled(row):
                if isinstance(value := row[column], str):
                    page.cell(number, column + 1, printable(value)).data_type = "s"  # even if it begins with =
                else:
                    page.cell(number, column + 1, value)
        return page

    def _csv(self, changes: Changes, only: Sequence[int]) -> bytes:
        table = self._table
        rows = [list(row) for row in table.rows]
        width = max((column + 1 for _, column in changes), default=0)
        for cells in filter(filled, rows[max(self.sheet.header, 0) :]):
            cells += [""] * (width - len(cells))
        for (row, column), value in changes.items():
            rows[row][column] = text(value)
        if only:
            rows = [[row[column] for column in only if column < len(row)] for row in rows]
        written = io.StringIO()
        csv.writer(written, delimiter=table.delimiter, lineterminator=table.newline).writerows(rows)
        return written.getvalue().encode(table.encoding, "replace")
