"""Finding a student's answer to a written question."""

import ast
import itertools
from collections import Counter
from collections.abc import Collection, Iterator

from autograder.declaring.homework import Task
from autograder.judging.quoting import quote
from autograder.judging.report import NOT_ANSWERED, Status, TaskResult
from autograder.language import tr
from autograder.reading.blanks import MARK
from autograder.reading.cells import Cell
from autograder.reading.program import Program
from autograder.reading.skeleton import Skeleton
from autograder.reading.statements import parse, syntax_error

_LONGEST_ANSWER = 20_000
_TELLING = 8  # characters; a shorter line of the lesson may stand anywhere
_QUESTION_LINES = 12  # how far above its answer a question is looked for


def written_result(task: Task, program: Program, lesson: Skeleton, written: Collection[str]) -> TaskResult:
    """The text in the answer's own cell or string; or, if that is empty or gone, what was typed below the question.

    `written` are the ids of all the homework's written questions.
    """
    result = TaskResult(task.id, str(task.title), task.points, Status.WAITING)
    in_place = program.source.written.get(task.id)
    questions = _questions(lesson, written)
    if in_place:
        in_place = _before_another_question(in_place, task, program, questions)
    for statement in program.statements:
        if statement.assigns == task.id:
            value = getattr(statement.node, "value", None)
            in_place = str(value.value) if isinstance(value, ast.Constant) else statement.code.partition("=")[2]
            result.code = []
            quote(result, program, [statement.line])
    given = {MARK, "YOUR ANSWER HERE", *map(_bare, lesson.lines)} - {""}
    text = _own_text((in_place or "").split("\n"), given) or _own_text(
        _below_the_question(task, program, lesson, questions), given
    )
    result.text = text[:_LONGEST_ANSWER].encode(errors="replace").decode()
    if not text:
        result.diagnosis, result.message = NOT_ANSWERED, tr("还没有作答", "not answered yet")
    if not text and in_place is None:
        result.message = tr(
            "写答案的位置被删掉了，题目下面也没有找到答案；它也许在文件里的别处",
            "the place for its answer has been deleted, and none was found below the question; it may be elsewhere",
        )
    return result


def _own_text(lines: list[str], given: set[str]) -> str:
    return "\n".join(line for line in lines if _bare(line) not in given).strip()


def _bare(line: str) -> str:
    """The same for a line of Markdown, and for that line as a script's comment."""
    return line.strip().lstrip("# ")


def _questions(lesson: Skeleton, written: Collection[str]) -> dict[str, set[str]]:
    """By id, the lines that tell where a question stands. None lies above the previous answer's place."""
    bare = [_bare(line) for line in lesson.program.lines]
    counts = Counter(bare)
    questions, start = {}, 0
    for place in lesson.program.statements:
        if place.assigns and place.assigns in written:
            above = [line for line in bare[start : place.line - 1] if line and not line.startswith("%%")]
            telling = [line for line in above if counts[line] == 1 and (len(line) >= _TELLING or line == above[-1])]
            questions[place.assigns], start = set(telling[-_QUESTION_LINES:]), place.last_line
    return questions


def _other_questions(task: Task, questions: dict[str, set[str]]) -> set[str]:
    return {line for id, lines in questions.items() if id != task.id for line in lines}


def _before_another_question(text: str, task: Task, program: Program, questions: dict[str, set[str]]) -> str:
    """An answer's cell goes on in the Markdown below it, up to the next question. A quotation of that is no end."""
    counts = Counter(_bare(line) for line, _ in _lines(program))
    ends = {line for line in _other_questions(task, questions) if counts[line] == 1}
    return "\n".join(itertools.takewhile(lambda line: _bare(line) not in ends, text.split("\n")))


def _below_the_question(task: Task, program: Program, lesson: Skeleton, questions: dict[str, set[str]]) -> list[str]:
    """The prose from the question's last line to the lesson's next."""
    place = next((s for s in lesson.program.statements if s.assigns == task.id), None)
    if place is None:
        return []
    bare = [_bare(line) for line in lesson.program.lines]
    counts = Counter(bare)
    below = {line for line in bare[place.last_line :] if len(line) >= _TELLING and counts[line] == 1}
    question, sequel = questions[task.id], below | _other_questions(task, questions)
    prose: list[str] | None = None
    for line, is_prose in _lines(program):
        if _bare(line) in question:
            prose = prose or []
        elif prose is not None and _bare(line) in sequel:
            break
        elif prose is not None and is_prose:
            prose.append(line)
    return prose or []


def _lines(program: Program) -> Iterator[tuple[str, bool]]:
    """Each line of the file, and whether it is prose."""
    for cell in program.source.notebook or [Cell("code", program.source.text)]:
        all_prose = cell.kind != "code" or (program.source.notebook and _holds_no_code(cell.source))
        for line in cell.source.split("\n"):
            is_comment = cell.kind == "code" and line.startswith("#")
            yield (_bare(line) if is_comment else line), bool(all_prose or is_comment)


def _holds_no_code(source: str) -> bool:
    """A new cell is a code cell, unless the student thinks of changing it."""
    if source.lstrip().startswith(("%", "!")):
        return False
    if syntax_error(source):
        return True
    return all(
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant | ast.Name) for node in parse(source).body
    )
