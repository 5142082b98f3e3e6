"""One student's files, gathered within limits and sorted by homework."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.judging.recognise import attempted, load, untouched
from autograder.language import UserError, tr
from autograder.marking.download import File
from autograder.notebooks.recognising import Match, identify, is_untouched
from autograder.reading.files import MB
from autograder.reading.program import Program

MAX_ENTRIES = 2000
MAX_CODE_BYTES = 100 * MB
MAX_CODE_FILES = 50
MAX_FOLDER_DEPTH = 12
MAX_VERSIONS = 4
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass
class Submission:
    course: Course
    code: list[tuple[PurePosixPath, bytes]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # worth saying only if a homework is missing or gets nothing
    unwanted: dict[str, str] = field(default_factory=dict)  # by path: the homework of an answer that was not asked for
    notebooks: list[Match] = field(default_factory=list)  # the files that answer a notebook with tests of its own
    _sorted: dict[Homework, list[Program]] | None = None

    def versions(self, wanted: Sequence[Homework]) -> dict[Homework, list[Program]]:
        """For each wanted homework, the files that could be the student's answer to it. They are sorted only once."""
        if self._sorted is None:
            self._sorted = self._sort(wanted)
        return self._sorted

    def _sort(self, wanted: Sequence[Homework]) -> dict[Homework, list[Program]]:
        found: dict[Homework, list[Program]] = defaultdict(list)
        beside_skeletons = any("assignment" in path.parts for path, _ in self.code)
        for path, content in self.code:
            if beside_skeletons and ("solution" in path.parts[:-1] or path.name in ("grade.py", "requirements.txt")):
                continue  # a zipped handout or checkout: the student's work is in assignment/
            try:
                program = load(str(path), content, functools.partial(self._modules, path.parent))
                found[self._homework_of(program, wanted)].append(program)
            except UserError as problem:
                if self.course.by_name(path.name) in wanted:
                    self.notes.append(str(problem))
                elif path.suffix.lower() == ".txt":
                    self.passed_over.append(str(problem))
                else:
                    self.passed_over.insert(0, str(problem))  # the likeliest cause, and only the first few are shown
        for homework in found.keys() - set(wanted):
            tried = [p for p in found[homework] if not all(untouched(homework, p, name) for name in homework.graded)]
            self.unwanted |= {program.source.name: homework.name for program in tried}
        unasked = [match for match in self.notebooks if match.homework not in wanted and not is_untouched(match)]
        self.unwanted |= {match.work.name: match.homework.name for match in unasked}
        return {homework: self._counted(homework, found[homework]) for homework in wanted if found[homework]}

    def _homework_of(self, program: Program, wanted: Sequence[Homework]) -> Homework:
        answered = identify(self.course, program, wanted)
        if isinstance(answered, Match):
            self.notebooks.append(answered)
            return answered.homework
        return answered

    def _modules(self, folder: PurePosixPath, name: str) -> dict[str, bytes]:
        own = (entry for entry in self.code if entry[0] == folder / f"{name}.py" or folder / name in entry[0].parents)
        return {str(path.relative_to(folder)): code for path, code in own if path.suffix == ".py"}

    def _counted(self, homework: Homework, programs: list[Program]) -> list[Program]:
        if homework in self.course.of_notebooks:  # their files are counted for each notebook
            return programs
        counted = attempted(homework, programs)
        left = [program.source.name for program in programs if program not in counted]
        if not all(map(self.course.by_name, left)):
            names = ", ".join(left[:5])
            self.notes.append(tr(f"没有采用（重复或空白）：{names}。", f"Not used, as a copy or a blank: {names}."))
        return counted


def gather(course: Course, files: Sequence[File], read: Callable[[str], bytes]) -> Submission:
    """`read` gives back a file's content. A submission past a limit has no code, and a note that says so."""
    if refusal := _past_a_limit(files):
        return Submission(course, notes=[refusal])
    submission = Submission(course)
    for file in files:
        path = PurePosixPath(file.path)
        if file.content:
            submission.code.append((path, read(file.content)))
        elif file.problem:
            submission.notes.append(file.problem)
        elif path.suffix.lower() in _OTHER_ARCHIVES:
            zh, en = (
                f"无法打开 {path}：只支持 .zip，请手动解压。",
                f"{path} cannot be opened: only .zip is read. Unpack it.",
            )
            submission.notes.append(tr(zh, en))
        elif not is_scenery(file):
            submission.passed_over.append(
                tr(f"{path} 不是 .py 或 .ipynb 文件。", f"{path} is not a .py or .ipynb file.")
            )
    return submission


def is_scenery(file: File) -> bool:
    """What lies beside any answer and is nobody's attempt at one: data, a readme, a picture, an empty folder."""
    return file.path.endswith((".md", ".toml", ".png", "/")) or "/data/" in f"/{file.path}"


def _past_a_limit(files: Sequence[File]) -> str:
    code = [file for file in files if file.content]
    for amount, most, zh, en in [
        (len(files), MAX_ENTRIES, "个文件", "files"),
        (sum(file.size for file in code) / MB, MAX_CODE_BYTES // MB, "MB", "MB unpacked"),
        (max((file.path.count("/") for file in files), default=0), MAX_FOLDER_DEPTH, "层文件夹", "levels of folders"),
        (len(code), MAX_CODE_FILES, "个代码文件", "code files"),
    ]:
        if amount > most:
            return tr(f"提交超过了 {most} {zh}的上限，没有打分。", f"Not marked: it is past the limit of {most} {en}.")
    return ""
