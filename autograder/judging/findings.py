"""Why a result is wrong: a recorded mistake that behaves the same, or else a description that is true of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.judging.compare import Fault, Numbers, aligned, close, fault, flat
from autograder.judging.homework import Finding, Task, Trial
from autograder.judging.references import Reference
from autograder.language import Text
from autograder.running.values import decode


def finding(id: str, zh: str, en: str) -> Finding:
    return Finding(id, Text(zh, en))


_BY_FAULT = {
    Fault.NONE: finding(
        "returns_none",
        "结果是 None。函数有没有用 return 交回答案？答案有没有赋给要求的变量？",
        "The result is None. Does the function return its answer, and is it assigned to the variable asked for?",
    ),
    Fault.TYPE: finding(
        "wrong_type",
        "结果的类型不对，这里需要数或数组。看看 return 后面是什么；多余的逗号或方括号会把它变成元组或列表。",
        "The result is not a number or an array. Look at what is returned: a stray comma or [ ] makes a tuple or list.",
    ),
    Fault.COUNT: finding(
        "wrong_count",
        "返回值的个数不对。对照函数说明，看看它应该交回哪几样东西。",
        "The number of results is wrong. See the function's description for what it should return.",
    ),
    Fault.SHAPE: finding(
        "wrong_shape",
        "结果的形状不对。用 print 看看每一步的 .shape，再和函数说明对照。",
        "The result has the wrong shape. Print the .shape of each step, and compare with the function's description.",
    ),
}
_NOT_REDUCED = finding(
    "not_one_number",
    "这里需要一个数，得到的却是一个数组。各个样本的结果还没有合成一个。",
    "One number is needed, but this is an array. The samples' results have not been combined into one.",
)
_NOT_FINITE = finding(
    "not_finite",
    "结果里有 nan 或 inf。找找哪一步除以了 0，或者对 0、负数取了对数，或者对负数开了方。",
    "The result holds nan or inf. Look for a division by 0, a logarithm of 0 or less, or a root of a negative number.",
)
_NEGATED = finding(
    "negated", "大小都对，但正负号全反了。", "Every size is right, but every sign is the wrong way round."
)
_CONSTANT = finding(
    "ignores_inputs",
    "换了输入，结果却不变。答案应该由函数的参数算出来。",
    "The result is the same for different inputs. It should be worked out from the function's arguments.",
)


def known_mistake(task: Task, reference: Reference, trials: Sequence[Trial], key: str | None) -> Finding | None:
    """A mistake whose recorded results the student's match on every case. NaN or inf alone matches nothing."""
    for mistake in reference.mistakes:
        for results in mistake["results"]:
            recorded = [part(decode(result), key) for result in results]
            if np.isfinite(flat(recorded)).any() and all(
                fault(trial.got, value, task.tolerance) is None for trial, value in zip(trials, recorded, strict=True)
            ):
                return finding(mistake["id"], mistake["zh"], mistake["en"])
    return None


def described(task: Task, trials: Sequence[Trial], kind: Fault, failing: Trial) -> Finding | None:
    for diagnose in task.findings:
        if found := diagnose(trials):
            return found
    if kind is Fault.SHAPE and isinstance(failing.expected, float):
        return _NOT_REDUCED
    if kind is not Fault.VALUE:
        return _BY_FAULT[kind]
    if not (pairs := numbers(trials)):
        return None
    got, expected = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if not np.isfinite(got).all():
        return _NOT_FINITE
    if len(trials) < 2 or len(got) < 3:
        return None
    if np.all(got == got[0]):
        return _CONSTANT
    if close(-got, expected, task.tolerance):
        return _NEGATED
    if factor := ratio(got, expected):
        return finding(
            "constant_factor",
            f"结果总是正确值的 {factor:.4g} 倍。找找多乘或少乘了什么系数。",
            f"The result is always {factor:.4g} times the right one. Look for a factor too many or too few.",
        )
    if (
        close(got - (offset := np.median(got - expected)), expected, task.tolerance)
        and abs(offset) > 10 * task.tolerance
    ):
        return finding(
            "constant_offset",
            f"结果与正确值总是相差 {offset:.4g}。找找多加或少加了哪一项。",
            f"The result is always off by {offset:.4g}. Look for a term too many or too few.",
        )
    return None


def part(value: Any, key: str | None) -> Any:
    """One field of what a probe returned, if it returns several."""
    return value if key is None else value.get(key) if isinstance(value, dict) else None


def numbers(trials: Sequence[Trial]) -> list[tuple[Numbers, Numbers]]:
    """(got, expected) for each trial, or nothing if any has the wrong type or shape."""
    pairs = [(aligned(trial.got, trial.expected), flat(trial.expected)) for trial in trials]
    fitting = [(got, expected) for got, expected in pairs if not isinstance(got, Fault)]
    return fitting if len(fitting) == len(pairs) else []


def ratio(got: Numbers, expected: Numbers) -> float | None:
    """k, if `got` is k times `expected` for a k other than 0 and 1."""
    with np.errstate(all="ignore"):
        factor = float(got @ expected / (expected @ expected))
        fits = np.isfinite(factor) and factor != 0 and close(got / factor, expected, 1e-3)
    return factor if fits and abs(factor - 1) > 0.005 else None
