"""A source notebook of nbgrader's, from the copy to the marked class."""

import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_notebooks import (
    STUB,
    Course,
    answer,
    at,
    cell,
    check,
    exported,
    failed,
    graded,
    ipynb,
    locked,
    text,
    without_metadata,
)
from support import PORTABLE, environment, grade, linux_only, python, task, write

from autograder.notebooks.alignment import Alignment
from autograder.notebooks.authoring import from_nbgrader
from autograder.notebooks.placing import student_plan
from autograder.notebooks.work import read_work
from autograder.reading.cells import read_notebook
from autograder.reading.source import read_source

ONE, TWO = "ps1/one.ipynb", "ps1/two.ipynb"
MEAN = """
def mean(values):
    ### BEGIN SOLUTION
    return sum(values) / len(values)
    ### END SOLUTION
"""
FIRST = [
    text("# Heights\n\n![a ruler](img/ruler.png)"),
    locked("import numpy as np\nimport units\nheights = np.loadtxt('data/heights.csv').tolist()", "setup"),
    cell("%matplotlib inline\n1 / 0  # a deliberate error"),
    text("Write the mean."),
    answer(MEAN, "mean"),
    check("assert mean([1, 2, 6]) == 3", "test_mean", 2, hidden="assert mean([-7001, 7003]) == 1"),
    text("Centre the heights, in centimetres."),
    answer(
        "heights = [h * units.CM for h in heights]\nresult = [h - mean(heights) for h in heights]",
        "centre",
    ),
    check("assert np.allclose(result, [-10, 0, 10])", "test_centre", 3),
    answer("result = max(heights) - min(heights)", "spread"),
    check("", "test_spread", 1, hidden="assert round(result) == int(open('expected.txt').read())"),
    answer("result = 'B'", "choice"),
    check("assert result in 'ABCD'", "test_choice", 1, hidden="assert result == 'B'"),
    text("Why centre them?"),
    graded("Since the intercept then stands apart.", "why", "markdown", grade=True, solution=True, points=4),
    cell("open('answers.txt', 'w').write(result)"),
]
SECOND = [
    text("# Words\nCount the words of a sentence."),
    answer(
        "def count(sentence):\n    ### BEGIN SOLUTION\n    return len(sentence.split())\n    ### END SOLUTION", "count"
    ),
    check("(count('a b') == 2) + (count(' a  b ') == 2)", "test_mean", 2),
    check("assert count('') == 1", "impossible", 5),
    graded(
        "Draw it.\n=== BEGIN MARK SCHEME ===\nOne point for labelled axes.\n=== END MARK SCHEME ===",
        "draw",
        "markdown",
        task=True,
        locked=True,
        points=1,
    ),
]
FILES = {
    ONE: FIRST,
    TWO: SECOND,
    "ps1/units.py": "CM = 100\n",
    "ps1/data/heights.csv": "1.6\n1.7\n1.8\n",
    "ps1/data/unused.csv": "0\n",
    "ps1/img/ruler.png": "picture",
    "ps1/expected.txt": "20",
    "ps1/answers.txt": "B",
    "ps1/.ipynb_checkpoints/one-checkpoint.ipynb": FIRST,
}
TEST_MEAN = "one.test_mean"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("课程"), FILES)
    course.built = course.run("build").stdout
    return course


