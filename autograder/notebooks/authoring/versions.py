"""A notebook with less in it: without its hidden tests, or without its answers."""

import copy
import sys

from autograder.notebooks.authoring.trust import settle_names
from autograder.notebooks.code import code_of
from autograder.notebooks.model import Built, Kind, Notebook, Test
from autograder.reading.names import names


def without_hidden(notebook: Notebook, unsound: list[int] | None = None) -> Notebook:
    """`unsound` are tests whose visible part does not work without the hidden one. Nothing of them is run."""
    visible = copy.deepcopy(notebook)
    if "__import__" not in visible.prelude:  # Otter keeps the value of a seed variable from students
        visible.prelude = ""
    for number, cell in visible.tests.items():
        if cell.test.hidden:
            cell.source = "" if number in (unsound or []) else cell.released or ""
            cell.test = Test(True, None if visible.tool == "nbgrader" else "", inside=cell.test.inside)
    settle_names(visible)
    return visible


def without_answers(notebook: Notebook) -> Notebook:
    bare = copy.deepcopy(notebook)
    for cell in bare.cells:
        if cell.kind is not Kind.TEST:
            cell.source = cell.released or ""
    return bare


def for_students(notebook: Notebook, unsound: list[int], handed: set[str]) -> Notebook:
    """Of a library that only the answers import, they learn no more than what to install."""
    public = without_answers(without_hidden(notebook, unsound))
    shown = imports(public)
    packages = {library.partition(".")[0] for library in notebook.libraries} - sys.stdlib_module_names
    public.libraries = sorted(packages | (shown & set(notebook.libraries)))
    public.for_tests = sorted(handed & set(notebook.for_tests))
    return public


def for_gradescope(built: Built) -> Built:
    return Built([without_answers(notebook) for notebook in built.notebooks], built.handed)


def imports(notebook: Notebook) -> set[str]:
    return {module for statement in code_of(notebook) for module in names(statement).aliases.values()}
