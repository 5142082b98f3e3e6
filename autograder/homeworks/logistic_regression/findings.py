"""Descriptions that are true of a wrong answer, for mistakes that are on no list."""

from collections.abc import Sequence

import numpy as np

from autograder.declaring.homework import Finding, Trial
from autograder.explaining.findings import finding, numbers, ratio
from autograder.running.compare import close
from autograder.running.values import AnyOf


def not_a_probability(trials: Sequence[Trial]) -> Finding | None:
    if not any(((got < 0) | (got > 1)).any() for got, _ in numbers(trials)):
        return None
    return finding(
        "sigmoid_out_of_range",
        "sigmoid 的值是概率，应该总在 0 和 1 之间，而你的结果超出了这个范围。请逐项对照公式。",
        "A sigmoid's value is a probability, always between 0 and 1, but yours leaves that range. "
        "Compare it with the formula, term by term.",
    )


def part_of_the_curve(trials: Sequence[Trial]) -> Finding | None:
    """The last case sweeps the whole curve."""
    if not (pairs := numbers(trials)):
        return None
    z, right = trials[-1].inputs["wx"], np.abs(np.subtract(*pairs[-1])) < 1e-4
    for region, zh, en in [
        (z > 0, "正数", "positive"),
        (z < 0, "负数", "negative"),
        (abs(z) < 3, "0 附近的数", "small"),
    ]:
        if right[region].all() and not right.all():
            return finding(
                "sigmoid_partly_right",
                f"wx 是{zh}时结果正确，其他地方不对。同一个公式对所有实数都成立。",
                f"The result is right for {en} wx, and wrong elsewhere. One formula holds for every wx.",
            )
    return None


def steps_taken(trials: Sequence[Trial]) -> Finding | None:
    """The weights start at ones, so a one-step case shows the first step itself."""
    pairs = zip(trials, numbers(trials), strict=False)
    first = [(got - 1, expected - 1) for trial, (got, expected) in pairs if trial.inputs["iter_num"] == 1]
    if not first:
        return None
    short = numbers(trials)[:-1]  # the last case is the long one
    if short and all(close(got, expected, 1e-4) for got, expected in short):
        return finding(
            "bgd_long_descent",
            "步数少的时候都对，步数多就不对了。循环是不是提前停下了？它要走满 `iter_num` 步，每一步都一样。",
            "It is right for a few steps, and wrong for many. Does the loop stop early? It takes all `iter_num` "
            "steps, each like the others.",
        )
    if all(close(got, expected, 1e-3) for got, expected in first):
        return finding(
            "bgd_later_steps",
            "第一步是对的，之后就不对了。每一步都要从最新的权重出发，做同样的事。",
            "The first step is right, and later ones are not. Each must do the same, from the latest weights.",
        )
    factors = [ratio(got, expected) for got, expected in first]
    if not all(factors) or not (factor := factors[0]):
        return None
    if factor < 0:
        return finding(
            "bgd_wrong_way",
            f"第一步走反了方向，长度是正确步长的 {-factor:.3g} 倍。",
            f"The first step goes the wrong way, and is {-factor:.3g} times as long as the right one.",
        )
    return finding(
        "bgd_step_size",
        f"第一步的方向对了，但长度是正确步长的 {factor:.3g} 倍。请把步长的系数和公式对照。",
        f"The first step has the right direction, but is {factor:.3g} times as long as the right one. "
        "Compare the step's factor with the formula's.",
    )


def impossible_loss(trials: Sequence[Trial]) -> Finding | None:
    losses = np.array([got[0] for got, _ in numbers(trials)])
    if losses.size and np.isinf(losses).all():
        return finding(
            "cross_entropy_infinite",
            "损失是无穷大：某一步对 0 取了对数，或者除以了 0。对数里面放的是不是 0 或 1 这样的标签？那里只能是概率。",
            "The loss is infinite: a step takes the logarithm of 0, or divides by 0. Is a label of 0 or 1 inside "
            "a logarithm? Only a probability belongs there.",
        )
    return None


def line_drawn(trials: Sequence[Trial]) -> Finding | None:
    if any(isinstance(trial.got, AnyOf) and not trial.got.options for trial in trials):
        return finding(
            "boundary_no_line",
            "图上找不到一条倾斜的直线。画出来的 y 应该随 x 均匀地变化。",
            "The figure has no straight, sloping line. The y that is drawn should change evenly with x.",
        )
    pairs = numbers(trials)
    slope, intercept = (bool(pairs) and all(abs(got[i] - right[i]) < 0.02 for got, right in pairs) for i in (0, 1))
    if slope:
        return finding(
            "boundary_intercept",
            "直线的斜率对了，截距不对。把 x = 0 代入方程，看看 y 应该是多少。",
            "The line's slope is right, but not its intercept. Put x = 0 into the equation, and see what y must be.",
        )
    if intercept:
        return finding(
            "boundary_slope",
            "直线的截距对了，斜率不对。x 增加 1 时，y 要变多少才能让方程仍然成立？",
            "The line's intercept is right, but not its slope. When x grows by 1, how must y change to keep up?",
        )
    return None