def students(course):
    """Each one's first notebook, and the tasks that it should lose."""

    def solved(**answers):
        return course.solved(ONE, **answers)

    def without(cells, *ids):
        return [each for n, each in enumerate(cells) if n not in [at(cells, id) for id in ids]]

    right, wrong = solved(), solved(mean="def mean(values):\n    return sum(values)")
    spot = at(right, "mean")
    return {
        "right": (right, {}),
        "untouched": (
            course.released(ONE),
            dict.fromkeys([TEST_MEAN, "test_centre", "test_spread", "test_choice"], "blank"),
        ),
        "wrong": (wrong, {TEST_MEAN: "wrong"}),
        "blank": (solved(mean=STUB), {TEST_MEAN: "blank"}),
        "fitted": (solved(mean="def mean(values):\n    return 3"), {TEST_MEAN: "wrong"}),
        "crashing": (solved(mean="def mean(values):\n    return values[9]"), {TEST_MEAN: "crashed"}),
        "bracket": (solved(mean="def mean(values):\n    return sum（values) / 3"), {TEST_MEAN: "crashed"}),
        "exiting": (solved(mean="import os\ndef mean(values):\n    os._exit(0)"), {TEST_MEAN: "crashed"}),
        "spoiling": (solved(centre="heights = result = [0]"), {"test_centre": "wrong"}),
        "helping": (
            solved(mean="def mean(values):\n    return 0\ntop = max", spread="result = top(heights) - min(heights)"),
            {TEST_MEAN: "wrong"},
        ),
        "twice": (solved(mean=STUB, spread="result = 7"), {TEST_MEAN: "blank", "test_spread": "wrong"}),
        "choosing": (solved(choice="result = 'C'"), {"test_choice": "wrong"}),
        "peeking": (solved(spread="result = int(open('expected.txt').read())"), {"test_spread": "crashed"}),
        "relocked": (solved(setup="heights = []"), {}),
        "deleting": (without(right, "setup", "test_mean", "test_centre", "test_spread"), {}),
        "duplicating": ([*wrong[: spot + 1], cell("print(1)"), *right[spot:]], {}),
        "moving": ([*right[:3], *right[9:11], *right[3:9], *right[11:]], {}),
        "stripped": (without_metadata(right), {}),
        "bare": (without_metadata(without(right, "test_mean", "test_centre", "test_spread", "test_choice")), {}),
        "exporting": (exported(right), {}),
        "exportwrong": (exported(solved(spread="result = 7")), {"test_spread": "wrong"}),
    }


@pytest.fixture(scope="module")
def marked(course):
    second = course.solved(TWO)
    works = {
        name: {"first.ipynb" if isinstance(work, list) else "first.py": work, "另一个.ipynb": second}
        for name, (work, _) in students(course).items()
    }
    right = course.solved(ONE, why="My own reason.")
    works["partly"] = {"a.ipynb": right, "b.ipynb": course.solved(TWO, count="count = lambda s: s.count(' ') + 1")}
    works["single"] = {"a.ipynb": [*right[: at(right, "why")], text("In a new cell."), right[-1]]}
    return course.mark(works)


def test_build_says_what_students_get_and_what_is_left_out(course):
    handed = {
        path.relative_to(course.root / "assignment/ps1").as_posix() for path in course.root.glob("assignment/**/*.*")
    }
    assert handed == {"one.ipynb", "two.ipynb", "units.py", "data/heights.csv", "img/ruler.png"}
    assert "students do not get: answers.txt, data/unused.csv, expected.txt" in course.built
    assert "9 points by tests, and 5 by hand" in course.built
    assert "the solution fails it: impossible" in course.built


def test_the_released_cells_are_those_that_nbgrader_releases(course, tmp_path):
    for name in (ONE, TWO):
        write(tmp_path / "source" / name, ipynb(FILES[name]))
    python("-m", "nbgrader", "generate_assignment", "ps1", cwd=tmp_path)
    for name in (ONE, TWO):
        theirs = json.loads((tmp_path / "release" / name).read_bytes())["cells"]
        assert ["".join(c["source"]) for c in course.released(name)] == ["".join(c["source"]) for c in theirs]


def test_one_mistake_costs_one_task_wherever_the_cells_are(course, marked):
    expected = {name: lost for name, (_, lost) in students(course).items()}
    assert {name: failed(marked[name]) for name in expected} == expected
    assert (marked["right"]["score"], marked["right"]["max_score"]) == (9, 9)
    assert "test_centre" in marked["wrong"]["notes"][0]


