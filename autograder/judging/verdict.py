"""From what one run of a task returned, to a status with its reasons."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.declaring.homework import Finding, Task, Trial
from autograder.declaring.references import Reference
from autograder.explaining import crashes, describe, findings
from autograder.explaining.findings import finding
from autograder.explaining.printing import Between
from autograder.judging.report import Status
from autograder.language import tr
from autograder.running.compare import Attribute, Fault, Mismatch, flat, mismatch
from autograder.running.messages import Outcome, Raised
from autograder.running.values import digest

_LINE_LENGTH = 76


@dataclass
class Verdict:
    status: Status
    message: str = ""
    finding: Finding | None = None
    line: int | None = None  # in the file's text; by default, the first line of the answer
    further_lines: list[int] = field(default_factory=list)  # at which a slip was found too
    certain: bool = False  # the finding is the cause, such as a recorded mistake that matches on every case
    started: bool = False  # it is blank, but only in part
    helper: str = ""  # the failed function that blocks it
    failures: list[str] = field(default_factory=list)  # each case that fails
    outcome: Outcome = field(default_factory=Outcome)
    case: int = 0  # the one that the message quotes

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def failed(self) -> bool:
        """A task whose answer is withheld has neither passed nor failed until it is marked."""
        return self.status not in (Status.PASSED, Status.WAITING)

    @property
    def behaviour(self) -> str:
        """Shared by answers that fail alike on every case."""
        error = self.outcome.error
        if self.status is Status.CRASHED and error:
            seen = f"{len(self.outcome.values)} {crashes.summary(error)}"
        elif self.status is Status.WRONG:
            forms = re.sub(
                r'-?\d+\.\d+(e[-+]\d+)?|"bytes": "[^"]*"|, "(dtype|tensor)": "[^"]*"', "", digest(self.outcome.values)
            )
            seen = forms + " ".join(f"{round(number, 6) + 0.0:.3g}" for number in flat(self.outcome.values).tolist())
        else:
            return ""
        return hashlib.sha256(ascii([seen, self.outcome.changed]).encode()).hexdigest()[:16]


def weigh(task: Task, reference: Reference, outcome: Outcome, lines: Sequence[str]) -> Verdict:
    if outcome.stopped:
        verdict = _stopped(outcome.stopped, task)
    elif outcome.error:
        verdict = _raised(task, reference, outcome, outcome.error, lines)
    elif reference.withheld:
        verdict = Verdict(
            Status.WAITING, tr("能运行；对不对，批改时才会检查", "it runs; the answer is checked when marked")
        )
    else:
        verdict = _compared(task, reference, outcome)
        if (changed := _changed(task, reference, outcome)) and not verdict.certain:
            verdict = _changed_input(describe.call(task, reference, 0), changed[0])
    verdict.outcome = outcome
    verdict.failures = verdict.failures or [verdict.message] * verdict.failed
    return verdict


def passes(task: Task, reference: Reference, outcome: Outcome) -> bool:
    """As `weigh` would find, without the work of explaining."""
    if outcome.stopped or outcome.error or _changed(task, reference, outcome):
        return False
    return not any(_mismatches(task, reference, outcome))


def _changed(task: Task, reference: Reference, outcome: Outcome) -> list[str]:
    return [] if task.in_place or task.watches else [name for name in outcome.changed if name not in reference.changed]


def _stopped(reason: str, task: Task, line: int | None = None) -> Verdict:
    what, found = crashes.stopped(reason, task.seconds)
    return Verdict(Status.TIMEOUT if reason == "time" else Status.CRASHED, what, found, line)


def _raised(task: Task, reference: Reference, outcome: Outcome, error: Raised, lines: Sequence[str]) -> Verdict:
    line = next((n for n in reversed(error.lines) if 0 < n <= len(lines)), None)
    if error.type == "Overrun":
        return _stopped("time", task)  # the line at which it happened to be is no use
    if error.type == "Stopped" and error.message in crashes.REASONS:
        return _stopped(error.message, task, line)
    case = len(outcome.values)
    message = _joined(describe.call(task, reference, case), crashes.summary(error)) + _printed(outcome, case)
    found = crashes.explain(error, lines[line - 1] if line else "", task.errors)
    return Verdict(Status.CRASHED, message, found, line, case=case)


def _changed_input(call: str, name: str) -> Verdict:
    what = tr(f"改动了传进来的 {name}", f"changed the {name} that it was given")
    found = finding(
        "input_changed",
        f"函数只应计算并交回结果，不应改动参数 `{name}`，调用者还要用它。"
        "是不是对它用了 `-=`、`*=`、`[...] =` 或 `assign`？这些都会就地修改。",
        f"The function should only work out its result and leave `{name}` as it was, since the caller still needs "
        "it. Is `-=`, `*=`, `[...] =` or `assign` used on it? Each changes a value in place.",
    )
    return Verdict(Status.WRONG, f"{call}  {what}", found)


def _compared(task: Task, reference: Reference, outcome: Outcome) -> Verdict:
    """The first case that differs is the one to explain."""
    wrong = list(_mismatches(task, reference, outcome))
    if not wrong:
        return Verdict(Status.PASSED)
    told = [_joined(*describe.difference(task, reference, case, found)) for case, found in wrong]
    inputs = [describe.large_inputs(task, reference, case) for case, _ in wrong]
    case, first = wrong[0]
    known = findings.known_mistake(task, reference, outcome.values)
    found = known or _described(task, reference, outcome, case, first)
    message = told[0] + _printed(outcome, case)
    failures = ["\n".join(filter(None, parts)) for parts in zip(told, inputs, strict=True)]
    return Verdict(Status.WRONG, message, found, certain=bool(known), failures=failures, case=case)


def _mismatches(task: Task, reference: Reference, outcome: Outcome) -> Iterator[tuple[int, Mismatch]]:
    for case, (got, expected) in enumerate(zip(outcome.values, reference.expected, strict=True)):
        if found := difference(task, got, expected):
            yield case, found


def difference(task: Task, got: Any, expected: Any) -> Mismatch | None:
    """A bounded field is held to its bounds, which stand for what is expected of it, and not to the solution's."""
    if not (task.bounds and isinstance(got, dict) and isinstance(expected, dict)):
        return mismatch(got, expected, task.tolerance, task.exact_shape)
    ours, theirs = ({key: part for key, part in side.items() if key not in task.bounds} for side in (expected, got))
    if found := mismatch(theirs, ours, task.tolerance, task.exact_shape):
        return found
    for key, (low, high) in task.bounds.items():
        numbers = flat(got.get(key))
        if not (numbers.size and ((low <= numbers) & (numbers <= high)).all()):
            return Mismatch(Fault.VALUE, (key,), got.get(key), Between(low, high))
    return None


