"""A student's mark for one homework: the best version, after adjustments and any penalty."""

import functools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.judging.report import HomeworkResult, Status, TaskResult
from autograder.language import tr
from autograder.marking.grades import lateness
from autograder.marking.grades.adjustments import WHOLE, Adjusted, answer_to
from autograder.marking.grades.lateness import Lateness, Timing
from autograder.marking.stored.record import Week
from autograder.marking.stored.results import Marked
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.students import Student
from autograder.notebooks.grading import NO_FILE


class Version(NamedTuple):
    entry: Entry
    marked: Marked
    result: HomeworkResult  # as adjusted
    timing: Timing
    lateness: Lateness
    is_joined: bool = False  # it has notebooks from other entries


@dataclass
class Mark:
    result: HomeworkResult  # as the student is told it
    versions: list[Version]  # from the one that counts; none if a person gave a mark for no file
    adjusted: Adjusted
    score: float | None = None  # what goes into a gradebook: nothing while a part is still unknown
    waiting: list[TaskResult] = field(default_factory=list)  # its written answers that have no score yet
    notes: list[str] = field(default_factory=list)  # for the instructor

    @property
    def unread(self) -> list[TaskResult]:
        """The written answers that wait, in any version: each may turn out to be the best."""
        tasks = [task for version in self.versions for task in _waiting(version.result)]
        return tasks if self.result.override is None else []


@dataclass(eq=False)
class Row:
    """One row of the grades: a student's, or that of a file whose owner is a question."""

    student: Student
    entries: list[Entry] = field(default_factory=list)
    is_question: bool = False
    marks: dict[str, Mark] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # their class's homeworks for which they handed in nothing
    unreadable: list[str] = field(default_factory=list)  # why what they handed in could not be marked
    notes: list[str] = field(default_factory=list)  # for the instructor
    comments: list[str] = field(default_factory=list)  # for the student, on no homework that has a mark

    def score(self, homework: str) -> float | None:
        """None where there was nothing to mark, or the mark is not known yet: that is not a zero."""
        return self.marks[homework].score if homework in self.marks else None

    def total(self, homeworks: Iterable[str] | None = None) -> float | None:
        scores = [self.marks[name].score for name in (homeworks or self.marks) if name in self.marks]
        return round(sum(filter(None, scores)), 6) if scores and None not in scores else None

    @property
    def waits(self) -> list[str]:
        """In words, the written answers that wait."""
        said = []
        for name, mark in self.marks.items():
            if mark.waiting and mark.result.score is not None:
                ids, part = ", ".join(t.id for t in mark.waiting), f"{mark.result.score:g}/{mark.result.max_score:g}"
                said.append(
                    tr(
                        f"{name}：{ids} 等待批改；其余部分 {part}。",
                        f"{name}: Waiting for a mark on {ids}; the rest has {part}.",
                    )
                )
            elif len(mark.versions) > 1 and mark.unread:
                zh = f"{name}：另一个版本的文字题等待批改。"
                said.append(tr(zh, f"{name}: A written answer in another version waits for a mark."))
        return said


def work_out(week: Week, found: Sequence[tuple[Entry, Marked, Timing]], adjusted: Adjusted) -> Mark:
    """`found` holds the student's entries that answer this homework, in the order of their downloads."""
    versions = _versions(week, found, adjusted)
    if len(versions) > 1:
        rank = functools.partial(_rank, in_formgrader=adjusted.in_formgrader)
        versions = sorted(versions, key=rank)[::-1]  # of two that rank alike, the later
        on_time = [version for version in versions if not version.lateness.late]
        whole = [max(_completed(version, on_time), _completed(version, versions), key=rank) for version in versions]
        versions = sorted(whole, key=rank, reverse=True)
    result = versions[0].result if versions else HomeworkResult(week.name, week.title, "", [])
    mark = Mark(result, versions, adjusted)
    if adjusted.comments or WHOLE in adjusted.scores or (versions and versions[0].lateness.remark):
        mark.result = _with_remarks(result, week, versions[:1], adjusted)
    if mark.result.override is None:
        mark.waiting = _waiting(result)
    mark.score = None if mark.waiting else mark.result.score
    mark.notes = [tr(f"{week.name}：{note}", f"{week.name}: {note}") for note in _notes(mark)]
    return mark


def _versions(week: Week, found: Sequence[tuple[Entry, Marked, Timing]], adjusted: Adjusted) -> list[Version]:
    """A file that was late when first seen stays late under any name, unless its source states a time."""
    versions: dict[tuple[object, ...], Version] = {}
    first_seen: dict[str, Lateness] = {}
    timed = {marked.content for _, marked, timing in found if timing.submitted}
    for entry, marked, timing in found:
        assert marked.result
        content, late = marked.content or entry.key, lateness.judge(timing, week, adjusted.due)
        if not timing.submitted and content in timed:
            continue
        if first_seen.setdefault(content, late).late and not timing.submitted:
            late = first_seen[content]
        result = _as_adjusted(marked.result, adjusted, (week.penalty or 0) if late.late else 0)
        versions[content, late.late, timing.submitted] = Version(entry, marked, result, timing, late)
    return [version for version in versions.values() if not _is_read_again(version, versions.values())]


