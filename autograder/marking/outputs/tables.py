"""grades.csv and grades.xlsx."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl

from autograder.language import printable
from autograder.marking.grades.marks import Row
from autograder.marking.outputs.folder import Folder
from autograder.marking.stored.store import digest


def write_tables(rows: Iterable[Row], homeworks: Sequence[str], folder: Folder) -> None:
    """The .xlsx holds the same cells. Excel reads a CSV's 00123 as 123, and only a formula could stop it."""
    table: list[list[Any]] = [["student", "name", *homeworks, "total", "note"]]
    for row in rows:
        scores = [*map(row.score, homeworks), row.total()]
        note = " ".join([*row.notes, *row.waits])
        table.append([_text(row.student.id), _text(row.student.name), *map(_number, scores), _text(note)])
    text = io.StringIO()
    csv.writer(text).writerows(table)
    content = text.getvalue().encode("utf-8-sig")  # without the byte order mark, Chinese Excel assumes GBK
    folder.write("grades.csv", content)
    if not folder.is_current("grades.xlsx", digest(content), whole=True):
        book, packed = openpyxl.Workbook(write_only=True), io.BytesIO()
        sheet = book.create_sheet("grades")
        for cells in table:
            sheet.append(cells)
        book.save(packed)
        folder.write("grades.xlsx", packed.getvalue(), digest(content))


def _number(score: float | None) -> float | None:
    return int(score) if score is not None and score == int(score) else score


def _text(text: str) -> str:
    """A cell that no spreadsheet will run as a formula."""
    text = text if text.isprintable() else printable(text)
    text = text.replace("\n", " ").replace("\t", " ")[:2000]
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
