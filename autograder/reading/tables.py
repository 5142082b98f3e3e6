"""The one reader of .xls, .xlsx and .csv files. It goes by a file's content, not by its name."""

import csv
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder.language import UserError
from autograder.reading.files import MB, OLD_OFFICE, ZIP, binary_kind, read_bytes, refuse_large

MAX_CELLS = 3_000_000
MAX_UNPACKED_BYTES = 200 * MB

Cell = str | float
_NO_CELLS: list[Cell] = []  # one list for all empty rows, of which a stray cell at a sheet's foot makes a million


@dataclass
class Table:
    """`rows[i][j]` is what a spreadsheet shows in row i + 1, column j + 1. An empty cell is ""."""

    rows: list[list[Cell]] = field(default_factory=list)
    format: str = "csv"
    sheet: int = 0
    encoding: str = "utf-8"
    delimiter: str = ","
    newline: str = "\r\n"


def read_table(path: Path, content: bytes | None = None) -> Table:
    """The first sheet that holds anything. With `content`, the path is only the file's name."""
    content = read_bytes(path) if content is None else content
    kind = binary_kind(content)
    try:
        if content.startswith(OLD_OFFICE):
            table = _first_filled("xls", _xls_sheets(content), path)
        elif content.startswith(ZIP) and b"xl/" in content:
            table = _first_filled("xlsx", _xlsx_sheets(content, path), path)
        elif kind in ("HTML", "XML"):
            raise UserError(
                f"{path.name} 其实是 {kind} 网页，不是表格文件。请用 Excel 或 WPS 打开，再另存为 .xlsx。",
                f"{path.name} is really an {kind} page, not a table. Open it in Excel or WPS, and save it as .xlsx.",
            )
        elif kind:
            raise UserError(
                f"{path.name} 是 {kind} 文件，不是表格。请另存为 .xlsx 或 .csv。",
                f"{path.name} is a {kind} file, not a table. Save it as .xlsx or .csv.",
            )
        else:
            table = _read_csv(content, path)
    except UserError:
        raise
    except Exception as error:  # a damaged workbook makes the libraries raise almost anything
        raise UserError(
            f"无法把 {path.name} 读成表格，它可能已损坏或被加密（{error}）。",
            f"{path.name} cannot be read as a table; it may be damaged or encrypted ({error}).",
        ) from None
    if not any(map(filled, filter(None, table.rows))):
        raise UserError(f"{path.name} 是空的。", f"{path.name} is empty.")
    return table


def filled(row: Sequence[Cell]) -> list[int]:
    """The columns in which this row has something."""
    return [column for column, cell in enumerate(row) if not isinstance(cell, str) or cell.strip()]


def _first_filled(format: str, sheets: Iterable[Iterable[Sequence[object]]], path: Path) -> Table:
    for number, sheet in enumerate(sheets):
        rows = _cells(sheet, path)
        if any(map(filled, filter(None, rows))):
            return Table(rows, format, number)
    return Table()


def _cells(rows: Iterable[Sequence[object]], path: Path) -> list[list[Cell]]:
    table: list[list[Cell]] = []
    count = 0
    for row in rows:
        count += len(row) or 1
        if count > MAX_CELLS:
            raise UserError(
                f"{path.name} 太大，上限是 {MAX_CELLS} 个单元格。",
                f"{path.name} is too large: the limit is {MAX_CELLS} cells.",
            )
        table.append(list(map(_cell, row)) if row else _NO_CELLS)
    return table


def _cell(value: object) -> Cell:
    if isinstance(value, int | float):
        return float(value)
    return "" if value is None else str(value)


def _xls_sheets(content: bytes) -> Iterator[Iterator[list[object]]]:
    import xlrd

    def shown(cell: xlrd.sheet.Cell) -> object:  # errors and dates are stored as numbers, but are not data
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return cell.value

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True)
    for sheet in book.sheets():
        yield ([shown(cell) for cell in row] for row in sheet.get_rows())


def _xlsx_sheets(content: bytes, path: Path) -> Iterator[Iterator[Sequence[object]]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        refuse_large(path.name, sum(entry.file_size for entry in archive.infolist()), MAX_UNPACKED_BYTES)
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some exporters state the size wrongly
        yield sheet.iter_rows(values_only=True)


def _read_csv(content: bytes, path: Path) -> Table:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=1).best()
    if match is None:
        raise UserError(
            f"{path.name} 不是表格，或者编码无法识别。请另存为 .xlsx 或“CSV UTF-8”。",
            f'{path.name} is not a table, or its encoding is unknown. Save it as .xlsx or "CSV UTF-8".',
        )
    text = str(match)

    def rows(delimiter: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)

    def rows_of_equal_width(delimiter: str) -> int:
        widths = Counter(len(row) for row in islice(filter(None, rows(delimiter)), 100) if len(row) > 1)
        return max(widths.values(), default=0)

    delimiter = max("\t;,|，", key=rows_of_equal_width)  # in a tie with ";", the commas are decimal commas
    encoding = "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding
    newline = "\r\n" if "\r\n" in text else "\n"
    return Table(_cells(rows(delimiter), path), encoding=encoding, delimiter=delimiter, newline=newline)
