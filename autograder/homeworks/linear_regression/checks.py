"""The line fit. On every case below, the student's function must return what the solution does."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder import Cases, Homework, Inputs, Text
from autograder.homeworks.tape_findings import gradient_form, loss_form
from autograder.running.tensors import on_tensors, recorded_loss, taped_loss

from . import probes

homework = Homework(Text("线性回归", "Line fit"), week=2, rehearsal={"steps": 2})


def points_and_a_line(rng: Generator) -> Cases:
    """Slope and intercept differ in sign and size, so that swapping them shows."""
    for n, sign in [(3, 1), (4, -1), (7, 1)]:
        x, y = rng.uniform(-2, 3, (2, n)).round(1)
        weights, bias = (sign * rng.uniform([1.5, -0.9], [2.5, -0.4])).round(1).tolist()
        yield {"x": x, "y": y, "weights": weights, "bias": bias}


homework.task(
    "loss",
    Text("均方误差", "squared error"),
    points=40,
    function="loss",
    probe=taped_loss,
    shows={"loss": Text("损失", "loss"), "gradient": Text("损失的梯度", "gradient")},
    stand_in=recorded_loss,
    findings=[loss_form],
)(points_and_a_line)

homework.task(
    "gradient",
    Text("梯度", "gradient"),
    points=40,
    function="grad",
    uses=["loss"],
    probe=on_tensors,
    findings=[gradient_form],
)(points_and_a_line)


@homework.task(
    "train",
    Text("训练", "training"),
    points=20,
    needs=["loss", "gradient"],
    probe=probes.training,
    shows={"slope and intercept": Text("斜率和截距", "slope and intercept"), "losses": Text("每一步的损失", "losses")},
    tolerance=1e-3,
    seconds=30,
)
def descent_reaches_the_least_squares_line(rng: Generator) -> Cases:
    """With x standardised, this rate closes about 70% of the gap at each step."""
    x, noise = rng.standard_normal((2, 40))
    x = (x - x.mean()) / x.std()
    yield {"x": x.round(3), "y": (6 * x - 5 + noise).round(3), "rate": round(rng.uniform(0.33, 0.38), 3)}


def scatter(axes: Any, inputs: Inputs) -> None:
    axes.plot(inputs["x"], inputs["y"], ".", color="gray", label=str(Text("数据", "data")))
    axes.set(xlabel="x", ylabel="y")


@homework.picture("train", Text("拟合的直线", "The fitted line"), backdrop=scatter)
def fitted_line(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    x = np.sort(inputs["x"])
    axes.plot(x, np.polyval(result["slope and intercept"], x), **style)


@homework.picture("train", Text("每一步的损失", "The loss by step"))
def losses(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    axes.set(xlabel=Text("步数", "step"), ylabel=Text("损失", "loss"))
    axes.plot(result["losses"], **style)
