"""Recording references, by running the solution as a student's file is run."""

import ast
import json
import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.authoring.solution import Solution
from autograder.authoring.variants import Variant
from autograder.declaring.homework import Task, running_checks
from autograder.declaring.references import WHOLE, Reference, References
from autograder.explaining import crashes
from autograder.judging.attempt import Attempt, Plan
from autograder.language import tr
from autograder.running.compare import fault, flat
from autograder.running.messages import Outcome
from autograder.running.probes import returned
from autograder.running.runner import Runner
from autograder.running.values import Opaque, decode, encode, is_plain

VISIBLE_SEED = 1
_MOST_RECORDED = 4 * 2**20  # characters, for one task's calls of one function


def record(solution: Solution, runner: Runner, seed: int, variants: Sequence[Variant] = ()) -> References:
    recording = _Recording(solution, runner)
    recorded = {id: recording.reference(task, seed) for id, task in solution.homework.checks.items()}
    for id, reference in recorded.items():
        task = solution.homework.checks[id]
        recording.add_stand_ins(task, reference, recorded)
        recording.add_mistakes(task, reference, [v for v in variants if v.task == id and v.hint])
    return recorded


class _Recording:
    def __init__(self, solution: Solution, runner: Runner) -> None:
        self._solution, self._homework, self._runner = solution, solution.homework, runner
        self._names: set[str] = set()
        self._attempt = Attempt(self._homework, solution.program, runner)

    def reference(self, task: Task, seed: int) -> Reference:
        reference = Reference(self._cases(task, seed), [])
        outcome = self._run(task, reference, Plan(record=True))
        for problem in self._unusable(task, outcome):
            raise self._homework.error(task, problem, problem)
        recording = outcome.recording
        reference.results, reference.changed = encode_each(outcome), outcome.changed
        reference.names = recording["names"]
        for id, calls in recording["calls"].items():
            replayed = task.function and not self._homework.tasks[id].stand_in and id not in task.needs
            reference.calls[id] = calls if replayed and len(json.dumps(calls)) < _MOST_RECORDED else None
        if task.function and task.probe is not returned:
            reference.quoted = [_first_call(own) for own in recording["own"]]
            reference.returns = _part_returned(recording["own"], outcome.values)
        reference.fixed = _is_fixed(task, self._solution, reference.cases, recording["own"])
        return reference

    def add_stand_ins(self, task: Task, reference: Reference, recorded: References) -> None:
        """A stand-in is told the right result on the case, if that case is one that its own task could have."""
        for id in dict.fromkeys([*task.uses, *reference.calls]) if task.function else ():
            other, names = self._homework.tasks[id], list(recorded[id].inputs[0])
            if other.stand_in and all(len(case["fields"]) == len(names) for case in reference.cases):
                cases = [{"fields": dict(zip(names, case["fields"].values(), strict=True))} for case in reference.cases]
                outcome = self._run(other, Reference(cases, []), Plan())
                if not (outcome.error or outcome.stopped):
                    reference.stand_ins[id] = encode_each(outcome)

    def add_mistakes(self, task: Task, reference: Reference, variants: Sequence[Variant]) -> None:
        mistakes: dict[str | None, dict[str, Any]] = {}
        for variant in variants:
            assert variant.hint
            entry = mistakes.setdefault(variant.id, {"id": variant.id, **variant.hint._asdict(), "results": []})
            attempt = Attempt(self._homework, self._solution.as_program(variant.text), self._runner, self._names)
            outcome = attempt.run(task, reference)
            if not (outcome.error or outcome.stopped):
                entry["results"].append(encode_each(outcome))
        reference.mistakes = list(mistakes.values())

    def _cases(self, task: Task, seed: int) -> list[Any]:
        rng = np.random.default_rng([seed, zlib.crc32(task.id.encode())])
        with running_checks(self._homework.folder):
            cases = [encode(case) for case in task.cases(rng)]
        if not cases or not all(isinstance(case, dict) and "fields" in case for case in cases):
            zh, en = (
                "至少要 yield 一个例子，每个例子是一个 dict",
                "it must yield a case or more, each a dict of its inputs",
            )
            raise self._homework.error(task, zh, en)
        for name, value in (item for case in cases for item in case["fields"].items()):
            if not is_plain(value):
                raise self._homework.error(
                    task,
                    f"输入 {name} 不是普通的数据，或者太大。请传入数据，在 probe 里再做成对象",
                    f"the input {name} is not plain data, or is too large. Pass data, and make the object in a probe",
                )
        return cases

    def _run(self, task: Task, reference: Reference, plan: Plan) -> Outcome:
        """Of the lesson, only what is needed is run; so a name that a probe misses is added to that."""
        outcome = self._attempt.run(task, reference, plan)
        while outcome.error and (name := outcome.error.name) not in self._names and self._solution.program.binds(name):
            self._names.add(name)
            self._attempt = Attempt(self._homework, self._solution.program, self._runner, self._names)
            outcome = self._attempt.run(task, reference, plan)
        if outcome.error and outcome.error.type == "Overrun" and self._attempt.lengthen_for(task):
            return self._run(task, reference, plan)
        return outcome

    def _unusable(self, task: Task, outcome: Outcome) -> list[str]:
        error = outcome.error
        if outcome.stopped or (error and error.type == "Overrun"):
            what = crashes.stopped(outcome.stopped or "time", task.seconds)[0]
            return [
                tr(
                    f"答案被停下了：{what}（可用 seconds= 调整时限）",
                    f"the solution was stopped: {what} (seconds= sets the time)",
                )
            ]
        if error:
            where = (
                f"{self._solution.path.name}: {self._solution.program.lines[error.lines[-1] - 1].strip()}"
                if error.lines
                else "probe"
            )
            advice = tr(
                '。请把文件放在课程的 data/ 文件夹里，再用 "data/文件名" 或 lesson.DATA 读它',
                '. Put the file in the course\'s data/ folder, and read it as "data/NAME" or through lesson.DATA',
            )
            failure = tr(f"答案出错（{where}）：", f"the solution fails ({where}): ") + crashes.summary(error)
            return [failure + advice * (error.type == "FileNotFoundError")]
        if not is_plain(encode_each(outcome)):
            kinds = {value.description for value in outcome.values if isinstance(value, Opaque)} or {"object"}
            kind = ", ".join(sorted(kinds))
            return [
                tr(
                    f"结果含有 {kind}，不是普通的数据。请用 probe 取出要比较的值",
                    f"the result holds a {kind}, which is not plain data. Use a probe to take out what to compare",
                )
            ]
        if all(value is None or _is_all_nan(value) for value in outcome.values):
            return [
                tr(
                    "答案没有返回任何东西，或只有 nan。要比较别的东西，请用 probe",
                    "the solution returns nothing, or only nan. To compare something else, use a probe",
                )
            ]
        absent = [
            key for key in task.bounds for value in outcome.values if not (isinstance(value, dict) and key in value)
        ]
        return [
            tr(f"bounds 里的 {key} 不在结果（一个 dict）里", f"the result is not a dict with {key}, which bounds names")
            for key in absent
        ]


