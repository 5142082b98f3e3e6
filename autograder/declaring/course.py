"""A course: a folder with [tool.buquan] in its pyproject.toml, and the homeworks in it."""

import functools
import tomllib
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from autograder import kit
from autograder.language import UserError

if TYPE_CHECKING:
    from autograder.declaring.homework import Homework
    from autograder.notebooks.homework import NotebookHomework


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.project = _project(root)
        self.data, self.solution, self.assignment = (root / name for name in ("data", "solution", "assignment"))
        self.checks_path = PurePath(str(self.project.get("tool", {}).get("buquan", {}).get("homeworks", "homeworks")))
        self.checks = (kit.PACKAGE.parent if root == kit.BUNDLED else root) / self.checks_path

    @classmethod
    def above(cls, folder: Path) -> "Course":
        """The nearest course that holds `folder`, or else the package's own."""
        folder = folder.resolve()
        return cls(next(filter(is_course, [folder, *folder.parents]), kit.ROOT))

    @functools.cached_property
    def homeworks(self) -> dict[str, "Homework"]:
        """Of both kinds."""
        found = [*self.with_checks, *self.of_notebooks]
        return {homework.name: homework for homework in sorted(found, key=lambda h: (h.week, h.name))}

    @functools.cached_property
    def with_checks(self) -> list["Homework"]:
        """The homeworks that a checks.py declares."""
        from autograder.declaring.homework import load

        found = [load(checks.parent, self.data) for checks in self.checks.glob("*/checks.py")]
        return sorted(found, key=lambda homework: (homework.week, homework.name))

    @functools.cached_property
    def of_notebooks(self) -> list["NotebookHomework"]:
        """The homeworks that were built from notebooks with tests of their own."""
        built = sorted(self.checks.glob("*/notebooks.json"))
        if not (built := [path for path in built if not path.with_name("checks.py").exists()]):
            return []
        from autograder.notebooks.homework import NotebookHomework

        return list(map(NotebookHomework, built))

    def notebook_folders(self, names: Iterable[str] | None = None) -> list[str]:
        """The folders of solution/ that hold such notebooks, built or not; only those among `names`, if given."""
        folders = {path.parent.name for path in self.solution.glob("[!.]*/[!.]*.ipynb")}
        folders &= set(names or folders)
        return sorted(name for name in folders if not (self.checks / name / "checks.py").exists())

    def select(self, names: Iterable[str] | None) -> list["Homework"]:
        """The named homeworks in the course's order, or all of them."""
        names = list(names or [])
        wanted = set(names or self.homeworks)
        if unbuilt := ", ".join(name for name in self.notebook_folders(names) if name not in self.homeworks):
            raise UserError(
                f"{unbuilt} 还没有生成。请运行 buquan build。", f"Not built yet: {unbuilt}. Run buquan build."
            )
        if unknown := ", ".join(sorted(wanted - self.homeworks.keys())):
            known = ", ".join(self.homeworks)
            raise UserError(
                f"没有叫 {unknown} 的作业。可选：{known}", f"No homework is called {unknown}. Choose from: {known}"
            )
        if not wanted:
            raise UserError(
                f"课程里还没有作业：没有 {self.checks / '<name>' / 'checks.py'}。",
                f"The course has no homework yet: there is no {self.checks / '<name>' / 'checks.py'}.",
            )
        return [homework for name, homework in self.homeworks.items() if name in wanted]

    def by_name(self, file: str) -> "Homework | None":
        """The homework after which a file or a folder is named."""
        stem = PurePath(file).name.lower().partition(".")[0]
        return next((homework for name, homework in self.homeworks.items() if name.lower() == stem), None)


def is_course(folder: Path) -> bool:
    try:
        mentioned = b"buquan" in (folder / "pyproject.toml").read_bytes()  # another project's file may be anything
    except OSError:
        return False
    return mentioned and "buquan" in _project(folder).get("tool", {})


def _project(root: Path) -> dict[str, Any]:
    path = root / "pyproject.toml"
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"无法读取 {path}：{error}", f"{path} cannot be read: {error}") from None
