"""From a student's file for one notebook to the results of its tasks."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from autograder.judging import libraries
from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.language import tr
from autograder.notebooks.alignment import Alignment
from autograder.notebooks.carrying import CarryingRun
from autograder.notebooks.code import Step, statements
from autograder.notebooks.feedback import Feedback
from autograder.notebooks.homework import NotebookHomework
from autograder.notebooks.model import Notebook
from autograder.notebooks.placing import student_plan
from autograder.notebooks.run import Run, Setting, Verdict, up_to
from autograder.notebooks.work import Work
from autograder.notebooks.written import written_answer
from autograder.running.runner import Unavailable

NO_FILE = "no_file"  # the diagnosis of each task of a notebook that was not handed in


@dataclass
class Graded:
    """One notebook's part of a result."""

    file: str
    tasks: list[TaskResult]
    notes: list[str] = field(default_factory=list)
    for_staff: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return round(sum(task.score or 0 for task in self.tasks), 6)


class Grader:
    def __init__(self, setting: Setting, public: Notebook, work: Work) -> None:
        """`public` is the notebook as students have it, with no hidden test."""
        self._setting = replace(setting, handed={**work.source.neighbours, **setting.handed})
        self._public, self._alignment = public, Alignment(public, work)
        self._tests: dict[str, list[int]] = {id: [] for id, score in public.tasks.items() if not score.written}
        for number, cell in public.tests.items():
            self._tests.get(cell.task, []).append(number)
        self._counted = sorted(number for numbers in self._tests.values() for number in numbers)
        self._plan = up_to(student_plan(self._alignment), self._counted)
        self._graded = Graded(work.name, [], list(work.source.notes))

    def visible(self) -> Graded:
        """A student's own run."""
        return self._with(self._visible)

    def marked(self, whole: Notebook, carry: bool) -> Graded:
        """With the hidden tests that are in `whole`; and, to `carry` errors forward, its solution."""
        return self._with(lambda: self._marked(whole, carry))

    def _with(self, judge: Callable[[], dict[str, TaskResult]]) -> Graded:
        try:
            results = judge() if self._counted else {}
        except Unavailable as problem:
            message = libraries.not_checked(problem)
            results = {id: replace(self._result(id), status=Status.NOT_CHECKED, message=message) for id in self._tests}
        self._graded.tasks = [results.get(id) or written_answer(self._alignment, id) for id in self._public.tasks]
        return self._graded

    def _result(self, id: str) -> TaskResult:
        return TaskResult(id, id, self._public.tasks[id].points, Status.PASSED)

    def _visible(self) -> dict[str, TaskResult]:
        run = Run(self._setting, self._public, self._plan).complete()
        results = {id: self._result(id) for id in self._tests}
        for id, numbers in self._tests.items():
            result, failed = results[id], _failed(run, numbers)
            if failed:
                Feedback(run, failed[0], result).explain()
                result.partial = run.verdicts[failed[0]].partial
            elif any(self._public.cells[number].test.hidden for number in numbers):
                self._await_marking(Feedback(run, numbers[0], result), numbers, result)
        if any(self._public.cells[number].test.hidden for number in self._counted):
            zh, en = (
                "交上去之后还会有更多测试，分数可能不同。",
                "More tests will follow when it is marked, so the mark may differ.",
            )
            self._graded.notes.append(tr(zh, en))
        return results

    def _await_marking(self, feedback: Feedback, numbers: list[int], result: TaskResult) -> None:
        """A task with hidden tests, of which no visible one has failed."""
        if feedback.is_blank:
            feedback.say_blank()
        elif not any(statements(self._public.cells[number].source) for number in numbers):
            result.status, result.message = Status.WAITING, tr("批改时才检查", "checked when it is marked")

    def _marked(self, whole: Notebook, carry: bool) -> dict[str, TaskResult]:
        run = Run(self._setting, whole, self._plan).complete()
        verdicts = run.verdicts | (self._carried(run) if carry else {})
        failed = {id: [n for n in numbers if not verdicts[n].passed] for id, numbers in self._tests.items()}
        first = {id: numbers[0] for id, numbers in failed.items() if numbers}
        results = {id: self._result(id) for id in self._tests}
        shown = self._quotable(run, list(first.values()))
        for id, number in first.items():
            self._explain(results[id], number, shown, run)
            results[id].partial = verdicts[number].partial
        if carried := ", ".join(id for id, numbers in self._tests.items() if id not in first and _failed(run, numbers)):
            zh = f"{carried} 只是受前面的错误牵连，照样得分。"
            self._graded.notes.append(
                tr(zh, f"Failing only because of an earlier mistake, and so not lost: {carried}.")
            )
        return results

    def _carried(self, run: Run) -> dict[int, Verdict]:
        """The verdicts that are better once the earlier questions are right."""
        failed = _failed(run, self._counted)
        if not failed:
            return {}
        first, steps = next(part for part in run.questions if failed[0] in part[0].tests)
        later = [number for number in failed if number not in first.tests and run.notebook.cells[number].test.carries]
        if not later:
            return {}
        stops = {step: reason for step, reason in run.stops.items() if step in steps}
        again = CarryingRun(self._setting, run.notebook, up_to(self._plan, later), failed, stops).complete()
        verdicts = {number: again.verdicts[number] for number in later}
        return {n: new for n, new in verdicts.items() if new.passed or new.partial > run.verdicts[n].partial}

    def _quotable(self, run: Run, failed: list[int]) -> dict[int, Run]:
        """For each failed test that has something to show, a run whose worker had met no hidden test by then."""
        hidden = [number for number, cell in run.notebook.tests.items() if cell.test.hidden]
        early = [number for number in failed if not hidden or number < hidden[0]]
        late = [number for number in failed if number not in early and self._may_show(run, number)]
        if not late:
            return dict.fromkeys(early, run)
        stops: dict[Step | int, str] = {step: why for step, why in run.stops.items() if isinstance(step, int)}
        visible = Run(self._setting, self._public, up_to(self._plan, late), stops).complete()
        return dict.fromkeys(early, run) | dict.fromkeys(late, visible)

    def _may_show(self, run: Run, number: int) -> bool:
        """Whether the visible tests are worth a run of their own: they are not if only a hidden line went wrong."""
        verdict = run.verdicts[number]
        steps = next(steps for question, steps in run.questions if number in question.tests)
        has_crashed = any(step in run.errors or step in run.stops for step in steps if isinstance(step, Step))
        is_visible = verdict.statement in self._public.cells[number].source
        return has_crashed or is_visible or bool(verdict.error and verdict.error.type != "AssertionError")

    def _explain(self, result: TaskResult, number: int, shown: dict[int, Run], run: Run) -> None:
        """Of `run`, which has met the hidden tests, only the staff see anything."""
        if number in shown and not shown[number].verdicts[number].passed:
            Feedback(shown[number], number, result).explain()
            result.failures = [result.message]
        else:
            Feedback(shown.get(number, run), number, result).explain_hidden(ran=number in shown)
            result.private_failures = [_in_words(run.verdicts[number])]
        if result.status is not Status.BLANK:
            result.behaviour = hashlib.sha256(ascii(result.private_failures or result.failures).encode()).hexdigest()
        if run.verdicts[number].handle and result.status is not Status.BLANK:
            zh = f"{result.id} 没有通过，而测试遇到了无法复制、也就不等于任何值的对象。请看一眼答案。"
            en = f"{result.id} failed on an object that cannot be copied, and so equals nothing. Look at the answer."
            self._graded.for_staff.append(tr(zh, en))


def absent(notebook: Notebook) -> Graded:
    """For a notebook of which the student has no file."""
    message = tr(f"没有找到 {notebook.file}", f"there is no file for {notebook.file}")
    tasks = [
        TaskResult(id, id, score.points, Status.WAITING if score.written else Status.BLANK, message, NO_FILE)
        for id, score in notebook.tasks.items()
    ]
    return Graded("", tasks)


def combined(homework: NotebookHomework, parts: list[Graded]) -> HomeworkResult:
    files = ", ".join(part.file for part in parts if part.file)
    tasks = [replace(task, title=str(homework.tasks[task.id].title)) for part in parts for task in part.tasks]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    return HomeworkResult(homework.name, str(homework.title), files, tasks, notes)


def _failed(run: Run, numbers: Iterable[int]) -> list[int]:
    return [number for number in numbers if not run.verdicts[number].passed]


def _in_words(verdict: Verdict) -> str:
    error = f"{verdict.error.type}: {verdict.error.message[:200]}".removesuffix(": ") if verdict.error else ""
    return "\n".join(filter(None, [verdict.statement, *verdict.got, verdict.displayed, error, verdict.stopped]))
