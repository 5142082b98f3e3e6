"""`pytest autograder --submission PATH`: each task of each homework's checks.py is one test.

pytest loads this in every project that shares the environment. Outside a course it adds nothing, not even its option.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder import language
from autograder.declaring.course import Course, is_course
from autograder.language import UserError

if TYPE_CHECKING:
    from autograder.judging.homework import Judge

_JUDGES = pytest.StashKey[tuple[list["Judge"], list[str]]]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    config = pluginmanager.get_plugin("pytestconfig")
    named = [Path(argument) for argument in (config.invocation_params.args if config else ()) if argument[:1] != "-"]
    if _course(Path.cwd()) or any(path.name in ("autograder", "homeworks") and _course(path) for path in named):
        text = "buquan: the file or folder to check (default: assignment/)"
        parser.addoption("--submission", dest="buquan_submission", metavar="PATH", help=text)


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    course = _course(config.rootpath)
    if course and (names := ", ".join(sorted(path.parent.name for path in course.checks.glob("*/notebooks.json")))):
        language.choose()
        zh = f"跳过 {names}：它的 notebook 自带测试，请用 python grade.py 打分。"
        en = f"Passed over {names}: its notebooks have their own tests, which python grade.py runs."
        terminalreporter.write_line(language.tr(zh, en))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    course = _course(file_path) if file_path.name == "checks.py" else None
    if course and file_path.resolve().parent.parent == course.checks:
        return Checks.from_parent(parent, path=file_path, course=course)
    return None


class Checks(pytest.File):
    def __init__(self, *, course: Course, **options: Any) -> None:
        super().__init__(**options)
        self.course = course

    def collect(self) -> Iterator[pytest.Item]:
        for task in self.course.homeworks[self.path.parent.name].tasks.values():
            if not task.written:
                yield Check.from_parent(self, name=task.id)


class Check(pytest.Item):
    def runtest(self) -> None:
        """Only this task is judged, with those that its verdict depends on."""
        from autograder.reporting.terminal import task_lines

        assert isinstance(self.parent, Checks)
        if _JUDGES not in self.config.stash:
            self.config.stash[_JUDGES] = _judges(self.parent.course, self.config, self.session)
        every, problems = self.config.stash[_JUDGES]
        judges = [judge for judge in every if judge.homework.name == self.path.parent.name]
        if problems and not judges:
            pytest.fail("\n".join(problems), pytrace=False)
        if not judges:
            pytest.skip("the submission does not include this homework")
        for judge in judges:
            task = judge.result(self.name)
            if task.status == "waiting":  # its answer is checked only when it is marked
                pytest.skip(task.message)
            if task.score != task.max_score:
                lines = [f"{task.status}: {judge.program.source.name}", *map(str, task_lines(task))]
                pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Any, None, str]:
        return self.path, None, f"{self.path.parent.name}: {self.name}"


def _course(path: Path) -> Course | None:
    with contextlib.suppress(UserError, OSError):
        path = path.resolve()
        return next(map(Course, filter(is_course, [path, *path.parents])), None)
    return None


def _judges(course: Course, config: pytest.Config, session: pytest.Session) -> tuple[list["Judge"], list[str]]:
    from autograder.judging import targets
    from autograder.running.launcher import open_launcher
    from autograder.running.runner import Runner

    language.choose()
    submission = config.getoption("buquan_submission", None)
    files, problems = targets.find(course, [submission] if submission else [], None)
    launcher = open_launcher(course.root)
    runner = Runner(launcher)
    config.add_cleanup(launcher.close)
    config.add_cleanup(runner.retire)
    selected = {item.path.parent.name for item in session.items if isinstance(item, Check)}
    return targets.judge_each(course, files, None, runner, problems, selected), problems
