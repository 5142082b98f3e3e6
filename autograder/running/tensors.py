"""Probes for TensorFlow homework. A case is (x, y, parameter, …): two tensors, and then the variables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.running.probes import Inputs, Student, needs

OTHER_ARGUMENTS = "the loss was not given the arguments that the gradient received"


def as_tensors(inputs: Inputs) -> tuple[Inputs, list[Any]]:
    """The case as TensorFlow values, and the variables among them."""
    import tensorflow as tf

    kinds = [tf.constant, tf.constant] + [tf.Variable] * len(inputs)
    tensors = {name: kind(np.asarray(inputs[name], np.float32)) for name, kind in zip(inputs, kinds, strict=False)}
    return tensors, list(tensors.values())[2:]


@needs("tensorflow")
def taped_loss(student: Student, inputs: Inputs) -> dict[str, Any]:
    """The loss, and its gradient too: a loss that cuts the tape is at fault, not the function that tapes it."""
    import tensorflow as tf

    tensors, variables = as_tensors(inputs)
    with tf.GradientTape() as recording:
        result = student.call(student.function, **tensors)
    differentiable = tf.is_tensor(result) and result.dtype.is_floating
    return {"loss": result, "gradient": recording.gradient(result, variables) if differentiable else None}


@needs("tensorflow")
def on_tensors(student: Student, inputs: Inputs) -> Any:
    return student.call(student.function, **as_tensors(inputs)[0])


@needs("tensorflow")
def recorded_loss(inputs: Inputs, recorded: dict[str, Any]) -> Callable[..., Any]:
    """Stands in for a loss: the plane that has the right value and slope at this case's parameters."""
    import tensorflow as tf

    def loss(*arguments: Any) -> Any:
        given = [tf.cast(argument, tf.float32) for argument in arguments]
        expected = [np.asarray(value, np.float32) for value in inputs.values()]
        if [tuple(value.shape) for value in given] != [value.shape for value in expected]:
            raise ValueError(OTHER_ARGUMENTS)
        moves = [value - origin for value, origin in zip(given, expected, strict=True)]
        distance = tf.reduce_max([tf.reduce_max(tf.abs(move)) for move in moves])
        tf.debugging.assert_less(distance, 0.05, OTHER_ARGUMENTS)  # near enough for finite differences
        rises = [tf.reduce_sum(move * slope) for move, slope in zip(moves[2:], recorded["gradient"], strict=True)]
        return recorded["loss"] + tf.add_n(rises)

    return loss


def descend(student: Student, gradient: str, inputs: Inputs, rate: float, steps: int) -> tuple[list[Any], Any]:
    """The variables after descent on the student's gradient, and the student's loss at each step."""
    tensors, variables = as_tensors(inputs)
    losses = [student.call("loss", **tensors)]
    for _ in range(steps):
        for variable, slope in zip(variables, student.call(gradient, **tensors), strict=True):
            variable.assign_sub(rate * np.reshape(np.asarray(slope, np.float32), variable.shape))
        losses.append(student.call("loss", **tensors))
    return variables, np.array([np.mean(value) for value in losses])
