"""Carrying an error forward: a run in which each failed question is followed by the solution's cells for it."""

from collections.abc import Collection

from autograder.notebooks.code import Step, words
from autograder.notebooks.model import Notebook, Question
from autograder.notebooks.placing import Plan, solution_plan
from autograder.notebooks.run import Run, Setting


class CarryingRun(Run):
    """Its worker meets the solution, so nothing but its verdicts' points may be used."""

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
        # The solution starts from the variables as they were, which a wrong answer may have spoilt.
        solution = self._solutions[question.cells]
        used = {word for step in solution if isinstance(step, Step) for word in words(step.statement.code)}
        self._worker.begin(self.notebook.seconds)
        self._worker.call("keep", sorted(used))
        super()._question(question, plan)
        earned = dict(self.verdicts)
        if not all(earned[number].passed for number in suspects):
            self._worker.call("put_back")
            super()._question(question, solution)  # with its tests, for what they assign
            self.verdicts = earned
