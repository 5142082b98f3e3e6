"""The process that runs the tests. It holds no student code, and fetches their names from the worker."""

import base64
import builtins
import contextlib
import importlib
import io
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from autograder.notebooks.model import Test
from autograder.notebooks.sandbox import copies, kernel
from autograder.notebooks.sandbox.handles import CallableHandle, Handle, compared, own
from autograder.notebooks.sandbox.protocol import Link, Output
from autograder.notebooks.sandbox.testing import run_test
from autograder.running import jupyter, values
from autograder.running.state import overwrite

_ABSENT = object()


class _Original(NamedTuple):
    """Of a copy. While the copy is unchanged, the student's code is given its own object back."""

    number: int
    copy: Any
    contents: object


class Tester:
    def __init__(self, link: Link, libraries: list[str]) -> None:
        """`libraries` are those that the instructor's notebook imports."""
        self._link, self._libraries = link, libraries
        self._tensors = any(name.startswith(("tensorflow", "keras", "torch")) for name in libraries)
        self._names = _Names(self._fetch, lambda: self._value(self._ask("names")))
        self._names.update(jupyter.NAMES, __name__="__main__", __builtins__=builtins)
        self._originals: dict[int, _Original] = {}  # by the copy's id
        self._met_handle = False
        kernel.imitate(seed=1)

    def test(self, source: str, test: Test, prelude: str) -> dict[str, Any]:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Output(), Output()
        for statement in test.setup:
            with contextlib.suppress(Exception):  # a lesson may hold a deliberate error
                exec(statement, self._names)
        self._names.leave_to_worker(test.theirs)
        self._originals.clear()
        kernel.begin_cell(prelude, self._names)
        before, self._met_handle = dict(dict.items(self._names)), False
        compared.clear()
        verdict = run_test(source, test, self._names) | {"handle": self._met_handle}
        verdict["blind"] = not all(map(callable, compared))
        self._hand_over(test.shared)
        if test.displays is not None:  # what Otter's tests assign is forgotten after them
            self._names.clear()
            self._names.update(before)
        return verdict

    def _hand_over(self, shared: list[str]) -> None:
        """Later cells may read what the test assigned, and the variables that it changed."""
        fetched = self._names.fetched.items()
        variables = {name: copy for name, copy in fetched if id(copy) in self._originals and self._number(copy) is None}
        variables |= {name: value for name, value in dict.items(self._names) if name in shared}
        for name, value in variables.items():
            with contextlib.suppress(Exception):  # such as an open file
                self._ask("set", name, self._pickled(value))

    def _fetch(self, name: str) -> Any:
        reply = self._ask("get", name)
        if "missing" in reply:
            return _ABSENT
        value = self._value(reply)
        return self._noted(value, reply["number"])

    def _apply(self, operation: str, /, *positional: Any, **named: Any) -> Any:
        reply = self._ask("apply", operation, self._pickled((positional, named)))
        arguments = [*positional, *named.values()]
        for position, packed in reply["changed"]:
            _overwrite(arguments[position], self._unpack(packed))
        return self._value(reply)

    def _ask(self, *request: str) -> Any:
        self._link.send({"ask": request})
        return self._link.receive()

    def _value(self, reply: dict[str, Any]) -> Any:
        print(reply["printed"], end="")
        if "error" in reply:
            raise _exception(reply)
        return self._unpack(reply["value"])

    def _unpack(self, packed: Any) -> Any:
        return copies.unpack(packed, self._held, self._tensors)

    def _held(self, kind: str, contents: Any) -> Any:
        number, detail = contents
        if kind == "original":
            return self._noted(self._unpack(detail), number)
        if kind == "module" and detail in self._libraries:
            return importlib.import_module(detail)  # ours, and not the worker's
        is_callable = detail is True
        self._met_handle |= not is_callable
        return (CallableHandle if is_callable else Handle)(int(number), self._apply)

    def _noted(self, copy: Any, number: int) -> Any:
        if isinstance(copy, list | dict | set | tuple) or hasattr(type(copy), "__array__"):
            self._originals[id(copy)] = _Original(int(number), copy, _contents(copy))
        return copy

    def _number(self, value: Any) -> int | None:
        """The one under which the worker holds this very value."""
        if isinstance(value, Handle):
            return own(value)["number"]
        original = self._originals.get(id(value))
        return original.number if original and _contents(value) == original.contents else None

    def _pickled(self, value: Any) -> str:
        """A function that the test has defined goes with its code."""
        file = io.BytesIO()
        _Pickler(file, self._number).dump(value)
        return base64.b64encode(file.getvalue()).decode()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, number: Callable[[Any], int | None]) -> None:
        self._number = number
        super().__init__(file)

    def persistent_id(self, value: Any) -> int | None:
        return self._number(value)


class _Names(dict[str, Any]):
    """A test's globals. What neither the instructor's code nor Python provides is the student's."""

    def __init__(self, fetch: Callable[[str], Any], listed: Callable[[], list[str]]) -> None:
        self._fetch, self._listed = fetch, listed
        self._theirs: set[str] = set()
        self.fetched: dict[str, Any] = {}

    def leave_to_worker(self, names: Iterable[str]) -> None:
        self._theirs, self.fetched = set(names), {}
        for name in self._theirs:
            self.pop(name, None)

    def __missing__(self, name: str) -> Any:
        is_pythons = name.startswith("__") or (hasattr(builtins, name) and name not in self._theirs)
        if not is_pythons and name not in self.fetched:
            self.fetched[name] = self._fetch(name)
        if self.fetched.get(name, _ABSENT) is _ABSENT:
            raise KeyError(name)
        return self.fetched[name]

    def __contains__(self, name: Any) -> bool:
        return self.get(name, _ABSENT) is not _ABSENT

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def keys(self) -> Any:
        """For `"x" in dir()`."""
        return [*dict.keys(self), *self._listed()]


def _exception(reply: dict[str, Any]) -> Exception:
    """Of the nearest class that this process knows, so that the test can catch it."""
    known = [getattr(sys.modules.get(module), name, None) for module, name in reply["kinds"]]
    kinds = [kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)]
    message = str(reply["error"]["message"])
    members = {"__init__": Exception.__init__, "__str__": lambda self: message}
    error = type(str(reply["error"]["type"]), (kinds[0] if kinds else Exception,), members)(message)
    error.in_the_worker = reply["error"]
    return error


def _contents(copy: Any) -> object:
    """Something that differs once the copy has been changed in place."""
    if values.is_pandas(copy):
        with contextlib.suppress(TypeError):  # a cell holds a list, say
            rows = sys.modules["pandas"].util.hash_pandas_object(copy).to_numpy().tobytes()
            return rows, list(getattr(copy, "columns", ()))
    if not isinstance(copy, list | dict | set | tuple):
        return values.contents(copy)
    file = io.BytesIO()
    pickler = _Pickler(file, lambda value: own(value)["number"] if isinstance(value, Handle) else None)
    pickler.fast = True  # with no memo, equal contents give equal bytes
    try:
        pickler.dump(copy)
    except Exception:
        return object()
    return file.getvalue()


def _overwrite(argument: Any, contents: Any) -> None:
    if values.is_pandas(argument, "Series", "DataFrame"):
        argument.__init__(contents)
    elif isinstance(argument, list | dict | set | np.ndarray):
        overwrite(argument, dict(contents) if isinstance(argument, dict) else contents)
