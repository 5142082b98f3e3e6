"""Which of a student's results the page draws."""

from collections.abc import Callable
from typing import Any, NamedTuple

from autograder.declaring.references import References
from autograder.judging.attempt import Attempt
from autograder.judging.report import Status
from autograder.judging.verdict import Verdict


class Shown(NamedTuple):
    """A task's result on each case that has one, and the case that its message quotes, or else the last."""

    values: list[Any]
    case: int


def for_pictures(attempt: Attempt, references: References, verdict_of: Callable[[str], Verdict]) -> dict[str, Shown]:
    """For each task that has a picture or is wrong. A picture helps most then, so a blocked task is run for it."""
    shown, pictured = {}, {picture.task for picture in attempt.homework.pictures}
    for id, task in attempt.homework.tasks.items():
        if task.written or references[id].withheld or not (id in pictured or verdict_of(id).status is Status.WRONG):
            continue
        verdict = verdict_of(id)
        outcome = verdict.outcome
        runs = all(verdict_of(other).status in (Status.PASSED, Status.WRONG) for other in task.needs)
        if verdict.status is Status.BLOCKED and runs:
            outcome = attempt.run(task, references[id])
        quotes = verdict.status in (Status.WRONG, Status.CRASHED)
        shown[id] = Shown(outcome.values, verdict.case if quotes else len(references[id].cases) - 1)
    return shown
