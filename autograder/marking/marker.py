"""Marking one student: on the visible cases, which the feedback quotes, and then on private ones."""

from collections.abc import Callable, Mapping, Sequence

from autograder.declaring.homework import Homework
from autograder.declaring.references import References
from autograder.judging import libraries
from autograder.judging.homework import Judge
from autograder.judging.private import confirm
from autograder.judging.report import HomeworkResult, Report, Status
from autograder.language import tr
from autograder.marking.submission import MAX_VERSIONS, Submission
from autograder.notebooks.marker import Marker
from autograder.reading.program import Program
from autograder.running.launcher import Launcher
from autograder.running.runner import Runner


def mark_student(
    submission: Submission,
    wanted: Sequence[Homework],
    launcher: Launcher,
    private: Callable[[Homework], References],
    markers: Mapping[Homework, Marker],
    pictures: bool = False,
    control: Callable[[Homework], bool] = lambda homework: True,
) -> Report:
    """The report's problems are what the instructor should know of the submission.

    `markers` are for the homeworks of notebooks, and `private` for the others.
    `control` says whether a homework's solution passes in a fresh worker just now.
    """
    versions = submission.versions(wanted)
    report = Report(problems=list(submission.notes))
    with_checks = {homework: programs for homework, programs in versions.items() if homework not in markers}
    with Runner(launcher, control=lambda: all(map(control, with_checks))) as runner:
        results = _judged(with_checks, runner, private, pictures)
    for homework in wanted:
        if homework in markers and homework in versions:
            report.homeworks += markers[homework].mark(submission.notebooks, launcher, report.problems)
        elif own := [result for result in results if result.name == homework.name]:
            report.homeworks.append(_best(own, report.problems))
        elif homework in versions:
            count = len(versions[homework])
            report.problems.append(
                tr(
                    f"{homework.name} 有 {count} 个不同的文件，没有打分；请只保留一个。",
                    f"{homework.name} was not marked: it has {count} different files. Keep one.",
                )
            )
    if missing := ", ".join(homework.name for homework in wanted if homework not in versions):
        report.problems.append(tr(f"没有找到：{missing}。", f"No file for: {missing}."))
    if missing or any(result.score == 0 for result in report.homeworks):
        report.problems += submission.passed_over[:3]
    report.problems += [note for result in report.homeworks for note in _undecided(result)]
    return report


def _judged(
    versions: Mapping[Homework, list[Program]],
    runner: Runner,
    private: Callable[[Homework], References],
    pictures: bool,
) -> list[HomeworkResult]:
    judges = []
    for homework, programs in versions.items():
        if len(programs) <= MAX_VERSIONS:
            judges += [Judge.of(homework, program, runner) for program in programs]
    for judge in judges:
        runner.launcher.preload(libraries.for_a_file(judge.homework, judge.attempt.imports))
    # Every visible case comes first. Once the worker has seen a private one, nothing that it says is quoted.
    results = [judge.grade(pictures) for judge in judges]
    for judge, result in zip(judges, results, strict=True):
        confirm(judge, result, private)
    return results


def _undecided(result: HomeworkResult) -> list[str]:
    unchecked = [task.message for task in result.tasks if task.status is Status.NOT_CHECKED]
    blocked = [
        tr(
            f"{result.name} 的 {task.id} 记了 0 分，但可能是对的：它以答案里没有的方式调用了没通过的 {task.helper}。",
            f"{result.name}: {task.id} got 0 but may be right. "
            f"It calls the failed {task.helper} as the solution does not.",
        )
        for task in result.tasks
        if task.helper
    ]
    return [f"{result.name}: {message}" for message in unchecked[:1]] + blocked


def _best(results: list[HomeworkResult], notes: list[str]) -> HomeworkResult:
    best = max(results, key=lambda result: result.score or 0)
    if len(results) > 1:
        listed = ", ".join(f"{result.file} ({result.score})" for result in results)
        notes.append(
            tr(
                f"{best.name} 有多个候选文件：{listed}。记的是最高分。",
                f"{best.name} has several candidate files: {listed}. The highest mark counts.",
            )
        )
    return best
