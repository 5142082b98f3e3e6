"""Marking one student's files for a homework of notebooks, with its hidden tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.judging.report import HomeworkResult, TaskResult
from autograder.language import tr
from autograder.notebooks.grading import Graded, Grader, absent, combined
from autograder.notebooks.homework import NotebookHomework, read_built
from autograder.notebooks.model import Built, Notebook
from autograder.notebooks.recognising import Match, attempted
from autograder.notebooks.run import Setting
from autograder.notebooks.work import Work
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

    def mark(self, matches: Sequence[Match], launcher: Launcher, notes: list[str]) -> list[HomeworkResult]:
        """The result, or none if there are too many files. What staff should know is added to `notes`."""
        candidates = {notebook: _files_for(notebook, matches) for notebook in self.homework.built.notebooks}
        for notebook, own in candidates.items():
            if len(own) > MAX_VERSIONS:
                zh = f"{notebook.file} 有 {len(own)} 个不同的文件，没有打分；请只保留一个。"
                notes.append(tr(zh, f"{notebook.file} was not marked: it has {len(own)} different files. Keep one."))
                return []
        parts = []
        for (public, own), whole in zip(candidates.items(), self.whole.notebooks, strict=True):
            versions = [Grader(self.setting(launcher), public, work).marked(whole, self.has_solution) for work in own]
            parts.append(_best(public, versions, notes))
            if self.has_solution:  # on Gradescope, the student would read these
                notes += [f"{self.homework.name}: {note}" for note in parts[-1].for_staff]
        return [combined(self.homework, parts)]

    def before_publishing(self, matches: Sequence[Match], launcher: Launcher) -> dict[str, TaskResult]:
        """By id, each task that has a hidden test, as the visible ones alone judge it."""
        hidden, parts = set(), []
        for notebook in self.homework.built.notebooks:
            hidden |= {cell.task for cell in notebook.tests.values() if cell.test.hidden}
            own = _files_for(notebook, matches)[:MAX_VERSIONS]
            parts.append(
                _best(notebook, [Grader(self.setting(launcher), notebook, work).visible() for work in own], [])
            )
        return {task.id: task for task in combined(self.homework, parts).tasks if task.id in hidden}


def _files_for(notebook: Notebook, matches: Sequence[Match]) -> list[Work]:
    return [match.work for match in attempted([match for match in matches if match.notebook is notebook])]


def _best(notebook: Notebook, versions: list[Graded], notes: list[str]) -> Graded:
    if not versions:
        notes += [tr(f"没有找到：{notebook.file}。", f"No file for: {notebook.file}.")] if notebook.tasks else []
        return absent(notebook)
    if len(versions) > 1:
        listed = ", ".join(version.file for version in versions)
        zh = f"{notebook.file} 有多个候选文件：{listed}。记的是最高分。"
        notes.append(tr(zh, f"{notebook.file} has several candidate files: {listed}. The highest mark counts."))
    return max(versions, key=lambda version: version.score)
