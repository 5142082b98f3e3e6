"""Files in which one thing could be blamed for another."""

import json
import re

import pytest
from support import (
    COURSE,
    LOGISTIC,
    SIGMOID,
    buquan,
    edited,
    grade,
    grade_each,
    lost,
    notebook,
    python,
    solution,
    task,
    write,
)

CLASSIFY = "np.where(sigmoid(wx) > 0.5, 1.0, 0.0)"
LESSON = solution().rpartition('# %% tags=["script"]')[0]
WITH_MAX = LESSON.replace(SIGMOID, "result = max(1, 0) / (ONE + np.exp(-wx))").replace("Array = ", "ONE = 1\nArray = ")
CIRCLE = """
X, y = np.array([[1.0, 2], [1, -1], [1, 0.5]]), np.array([1.0, 0, 1])
w = BGD(X, y, 3, 0.1)
base = np.mean(sigmoid(X @ w))
"""
FILES = {
    "a circle": solution(LOGISTIC, (SIGMOID, "result = base / (1 + np.exp(-wx))"), ("Array = ", "base = 2\nArray = "))
    + CIRCLE,
    "a builtin rebound": notebook(WITH_MAX, "max = 4"),
    "a constant rebound": notebook(WITH_MAX, "ONE = 5"),
    "rebound in a script": WITH_MAX + "max = 4\n",
    "wrong all along": notebook(WITH_MAX.replace("ONE = 1", "ONE = 2"), "ONE = 5"),
    "opposite labels": solution(LOGISTIC, (CLASSIFY, CLASSIFY.replace(">", "<"))),
    "opposite predictions": solution(LOGISTIC, ("classify(testX @ w)", "classify(-testX @ w)")),
    "the error rate": solution(LOGISTIC, ("predict(X, w) == y", "predict(X, w) != y")),
    "another threshold": solution(LOGISTIC, (CLASSIFY, "sigmoid(wx) >= 0.8")),
    "other labels": solution(LOGISTIC, (CLASSIFY, CLASSIFY.replace("0.0", "-1.0"))),
    "per cent": solution(LOGISTIC, ("float(np.mean(predict", "100 * float(np.mean(predict")),
    "an import in a demo": notebook(
        "%%demo\nfrom scipy.special import expit", LESSON.replace(SIGMOID, "result = expit(wx)")
    ),
    "the data, from assignment/": solution(
        LOGISTIC,
        (SIGMOID, f"assert len(loadData('../data/data.xls')) == len(loadData('data/data.xls'))\n    {SIGMOID}"),
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {label: (LOGISTIC + (".ipynb" if text[0] == "{" else ".py"), text) for label, text in FILES.items()}
    return grade_each(tmp_path_factory.mktemp("verdicts"), files)


def test_only_what_is_wrong_is_lost(graded):
    sigmoid = {"sigmoid": "wrong", "train": "blocked"}
    assert {label: lost(homework) for label, homework in graded.items() if lost(homework)} == {
        "a circle": sigmoid,
        "wrong all along": sigmoid,
        "rebound in a script": sigmoid | {"sigmoid": "crashed"},
        "opposite labels": {"train": "wrong"},
        "opposite predictions": {"train": "wrong"},
        "the error rate": {"train": "wrong"},
        "an import in a demo": sigmoid | {"sigmoid": "crashed"},
    }


@pytest.mark.parametrize(
    ("label", "id", "words"),
    [
        ("rebound in a script", "sigmoid", "right until this line changes `max`"),
        ("opposite labels", "train", "`classify` has been edited"),
        ("opposite predictions", "train", "`predict` has been edited"),
        ("an import in a demo", "sigmoid", "`expit` is imported or defined in a cell that begins with `%%demo`"),
    ],
)
def test_the_true_cause_is_named(graded, label, id, words):
    assert words in task(graded[label], id)["hint"]


ANSWER = "肘部之后再加簇，惯性就降得很少了"


def k_means_with(*answer_cells):
    """As a notebook whose cell for the written answer has been deleted, with these cells in its place."""
    before, _, rest = edited("k_means")[1].partition('choosing_k = r"""')
    *code, question, _ = before.split("\n# %%")
    prose = "\n".join(line[2:] for line in question.split("\n")[1:])
    cells = [("code", "\n#".join(code)), ("markdown", prose), *answer_cells, ("code", rest.partition('"""')[2])]
    return json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})


@pytest.mark.parametrize(
    ("cells", "message", "next_step"),
    [
        ([("markdown", ANSWER)], "", "Next: hand in"),
        ([("code", "print(1)"), ("code", f"# {ANSWER}")], "", "Next: hand in"),
        ([("code", "print(1)")], "has been deleted, and none was found", "Next: fill in"),
    ],
)
def test_a_written_answer_is_found_in_a_new_cell(tmp_path, cells, message, next_step):
    path = write(tmp_path / "k_means.ipynb", k_means_with(*cells))
    said = python(COURSE / "grade.py", path, "--html", tmp_path / "a.html").stdout
    assert message in said and next_step in said and "All passed" not in said
    assert (ANSWER in (tmp_path / "a.html").read_text("utf-8")) == (not message)


