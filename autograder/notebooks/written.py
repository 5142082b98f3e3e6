"""Finding a student's answer to a question that a person marks."""

from autograder.judging.report import NOT_ANSWERED, Status, TaskResult
from autograder.language import tr
from autograder.notebooks.landmarks import prose_key
from autograder.notebooks.model import Kind
from autograder.notebooks.placing import Alignment

_LONGEST_ANSWER = 20_000


def written_answer(alignment: Alignment, task: str) -> TaskResult:
    """It is in the question's own cells, or in new ones beside them or in their place."""
    notebook = alignment.notebook
    numbers = [number for number, cell in enumerate(notebook.cells) if cell.task == task]
    given = {prose_key(line) for number in numbers for line in (notebook.cells[number].released or "").split("\n")}
    texts = [alignment.work.cells[cell].text for cell in _cells_at(alignment, numbers)]
    answers = [text for text in texts if {prose_key(line) for line in text.split("\n")} - given - {prose_key("")}]
    result = TaskResult(task, task, notebook.tasks[task].points, Status.WAITING)
    result.text = "\n\n".join(answers).strip()[:_LONGEST_ANSWER]
    if not answers:
        result.diagnosis, result.message = NOT_ANSWERED, tr("还没有作答", "not answered yet")
    if not texts:
        result.message = tr(
            "没有找到答案所在的格子，请看原文件", "the answer's cell was not found: see the file itself"
        )
    return result


def _cells_at(alignment: Alignment, numbers: list[int]) -> list[int]:
    """The student's cells that lie after every sign of an earlier cell, and before any of a later one."""
    cells = alignment.notebook.cells
    origins = sorted((alignment.found[position].cell, origin) for position, origin in alignment.origins.items())
    before, previous = max((pair for pair in origins if pair[1] < numbers[0]), default=(-1, -1))
    after = min((cell for cell, origin in origins if origin > numbers[-1]), default=len(alignment.work.cells))
    own = [cell for cell, origin in origins if origin in numbers]
    nearby = range(before + 1, after)
    skipped = cells[max(previous, 0) : numbers[0]]
    if own and any(cell.task and cell.kind is not Kind.TEST for cell in skipped):
        nearby = range(own[0], after)  # what stands before that continues the previous written answer
    may_be_code = cells[numbers[-1]].kind is not Kind.TEXT or not any(cell.kind is Kind.ANSWER for cell in skipped)
    new = [cell for cell in nearby if may_be_code or not alignment.work.cells[cell].code]
    return sorted({*own, *new})
