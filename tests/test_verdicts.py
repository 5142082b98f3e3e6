"""Files in which one thing could be blamed for another."""

import json

import pytest
from support import COURSE, LOGISTIC, SIGMOID, edited, grade_each, lost, notebook, python, solution, task, write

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