GIVEN = """import numpy as np
SCALE = 2
T = np.array([1.0, 2.0])

def flag(x):
    return x > 0
"""
FUNCTIONS = "def f(x):\n    return SCALE * x\n\ndef g(x):\n    return x + T[0]\n\ndef h(x):\n    return x * SCALE\n"
QUESTIONS = {"explain": "Explain what the scale does.", "why": "Why?"}
CHECKS = """from autograder import Homework
homework = Homework("H", week=1)
def xs(rng):
    yield {"x": rng.normal(size=9)}
def rescaled(student, inputs):
    student.SCALE = 7.0
    return student.h(inputs["x"])
def flagged(student, inputs):
    return {"right": float((student.flag(inputs["x"]) == (inputs["x"] > 0)).mean())}
homework.task("f", "f", points=1, function="f")(xs)
homework.task("g", "g", points=1, function="g")(xs)
homework.task("h", "h", points=1, function="h", probe=rescaled)(xs)
homework.task("all", "all", points=1, probe=lambda student, inputs: student.f(inputs["x"]))(xs)
homework.given("flag", probe=flagged, bounds={"right": (1, 1)})(xs)
homework.written("explain", "Explain", points=1)
homework.written("why", "Why", points=1)
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Grades a file in a course whose lesson gives values and a function, and asks two questions."""
    buquan("init", course := tmp_path_factory.mktemp("small") / "course")
    blanks = re.sub(r"    return .*\n", r"    ### BEGIN SOLUTION\n\g<0>    ### END SOLUTION\n", FUNCTIONS)
    place = 'r"""\n### BEGIN SOLUTION\nThe model answer.\n### END SOLUTION\n"""'
    asked = "".join(f"\n# %% [markdown]\n# {text}\n\n# %%\n{id} = {place}\n" for id, text in QUESTIONS.items())
    write(course / "solution/small.py", f"# %%\n{GIVEN}\n# %%\n{blanks}{asked}")
    write(course / "homeworks/small/checks.py", CHECKS)
    buquan("build", cwd=course)

    def graded(text):
        path = write(course / "work" / ("small.ipynb" if text[0] == "{" else "small.py"), text)
        return grade(path, "--lang", "en", kit=None, cwd=course)["homeworks"][0]

    return graded


def test_a_value_that_the_lesson_gives_is_not_blamed(small):
    hint = task(small(GIVEN + FUNCTIONS.replace("SCALE * x", "SCALE + x")), "f")["hint"]
    assert "wrong operator" in hint and "neither" not in hint


@pytest.mark.parametrize("change", ["T[0] = 0", "np.negative(T, out=T)", "U = T\nU *= 3"])
def test_a_later_cell_may_change_a_value_in_place(small, change):
    assert task(small(notebook(GIVEN, FUNCTIONS, change)), "g")["status"] == "passed"


def test_a_later_change_does_not_excuse_a_wrong_function(small):
    assert task(small(notebook(GIVEN, FUNCTIONS.replace("T[0]", "T[1]"), "T[0] = 0")), "g")["status"] == "wrong"


def test_no_call_is_offered_where_the_probe_sets_the_scene(small):
    homework = small(
        GIVEN + re.sub("return .*", "return np.cos(x[::-1] ** 3) + np.sin(x) ** 5 - np.tanh(x + 9)", FUNCTIONS)
    )
    assert [id for id in "gh" if "To try it" in task(homework, id)["message"]] == ["g"]


@pytest.mark.parametrize("answered", QUESTIONS)
def test_an_answer_in_a_new_cell_counts_for_its_own_question_alone(small, answered):
    cells = json.loads(notebook(GIVEN, FUNCTIONS))["cells"]
    for id, question in QUESTIONS.items():
        role = {"nbgrader": {"solution": True, "grade": True, "grade_id": id}}
        place = {"source": ANSWER} if id == answered else {"source": "请补全", "metadata": role}
        cells += [{"cell_type": "markdown", "source": question}, {"cell_type": "markdown", **place}]
    homework = small(json.dumps({"cells": cells}))
    assert {id for id in QUESTIONS if task(homework, id)["message"] != "not answered yet"} == {answered}


def test_the_line_that_replaces_a_given_function_is_named(small):
    result = task(small(f"{GIVEN}flag = lambda x: x < 0\n{FUNCTIONS}"), "all")
    assert result["line"] == GIVEN.count("\n") + 1 and "replaces the lesson's `flag`" in result["hint"]
