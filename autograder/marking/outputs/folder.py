"""Writing into the folder of marks, without losing anything that a person typed there."""

import contextlib
import itertools
from pathlib import Path

from autograder import kit
from autograder.language import printable, tr
from autograder.marking.stored.store import digest


def is_open(path: Path) -> bool:
    """Excel, WPS and LibreOffice keep a lock file beside a sheet that they have open."""
    return any(path.with_name(lock).exists() for lock in (f"~${path.name}", f".~lock.{path.name}#"))


class Folder:
    """Each file is entered in a journal before it is written, so that after a killed run it is still known as ours."""

    def __init__(self, path: Path, written: dict[str, list[str]]) -> None:
        """`written` is the record's, and is kept up to date."""
        self.path, self._written = path, written
        self.locked: list[Path] = []
        self._journal = path / kit.PRIVATE / "writing"
        self._begun = set(self._journal.read_text("utf-8", "replace").split("\n")) if self._journal.exists() else set()
        for entry in self._begun:
            if " " in entry:
                self._written.setdefault(entry.partition(" ")[2], ["", ""])[1] = ""
        for inner in ("", "feedback", "staff", kit.PRIVATE, f"{kit.PRIVATE}/files"):
            for partial in (path / inner).glob(".*.partial"):
                partial.unlink()

    def names(self) -> list[str]:
        return list(self._written)

    def is_current(self, name: str, source: str, whole: bool = False) -> bool:
        """Whether the file was written from this source, and is still there; or, if asked, still `whole`."""
        is_there = self._is_ours(name) if whole else (self.path / name).exists()
        return is_there and self._written.get(name, ["", ""])[1] == source

    def write(self, name: str, content: str | bytes, source: str = "") -> None:
        path = self.path / name
        content = content.encode() if isinstance(content, str) else content
        try:
            if not path.exists() or path.read_bytes() != content:
                self._keep_if_edited(name)
                with self._journal.open("a", encoding="utf-8") as journal:
                    journal.write(f"\n{digest(content)} {name}\n")
                kit.write(path, content)
        except PermissionError:  # Windows, while Excel holds it
            self.locked.append(path)
        else:
            self._written[name] = [digest(content), source]

    def remove(self, name: str) -> None:
        with contextlib.suppress(PermissionError):  # it is tried again on the next run
            self._keep_if_edited(name)
            (self.path / name).unlink(missing_ok=True)
            self._written.pop(name, None)

    def close(self) -> None:
        """Once the record has been saved."""
        self._journal.unlink(missing_ok=True)

    def spare_name(self, path: Path) -> Path:
        names = (path.with_name(f"{path.stem}.edited-{n}{path.suffix}") for n in itertools.count(1))
        return next(name for name in names if not name.exists())

    def _is_ours(self, name: str) -> bool:
        if not (path := self.path / name).exists():
            return False
        now = digest(path.read_bytes())
        if f"{now} {name}" in self._begun:
            self._written[name][0] = now
        return now in self._written.get(name, [])[:1]

    def _keep_if_edited(self, name: str) -> None:
        path = self.path / name
        if not path.exists() or self._is_ours(name):
            return
        kept = path.rename(self.spare_name(path))
        if name in self._written:
            zh, en = (
                f"{path.name} 被手动改过，已保留为 {kept}。",
                f"{path.name} was edited by hand; it is kept as {kept}. ",
            )
        else:
            zh, en = (
                f"{path.name} 可能被手动改过，已保留为 {kept}。",
                f"{path.name} may hold edits; it is kept as {kept}. ",
            )
        print(printable(tr(f"{zh}要改分数，请填 adjustments.xlsx。", f"{en}To change a mark, use adjustments.xlsx.")))
