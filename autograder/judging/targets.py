"""From what a student names on the command line to a Report."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from autograder import kit
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.judging.homework import Judge
from autograder.judging.recognise import attempted, load_file, recognise
from autograder.judging.report import HomeworkResult, Report
from autograder.language import UserError, tr
from autograder.reading.program import Program
from autograder.reading.source import may_be_code
from autograder.running.runner import Runner


def find(course: Course, targets: Sequence[str], hw: str | None) -> tuple[list[Path], list[str]]:
    """The files to grade, in the order given, and what is wrong with the other targets."""
    chosen = course.select([hw] if hw else None)
    wanted = [homework for homework in chosen if homework in course.with_checks]
    files, problems = [], []
    for target in targets or [str(_assignment(course))]:
        path = Path(target)
        notebooks = _notebook_files(course, target, chosen, expected=not targets)
        if notebooks and not path.is_dir():  # it is their homework's name
            files += notebooks
            continue
        if target in course.homeworks and not notebooks and not (path.is_dir() and _in_folder(course, path, wanted)):
            path = _assignment(course) / course.homeworks[target].handed[0]
        elif course.by_name(target) and path.name == target and not path.exists():
            path = _assignment(course) / target
        if not path.is_dir():
            files.append(path)
        elif not targets and course.root != kit.BUNDLED:  # a homework that has gone is missed aloud
            found = _in_folder(course, path, wanted)
            files += [file for h in wanted for file in found.get(h, [path / h.handed[0]])]
        elif found := _in_folder(course, path, wanted) or _in_folder(course, path / "assignment", wanted):
            files += [file for own in found.values() for file in own]
        elif not notebooks:
            problems.append(tr(f"文件夹 {path} 里没有作业文件。", f"The folder {path} holds no homework file."))
        files += notebooks
    return files, problems


def grade(course: Course, files: Iterable[Path], hw: str | None, runner: Runner, pictures: bool = False) -> Report:
    report = Report()
    results: list[HomeworkResult] = []
    if course.of_notebooks:
        from autograder.notebooks import student

        results, files = student.grade(course, files, hw, runner)
    judges = judge_each(course, files, hw, runner, report.problems)
    report.homeworks = [*results, *(judge.grade(pictures) for judge in judges)]
    return report


def _notebook_files(course: Course, target: str, chosen: Sequence[Homework], expected: bool) -> list[Path]:
    if not course.of_notebooks:
        return []
    from autograder.notebooks import student

    return student.find(course, target, [homework for homework in course.of_notebooks if homework in chosen], expected)


def judge_each(
    course: Course,
    files: Iterable[Path],
    hw: str | None,
    runner: Runner,
    problems: list[str],
    only: Collection[str] = (),
) -> list[Judge]:
    """All are read before any is run, so that one worker can load what they all need."""
    judges = []
    for path in files:
        try:
            program = load_file(path)
            homework = course.homeworks[hw] if hw else recognise(course, program)
            if not only or homework.name in only:
                judges.append(Judge.of(homework, program, runner))
        except (UserError, OSError) as problem:
            problems.append(str(problem))
    return judges


def _assignment(course: Course) -> Path:
    """The kit's own; or, for an installed wheel, that of the handout in which the command is run."""
    if course.root != kit.BUNDLED:
        return course.assignment
    folders = (folder / "assignment" for folder in [Path.cwd(), *Path.cwd().parents])
    return next(filter(Path.is_dir, folders), Path.cwd())


def _in_folder(course: Course, folder: Path, wanted: Sequence[Homework]) -> dict[Homework, list[Path]]:
    """By homework, the file that has its name; or, if that is untouched or absent, the others that match."""
    paths = sorted(path for path in folder.glob("*") if may_be_code(path.name) and path.is_file())
    others = _recognised(course, (path for path in paths if not course.by_name(path.name)))
    found = {}
    for homework in wanted:
        named = [path for path in paths if course.by_name(path.name) is homework]
        candidates = others[homework]
        if len(named) > 1 or candidates:  # a lone named file is the answer, and need not be read here
            candidates = _recognised(course, named)[homework] | candidates
        tried = [candidates[program] for program in attempted(homework, list(candidates))]
        if chosen := [path for path in tried if path in named] or tried or named:
            found[homework] = chosen
    return found


def _recognised(course: Course, paths: Iterable[Path]) -> dict[Homework, dict[Program, Path]]:
    found: dict[Homework, dict[Program, Path]] = defaultdict(dict)
    for path in paths:
        with contextlib.suppress(UserError, OSError):
            program = load_file(path)
            found[recognise(course, program)][program] = path
    return found
