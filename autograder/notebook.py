"""What a released notebook calls. Under nbgrader a test cell grades the saved file; at the keyboard, the kernel."""

import contextlib
import functools
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from autograder import kit, language, lesson
from autograder.declaring import references
from autograder.declaring.course import Course, is_course
from autograder.declaring.homework import Homework
from autograder.explaining.names import in_a_skipped_cell
from autograder.explaining.scope import Scope
from autograder.judging.homework import Judge
from autograder.judging.private import confirm
from autograder.judging.recognise import load_file
from autograder.judging.report import HomeworkResult, Status, TaskResult, place
from autograder.kernel import Kernel
from autograder.language import UserError, tr
from autograder.reading.program import Program
from autograder.reporting.terminal import task_lines
from autograder.running.launcher import open_launcher
from autograder.running.runner import Runner

_functions: dict[str, Any] = {}  # the last function under each graded name
_not_redefined: set[str] = set()  # the graded names whose cells failed when they were last run


class NotPassed(AssertionError):
    """nbgrader takes any exception for a zero. This one is shown without the grader's frames."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


def start(name: str, lang: str = "zh") -> None:
    """The first cell: inline figures, the notebook's own data, and the %%demo cells that grading skips."""
    language.current, shell = lang, _shell()
    course, homework = _found(name)

    def demo(line: str, cell: str) -> None:
        if not _execution():
            lesson.demonstrate(shell.ex, cell)

    def remember(result: Any) -> None:
        for name in {function.partition(".")[0] for function in homework.graded}:
            held, is_new = shell.user_ns.get(name), shell.user_ns.get(name) is not _functions.get(name)
            if callable(held) and is_new:
                _functions[name] = held
                _not_redefined.discard(name)
            elif not result.success and re.search(rf"^\s*(def|class)\s+{name}\b", result.info.raw_cell, re.MULTILINE):
                _not_redefined.add(name)

    shell.register_magic_function(demo, "cell")
    shell.events.register("post_run_cell", remember)
    if _execution():
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)  # Jupyter's own would end the kernel, and every test with it
    elif any(module.startswith("matplotlib") for module in homework.skeleton.imports):
        shell.run_line_magic("matplotlib", "inline")
    lesson.DATA = _folder() / "data" if (_folder() / "data").is_dir() else course.data


def check(name: str, id: str, lang: str, private_cases: bool = True) -> None:
    """Pass quietly or raise. It writes nothing to stderr and returns nothing: nbgrader reads a score into both.

    Private cases are run only by `nbgrader autograde`.
    """
    language.current = lang
    try:
        if _execution():
            whole = _saved_result(name, private_cases and _execution() == "autograde")
            result, notes = next(task for task in whole.tasks if task.id == id), _other_name(name, _running_file(name))
        else:
            result, notes = _held_result(_found(name)[1], id), _saved_faults(name, id)
            notes += _other_name(name, _open_file(name))
    except UserError as problem:
        raise NotPassed(problem) from None
    text = "\n".join(["\n    ".join(map(str, task_lines(result))), *notes])
    is_checked_later = result.status is Status.WAITING and _execution() != "autograde"
    if not (result.status is Status.PASSED or is_checked_later):
        raise NotPassed(text)
    print(text)


@functools.cache
def _saved_result(name: str, private: bool) -> HomeworkResult:
    """All tasks at once, since nothing that a worker says after it has seen a private case may be quoted."""
    course, homework = _found(name)
    with open_launcher(course.root) as launcher, Runner(launcher) as runner:
        judge = Judge.of(homework, _read(_running_file(name)), runner)
        result = judge.grade()
        if private:
            confirm(judge, result, _private_references)
    return result


def _held_result(homework: Homework, id: str) -> TaskResult:
    kernel, task = Kernel(_shell(), homework, _functions), homework.tasks[id]
    tested = {function.partition(".")[0] for function in ([task.function] if task.function else homework.graded)}
    if stale := sorted(tested & _not_redefined):
        raise UserError(
            f"{stale[0]} 所在的单元格上一次运行时出错了，所以内核里还不是现在写的这一版。请先改好那一格，再运行它。",
            f"The last run of the cell that defines {stale[0]} failed, so the kernel does not hold what is written "
            "there now. Mend that cell, and run it again.",
        )
    judge = Judge.of(homework, kernel.program, kernel)
    result, error = judge.result(id), judge.verdict(id).outcome.error
    wanted = [task.function] if task.function else [homework.tasks[other].function for other in task.needs]
    given = {name for found in homework.skeleton.program.names.values() for name in found.declares}
    wanted += [error.name] if error and error.name in given else []
    absent = [name for function in wanted if (name := function.partition(".")[0]) not in kernel.names]
    if absent and judge.verdict(id).failed:
        raise UserError(
            f"内核里还没有 {absent[0]}。请先运行上面的单元格（Run → Run All Above）；"
            "哪一格报错，就先改好它。函数名不能改。",
            f"The kernel has no {absent[0]} yet. Run the cells above (Run → Run All Above), and mend any that shows "
            "an error. The functions' names must stay as they are.",
        )
    return result


