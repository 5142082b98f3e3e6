"""One run of a plan: its statements in a worker, and its tests in a tester."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.notebooks.code import CodeCell, Step, python, statements
from autograder.notebooks.model import Cell, Notebook, Question
from autograder.notebooks.placing import Plan
from autograder.notebooks.process import Files, Process
from autograder.notebooks.sandbox import start
from autograder.running import messages, scratch
from autograder.running.launcher import Launcher, forks
from autograder.running.messages import Become, Raised
from autograder.running.remote import Stopped
from autograder.running.runner import Unavailable

# How often a step is tried before a death is put down to it. A silent one may be a kill from outside.
_TRIES = {"ended": 2, "vanished": 6}
_MOST_STOPS = 30  # after so many, nothing more of the file is run
_HURRIED = 5  # once something in a question has run out of time, the rest of it gets a fifth as much


@dataclass(frozen=True)
class Setting:
    """Where a run takes place."""

    launcher: Launcher
    handed: Files  # the worker's files
    course: Files  # all of the homework's, from which the tester's are taken
    cancel: threading.Event | None = None


@dataclass
class Verdict:
    passed: bool
    partial: float = 0
    statement: str = ""  # of the test: the one that failed
    got: list[str] = field(default_factory=list)  # the values that it checked
    displayed: str | None = None
    error: Raised | None = None
    handle: bool = False  # the test met an object that could not be copied
    blind: bool = False  # it compared two such objects, so that `a != b` passed whatever they were
    stopped: str | None = None  # "ended", or the name of a limit

    @classmethod
    def read(cls, reply: dict[str, Any], most: float) -> Self:
        """A test that ran in the worker may have had its verdict written by the student's code."""
        return cls(
            passed=reply.get("passed") is True,
            partial=min(max(0, float(reply.get("partial", 0))), most),
            statement=str(reply.get("statement", ""))[:1000],
            got=[str(value)[:400] for value in reply.get("got", [])[:4]],
            displayed=str(reply["displayed"])[:400] if "displayed" in reply else None,
            error=messages.raised(reply["error"]) if "error" in reply else None,
            handle=bool(reply.get("handle")),
            blind=bool(reply.get("blind")),
        )


