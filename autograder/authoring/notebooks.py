"""A solution file as an nbgrader source notebook."""

import json
import re
from typing import Any

import jupytext
from nbformat import v4

from autograder.authoring.lessons import BEGIN, END, KERNEL, answered_by, shown_attachments
from autograder.authoring.needed import pictures
from autograder.authoring.solution import Solution
from autograder.declaring.homework import Task

_START = """\
try:
    from autograder.notebook import start
except ImportError as error:
    raise ImportError("请先在这个内核里安装老师提供的 buquan。Install buquan in this kernel first.") from error
start("{name}", "{lang}")"""
_HOW_TO = """\
请从上到下依次运行（Shift + Enter）。每填完一个函数，先运行它，再运行它下面的测试。\
以 `%%demo` 开头的格子只是演示，打分时不运行。

Run the cells from the top (Shift + Enter). After filling in a function, run it, and then the test below it. \
Cells that begin with `%%demo` are demonstrations, which grading skips."""


def source_notebook(solution: Solution, lang: str) -> str:
    homework = solution.homework
    start = v4.new_code_cell(_START.format(name=homework.name, lang=lang))
    cells = [v4.new_markdown_cell(_HOW_TO), _graded(start, "buquan-setup", locked=True)]
    waiting = [task for task in homework.tasks.values() if not task.written]
    for index, cell in enumerate(_lesson_cells(solution)):
        tags, cell.metadata = cell.metadata.get("tags", []), {}
        if "script" in tags:
            continue
        written = _take_written(cell, solution)
        if "demo" in tags and cell.cell_type == "code":
            cell.source = f"%%demo\n{cell.source}"
        if cell.source.strip():
            cells.insert(0 if index == 0 and cell.cell_type == "markdown" else len(cells), cell)
        cells += written
        if here := [task for task in waiting if cell.cell_type == "code" and _defines(cell.source, task.function)]:
            _graded(cell, f"answer_{here[0].id}", solution=True)
            cells += [_test_cell(homework.name, task, lang) for task in here]
            waiting = [task for task in waiting if task not in here]
    if "main" in solution.functions:
        cells.append(v4.new_code_cell("%%demo\nmain()"))
    cells += [_test_cell(homework.name, task, lang) for task in waiting]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # not random, so that an unchanged lesson gives an unchanged file
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def _lesson_cells(solution: Solution) -> list[Any]:
    """With their attachments, which the solution's text cannot hold, and with links that suit the released folder."""
    cells = jupytext.reads(solution.text, fmt="py:percent").cells
    prose = [cell for cell in solution.cells or [] if cell.kind != "code" and not answered_by(cell, solution.written)]
    originals = [cell for cell in prose if "attachment:" in cell.source]
    showing = [cell for cell in cells if cell.cell_type == "markdown" and "attachment:" in cell.source]
    for cell, original in zip(showing, originals, strict=False):
        cell.attachments = shown_attachments(original)
    for link in pictures(solution):
        for cell in cells:
            cell.source = cell.source.replace(link, link.removeprefix("../"))
    return list(cells)


def _defines(source: str, function: str) -> bool:
    return bool(function and re.search(rf"^(def|class) {function.partition('.')[0]}\b", source, re.MULTILINE))


def _take_written(cell: Any, solution: Solution) -> list[Any]:
    """Each written answer leaves its code cell, and becomes one that a person marks."""
    taken = []
    for id in solution.written:
        string = rf"^{id}\s*=\s*[rR]?(\"\"\"|''').*?{BEGIN}\n(.*?){END}.*?\1\n?"
        if match := re.search(string, cell.source, re.MULTILINE | re.DOTALL):
            cell.source = cell.source.replace(match[0], "").rstrip()
            points = solution.homework.tasks[id].points
            taken.append(_graded(v4.new_markdown_cell(match[2].strip()), id, grade=True, solution=True, points=points))
    return taken


def _test_cell(name: str, task: Task, lang: str) -> Any:
    title = f"{task.title.zh}：{task.points:g} 分" if lang == "zh" else f"{task.title.en}: {task.points:g} points"
    source = (
        f'from autograder.notebook import check  # {" ".join(title.split())}\ncheck("{name}", "{task.id}", "{lang}")'
    )
    return _graded(v4.new_code_cell(source), task.id, grade=True, locked=True, points=task.points)


def _graded(cell: Any, id: str, **settings: Any) -> Any:
    unset = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    cell.metadata["nbgrader"] = {"schema_version": 3, "grade_id": id} | unset | settings
    return cell
