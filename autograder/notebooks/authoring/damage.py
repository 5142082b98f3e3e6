"""The solution as a student might hand it in, with one answer cell blank, broken or slightly changed."""

import ast
import copy
from collections.abc import Iterator

from autograder.authoring.mutants import changes
from autograder.notebooks.code import CodeCell, first_words, python
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.work import Work, WorkCell
from autograder.reading.source import Source
from autograder.reading.statements import parse, syntax_error


def handed_in(notebook: Notebook, answers: dict[int, str]) -> Work:
    """The released notebook with the solution's answers, except for those given by their cells' numbers."""
    cells = []
    for number, cell in enumerate(notebook.cells):
        if cell.released is not None:
            text = answers.get(number, cell.source) if cell.kind is Kind.ANSWER else cell.released
            code = None if cell.kind is Kind.TEXT else CodeCell(text, first_words(text))
            cells.append(WorkCell(text, code, tuple(cell.ids)))
    return Work(Source(notebook.file, ""), cells)


def spoilt(notebook: Notebook, number: int) -> dict[str, str]:
    """By what is wrong with it, the text of the answer cell."""
    cell = notebook.cells[number]
    released = (cell.released or "").split("\n")
    lines = cell.source.split("\n")

    def with_each_answer_line(code: str) -> str:
        is_given = [line in released or line.lstrip().startswith("#") or not line.strip() for line in lines]
        indents = [line[: len(line) - len(line.lstrip())] for line in lines]
        starts = [not given and before for given, before in zip(is_given, [True, *is_given], strict=False)]
        return "\n".join(
            line if given else indent + code
            for line, given, indent, start in zip(lines, is_given, indents, starts, strict=True)
            if given or start
        )

    return {
        "blank": cell.released or "",
        "crashing": with_each_answer_line("raise ValueError"),
        "not compiling": with_each_answer_line("result = (1 +"),
    }


def mutants(notebook: Notebook, number: int) -> Iterator[tuple[str, str]]:
    """Each operator and constant of the answer changed in turn: the changed line, and the cell's text."""
    cell = notebook.cells[number]
    code = python(cell.source)
    if syntax_error(code):
        return
    tree, given = parse(code), (cell.released or "").split("\n")
    own = {line for line, text in enumerate(code.split("\n"), 1) if text not in given}
    before = ast.unparse(tree).split("\n")
    for index, node in enumerate(ast.walk(tree)):
        for field, value in changes(node, []) if getattr(node, "lineno", 0) in own else ():
            mutant = copy.deepcopy(tree)
            setattr(list(ast.walk(mutant))[index], field, value)
            text = ast.unparse(mutant)
            yield (
                next((new for old, new in zip(before, text.split("\n"), strict=False) if old != new), "").strip(),
                text,
            )
