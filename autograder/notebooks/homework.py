"""A built notebook homework, as the rest of the kit sees any homework: a name, and tasks with points."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.declaring.homework import Homework, Task
from autograder.language import Text, UserError
from autograder.notebooks.model import SANDBOX, Built, Kind, Notebook
from autograder.reading.skeleton import Skeleton
from autograder.reading.source import plain_python


@dataclass(frozen=True, eq=False)
class NotebookTask(Task):
    notebook: str = ""  # its name in nbgrader's gradebook, without .ipynb
    grade_id: str = ""


class NotebookHomework(Homework):
    def __init__(self, path: Path) -> None:
        """`path` is its notebooks.json, which students get too."""
        super().__init__(path.parent.name, warm=[SANDBOX])
        self.folder, self.name = path.parent, path.parent.name
        self.built = read_built(path)
        for notebook in self.built.notebooks:
            name = notebook.file.removesuffix(".ipynb")
            for number, (id, score) in enumerate(notebook.tasks.items(), 1):
                title = _title(notebook, id, number)
                self.tasks[id] = NotebookTask(
                    id, title, score.points, 1, written=score.written, notebook=name, grade_id=score.grade_id
                )

    @property
    def libraries(self) -> frozenset[str]:
        return frozenset(library for notebook in self.built.notebooks for library in notebook.libraries)

    @functools.cached_property
    def skeleton(self) -> Skeleton:
        cells = [cell for notebook in self.built.notebooks for cell in notebook.cells if cell.kind is not Kind.TEXT]
        return Skeleton("\n".join(plain_python(cell.released or "") for cell in cells))


def _title(notebook: Notebook, id: str, number: int) -> Text:
    """The id, unless nbgrader made that up: then the task's number, with a name that its test reads."""
    if not re.search(r"cell-[0-9a-f]{8,}$", id):
        return Text.of(id)
    tested = [
        name for cell in notebook.tests.values() if cell.task == id for name in cell.test.theirs if name in cell.source
    ]
    start = "" if id.startswith("cell-") else f"{id.rpartition('.')[0]} "
    return Text.of(" ".join([f"{start}#{number}", *sorted(tested, key=len)[-1:]]))


def read_built(path: Path) -> Built:
    try:
        return Built.loads(path.read_bytes())
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        raise UserError(
            f"{path} 不存在或已损坏。请重新解压作业包，或运行 buquan build。",
            f"{path} is missing or damaged. Unpack the handout again, or run buquan build.",
        ) from None