def encode_each(outcome: Outcome) -> list[Any]:
    return [encode(value) for value in outcome.values]


def _is_all_nan(value: Any) -> bool:
    floating = isinstance(value, float) or (
        isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 0
    )
    return floating and bool(np.isnan(flat(value)).all())


def _is_fixed(task: Task, solution: Solution, cases: list[Any], recordings: list[Any]) -> bool:
    """Whether no input reaches the function, and it gives plain data that the author has not chosen to show."""
    if not task.function or task.show_answer:
        return False
    has_inputs = any(case["fields"] for case in cases)
    answer = "\n".join(map(solution.answer, solution.blanks_in(task.function)))
    names = {node.id for node in ast.walk(solution.functions[task.function]) if isinstance(node, ast.Name)}
    called = [recording for recording in recordings if recording and recording["calls"]]
    for recording in called:
        call = recording["calls"][0]
        may_read_unseen = bool(names & {"self", "cls"}) and not call.get("writes")  # a slot, say
        may_read_inputs = has_inputs and (call.get("reads") or may_read_unseen)
        if _arguments_given(recording) or may_read_inputs:
            return False
    return any(_gives_data(recording["calls"][0], answer) for recording in called)


def _gives_data(call: dict[str, Any], answer: str) -> bool:
    """Whether it returns any, or sets it in an attribute that the answer names: a base class may set others."""
    result = None if call.get("result") == {"self": True} else call.get("result")
    words = re.findall(r"\w+", answer)
    written = [value for name, value in call.get("writes", {}).items() if name in words]
    return (result is not None and is_plain(result)) or _holds_data(decode([result, *written]))


def _holds_data(value: Any) -> bool:
    if isinstance(value, dict):
        return _holds_data(list(value.values()))
    if isinstance(value, list | tuple | set):
        return any(map(_holds_data, value))
    return value is not None and not isinstance(value, Opaque)


def for_students(solution: Solution, recorded: References) -> References:
    """Without the results of a fixed answer, nor of any check that builds on one and so would give it away."""
    checks = solution.homework.checks
    withheld = [id for id, reference in recorded.items() if reference.fixed]
    for fixed in withheld:  # the list grows
        for id, reference in recorded.items():
            uses_it = fixed in (*reference.calls, *checks[id].needs)
            reaches_it = checks[fixed].function in solution.program.reach(reference.names)
            if id not in withheld and (uses_it or (reaches_it and recorded[fixed].fixed)):
                withheld.append(id)
    return recorded | {
        id: Reference(
            recorded[id].cases, [], calls=dict.fromkeys(recorded[id].calls), names=recorded[id].names, fixed=True
        )
        for id in withheld
    }


def _part_returned(recordings: list[Any], results: list[Any]) -> str:
    """The field of the probe's result that the function's first call returned on every case; or WHOLE; or none."""
    firsts = [recording["calls"][0] for recording in recordings if recording and recording["calls"]]
    if len(firsts) < len(results) or any(first.get("result") in (None, {"self": True}) for first in firsts):
        return ""
    returns = [decode(first["result"]) for first in firsts]
    parts = {WHOLE: results}
    if all(isinstance(result, dict) for result in results):
        parts |= {key: [result.get(key) for result in results] for key in results[0] if isinstance(key, str)}
    return next((key for key, part in parts.items() if fault(returns, part, 1e-9) is None), "")


def _first_call(recording: dict[str, Any] | None) -> Any:
    if not (recording and recording["calls"]):
        return None
    reads = recording["calls"][0].get("reads", {})
    attributes = {f"self.{name}": value for name, value in reads.items() if is_plain(value)}
    return {"fields": _arguments_given(recording) | attributes}


def _arguments_given(recording: dict[str, Any]) -> dict[str, Any]:
    """Those of the first call, without the last ones that are as their defaults."""
    named = list(zip(recording["parameters"], recording["calls"][0]["arguments"], strict=True))
    while named and named[-1] in recording["defaults"].items():
        named.pop()
    return dict(named)
