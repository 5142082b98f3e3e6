"""The process that holds a student's code. Nothing that it says is believed, except as the student's own values."""

import base64
import builtins
import collections
import contextlib
import copy
import io
import marshal
import operator
import pickle
import sys
import types
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from autograder.notebooks.model import Test
from autograder.notebooks.sandbox import copies, kernel
from autograder.notebooks.sandbox.protocol import Code, Output, filename, place_of, remember_source
from autograder.notebooks.sandbox.testing import run_test
from autograder.notebooks.sandbox.tracing import Trace
from autograder.running import errors, jupyter, values
from autograder.running.clock import Clock, Overrun

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "is_class_of": lambda kind, instance: isinstance(instance, kind),
}
_OPERATIONS |= {
    name: getattr(builtins, name) for name in ("getattr", "setattr", "iter", "next", "len", "bool", "repr", "str")
}


class Worker:
    def __init__(self, clock: Clock, traced: bool) -> None:
        """If it is `traced`, it notes which of its files are read and written."""
        self._clock, self._output = clock, Output()
        self._trace = Trace() if traced else None
        self._held: list[Any] = []  # what the tester has handles to
        self._kept: dict[str, Any] = {}
        self._deadline = 0.0  # on the clock
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self._names = vars(main)
        self._names.update(jupyter.NAMES, __builtins__=builtins)
        kernel.imitate(seed=0)

    # What the grader asks.

    def run(self, code: Code, prelude: str | None, seconds: float) -> dict[str, Any]:
        """`prelude` is None unless the statement begins a cell."""
        self.begin(prelude, seconds, {})
        remember_source(filename(code.key), code.source)
        return self._attempt(lambda: exec(marshal.loads(code.compiled), self._names)) | {"printed": ""}

    def begin(self, prelude: str | None, seconds: float, lent: dict[str, bytes]) -> None:
        """A statement or a test starts, with so much time for all that it asks."""
        self._deadline = self._clock.spent + seconds
        for name, content in lent.items():
            with contextlib.suppress(OSError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        if prelude is not None:
            self._attempt(lambda: kernel.begin_cell(prelude, self._names))

    def take_back(self, lent: list[str]) -> None:
        for name in lent:
            with contextlib.suppress(OSError):
                Path(name).unlink()

    def test(self, source: str, test: Test) -> dict[str, Any]:
        """One that works only here. What Otter's tests assign is forgotten after them."""
        names = self._names if test.displays is None else dict(self._names)
        reply = self._attempt(lambda: run_test(source, test, names))
        return reply | {"overran": self._overran()}

    def keep(self, names: list[str]) -> None:
        """Copy these variables, for `put_back`."""
        self._kept = {}
        for name in self._names.keys() & names:
            with contextlib.suppress(Exception):  # a module, say
                self._kept[name] = copy.deepcopy(self._names[name])

    def put_back(self) -> None:
        self._names.update(self._kept)

    def files(self) -> dict[str, Any]:
        return self._trace.take() if self._trace else {}

    # What the tester asks. Its arguments are pickled.

    def names(self) -> dict[str, Any]:
        return self._attempt(lambda: {"value": self._pack(list(self._names))})

    def get(self, name: str) -> dict[str, Any]:
        if name not in self._names:
            return {"missing": True}
        value = self._names[name]
        return self._attempt(lambda: {"value": self._pack(value), "number": self._hold(value)})

    def set(self, name: str, pickled: str) -> dict[str, Any]:
        return self._attempt(lambda: self._names.update({name: self._load(pickled)}))

    def apply(self, operation: str, pickled: str) -> dict[str, Any]:
        """The reply has the result, and by their positions the arguments that were changed in place."""
        changed: list[tuple[int, Any]] = []

        def do() -> dict[str, Any]:
            positional, named = self._load(pickled)
            arguments = dict(enumerate([*positional, *named.values()]))
            before = {n: values.contents(value) for n, value in arguments.items() if _can_change(value)}
            try:
                return {"value": self._pack(_OPERATIONS[operation](*positional, **named))}
            finally:
                changed.extend(
                    (n, self._pack(arguments[n])) for n in before if values.contents(arguments[n]) != before[n]
                )

        return self._attempt(do) | {"changed": changed}

    def _attempt(self, do: Callable[[], dict[str, Any] | None]) -> dict[str, Any]:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self._output, Output()
        try:
            reply = self._clock.run(max(self._deadline - self._clock.spent, 0), do) or {}
        except BaseException as error:  # sys.exit() and KeyboardInterrupt are the student's too
            kinds = [(kind.__module__, kind.__qualname__) for kind in type(error).__mro__]
            reply = {"error": asdict(errors.describe(error, place_of)), "kinds": kinds}
            reply["overran"] = isinstance(error, Overrun)
        return reply | {"printed": self._output.take()}

    def _overran(self) -> bool:
        return self._clock.spent >= self._deadline - 1e-6

    def _pack(self, value: Any) -> Any:
        return copies.pack(value, self._hold)

    def _hold(self, value: Any) -> int:
        self._held.append(value)
        return len(self._held) - 1

    def _load(self, pickled: str) -> Any:
        return _Unpickler(base64.b64decode(pickled), self._held).load()


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, held: list[Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._held = held

    def persistent_load(self, number: int) -> Any:
        return self._held[number]


def _can_change(value: Any) -> bool:
    return isinstance(value, list | dict | set | np.ndarray | collections.deque) or values.is_pandas(value)
