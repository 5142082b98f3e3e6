"""`buquan release`: write or update an nbgrader course, without harming anything that is there."""

import hashlib
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from autograder import kit
from autograder.authoring import handout, package, requirements
from autograder.authoring.nbgrader_course import directories
from autograder.authoring.needed import data_files, pictures
from autograder.authoring.private import folder_seed, private_references
from autograder.authoring.solution import Solution, solutions
from autograder.declaring.course import Course
from autograder.language import tr
from autograder.reading.blanks import MARK, STUB
from autograder.running.launcher import open_launcher
from autograder.running.runner import Runner

_SANITIZERS = [
    *(f"nbgrader.preprocessors.{name}" for name in ("ClearOutput", "DeduplicateIds", "OverwriteKernelspec")),
    "autograder.authoring.restore_cells.RestoreCells",
    "nbgrader.preprocessors.CheckCellMetadata",
]
_SETTINGS = f"""\
c.ClearSolutions.code_stub = {{"python": {STUB!r}}}
c.ClearSolutions.text_stub = {MARK!r}
c.Autograde.sanitize_preprocessors = {_SANITIZERS!r}  # a deleted test cell is put back, not scored 0
c.Execute.timeout = 300  # importing TensorFlow on a busy machine can pass the default of 30 seconds
"""


def command(course: Course, folder: Path, hw: list[str] | None, feedback: str) -> int:
    chosen = solutions(course, hw)
    for name in course.notebook_folders(hw):
        zh = f"跳过 {name}：它的 notebook 自带测试，请照旧用 nbgrader 发布，或用 buquan handout。"
        print(
            tr(
                zh,
                f"Passed over {name}: its notebooks have their own tests. Release it with nbgrader, or buquan handout.",
            )
        )
    if not chosen:
        return 0
    from autograder.authoring.notebooks import source_notebook

    layout, private = directories(folder), folder / kit.PRIVATE
    seed, files = folder_seed(course.solution, private), {}
    with open_launcher(course.root) as launcher, Runner(launcher) as runner:
        for solution in chosen:
            homework, source = solution.homework, f"{layout.source_directory}/{solution.homework.name}"
            private_references(solution, runner, private, seed)
            files[f"{source}/{homework.name}.ipynb"] = source_notebook(solution, feedback).encode()
            for path in data_files(homework, solution):
                files[f"{source}/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
            for link, path in pictures(solution).items():
                files[f"{source}/{unquote(link).removeprefix('../')}"] = path.read_bytes()
    handout.warn(course, chosen)
    _write_unless_edited(folder, files)
    wheel = _write_package(course, folder, chosen)
    _configure(folder)
    print(tr(f"学生需要安装：{wheel}", f"Students install: {wheel}"))
    print(tr(f"课程已写入 {folder}。下一步，在那个文件夹里运行：", f"The course is in {folder}. Next, in that folder:"))
    for name in (solution.homework.name for solution in chosen):
        again = " --force" * (folder / layout.release_directory / name).exists()  # or nbgrader skips it
        print(f"  nbgrader generate_assignment {name}{again}\n  nbgrader release_assignment {name}{again}")
    return 0


def _write_package(course: Course, folder: Path, chosen: list[Solution]) -> Path:
    """An earlier week stays as it was released, whatever has been done to the course since."""
    private = folder / kit.PRIVATE
    copy, new = private / "course", [solution.homework for solution in chosen]
    released = [homework for homework in course.with_checks if (private / f"{homework.name}.json").exists()]
    lacking = [homework for homework in released if not (copy / "homeworks" / homework.name).is_dir()]
    for homework in new:
        shutil.rmtree(copy / "homeworks" / homework.name, ignore_errors=True)
    for name, content in package.released_course(course, [*new, *lacking]).items():
        kit.write(copy / name, content)
    paths = [path for path in sorted(copy.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    files = {path.relative_to(copy).as_posix(): path.read_bytes() for path in paths}
    return package.write_wheel(folder / "package", files, requirements.for_students(course, released))


def _write_unless_edited(course: Path, files: dict[str, bytes]) -> None:
    """A file is replaced only if it is still exactly what an earlier release wrote."""
    ledger = course / kit.PRIVATE / "released"
    try:
        written = json.loads(ledger.read_bytes())
    except (OSError, ValueError):  # without it, whatever differs is taken for edited
        written = {}
    for name, content in files.items():
        path = course / name
        if path.exists() and _digest(path.read_bytes()) not in (written.get(name), _digest(content)):
            print(tr(f"保留了修改过的 {path}", f"Edited, and so kept as it is: {path}"))
            continue
        kit.write(path, content)
        written[name] = _digest(content)
    kit.write(ledger, json.dumps(written, indent=1))


def _configure(course: Path) -> None:
    config = course / "nbgrader_config.py"
    if not config.exists():
        id = re.sub(r"[^\w-]", "_", course.resolve().name)
        kit.write(config, f"c = get_config()  # noqa: F821\nc.CourseDirectory.course_id = {id!r}\n{_SETTINGS}")
        return
    active = [line.partition("=")[0].strip() for line in config.read_text("utf-8", "replace").splitlines()]
    if absent := [line for line in _SETTINGS.splitlines() if line.partition(" =")[0] not in active]:
        print(tr(f"没有改动 {config}。建议加上：", f"{config} was left as it is. These settings are worth adding:"))
        print("\n".join(f"  {line}" for line in absent))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
