"""Inside the worker: a student's file, run a statement at a time, as an import or as a script."""

import itertools
import json
import linecache
import marshal
import os
import shutil
import sys
import types
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from autograder.running import data, errors, figures, jupyter
from autograder.running.clock import Clock
from autograder.running.environment import REHEARSAL, REHEARSED
from autograder.running.messages import CALLED, FAILED, FILENAME, Failure, Load, Raised, Script, top_names
from autograder.running.probing import no_keyboard
from autograder.running.state import Libraries, State, seed

_NAME = Path(FILENAME).stem
_SECONDS_IN_ALL = 20  # once a run has used this much, each further statement gets only a moment
_MOMENT = 0.05
_numbers = itertools.count()


def new_folder(scratch: Path) -> Path:
    return scratch / f"run-{next(_numbers)}"


class Module:
    def __init__(self, load: Load, folder: Path, clock: Clock, announce: Callable[[int], None]) -> None:
        """`folder` is its own, inside the scratch. `announce` tells the grader which step is about to run."""
        self.load, self._folder, self._clock, self._announce = load, folder, clock, announce
        self._module = types.ModuleType(_NAME)
        self.namespace = vars(self._module)
        self.namespace.update(
            {"__file__": str(folder / FILENAME), CALLED: self._called, FAILED: self._failed} | jupyter.NAMES
        )
        self._neighbours: dict[str, types.ModuleType] = {}
        self._figures: list[Any] = []
        self._functions: dict[str, Any] = {}  # the last function under each graded name
        self._at_call: dict[str, Any] | None = None
        self.last_call: State | None = None
        self.steps_to_last_call = 0
        self.rehearsed: list[int] = []
        self._in_class: BaseException | None = None
        self.forgiven: set[str] = set()
        for path in {folder, *((folder / name).parent for name in load.neighbours)}:
            path.mkdir(parents=True, exist_ok=True)
        for name, content in load.neighbours.items():
            (folder / name).write_bytes(content)

    def __enter__(self) -> Self:
        """A worker may hold several runs of a student's files. This makes the process this one's."""
        data.provide(self._folder, self.load.text)
        os.chdir(self._folder)
        self._outside = list(sys.path), sys.modules["__main__"], Libraries()
        sys.path.insert(0, str(self._folder))
        sys.argv = [FILENAME]
        sys.modules.update({_NAME: self._module, "__main__": self._module} | self._neighbours)
        lines = [line + "\n" for line in self.load.text.split("\n")]
        linecache.cache[FILENAME] = (len(self.load.text), None, lines, FILENAME)  # tf.function reads the source
        figures.keep(self._figures)
        return self

    def __exit__(self, *exception: object) -> None:
        sys.path[:], sys.modules["__main__"], libraries = self._outside
        libraries.restore()
        os.chdir(self._folder.parent)  # Windows does not remove a folder that is in use
        tops = top_names(self.load.neighbours)
        loaded = {n: m for n, m in sys.modules.items() if n.partition(".")[0] in tops} if tops else {}
        self._neighbours = {name: sys.modules.pop(name) for name, m in loaded.items() if self._folder.name in repr(m)}
        self.forgiven |= figures.forgiven
        figures.forgiven.clear()

    def run(self, script: Script | None) -> None:
        steps = self.load.steps
        if script:
            self.namespace["__name__"] = "__main__"
        os.environ[REHEARSAL] = json.dumps(script.rehearsal if script else {})
        seed()
        self.failures = self._run((n for n, step in enumerate(steps) if script or not step.guarded), [])
        if self.load.any_order:
            early = [failure.step for failure in self.failures if failure.error.name]
            self.failures = self._run(early, [failure for failure in self.failures if not failure.error.name])
        self.ended = State(self.namespace, self._with_functions(self.namespace))

    def again(self, count: int | None = None) -> "Module":
        """The same file, or its first steps, to be run afresh; without those that outlasted their budget."""
        slow = {failure.step for failure in self.failures if failure.error.type == "Overrun"} - {(count or 0) - 1}
        steps = tuple(
            replace(step, stopped="time") if n in slow else step for n, step in enumerate(self.load.steps[:count])
        )
        return Module(replace(self.load, steps=steps), new_folder(self._folder.parent), self._clock, self._announce)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def first_cause(self, error: Raised) -> Raised:
        """For a missing name, the failure of the statement that should have bound it."""
        for failure in reversed(self.failures):
            if error.name in self.load.steps[failure.step].binds:
                error = failure.error
        return error

    def _run(self, numbers: Iterable[int], earlier: list[Failure]) -> list[Failure]:
        failures, started = list(earlier), self._clock.spent
        for number in numbers:
            hurried = self._clock.spent - started > _SECONDS_IN_ALL
            if error := self._run_one(number, hurried):
                failures.append(Failure(number, error))
            if os.environ.pop(REHEARSED, None):
                self.rehearsed.append(number)
            if self._at_call is not None:
                self.steps_to_last_call = 0 if self.load.any_order else number + 1
                self.last_call, self._at_call = State(self.namespace, self._with_functions(self._at_call)), None
            self._functions |= {name: f for name in self.load.graded if callable(f := self.namespace.get(name))}
        self._figures = figures.made()
        return failures

    def _run_one(self, number: int, hurried: bool) -> Raised | None:
        step = self.load.steps[number]
        if step.stopped:
            return Raised("Overrun" if step.stopped == "time" else "Stopped", step.stopped, [step.line], machine=True)
        if not step.harmless:
            self._announce(number)
        code, self._at_call, sys.stdin = marshal.loads(step.code), None, no_keyboard()
        try:
            self._clock.run(_MOMENT if hurried else step.seconds, lambda: exec(code, self.namespace))
        except BaseException as error:  # sys.exit() and KeyboardInterrupt are the student's too
            return errors.describe(error)
        in_class, self._in_class = self._in_class, None
        return errors.describe(in_class) if in_class else None

    def _failed(self) -> None:
        self._in_class = self._in_class or sys.exception()

    def _called(self) -> None:
        self._at_call = self.namespace.copy()

    def _with_functions(self, names: dict[str, Any]) -> dict[str, Any]:
        """After `loss = loss(…)`, the function is still the one to judge."""
        return names | {name: function for name, function in self._functions.items() if not callable(names.get(name))}
