"""For `build`: which of the files beside the notebook the solution reads, and which it writes."""

import os
import sys
from pathlib import Path
from typing import Any

_UNTOUCHED = 10**9  # the time of modification that every file is given at the start


class Trace:
    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._files = {path for path in self._folder.rglob("*") if path.is_file()}
        self._read: set[Path] = set()
        sys.addaudithook(self._note)

    def take(self) -> dict[str, list[str]]:
        """Those whose first contents were read since the last call, and all that have been written."""
        read, self._read = self._read, set()
        written = {path for path in self._files if path.exists() and not _is_untouched(path)}
        return {"read": self._names(read), "written": self._names(written)}

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect") or not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        replaces = event == "open" and arguments[2] & os.O_TRUNC
        path = Path(os.path.normpath(Path(os.fsdecode(arguments[0])).absolute()))
        if path in self._files and not replaces and path.exists() and _is_untouched(path):
            self._read.add(path)

    def _names(self, paths: set[Path]) -> list[str]:
        return sorted(path.relative_to(self._folder).as_posix() for path in paths)


def mark_untouched(path: Path) -> None:
    os.utime(path, (_UNTOUCHED, _UNTOUCHED))


def _is_untouched(path: Path) -> bool:
    return path.stat().st_mtime == _UNTOUCHED
