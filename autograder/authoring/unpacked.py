"""The handout as a student has it: unpacked somewhere else, with only its own libraries, and the answers filled in.

Running the lesson and the grader there shows whatever was left behind, be it data, a module or a library.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder import kit, language
from autograder.authoring import handout, requirements
from autograder.authoring.solution import Solution
from autograder.declaring.course import Course
from autograder.judging.report import Status
from autograder.language import tr
from autograder.running.environment import COURSE, REHEARSAL

_SECONDS_FOR_THE_LESSON = 120  # one that runs for so long has found what it needs
# Python imports a module of this name as it starts, in the lesson, the grader and the workers alike.
_SITECUSTOMIZE = """\
import os
import sys
from importlib.machinery import PathFinder


class StudentsFinder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in {hidden!a}:
            path = [folder for folder in sys.path if os.path.abspath(folder).startswith({handout!a})]
        return super().find_spec(name, path, target)


sys.meta_path[sys.meta_path.index(PathFinder)] = StudentsFinder
"""


def failures(course: Course, solution: Solution) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="buquan-", ignore_cleanup_errors=True) as temporary:
        unpacked = _Unpacked(course, solution, Path(temporary).resolve())
        problems = [*unpacked.lesson_problems(), *unpacked.grading_problems()]
    for problem in problems:
        where = tr("在解压到别处、填好答案的作业包里，", "in the handout, unpacked elsewhere and filled in, ")
        yield str(solution.homework.error(None, where + problem, where + problem))


class _Unpacked:
    def __init__(self, course: Course, solution: Solution, temporary: Path) -> None:
        self._solution, self._folder, self._site = solution, temporary / "handout", temporary / "site"
        for name, content in handout.contents(course, [solution.homework]).items():
            kit.write(self._folder / name, content)
        self._lesson = self._folder / "assignment" / f"{solution.homework.name}.py"
        kit.write(self._lesson, solution.text)
        hidden = {
            "autograder",
            *requirements.not_installed_with(requirements.for_students(course, [solution.homework])),
        }
        kit.write(self._site / "sitecustomize.py", _SITECUSTOMIZE.format(hidden=hidden, handout=str(self._folder)))

    def lesson_problems(self) -> list[str]:
        """A script may be meant to be run from either folder. A notebook runs in its own, and has `display`."""
        if self._solution.cells:
            folders = [self._lesson.parent]
            command = ["-c", f"__import__('runpy').run_path({self._lesson.name!a}, {{'display': print}}, '__main__')"]
        else:
            folders, command = [self._folder, self._lesson.parent], [str(self._lesson)]
        errors = []
        for folder in folders:
            try:
                done = self._python(command, folder, _SECONDS_FOR_THE_LESSON, is_the_lesson=True)
            except subprocess.TimeoutExpired:
                return []
            errors.append(self._last_words(done))
            if done.returncode == 0 or errors[-1].startswith("EOFError"):  # a student has a keyboard
                return []
        return [tr("课文不能运行：", "the lesson does not run: ") + errors[0] + _advice(errors[0])]

    def grading_problems(self) -> list[str]:
        options = ["--json", "--html", "report.html", "--lang", language.current]
        done = self._python(["grade.py", str(self._lesson), *options], self._folder, None)
        try:
            (homework,) = json.loads(done.stdout)["homeworks"]
        except ValueError:
            return [tr("grade.py 不能运行：", "grade.py does not run: ") + self._last_words(done)]
        lost = [task for task in homework["tasks"] if task["status"] not in (Status.PASSED, Status.WAITING)]
        whys = {task["id"]: " ".join(task["message"].split()) for task in lost}
        return [tr(f"{id} 没有通过：", f"{id} does not pass: ") + why + _advice(why) for id, why in whys.items()]

    def _python(
        self, arguments: list[str], folder: Path, seconds: float | None, is_the_lesson: bool = False
    ) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if name != COURSE}
        environment |= {"PYTHONPATH": str(self._site), "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
        if is_the_lesson:
            environment[REHEARSAL] = json.dumps(self._solution.homework.rehearsal)
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )

    def _last_words(self, done: subprocess.CompletedProcess[str]) -> str:
        return done.stderr.strip().rpartition("\n")[2].replace(f"{self._folder}{os.sep}", "")[:300]


def _advice(error: str) -> str:
    if "No module named 'autograder'" in error:
        return tr(
            "。学生没有安装 buquan：请在课文开头把作业包的文件夹加入 sys.path",
            ". Students have not installed buquan: begin the lesson by adding the handout's folder to sys.path",
        )
    if "ModuleNotFoundError" in error or "ImportError" in error:
        return tr("。请在 Homework(requires=[…]) 里写上这个库", ". Name its package in Homework(requires=[…])")
    if "FileNotFoundError" in error:
        return tr(
            "。只有 data/ 里、并且课文或答案写出了名字的文件才会发给学生",
            ". A file is handed out only if it is in data/, and the lesson or an answer spells out its name",
        )
    return ""
