"""Why a result is wrong: a recorded mistake that behaves the same, or else a description that is true of it."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np

from autograder.declaring.homework import Finding, Task, Trial
from autograder.declaring.references import Reference
from autograder.language import Text
from autograder.running.compare import Fault, Numbers, aligned, close, fault, flat
from autograder.running.values import AnyOf, Opaque, decode


def finding(id: str, zh: str, en: str) -> Finding:
    return Finding(id, Text(zh, en))


def joined(*found: Finding) -> Finding:
    """Their hints in turn, under the first one's id."""
    hints = [Text.of(each.hint) for each in found]
    return finding(found[0].id, "".join(hint.zh for hint in hints), " ".join(hint.en for hint in hints))


_BY_FAULT = {
    Fault.NONE: finding(
        "returns_none",
        "结果是 None。函数有没有用 return 交回答案？答案有没有赋给要求的变量？",
        "The result is None. Does the function return its answer, and is it assigned to the variable asked for?",
    ),
    Fault.TYPE: finding(
        "wrong_type",
        "结果的类型不对。请把 return 后面的东西和函数说明对照。",
        "The result is of the wrong type. Compare what is returned with the function's description.",
    ),
    Fault.COUNT: finding(
        "wrong_count",
        "返回值的个数不对。对照函数说明，看看它应该交回哪几样东西。",
        "The number of results is wrong. See the function's description for what it should return.",
    ),
    Fault.KEYS: finding(
        "wrong_keys",
        "结果里的键（或列、成员）不对。对照函数说明，注意拼写和大小写。",
        "The result has the wrong keys, columns or members. Compare with the function's description, spelling too.",
    ),
    Fault.SHAPE: finding(
        "wrong_shape",
        "结果的形状不对。用 print 看看每一步的 .shape，再和函数说明对照。",
        "The result has the wrong shape. Print the .shape of each step, and compare with the function's description.",
    ),
}
_NOT_REDUCED = finding(
    "not_one_number",
    "这里需要一个数，得到的却是一个数组。",
    "One number is needed, but this is an array.",
)
_PACKED = finding(
    "extra_result",
    "正确的结果被装在了一个元组或列表里。请只交回它本身：逗号或方括号会把它包起来。",
    "The right result is there, but inside a tuple or a list. Return it alone: a comma or [ ] wraps it up.",
)
_NOT_FINITE = finding(
    "not_finite",
    "结果里有 nan 或 inf。除以 0、对 0 或负数取对数、对负数开方、数值溢出，都会得到它们。",
    "The result holds nan or inf. These come from a division by 0, a logarithm of 0 or less, a root of a negative "
    "number, or an overflow.",
)
_NEGATED = finding(
    "negated", "大小都对，但正负号全反了。", "Every size is right, but every sign is the wrong way round."
)
_CONSTANT = finding(
    "ignores_inputs",
    "换了输入，结果却不变。",
    "The result is the same for different inputs.",
)
_ROUNDED = finding(
    "rounded",
    "结果被四舍五入了。请交回完整的数值，后面的计算还要用它。",
    "The result has been rounded. Return it in full: later steps compute with it.",
)
_SAMPLE_COUNT = finding(
    "sample_count",
    "结果与正确值相差一个倍数，这个倍数随样本数变化。平均是总和除以这一次传进来的样本数，只除一次。",
    "The result is off by a factor that depends on the number of samples. "
    "A mean is a sum divided, once, by the number of samples in this call.",
)
_SOMETIMES = finding(
    "some_inputs_only",
    "换一组输入时你的结果是对的，这一组却不对。答案要对任何输入都成立。",
    "The result is right for other inputs, but not for these. It has to hold for any input.",
)


def known_mistake(task: Task, reference: Reference, values: Sequence[Any]) -> Finding | None:
    """A mistake whose recorded results the student's match on every case. NaN or inf alone matches nothing."""
    for mistake in reference.mistakes:
        for results in mistake["results"]:
            recorded = [_fields_of(got, decode(result)) for got, result in zip(values, results, strict=True)]
            got = [_fields_of(value, value) for value in values]
            if _is_telling(recorded) and fault(got, recorded, task.tolerance) is None:
                return finding(mistake["id"], mistake["zh"], mistake["en"])
    return None


def _fields_of(got: Any, value: Any) -> Any:
    """Without the fields that the probe could not measure for the student, such as a gradient."""
    if isinstance(got, dict) and isinstance(value, dict):
        return {key: field for key, field in value.items() if got.get(key, 0) is not None}
    return value