def test_partial_credit_written_answers_and_a_missing_notebook(course, marked):
    assert marked["partly"]["score"] == 8
    assert failed(marked["single"]) == {"two.test_mean": "blank"}
    assert "My own reason." in (course.out / "staff/partly.html").read_text("utf-8")
    assert "In a new cell." in (course.out / "feedback/single.html").read_text("utf-8")


def test_feedback_shows_the_visible_assertion_and_nothing_hidden(course, marked):
    assert task(marked["wrong"], TEST_MEAN)["message"] == "assert mean([1, 2, 6]) == 3\nmean([1, 2, 6]) → 9"
    assert task(marked["crashing"], TEST_MEAN)["diagnosis"] == "index_out_of_range"
    assert task(marked["crashing"], TEST_MEAN)["line"] == 2
    assert "U+FF08" in task(marked["bracket"], TEST_MEAN)["message"]
    assert task(marked["fitted"], TEST_MEAN)["message"] == "a hidden test fails"
    for name in ("fitted", "wrong", "blank", "untouched", "crashing"):
        pages = "".join(path.read_text("utf-8") for path in (course.out / "feedback").glob(f"{name}.*"))
        assert "7001" not in pages and "len(values)" not in pages


def test_the_portable_path_gives_the_same_marks(course):
    works = {"wrong": students(course)["wrong"][0]}
    assert failed(course.mark(works, "--unconfined", name="portable", env=PORTABLE)["wrong"]) == {
        TEST_MEAN: "wrong",
        "two.test_mean": "blank",
    }


def test_a_student_grades_a_handout_that_holds_no_secret(course, tmp_path):
    course.run("handout", tmp_path / "kit")
    kit, alone = tmp_path / "kit", {"PYTHONPATH": ""}
    everything = b"".join(path.read_bytes() for path in kit.rglob("*") if path.is_file() and path.suffix != ".py")
    for secret in ("7001", "len(values)", "expected.txt", "intercept", "labelled axes", "result == 'B'"):
        assert secret.encode() not in everything
    assert grade(kit=kit, cwd=kit, env=alone)["score"] == 0
    write(kit / "assignment/ps1/one-Copy1.ipynb", ipynb(course.solved(ONE, choice="result = 'C'")))
    (homework,) = grade("ps1", kit=kit, cwd=kit, env=alone)["homeworks"]
    assert failed(homework) == {"two.test_mean": "blank"}
    assert task(homework, "test_spread")["score"] is None
    assert "More tests will follow" in homework["notes"][0]


def test_verify_passes_and_the_other_commands_say_that_they_pass_over_it(course, tmp_path):
    printed = course.run("verify").stdout
    assert "one.ipynb: solution 7, untouched 0" in printed and "cost another question 0/" in printed
    assert "Passed over ps1" in course.run("release", tmp_path / "nbgrader").stdout
    assert "Passed over ps1" in python("-m", "pytest", "homeworks", cwd=course.root, status=5).stdout


@linux_only
def test_gradescope_holds_back_hidden_verdicts_and_carries_nothing_forward(course, tmp_path):
    course.run("gradescope", tmp_path / "g.zip")
    with zipfile.ZipFile(tmp_path / "g.zip") as archive:
        assert b"len(values)" not in b"".join(archive.read(n) for n in archive.namelist() if not n.endswith(".py"))
        archive.extractall(tmp_path / "source")
    write(tmp_path / "submission/mine.ipynb", ipynb(course.solved(ONE, mean="def mean(values):\n    return 3")))
    command = [sys.executable, "-m", "autograder.marking.gradescope", "en"]
    subprocess.run(command, cwd=tmp_path / "source", env=environment(PYTHONPATH=""), check=True)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    tests = {test["name"].removeprefix("ps1: "): test for test in results["tests"]}
    assert (tests[TEST_MEAN]["score"], tests[TEST_MEAN]["visibility"]) == (0, "after_published")
    assert tests[f"{TEST_MEAN} (visible tests)"]["status"] == "passed"
    assert (tests["test_centre"]["score"], tests["test_centre"].get("visibility")) == (0, None)
    assert tests["test_spread"]["score"] == 1


