"""Marking one student's files for a homework of notebooks, with its hidden tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.judging.report import HomeworkResult
from autograder.language import tr
from autograder.notebooks.grading import Graded, Grader, absent, combined
from autograder.notebooks.homework import NotebookHomework, read_built
from autograder.notebooks.model import Built, Notebook
from autograder.notebooks.recognising import Match, attempted
from autograder.notebooks.run import Setting
from autograder.running.launcher import Launcher

MAX_VERSIONS = 4  # of one notebook


@dataclass(frozen=True)
class Marker:
    homework: NotebookHomework
    whole: Built  # the instructor's copy
    files: dict[str, Path]  # those beside its notebooks, handed out or not
    has_solution: bool  # without it, no error is carried forward

    @classmethod
    def from_private(cls, homework: NotebookHomework, private: Path) -> Self:
        """From that folder of Gradescope's zip."""
        folder = private / homework.name
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        return cls(homework, read_built(private / f"{homework.name}.json"), files, has_solution=False)

    def setting(self, launcher: Launcher) -> Setting:
        return Setting(launcher, {name: self.files[name] for name in self.whole.beside}, self.files)

    def mark(self, matches: Sequence[Match], launcher: Launcher, notes: list[str]) -> HomeworkResult | None:
        """What the instructor should know is added to `notes`. None if there are too many files to choose from."""
        candidates = {n: attempted([m for m in matches if m.notebook is n]) for n in self.homework.built.notebooks}
        for notebook, own in candidates.items():
            if len(own) > MAX_VERSIONS:
                zh = f"{notebook.file} 有 {len(own)} 个不同的文件，没有打分；请只保留一个。"
                notes.append(tr(zh, f"{notebook.file} was not marked: it has {len(own)} different files. Keep one."))
                return None
        parts = []
        for (public, own), whole in zip(candidates.items(), self.whole.notebooks, strict=True):
            graders = [Grader(self.setting(launcher), public, match.work) for match in own]
            parts.append(_best(public, [grader.marked(whole, self.has_solution) for grader in graders], notes))
        result = combined(self.homework, parts)
        if self.has_solution:  # on Gradescope, the student would read these
            notes += [f"{self.homework.name}: {note}" for part in parts for note in part.for_staff]
        return result


def _best(notebook: Notebook, versions: list[Graded], notes: list[str]) -> Graded:
    if not versions:
        notes += [tr(f"没有找到：{notebook.file}。", f"No file for: {notebook.file}.")] if notebook.tasks else []
        return absent(notebook)
    if len(versions) > 1:
        listed = ", ".join(version.file for version in versions)
        zh = f"{notebook.file} 有多个候选文件：{listed}。记的是最高分。"
        notes.append(tr(zh, f"{notebook.file} has several candidate files: {listed}. The highest mark counts."))
    return max(versions, key=lambda version: version.score)
