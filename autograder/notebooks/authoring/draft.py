"""What reading a source notebook gives, whichever tool it was written for."""

import json
import zlib
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from autograder.language import UserError
from autograder.notebooks.model import Cell, Kind, Notebook
from autograder.notebooks.work import ids_of
from autograder.reading import cells

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


class Refused(UserError):
    """Something in a source notebook that cannot be taken. The reader of the folder adds where it is."""


@dataclass
class Draft:
    notebook: Notebook
    released: list[cells.Cell] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # Otter's: those that students get, and those that they never do
    private_files: list[str] = field(default_factory=list)

    def add(self, stored: cells.Cell, kind: Kind, released: str | None, task: str = "") -> Cell:
        """`stored` has the instructor's text, and `released` is the students'."""
        cell = Cell(kind, stored.source, released, task=task)
        self.notebook.cells.append(cell)
        if released is not None:
            taken = not stored.id or any(stored.id == other.id for other in self.released)
            made_up = f"{zlib.crc32(released.encode()):08x}-{len(self.released)}"
            self.released.append(replace(stored, source=released, id=made_up if taken else stored.id))
            cell.ids = ids_of(self.released[-1])
        return cell

    def for_students(self) -> bytes:
        """No output, and only metadata that is known to hold no answer."""
        notebook = {"cells": list(map(_stored, self.released)), "metadata": {"kernelspec": _KERNEL}}
        return (
            json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, ensure_ascii=False, indent=1) + "\n"
        ).encode()


def _stored(cell: cells.Cell) -> dict[str, Any]:
    metadata = {
        key: cell.metadata[key] for key in ("deletable", "editable", "nbgrader", "tags") if key in cell.metadata
    }
    stored = {"cell_type": cell.kind, "id": cell.id, "metadata": metadata, "source": cell.source.splitlines(True)}
    if cell.kind == "code":
        return stored | {"execution_count": None, "outputs": []}
    shown = {name: picture for name, picture in cell.attachments.items() if _is_shown(name, cell.source)}
    return stored | ({"attachments": shown} if shown else {})


def _is_shown(attachment: str, text: str) -> bool:
    return f"attachment:{attachment}" in unquote(text)


def points_of(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 10**6:
        raise Refused(
            f"分值应是不小于 0 的数，而不是 {value!r}", f"points must be a number, 0 or more, and not {value!r}"
        )
    return value