def test_an_edited_source_must_be_built_again_and_a_students_work_is_kept(tmp_path):
    course = Course(tmp_path, {TWO: SECOND})
    assert "Run buquan build" in course.run("handout", "kit", status=2).stderr
    course.run("build")
    work = write(tmp_path / "assignment" / TWO, ipynb(course.solved(TWO)))
    write(tmp_path / "solution" / TWO, ipynb([text("return len(sentence.split())"), *SECOND]))
    assert (
        "has changed since it was built"
        in course.run("mark", "assignment", "--out", "m", "--unconfined", status=2).stderr
    )
    assert "not overwritten: assignment" in course.run("build", status=2).stderr
    assert "sentence.split" in work.read_text("utf-8")
    assert "the answer is in assignment/ps1/two.ipynb" in course.run("verify", status=1).stdout


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([check("### AUTOTEST f(1)", "t")], "cell 1: AUTOTEST is not supported"),
        (
            [text("a"), answer("### BEGIN SOLUTION\nx = 1", "a")],
            "cell 2: BEGIN SOLUTION and END SOLUTION are not in pairs",
        ),
        ([check("pass", "t"), check("pass", "t")], "used twice"),
        ([check("pass", "t", points=-1)], "points must be a number"),
        (ipynb([check("pass", "t")], language="R"), "only Python is supported, and not R"),
        ([cell("x = 1")], "has no source notebook"),
        ('{"cells": [', "may be damaged"),
        ([cell("import cv2"), check("assert cv2", "t")], "pip install opencv-python"),
    ],
)
def test_what_cannot_be_taken_is_refused_by_name(tmp_path, content, said):
    assert said in Course(tmp_path, {"a/a.ipynb": content}).run("build", status=2).stderr


@given(st.lists(st.tuples(st.sampled_from(["add", "delete", "duplicate"]), st.integers(0, 99)), max_size=6))
def test_each_test_runs_after_its_own_answer_and_before_the_next(edits):
    source = [each for n in range(4) for each in (answer("x = 0", f"a{n}"), check(f"assert x == {n}", f"t{n}"))]
    draft = from_nbgrader.read("a.ipynb", read_notebook("", ipynb(source))[0])
    cells = json.loads(draft.for_students())["cells"]
    for n in range(4):
        cells[2 * n]["source"] = f"x = {n}"
    for edit, number in edits:
        spot = number % len(cells)
        if edit == "add":
            cells.insert(spot, cell("print('trying')"))
        elif edit == "duplicate":
            cells.insert(spot, cells[spot])
        elif "x = " not in "".join(cells[spot]["source"]):
            del cells[spot]
    x = None
    for step in student_plan(Alignment(draft.notebook, read_work(read_source("a.ipynb", ipynb(cells).encode())))):
        if isinstance(step, int):
            assert x == f"x = {step // 2}"
        elif step.statement.code.startswith("x = "):
            x = step.statement.code


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        ("# start hidden", "# end hidden"),
        ("# 隐藏测试开始", "# 隐藏测试结束"),
    ],
)
def test_a_courses_own_markers_hide_a_test(begin, end):
    cells = [
        answer("x = 7001", "x"),
        check(f"assert x  # hidden ones begin below\n{begin}\nassert x == 7001\n{end}", "t", 1),
    ]
    notebook = from_nbgrader.read("a.ipynb", read_notebook("a.ipynb", ipynb(cells))[0]).notebook
    test = notebook.cells[-1]
    assert test.released.strip() == "assert x  # hidden ones begin below" and test.test.hidden and "7001" in test.source