def _completed(version: Version, others: Sequence[Version]) -> Version:
    """Notebooks may be handed in one by one. Each that this version lacks comes from the first that has it."""
    for other in others:
        theirs = {task.id: task for task in other.result.tasks if task.diagnosis != NO_FILE}
        tasks = [theirs.get(task.id, task) if task.diagnosis == NO_FILE else task for task in version.result.tasks]
        if tasks != version.result.tasks:
            late = max(version, other, key=lambda each: each.lateness.late)
            file = ", ".join(sorted([version.result.file, other.result.file]))
            result = replace(version.result, tasks=tasks, file=file, penalty=late.result.penalty)
            version = version._replace(result=result, lateness=late.lateness, is_joined=True)
    return version


def _is_read_again(version: Version, versions: Iterable[Version]) -> bool:
    """A mark that was taken over without its code makes way for the same file, marked again with the same verdicts."""

    def summary(result: HomeworkResult) -> tuple[object, ...]:
        return result.file.rpartition("/")[2], [task.status for task in result.tasks]

    if version.entry.download.location:
        return False
    return any(other.entry.download.location and summary(other.result) == summary(version.result) for other in versions)


def _as_adjusted(result: HomeworkResult, adjusted: Adjusted, penalty: float) -> HomeworkResult:
    is_checked = all(task.status is not Status.NOT_CHECKED for task in result.tasks)
    if is_checked and not (penalty or adjusted.scores or adjusted.comments):
        return result  # as nearly all are, and copying takes time
    return replace(result, tasks=[_adjusted(task, adjusted) for task in result.tasks], penalty=penalty)


def _adjusted(task: TaskResult, adjusted: Adjusted) -> TaskResult:
    about = answer_to(task.id, task.text) if task.status is Status.WAITING else task.id
    score = adjusted.scores.get(about)
    if score is not None and about in adjusted.raised and (task.score or 0) >= score:
        score = None
    task = replace(task, override=task.override if score is None else score, comment=_comment(adjusted, about))
    if task.status is Status.NOT_CHECKED:  # the cause and its remedy are for the instructor
        zh = "打分程序没能检查这道题，这不是你的问题。"
        task.message = tr(zh, "The grader could not check this. It is not your fault.")
    if task.override is not None and task.status in (Status.WAITING, Status.NOT_CHECKED):
        task.status, task.message = Status.MARKED, ""
    return task


def _comment(adjusted: Adjusted, about: str) -> str:
    return "\n".join(dict.fromkeys(adjusted.comments.get(about, [])))


def _waiting(result: HomeworkResult) -> list[TaskResult]:
    return [task for task in result.tasks if task.status is Status.WAITING]


def _rank(version: Version, in_formgrader: Collection[str]) -> tuple[object, ...]:
    """The best is not known while a version could not be checked, or its new answer waits for Formgrader's one box."""
    result = version.result
    is_unknown = result.score is None or any(task.id in in_formgrader for task in _waiting(result))
    answered = sum(bool(task.text) for task in result.tasks)
    return is_unknown, result.score or 0, answered, not version.lateness.late, bool(version.entry.download.location)


def _with_remarks(result: HomeworkResult, week: Week, counted: list[Version], adjusted: Adjusted) -> HomeworkResult:
    result = replace(result, comment=_comment(adjusted, WHOLE), notes=list(result.notes))
    if WHOLE in adjusted.scores:
        result.override, result.out_of, result.penalty = adjusted.scores[WHOLE], week.points, 0
    if counted and (remark := counted[0].lateness.remark):
        if result.penalty and result.earned:
            share, earned = f"{result.penalty:g}%", f"{result.earned:g}"
            remark += tr(f"从 {earned} 分里扣除 {share}。", f" {share} is taken from the {earned} earned.")
        result.notes.append(remark)
    return result


def _notes(mark: Mark) -> list[str]:
    """How the mark came about, where that is more than the grader's verdict on one file."""
    result = mark.result
    notes = _about_versions(mark) if mark.versions else []
    if mark.score is None and result.score is None:
        notes.append(tr("没能检查，下次运行会重试。", "Not checked; the next run tries again."))
    if result.override is not None:
        notes.append(tr(f"老师给定 {result.override:g} 分。", f"Set to {result.override:g} by the instructor."))
    for task in result.tasks if mark.adjusted.scores else ():
        if task.override is not None and task.status is not Status.MARKED:
            notes.append(tr(f"{task.id} 改为 {task.override:g} 分。", f"{task.id} is adjusted to {task.override:g}."))
    return notes


def _about_versions(mark: Mark) -> list[str]:
    counted = mark.versions[0]
    notes = list(counted.timing.notes)
    if counted.lateness.remark:
        notes.append(mark.result.notes[-1])
    if mark.result.penalty and (status := counted.timing.unread):
        notes.append(tr(f"Moodle 的状态是“{status}”。", f'Moodle\'s status says "{status}".'))
    if _differ(mark.versions):
        listed = ", ".join(map(_described, mark.versions))
        notes.append(tr(f"有多个版本：{listed}。记的是最高分。", f"Several versions: {listed}. The best counts."))
    return notes


def _differ(versions: Sequence[Version]) -> bool:
    """Notebooks that were joined are one version, under the names of them all."""
    return len({(v.result.file if v.is_joined else v.marked.content, v.lateness.late) for v in versions}) > 1


def _described(version: Version) -> str:
    score = "?" if version.result.score is None else f"{version.result.score:g}"
    return f"{version.result.file} ({score}{tr('，迟交', ', late') if version.lateness.late else ''})"
