"""Which homework a file is, and which of a student's files count."""

import itertools
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.language import UserError
from autograder.reading.blanks import own_lines
from autograder.reading.files import read_bytes
from autograder.reading.program import Program
from autograder.reading.source import read_source

Modules = Callable[[str], dict[str, bytes]]  # a name → the files of that module or package, by relative path

_IMPORT = re.compile(r"\b(?:from|import)[ \t]+([\w.]+(?:(?: as \w+)?, *[\w.]+)*)")
_MAX_NEIGHBOUR_BYTES = 500_000
_MOST_NEIGHBOURS = 50
_TELLING_LINES = 5  # fewer of a lesson's lines may be chance


def load(name: str, content: bytes, modules: Modules = lambda word: {}) -> Program:
    """With the student's other modules that it names, and those that they name."""
    neighbours: dict[str, bytes] = {}
    texts, seen = [content], {PurePath(name).stem, "autograder"}
    for text in texts:
        words = {word for line in _IMPORT.findall(text.decode(errors="replace")) for word in re.findall(r"\w+", line)}
        for word in sorted(words - seen):
            found = {path: code for path, code in modules(word).items() if len(code) < _MAX_NEIGHBOUR_BYTES}
            if len(neighbours) + len(found) <= _MOST_NEIGHBOURS:
                neighbours |= found
                texts += found.values()
        seen |= words
    return Program(replace(read_source(name, content), neighbours=neighbours))


def load_file(path: Path, shown: str = "") -> Program:
    """Unless it is `shown` otherwise, its name is its path from the working folder, if it is in that."""

    def modules(word: str) -> dict[str, bytes]:
        paths = [path.with_name(f"{word[:100]}.py"), *itertools.islice(path.parent.glob(f"{word[:100]}/**/*.py"), 99)]
        return {p.relative_to(path.parent).as_posix(): p.read_bytes() for p in paths if p.is_file()}

    nearby = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return load(shown or str(nearby), read_bytes(path), modules)


def recognise(course: Course, program: Program, wanted: Collection[Homework] = ()) -> Homework:
    """By the file's name; or else by the lesson's lines in it, a name within its own, its functions, and `wanted`."""
    name = program.source.name
    if (named := course.by_name(name)) and named in course.with_checks:
        return named
    homeworks, lines = course.with_checks, {line.strip() for line in program.lines}

    def likeness(homework: Homework) -> tuple[int, bool, int, bool]:
        defined = [function for function in homework.skeleton.functions if program.binds(function)]
        graded = set(defined) & set(homework.graded)
        if not graded and len(defined) <= 2:
            return 0, False, 0, False
        telling = (lines & homework.skeleton.lines).difference(*(h.skeleton.lines for h in homeworks if h != homework))
        in_name = homework.name.lower() in PurePath(name).name.lower()
        return len(telling) // _TELLING_LINES, in_name, len(defined) + len(graded), homework in wanted

    likenesses = {homework: likeness(homework) for homework in homeworks}
    alike = [homework for homework in homeworks if likenesses[homework] == max(likenesses.values())]
    if not (alike and any(likenesses[alike[0]])):
        raise UserError(
            f"{name} 里没有任何一份作业的函数。是不是拿错了文件？",
            f"{name} defines the functions of no homework. Is it the right file?",
        )
    if len(alike) > 1:
        choices = " / ".join(homework.name for homework in alike)
        raise UserError(
            f"看不出 {name} 是哪一份作业（{choices}）。请用作业名给文件命名，或加上 --hw 作业名。",
            f"{name} could be {choices}. Name the file after its homework, or add --hw NAME.",
        )
    return alike[0]


def untouched(homework: Homework, program: Program, function: str) -> bool:
    """Whether the function holds nothing but what the skeleton gave."""
    definition = program.plain_definition(function)
    node = definition.node if definition else None
    return bool(node and not own_lines(node, homework.skeleton.given(function)))


def attempted(homework: Homework, programs: Sequence[Program]) -> list[Program]:
    """The different versions of one homework, without the untouched skeletons unless there is nothing else."""
    distinct = list({program.source.text: program for program in reversed(programs)}.values())[::-1]
    if len(distinct) == 1:
        return distinct
    tried = [p for p in distinct if not all(untouched(homework, p, function) for function in homework.graded)]
    return tried or distinct[:1]
