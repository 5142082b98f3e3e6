"""The part of the checks that runs beside the student's code."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder import Inputs, Student, needs

STEPS = (1, 2, 4, 8, 16, 48)
_CLEAR_WEIGHTS = np.array([[0.0], [4.0], [4.0]])


@needs("scipy.special")
def library_sigmoid(inputs: Inputs, recorded: object) -> Callable[..., Any]:
    from scipy.special import expit

    return expit


def training(student: Student, inputs: Inputs) -> dict[str, Any]:
    X, y, losses = inputs["X"], inputs["y"], []
    for steps in STEPS:
        w = np.asarray(student.call("BGD", X=X, y=y, iter_num=steps, alpha=inputs["alpha"])).reshape(-1, 1)
        losses.append(np.mean(student.call("loss", X=X, y=y, w=w)))
    right = (inputs["held_out_X"] @ w > 0).ravel() == inputs["held_out_y"]
    return {"weights": w, "losses": np.array(losses), "held-out accuracy": right.mean()}


def prepared(student: Student, inputs: Inputs) -> dict[str, Any]:
    """The lesson's training, on the features as the student's file prepares them. Any sound scaling will do."""
    X, y = np.asarray(student.with_ones(student.normalization(inputs["features"].copy()))), inputs["y"]
    w = np.asarray(student.BGD(X, y, 1000, 0.05)).reshape(-1, 1)
    return {"loss after training": float(np.mean(student.loss(X, y, w)))}


def predicted(student: Student, inputs: Inputs) -> dict[str, Any]:
    """Labels of another kind, such as -1 and 1 or words, are no fault: only the opposite label counts."""
    labels = np.ravel(student.predict(inputs["X"], _CLEAR_WEIGHTS.copy()))
    return {"share with the opposite label": float(np.mean(labels == 1 - inputs["y"]))}


def scored(student: Student, inputs: Inputs) -> dict[str, Any]:
    """As a share or in per cent."""
    accuracy = student.Precision(inputs["X"], inputs["y"].astype(float), _CLEAR_WEIGHTS.copy())
    return {"accuracy of right labels": float(np.mean(accuracy))}
