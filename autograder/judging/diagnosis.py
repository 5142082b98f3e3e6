"""Why a function has failed, where no recorded mistake says so. Nothing here changes a status."""

from collections.abc import Collection
from dataclasses import replace

from autograder.declaring.homework import Finding, Task
from autograder.declaring.references import Reference
from autograder.explaining import crashes, describe, findings, names, paste, sizes
from autograder.explaining.findings import finding
from autograder.explaining.scope import Scope
from autograder.judging.attempt import Attempt, Plan
from autograder.judging.experiment import Experiment
from autograder.judging.repairing import Shown, search
from autograder.judging.report import Status
from autograder.judging.verdict import Verdict, passes
from autograder.running.runner import Runner, Unavailable


def from_the_text(attempt: Attempt, task: Task, verdict: Verdict) -> Verdict:
    """What the function's own text shows. It runs nothing."""
    scope = Scope.of(attempt.program, attempt.homework.skeleton, task.function)
    if not (scope and _is_open(verdict)):
        return verdict
    if found := _parameter_order(attempt, task):
        return replace(verdict, finding=found, line=attempt.program.definitions[task.function].line, certain=True)
    error = verdict.outcome.error
    if error and error.name and (found := names.in_a_skipped_cell(scope, error.name)):
        return replace(verdict, finding=found, certain=True)
    if error and error.name and _id(verdict) == "name_undefined":
        return replace(verdict, finding=names.undefined(scope, error.name, verdict.line) or verdict.finding)
    if not _names_its_cause(verdict) and (located := names.global_for_parameter(scope)):
        return replace(verdict, finding=located[0], line=located[1])
    return verdict


def by_experiment(
    attempt: Attempt,
    runner: Runner | None,
    task: Task,
    reference: Reference,
    verdict: Verdict,
    failed: Collection[Task],
) -> Verdict:
    """The slips that repairs show; or else what can be observed, and a call to try.

    `failed` are the other tasks whose functions have not passed. Without a `runner`, no repair is tried.
    """
    if not (task.function and _is_open(verdict)) or reference.withheld:
        return verdict
    arguments = describe.arguments(task, reference, verdict.case)
    scope = Scope.of(attempt.program, attempt.homework.skeleton, task.function, arguments)
    replaced = [other for other in failed if other.id in (*reference.calls, *task.uses)]
    inputs = describe.large_inputs(task, reference, verdict.case)
    if runner and scope:
        experiment = Experiment(attempt, runner, task, reference, replaced)
        if shown := search(experiment, scope, verdict.case):
            return _with_slips(replace(verdict, message=f"{verdict.message}\n{inputs}".rstrip()), shown)
    if _names_its_cause(verdict) or _id(verdict) == "input_changed":
        return verdict
    if scope and _id(verdict) != "global_for_parameter":
        by_size = _by_size(attempt, task, reference, replaced, scope)
        observed = list(filter(None, [by_size or verdict.finding, names.remark(scope)]))
        verdict = replace(verdict, finding=findings.joined(*observed) if observed else names.never_used(scope))
    example = paste.invitation(task, reference, verdict.case, attempt.program.lines) or inputs
    return replace(verdict, message=f"{verdict.message}\n{example}".rstrip())


def _is_open(verdict: Verdict) -> bool:
    """It ran and failed, and not by a recorded mistake."""
    ran = verdict.outcome.values or verdict.outcome.error
    return verdict.status in (Status.WRONG, Status.CRASHED) and bool(ran) and not verdict.certain


def _names_its_cause(verdict: Verdict) -> bool:
    """Whether it is an exception that only one kind of slip can raise."""
    return verdict.status is Status.CRASHED and _id(verdict) in crashes.CAUSES


def _id(verdict: Verdict) -> str:
    return verdict.finding.id if verdict.finding else ""


def _with_slips(verdict: Verdict, shown: Shown) -> Verdict:
    """What was shown takes the place of what was guessed or described, under the same id."""
    (first, *others), earlier = shown.slips, verdict.finding
    says_more = _names_its_cause(verdict) or _id(verdict) == first.finding.id == "global_for_parameter"
    if earlier and says_more:
        first = first._replace(finding=earlier)
    from_the_top = sorted([first, *others], key=lambda slip: min(slip.lines))
    hint = findings.joined(*(slip.finding for slip in from_the_top), *shown.ending).hint
    keeps_id = earlier and "global_for_parameter" not in (earlier.id, first.finding.id)
    found = Finding(_id(verdict) if keeps_id else first.finding.id, hint)
    line, *further = sorted({line for slip in shown.slips for line in slip.lines})
    return replace(verdict, finding=found, line=line, further_lines=further, certain=True)


def _by_size(attempt: Attempt, task: Task, reference: Reference, replaced: list[Task], scope: Scope) -> Finding | None:
    """Each case is run alone, since an exception ends a run."""
    cases = range(len(reference.cases))
    if len(cases) < 3:
        return None
    alone = [reference.only(case) for case in cases]
    try:
        passing = [n for n in cases if passes(task, alone[n], attempt.run(task, alone[n], Plan(replaced)))]
    except Unavailable:
        return None
    arguments = [describe.arguments(task, reference, case) or {} for case in cases]
    return sizes.limited_to(scope, arguments, passing)


def _parameter_order(attempt: Attempt, task: Task) -> Finding | None:
    expected = attempt.homework.skeleton.parameters(task.function)
    theirs, ours = ([name.lower() for name in side] for side in (attempt.parameters(task.function), expected))
    shared = [name for name in theirs if name in ours]
    if len(theirs) != len(ours) or shared == [name for name in ours if name in shared]:
        return None
    signature = f"{task.function}({', '.join(expected)})"
    return finding(
        "argument_order",
        f"参数的顺序变了。它们是按位置传入的：{signature}",
        f"The parameters are in another order. They are passed by position: {signature}",
    )
