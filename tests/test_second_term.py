"""The example course: its solutions against oracles, its lessons as scripts, and what `verify` cannot list."""

import functools
import re
import runpy

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.metrics import log_loss
from support import COURSE, edited, grade_each, lost, python, task


@functools.cache
def lesson(name):
    return runpy.run_path(str(COURSE / "solution" / f"{name}.py"))


def test_softmax_agrees_with_scipy():
    Z = np.random.default_rng(0).normal(size=(3, 5)) + np.array([[1000], [0], [-1000]])
    np.testing.assert_allclose(lesson("neural_network")["softmax"](Z), softmax(Z, axis=1))


@pytest.mark.parametrize("name", ["W1", "b1", "W2", "b2"])
def test_backward_agrees_with_finite_differences(name):
    code, rng = lesson("neural_network"), np.random.default_rng(1)
    X, Y = rng.normal(size=(7, 4)), np.eye(3)[np.arange(7) % 3]
    params = {key: rng.normal(size=shape) for key, shape in {"W1": (4, 5), "b1": 5, "W2": (5, 3), "b2": 3}.items()}

    def loss(move):
        return log_loss(Y, code["forward"](X, params | {name: params[name] + move})["P"])

    moves = np.eye(params[name].size).reshape(-1, *params[name].shape) * 1e-6
    measured = np.reshape([(loss(move) - loss(-move)) / 2e-6 for move in moves], params[name].shape)
    grads = code["backward"](X, Y, params, code["forward"](X, params))
    np.testing.assert_allclose(grads[name], measured, atol=1e-7, strict=True)
    np.testing.assert_allclose(code["update"](params, grads, 0.3)[name], params[name] - 0.3 * measured, atol=1e-7)


def test_k_means_agrees_with_scikit_learn():
    X = np.random.default_rng(2).normal(size=(200, 3))
    model, oracle = lesson("k_means")["KMeans"](X[:4]), KMeans(4, init=X[:4], n_init=1, tol=0).fit(X)
    np.testing.assert_allclose(model.distances(X), cdist(X, X[:4]))
    np.testing.assert_array_equal(model.fit(X), oracle.labels_)
    np.testing.assert_allclose(model.centres, oracle.cluster_centers_)
    assert model.inertia(X) == pytest.approx(oracle.inertia_)


def test_a_tie_goes_to_the_first_centre_and_an_empty_cluster_stays():
    model = lesson("k_means")["KMeans"](np.array([[-1.0], [1.0], [50.0]]))
    assert model.fit(np.array([[0.0], [-2.0], [3.0]])).tolist() == [0, 0, 1]
    assert model.centres.tolist() == [[-1], [3], [50]]


@pytest.mark.parametrize(("shape", "window", "size"), [((8, 8), (3, 3), 2), ((7, 11), (2, 4), 3), ((3, 2), (3, 2), 1)])
def test_convolution_and_pooling_agree_with_tensorflow(shape, window, size):
    code, rng = lesson("digits_cnn"), np.random.default_rng(3)
    nn, image, kernel = code["tf"].nn, rng.integers(-99, 99, shape) / 8, rng.normal(size=window)
    convolved = nn.conv2d(image[None, :, :, None], kernel[:, :, None, None], 1, "VALID").numpy()[0, :, :, 0]
    pooled = nn.max_pool2d(image[None, :, :, None], size, size, "VALID").numpy()[0, :, :, 0]
    np.testing.assert_allclose(code["convolve"](image, kernel), convolved, strict=True)
    np.testing.assert_allclose(code["max_pool"](image, size), pooled.astype(float), strict=True)


@pytest.mark.parametrize(
    ("name", "options", "measure", "least", "pictures"),
    [
        ("neural_network", ["--steps", 100], "test accuracy", 0.9, {"loss_curve", "hidden_units", "hardest_digits"}),
        ("k_means", ["--starts", 1], "commonest digit", 0.6, {"centres_moving", "centres", "inertia_by_k"}),
        ("digits_cnn", ["--epochs", 4], "test accuracy", 0.85, {"one_stage", "loss_curve", "hardest_digits"}),
    ],
)
def test_a_lesson_learns_and_draws(tmp_path, name, options, measure, least, pictures):
    printed = python(f"solution/{name}.py", *options, "--out", tmp_path, cwd=COURSE).stdout
    assert float(re.search(rf"{measure} = (.*)", printed)[1]) > least
    assert {path.stem for path in tmp_path.glob("*.png")} == pictures


def test_answers_that_span_functions_or_fail_only_in_training(tmp_path):
    files = {
        "own cache": edited(
            "neural_network", ('"P": P}', '"P": P, "on": Z1 > 0}'), ('(cache["Z1"] > 0)', 'cache["on"]')
        ),
        "wrong forward": edited("neural_network", (' + params["b1"]', "")),
        "narrow": edited("digits_cnn", ("layers.Flatten(),\n", "layers.Flatten(), layers.Dense(1),\n")),
        "untrained": edited("digits_cnn", ("keras.optimizers.Adam(lr)", "keras.optimizers.SGD(0.0)")),
    }
    graded = grade_each(tmp_path, files, kit=COURSE)
    assert {label: lost(homework) for label, homework in graded.items()} == {
        "own cache": {},
        "wrong forward": {"forward": "wrong", "train": "blocked"},
        "narrow": {"train": "wrong"},
        "untrained": {"train": "wrong"},
    }
    assert task(graded["narrow"], "train")["diagnosis"] == "accuracy_low"
    assert "a width of only 1" in task(graded["narrow"], "train")["hint"]
