"""Grading again on private cases, so that an answer fitted to the visible ones earns nothing."""

from collections.abc import Callable

from autograder.declaring.homework import Homework
from autograder.declaring.references import References
from autograder.judging import libraries
from autograder.judging.homework import Judge
from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.language import tr
from autograder.running.runner import Unavailable


def confirm(shown: Judge, result: HomeworkResult, private: Callable[[Homework], References]) -> None:
    try:
        hidden = Judge(shown.attempt, private(shown.homework))
    except Unavailable as problem:
        for task in result.tasks:
            if task.status is Status.PASSED or shown.withholds(task.id):
                task.status, task.message = Status.NOT_CHECKED, libraries.not_checked(problem)
    else:
        result.tasks = [_confirmed(shown, hidden, task) for task in result.tasks]


def _confirmed(shown: Judge, hidden: Judge, result: TaskResult) -> TaskResult:
    """The result once private cases have had their say. Only their status carries over: none of their numbers."""
    task = shown.homework.tasks[result.id]
    if task.written:
        return result
    withheld, had_failed = shown.withholds(task.id), shown.verdict(task.id).failed
    exposed = any(not shown.verdict(other).failed and hidden.verdict(other).failed for other in shown.helpers(task))
    if had_failed and not (exposed or withheld):
        return result
    verdict = hidden.verdict(task.id)
    result.private_failures = verdict.failures or [verdict.message] * bool(verdict.message)
    result.helper = verdict.helper
    if verdict.passed or not had_failed:
        result.status, result.diagnosis, result.hint = verdict.status, None, None
        result.message = verdict.message if verdict.status in (Status.BLOCKED, Status.NOT_CHECKED) else ""
        result.failures, result.behaviour = [], ""
    if result.status not in (Status.WRONG, Status.CRASHED, Status.TIMEOUT) or result.message:
        return result
    if withheld:
        result.message = tr("这不是正确的答案", "this is not the right answer")
    else:
        result.message = tr(
            "通过了公开的例子，但换一组输入就不对", "passes the visible cases, but not others like them"
        )
        result.diagnosis = "visible_cases_only"
        result.hint = tr("答案要对任何输入都成立。", "The answer has to hold for any input.")
    return result
