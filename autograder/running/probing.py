"""Beside the student's code: one task's probe on each of its cases, with failed functions replaced."""

import contextlib
import functools
import inspect
import io
import marshal
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.running import errors, values
from autograder.running.checks import import_checks
from autograder.running.clock import Clock
from autograder.running.messages import KEPT_OUTPUT, Outcome, Probe, Replacement
from autograder.running.probes import Student
from autograder.running.replay import Miss, Recorder, Replay
from autograder.running.state import State, seed

Function = Callable[..., Any]
Scene = tuple[dict[str, Any], State]  # a namespace, and the moment at which it is judged


@dataclass(frozen=True)
class RepairProbe(Probe):
    """A probe of a changed copy of the task's function. The file need not be run again for each."""

    code: bytes = b""  # its `def`, compiled and marshalled


class _Output(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.kept = b""

    def close(self) -> None:
        """A student may wrap it anew for UTF-8, and the wrapper that is dropped would close it."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += bytes(data[: KEPT_OUTPUT - len(self.kept)])
        return len(data)


def no_keyboard() -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(), "utf-8")


@contextlib.contextmanager
def captured() -> Iterator[_Output]:
    streams, output = (sys.stdin, sys.stdout, sys.stderr), _Output()
    sys.stdin = no_keyboard()
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(to, "utf-8", "replace", write_through=True) for to in (output, _Output())
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            yield output
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams


class Probing:
    def __init__(self, probe: Probe, clock: Clock, locate: errors.Locate = errors.in_submission) -> None:
        self._probe, self._clock, self._locate = probe, clock, locate
        self._homework = import_checks(*probe.checks)
        self._task = self._homework.checks[probe.task]
        self._outcome = Outcome()
        self._replays: dict[str, Replay] = {}
        self._recorders: dict[str, Recorder] = {}
        self._recording: dict[str, Any] = {"names": [], "own": []}

    def run(self, scene: Callable[[], Scene]) -> Outcome:
        """The values in the outcome are encoded. A stand-in suits one case only, so each then has its own scene."""
        outcome, deadline = self._outcome, self._clock.spent + self._probe.seconds
        for index in range(len(self._probe.cases)):
            if index == 0 or self._probe.replacements:
                before = self._clock.spent
                namespace, state = scene()
                state.restore()
                deadline += self._clock.spent - before
            with captured() as output:
                try:
                    outcome.values.append(self._case(index, namespace, state, deadline - self._clock.spent))
                except BaseException as error:  # sys.exit() and KeyboardInterrupt are the student's too
                    outcome.error = errors.describe(error, self._locate)
            outcome.printed.append(output.kept.decode(errors="replace"))
            if outcome.error:
                break
        if self._probe.record:
            calls = {id: recorder.recording() for id, recorder in self._recorders.items() if recorder.calls}
            outcome.recording = self._recording | {"calls": calls}
        return outcome

    def _case(self, index: int, namespace: dict[str, Any], state: State, seconds: float) -> Any:
        inputs = values.decode(self._probe.cases[index], live=True)
        before = {name: values.contents(value) for name, value in inputs.items()}
        student = Student(namespace, self._task.function)
        seed()
        with contextlib.ExitStack() as replaced:
            for function, make in self._substitutes(index, namespace):
                replaced.enter_context(_replacing(namespace, state, function, make))
            replaced.callback(student._undo_assignments)
            result = self._clock.run(seconds, lambda: values.encode(self._task.probe(student, inputs)))
        changed = {name for name, value in inputs.items() if values.contents(value) != before.get(name)}
        self._outcome.changed = sorted({*self._outcome.changed, *changed, *student._changed})
        if self._probe.record:
            self._recording["names"] = sorted({*self._recording["names"], *student._fetched})
            own = self._recorders.pop(self._task.id, None)
            self._recording["own"].append(own.recording() if own else None)
        return result

    def _substitutes(
        self, index: int, namespace: dict[str, Any]
    ) -> Iterator[tuple[str, Callable[[Any, bool], Function]]]:
        if isinstance(self._probe, RepairProbe):
            defined: dict[str, Function] = {}
            exec(marshal.loads(self._probe.code), namespace, defined)
            yield self._task.function, lambda own, is_method: defined.popitem()[1]
        for replacement in self._probe.replacements:
            function = self._homework.tasks[replacement.task].function
            yield function, lambda own, is_method, r=replacement: self._replacement(r, index, own, is_method)  # type: ignore[misc]
        for function in self._homework.graded if self._probe.record else ():
            sharing = [task.id for task in self._homework.tasks.values() if task.function == function]
            id = self._task.id if self._task.id in sharing else sharing[0]
            yield function, lambda own, is_method, id=id: self._recorders.setdefault(id, Recorder(own, is_method))  # type: ignore[misc]

    def _replacement(self, replacement: Replacement, index: int, own: Any, is_method: bool) -> Function:
        id, outcome = replacement.task, self._outcome
        answer: Function | None = None
        if replacement.results is not None:
            inputs, right = values.decode([self._probe.cases[index], replacement.results[index]])
            answer = _by_position(self._homework.tasks[id].stand_in(inputs, right), replacement.parameters)
        elif replacement.calls is not None:
            replay = self._replays.setdefault(id, Replay(replacement.calls, replacement.parameters, is_method))
            answer = functools.partial(replay.over, own) if replacement.over_own else replay

        def call(*positional: Any, **named: Any) -> Any:
            outcome.served = sorted({*outcome.served, id})
            if answer is None:  # the task has no need of it: it is called to print or to draw something
                return np.float64("nan")
            with contextlib.suppress(Miss):
                return answer(*positional, **named)
            outcome.missed = sorted({*outcome.missed, id})
            return own(*positional, **named)

        return call


def _by_position(function: Function, parameters: list[str]) -> Function:
    return lambda *given, **named: function(*given, *(named[name] for name in parameters if name in named))


@contextlib.contextmanager
def _replacing(
    namespace: dict[str, Any], state: State, name: str, make: Callable[[Any, bool], Function]
) -> Iterator[None]:
    """With `make(the student's own, whether it takes self)` in the place of a function or a method."""
    owner_name, _, attribute = name.rpartition(".")
    owner = namespace.get(owner_name) if owner_name else None
    own = inspect.getattr_static(owner, attribute, None) if owner_name else namespace.get(name)
    kind = type(own) if isinstance(own, staticmethod | classmethod | property) else None
    function = getattr(own, "fget" if kind is property else "__func__") if kind else own
    made = make(function, bool(owner_name) and kind is not staticmethod)

    def substitute(*positional: Any, **named: Any) -> Any:  # a plain function, so that it binds as a method
        return made(*positional, **named)

    vars(substitute)["autograph_info__"] = None  # TensorFlow is not to rewrite it, nor what it calls
    with contextlib.ExitStack() as undo:
        if isinstance(owner, type):
            undo.callback(
                *[setattr, owner, attribute, own] if attribute in vars(owner) else [delattr, owner, attribute]
            )
            setattr(owner, attribute, kind(substitute) if kind else substitute)
        elif callable(own):
            undo.enter_context(state.replacing(own, substitute))
        elif not owner_name:
            namespace[name] = substitute
        yield
