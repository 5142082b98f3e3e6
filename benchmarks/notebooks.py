"""A class of 100 on a notebook with tests of its own, beside the tools that it was written for."""

import argparse
import csv
import importlib.util
import json
import os
import random
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import Gradebook

from autograder import kit
from benchmarks.classroom import notebook
from benchmarks.measure import Timing, clock, python

STUDENTS = 100
Answers = list[str | None]  # for each question, its function's body; None if it is left blank


class Question(NamedTuple):
    header: str
    right: str
    wrong: str
    visible: str
    hidden: str
    then: str = ""  # given code that follows the function


LIGHT = [
    Question(
        "def mean(x):",
        "return x.sum() / len(x)",
        "return x.sum()",
        "mean(np.array([1, 3])) == 2",
        "mean(np.ones(5)) == 1",
    ),
    Question(
        "def centre(x):",
        "return x - mean(x)",
        "return x + mean(x)",
        "centre(np.array([1, 3]))[0] == -1",
        "centre(np.ones(3)).sum() == 0",
    ),
    Question(
        "def variance(x):",
        "return mean(centre(x) ** 2)",
        "return mean(centre(x))",
        "variance(np.array([0, 4])) == 4",
        "variance(np.arange(5)) == 2",
    ),
    Question(
        "def words(s):", "return s.split()", "return list(s)", "words('a b') == ['a', 'b']", "words(' a ') == ['a']"
    ),
    Question(
        "def longest(s):",
        "return max(words(s), key=len)",
        "return min(words(s))",
        "longest('a bb') == 'bb'",
        "longest('ccc a') == 'ccc'",
    ),
]
# About three seconds of plain Python, in a cell that every later test depends on.
HEAVY = [
    Question(
        "def step(w):",
        "return w - 0.001 * (w - 3)",
        "return w - 0.001 * (w + 3)",
        "step(3) == 3",
        "step(1003) == 1002",
        "w = 0\nfor _ in range(30_000_000):\n    w = step(w)",
    ),
    Question("def error():", "return abs(w - 3)", "return abs(w + 3)", "error() < 1e-6", "error() >= 0"),
]


def notebooks(folder: Path, options: argparse.Namespace) -> None:
    _compare(folder / "light", "A light notebook", LIGHT, STUDENTS, options)
    if options.heavy_students:
        _compare(folder / "heavy", "A heavy one", HEAVY, options.heavy_students, options)


def _compare(folder: Path, title: str, questions: list[Question], size: int, options: argparse.Namespace) -> None:
    rng = random.Random(options.seed)
    students = {f"2027{number:03}": _answers(questions, number, rng) for number in range(size)}
    sample = dict(list(students.items())[: options.peer_students])
    ours = {
        "`buquan mark`": _buquan(folder / "first", questions, students, _for_nbgrader),
        "the same in Otter's format": _buquan(folder / "second", questions, students, _for_otter),
        "portable path": _buquan(folder / "portable", questions, sample, _for_nbgrader, portable="1"),
    }
    peers = {"`nbgrader autograde`": _nbgrader(folder / "nbgrader", questions, sample)}
    if importlib.util.find_spec("otter"):
        peers["`otter run`, on every core"] = _otter(folder / "otter", questions, sample)
    print(f"\n| {title} | Students | Time for each | Ratio | Processor time | Fair marks |\n{'|---' * 6}|")
    first = 0.0
    for name, job in (ours | peers).items():
        before = _processor_seconds()
        with clock(timing := Timing()):
            marks = job()
        computed = (_processor_seconds() - before) / len(marks)
        fair = sum(marks[id] == _deserved(questions, students[id]) for id in marks)
        assert name in peers or fair == len(marks), f"{name} gave a wrong mark"
        each = timing.median / len(marks)
        first = first or each
        times = f"{each:.3g} s | {each / first:.1f} | {computed:.3g} s"
        print(f"| {name} | {len(marks)} | {times} | {fair}/{len(marks)} |", flush=True)


def _processor_seconds() -> float:
    """Of the commands that have ended, with the processes that they waited for."""
    times = os.times()
    return times.children_user + times.children_system


def _answers(questions: list[Question], number: int, rng: random.Random) -> Answers:
    """Every other student has one answer wrong, blank or not compiling, so that any sample is like the class."""
    answers: Answers = [f"{question.right}  # {number}" for question in questions]
    if number % 2:
        spot = number // 2 % len(questions)
        answers[spot] = rng.choice([questions[spot].wrong, questions[spot].wrong, None, "return (1 +"])
    return answers


def _deserved(questions: list[Question], answers: Answers) -> float:
    return sum((answer or "").startswith(q.right) for q, answer in zip(questions, answers, strict=True))


def _code(question: Question, body: str | None) -> str:
    return f"{question.header}\n    {body or 'raise NotImplementedError()'}\n{question.then}"


def _text(source: str, kind: str = "markdown") -> dict[str, object]:
    return {"cell_type": kind, "source": source}


