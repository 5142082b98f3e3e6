"""A Report on one screen: the score, a line per task, details of failures, and what to do next."""

import sys
from collections.abc import Collection, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from autograder.judging.report import HomeworkResult, Report, Status, TaskResult
from autograder.language import can_print, printable, tr
from autograder.reporting.advice import code_apart, dedented, next_step, score

_STYLES = {
    Status.PASSED: "green",
    Status.BLANK: "yellow",
    Status.BLOCKED: "dim",
    Status.WAITING: "dim",
    Status.NOT_CHECKED: "yellow",
}
_OPEN = (Status.BLANK, Status.BLOCKED, Status.NOT_CHECKED, Status.WAITING)
_WIDTH = 16


def console(stderr: bool = False) -> Console:
    """Users' text is never read as markup. Through a pipe, lines are not wrapped."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 1000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def show(report: Report, only: Collection[HomeworkResult] = (), news: Sequence[str] = ()) -> None:
    """`only` narrows the details to some homeworks, and `news` is said just before the next step."""
    out = console()
    if len(report.homeworks) > 1:
        out.print(tr("总分", "Total") + f"  {report.score}/{report.max_score}", style="bold")
    for homework in only or report.homeworks:
        _show_homework(out, homework)
    if news:
        out.print("\n" + printable("\n".join(news)), style="magenta")
    if report.homeworks:
        out.print("\n" + printable(next_step(report, only)), style="bold", soft_wrap=True)


def task_lines(task: TaskResult) -> list[Text]:
    """The task's own line, and then its details."""
    signs = next(signs for signs in ("✓✗·!", "√×·!", "+x.!") if can_print(signs))
    sign = signs[{Status.PASSED: 0, Status.NOT_CHECKED: 3}.get(task.status, 2 if task.status in _OPEN else 1)]
    padding = " " * max(_WIDTH + 2 - cell_len(task.title), 1)
    head = Text.assemble((f"{sign} {task.title}", _STYLES.get(task.status, "red")), f"{padding}{score(task):>6}")
    if task.status is Status.PASSED:
        return [head]
    if task.status in _OPEN and not task.hint:
        return [head.append("   " + printable("  ".join(filter(None, [task.place, task.message]))))]
    details = [Text(line) for line in printable(task.message).split("\n")]
    if task.hint:
        pieces = [(piece, "cyan" if is_code else "") for piece, is_code in code_apart(printable(task.hint))]
        details.append(Text.assemble(*pieces, style="bold"))
    return [head.append(f"   {task.place}"), *_own_lines(task), *details]


def _own_lines(task: TaskResult) -> list[Text]:
    """Several are numbered."""
    own = dedented([(number, printable(text)) for number, text in task.code if number in task.answer])
    if len(own) == 1:
        return [Text(own[0][1], "cyan")]
    return [Text.assemble((f"{number:>3}  ", "dim"), (text, "cyan")) for number, text in own]


def _show_homework(out: Console, homework: HomeworkResult) -> None:
    out.print(Text.assemble((f"{homework.title}  {score(homework)}", "bold"), "  ", printable(homework.file)))
    notes = [*homework.notes, *{task.message for task in homework.tasks if task.status is Status.NOT_CHECKED}]
    for note in notes:
        _indented(out, Text(printable(note), "yellow"), 2)
    for task in homework.tasks:
        if task.status is not Status.NOT_CHECKED:
            head, *details = task_lines(task)
            _indented(out, head, 2)
            for detail in details:
                _indented(out, detail, 6)


def _indented(out: Console, text: Text, indent: int) -> None:
    out.print(Padding(text, (0, 0, 0, indent), expand=False))
