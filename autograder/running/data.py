"""Inside the worker: the course's data, where a student's relative path expects it.

A file may be run from the handout's folder or from assignment/, so both `data` and `../data` are provided. They are
copies, since neither a confined worker nor an ordinary user of Windows may make a link.
"""

import contextlib
import os
import re
import shutil
from pathlib import Path

from autograder.running.environment import COURSE

_NAMES_THE_FOLDER = re.compile(r"""["'/\\]data["'/\\]""")
_MOST_BYTES = 15 * 2**20  # two copies leave half of a worker's disk free
_MOST_FILES = 200
_in_a_run: list[Path] = []  # the copies in one run's folder. A worker holds many runs, and has no room for each's.


def provide(folder: Path, text: str) -> None:
    """`folder` is that of the run which is about to go on, and `text` the student's file."""
    if not _NAMES_THE_FOLDER.search(text) or (_in_a_run and _in_a_run[0].is_relative_to(folder)):
        return
    with contextlib.suppress(OSError):  # the student's code may have put something else in a copy's place
        while _in_a_run:
            _in_a_run.pop().unlink(missing_ok=True)
        _in_a_run.extend(_copy(folder / "data", text))
        if not (folder.parent / "data").exists():
            _copy(folder.parent / "data", text)


def _copy(target: Path, text: str) -> list[Path]:
    """As many files as there is room for, and first those that the text names. Returns the copies."""
    data = Path(os.environ[COURSE], "data")
    files = sorted((path for path in data.rglob("*") if path.is_file()), key=lambda path: (path.name not in text, path))
    copies, room = [], _MOST_BYTES
    for path in files[:_MOST_FILES]:
        copy, size = target / path.relative_to(data), path.stat().st_size
        if size <= room and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copies.append(shutil.copyfile(path, copy))
            room -= size
    return copies
