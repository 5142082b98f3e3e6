"""Judging one task on its own, by trying plans in turn until one shows that it is right."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from autograder.declaring.homework import Task
from autograder.declaring.references import Reference
from autograder.explaining import programs
from autograder.judging import unwritten
from autograder.judging.attempt import Attempt, Plan
from autograder.judging.report import Status
from autograder.judging.verdict import Verdict, weigh
from autograder.language import tr
from autograder.reading.blanks import MARK
from autograder.reading.statements import NOT_COMPILED
from autograder.running.compare import flat

_RUNS = (Status.WRONG, Status.CRASHED)


@dataclass
class Hearing:
    attempt: Attempt
    task: Task
    reference: Reference
    failed: dict[Task, Status]  # the other tasks whose functions it may call, and that have failed
    passed: Sequence[Task]  # and those that have not

    def decide(self) -> Verdict:
        """A function is judged as importing the file leaves it, and failing that as the program last used it.

        A later statement may give a new value to what it reads. In a notebook it is then also judged as its test cell
        saw it; in a script, where the function really is broken from there on, that statement is named.
        """
        verdict = self._at_both_moments()
        if verdict.failed and self.attempt.lengthen_for(self.task):
            verdict = self._at_both_moments()
        for rebinding in self.attempt.rebindings(self.task, self.reference) if verdict.status in _RUNS else []:
            if not (earlier := self._apart_from_helpers(Plan(steps=rebinding.steps))).failed:
                if self.attempt.program.source.cells:
                    return earlier
                return replace(verdict, finding=programs.rebound(rebinding.name), line=rebinding.line, certain=True)
        return verdict

    def _at_both_moments(self) -> Verdict:
        verdict = self._apart_from_helpers(Plan())
        if not verdict.failed or not self._may_have_moved(verdict) or not self.attempt.script().has_last_call:
            return verdict
        later = self._apart_from_helpers(Plan(at_last_call=True))
        unset = verdict.outcome.error and verdict.outcome.error.name and not later.outcome.error
        return later if not later.failed or unset else verdict

    def _may_have_moved(self, verdict: Verdict) -> bool:
        """An endless loop is not waited for twice, unless a global may be what keeps it going."""
        return not (verdict.status is Status.TIMEOUT or verdict.outcome.stopped) or self.attempt.reads_variables(
            self.task
        )

    def _apart_from_helpers(self, plan: Plan) -> Verdict:
        """A failed function that the solution calls is replaced. One that it does not call is tried as NaN."""
        wanted = [other for other in self.failed if other.id in self.reference.calls or other.id in self.task.uses]
        plan = replace(plan, replaced=wanted, silenced=[other for other in self.failed if other not in wanted])
        verdict = self._try(plan)
        if verdict.status not in _RUNS:
            return self._blocked(verdict, verdict.outcome.missed) if verdict.failed else verdict
        served = [other for other in self.failed if other.id in verdict.outcome.served]
        own = None
        if served and all(self.failed[other] in _RUNS for other in served):
            # Two functions may agree with each other and not with the solution, say in the order of the arguments.
            own = self._try(replace(plan, replaced=[other for other in wanted if other not in served], silenced=()))
        for other in itertools.chain(filter(None, [own]), map(self._try, self._alternatives(plan, verdict, served))):
            if other.passed:
                return other
        doubtful = [other.id for other in served if self._may_be_the_cause(other, plan, verdict, own)]
        return self._blocked(verdict, [*verdict.outcome.missed, *doubtful])

    def _alternatives(self, plan: Plan, verdict: Verdict, served: list[Task]) -> Iterator[Plan]:
        # A function may draw its progress, as on the lesson's data it can; other cases need not fit a picture.
        uncalled = [other for other in self.passed if other.id not in self.reference.calls]
        if verdict.outcome.values and (sideshows := [other for other in uncalled if self._fails_in(verdict, other)]):
            yield replace(plan, silenced=[*plan.silenced, *sideshows])
        # A failed helper may keep more than the solution's does, in its object or its dict, for this one to use.
        if served and _lacks_something(verdict):
            yield replace(plan, over_own=True)
        # A helper may pass by its values, in a form that does not serve: 0 and 1 for a mask, a list for an array.
        if recorded := [other for other in self.passed if self.reference.calls.get(other.id)]:
            yield replace(plan, replaced=[*plan.replaced, *recorded])

    @staticmethod
    def _may_be_the_cause(helper: Task, plan: Plan, verdict: Verdict, own: Verdict | None) -> bool:
        """Whether the task may be failing only for what took this helper's place. `own` is without that."""
        error, own_error = verdict.outcome.error, own and own.outcome.error
        if error and (helper in plan.silenced or _lacks_something(verdict)):
            return bool(own) and not (own_error and own_error.lines == error.lines)
        return helper in plan.silenced and bool(np.isnan(flat(verdict.outcome.values)).any())

    def _fails_in(self, verdict: Verdict, other: Task) -> bool:
        lines = verdict.outcome.error.lines if verdict.outcome.error else []
        return any(self.attempt.program.is_inside(line, [other.function]) for line in lines)

    def _blocked(self, verdict: Verdict, by: list[str]) -> Verdict:
        helper = next((other for other in self.failed if other.id in by), None)
        if helper is None:
            return verdict
        message = tr(
            f"它调用的 {helper.function} 还没有通过，所以看不出它本身对不对。请先改好 {helper.function}。",
            f"it calls {helper.function}, which has not passed, so it cannot be told whether this one is right. "
            f"Mend {helper.function} first.",
        )
        return Verdict(Status.BLOCKED, message, helper=helper.function, failures=verdict.failures)

    def _try(self, plan: Plan) -> Verdict:
        program = self.attempt.program
        verdict = self._weighed(plan)
        if not (error := verdict.outcome.error):
            return verdict
        broken = [statement for statement in self.attempt.edits.errors if statement.line == verdict.line]
        if error.message == NOT_COMPILED and broken:
            instead = unwritten.uncompilable(program, broken[0])
        elif error.type == "NotImplementedError" and unwritten.stub_at(program, verdict.line):
            right = not verdict.outcome.missed and self._weighed(replace(plan, without_stubs=True)).passed
            instead = replace(verdict, finding=unwritten.STUB_LEFT) if right else unwritten.unfinished(verdict.line)
        elif error.name == MARK:
            instead = unwritten.blank(program, [verdict.line] if verdict.line else [])
        elif error.name and error.name == self.task.function.partition(".")[0] and not error.lines:
            instead = unwritten.missing(self.attempt, self.task)
        else:
            return verdict
        return replace(instead, outcome=verdict.outcome)

    def _weighed(self, plan: Plan) -> Verdict:
        outcome = self.attempt.run(self.task, self.reference, plan)
        return weigh(self.task, self.reference, outcome, self.attempt.program.lines)


def _lacks_something(verdict: Verdict) -> bool:
    return bool(verdict.outcome.error and verdict.outcome.error.type in ("AttributeError", "KeyError"))
