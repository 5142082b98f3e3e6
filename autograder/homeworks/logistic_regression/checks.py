"""Logistic regression. On every case below, the student's function must return what the solution does."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder import Cases, Homework, Inputs, Text
from autograder.running.figures import drawn_lines

from . import findings, probes

homework = Homework(
    Text("逻辑回归", "Logistic regression"),
    week=1,
    warm=["scipy.special", "sklearn.metrics"],
    requires=["openpyxl"],
    rehearsal={"steps": 4},
)


def samples(rng: Generator, m: int, n: int) -> tuple[Any, Any]:
    """Small features, so that no sigmoid saturates; m ≠ n and unequal classes, so that no mistake cancels."""
    X = np.column_stack([np.ones(m), rng.uniform(-1, 1, (m, n - 1)).round(2)])
    return X, rng.permutation(np.arange(m) < m // 3).astype(float)


@homework.task(
    "sigmoid",
    Text("sigmoid", "sigmoid"),
    points=15,
    function="sigmoid",
    exact_shape=True,
    stand_in=probes.library_sigmoid,
    findings=[findings.not_a_probability, findings.part_of_the_curve],
)
def sigmoid_of_each_element(rng: Generator) -> Cases:
    yield {"wx": (rng.uniform(0.5, 3, 3) * [-1, 0, 1]).round(1) + 0.0}
    yield {"wx": rng.uniform(-4, 4, (4, 1)).round(2)}
    yield {"wx": rng.uniform(-4, 4, (2, 3)).round(2)}
    yield {"wx": (np.linspace(-8, 8, 41) + rng.uniform(-0.1, 0.1)).round(2)}


@homework.task(
    "bgd", Text("BGD 更新", "BGD update"), points=25, function="BGD", uses=["sigmoid"], findings=[findings.steps_taken]
)
def weights_after_a_few_steps(rng: Generator) -> Cases:
    """Few steps, since convergence hides errors."""
    for m, n, steps in [(5, 3, 1), (7, 4, 1), (5, 3, 2), (6, 5, 3), (8, 3, 6)]:
        X, y = samples(rng, m, n)
        yield {"X": X, "y": y, "iter_num": steps, "alpha": round(rng.uniform(0.25, 0.8), 2)}
    # But one long descent, which comes closer to rest than `train` does: a loop that would stop early there does here.
    X = np.c_[np.ones(4), (np.array([-1, -0.6, 0.6, 1]) + rng.uniform(-0.1, 0.1, 4)).round(1)]
    yield {"X": X, "y": np.array([0.0, 0.0, 1.0, 1.0]), "iter_num": 150, "alpha": round(rng.uniform(0.9, 1), 2)}


@homework.task(
    "cross_entropy",
    Text("交叉熵", "cross-entropy"),
    points=25,
    function="loss",
    uses=["sigmoid"],
    tolerance=4e-3,  # room for a small epsilon inside the logarithm
    findings=[findings.impossible_loss],
)
def mean_cross_entropy(rng: Generator) -> Cases:
    for m, n in [(4, 3), (7, 4), (5, 2), (8, 3)]:
        X, y = samples(rng, m, n)
        yield {"X": X, "y": y, "w": (rng.uniform(0.3, 1, (n, 1)) * rng.choice([-1, 1], (n, 1))).round(2)}
    X, y = samples(rng, 5, 3)  # scores within (0, 1): an answer without the sigmoid gives a number, and can be named
    yield {"X": X, "y": y, "w": np.array([[0.5], [0.25], [-0.2]])}
    X, y = samples(rng, 4, 2)  # sure and wrong: clipping the probability at 0.01 is too coarse
    yield {"X": np.c_[X[:, 0], 1 - 2 * y], "y": y, "w": np.array([[0.1], [round(rng.uniform(4.8, 4.9), 2)]])}


@homework.task(
    "decision_boundary",
    Text("决策边界", "decision boundary"),
    points=15,
    function="plotDecisionBoundary",
    uses=["sigmoid"],
    probe=drawn_lines,
    shows=Text("直线的 [斜率 截距]", "the line's [slope intercept]"),
    tolerance=0.02,  # room for a contour traced on a grid
    findings=[findings.line_drawn],
)
def slope_and_intercept_of_the_line(rng: Generator) -> Cases:
    for m, signs in [(5, [1, 1, -1]), (12, [-1, 1, 1])]:
        w = (rng.uniform([0.5, 1.3, 2.4], [0.8, 1.8, 3.0]) * signs).round(1).reshape(3, 1)
        X, _ = samples(rng, m, 3)
        X[:2, 1:] = [[-1, 1], [1, -1]] if signs[2] < 0 else [[-1, -1], [1, 1]]  # a point on each side
        yield {"trainX": X, "trainY": (X @ w > 0).ravel().astype(float), "w": w}


@homework.task(
    "train",
    Text("训练", "training"),
    points=20,
    needs=["sigmoid", "bgd", "cross_entropy"],
    probe=probes.training,
    shows={
        "weights": Text("权重", "weights"),
        "losses": Text("每一步的损失", "losses"),
        "held-out accuracy": Text("新数据上的准确率", "held-out accuracy"),
    },
    tolerance=5e-3,
    bounds={"held-out accuracy": (0.75, 1)},
    seconds=30,
)
def weights_loss_and_accuracy_on_the_sheet(rng: Generator) -> Cases:
    from autograder.homeworks.samples import read_samples

    training, held_out = (read_samples(homework.data / name, features=2) for name in ("data.xls", "data_test.xls"))
    centre, span = training.mean(axis=0), np.ptp(training, axis=0)
    X, held_out_X = (np.c_[np.ones(len(t)), ((t - centre) / span)[:, :2]].round(4) for t in (training, held_out))
    alpha = round(rng.uniform(1, 2), 2)
    yield {"X": X, "y": training[:, 2], "alpha": alpha, "held_out_X": held_out_X, "held_out_y": held_out[:, 2]}


@homework.given(
    "normalization",
    "with_ones",
    probe=probes.prepared,
    bounds={"loss after training": (0, 0.69)},  # a coin toss has 0.693
    shows={"loss after training": Text("训练后的损失", "loss after training")},
)
def heights_and_salaries(rng: Generator) -> Cases:
    from autograder.homeworks.samples import read_samples

    table = read_samples(homework.data / "data.xls", features=2)
    yield {"features": table[:, :2], "y": table[:, 2]}


@homework.given(
    "classify",
    "predict",
    probe=probes.predicted,
    bounds={"share with the opposite label": (0, 0.25)},
    shows={"share with the opposite label": Text("标签正好相反的比例", "share with the opposite label")},
)
def clear_cases(rng: Generator) -> Cases:
    """So far from the boundary that any sound threshold gives the same labels."""
    y = np.arange(8) % 2
    yield {"X": np.c_[np.ones(8), (2 * y - 1) * rng.uniform(1, 2, 8).round(1), 2 * y - 1], "y": y}


@homework.given(
    "Precision",
    probe=probes.scored,
    bounds={"accuracy of right labels": (0.25, 100)},
    shows={"accuracy of right labels": Text("标签全对时的准确率", "accuracy of right labels")},
)
def the_same_cases(rng: Generator) -> Cases:
    yield from clear_cases(rng)


def scatter(axes: Any, inputs: Inputs) -> None:
    X, y, *_ = inputs.values()
    axes.plot(*X[y == 1, 1:].T, "rs", ms=4, label=str(Text("喜欢 (1)", "likes (1)")))
    axes.plot(*X[y == 0, 1:].T, "go", ms=4, label=str(Text("不喜欢 (0)", "does not like (0)")))
    axes.set(xlabel=Text("身高（归一化）", "height (normalised)"), ylabel=Text("月薪（归一化）", "salary (normalised)"))


def whole_curve(axes: Any, inputs: Inputs) -> None:
    wx = np.linspace(-1, 1) * max(np.abs(inputs["wx"]).max(), 4)
    axes.plot(wx, (1 + np.tanh(wx / 2)) / 2, color="#9ecae1", linewidth=1)
    axes.set(xlabel="wx", ylabel="sigmoid(wx)")


@homework.picture("sigmoid", Text("sigmoid 曲线", "The sigmoid curve"), backdrop=whole_curve)
def curve(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    axes.plot(np.ravel(inputs["wx"]), np.ravel(result), **style | {"linestyle": "none", "marker": "o"})


@homework.picture("decision_boundary", Text("你画的决策边界", "The boundary that you drew"), backdrop=scatter)
def boundary(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    axes.plot([-1, 1], np.polyval(result, [-1, 1]), **style)


@homework.picture("train", Text("每一步的损失", "The loss by step"))
def losses(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    axes.set(xlabel=Text("步数", "step"), ylabel=Text("交叉熵", "cross-entropy"))
    axes.plot(probes.STEPS, result["losses"], **style)


@homework.picture(
    "train",
    Text("训练出的边界（短线指向“喜欢”）", "The boundary after training (the tick points to likes)"),
    backdrop=scatter,
)
def learnt_boundary(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    w = np.ravel(result["weights"])
    foot, along = -w[0] * w[1:] / (w[1:] @ w[1:]), np.array([w[2], -w[1]]) / np.hypot(*w[1:])
    tick = foot + 0.15 * w[1:] / np.hypot(*w[1:])  # climbing the loss finds the same line, with its sides exchanged
    axes.plot(*np.column_stack([foot - 0.7 * along, foot, tick, foot, foot + 0.7 * along]), **style)
