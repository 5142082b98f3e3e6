"""Finding a student's answer to a question that a person marks."""

from autograder.judging.report import NOT_ANSWERED, Status, TaskResult
from autograder.language import tr
from autograder.notebooks.alignment import Alignment
from autograder.notebooks.landmarks import prose_key
from autograder.notebooks.model import Kind

_LONGEST_ANSWER = 20_000


def written_answer(alignment: Alignment, task: str) -> TaskResult:
    """It is in the question's own cells, or in new ones beside them or in their place."""
    notebook = alignment.notebook
    numbers = [number for number, cell in enumerate(notebook.cells) if cell.task == task]
    given = _lines("\n".join(notebook.cells[number].released or "" for number in numbers)) | _lines("")
    cells = [alignment.work.cells[cell] for cell in _cells_at(alignment, numbers)]
    answers = [cell.text for cell in cells if not cell.locked and _lines(cell.text) - given]
    result = TaskResult(task, task, notebook.tasks[task].points, Status.WAITING)
    result.text = "\n\n".join(answers).strip()[:_LONGEST_ANSWER]
    if not answers:
        result.diagnosis, result.message = NOT_ANSWERED, tr("还没有作答", "not answered yet")
    if not cells:
        result.message = tr(
            "写答案的格子不见了，附近也没有找到答案；它也许在文件里的别处",
            "the cell for its answer is gone, and none was found near it; it may be elsewhere",
        )
    return result


def _lines(text: str) -> set[str]:
    return set(map(prose_key, text.split("\n")))


def _cells_at(alignment: Alignment, numbers: list[int]) -> list[int]:
    """The student's cells that lie after every sign of an earlier cell, and before any of a later one."""
    cells, work = alignment.notebook.cells, alignment.work.cells
    origins = {alignment.found[position].cell: origin for position, origin in sorted(alignment.origins.items())}
    own = [cell for cell in origins if origins[cell] in numbers]
    before = max((cell for cell in origins if origins[cell] < numbers[0]), default=-1)
    after = min((cell for cell in origins if origins[cell] > numbers[-1]), default=len(work))
    above = cells[origins.get(before, 0) : numbers[0]]  # a new cell may as well continue one of these
    if own and any(cell.task and cell.kind is not Kind.TEST for cell in above):
        before = own[0]
    nearby = list(range(before + 1, after))
    if cells[numbers[-1]].kind is Kind.TEXT and Kind.ANSWER in {cell.kind for cell in above}:
        nearby = [cell for cell in nearby if not work[cell].code]
    return sorted({*own, *nearby})
