"""`buquan verify`, for a homework of notebooks: what students get, and what one mistake costs them."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from autograder.declaring.course import Course
from autograder.judging.report import Status
from autograder.language import UserError, printable, tr
from autograder.notebooks.authoring import damage, marking
from autograder.notebooks.authoring.build import handout_files
from autograder.notebooks.authoring.leaks import leaks
from autograder.notebooks.code import first_words
from autograder.notebooks.grading import Grader
from autograder.notebooks.model import Kind, Notebook, Question
from autograder.notebooks.run import Setting
from autograder.running.launcher import Launcher

_SECONDS_FOR_MUTANTS = 5  # of one answer cell
_HASTE = 4  # a mutant is no slow right answer, so one that loops need not be waited for as long


def failures(course: Course, name: str, launcher: Launcher) -> Iterator[str]:
    """Only a leak or a wrong mark is a failure. A weak test is the author's to weigh, and is a remark."""
    homework = next(homework for homework in course.of_notebooks if homework.name == name)
    try:
        marker = marking.marker(course, homework)
    except UserError as stale:
        yield str(stale)
        return
    handed = handout_files(course, name)
    for public, whole in zip(homework.built.notebooks, marker.whole.notebooks, strict=True):
        yield from (f"{name}: {leak}" for leak in leaks(whole, handed))
        proof = _Proof(marker.setting(launcher), public, whole)
        yield from (f"{name}: {whole.file}: {failure}" for failure in proof.failures())
        print(printable("\n  ".join([f"{name}/{whole.file}{proof.summary()}", *proof.remarks])), flush=True)


class _Proof:
    def __init__(self, setting: Setting, public: Notebook, whole: Notebook) -> None:
        self._setting, self._public, self._whole = setting, public, replace(whole, seconds=whole.seconds / _HASTE)
        self._counts = Counter[str]()
        self._scores = 0.0, 0.0
        self.remarks: list[str] = []

    def failures(self) -> Iterator[str]:
        cells = self._whole.cells
        lost, full = self._marked({})
        if lost:
            yield tr("答案通不过 ", "the solution fails ") + ", ".join(lost)
            return
        blanks = {number: cell.released or "" for number, cell in enumerate(cells) if cell.kind is Kind.ANSWER}
        lost, empty = self._marked(blanks)
        self._scores = full, empty
        if free := ", ".join(id for id, score in self._whole.tasks.items() if not score.written and id not in lost):
            self.remarks.append(tr(f"不作答也能通过：{free}", f"passed with no answer: {free}"))
        for question in self._whole.questions:
            for number in question.cells if question.tests else ():
                if number in blanks and blanks[number] != cells[number].source:
                    self._spoil(question, number)

    def summary(self) -> str:
        (full, empty), count = self._scores, self._counts
        caught, spread = f"{count['caught']}/{count['mutants']}", f"{count['spread']}/{count['mistakes']}"
        return tr(
            f"：答案 {full:g}，题目 {empty:g}，机械改动被发现 {caught}，牵连别的题的错误 {spread}",
            f": solution {full:g}, untouched {empty:g}, mutants caught {caught}, "
            f"mistakes that cost another question {spread}",
        )

    def _spoil(self, question: Question, number: int) -> None:
        own = {self._whole.cells[test].task for test in question.tests}
        where = first_words(self._whole.cells[number].source)
        for kind, text in damage.spoilt(self._whole, number).items():
            self._count(where, kind, self._marked({number: text})[0], own)
        deadline, passing = time.monotonic() + _SECONDS_FOR_MUTANTS, []
        for shown, text in damage.mutants(self._whole, number):
            lost = self._marked({number: text})[0]
            self._counts.update(mutants=1, caught=bool(lost))
            self._count(where, shown, lost, own)
            passing += [] if lost else [shown[:100]]
            if time.monotonic() > deadline:
                break
        for shown in passing[:3]:
            self.remarks.append(tr(f"{where}：这样改也能通过：{shown}", f"{where}: this change passes too: {shown}"))

    def _count(self, where: str, mistake: str, lost: list[str], own: set[str]) -> None:
        others = ", ".join(id for id in lost if id not in own)
        self._counts.update(mistakes=bool(lost), spread=bool(others))
        if others:
            self.remarks.append(
                tr(f"{where}（{mistake}）还会牵连 {others}", f"{where} ({mistake}) also costs {others}")
            )

    def _marked(self, answers: dict[int, str]) -> tuple[list[str], float]:
        """The tasks that are lost, and the score."""
        graded = Grader(self._setting, self._public, damage.handed_in(self._whole, answers)).marked(self._whole, True)
        for task in graded.tasks:
            if task.status is Status.NOT_CHECKED:
                raise UserError(task.message, task.message)
        return [task.id for task in graded.tasks if task.status not in (Status.PASSED, Status.WAITING)], graded.score
