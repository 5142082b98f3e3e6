"""Running one notebook's solution, to find how each of its tests can be run and which cannot count."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from autograder.explaining import crashes
from autograder.language import tr
from autograder.notebooks.authoring import files, libraries, trust, versions
from autograder.notebooks.authoring.inside import Meddling
from autograder.notebooks.carrying import CarryingRun
from autograder.notebooks.code import Step, steps_of
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.placing import Plan, solution_plan
from autograder.notebooks.run import Run, Setting, Verdict
from autograder.reading.names import names

_LEAST_SECONDS = 10
_SLOWER = 10  # how many times slower than the solution an answer may be


class _Traced(Run):
    traced = True

    def __init__(self, setting: Setting, notebook: Notebook) -> None:
        super().__init__(setting, notebook, solution_plan(notebook))
        self.read: dict[Step | int, set[str]] = {}
        self.written: set[str] = set()
        self.seconds: dict[object, float] = defaultdict(float)  # by cell

    def _step(self, step: Step | int, seconds: float) -> None:
        started = time.monotonic()
        super()._step(step, seconds)
        if step not in self.stops:
            self.seconds[step.cell if isinstance(step, Step) else step] += time.monotonic() - started
        used = self._worker.call("files")
        self.read[step], self.written = set(used["read"]), set(used["written"])

    @property
    def limit(self) -> float:
        """In round numbers, so that building again seldom changes it."""
        slowest = max(self.seconds.values(), default=0)
        return _LEAST_SECONDS * (1 + math.floor(_SLOWER * slowest / _LEAST_SECONDS + 0.5))


class Trials:
    def __init__(self, setting: Setting, notebook: Notebook) -> None:
        """The setting has every file of the folder."""
        self.setting, self.notebook = setting, notebook
        self.left_out: dict[int, str] = {}  # each test that the solution fails, and how
        self.unsound: list[int] = []  # see versions.without_hidden
        self.absent: list[str] = []  # packages that it imports, though no test needs them

    def in_one_process(self, use: files.Use) -> None:
        """As in Jupyter, which shows what the solution passes at all. What it does with the files is added to `use`."""
        notebook = self.notebook
        notebook.libraries = libraries.installed(self.setting, notebook)
        for cell in notebook.tests.values():
            cell.test.inside = True
        run = _Traced(self.setting, notebook).complete()
        self.absent = libraries.absent(run)
        self._leave_out(run)
        notebook.seconds = run.limit
        visible = run
        if any(cell.test.hidden for cell in notebook.tests.values()):
            visible = _Traced(self.setting, versions.without_hidden(notebook)).complete()
        use.read |= _union(run.read.values())
        use.read_visibly |= _union(visible.read.values())
        use.written |= run.written
        tests = [cell.source for cell in notebook.tests.values()]
        modules = {name for name in self.setting.course if name.endswith(".py")}
        by_tests = _union(run.read[number] for number in notebook.tests) | files.named(self.setting.course, tests)
        notebook.for_tests = sorted((by_tests | modules) - use.outputs)

    def apart(self, handed: set[str], outputs: set[str]) -> None:
        """Move each test that can be moved out of the worker. `outputs` are files that an earlier run left behind."""
        notebook = self.notebook
        inputs = {name: path for name, path in self.setting.course.items() if name not in outputs}
        self.setting = replace(self.setting, handed=inputs, course=inputs)
        meddling = Meddling(notebook)
        for cell in notebook.tests.values():
            cell.test.inside = meddling.is_in(cell)
        while True:
            trust.settle_names(notebook)
            run = _Traced(self.setting, notebook).complete()
            if not (moved := self._to_move_inside(run)):
                break
            for number in moved:
                notebook.cells[number].test.inside = True
        notebook.seconds = max(notebook.seconds, run.limit)
        for number, cell in notebook.tests.items():
            named = files.named(inputs, [cell.source]) if cell.test.inside else set()
            cell.test.lent = sorted((run.read[number] | named) - handed) if cell.test.hidden else []
        self.setting = replace(self.setting, handed={name: inputs[name] for name in handed if name in inputs})

    def as_marked(self) -> None:
        """With only the files that students get; then without the hidden tests; then with no answer."""
        notebook = self.notebook
        self._leave_out(Run(self.setting, notebook, solution_plan(notebook)).complete())
        if any(cell.test.hidden for cell in notebook.tests.values()):
            visible = Run(self.setting, versions.without_hidden(notebook), solution_plan(notebook)).complete()
            self.unsound = [number for number, verdict in visible.verdicts.items() if not verdict.passed]
        if sum(bool(question.tests) for question in notebook.questions) > 1:
            blank = CarryingRun(self.setting, notebook, blank_plan(notebook), notebook.tests, {}).complete()
            for number, verdict in blank.verdicts.items():
                notebook.cells[number].test.carries = not (verdict.passed or verdict.partial)
        self._drop_tasks()

    def _drop_tasks(self) -> None:
        """A test that is left out still runs, for what it assigns, but belongs to no task."""
        notebook = self.notebook
        lost = {notebook.cells[number].task for number in self.left_out}
        for number in self.left_out:
            notebook.cells[number].task = ""
        kept = {cell.task for cell in notebook.cells}
        notebook.tasks = {id: score for id, score in notebook.tasks.items() if id in kept or id not in lost}

    def _leave_out(self, run: Run) -> None:
        for number, verdict in run.verdicts.items():
            if not verdict.passed:
                self.left_out.setdefault(number, f"{self.notebook.cells[number].task}: {_how(run, verdict)}")
            if verdict.stopped:
                self.notebook.cells[number].source = ""

    def _to_move_inside(self, run: Run) -> list[int]:
        """Those that the solution fails outside, or passes blindly. One that fails inside too needs an earlier test."""
        tests = self.notebook.tests
        failed = [n for n, verdict in run.verdicts.items() if not verdict.passed and n not in self.left_out]
        if not failed:
            return [n for n, verdict in run.verdicts.items() if verdict.blind and not tests[n].test.inside]
        if tests[failed[0]].test.inside:
            return [number for number in tests if number < failed[0] and not tests[number].test.inside][-1:]
        lacks_a_name = {number for number in failed if (error := run.verdicts[number].error) and error.name}
        return [failed[0], *(number for number in failed if number not in lacks_a_name)]


def blank_plan(notebook: Notebook) -> Plan:
    plan: Plan = []
    for number, cell in enumerate(notebook.cells):
        if cell.kind is not Kind.TEXT:
            plan += [number] if cell.kind is Kind.TEST else steps_of(cell.released or "")
    return plan


def _how(run: Run, verdict: Verdict) -> str:
    lacked = verdict.error.name if verdict.error else ""
    for step, error in run.errors.items():
        if lacked in names(step.statement).binds:
            return f"{step.statement.code[:60]} → {crashes.summary(error)}"
    if verdict.stopped:
        return crashes.stopped(verdict.stopped, 300)[0]
    if verdict.displayed is not None:
        return tr(f"它显示的是 {verdict.displayed}", f"it displays {verdict.displayed}")
    if not verdict.error:
        return tr("它向 stderr 写了东西：", "it writes to stderr: ") + " ".join(verdict.got)
    return " ".join([crashes.summary(verdict.error), *verdict.got])


def _union(sets: Iterable[set[str]]) -> set[str]:
    return {name for each in sets for name in each}
