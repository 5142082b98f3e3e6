"""The libraries that a homework needs, and what to say when this machine lacks one."""

import functools
import importlib.util
from collections.abc import Iterable

from autograder.declaring.homework import Homework
from autograder.kit import ROOT, install_command
from autograder.language import tr
from autograder.running.runner import LibraryMissing, Unavailable

DISTRIBUTIONS = {  # what is installed under another name than it is imported by
    "sklearn": "scikit-learn", "PIL": "pillow", "cv2": "opencv-python", "skimage": "scikit-image", "nose": "pynose",
    "yaml": "pyyaml", "bs4": "beautifulsoup4", "dateutil": "python-dateutil", "IPython": "ipython",
}  # fmt: skip


def of_a_class(homework: Homework) -> set[str]:
    """What is worth loading once, when many files will be graded."""
    lesson = {module for names in homework.skeleton.program.names.values() for module in names.imports}
    return {*homework.libraries, *homework.warm, *lesson, *["keras"] * ("tensorflow" in lesson)}


def for_a_file(homework: Homework, imports: Iterable[str]) -> set[str]:
    """Of those, the ones to load before a file with these imports. A student's word alone loads nothing unconfined."""
    stand_ins = {name for task in homework.tasks.values() for name in task.stand_in_libraries}
    wanted = {name.partition(".")[0] for name in [*imports, *homework.libraries, *stand_ins]}
    return {name for name in of_a_class(homework) if name.partition(".")[0] in wanted}


@functools.cache
def absent(homework: Homework) -> LibraryMissing | None:
    names = [package for package in _packages(homework.libraries) if not importlib.util.find_spec(package)]
    listed = ", ".join(names)
    return LibraryMissing(tr(f"没有安装 {listed}", f"{listed} is not installed"), names) if names else None


def not_checked(problem: Unavailable) -> str:
    message = tr(f"无法检查：{str(problem)[:300]}。", f"cannot be checked: {str(problem)[:300]}.")
    if not isinstance(problem, LibraryMissing):
        return message
    names = [DISTRIBUTIONS.get(package, package) for package in _packages(problem.libraries)]
    command = install_command(ROOT, " ".join(names) or "numpy")
    return message + tr(f"请运行：{command}", f" Run: {command}")


def _packages(libraries: Iterable[str]) -> list[str]:
    return sorted({library.partition(".")[0] for library in libraries} - {"numpy", "autograder"})
