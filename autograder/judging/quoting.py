"""Which of a student's lines a task's result shows."""

import ast

from autograder.declaring.homework import Task
from autograder.judging.attempt import Attempt
from autograder.judging.report import TaskResult
from autograder.judging.verdict import Verdict
from autograder.reading.blanks import own_lines
from autograder.reading.program import Program

_MOST_LINES = 30
_LONGEST_LINE = 200


def lines_at_fault(attempt: Attempt, task: Task, verdict: Verdict) -> list[int]:
    """Where the verdict points; but the whole answer if it points nowhere, or at a line of the lesson's."""
    answer = _answer_lines(attempt, task)
    if not verdict.line:
        return answer
    error = verdict.outcome.error
    is_given = attempt.program.lines[verdict.line - 1].strip() in attempt.homework.skeleton.lines
    raised_in_the_lesson = (
        error and verdict.line in error.lines and is_given and not (verdict.certain or verdict.started)
    )
    if error and raised_in_the_lesson and answer and verdict.line not in answer:
        return [line for line in error.lines if line in answer][-1:] or answer
    return [verdict.line, *verdict.further_lines]


def _answer_lines(attempt: Attempt, task: Task) -> list[int]:
    """Each line that the student wrote in the function, but for prints. Its first line, if there is none."""
    definition = attempt.program.definitions.get(task.function)
    if not definition:
        return []
    if not definition.node:
        return [definition.line]
    starts = own_lines(definition.node, attempt.homework.skeleton.given(task.function))
    lines: set[int] = set()
    for node in ast.walk(definition.node):
        if isinstance(node, ast.stmt) and node.lineno in starts and not ast.unparse(node).startswith("print("):
            last = node.lineno if hasattr(node, "body") else node.end_lineno or node.lineno
            lines.update(range(node.lineno, last + 1))
    return sorted(lines)[:_MOST_LINES] or [definition.line]


def quote(result: TaskResult, program: Program, lines: list[int]) -> None:
    """Give the result these lines, with the code between them and a line on each side."""
    if not lines:
        return
    result.cell, first = program.source.locate(lines[0])
    above = lines[0] - first  # the lines before its cell
    result.answer = [line - above for line in lines]
    start, end = max(lines[0] - 1, above + 1), min(lines[-1] + 1, lines[0] + 2 * _MOST_LINES, len(program.lines))
    for number in range(start, end + 1):
        text = program.lines[number - 1]
        is_code = text.strip() and not text.lstrip().startswith("#")
        if is_code or number in lines or len(lines) == 1:
            result.code.append((number - above, text[:_LONGEST_LINE]))
