"""`buquan build`: the skeletons and the visible references, from solution/."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder import kit
from autograder.authoring.record import VISIBLE_SEED, for_students, record
from autograder.authoring.seed import course_seed
from autograder.authoring.solution import Solution, solutions
from autograder.authoring.variants import read_variants
from autograder.declaring import references
from autograder.declaring.course import Course
from autograder.declaring.homework import AuthoringError, Task
from autograder.declaring.references import Reference, References
from autograder.judging.attempt import Attempt, Plan
from autograder.judging.verdict import Verdict, weigh
from autograder.language import UserError, tr
from autograder.notebooks.authoring.build import build
from autograder.reading.skeleton import Skeleton
from autograder.running.compare import mismatch
from autograder.running.launcher import open_launcher
from autograder.running.runner import Runner
from autograder.running.values import decode

_BETWEEN_PROCESSORS = 1e-4  # how far the same code's float32 results may differ


def command(course: Course, hw: list[str] | None) -> int:
    edited = [
        str(path.relative_to(course.root)) for name in course.notebook_folders(hw) for path in build(course, name)
    ]
    chosen = solutions(course, hw)
    course_seed(course.solution)
    with open_launcher(course.root) as launcher, Runner(launcher) as runner:
        for solution in chosen:
            outdated = stale(course, solution, runner)
            for handed in [path for path in outdated if path.parent == course.assignment]:
                pristine = solution.homework.folder / ("skeleton.txt" if handed.suffix == ".py" else "skeleton.json")
                if _text(handed) not in (None, _text(pristine)):
                    edited.append(str(handed.relative_to(course.root)))
                    del outdated[handed]
            for path, content in outdated.items():
                kit.write(path, content) if content else path.unlink()
                print(tr("已更新 ", "wrote " if content else "removed ") + str(path.relative_to(course.root)))
    if edited:
        raise UserError(
            f"没有覆盖被修改过的文件：{', '.join(edited)}。如果要重新生成，请先把它移走。",
            f"Edited, and so not overwritten: {', '.join(edited)}. To generate it again, move it away first.",
        )
    print(tr("生成的文件都是最新的。", "The generated files are current."))
    return 0


def stale(course: Course, solution: Solution, runner: Runner) -> dict[Path, str | None]:
    """The generated files that are not as they should be, each with what it should hold, if anything."""
    homework, skeleton, notebook = solution.homework, solution.skeleton(), solution.student_notebook()
    homework.skeleton = Skeleton(skeleton)
    recorded = record(solution, runner, VISIBLE_SEED, read_variants(solution))
    problems = [(t, p) for t in homework.checks.values() for p in _problems(solution, t, recorded, runner)]
    if problems:
        raise AuthoringError.of_all([homework.error(task, problem, problem) for task, problem in problems])
    recorded = for_students(solution, recorded)
    handed = course.assignment / (homework.name + (".ipynb" if notebook else ".py"))
    wanted = {handed: notebook or skeleton} | _skeletons(solution)
    outdated = {path: content for path, content in wanted.items() if _text(path) != content}
    old, fields = _stored(solution), list(Reference.__dataclass_fields__)
    if list(old) != list(recorded) or not all(
        _alike(t, old[id], recorded[id], fields) for id, t in homework.checks.items()
    ):
        outdated[homework.folder / "reference.json"] = references.dumps(recorded)
    return outdated


def refuse_stale(solution: Solution, runner: Runner) -> None:
    """By running the solution, so that an edit which changes no result is no obstacle."""
    homework, old = solution.homework, _stored(solution)
    current = all(_text(path) == content for path, content in _skeletons(solution).items())
    if current:
        new = for_students(solution, record(solution, runner, VISIBLE_SEED))
        tasks = [task for task in homework.checks.values() if task.id in old or not task.watches]
        current = all(t.id in old and _alike(t, old[t.id], new[t.id], ["cases", "results"]) for t in tasks)
    if not current:
        raise UserError(
            f"{homework.name} 的答案或检查改过了，生成的文件已经过时。请先运行 buquan build。",
            f"The solution or the checks of {homework.name} have changed since it was built. Run buquan build first.",
        )


def _skeletons(solution: Solution) -> dict[Path, str | None]:
    folder = solution.homework.folder
    return {folder / "skeleton.txt": solution.skeleton(), folder / "skeleton.json": solution.student_notebook()}


def _problems(solution: Solution, task: Task, recorded: References, runner: Runner) -> Iterator[str]:
    """A check must pass the solution, also when a helper is replaced, and fail once the task's blanks are cut out."""
    homework, reference = solution.homework, recorded[task.id]

    def tried(text: str, plan: Plan) -> Verdict:
        attempt = Attempt(homework, solution.as_program(text), runner, reference.names)
        outcome = attempt.run(task, reference, plan)
        if outcome.error and attempt.lengthen_for(task):
            outcome = attempt.run(task, reference, plan)
        return weigh(task, reference, outcome, [])

    if not (verdict := tried(solution.text, Plan())).passed:
        yield tr(
            f"答案没有通过：{verdict.message}。如果它用了随机数，请把种子作为输入传入",
            f"the solution fails: {verdict.message}. If it draws random numbers, pass the seed as an input",
        )
        return
    if task.function and tried(solution.with_each_blank(task.function, "pass"), Plan()).passed:
        yield tr("不填空也能通过这项检查", "the skeleton passes this check, with no answer")
    for other in [homework.tasks[id] for id in reference.calls if task.function and id not in task.needs]:
        verdict = tried(solution.text, Plan(replaced=[other]))
        if not verdict.passed or verdict.outcome.missed:
            means = ("它的 stand_in", "its stand_in") if other.stand_in else ("重放它的调用", "a replay of its calls")
            why = verdict.message.replace("\n", "  ") if not verdict.outcome.missed else ""
            yield tr(
                f"它调用了 {other.function}，而{means[0]}代替不了它。重放不带梯度，参数和结果不能是函数或对象，"
                "最多 600 次。"
                f'请给 {other.id} 一个 stand_in，或在这里写 needs=["{other.id}"]。{why}',
                f"it calls {other.function}, for which {means[1]} cannot serve. A replay carries no gradient, "
                "takes and "
                f"returns no function or object, and holds 600 calls at most. Give {other.id} a stand_in, or write "
                f'needs=["{other.id}"] here. {why}',
            )


def _text(path: Path) -> str | None:
    """Line endings aside."""
    return path.read_text("utf-8", "replace") if path.exists() else None


def _stored(solution: Solution) -> References:
    try:
        return references.loads(_text(solution.homework.folder / "reference.json") or "")
    except (ValueError, TypeError, AttributeError):
        return {}


def _alike(task: Task, old: Reference, new: Reference, fields: list[str]) -> bool:
    """The same, but for the last digits, and for bounded results: both differ between processors."""
    tolerance = max(min(task.tolerance / 2, _BETWEEN_PROCESSORS), task.tolerance / 10, 1e-6)

    def same(one: Any, other: Any) -> bool:
        if isinstance(one, list) and isinstance(other, list):
            return len(one) == len(other) and (one == other or all(map(same, one, other)) or by_value(one, other))
        if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
            return all(same(one[key], other[key]) for key in one.keys() - task.bounds.keys()) or by_value(one, other)
        return by_value(one, other)

    def by_value(one: Any, other: Any) -> bool:
        try:
            return mismatch(decode(other), decode(one), tolerance, exact_shape=True) is None
        except ValueError:  # not a value, but a record that holds some
            return False

    return all(same(getattr(old, name), getattr(new, name)) for name in fields)
