"""What students install: only the libraries that their homeworks need, at the course's versions."""

import contextlib
import functools
import importlib.metadata
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from autograder import kit
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.notebooks.homework import NotebookHomework
from autograder.reading.program import Program
from autograder.reading.source import Source, read_source

_FOR_GRADING = ("numpy", "rich", "psutil", "charset-normalizer", "watchfiles", "jinja2")
_FOR_MARKING = ("landlock", "pyseccomp", "xlrd", "openpyxl", "pypinyin", "matplotlib")


def for_students(course: Course, homeworks: Sequence[Homework]) -> list[str]:
    names = {*_FOR_GRADING, *(name for homework in homeworks for name in _libraries(course, homework))}
    return _lines(course, names)


def for_marking(course: Course, homeworks: Sequence[Homework]) -> list[str]:
    """All of the course's, since a right answer may use any."""
    own = [_name(line) for line in [*_declared(course), *for_students(course, homeworks)]]
    return _lines(course, {*own, *_FOR_MARKING} - {"buquan"})


def not_installed_with(lines: Iterable[str]) -> set[str]:
    """The modules on this computer that someone would lack who had installed only these requirements."""
    installed, pending = set[str](), list(lines)
    for line in pending:
        if _name(line) not in installed:
            installed.add(_name(line))
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                needs = importlib.metadata.requires(_name(line)) or []
                pending += [need for need in needs if "extra ==" not in need or "[" in line]
    return {module for module, names in _providers().items() if not installed.intersection(map(_name, names))}


@functools.cache
def _providers() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


def _libraries(course: Course, homework: Homework) -> set[str]:
    """By distribution: what the lesson, its answers and its checks import."""
    if isinstance(homework, NotebookHomework):
        return _distributions(course, homework.libraries, ["cloudpickle"])
    answers = [path for suffix in ("py", "ipynb") for path in course.solution.glob(f"{homework.name}.{suffix}")]
    programs = [Program(read_source(path.name, path.read_bytes())) for path in answers]
    programs += [Program(Source(path.name, path.read_text("utf-8-sig"))) for path in homework.folder.glob("*.py")]
    programs.append(homework.skeleton.program)
    modules = {module for program in programs for names in program.names.values() for module in names.imports}
    modules |= homework.libraries | {"matplotlib"} if homework.pictures else homework.libraries
    return _distributions(course, modules, homework.requires)


def _distributions(course: Course, modules: Iterable[str], more: Iterable[str]) -> set[str]:
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"autograder", "homeworks"}
    listed = {_name(line) for line in [*_declared(course), *_declared(Course(kit.ROOT))]}
    names = {_name(name) for name in more}
    providers = _providers() if {_name(p) for p in packages} - listed else {}
    for package in packages:
        candidates = [_name(name) for name in [*providers.get(package, []), package]]
        names.add(next((name for name in candidates if name in listed), candidates[0]))
    return names


def _lines(course: Course, names: Iterable[str]) -> list[str]:
    """The course's own line for each; or the engine's; or else at least the version that is installed here."""
    lines, declared = [], [_declared(course), _declared(Course(kit.ROOT))]
    for name in sorted(names):
        own, engines = ([line for line in listed if _name(line) == name] for listed in declared)
        lines += own or engines or [_as_installed(name)]
    return lines


def _as_installed(name: str) -> str:
    try:
        return f"{name}>={importlib.metadata.version(name).partition('+')[0]}"
    except importlib.metadata.PackageNotFoundError:
        return name


def _declared(course: Course) -> list[str]:
    return list(course.project.get("project", {}).get("dependencies", []))


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
