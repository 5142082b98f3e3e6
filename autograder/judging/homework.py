"""Judging one file against a Homework, so that each task stands on its own."""

import functools
from dataclasses import replace

from autograder.declaring.homework import Homework, Task
from autograder.declaring.references import References, visible
from autograder.explaining import programs
from autograder.judging import diagnosis, libraries, quoting, script, shown, unwritten
from autograder.judging.attempt import Attempt
from autograder.judging.hearing import Hearing
from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.judging.verdict import Verdict
from autograder.judging.written import written_result
from autograder.language import tr
from autograder.reading.program import Program
from autograder.running.runner import Runner, Unavailable


class Judge:
    def __init__(self, attempt: Attempt, references: References, runner: Runner | None = None) -> None:
        """With a `runner`, repairs of a failed function are tried, for its hint."""
        self.attempt, self.homework, self.program = attempt, attempt.homework, attempt.program
        self._references, self._runner = references, runner
        self._verdicts: dict[str, Verdict] = {}
        self._deciding: set[str] = set()
        self._presumed_right: set[str] = set()  # still being decided, when another that reaches them was judged

    @classmethod
    def of(cls, homework: Homework, program: Program, runner: Runner, references: References | None = None) -> "Judge":
        """On the visible cases, unless others are given."""
        references = references or visible(homework)
        names = {name for reference in references.values() for name in reference.names}
        in_a_worker = type(runner) is Runner  # a notebook's kernel cannot run another text
        return cls(Attempt(homework, program, runner, names), references, runner if in_a_worker else None)

    def grade(self, pictures: bool = False) -> HomeworkResult:
        for task in self.homework.tasks.values():  # every status is settled before a repair is run
            if not task.written:
                self.verdict(task.id)
        tasks = [self.result(id) for id in self.homework.tasks]
        source = self.program.source
        result = HomeworkResult(self.homework.name, str(self.homework.title), source.name, tasks, self._notes())
        if pictures and result.score is not None:
            result.returned = shown.for_pictures(self.attempt, self._references, self.verdict)
        return result

    def result(self, id: str) -> TaskResult:
        task = self.homework.tasks[id]
        if task.written:
            written = [other.id for other in self.homework.tasks.values() if other.written]
            return written_result(task, self.program, self.homework.skeleton, written)
        verdict = self.verdict(id)
        failed = [self.homework.tasks[other] for other in self.helpers(task) if self.verdict(other).failed]
        verdict = diagnosis.by_experiment(self.attempt, self._runner, task, self._references[id], verdict, failed)
        result = TaskResult(id, str(task.title), task.points, verdict.status, verdict.message)
        result.started, result.helper = verdict.started, verdict.helper
        result.failures, result.behaviour = verdict.failures, verdict.behaviour
        if verdict.finding:
            result.diagnosis, result.hint = verdict.finding.id, str(verdict.finding.hint)
        quoting.quote(result, self.program, quoting.lines_at_fault(self.attempt, task, verdict))
        return result

    def verdict(self, id: str) -> Verdict:
        if id not in self._verdicts:
            settled = set(self._verdicts)
            self._deciding.add(id)  # two functions may reach each other
            try:
                self._verdicts[id] = self._decide(self.homework.tasks[id])
            except Unavailable as problem:
                self._verdicts[id] = Verdict(Status.NOT_CHECKED, libraries.not_checked(problem))
            self._deciding.remove(id)
            if id in self._presumed_right and self._verdicts[id].failed:
                self._reopen(self._verdicts.keys() - settled - {id})
        return self._verdicts[id]

    def _reopen(self, ids: set[str]) -> None:
        """These were judged with a function that has since failed. Those that failed too are judged again."""
        for id in ids:
            if self._verdicts[id].failed:
                del self._verdicts[id]

    def withholds(self, id: str) -> bool:
        """Whether the task's right result is kept from students, and so is checked only when marked."""
        return id in self._references and self._references[id].withheld

    def helpers(self, task: Task) -> list[str]:
        """The other tasks whose functions this one may call: all before it, and later ones that its text reaches."""
        if not task.function:
            return []
        tasks, reached = list(self.homework.tasks.values()), self.program.callees(task.function)
        earlier, calls = tasks[: tasks.index(task)], self._references[task.id].calls
        others = [other for other in tasks if other.function not in ("", task.function)]
        return [other.id for other in others if other in earlier or other.id in calls or other.function in reached]

    def _decide(self, task: Task) -> Verdict:
        if absent := libraries.absent(self.homework):
            raise absent
        if task.function:
            return unwritten.without_running(self.attempt, task) or self._waiting(task) or self._function(task)
        return self._waiting(task) or script.uncompiled(self.attempt) or self._end_to_end(task)

    def _function(self, task: Task) -> Verdict:
        helpers = self.helpers(task)
        self._presumed_right |= self._deciding.intersection(helpers)
        others = {self.homework.tasks[id]: self.verdict(id) for id in helpers if id not in self._deciding}
        if unchecked := next((v for v in others.values() if v.status is Status.NOT_CHECKED), None):
            return unchecked
        failed = {self._first_task(o.function): verdict.status for o, verdict in others.items() if verdict.failed}
        passed = [o for o, verdict in others.items() if verdict.passed and self._first_task(o.function) not in failed]
        verdict = Hearing(self.attempt, task, self._references[task.id], failed, passed).decide()
        return diagnosis.from_the_text(self.attempt, task, verdict)

    def _first_task(self, function: str) -> Task:
        """Of several tasks that grade one function, the first speaks for it."""
        return next(task for task in self.homework.tasks.values() if task.function == function)

    def _waiting(self, task: Task) -> Verdict | None:
        needs = dict.fromkeys([*task.needs, *([] if task.function else self._references[task.id].calls)])
        waiting = [self.homework.tasks[id] for id in needs if id not in self._deciding and self.verdict(id).failed]
        for verdict in (self.verdict(other.id) for other in waiting):
            if verdict.status is Status.NOT_CHECKED:
                return verdict
        titles = tr("、", ", ").join(str(other.title) for other in waiting)
        return Verdict(Status.BLOCKED, tr(f"等待通过：{titles}", f"waiting for: {titles}")) if waiting else None

    def _end_to_end(self, task: Task) -> Verdict:
        """The program's own faults are charged once, to the last end-to-end task."""
        verdict = self._heard(task)
        last = [other for other in self.homework.tasks.values() if not (other.function or other.written)][-1]
        if task is last and (fault := self._broken_given() or self._ending.error):
            return replace(fault, outcome=verdict.outcome)
        return verdict

    def _heard(self, task: Task) -> Verdict:
        failed = {self._first_task(other.function): self.verdict(other.id).status for other in self._failed()}
        return Hearing(self.attempt, task, self._references[task.id], failed, []).decide()

    def _failed(self) -> list[Task]:
        return [task for task in self.homework.tasks.values() if task.function and self.verdict(task.id).failed]

    @functools.cached_property
    def _ending(self) -> script.Ending:
        return script.ending(self.attempt, [task.function for task in self._failed()])

    def _broken_given(self) -> Verdict | None:
        for check in self.homework.given_checks.values():
            edited = [name for name in check.watches if self.attempt.edits.changed(name)]
            if not edited or check.id not in self._references or not self._can_take(check):
                continue
            verdict = self._heard(check)
            if verdict.status is Status.WRONG:  # one that the check cannot call may suit its callers all the same
                if replacement := self.attempt.edits.replacement(edited[0]):
                    return replace(verdict, finding=programs.replaced_given(edited[0]), line=replacement.line)
                definition = self.program.definitions.get(edited[0])
                line = definition.line if definition else None
                return replace(verdict, finding=programs.broken_given(", ".join(edited)), line=line)
        return None

    def _can_take(self, check: Task) -> bool:
        """A file written afresh need not have the lesson's functions, nor give them the same parameters."""
        skeleton = self.homework.skeleton
        same = all(len(self.attempt.parameters(name)) == len(skeleton.parameters(name)) for name in check.watches)
        return same and all(map(self.program.binds, [*check.watches, *self._references[check.id].names]))

    def _notes(self) -> list[str]:
        ending = vars(self).get("_ending", script.Ending())  # only if a verdict has needed it
        forgiven = [str(note) for call, note in programs.FORGIVEN_CALLS.items() if call in self.attempt.forgiven]
        return [*self.program.source.notes, *forgiven, *filter(None, [ending.note])]
