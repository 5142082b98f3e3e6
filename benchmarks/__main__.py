"""python -m benchmarks [SECTION...] prints Markdown tables. A wrong mark stops it."""

import argparse
import contextlib
import csv
import importlib.util
import itertools
import random
import runpy
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import openpyxl

from autograder import kit
from autograder.authoring.solution import solutions
from autograder.reading.blanks import STUB
from benchmarks import classroom
from benchmarks.classroom import COURSE, Work
from benchmarks.measure import Timing, clock, compare, once, peak_memory, python, start
from benchmarks.notebooks import notebooks
from benchmarks.peers import Marks, Nbgrader, Otter

SOLUTIONS = solutions(COURSE, None)
RIGHT = [Work(solution.homework.name, solution.text, 100) for solution in SOLUTIONS]
NAMES = list(COURSE.homeworks)
buquan = partial(python, "-m", "autograder")


def table(title: str, timings: Mapping[str, Timing]) -> None:
    """Each time is also given as a multiple of the first."""
    first = next(iter(timings.values())).median
    print(f"\n| {title} | Median (range) | Peak memory | Ratio |\n|---|---|---|---|")
    for name, timing in timings.items():
        print(f"| {name} | {timing} | {timing.median / first:.2f} |", flush=True)


def student(folder: Path, options: argparse.Namespace) -> None:
    nbgrader, otter = Nbgrader(folder / "nbgrader", NAMES), _otter(folder)
    buquan("handout", folder / "kit")
    for title, works, imports in [
        ("The NumPy homework", RIGHT[:1], "numpy, matplotlib.pyplot"),
        ("All three", RIGHT, "tensorflow"),
    ]:
        files = [COURSE.solution / f"{work.homework}.py" for work in works]
        grade = partial(python, "grade.py", *files, "--fail-under", 100)
        tried = [folder / "tried" / file.name for file in files]
        for path, work in zip(tried, works, strict=True):
            kit.write(path, classroom.with_own_code(work).text)
        jobs: dict[str, Callable[[], object]] = {
            f"`import {imports}`": partial(python, "-c", f"import {imports}"),
            "`grade.py`": grade,
            "`grade.py`, with test calls": partial(python, "grade.py", *tried, "--fail-under", 100),
            "`grade.py`, the untouched kit": partial(python, folder / "kit/grade.py", expect="0/300"),
            "`grade.py`, portable path": partial(grade, BUQUAN_PORTABLE="1"),
            "`grade.py --html`": partial(grade, "--html", folder / "report.html"),
            "`nbgrader validate`": partial(nbgrader.check, works),
        }
        table(title, compare(jobs | {"`otter check`": partial(otter.check, works)} if otter else jobs, options.runs))
    for work in RIGHT[::2]:
        timings = {
            "`--watch`": _saves(folder, work, options.runs),
            "with test calls": _saves(folder, classroom.with_own_code(work), options.runs),
            "portable path": _saves(folder, work, options.runs, "1"),
        }
        peer = compare({"`nbgrader validate`": partial(nbgrader.check, [work])}, options.runs)
        table(f"Save to report, {work.homework}", timings | peer)


def _otter(folder: Path) -> Otter | None:
    return Otter(folder / "otter") if importlib.util.find_spec("otter") else None


def _saves(folder: Path, work: Work, runs: int, portable: str = "") -> Timing:
    kit.write(path := folder / f"{work.homework}.py", work.text)
    process, timing = start("grade.py", "--watch", path, BUQUAN_PORTABLE=portable), Timing()

    def report() -> None:
        assert process.stdout
        assert "100/100" in "".join(itertools.takewhile(lambda line: "Watching" not in line, process.stdout))

    try:
        report()
        for save in range(runs):
            with peak_memory(timing, every=1):
                time.sleep(5)  # a student's pause between saves
            with clock(timing):
                kit.write(path, f"{work.text}# {save}\n")
                report()
    finally:
        process.kill()
    return timing


def _mark(submissions: Path, out: Path, *options: str, portable: str = "") -> Marks:
    buquan("mark", submissions, "--out", out, *options, BUQUAN_PORTABLE=portable)
    return _marks_in(out)


def _marks_in(out: Path) -> Marks:
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {(row["student"], w.homework): float(row[w.homework]) for row in rows for w in RIGHT if row.get(w.homework)}


