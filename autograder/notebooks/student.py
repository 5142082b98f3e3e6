"""`python grade.py`, for homework of notebooks: the visible tests, on a student's own computer."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.declaring.course import Course
from autograder.judging.recognise import load_file
from autograder.judging.report import HomeworkResult
from autograder.language import UserError
from autograder.notebooks.grading import Grader, combined
from autograder.notebooks.homework import NotebookHomework
from autograder.notebooks.model import Notebook
from autograder.notebooks.recognising import Match, attempted, identify, most_alike
from autograder.notebooks.run import Setting
from autograder.notebooks.work import read_work
from autograder.reading.source import may_be_code
from autograder.running.runner import Runner


def find(course: Course, target: str, wanted: Sequence[NotebookHomework], expected: bool) -> list[Path]:
    """The files to grade for a homework's name or in a folder. One that is `expected` is listed even if it has gone."""
    files = []
    for homework in wanted:
        handed, folder = course.assignment / homework.name, Path(target)
        folders = [folder, folder / homework.name, folder / "assignment" / homework.name] if folder.is_dir() else []
        is_named = target == homework.name
        found = _recognised(course, [*folders, *[handed] * is_named])
        for notebook in homework.built.notebooks:
            tried = [found[notebook][match] for match in attempted(list(found[notebook]))]
            named = [path for path in tried if path.name == notebook.file]
            files += named[:1] or tried or [handed / notebook.file] * (expected or is_named)
    return files


def grade(
    course: Course, files: Iterable[Path], hw: str | None, runner: Runner
) -> tuple[list[HomeworkResult], list[Path]]:
    """The results of the files that answer such homework, and the other files.

    A homework's different notebooks make one result, and a second file for one of them begins another.
    """
    groups: dict[NotebookHomework, list[dict[Notebook, Grader]]] = defaultdict(lambda: [{}])
    others = []
    for path in files:
        if not (match := _match(course, path, hw)):
            others.append(path)
            continue
        own = groups[match.homework]
        if match.notebook in own[-1]:
            own.append({})
        beside = _beside(match.homework, [course.assignment / match.homework.name, path.parent])
        own[-1][match.notebook] = Grader(
            Setting(runner.launcher, beside, beside, runner.cancel), match.notebook, match.work
        )
    results = [
        combined(homework, [grader.visible() for grader in group.values()])
        for homework, own in groups.items()
        for group in own
    ]
    return results, others


def _match(course: Course, path: Path, hw: str | None = None) -> Match | None:
    """What is wrong with a file that cannot be read is left for the other kind of homework to say."""
    with contextlib.suppress(UserError, OSError):
        program = load_file(path)
        if not hw:
            return found if isinstance(found := identify(course, program), Match) else None
        if isinstance(named := course.homeworks[hw], NotebookHomework):
            work = read_work(program.source)
            return most_alike([named], work) or Match(named, named.built.notebooks[0], work, sure=False)
    return None


def _recognised(course: Course, folders: list[Path]) -> dict[Notebook, dict[Match, Path]]:
    found: dict[Notebook, dict[Match, Path]] = defaultdict(dict)
    for path in (path for folder in folders for path in sorted(folder.glob("*"))):
        if may_be_code(path.name) and (match := _match(course, path)):
            found[match.notebook][match] = path
    return found


def _beside(homework: NotebookHomework, folders: list[Path]) -> dict[str, Path]:
    """Each file that was handed out, from the first of these folders that still has it."""
    paths = [(name, folder / name) for folder in reversed(folders) for name in homework.built.beside]
    return {name: path for name, path in paths if path.is_file()}
