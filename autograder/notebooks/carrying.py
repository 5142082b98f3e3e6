"""Carrying an error forward: a run in which each failed question is followed by the solution's cells for it."""

from collections.abc import Collection

from autograder.notebooks.code import Step, bound_by, words
from autograder.notebooks.model import Notebook, Question
from autograder.notebooks.placing import Plan, solution_plan
from autograder.notebooks.run import Run, Setting
from autograder.reading.names import names


class CarryingRun(Run):
    """Its worker meets the solution, so nothing but its verdicts' points may be used.

    The first question that failed is sure to fail again. It gets no verdicts, and as little of it is run as can be.
    """

    def __init__(
        self, setting: Setting, notebook: Notebook, plan: Plan, failed: Collection[int], stops: dict[Step | int, str]
    ) -> None:
        """`failed` are the tests that failed in the plain run. A question that had none of them is left as it is."""
        super().__init__(setting, notebook, plan, stops)
        self._failed = failed
        self._solutions = {question.cells: solution_plan(notebook, question.cells) for question, _ in self.questions}

    def _question(self, question: Question, plan: Plan) -> None:
        suspects = [number for number in question.tests if number in self._failed]
        if not suspects or question == self.questions[-1][0]:
            super()._question(question, plan)
            return
        solution, is_first = self._solutions[question.cells], min(self._failed) in question.tests
        self._worker.begin(self.notebook.seconds)
        self._worker.call("keep", sorted(_words(solution)))
        super()._question(question, _still_needed(plan, solution) if is_first else plan)
        earned = dict(self.verdicts)
        if is_first or not all(earned[number].passed for number in suspects):
            self._worker.call("put_back")  # a wrong answer may have spoilt the variables that the solution starts from
            super()._question(question, solution)  # with its tests, for what they assign
            self.verdicts = earned


def _still_needed(plan: Plan, solution: Plan) -> Plan:
    """Up to the student's last statement that sets a name which the solution does not. A later answer may use it."""
    provided = bound_by(step.statement for step in solution if isinstance(step, Step))
    needed = 0
    for count, step in enumerate(plan, 1):
        if isinstance(step, Step) and step.own:
            found = names(step.statement)
            if (found.binds | found.changes | found.aliases.keys()) - provided:
                needed = count
    return plan[:needed]


def _words(plan: Plan) -> set[str]:
    return {word for step in plan if isinstance(step, Step) for word in words(step.statement.code)}
