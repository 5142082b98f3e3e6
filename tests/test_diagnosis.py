"""Hints for mistakes that are on no list, through the command."""

import runpy

import pytest
from support import BOSTON, LINE, LOGISTIC, SIGMOID, grade_each, lost, solution, task, write

LOSS, STEP = "np.log(1 - p))", "alpha / m * (X.T @ error)"
TAPE = "tape.gradient(value, [weights, bias])"
SLIPS = {  # the homework, its task, words of the hint, and the edits
    "a global": (LOGISTIC, "sigmoid", "`wx`, but reads `z`", ("(-wx)", "(-z)"), ("Array = ", "z = 1.0\nArray = ")),
    "no such global": (LOGISTIC, "sigmoid", "parameter `wx` is never used", ("(-wx)", "(-z)")),
    "a global count": (
        LOGISTIC, "cross_entropy", "`m` is neither",
        ("-np.mean(y", "-1 / m * np.sum(y"), ("Array = ", "m = 50\nArray = "),
    ),
    "an L2 term": (LOGISTIC, "cross_entropy", "`+ 0.1 * np.sum(w ** 2)`", (LOSS, LOSS + " + 0.1 * np.sum(w**2)")),
    "one term divided": (
        LOGISTIC, "cross_entropy", "`len(y)` applies to only one term",
        ("-np.mean(y * np.log(p) + (1 - y)", "-np.sum(y * np.log(p)) / len(y) - np.sum((1 - y)"),
    ),
    "a caret": (LOGISTIC, "sigmoid", "With that mended", ("np.exp(-wx)", "np.e ^ (-wx)")),
    "a tuple": (LOGISTIC, "bgd", "`w, []` is a tuple", ("return w\n", "return w, []\n")),
    "two slips": (LOGISTIC, "bgd", "those two changes", ("- " + STEP, "+ alpha * (X.T @ error)")),
    "a failed helper": (LOGISTIC, "bgd", "`- 0.1 * w` does not", (STEP, STEP + " - 0.1 * w"), (SIGMOID, "result = wx")),
    "a formula": (LOGISTIC, "decision_boundary", "`w1` times `x`", ("(w0 + w1 * x)", "(w0 + w1x)")),
    "a conflict": (
        LOGISTIC, "sigmoid", "merge conflict",
        ("    " + SIGMOID, f"<<<<<<< HEAD\n    {SIGMOID}\n=======\n>>>>>>> main"),
    ),
    "a number, though expm1 would mend it": (LOGISTIC, "sigmoid", "the number `2`", ("(1 + np.exp", "(2 + np.exp")),
    "a constant, which exp would mend": (LOGISTIC, "cross_entropy", "the number `0`", ("(1 - y)", "(0 - y)")),
    "a missing step": (
        LOGISTIC, "bgd", "after `X @ w`: putting it through `sigmoid`",
        ("sigmoid(X @ w) - y", "X @ w - y"), ("alpha / m", "alpha"),
    ),
    "a crash, and a sign behind it": (LOGISTIC, "bgd", "lacks a transpose", ("- " + STEP, "+ alpha / m * (X @ error)")),
    "a slip in a while loop": (
        LOGISTIC, "sigmoid", "`* 3` does not belong",
        (SIGMOID, f"n = 1\n    while n:\n        n -= 1\n    {SIGMOID} * 3"),
    ),
    "an axis": (BOSTON, "loss", "`axis=1` does not belong", ("tf.square(error))", "tf.square(error), axis=1)")),
    "floats": (BOSTON, "gradient", "call of `float` does not belong", (TAPE, f"[float(d) for d in {TAPE}]")),
}  # fmt: skip
UNKNOWN = {  # no small repair mends these, and one makes the loop endless
    "numpy": (LOGISTIC, "cross_entropy", ("result = -np.mean(", "result = np.cos(p[0, 0]) ** 3 - 7 * np.median(")),
    "one mistake, which a repair turns into another": (
        LOGISTIC,
        "cross_entropy",
        ("-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))", "np.mean(np.abs(y - p))"),
    ),
    "tensors": (LINE, "gradient", (TAPE, "[tf.sin(weights), tf.cos(bias)]")),
    "a loop": (
        LOGISTIC,
        "sigmoid",
        (SIGMOID, "n = 1\n    while n:\n        n -= 1\n    result = np.cos(wx)"),
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {label: (f"{name}.py", solution(name, *edits)) for label, (name, _, _, *edits) in SLIPS.items()}
    files |= {label: (f"{name}.py", solution(name, edit)) for label, (name, _, edit) in UNKNOWN.items()}
    return grade_each(tmp_path_factory.mktemp("slips"), files)


@pytest.mark.parametrize("label", SLIPS)
def test_the_cause_is_named(graded, label):
    _, id, words, *_ = SLIPS[label]
    assert words in task(graded[label], id)["hint"]


def test_the_line_is_that_of_the_slip(graded):
    name, id, _, edit = SLIPS["an L2 term"]
    assert edit[1] in solution(name, edit).split("\n")[task(graded["an L2 term"], id)["line"] - 1]


@pytest.mark.parametrize("label", UNKNOWN)
def test_with_no_cause_a_call_is_offered_and_the_mark_stands(graded, label, tmp_path, capsys):
    name, id, _ = UNKNOWN[label]
    result = task(graded[label], id)
    assert lost(graded[label]) == {id: "wrong", "train": "blocked"}
    assert "With that mended" not in (result["hint"] or "")
    *_, call, expectation = result["message"].split("\n")
    namespace = runpy.run_path(str(write(tmp_path / "right.py", solution(name))))
    capsys.readouterr()
    exec(call, namespace)
    first = expectation.partition(": ")[2].strip("[").replace(",", " ").split()[0]
    assert first[:-1] in capsys.readouterr().out