class Run:
    """After `complete`, it has a verdict on each test, and the error of each statement that failed."""

    traced = False

    def __init__(self, setting: Setting, notebook: Notebook, plan: Plan, stops: dict[Step | int, str] | None = None):
        """`stops` are the steps that are known to pass a limit or to end the worker. They are not run again."""
        self.setting, self.notebook = setting, notebook
        self.questions = _by_question(notebook, plan)
        self.stops = dict(stops or {})
        self.verdicts: dict[int, Verdict] = {}
        self.errors: dict[Step, Raised] = {}
        self._current: Step | int | None = None

    def complete(self) -> Self:
        """When a step has to be stopped from outside, it all starts again in new processes, without that step."""
        deaths = Counter[Step | int | None]()
        while True:
            self.verdicts, self.errors = {}, {}
            try:
                with self._processes():
                    for question, plan in self.questions:
                        self._question(question, plan)
                return self
            except Stopped as stop:
                reason = stop.args[0]
            deaths[self._current] += 1
            if self._current is not None and deaths[self._current] >= _TRIES.get(reason, 1):
                self.stops[self._current] = "ended" if reason == "vanished" else reason

    @contextlib.contextmanager
    def _processes(self) -> Iterator[None]:
        setting, notebook = self.setting, self.notebook
        cancel = setting.cancel or setting.launcher.closing
        self._cell: CodeCell | None = None
        with contextlib.ExitStack() as opened:
            role = Become(start.worker, (self.traced,))
            self._worker = Process.open(setting.launcher, notebook.libraries, setting.handed, role, cancel)
            opened.callback(self._worker.end)
            files = {name: setting.course[name] for name in notebook.for_tests if name in setting.course}
            role = Become(start.tester, (notebook.libraries,))
            self._tester = Process.open(setting.launcher, notebook.libraries if forks() else [], files, role, cancel)
            opened.callback(self._tester.end)
            yield

    def _question(self, question: Question, plan: Plan) -> None:
        seconds = self.notebook.seconds
        for step in plan:
            self._step(step, seconds)
            if self.stops.get(step) == "time":
                seconds = self.notebook.seconds / _HURRIED

    def _step(self, step: Step | int, seconds: float) -> None:
        if len(self.stops) >= _MOST_STOPS:
            self.stops.setdefault(step, "time")
        self._current = step
        self._worker.begin(seconds)
        self._tester.begin(seconds)
        try:
            if isinstance(step, Step):
                self._statement(step, seconds)
            else:
                self.verdicts[step] = self._test(step, seconds)
        except (KeyError, TypeError, ValueError, OverflowError):  # the reply was nonsense
            raise Stopped("ended") from None

    def _statement(self, step: Step, seconds: float) -> None:
        if step in self.stops:
            return
        prelude = None if step.cell is self._cell else self.notebook.prelude
        self._cell = step.cell
        reply = self._worker.call("run", step.code, prelude, seconds)
        if reply.get("overran"):
            self.stops[step] = "time"
        if "error" in reply:
            self.errors[step] = self._unless_disk_is_full(messages.raised(reply["error"]))

    def _test(self, number: int, seconds: float) -> Verdict:
        cell = self.notebook.cells[number]
        if number not in self.stops:
            self._cell = None
            lent = {name: _content(self.setting.course, name) for name in cell.test.lent}
            self._worker.call("begin", self.notebook.prelude, seconds, lent)
            reply = self._inside(cell) if cell.test.inside else self._outside(cell, seconds)
            if lent:
                self._worker.call("take_back", cell.test.lent)
            if not reply.get("overran"):
                return Verdict.read(reply, cell.test.points or 0)
            self.stops[number] = "time"
        return Verdict(passed=False, stopped=self.stops[number])

    def _inside(self, cell: Cell) -> dict[str, Any]:
        return (
            self._worker.call("test", python(cell.source), cell.test) if statements(cell.source) else {"passed": True}
        )

    def _outside(self, cell: Cell, seconds: float) -> dict[str, Any]:
        """The worker's replies are only ever passed to the tester, as the answers to its questions."""
        overran = False
        reply = self._tester.call("test", python(cell.source), cell.test, self.notebook.prelude)
        while "ask" in reply:
            answer = self._worker.call(*reply["ask"])
            overran |= bool(answer.get("overran"))  # even if the test catches every exception
            if self._worker.meter.used + self._tester.meter.used > 2 * seconds:
                raise Stopped("time")
            reply = self._tester.send(answer or {"printed": ""})
        return reply | {"overran": overran}

    def _unless_disk_is_full(self, error: Raised) -> Raised:
        folder = self.setting.launcher.scratch
        if error.no_room and not scratch.has_room(folder):
            raise Unavailable(str(scratch.no_room(folder.parent)))
        return error


def _by_question(notebook: Notebook, plan: Plan) -> list[tuple[Question, Plan]]:
    """A statement belongs to the question of the next test. Questions that the plan does not reach are left out."""
    parts = []
    for question in notebook.questions:
        end = plan.index(question.tests[-1]) + 1 if set(question.tests[-1:]) & set(plan) else len(plan)
        parts.append((question, plan[:end]))
        plan = plan[end:]
    return [(question, own) for question, own in parts if own]


def up_to(plan: Plan, tests: list[int]) -> Plan:
    """Without what follows the last of these tests."""
    return plan[: plan.index(max(tests)) + 1] if tests else []


def _content(files: Files, name: str) -> bytes:
    content = files[name]
    return content if isinstance(content, bytes) else content.read_bytes()