def marking(folder: Path, options: argparse.Namespace) -> None:
    students, submitted = list(classroom.students(100, options.seed)), folder / "in"
    expected = {(id, work.homework): work.score for id, works in students for work in works}
    classroom.write_class(submitted, 100, options.seed, unruly=0)
    nbgrader, otter, sample = Nbgrader(folder / "nbgrader", NAMES), _otter(folder), students[: options.peer_students]
    ours = partial(_mark, submitted)
    jobs: dict[str, Callable[[], Marks]] = {
        "`buquan mark`": partial(ours, folder / "out"),
        "the same again, unchanged": partial(ours, folder / "out"),
        "portable path": partial(ours, folder / "portable", "--unconfined", portable="1"),
        "`nbgrader autograde`": partial(nbgrader.mark, sample),
    }
    timings = {}
    for name, job in (jobs | {"`otter run`, on all cores": partial(otter.mark, sample)} if otter else jobs).items():
        marks: Marks = {}
        timing = once(lambda: marks.update(job()))  # noqa: B023 - called at once
        count = len({student for student, _ in marks})
        assert marks == expected or "nbgrader" in name or "otter" in name, marks.items() ^ expected.items()
        timings[f"{name}, {count} students"] = timing.per(count)
    table("Three homeworks, time for each student", timings)


def term(folder: Path, options: argparse.Namespace) -> None:
    for count in (100, 3000):
        submissions, out, first = folder / f"in{count}", folder / f"out{count}", NAMES[0]
        scores = classroom.write_class(submissions, count, options.seed, unruly=0, only=first)
        timings = {"marking": once(partial(buquan, "mark", submissions, "--out", out, "--hw", first))}
        book = openpyxl.load_workbook(out / "adjustments.xlsx")
        book.worksheets[0].append([student := next(iter(scores)), first, None, 1])
        book.save(out / "adjustments.xlsx")
        timings["an adjustment"] = once(partial(buquan, "mark", "--out", out))
        assert _marks_in(out) == {(id, first): own[first] for id, own in scores.items()} | {(student, first): 1}
        for pages in ("feedback", "staff"):
            shutil.rmtree(out / pages)
        timings["writing every page again"] = once(partial(buquan, "mark", "--out", out))
        table(f"The NumPy homework, {count} students", timings)


def scale(folder: Path, options: argparse.Namespace) -> None:
    timings = {}
    for count in (100, 1000):
        submissions, out = folder / f"in{count}", folder / f"out{count}"
        scores = classroom.write_class(submissions, count, options.seed, unruly=0.02)
        expected = {(id, name): score for id, own in scores.items() for name, score in own.items()}

        def mark() -> None:
            wrong = _mark(submissions, out).items() ^ expected.items()  # noqa: B023 - called at once
            assert not wrong, sorted(wrong)

        timings[f"{count} students"] = once(mark).per(count)
    table("With unruly files, time for each student", timings)
    shutil.rmtree(out)
    process = start("-m", "autograder", "mark", submissions, "--out", out)
    while process.poll() is None and _saved_results(out) < count / 2:
        time.sleep(1)
    process.kill()
    print(f"\nKilled at half way, it gave the same marks after a further {once(mark).median:.0f} s.")


def _saved_results(out: Path) -> int:
    address = f"{(out / '.buquan/term.db').as_uri()}?mode=rw"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute("SELECT count(*) FROM records WHERE name LIKE 'results %'").fetchone()[0]
    return 0