def _is_telling(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_is_telling, value.values() if isinstance(value, dict) else value))
    if isinstance(value, AnyOf | float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return bool(np.isfinite(flat(value)).any())
    return value is not None and not isinstance(value, Opaque)


def described(task: Task, trials: Sequence[Trial], kind: Fault, failing: Trial) -> Finding | None:
    if isinstance(failing.got, tuple | list) and any(_is_right(task, trials, n) for n in range(len(failing.got[:4]))):
        return _PACKED
    for diagnose in task.findings:
        if found := diagnose(trials):
            return found
    if kind is Fault.SHAPE and isinstance(failing.expected, float):
        return _NOT_REDUCED
    if kind is not Fault.VALUE:
        return _BY_FAULT[kind]
    if not (pairs := numbers(trials)) or not np.isfinite(flat([trial.expected for trial in trials])).all():
        return None
    got = np.concatenate([got for got, _ in pairs])
    if not np.isfinite(got).all():
        return _NOT_FINITE
    return _pattern(trials, pairs, task.tolerance) if len(trials) > 1 and len(got) > 2 else None


def _is_right(task: Task, trials: Sequence[Trial], item: int) -> bool:
    """Whether that item of the result is, on every case, all that was asked for."""
    return all(
        isinstance(t.got, tuple | list) and item < len(t.got) and fault(t.got[item], t.expected, task.tolerance) is None
        for t in trials
    )


def _pattern(trials: Sequence[Trial], pairs: list[tuple[Numbers, Numbers]], tolerance: float) -> Finding | None:
    """How finite numbers of the right shape relate to the expected ones, over all the cases."""
    got, expected = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if np.all(got == got[0]):
        return _CONSTANT
    if close(-got, expected, tolerance):
        return _NEGATED
    if any(close(got, expected.round(digits), 1e-6) for digits in range(4)):
        return _ROUNDED
    if factor := ratio(got, expected):
        return finding(
            "constant_factor",
            f"结果总是正确值的 {factor:.4g} 倍。",
            f"The result is always {factor:.4g} times the right one.",
        )
    offset = np.median(got - expected)
    if abs(offset) > 10 * tolerance and close(got - offset, expected, tolerance):
        return finding(
            "constant_offset",
            f"结果与正确值总是相差 {offset:.4g}。",
            f"The result is always off by {offset:.4g}.",
        )
    firsts = [next(iter(trial.inputs.values()), None) for trial in trials]
    samples = [len(first) if isinstance(first, Sized) and len(first) else 1 for first in firsts]
    sizes = np.repeat(samples, [len(right) for _, right in pairs]).astype(float)
    if len(set(samples)) > 2 and any(ratio(got, expected * sizes**power, 0) for power in (1, 0.5, -0.5, -1)):
        return _SAMPLE_COUNT
    return _SOMETIMES if any(close(*pair, min(tolerance, 1e-5)) for pair in pairs) else None


def likeness(got: Any, expected: Any, tolerance: float) -> float:
    """From 0, for the wrong type or shape, to 1 for a right result. Each of several results counts the same."""
    if isinstance(got, dict) and isinstance(expected, dict) and expected:
        return float(np.mean([likeness(got.get(key), part, tolerance) for key, part in expected.items()]))
    if isinstance(got, list | tuple) and isinstance(expected, list | tuple) and 0 < len(got) == len(expected) < 9:
        return float(np.mean([likeness(*pair, tolerance) for pair in zip(got, expected, strict=True)]))
    if fault(got, expected, tolerance) is None:
        return 1
    theirs, ours = aligned(got, expected), flat(expected)
    if isinstance(theirs, Fault):
        return 0
    if not np.isfinite(theirs).all():
        return 0.1
    if ours.size > 1 and ratio(theirs, ours):
        return 0.8
    return 0.2 + 0.7 * float(np.isclose(theirs, ours, rtol=tolerance).mean())


def numbers(trials: Sequence[Trial]) -> list[tuple[Numbers, Numbers]]:
    """(got, expected) for each trial, or nothing if any has the wrong type or shape."""
    pairs = [(aligned(trial.got, trial.expected), flat(trial.expected)) for trial in trials]
    fitting = [(got, expected) for got, expected in pairs if not isinstance(got, Fault)]
    return fitting if len(fitting) == len(pairs) else []


def ratio(got: Numbers, expected: Numbers, other_than: float = 1) -> float | None:
    """k, if `got` is k times `expected` for a k other than 0 and `other_than`."""
    with np.errstate(all="ignore"):
        factor = float(got @ expected / (expected @ expected))
        fits = np.isfinite(factor) and factor != 0 and close(got / factor, expected, 1e-3)
    return factor if fits and abs(factor - other_than) > 0.005 * other_than else None
