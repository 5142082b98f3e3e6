"""A convolutional network. The two layers must return what the solution's do; the model need only learn."""

import numpy as np

from autograder import Homework, Text, needs

from . import hints

homework = Homework(Text("卷积神经网络", "A convolutional network"), week=3, rehearsal={"epochs": 1})
LEAST_ACCURACY = 0.9


@homework.task(
    "convolve",
    Text("卷积", "convolution"),
    points=30,
    function="convolve",
    findings=[hints.convolved],
    errors=hints.CONVOLVE_ERRORS,
)
def images_and_kernels(rng):
    """Of every proportion, and with no symmetry, so that a flip or a swap of the axes shows."""
    for image, kernel in [((3, 3), (2, 2)), ((5, 5), (3, 3)), ((2, 3), (2, 3)), ((6, 4), (3, 1)), ((4, 6), (2, 3))]:
        yield {"image": rng.uniform(-2, 3, image).round(1), "kernel": rng.uniform(-2, 2, kernel).round(1)}


@homework.task(
    "max_pool",
    Text("最大池化", "max-pooling"),
    points=25,
    function="max_pool",
    findings=[hints.pooled],
    errors=hints.POOL_ERRORS,
)
def images_and_sizes(rng):
    for shape, size in [((4, 4), 2), ((4, 6), 2), ((6, 3), 3), ((2, 3), 1), ((4, 4), 4)]:
        yield {"image": rng.uniform(-3, 9, shape).round(1), "size": size}
    yield {"image": rng.uniform(-9, -2, (4, 4)).round(1), "size": 2}  # a running maximum cannot start from 0
    for shape, size in [((5, 7), 2), ((8, 7), 3)]:
        image = rng.uniform(-3, 3, shape).round(1)
        image[-1] += 6  # what is to be dropped would win, if it were kept
        image[:, -1] += 6
        yield {"image": image.round(1), "size": size}


@needs("tensorflow")
def untrained(student, inputs):
    """Only the form of the output, which every architecture shares."""
    from tensorflow import keras

    keras.utils.set_random_seed(inputs["seed"])
    model = student.call("build_model")
    if not isinstance(model, keras.Model):
        return None if model is None else {"type": type(model).__name__}
    images = np.random.default_rng(inputs["seed"]).integers(2, size=(2, 8, 8, 1)).astype(np.float32)
    P = np.array([model(images, training=training) for training in (False, True)])  # dropout acts only in training
    sound = (P >= 0).all() and np.allclose(P.sum(axis=-1), 1, atol=0.005)
    return {"type": "Model", "output shape": str(P.shape[1:]), "rows are probabilities": bool(sound)}


@homework.task(
    "model",
    Text("搭网络", "the model"),
    points=25,
    function="build_model",
    probe=untrained,
    shows={
        "type": Text("类型", "type"),
        "output shape": Text("输出的形状", "output shape"),
        "rows are probabilities": Text("每一行是不是概率", "rows are probabilities"),
    },
    findings=[hints.model],
    errors=hints.MODEL_ERRORS,
    seconds=20,
)
def seeds(rng):
    yield {"seed": int(rng.integers(10**6))}


@needs("tensorflow", "sklearn.datasets")
def trained(student, inputs):
    """The lesson from end to end: one stage by hand, then the model. The test digits are the lesson's."""
    from sklearn.datasets import load_digits
    from tensorflow import keras

    digits = load_digits()
    order = np.random.default_rng(0).permutation(len(digits.images))
    X, y = digits.images[order, :, :, None] / 16, digits.target[order]
    by_hand = student.max_pool(np.asarray(student.convolve(X[0, :, :, 0], inputs["kernel"])), 2)
    keras.utils.set_random_seed(inputs["seed"])
    model = student.build_model()
    student.train(model, (X[:1400], y[:1400]), 40, 0.005)
    right = np.argmax(model(X[1400:].astype(np.float32)), axis=1) == y[1400:]
    by_digit = np.array([right[y[1400:] == digit].mean() for digit in range(10)])
    result = {"a digit, convolved and pooled": by_hand, "test accuracy": float(right.mean()), "by digit": by_digit}
    return result | suspects(model.layers if right.mean() < LEAST_ACCURACY else [])


def suspects(layers):
    """What may be holding a model back. One that learns well enough may be built in any way, and is not asked."""
    activations = [getattr(getattr(layer, "activation", layer), "__name__", type(layer).__name__) for layer in layers]
    return {
        "narrowest dense layer": min([10, *(getattr(layer, "units", 10) for layer in layers)]),
        "highest dropout rate": max([0, *(getattr(layer, "rate", 0) for layer in layers)]),
        "softmaxes": max(1, sum(name.lower() == "softmax" for name in activations)),
    }


@homework.task(
    "train",
    Text("训练", "training"),
    points=20,
    probe=trained,
    shows={
        "a digit, convolved and pooled": Text("一张图卷积再池化的结果", "a digit, convolved and pooled"),
        "narrowest dense layer": Text("最窄的全连接层", "narrowest dense layer"),
        "highest dropout rate": Text("最高的 Dropout 比例", "highest dropout rate"),
        "softmaxes": Text("softmax 的个数", "softmaxes"),
        "test accuracy": Text("测试准确率", "test accuracy"),
        "by digit": Text("每个数字的准确率", "by digit"),
    },
    bounds={
        "narrowest dense layer": (4, 10),
        "highest dropout rate": (0, 0.7),
        "softmaxes": (1, 1),
        "test accuracy": (LEAST_ACCURACY, 1),
        "by digit": (0, 1),  # it is only drawn
    },
    findings=[hints.accuracy],
    seconds=180,
)
def kernel_and_seed(rng):
    yield {"kernel": rng.uniform(-1, 1, (3, 3)).round(1), "seed": int(rng.integers(10**6))}


@homework.picture("train", Text("每个数字的测试准确率", "Test accuracy for each digit"))
def accuracies(axes, inputs, result, **style):
    axes.set(xlabel=Text("数字", "digit"), ylabel=Text("准确率", "accuracy"), xticks=range(10))
    axes.plot(result["by digit"], **style | {"linestyle": "none", "marker": "o"})