def _written(cells: list[dict[str, object]]) -> str:
    book = json.loads(notebook([{"source": "import numpy as np"}, *cells]))
    for cell in book["cells"]:
        if cell["cell_type"] != "code":
            del cell["outputs"], cell["execution_count"]
    return json.dumps(book)


def _for_nbgrader(questions: list[Question], answers: Answers | None) -> str:
    """A student's notebook; or, without answers, the source."""
    cells: list[dict[str, object]] = []
    for n, question in enumerate(questions):
        role: dict[str, Any] = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
        body = answers[n] if answers else f"### BEGIN SOLUTION\n    {question.right}\n    ### END SOLUTION"
        hidden = "" if answers else f"\n### BEGIN HIDDEN TESTS\nassert {question.hidden}\n### END HIDDEN TESTS"
        test = role | {"grade_id": f"t{n}", "grade": True, "locked": True, "points": 1}
        cells += [
            _text(f"Question {n}"),
            {"source": _code(question, body), "metadata": {"nbgrader": role | {"grade_id": f"a{n}", "solution": True}}},
            {"source": f"assert {question.visible}{hidden}", "metadata": {"nbgrader": test}},
        ]
    return _written(cells)


def _for_otter(questions: list[Question], answers: Answers | None) -> str:
    """A student's notebook as Otter releases it; or, without answers, the master."""
    if answers:
        cells: list[dict[str, object]] = [{"source": "import otter\ngrader = otter.Notebook()"}]
        for n, question in enumerate(questions):
            cells += [
                _text(f"Question {n}"),
                {"source": _code(question, answers[n])},
                {"source": f'grader.check("q{n}")'},
            ]
        return _written(cells)
    cells = [_text("# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\nrun_tests: false", "raw")]
    for n, question in enumerate(questions):
        cells += [_text(f"# BEGIN QUESTION\nname: q{n}\nall_or_nothing: true", "raw"), _text(f"Question {n}")]
        cells += [_text("# BEGIN SOLUTION", "raw"), {"source": _code(question, f"{question.right} # SOLUTION")}]
        cells += [_text("# END SOLUTION", "raw"), _text("# BEGIN TESTS", "raw")]
        cells += [{"source": f"assert {question.visible}"}, {"source": f"# HIDDEN\nassert {question.hidden}"}]
        cells += [_text("# END TESTS", "raw"), _text("# END QUESTION", "raw")]
    return _written(cells)


# Each of these prepares a course, and returns the job that is timed: marking the students, by their ids.


def _buquan(
    course: Path,
    questions: list[Question],
    students: dict[str, Answers],
    written: Callable[[list[Question], Answers | None], str],
    portable: str = "",
) -> Callable[[], dict[str, float]]:
    kit.write(course / "pyproject.toml", "[tool.buquan]\n")
    kit.write(course / "solution/hw/hw.ipynb", written(questions, None))
    for id, answers in students.items():
        kit.write(course / "submitted" / id / "hw.ipynb", written(questions, answers))
    run = partial(python, "-m", "autograder", cwd=course, BUQUAN_PORTABLE=portable)
    run("build")

    def mark() -> dict[str, float]:
        run("mark", "submitted", "--out", "marks", *["--unconfined"] * bool(portable))
        with (course / "marks/grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: float(row["hw"]) for row in csv.DictReader(file)}

    return mark


def _nbgrader(course: Path, questions: list[Question], students: dict[str, Answers]) -> Callable[[], dict[str, float]]:
    kit.write(course / "nbgrader_config.py", "c = get_config()\nc.CourseDirectory.course_id = 'peer'\n")
    kit.write(course / "source/hw/hw.ipynb", _for_nbgrader(questions, None))
    for id, answers in students.items():
        kit.write(course / "submitted" / id / "hw/hw.ipynb", _for_nbgrader(questions, answers))
    python("-m", "nbgrader", "generate_assignment", "hw", cwd=course)

    def mark() -> dict[str, float]:
        python("-m", "nbgrader", "autograde", "hw", cwd=course)
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "peer") as book:
            return {id: book.find_submission("hw", id).score for id in students}

    return mark


def _otter(course: Path, questions: list[Question], students: dict[str, Answers]) -> Callable[[], dict[str, float]]:
    kit.write(course / "hw.ipynb", _for_otter(questions, None))
    python("-m", "otter", "assign", "hw.ipynb", "dist", cwd=course)
    grader = shutil.copy(next(course.glob("dist/autograder/*.zip")), course / "grader.zip")
    for id, answers in students.items():
        kit.write(course / id / "hw.ipynb", _for_otter(questions, answers))

    def one(id: str) -> float:
        python("-m", "otter", "run", "-a", grader, "hw.ipynb", cwd=course / id)
        return sum(test.get("score", 0) for test in json.loads((course / id / "results.json").read_bytes())["tests"])

    def mark() -> dict[str, float]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return dict(zip(students, pool.map(one, students), strict=True))

    return mark
