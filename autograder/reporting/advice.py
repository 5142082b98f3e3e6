"""Wording that the terminal and the page share."""

import re
import textwrap
from collections.abc import Collection, Sequence

from autograder.judging.report import NOT_ANSWERED, HomeworkResult, Report, Status, TaskResult
from autograder.language import Text, tr

STATUSES = {
    Status.PASSED: Text("通过", "passed"),
    Status.WRONG: Text("结果不对", "wrong"),
    Status.BLANK: Text("未作答", "blank"),
    Status.CRASHED: Text("出错", "crashed"),
    Status.TIMEOUT: Text("超时", "timed out"),
    Status.BLOCKED: Text("等待", "blocked"),
    Status.NOT_CHECKED: Text("未检查", "not checked"),
    Status.WAITING: Text("等老师批改", "waiting for the instructor"),
}


def status(task: TaskResult) -> str:
    if task.status is Status.MARKED:
        return tr("老师已批改", "marked by the instructor")
    if task.override is not None:
        return tr("分数由老师调整", "adjusted by the instructor")
    return str(STATUSES[task.status])


def score(result: TaskResult | HomeworkResult) -> str:
    if result.score is None:
        return str(STATUSES[result.status if isinstance(result, TaskResult) else Status.NOT_CHECKED])
    return f"{result.score:g}/{result.max_score:g}"


def code_apart(hint: str) -> list[tuple[str, bool]]:
    """The hint's pieces, each with whether it is code, which stands between backticks."""
    return [(piece, n % 2 == 1) for n, piece in enumerate(re.split(r"`([^`\n]+)`", hint)) if piece]


def dedented(code: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """Numbered lines, without the indentation that they all share."""
    texts = textwrap.dedent("\n".join(text.rstrip() for _, text in code)).split("\n")
    return [(number, text) for (number, _), text in zip(code, texts, strict=False)]


def next_step(report: Report, first: Collection[HomeworkResult] = ()) -> str:
    """A failure comes before a blank, since it is what the student has just been working on."""
    open_tasks = [(homework, task) for homework in report.homeworks for task in homework.tasks if _is_open(task)]
    if open_tasks:
        homework, task = min(open_tasks, key=lambda p: (p[0] not in first, _is_blank(p[1]), not p[1].line))
        in_a_script = task.line and not task.cell
        where = f"{homework.file}:{task.line}" if in_a_script else f"{homework.file} {task.place}".strip()
        if _is_blank(task):
            return tr(f"下一步：补全 {where}（{task.title}）", f"Next: fill in {where} ({task.title})")
        return tr(f"下一步：修改 {where}（{task.title}）", f"Next: mend {where} ({task.title})")
    if not report.complete:
        return tr(
            "下一步：按提示处理没能检查的作业，再打一次分。",
            "Next: see to what could not be checked, then grade again.",
        )
    files = " ".join(homework.file for homework in report.homeworks)
    if any(task.status is Status.WAITING for homework in report.homeworks for task in homework.tasks):
        return tr(
            f"现在能检查的都通过了。下一步：提交 {files}",
            f"All that can be checked now has passed. Next: hand in {files}",
        )
    return tr(f"全部通过！下一步：提交 {files}", f"All passed. Next: hand in {files}")


def _is_open(task: TaskResult) -> bool:
    """Whether the student can do something about it now."""
    if task.status is Status.BLOCKED:
        return bool(task.line)
    has_failed = task.score is not None and task.status not in (Status.PASSED, Status.MARKED)
    is_unanswered = task.status is Status.WAITING and task.diagnosis == NOT_ANSWERED
    return has_failed or is_unanswered


def _is_blank(task: TaskResult) -> bool:
    return task.status in (Status.BLANK, Status.WAITING)