def _described(task: Task, reference: Reference, outcome: Outcome, case: int, first: Mismatch) -> Finding | None:
    """Findings see the field that differs, if the result is a dict of the same fields on every case."""
    got, expected, name = outcome.values, reference.expected, None
    keyed = [depth for depth in range(len(first.path)) if isinstance(_at(expected[case], first.path[:depth]), dict)]
    for key in first.path[: max(keyed, default=-1) + 1]:
        parts = [[_at(value, (key,)) for value in side] for side in (got, expected)]
        if any(part is None for part in parts[1]):
            break
        (got, expected), name = parts, key if isinstance(key, str) else name
    trials = [Trial(*trial, name) for trial in zip(reference.inputs, got, expected, strict=True)]
    if isinstance(first.expected, Between):  # the solution's own number is no standard to describe it by
        return next(filter(None, (diagnose(trials) for diagnose in task.findings)), None)
    return findings.described(task, trials, first.fault, trials[case])


def _at(value: Any, path: Sequence[Any]) -> Any:
    for key in path:
        listed = isinstance(value, list | tuple) and isinstance(key, int) and key < len(value)
        keyed = isinstance(value, dict) and not isinstance(key, Attribute) and key in value
        value = value[key] if listed or keyed else None
    return value


def _joined(call: str, result: str) -> str:
    """On two lines if one would wrap in the middle of the numbers."""
    fits = len(call + result) <= _LINE_LENGTH and "\n" not in result
    return f"{call}  {result}" if fits else f"{call}\n{result}"


def _printed(outcome: Outcome, case: int) -> str:
    text = " | ".join("".join(outcome.printed[case : case + 1]).strip().splitlines())
    return "\n" + tr("你的输出：", "you printed: ") + text[:150] + "..." * (len(text) > 150) if text else ""