def _saved_faults(name: str, id: str) -> list[str]:
    """What the kernel cannot show of the file that is handed in: a cell that does not compile, or that is skipped."""
    try:
        program = _read(_open_file(name))
    except UserError:
        return []
    homework = _found(name)[1]
    function = homework.tasks[id].function
    for statement in program.statements:
        if statement.error and (not function or statement.defines == function):
            where = place(*program.source.locate(statement.error.lineno or statement.line))
            return [
                tr(
                    f"注意：上次保存的文件里，{where}有语法错误，交上去会丢这一题的分。请改正或删除它，再保存。",
                    f"Note: as last saved, {where} does not compile, which would cost this task. "
                    "Mend or delete it, and save.",
                )
            ]
    scope = Scope.of(program, homework.skeleton, function)
    skipped = [in_a_skipped_cell(scope, read) for read in dict.fromkeys(scope.unassigned)] if scope else []
    return [tr("注意：", "Note: ") + str(found.hint).replace("`", "") for found in skipped if found]


def _open_file(name: str) -> Path:
    """The notebook at the keyboard, as Jupyter or VS Code names it. Jupyter's name does not follow a renaming."""
    named = _shell().user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME") or ""
    candidates = [_folder() / Path(named).name, _folder() / f"{name}.ipynb"]
    present = list(_folder().glob("*.ipynb"))
    return next(filter(Path.is_file, candidates), present[0] if len(present) == 1 else candidates[1])


def _other_name(name: str, path: Path) -> list[str]:
    if path.name == f"{name}.ipynb":
        return []
    return [
        tr(
            f"注意：这个文件叫 {path.name}，而 nbgrader 只给 {name}.ipynb 打分。提交之前，请把它改成那个名字。",
            f"Note: this file is called {path.name}, but nbgrader grades only {name}.ipynb. "
            "Give it that name before you hand it in.",
        )
    ]


def _running_file(name: str) -> Path:
    """nbgrader does not say which file it runs. It is the one whose cells are those that have been run so far."""
    usual = _folder() / f"{name}.ipynb"
    if _execution() == "autograde" and usual.is_file():
        return usual
    run = [cell.strip() for cell in _shell().history_manager.input_hist_raw if cell.strip()]
    fitting = [path for path in sorted(_folder().glob("*.ipynb")) if _code(path)[: len(run)] == run]
    if len(fitting) > 1:  # copies that differ further down: the command may name one
        import psutil

        named = {Path(argument).name for parent in psutil.Process().parents()[:2] for argument in parent.cmdline()}
        fitting = [path for path in fitting if path.name in named] or fitting
    if len({tuple(_code(path)) for path in fitting}) > 1:
        listed = ", ".join(path.name for path in fitting)
        raise UserError(
            f"看不出正在检查的是哪个文件（{listed}）。请把副本移到别的文件夹。",
            f"It cannot be told which file is being checked ({listed}). Move the copies to another folder.",
        )
    return next(iter(fitting), usual)


def _code(path: Path) -> list[str]:
    try:
        cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
        return [source for cell in cells if (source := "".join(cell["source"]).strip())]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _read(path: Path) -> Program:
    return load_file(path, path.name)


@functools.cache
def _found(name: str) -> tuple[Course, Homework]:
    """In the instructor's nbgrader course, as it was released; for a student, in the package."""
    released = [folder / kit.PRIVATE / "course" for folder in _folder().parents]
    for course in [*map(Course, filter(is_course, released)), Course(kit.ROOT), Course.above(_folder())]:
        if (course.checks / name / "checks.py").is_file():
            return course, course.homeworks[name]
    raise NotPassed(
        tr(
            f"已安装的 buquan 里没有 {name}。请安装老师这一周提供的版本，再重启内核。",
            f"The installed buquan lacks {name}. Install the one that your instructor gave this week, "
            "and restart the kernel.",
        )
    )


def _private_references(homework: Homework) -> references.References:
    name = homework.name
    for folder in _folder().parents:
        with contextlib.suppress(OSError, ValueError):
            return references.loads((folder / kit.PRIVATE / f"{name}.json").read_text("utf-8"))
    raise UserError(
        f"这不是学生的错：课程文件夹里缺少 {kit.PRIVATE}/{name}.json。请老师运行 buquan release 后重新打分。",
        f"Not the student's fault: the course lacks {kit.PRIVATE}/{name}.json. Run buquan release, then regrade.",
    )


def _execution() -> str:
    """What nbgrader is doing, if it is what runs the notebook."""
    return os.environ.get("NBGRADER_EXECUTION", "")


def _folder() -> Path:
    """The notebook's own, wherever its cells have gone since."""
    return Path(_shell().starting_dir).resolve()


def _shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()
