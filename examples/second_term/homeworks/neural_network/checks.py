"""A neural network. On every case below, the student's function must return what the solution does."""

import numpy as np

from autograder import Homework, Text, needs

from . import hints

homework = Homework(Text("神经网络", "A neural network"), week=1, rehearsal={"steps": 2, "hidden": 4})

SIZES = [(4, 3, 5, 2), (5, 2, 6, 3), (4, 4, 4, 4), (1, 5, 7, 3), (9, 6, 3, 5)]  # m, n, h, k


def network(rng, n, h, k):
    """No bias is 0, or leaving it out would pass. b1 ends in a 5, so that no unit sits on ReLU's corner."""
    shapes = {"W1": (n, h), "b1": h, "W2": (h, k), "b2": k}
    params = {name: (rng.uniform(0.1, 1, s) * rng.choice([-1, 1], s)).round(1) for name, s in shapes.items()}
    return params | {"b1": (params["b1"] + 0.005).round(3)}


def only(result, *keys):
    """A student may keep more. The keys are in the order of the working, so a report names the first wrong step."""
    if isinstance(result, dict) and result.keys() >= set(keys):
        return {key: result[key] for key in keys}
    return result


@homework.task(
    "softmax",
    "softmax",
    points=15,
    function="softmax",
    exact_shape=True,
    findings=[hints.softmax],
    errors=hints.SOFTMAX_ERRORS,
)
def scores(rng):
    for shape in [(2, 3), (3, 3), (1, 4), (6, 10)]:
        yield {"Z": rng.uniform(-3, 3, shape).round(1)}
    yield {"Z": rng.integers(-8, 8, (3, 4)) / 4 + [[1000], [0], [-1000]]}  # quarters, which float32 holds exactly
    yield {"Z": np.array([[-1000, 1000, -1000, -1000, 999], [-20, 30, 28.5, 0, 29]])}


def cached(student, inputs):
    return only(student.call("forward", **inputs), "Z1", "A1", "Z2", "P")


@homework.task(
    "forward",
    Text("前向传播", "forward pass"),
    points=20,
    function="forward",
    probe=cached,
    exact_shape=True,
    findings=[hints.first_wrong_step],
    errors=hints.FORWARD_ERRORS,
)
def samples(rng):
    for m, n, h, k in SIZES:
        yield {"X": rng.uniform(-2, 2, (m, n)).round(1), "params": network(rng, n, h, k)}


def gradients(student, inputs):
    """On the student's own cache, with whatever else they keep in it. A failed `forward` is replayed."""
    cache = student.call("forward", X=inputs["X"], params=inputs["params"])
    grads = only(student.call("backward", **inputs, cache=cache), "W2", "b2", "W1", "b1")
    if not isinstance(grads, dict):
        return grads
    return grads | {"shapes": " ".join(str(np.shape(part)) for part in grads.values())}  # or (1, h) would pass for (h,)


@homework.task(
    "backward",
    Text("反向传播", "backward pass"),
    points=35,
    function="backward",
    probe=gradients,
    shows={"shapes": Text("各个导数的形状", "shapes")},
    exact_shape=True,
    findings=[hints.first_wrong_gradient],
    errors=hints.BACKWARD_ERRORS,
)
def labelled_samples(rng):
    for m, n, h, k in SIZES:
        X, Y = rng.uniform(-2, 2, (m, n)).round(1), np.eye(k)[rng.integers(k, size=m)]
        yield {"X": X, "Y": Y, "params": network(rng, n, h, k)}


@homework.task(
    "update",
    Text("更新参数", "update"),
    points=15,
    function="update",
    in_place=True,
    exact_shape=True,
    findings=[hints.step_taken],
    errors=hints.DICT_ERRORS,
)
def steps(rng):
    for _, n, h, k in SIZES[:3]:
        yield {"params": network(rng, n, h, k), "grads": network(rng, n, h, k), "lr": round(rng.uniform(0.15, 0.45), 2)}


@needs("sklearn.datasets")
def descent(student, inputs):
    """Few digits and few steps, so that an answer in plain loops has time."""
    from sklearn.datasets import load_digits

    digits, rng = load_digits(), np.random.default_rng(inputs["seed"])
    X, Y = digits.data[:100] / 16, np.eye(10)[digits.target[:100]]
    params, losses = {name: values / 4 for name, values in network(rng, 64, 12, 10).items()}, []
    for _ in range(25):
        cache = student.forward(X, params)
        losses.append(-np.log(cache["P"][Y == 1]).mean())
        params = student.update(params, student.backward(X, Y, params, cache), 0.4)
    return {"losses": np.array(losses)}


@homework.task(
    "train",
    Text("训练", "training"),
    points=15,
    probe=descent,
    shows={"losses": Text("每一步的损失", "losses")},
    tolerance=0.02,
    seconds=30,
)
def starting_weights(rng):
    yield {"seed": int(rng.integers(10**6))}


def scored(student, inputs):
    return {"accuracy of right labels": float(student.accuracy(0.05 + 0.85 * inputs["Y"], inputs["Y"]))}


@homework.given(
    "accuracy",
    probe=scored,
    bounds={"accuracy of right labels": (0.25, 100)},  # a share, or per cent
    shows={"accuracy of right labels": Text("全部猜对时的准确率", "accuracy of right labels")},
)
def labels(rng):
    yield {"Y": np.eye(3)[rng.permutation(9) % 3]}


@homework.picture("train", Text("每一步的损失", "The loss by step"))
def loss_curve(axes, inputs, result, **style):
    axes.set(xlabel=Text("步数", "step"), ylabel=Text("交叉熵", "cross-entropy"))
    axes.plot(result["losses"], **style)
