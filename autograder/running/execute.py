"""Inside the worker: load the chosen statements of a student's file, and probe them on each case."""

import __future__

import ast
import contextlib
import io
import linecache
import pkgutil
import sys
import threading
import traceback
import types
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.reading.blanks import is_stub
from autograder.running import figures, values
from autograder.running.probes import Student

KEPT_OUTPUT = 2000
_SHARED_MODULES = ("builtins", "math", "numpy", "matplotlib.pyplot", "tensorflow")

Job = dict[str, Any]
Failure = tuple[list[str], BaseException]  # the names that a statement should have bound, and why it did not


class _Output(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += bytes(data[: KEPT_OUTPUT - len(self.kept)])
        return len(data)


class _WithoutStubs(ast.NodeTransformer):
    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return ast.copy_location(ast.Pass(), node) if is_stub(node) else node


def execute(job: Job, scratch: Path) -> dict[str, Any]:
    path = scratch / "submission.py"  # on disk, since tf.function reads a function's source
    path.write_text(job["text"], encoding="utf-8")
    linecache.cache.pop(str(path), None)
    for name, content in job["neighbours"].items():
        (scratch / f"{name}.py").write_bytes(content.encode("latin-1"))
        sys.path_importer_cache.pop(str(scratch), None)
    probe = pkgutil.resolve_name(job["probe"])
    sys.argv = [path.name]
    threads = threading.active_count()
    output = _Output()
    sys.stdout = io.TextIOWrapper(output, "utf-8", "replace", write_through=True)
    reply: dict[str, Any] = {"values": [], "printed": [], "changed": None, "error": None}
    failures: list[Failure] = []
    with _libraries_restored(job), warnings.catch_warnings(action="ignore"):
        try:
            for index, case in enumerate(job["cases"]):
                if index == 0 or job["stand_ins"]:  # a stand-in is right for one case only
                    namespace = _load(job, path, _stand_ins(job, index), failures)
                output.kept = b""
                student = Student(namespace, job["function"])
                reply["values"].append(values.encode(probe(student, values.decode(case))))
                reply["changed"] = reply["changed"] or student.changed
                reply["printed"].append(output.kept.decode(errors="replace"))
        except BaseException as error:  # sys.exit() and KeyboardInterrupt are the student's too
            reply["error"] = _describe(_first_cause(error, failures), path)
            reply["printed"].append(output.kept.decode(errors="replace"))
    figures.forget()
    reply["forgiven"] = sorted(figures.forgiven)
    figures.forgiven.clear()
    reply["spent"] = threading.active_count() > threads
    return reply


def _load(job: Job, path: Path, stand_ins: dict[str, Any], failures: list[Failure]) -> dict[str, Any]:
    """A statement that fails is set aside. It matters only if the function then misses a name."""
    module = sys.modules[path.stem] = types.ModuleType(path.stem)
    namespace = vars(module)
    namespace.update(stand_ins, __file__=str(path))
    pending, flags = job["statements"], 0
    for _ in range(2 if job["any_order"] else 1):  # a notebook's cells may have been run in another order
        failures.clear()
        failed = []
        for line, code, binds in pending:
            functions = {name: namespace[name] for name in job["graded"] if callable(namespace.get(name))}
            source: Any = "\n" * (line - 1) + code
            if job["without_stubs"]:
                source = _WithoutStubs().visit(ast.parse(source))
            try:
                compiled = compile(source, path, "exec", flags, dont_inherit=True)
                flags |= compiled.co_flags & __future__.annotations.compiler_flag
                exec(compiled, namespace)
            except BaseException as error:
                failures.append((binds, error))
                failed.append((line, code, binds))
            namespace.update({name: old for name, old in functions.items() if not callable(namespace.get(name))})
            namespace.update(stand_ins)
        pending = failed
    return namespace


def _stand_ins(job: Job, index: int) -> dict[str, Callable[..., Any]]:
    def taking(parameters: list[str], function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **named: function(*args, *(named[name] for name in parameters if name in named))

    inputs = values.decode(job["cases"][index])
    return {
        name: taking(s["parameters"], pkgutil.resolve_name(s["maker"])(inputs, values.decode(s["recorded"][index])))
        for name, s in job["stand_ins"].items()
    }


@contextlib.contextmanager
def _libraries_restored(job: Job) -> Iterator[None]:
    """Undo a slip such as `np.exp = …`, so that it cannot cost a later task."""
    saved = [(vars(module), dict(vars(module))) for name in _SHARED_MODULES if (module := sys.modules.get(name))]
    streams = sys.stdin, sys.stderr, sys.getrecursionlimit()
    yield
    for current, original in saved:
        current.update(original)
        for added in current.keys() - original.keys():
            if not isinstance(current[added], types.ModuleType):
                del current[added]
    sys.stdin, sys.stderr = streams[:2]
    sys.setrecursionlimit(streams[2])
    for name in job["neighbours"]:
        sys.modules.pop(name, None)


def _first_cause(error: BaseException, failures: list[Failure]) -> BaseException:
    """For a missing name, the failure of the statement that should have bound it."""
    for binds, failure in reversed(failures):
        if isinstance(error, NameError) and error.name in binds:
            error = failure
    return error


def _describe(error: BaseException, path: Path) -> dict[str, Any]:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)]
    message = str(error).replace(str(path), path.name).replace(str(path.parent), ".")
    return {"type": type(error).__name__, "message": message[-2000:], "lines": lines[:2] + lines[2:][-2:]}
