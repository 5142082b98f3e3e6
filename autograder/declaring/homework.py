"""How a homework's checks are declared. docs/new-homework.md has an example."""

import contextlib
import functools
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from autograder.language import Text, UserError
from autograder.reading.skeleton import Skeleton
from autograder.running import checks
from autograder.running.probes import Inputs, Probe, StandIn, returned

Cases = Iterable[Inputs]
Bounds = Mapping[str, tuple[float, float]]
SECONDS = 5.0
_F = TypeVar("_F", bound=Callable[..., Any])


class AuthoringError(UserError):
    def __init__(self, path: Path, line: int, zh: str, en: str) -> None:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        super().__init__(f"{shown.as_posix()}:{line}：{zh}", f"{shown.as_posix()}:{line}: {en}")

    @staticmethod
    def of_all(errors: list["AuthoringError"]) -> "AuthoringError":
        errors[0].args = ("\n".join(map(str, errors)),)
        return errors[0]


@contextlib.contextmanager
def running_checks(folder: Path) -> Iterator[None]:
    """An exception in an author's checks is reported at their line."""
    try:
        yield
    except Exception as error:
        places = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((Path(error.filename or ""), error.lineno))
        path, line = next((p for p in reversed(places) if p[0].parent == folder), (folder / "checks.py", 1))
        what = f"{type(error).__name__}: {error}"
        raise AuthoringError(path, line or 1, what, what) from None


class Finding(NamedTuple):
    """A diagnosis: its stable id, and a hint that points at the idea without giving the code.

    Finding("not_centred", "The columns' means are not 0.")
    """

    id: str
    hint: str | Text


class Trial(NamedTuple):
    """One case, as a function in `findings` sees it: the inputs, the student's result and the solution's.

    If the result is a dict, `got` and `expected` are the first field that differs, and `field` is its key.
    """

    inputs: Inputs
    got: Any
    expected: Any
    field: str | None = None


Diagnose = Callable[[Sequence[Trial]], Finding | None]


@dataclass(frozen=True, eq=False)
class Task:
    """`Homework.task` describes the fields."""

    id: str
    title: Text
    points: float
    line: int  # of its declaration
    cases: Callable[[Any], Cases] = lambda rng: ()
    function: str = ""
    uses: Sequence[str] = ()
    needs: Sequence[str] = ()
    probe: Probe = returned
    shows: Text | None = None
    stand_in: StandIn | None = None
    findings: Sequence[Diagnose] = ()
    tolerance: float = 1e-4
    exact_shape: bool = False
    in_place: bool = False
    bounds: Bounds = field(default_factory=dict)
    seconds: float = SECONDS
    errors: Mapping[str, Finding] = field(default_factory=dict)
    fields: Mapping[str, Text] = field(default_factory=dict)  # the names that a report gives a probe's fields
    show_answer: bool = False
    written: bool = False  # a person marks it
    watches: Sequence[str] = ()  # for a check of the lesson's given functions: their names

    @property
    def libraries(self) -> frozenset[str]:
        return frozenset(["numpy", *getattr(self.probe, "libraries", ())])

    @property
    def stand_in_libraries(self) -> Sequence[str]:
        return getattr(self.stand_in, "libraries", ())


@dataclass(frozen=True)
class Picture:
    task: str
    title: Text
    draw: Callable[..., None]
    backdrop: Callable[[Any, Inputs], None] | None


