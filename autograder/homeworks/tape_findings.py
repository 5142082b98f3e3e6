"""Findings for the tasks that use the probes in running/tensors.py."""

from collections.abc import Sequence

import numpy as np

from autograder.declaring.homework import Finding, Trial
from autograder.explaining.findings import finding, numbers, ratio
from autograder.running.compare import fault, flat

_NEGATIVE = finding(
    "loss_negative",
    "损失算出了负数，而平方的平均不可能是负的。",
    "The loss came out negative, which a mean of squares cannot.",
)


def loss_form(trials: Sequence[Trial]) -> Finding | None:
    """The loss's gradient, which is a list, is compared only when its value is right."""
    if not isinstance(trials[0].expected, list):
        return _NEGATIVE if any(isinstance(trial.got, float) and trial.got < 0 for trial in trials) else None
    return finding(
        "tape_cut",
        "损失的数值是对的，但 TensorFlow 无法对它正确求导。是不是用了 NumPy 的函数、`.numpy()`、`float()`，"
        "或者新建了张量？`GradientTape` 只能跟踪 TensorFlow 自己的运算。",
        "The loss has the right value, but TensorFlow cannot differentiate it. Does it use a NumPy function, "
        "`.numpy()` or `float()`, or make a new tensor? A `GradientTape` follows only TensorFlow's own operations.",
    )


def _is_a_step(trials: Sequence[Trial]) -> bool:
    starts = [flat(list(trial.inputs.values())[2:]) for trial in trials]
    rates = [ratio(start - got, right, 0) for start, (got, right) in zip(starts, numbers(trials), strict=False)]
    return bool(rates) and all(rate and rate > 0 for rate in rates)


def gradient_form(trials: Sequence[Trial]) -> Finding | None:
    got, expected = trials[0].got, trials[0].expected
    if isinstance(got, list | tuple) and any(part is None for part in got):
        return finding(
            "gradient_none",
            "导数是 `None`：`GradientTape` 没有看到从这个变量到损失的运算。损失是在 `with` 块里面算的吗？"
            "求导的对象是传进来的那两个变量本身吗？",
            "A derivative is `None`: the `GradientTape` saw no step from that variable to the loss. Is the loss worked "
            "out inside the `with` block? Is it differentiated by the very variables that were passed in?",
        )
    single = got[0] if isinstance(got, list | tuple) and len(got) == 1 else got
    if any(fault(single, part, 1e-3) is None for part in expected):
        return finding(
            "gradient_only_one",
            "这只是其中一个导数。两个参数各需要一个，按顺序放在一起交回。",
            "This is only one of the derivatives. Each parameter needs one, and both are returned together, in order.",
        )
    if not isinstance(got, list | tuple) or len(got) != len(expected):
        return None
    if _is_a_step(trials):
        return finding(
            "gradient_takes_step",
            "交回的是下降一步之后的参数。这个函数只负责求导，更新由训练循环来做。",
            "These are the parameters after a step of descent. This function only differentiates: "
            "the training loop takes the step.",
        )
    right = [
        all(
            isinstance(t.got, list | tuple) and fault(t.got[i : i + 1], t.expected[i : i + 1], 1e-3) is None
            for t in trials
        )
        for i in range(len(expected))
    ]
    if sum(right) == len(right) - 1 > 0:
        name = list(trials[0].inputs)[2 + int(np.argmin(right))]
        return finding(
            "gradient_one_wrong",
            f"只有对 `{name}` 的导数不对。",
            f"Only the derivative with respect to `{name}` is wrong.",
        )
    return None
