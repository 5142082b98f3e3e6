"""Why a test failed, in words. The run that is given here must have met no hidden test and no solution."""

import re

from autograder.declaring.homework import Finding
from autograder.explaining import crashes, syntax
from autograder.judging.report import Status, TaskResult
from autograder.language import tr
from autograder.notebooks.code import Step, words
from autograder.notebooks.model import Kind
from autograder.notebooks.run import Run, Verdict
from autograder.notebooks.sandbox.protocol import LINES
from autograder.reading.names import names
from autograder.running.messages import Raised

_STUB = re.compile(r"NotImplementedError|\.\.\.")


class Feedback:
    """On one test, which is written into its task's result."""

    def __init__(self, run: Run, number: int, result: TaskResult) -> None:
        self._run, self._result, self._cell = run, result, run.notebook.cells[number]
        self._verdict = run.verdicts.get(number)
        plan = [step for _, steps in run.questions for step in steps]
        self._before = [step for step in plan[: plan.index(number)] if isinstance(step, Step)]
        question, steps = next(part for part in run.questions if number in part[0].tests)
        self._answer = [step for step in steps if isinstance(step, Step) and step.own]
        self._stubs = [s for s in steps if isinstance(s, Step) and _STUB.search(s.statement.code)]
        self._is_asked = any(run.notebook.cells[cell].kind is Kind.ANSWER for cell in question.cells)

    @property
    def is_blank(self) -> bool:
        return self._is_asked and not self._answer

    def explain(self) -> None:
        """The visible part of the test has failed."""
        verdict = self._verdict
        assert verdict
        if self.is_blank:
            self.say_blank()
        elif cause := self._cause(verdict):
            self._failed_statement(cause)
        elif verdict.stopped:
            self._stopped(verdict.stopped)
            self._quote_answer()
        elif verdict.error and self._step_at(verdict.error):
            self._raised(verdict.error)
            if self._result.status is not Status.BLANK:
                self._result.message = f"{verdict.statement}\n{self._result.message}".strip()
        else:
            self._wrong(verdict)

    def explain_hidden(self, ran: bool) -> None:
        """Only a hidden part has failed. Unless this run `ran` the answer, only its text is looked at."""
        faults = [step for step in self._answer if step.statement.error or (ran and self._has_failed(step))]
        hidden = tr("没有通过隐藏的测试", "a hidden test fails")
        if self.is_blank:
            self.say_blank()
        elif faults:
            self._failed_statement(faults[0])
            self._result.message = f"{hidden}\n{self._result.message}"
        else:
            self._result.status, self._result.message, self._result.diagnosis = Status.WRONG, hidden, "hidden_test"
            self._result.hint = tr(
                "答案要对任何输入都成立。再读一遍题目，想想特殊情况。",
                "The answer has to hold for any input. Read the question again, and think of the edge cases.",
            )
            self._quote_answer()

    def say_blank(self) -> None:
        self._result.status, self._result.message = Status.BLANK, tr("还没有作答", "not answered yet")
        for step in self._stubs[:1]:
            self._quote(step, step.statement.line)

    def _cause(self, verdict: Verdict) -> Step | None:
        """The failed statement that was the last to bind a name that the test lacked or checked."""
        wanted = {verdict.error.name} if verdict.error and verdict.error.name else words(verdict.statement)
        for step in reversed(self._before):
            if bound := wanted & names(step.statement).binds:
                if self._has_failed(step):
                    return step
                wanted -= bound
        if verdict.error and verdict.error.name and not self._step_at(verdict.error):
            return next(filter(self._has_failed, self._answer), None)
        return None

    def _has_failed(self, step: Step) -> bool:
        return bool(step.statement.error) or step in self._run.errors or step in self._run.stops

    def _failed_statement(self, step: Step) -> None:
        if step.statement.error:
            line, self._result.message, finding = syntax.explain(step.statement)
            self._result.status = Status.CRASHED
            self._hint(finding)
            self._quote(step, line)
        elif step in self._run.stops:
            self._stopped(self._run.stops[step])
            self._quote(step, step.statement.line)
        else:
            self._raised(self._run.errors[step])

    def _raised(self, error: Raised) -> None:
        step = self._step_at(error)
        if step and step.statement.error:
            self._failed_statement(step)
            return
        if error.type == "NotImplementedError":
            self.say_blank()
        else:
            self._result.status, self._result.message = Status.CRASHED, crashes.summary(error)
        line = self._quote(step, error.lines[-1] % LINES) if step else ""
        self._hint(crashes.explain(error, line))

    def _wrong(self, verdict: Verdict) -> None:
        error = verdict.error
        lines = [verdict.statement, *verdict.got]
        if verdict.displayed is not None:
            expected = self._cell.test.displays
            wanted = (
                f"{self._cell.test.points:g}"
                if expected is None
                else expected.strip()[:400] or tr("没有输出", "nothing")
            )
            lines.append(tr(f"得到 {verdict.displayed}，应为 {wanted}", f"it gives {verdict.displayed}, not {wanted}"))
        if error and error.type == "AssertionError":
            lines.append(error.message.strip()[:400])
        elif error:
            lines.append(crashes.summary(error))
        self._result.status, self._result.message = Status.WRONG, "\n".join(filter(None, lines))
        if error and error.name:
            self._hint(crashes.explain(error, ""))
        self._result.hint = self._cell.test.hint or self._result.hint
        self._quote_answer()

    def _stopped(self, reason: str) -> None:
        self._result.status = Status.TIMEOUT if reason == "time" else Status.CRASHED
        self._result.message, finding = crashes.stopped(reason, self._run.notebook.seconds)
        if reason == "memory":  # a notebook's limit is its own
            self._result.message = tr("用了太多内存", "used too much memory")
        self._hint(finding)

    def _step_at(self, error: Raised) -> Step | None:
        """The statement that holds the error's innermost line, if that is in the notebook."""
        key, line = divmod(error.lines[-1], LINES) if error.lines else (None, 0)
        steps = [step for step in self._before if step.cell.key == key and step.statement.line <= line]
        return steps[-1] if steps else None

    def _hint(self, finding: Finding | None) -> None:
        if finding:
            self._result.diagnosis, self._result.hint = finding.id, str(finding.hint)

    def _quote_answer(self) -> None:
        """The student's last statement for a name that the visible test reads, or else their first."""
        read = words(self._cell.released or "")
        binding = [step for step in self._answer if names(step.statement).binds & read]
        for step in binding[-1:] or self._answer[:1]:
            self._quote(step, step.statement.line, step.statement.last_line)

    def _quote(self, step: Step, line: int, last: int = 0) -> str:
        """Returns the line's text."""
        lines, above = step.cell.source.split("\n"), step.cell.above
        line = min(max(line, 1), len(lines))
        around = range(max(line - 1, 1), min(max(last, line + 1), line + 12, len(lines)) + 1)
        self._result.cell, self._result.answer = step.cell.name, [line + above]
        self._result.code = [(number + above, lines[number - 1][:200]) for number in around]
        return lines[line - 1]
