"""How a homework's checks are declared, and how the engine finds them. docs/new-homework.md has an example."""

import ast
import contextlib
import functools
import importlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from autograder.kit import HOMEWORKS, PACKAGE
from autograder.language import Text, UserError
from autograder.reading.blanks import simple_statements
from autograder.reading.statements import parse
from autograder.running.limits import SECONDS
from autograder.running.probes import Inputs, Probe, StandIn, returned

Cases = Iterable[Inputs]
_F = TypeVar("_F", bound=Callable[..., Any])


class AuthoringError(UserError):
    def __init__(self, path: Path, line: int, zh: str, en: str) -> None:
        where = f"{path.relative_to(PACKAGE.parent).as_posix()}:{line}"
        super().__init__(f"{where}：{zh}", f"{where}: {en}")


@contextlib.contextmanager
def running_checks(checks: Path) -> Iterator[None]:
    """An exception in an author's checks is reported at their line."""
    try:
        yield
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(checks)]
        what = f"{type(error).__name__}: {error}"
        raise AuthoringError(checks, (lines or [getattr(error, "lineno", 1)])[-1] or 1, what, what) from None


class Finding(NamedTuple):
    """A diagnosis: its stable id, and a hint that points at the idea without giving the code."""

    id: str
    hint: Text


class Trial(NamedTuple):
    inputs: Inputs
    got: Any
    expected: Any


Diagnose = Callable[[Sequence[Trial]], Finding | None]


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    title: Text
    points: int
    cases: Callable[[Any], Cases]  # from a NumPy Generator; the smallest case first
    function: str = ""  # the function with the blank; none for an end-to-end task
    uses: Sequence[str] = ()  # tasks whose functions it may call, and whose stand-ins replace them if they fail
    needs: Sequence[str] = ()  # tasks without which it is blocked
    probe: Probe = returned
    shows: Text | None = None  # what the probe's numbers are, if not the function's result
    stand_in: StandIn | None = None
    findings: Sequence[Diagnose] = ()
    tolerance: float = 1e-4  # as a share of the largest expected number
    exact_shape: bool = False  # refuse a flat vector for a column
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # thresholds on the probe's fields
    seconds: float = SECONDS

    @property
    def libraries(self) -> frozenset[str]:
        return frozenset(["numpy", *getattr(self.probe, "libraries", ())])


@dataclass(frozen=True)
class Picture:
    """Drawn from a task's last case: `draw(axes, inputs, result, **style)` is called for each side."""

    task: str
    title: Text
    draw: Callable[..., None]
    backdrop: Callable[[Any, Inputs], None] | None


class Homework:
    name: str

    def __init__(self, title: Text, week: int, warm: Sequence[str] = ()) -> None:
        self.title, self.week = title, week
        self.warm = warm  # further libraries that answers often import, worth loading once for a class
        self.tasks: dict[str, Task] = {}
        self.pictures: list[Picture] = []

    def task(self, id: str, title: Text, points: int, **options: Any) -> Callable[[_F], _F]:
        """Declare a task. The function yields its cases; on each, a student must match the solution."""

        def declare(cases: _F) -> _F:
            self.tasks[id] = Task(id, title, points, cases, **options)
            return cases

        return declare

    def picture(
        self, task: str, title: Text, backdrop: Callable[[Any, Inputs], None] | None = None
    ) -> Callable[[_F], _F]:
        def declare(draw: _F) -> _F:
            self.pictures.append(Picture(task, title, draw, backdrop))
            return draw

        return declare

    @property
    def folder(self) -> Path:
        return HOMEWORKS / self.name

    @property
    def graded(self) -> list[str]:
        return [task.function for task in self.tasks.values() if task.function]

    @property
    def libraries(self) -> frozenset[str]:
        return frozenset().union(*(task.libraries for task in self.tasks.values()))

    def generated(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8")
        except FileNotFoundError:
            raise UserError(
                f"缺少 {self.folder / name}，请运行 buquan build。",
                f"{self.folder / name} is missing: run buquan build.",
            ) from None

    @functools.cached_property
    def skeleton(self) -> str:
        """As built. The copy in assignment/ is the student's, and is never handed on."""
        return self.generated("skeleton.txt")

    @functools.cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in parse(self.skeleton).body if isinstance(node, ast.FunctionDef)}

    @functools.cache  # noqa: B019 - homeworks live as long as the process
    def given(self, function: str) -> frozenset[str]:
        return frozenset(map(ast.dump, simple_statements(self.functions[function])))

    def parameters(self, function: str) -> list[str]:
        return [argument.arg for argument in self.functions[function].args.args]


@functools.cache
def homeworks() -> dict[str, Homework]:
    found = []
    for checks in HOMEWORKS.glob("*/checks.py"):
        with running_checks(checks):
            homework: Homework = importlib.import_module(f"autograder.homeworks.{checks.parent.name}.checks").homework
        homework.name = checks.parent.name
        found.append(homework)
    return {homework.name: homework for homework in sorted(found, key=lambda h: (h.week, h.name))}


def select(names: Iterable[str] | None) -> list[Homework]:
    """The named homeworks in the course's order, or all of them."""
    wanted = set(names or homeworks())
    if unknown := ", ".join(sorted(wanted - homeworks().keys())):
        known = ", ".join(homeworks())
        raise UserError(
            f"没有叫 {unknown} 的作业。可选：{known}", f"No homework is called {unknown}. Choose from: {known}"
        )
    return [homework for name, homework in homeworks().items() if name in wanted]