class Homework:
    """One homework's tasks. Each checks.py makes one, and calls it `homework`.

        homework = Homework("k-means", week=5)

    `title` is a string, or a Text in two languages. `week` orders the homeworks. `warm` names further libraries that
    answers often import, which are then loaded once for a class. `requires` names packages that students must install
    though nothing imports them, such as openpyxl for pandas. `rehearsal` holds arguments with which the lesson's `main`
    finishes quickly, for when a student's file is run as a script. `homework.data` is the course's data folder.
    """

    def __init__(
        self,
        title: str | Text,
        week: int = 0,
        warm: Sequence[str] = (),
        *,
        requires: Sequence[str] = (),
        rehearsal: Mapping[str, Any] | None = None,
    ) -> None:
        self.title, self.week, self.warm, self.rehearsal = Text.of(title), week, warm, dict(rehearsal or {})
        self.folder, self.data = checks.loading.get((Path.cwd(), Path("data")))
        self.name, self.requires = self.folder.name, requires
        self.tasks: dict[str, Task] = {}  # those that carry points, in order
        self.given_checks: dict[str, Task] = {}
        self.pictures: list[Picture] = []

    def task(
        self,
        id: str,
        title: str | Text,
        points: float,
        *,
        function: str = "",
        probe: Probe = returned,
        needs: Sequence[str] = (),
        uses: Sequence[str] = (),
        stand_in: StandIn | None = None,
        tolerance: float = 1e-4,
        bounds: Bounds | None = None,
        exact_shape: bool = False,
        in_place: bool = False,
        findings: Sequence[Diagnose] = (),
        errors: Mapping[str, Finding] | None = None,
        shows: str | Text | Mapping[str, Text] | None = None,
        show_answer: bool = False,
        seconds: float = SECONDS,
    ) -> Callable[[_F], _F]:
        """Declare a task. The decorated function yields its cases; on each, a student must match the solution.

            @homework.task("distance", "distance", points=10, function="distance")
            def pairs(rng):
                yield {"a": rng.normal(size=3), "b": rng.normal(size=3)}

        function     the function or `Class.method` that holds the blank; none for an end-to-end task
        probe        `(student, inputs) → value`, to compare something other than what the function returns
        needs        tasks that must pass first; an end-to-end task also waits for those whose functions it calls
        uses         tasks whose `stand_in` this one is given even though the solution does not call them
        stand_in     `(inputs, recorded) → function`, which replaces this function where a replay cannot
        tolerance    the error allowed in a float, as a share of its size
        bounds       `{field: (low, high)}`: limits on each number in a field of the result, in place of a comparison
        exact_shape  refuse a flat vector for a column, and a list for an array
        in_place     let the function change its arguments, even though the solution does not
        findings     functions from the trials to a Finding or None, for mistakes on no list
        errors       `{regular expression: Finding}`, for an exception whose "Type: message" it is found in
        shows        what the probe's result is, for the report; for a dict, `{field: its name}`
        show_answer  let students see a fixed answer, such as that of a function or method with no arguments
        seconds      the time limit for all the cases together
        """
        line = _callers_line()

        def declare(cases: _F) -> _F:
            label = Text.of(shows) if isinstance(shows, str | Text) else None
            fields = shows if isinstance(shows, Mapping) else {}
            task = Task(
                id, Text.of(title), points, line, cases, function, uses, needs, probe, label, stand_in, findings,
                tolerance, exact_shape, in_place, bounds or {}, seconds, errors or {}, fields, show_answer,
            )  # fmt: skip
            self._add(self.tasks, task)
            return cases

        return declare

    def written(self, id: str, title: str | Text, points: float) -> None:
        """Declare a question that a person marks. In the solution, its answer is a string assigned to the name `id`.

        homework.written("why_scale", "Why scale the features?", points=10)
        """
        self._add(self.tasks, Task(id, Text.of(title), points, _callers_line(), written=True))

    def given(
        self,
        *functions: str,
        probe: Probe,
        bounds: Bounds,
        shows: Mapping[str, Text] | None = None,
        seconds: float = SECONDS,
    ) -> Callable[[_F], _F]:
        """Declare a check of functions that the lesson gives. It is run when a student has edited one of them.

        The end-to-end task is lost unless each field of the probe's result is within its bounds, so choose bounds
        that any harmless edit keeps. `shows` names the fields for the report.

            @homework.given("scale", probe=loss_after_training, bounds={"loss": (0, 0.7)})
            def table(rng):
                yield {"X": rng.normal(5000, 2000, (40, 2))}
        """
        line, id = _callers_line(), f"given:{','.join(functions)}"

        def declare(cases: _F) -> _F:
            title = Text.of(", ".join(functions))
            task = Task(
                id, title, 0, line, cases, probe=probe, bounds=bounds, seconds=seconds, fields=shows or {},
                watches=functions,
            )  # fmt: skip
            self._add(self.given_checks, task)
            return cases

        return declare

    def picture(
        self, task: str, title: str | Text, backdrop: Callable[[Any, Inputs], None] | None = None
    ) -> Callable[[_F], _F]:
        """Add a picture to the page. `draw(axes, inputs, result, **style)` is called for the student and the solution.

        It shows the case that the task's message quotes, or else the last; also the last if it cannot draw that one.

        @homework.picture("sigmoid", "The curve")
        def curve(axes, inputs, result, **style):
            axes.plot(inputs["z"], result, **style)
        """

        def declare(draw: _F) -> _F:
            self.pictures.append(Picture(task, Text.of(title), draw, backdrop))
            return draw

        return declare

    @property
    def points(self) -> float:
        return round(sum(task.points for task in self.tasks.values()), 6)

    @property
    def checks(self) -> dict[str, Task]:
        """Everything that has cases, and so a reference."""
        return {id: task for id, task in self.tasks.items() if not task.written} | self.given_checks

    @property
    def graded(self) -> list[str]:
        return list(dict.fromkeys(task.function for task in self.tasks.values() if task.function))

    @property
    def libraries(self) -> frozenset[str]:
        return frozenset().union(*(task.libraries for task in self.tasks.values()))

    @property
    def address(self) -> tuple[Path, Path]:
        """From which a worker imports these checks."""
        return self.folder, self.data

    @functools.cached_property
    def skeleton(self) -> Skeleton:
        """As built. The copy in assignment/ is the student's, and is never handed on."""
        return Skeleton(self.generated("skeleton.txt"))

    @property
    def handed(self) -> tuple[str, str]:
        """The name and the text of the file that students get: a notebook, if the solution is one."""
        if (self.folder / "skeleton.json").exists():
            return f"{self.name}.ipynb", self.generated("skeleton.json")
        return f"{self.name}.py", self.skeleton.text

    def data_named_in(self, text: str) -> list[Path]:
        """Each file in the data folder whose name is in the text, or whose folder's name is, in quotes."""

        def named(path: Path) -> bool:
            folders = "|".join(map(re.escape, path.relative_to(self.data).parts[:-1]))
            in_folder = folders and re.search(rf"[\"'/]({folders})/?[\"']", text)
            return bool(in_folder or re.search(rf"(?<![A-Za-z0-9_.-]){re.escape(path.name)}(?![A-Za-z0-9_])", text))

        return [path for path in sorted(self.data.rglob("*.*")) if path.is_file() and named(path)]

    def generated(self, name: str) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8")
        except FileNotFoundError:
            raise UserError(
                f"缺少 {self.folder / name}，请运行 buquan build。",
                f"{self.folder / name} is missing: run buquan build.",
            ) from None

    def error(self, task: Task | None, zh: str, en: str) -> AuthoringError:
        if task is None:
            return AuthoringError(self.folder / "checks.py", 1, zh, en)
        return AuthoringError(self.folder / "checks.py", task.line, f"{task.id}：{zh}", f"{task.id}: {en}")

    @staticmethod
    def _add(tasks: dict[str, Task], task: Task) -> None:
        if task.id in tasks:
            raise ValueError(f"the id {task.id!r} is declared twice")
        tasks[task.id] = task


def load(folder: Path, data: Path) -> Homework:
    with running_checks(folder):
        homework = checks.import_checks(folder, data)
        if not isinstance(homework, Homework):
            raise TypeError("`homework` must be a Homework")
    return homework


def _callers_line() -> int:
    return sys._getframe(2).f_lineno
