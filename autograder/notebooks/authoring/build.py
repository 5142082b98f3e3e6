"""`buquan build`, for one folder of notebooks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder import kit
from autograder.declaring.course import Course
from autograder.language import UserError, printable, tr
from autograder.notebooks.authoring import files, versions
from autograder.notebooks.authoring.folder import Folder, digest
from autograder.notebooks.authoring.trials import Trials
from autograder.notebooks.homework import read_built
from autograder.notebooks.model import Built
from autograder.notebooks.run import Setting
from autograder.running.launcher import can_confine, open_launcher

_MOST_LISTED = 30


def build(course: Course, name: str) -> list[Path]:
    """Returns the files in assignment/ that someone has edited, and which were left as they are."""
    folder = Folder(course, name)
    drafts = folder.drafts()
    with open_launcher(course.root, can_confine()) as launcher:  # as in `mark`, so that what passes here passes there
        setting = Setting(launcher, folder.files, folder.files)
        trials = [Trials(setting, draft.notebook) for draft in drafts]
        use = files.Use()
        for each in trials:
            each.in_one_process(use)
        beside = files.handed_out(folder.files, drafts, use)
        _refuse_marked_files(folder, beside)
        for each in trials:
            each.apart(beside, use.outputs)
            each.as_marked()
    contents = {draft.notebook.file: draft.for_students() for draft in drafts}
    contents |= {file: folder.files[file].read_bytes() for file in sorted(beside)}
    handed = {file: digest(content) for file, content in contents.items()}
    edited = _write_assignment(course.assignment / name, contents, _handed_before(folder))
    public = [versions.for_students(each.notebook, each.unsound, beside) for each in trials]
    kit.write(folder.built_path, Built([each.notebook for each in trials], handed, folder.digest).dumps())
    kit.write(folder.public_path, Built(public, handed).dumps())
    print(printable("\n  ".join(_summary(folder, trials, handed.keys()))))
    return edited


def handout_files(course: Course, name: str) -> dict[str, bytes]:
    """What students get of this homework, by its path in a handout. It is never taken from assignment/."""
    folder = Folder(course, name)
    contents = {file: folder.files[file].read_bytes() for file in folder.current().beside}
    contents |= {draft.notebook.file: draft.for_students() for draft in folder.drafts()}
    public = (course.checks_path / name / folder.public_path.name).as_posix()
    return {public: folder.public_path.read_bytes()} | {f"assignment/{name}/{f}": text for f, text in contents.items()}


def _refuse_marked_files(folder: Folder, beside: set[str]) -> None:
    for file in sorted(beside):
        content = folder.files[file].read_bytes()
        if b"BEGIN SOLUTION" in content or b"BEGIN HIDDEN TESTS" in content:
            shown = f"solution/{folder.name}/{file}"
            raise UserError(
                f"{shown} 会原样发给学生，却标有答案或隐藏的测试。只支持写在 notebook 里的答案。",
                f"{shown} would go to students as it is, but it has a solution or hidden tests marked in it. "
                "These are supported only in notebooks.",
            )


def _handed_before(folder: Folder) -> dict[str, str]:
    try:
        return read_built(folder.public_path).handed
    except UserError:
        return {}


def _write_assignment(target: Path, contents: dict[str, bytes], before: dict[str, str]) -> list[Path]:
    """A file is replaced or removed only if it is still what the last build wrote."""
    edited = []
    for file in sorted(contents.keys() | before.keys()):
        path = target / file
        now = digest(path.read_bytes()) if path.exists() else None
        wanted = digest(contents[file]) if file in contents else None
        if now not in (None, wanted, before.get(file)):
            edited += [path] if wanted != before.get(file) else []
        elif wanted is None:
            path.unlink(missing_ok=True)
        elif now != wanted:
            kit.write(path, contents[file])
    return edited


def _summary(folder: Folder, trials: list[Trials], handed: Iterable[str]) -> Iterator[str]:
    scores = [score for each in trials for score in each.notebook.tasks.values()]
    tested, written = (f"{sum(s.points for s in scores if s.written is kind):g}" for kind in (False, True))
    yield tr(
        f"{folder.name}：测试 {tested} 分，人工批改 {written} 分",
        f"{folder.name}: {tested} points by tests, and {written} by hand",
    )
    yield tr("学生会拿到：", "students get: ") + _listed(handed)
    if withheld := folder.files.keys() - set(handed):
        yield tr("不发给学生：", "students do not get: ") + _listed(sorted(withheld))
    for each in trials:
        yield from _remarks(each)


def _remarks(trials: Trials) -> Iterator[str]:
    notebook = trials.notebook
    for why in trials.left_out.values():
        yield tr("答案通不过这项测试，所以不计分：", "left out of the marks, since the solution fails it: ") + why
    if inside := [cell.task for cell in notebook.tests.values() if cell.task and cell.test.inside]:
        yield tr(
            "这些测试只能和学生的代码在同一个进程里运行，学生可以看到或伪造它们：",
            "these tests work only beside the student's code, which could read or fool them: ",
        ) + _listed(dict.fromkeys(inside))
    if lent := sorted({file for cell in notebook.tests.values() for file in cell.test.lent}):
        yield tr(
            "运行隐藏的测试时，学生的代码可以读到：", "while its hidden test runs, the student's code can read: "
        ) + _listed(lent)
    if trials.absent:
        command = f"python -m pip install {' '.join(trials.absent)}"
        yield tr("有库没有安装，不过测试用不到它：", "a library is missing, though no test needs it: ") + command


def _listed(items: Iterable[str]) -> str:
    items = list(items)
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (tr(f" 等，另有 {more} 个", f", and {more} more") if more > 0 else "")
