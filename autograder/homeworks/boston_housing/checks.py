"""Boston house prices. On every case below, the student's function must return what the solution does."""

from typing import Any

import numpy as np
from numpy.random import Generator

from autograder import Cases, Homework, Inputs, Text
from autograder.homeworks.tape_findings import gradient_form, loss_form
from autograder.running.tensors import on_tensors, recorded_loss, taped_loss

from . import probes

homework = Homework(Text("波士顿房价", "Boston house prices"), week=3, rehearsal={"steps": 2})


def houses_and_weights(rng: Generator) -> Cases:
    for m in (3, 4, 7):
        yield {
            "x": rng.uniform(-2, 2, (m, 13)).round(1),
            "y": rng.uniform(5, 30, (m, 1)).round(1),
            "weights": rng.uniform(-2, 2, (13, 1)).round(1),
            "bias": rng.uniform(12, 18, 1).round(1),
        }


homework.task(
    "loss",
    Text("均方根误差", "RMSE"),
    points=40,
    function="loss",
    probe=taped_loss,
    shows={"loss": Text("损失", "loss"), "gradient": Text("损失的梯度", "gradient")},
    stand_in=recorded_loss,
    findings=[loss_form],
)(houses_and_weights)

homework.task(
    "gradient",
    Text("梯度", "gradient"),
    points=40,
    function="gradient",
    uses=["loss"],
    probe=on_tensors,
    findings=[gradient_form],
)(houses_and_weights)


@homework.task(
    "train",
    Text("训练", "training"),
    points=20,
    needs=["loss", "gradient"],
    probe=probes.training,
    shows={
        "weights": Text("权重", "weights"),
        "bias": Text("偏置", "bias"),
        "losses": Text("每一步的损失", "losses"),
        "test RMSE": Text("测试集上的均方根误差", "test RMSE"),
    },
    tolerance=1e-3,
    bounds={"test RMSE": (0, 4.5)},  # always guessing the mean gives 8.46
    seconds=30,
)
def descent_reaches_the_weights_and_beats_the_baseline(rng: Generator) -> Cases:
    table = np.loadtxt(homework.data / "boston_house_prices.csv", delimiter=",", skiprows=1)
    table = table[np.random.default_rng(0).permutation(len(table))]  # the lesson's split
    x = ((table[:, :13] - table[:300, :13].mean(axis=0)) / table[:300, :13].std(axis=0)).round(2)
    y = table[:, 13:]
    yield {"x": x[:300], "y": y[:300], "test_x": x[400:], "test_y": y[400:], "rate": round(rng.uniform(1, 1.3), 3)}


def diagonal(axes: Any, inputs: Inputs) -> None:
    axes.plot([5, 50], [5, 50], color="gray", lw=1, label=str(Text("完全准确", "perfect prediction")))
    axes.set(
        xlabel=Text("实际房价（千美元）", "actual price ($1000s)"),
        ylabel=Text("预测房价（千美元）", "predicted price ($1000s)"),
    )


@homework.picture("train", Text("预测房价与实际房价", "Predicted against actual prices"), backdrop=diagonal)
def prices(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    predicted = inputs["test_x"] @ result["weights"] + result["bias"]
    axes.plot(inputs["test_y"], predicted, **style | {"linestyle": "none", "marker": "o"})


@homework.picture("train", Text("每一步的损失", "The loss by step"))
def losses(axes: Any, inputs: Inputs, result: Any, **style: Any) -> None:
    axes.set(xlabel=Text("步数", "step"), ylabel=Text("损失", "loss"))
    axes.plot(result["losses"], **style)
