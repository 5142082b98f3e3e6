"""Which notebook of the course a student's file is, by its contents."""

import functools
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.judging.recognise import recognise
from autograder.language import UserError
from autograder.notebooks import landmarks
from autograder.notebooks.code import bound_by, statements
from autograder.notebooks.homework import NotebookHomework
from autograder.notebooks.model import Kind, Notebook
from autograder.notebooks.work import Work, read_work
from autograder.reading.names import names
from autograder.reading.program import Program

_ENOUGH = 0.25  # of a notebook's landmarks; fewer may be a header that all of a course's notebooks have


class Match(NamedTuple):
    homework: NotebookHomework
    notebook: Notebook
    work: Work
    sure: bool  # it has the notebook's text, and not only its name or the names that it asks for


class _Likeness(NamedTuple):
    """The fields are compared in order."""

    sure: bool
    telling: int  # landmarks that no other notebook has
    named: bool
    answered: float  # the share of the names asked for that the file binds


def identify(course: Course, program: Program, wanted: Collection[Homework] = ()) -> Homework | Match:
    """A homework with a checks.py, or else a notebook. It raises UserError if the file is neither."""
    if course.by_name(program.source.name) in course.with_checks or not course.of_notebooks:
        return recognise(course, program, wanted)
    work = read_work(program.source)
    asked_for = [homework for homework in course.of_notebooks if homework in wanted]
    match = most_alike(course.of_notebooks, work)
    if not (match and match.sure):  # two weeks may ask for the same names
        match = most_alike(asked_for, work) or match
    if match and match.sure:
        return match
    try:
        return recognise(course, program, wanted)
    except UserError:
        if match:
            return match
        raise


def most_alike(homeworks: Sequence[NotebookHomework], work: Work) -> Match | None:
    """None if it is like no notebook, or equally like two."""
    owners = {notebook: homework for homework in homeworks for notebook in homework.built.notebooks}
    if any(PurePath(work.name).name == PurePath(path).name for h in homeworks for path in h.built.beside):
        return None  # a module that was handed out
    common = _common(tuple(owners))
    likenesses = {notebook: _likeness(owners[notebook], notebook, work, common) for notebook in owners}
    best = max(likenesses.values(), default=None)
    alike = [notebook for notebook, likeness in likenesses.items() if likeness == best]
    if not best or len(alike) > 1 or not (best.sure or best.named or best.answered >= 0.5):
        return None
    return Match(owners[alike[0]], alike[0], work, best.sure)


def attempted(matches: Sequence[Match]) -> list[Match]:
    """The different files for one notebook, without the untouched ones unless there is nothing else."""
    distinct = {tuple(cell.text for cell in match.work.cells): match for match in reversed(matches)}
    in_order = list(distinct.values())[::-1]
    return [match for match in in_order if not is_untouched(match)] or in_order[:1]


def is_untouched(match: Match) -> bool:
    released = _keys(match.notebook)
    return all(landmark.key in released or landmark.is_id for landmark in landmarks.of_work(match.work))


def _likeness(homework: NotebookHomework, notebook: Notebook, work: Work, common: set[str]) -> _Likeness:
    found = landmarks.of_work(work)
    own = _signs(notebook)
    shared = own & {landmark.key for landmark in found}
    sure = len(shared) > 1 and len(shared) >= _ENOUGH * len(own)
    path = PurePath(work.name)
    named = path.stem.lower() in (PurePath(notebook.file).stem.lower(), homework.name.lower())
    bound = bound_by(landmark.statement for landmark in found if landmark.statement)
    asked = _asked(notebook)
    return _Likeness(sure, len(shared - common) if sure else 0, named, len(asked & bound) / max(len(asked), 1))


@functools.cache
def _keys(notebook: Notebook) -> set[str]:
    return {landmark.key for landmark in landmarks.of_notebook(notebook)}


@functools.cache
def _signs(notebook: Notebook) -> set[str]:
    """Its landmarks, but for those that any notebook may have."""
    keys = {found.key for found in landmarks.of_notebook(notebook) if not (found.is_stub or found.is_id)}
    return {key for key in keys if not key.startswith(("code:import ", "code:from ", "code:pass", landmarks.EMPTY))}


@functools.cache
def _common(notebooks: tuple[Notebook, ...]) -> set[str]:
    counts = Counter(key for notebook in notebooks for key in _signs(notebook))
    return {key for key, count in counts.items() if count > 1}


@functools.cache
def _asked(notebook: Notebook) -> set[str]:
    """The names that its released answer cells bind, and those that its tests take from the student."""
    answers = [cell.released or "" for cell in notebook.cells if cell.kind is Kind.ANSWER]
    found = [names(statement) for source in answers for statement in statements(source)]
    bound = {name for each in found for name in each.binds - each.aliases.keys()}
    return bound | {name for cell in notebook.tests.values() for name in cell.test.theirs}
