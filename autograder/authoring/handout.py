"""`buquan handout`: the students' kit. It is put together from an allow-list, and never from assignment/."""

import contextlib
import io
import json
import posixpath
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from autograder import kit
from autograder.authoring import requirements
from autograder.authoring.leaks import leaks
from autograder.authoring.needed import data_files, missing_pictures, pictures
from autograder.authoring.solution import Solution, solutions
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.language import UserError, printable, tr
from autograder.notebooks.authoring.build import handout_files

_STUDENTS_STAGES = ("reading", "running", "declaring", "explaining", "judging", "reporting", "notebooks/sandbox")
_STAFF_STAGES = ("authoring", "marking", "notebooks/authoring")
_GENERATED = ("reference.json", "skeleton.txt", "skeleton.json")
_STUDENTS_OWN = ("assignment/", "data/", "README.md")  # once they are there
_PYPROJECT = """\
[project]
name = "buquan-homework"
version = "0"
requires-python = ">=3.11,<3.15"  # those for which the libraries have wheels
dependencies = {dependencies}

[tool.buquan]
homeworks = "{homeworks}"

[tool.uv]
package = false
compile-bytecode = true
override-dependencies = {overrides}

[tool.pytest.ini_options]
pythonpath = ["."]
addopts = "-p autograder.pytest_plugin"
"""


def command(course: Course, path: Path, hw: list[str] | None) -> int:
    chosen = course.select(hw)
    if course.solution.is_dir():
        _check(course, solutions(course, hw))
    if path.suffix.lower() == ".zip":
        write_zip(path, {f"{path.stem}/{name}": content for name, content in contents(course, chosen).items()})
    else:
        _write_folder(course, path, chosen)
    names = ", ".join(homework.name for homework in chosen)
    print(tr(f"作业包已写入 {path}：{names}", f"The handout is in {path}: {names}"))
    return 0


def contents(course: Course, chosen: Sequence[Homework]) -> dict[str, bytes]:
    needed = requirements.for_students(course, chosen)
    return (
        engine_files()
        | course_files(course, chosen)
        | {
            "grade.py": (kit.ROOT / "grade.py").read_bytes(),
            "README.md": _guide(chosen, needed),
            "requirements.txt": "".join(f"{line}\n" for line in needed).encode(),
            "pyproject.toml": pyproject(course.checks_path.as_posix(), needed),
        }
    )


def _guide(chosen: Sequence[Homework], needed: list[str]) -> bytes:
    """The student's guide in both languages, with this handout's names, and nothing of a library that it lacks."""
    text = "\n---\n\n".join((kit.ROOT / "docs" / name).read_text("utf-8") for name in ("student.zh.md", "student.md"))
    wanted = any(line.startswith("tensorflow") for line in needed)
    lines = [line for line in text.split("\n") if wanted or "TensorFlow" not in line]
    return "\n".join(lines).replace("logistic_regression", chosen[0].name).encode()


def pyproject(homeworks: str, needed: list[str]) -> bytes:
    overrides = Course(kit.ROOT).project.get("tool", {}).get("uv", {}).get("override-dependencies", [])
    listed = json.dumps(needed, indent=4)
    return _PYPROJECT.format(dependencies=listed, homeworks=homeworks, overrides=json.dumps(overrides)).encode()


def course_files(course: Course, chosen: Sequence[Homework]) -> dict[str, bytes]:
    """What students get of the course itself, by its path in a handout."""
    notebooks = [handout_files(course, homework.name) for homework in chosen if homework in course.of_notebooks]
    chosen = [homework for homework in chosen if homework in course.with_checks]
    checks = list(course.checks.glob("*.py"))  # shared by its homeworks
    for homework in chosen:
        checks += [*homework.folder.glob("*.py"), *(homework.folder / name for name in _GENERATED)]
    lessons = [_lesson_files(course, homework) for homework in chosen]
    return {
        (course.checks_path / p.relative_to(course.checks)).as_posix(): p.read_bytes() for p in checks if p.exists()
    } | {name: content for files in [*lessons, *notebooks] for name, content in files.items()}


def engine_files(staff: bool = False) -> dict[str, bytes]:
    """With none of the package's own homeworks."""
    stages = [*_STUDENTS_STAGES, *(_STAFF_STAGES if staff else ())]
    patterns = ["*.py", "homeworks/*.py", "notebooks/*.py", "reporting/templates/*.html"]
    patterns += [f"{stage}/**/*.py" for stage in stages]
    paths = sorted(path for pattern in patterns for path in kit.PACKAGE.glob(pattern))
    return {path.relative_to(kit.PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def _lesson_files(course: Course, homework: Homework) -> dict[str, bytes]:
    """The lesson, with its data and its pictures. An installed kit has no solutions, and goes by the skeleton."""
    solution = solutions(course, [homework.name])[0] if course.solution.is_dir() else None
    name, text = homework.handed
    data = {path.relative_to(course.root).as_posix(): path.read_bytes() for path in data_files(homework, solution)}
    files = {f"assignment/{name}": text.encode()} | data
    if solution and solution.cells and re.search(r"""["'](\./)?data["'/]""", solution.text):
        files |= {f"assignment/{path}": content for path, content in data.items()}  # a notebook runs in its own folder
    for link, path in pictures(solution).items() if solution else ():
        files[posixpath.normpath(f"assignment/{unquote(link)}")] = path.read_bytes()
    return files


def warn(course: Course, chosen: Sequence[Solution]) -> None:
    """Of leaks and lost pictures, on which `verify` fails. A likeness may be meant, as in a formula stated as code."""
    files = course_files(course, [solution.homework for solution in chosen])
    for solution in chosen:
        for message in [*leaks(solution, files), *missing_pictures(solution)]:
            print(printable(tr("注意：", "Warning: ") + message))


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    """The same files always give the same bytes. A different zip of that name may be someone's work, and stays."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    if path.exists() and path.read_bytes() != packed.getvalue():
        raise UserError(
            f"{path} 已存在。请删除它，或换一个名字。", f"{path} already exists. Delete it, or choose another name."
        )
    kit.write(path, packed.getvalue())


def _check(course: Course, chosen: Sequence[Solution]) -> None:
    from autograder.authoring.build import refuse_stale
    from autograder.running.launcher import open_launcher
    from autograder.running.runner import LibraryMissing, Runner

    with open_launcher(course.root) as launcher, Runner(launcher) as runner:
        for solution in chosen:
            with contextlib.suppress(LibraryMissing):  # one can hand out what one's own computer cannot run
                refuse_stale(solution, runner)
    warn(course, chosen)


def _write_folder(course: Course, folder: Path, chosen: list[Homework]) -> None:
    taken = any((folder / name).exists() for name in ("autograder", "requirements.txt", "pyproject.toml"))
    if (taken and not (folder / "grade.py").exists()) or (folder / "solution").exists():
        raise UserError(
            f"{folder} 里有答案或别的项目。请选一个新文件夹。",
            f"{folder} holds the solution or another project. Choose a new folder.",
        )
    earlier = [h for name, h in course.homeworks.items() if (folder / course.checks_path / name).is_dir()]
    for name, content in contents(course, course.select(homework.name for homework in chosen + earlier)).items():
        path = folder / name
        if not (name.startswith(_STUDENTS_OWN) and path.exists()):
            kit.write(path, content)
        elif path.read_bytes() != content:
            print(tr(f"保留了已有的 {path}", f"Kept as it is: {path}"))