def fairness(folder: Path, options: argparse.Namespace) -> None:
    logistic, _, boston = SOLUTIONS
    cases = {
        "A wrong sign in the sigmoid": classroom.broken(logistic, "sigmoid", "result = 1 / (1 + np.exp(wx))"),
        "The sigmoid left blank": classroom.broken(logistic, "sigmoid", STUB),
        "A full-width bracket in the sigmoid": classroom.broken(logistic, "sigmoid", classroom.DAMAGE[0]),
        "An endless loop in the sigmoid": classroom.broken(logistic, "sigmoid", "while True: pass"),
        "An unused import that is not installed": RIGHT[0]._replace(
            text=logistic.text.replace("import numpy as np", "import seaborn_\nimport numpy as np")
        ),
        "Boston's root missing": classroom.broken(
            boston, "loss", "result = tf.reduce_mean((prediction(x, weights, bias) - y) ** 2)"
        ),
    }
    students = [(f"202700{number}", [work]) for number, work in enumerate(cases.values())]
    for id, (work,) in students:
        kit.write(folder / "in" / id / f"{work.homework}.py", work.text)
    tools, otter = [_mark(folder / "in", folder / "out"), {}], _otter(folder)
    for name in {works[0].homework for _, works in students}:
        tools[1] |= Nbgrader(folder / name, [name]).mark([s for s in students if s[1][0].homework == name])
    tools.append(otter.mark([s for s in students if "while True" not in s[1][0].text]) if otter else {})
    print("\n| One slip, the rest right | buquan | nbgrader | Otter |\n|---|---|---|---|")
    for label, (id, (work,)) in zip(cases, students, strict=True):
        scores = [f"{marks[id, work.homework]:g}" if (id, work.homework) in marks else "not run" for marks in tools]
        print(f"| {label} | {' | '.join(scores)} |")


def lessons(folder: Path, options: argparse.Namespace) -> None:
    boston, logistic = COURSE.solution / "boston_housing.py", COURSE.solution / "logistic_regression.py"
    plain = SOLUTIONS[2].text.replace("lesson.compiled(descend)", "descend").replace("tf.range(", "range(")
    kit.write(folder / "eager.py", plain)
    run = partial(python, cwd=folder)
    jobs: dict[str, Callable[[], object]] = {
        "the lesson": partial(run, boston, expect="3.97"),
        "with a plain eager loop": partial(run, folder / "eager.py", expect="3.97"),
    }
    table("`boston_housing.py`, 10000 epochs", compare(jobs, options.runs))
    rng, sheets = random.Random(options.seed), {rows: folder / f"{rows}.csv" for rows in (5000, 50000)}
    for rows, sheet in sheets.items():
        lines = (f"{rng.gauss(1.7, 0.1):.2f},{rng.gauss(5000 + n % 2 * 3000, 2000):.0f},{n % 2}\n" for n in range(rows))
        kit.write(sheet, "身高,月薪,喜欢\n" + "".join(lines))
    table(
        "`logistic_regression.py --data`",
        compare(
            {f"{rows} rows": partial(run, logistic, "--data", sheet) for rows, sheet in sheets.items()}, options.runs
        ),
    )
    with contextlib.redirect_stdout(None):
        loadData = runpy.run_path(str(logistic))["loadData"]

    table("`loadData`", compare({f"{n} rows": partial(loadData, sheet) for n, sheet in sheets.items()}, options.runs))


def authoring(folder: Path, options: argparse.Namespace) -> None:
    for name in ("autograder", "solution", "data", "docs"):
        shutil.copytree(kit.ROOT / name, folder / name)
    for name in ("grade.py", "pyproject.toml"):
        shutil.copy(kit.ROOT / name, folder)
    run, fresh = partial(buquan, cwd=folder), (f"new{number}" for number in itertools.count())
    jobs: dict[str, Callable[[], object]] = {
        "`import tensorflow`": partial(python, "-c", "import tensorflow"),
        "`build`": partial(run, "build"),
        "`verify`": partial(run, "verify"),
        "`verify`, the second course": partial(buquan, "verify", cwd=kit.ROOT / "examples/second_term"),
        "`init`": lambda: run("init", next(fresh)),
        "`verify`, a new course": partial(buquan, "verify", cwd=folder / "new0"),
        "`handout`": lambda: run("handout", next(fresh)),
        "`release`": lambda: run("release", next(fresh)),
    }
    table("Authoring", compare(jobs, options.runs))


if __name__ == "__main__":
    every = (student, marking, term, scale, fairness, lessons, authoring, notebooks)
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer-students", type=int, default=25, help="how many of the 100 the peers mark")
    parser.add_argument("--heavy-students", type=int, default=100, help="the heavy notebook's class; 0 for none")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the classes; default: a new one")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"unknown section: {', '.join(unknown)}")
    print(f"seed {arguments.seed}")
    for chosen in arguments.sections or sections:
        with tempfile.TemporaryDirectory() as scratch:
            sections[chosen](Path(scratch), arguments)
