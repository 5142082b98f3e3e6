"""`buquan verify`: a mutation test of a course's checks, and a trial of its handouts."""

import functools
import time
from collections import Counter
from collections.abc import Iterator

from autograder.authoring import handout, unpacked
from autograder.authoring.build import stale
from autograder.authoring.leaks import leaks
from autograder.authoring.mutants import mutants
from autograder.authoring.needed import missing_pictures
from autograder.authoring.record import VISIBLE_SEED, record
from autograder.authoring.seed import course_seed
from autograder.authoring.solution import Solution, solutions
from autograder.authoring.variants import Variant, read_variants, variants_path
from autograder.declaring.course import Course
from autograder.declaring.homework import AuthoringError, Task
from autograder.declaring.references import References, visible
from autograder.judging.homework import Judge
from autograder.judging.report import Status
from autograder.language import Text, UserError, printable, tr
from autograder.notebooks.authoring import verify as notebooks
from autograder.reading.blanks import STUB
from autograder.running.launcher import can_confine, open_launcher
from autograder.running.proof import prove
from autograder.running.runner import Runner

_SECONDS_FOR_MUTANTS = 15  # of one function
_WITHHELD = Text(
    "它会透露一个固定的答案，所以批改时才检查。要让学生看到，请给那个答案的任务写 show_answer=True",
    "it would give away a fixed answer, so it is checked only when marked, unless that answer has show_answer=True",
)
_DAMAGE = {"blank": STUB, "crashing": "raise ValueError", "not compiling": "result = (1 +"}


def command(course: Course, hw: list[str] | None) -> int:
    failures: list[str] = []
    try:
        chosen = solutions(course, hw)
        with open_launcher(course.root, can_confine()) as launcher, Runner(launcher) as runner:
            if launcher.confined and chosen:
                prove(launcher, chosen[0].path, [solution.homework.address for solution in chosen])
            for solution in chosen:
                failures += _Proof(course, solution, runner).failures()
            for name in course.notebook_folders(hw):
                failures += notebooks.failures(course, name, launcher)
    except AuthoringError as error:
        failures.append(str(error))
    for failure in failures:
        print(printable(failure))
    sound = tr("验证通过。", "The kit is sound.")
    print(tr(f"有 {len(failures)} 处问题。", f"Failures: {len(failures)}.") if failures else sound)
    return 1 if failures else 0


class _Proof:
    def __init__(self, course: Course, solution: Solution, runner: Runner) -> None:
        self._course, self._solution, self._homework, self._runner = course, solution, solution.homework, runner
        self._remarks: list[str] = []
        self._mutants = Counter[str]()

    def failures(self) -> Iterator[str]:
        outdated = stale(self._course, self._solution, self._runner)
        for path in outdated:
            name = path.relative_to(self._course.root).as_posix()
            yield tr(f"{name} 不是最新生成的：请运行 buquan build", f"{name} is not as generated: run buquan build")
        if any(path.parent == self._homework.folder for path in outdated):
            return
        yield from leaks(self._solution, handout.course_files(self._course, [self._homework]))
        yield from missing_pictures(self._solution)
        in_place = list(self._whole_files())
        yield from in_place or unpacked.failures(self._course, self._solution)
        for function in self._homework.graded:
            yield from self._independence(function)
        listed, sound = Counter[bool](), Counter[bool]()
        for variant in read_variants(self._solution):
            listed[bool(variant.id)] += 1
            if problem := self._misjudged(variant):
                yield str(AuthoringError(variants_path(self._solution), variant.line, problem, problem))
            else:
                sound[bool(variant.id)] += 1
        self._summarise(listed, sound)

    @functools.cached_property
    def _references(self) -> References:
        """The visible ones, with the results that students' copies withhold."""
        shown = visible(self._homework)
        if not any(reference.withheld for reference in shown.values()):
            return shown
        return record(self._solution, self._runner, VISIBLE_SEED, read_variants(self._solution))

    def _judge(self, text: str) -> Judge:
        return Judge.of(self._homework, self._solution.as_program(text), self._runner, self._references)

    def _lost(self, judge: Judge) -> dict[Task, str]:
        """Each automatic task that does not pass, with why."""
        tasks = [task for task in self._homework.tasks.values() if not task.written]
        verdicts = {task: judge.verdict(task.id) for task in tasks}
        for verdict in verdicts.values():
            if verdict.status is Status.NOT_CHECKED:
                raise UserError(verdict.message, verdict.message)
        return {task: verdict.message for task, verdict in verdicts.items() if not verdict.passed}

    def _whole_files(self) -> Iterator[str]:
        homework, solution = self._homework, self._solution
        shown, as_program = self._judge(solution.text), self._judge(solution.text + "\npass\n")
        private = record(solution, self._runner, int(course_seed(self._course.solution)))
        for judge, zh, en in [
            (shown, "答案没有通过", "the solution fails"),
            (Judge(shown.attempt, private), "答案没有通过私有的例子", "the solution fails on the private cases"),
            (
                as_program,
                "学生加了自己的代码后，整个文件会被运行，那时答案通不过",
                "the solution fails when the whole file is run, as it is once a student adds code",
            ),
        ]:
            for task, why in self._lost(judge).items():
                yield str(homework.error(task, f"{zh}：{why}", f"{en}: {why}"))
        whole = tr("运行整个文件时：", "when the whole file is run: ")
        self._remarks += [whole + note for note in as_program.grade().notes]
        blank = self._judge(solution.skeleton())
        self._scores = shown.grade().score, blank.grade().score
        for task in homework.tasks.values():
            if not task.written and task not in self._lost(blank):
                yield str(homework.error(task, "空白的题目也能通过它", "the untouched skeleton passes it"))
            if not task.written and visible(homework)[task.id].withheld:
                self._remarks.append(str(homework.error(task, *_WITHHELD)))
            elif task.function and private[task.id].cases == visible(homework)[task.id].cases:
                zh, en = (
                    "私有的例子与公开的相同。请用 rng 从更多的值里抽取",
                    "its private cases are the same as the visible ones. Draw them with rng, from more values",
                )
                self._remarks.append(str(homework.error(task, zh, en)))

    def _independence(self, function: str) -> Iterator[str]:
        """However this function fails, only its own tasks fall, and those that are declared to need them."""
        texts = {kind: self._solution.with_each_blank(function, code) for kind, code in _DAMAGE.items()}
        own = [task for task in self._homework.tasks.values() if task.function == function]
        if wrong := self._mutate(function, own):
            texts["wrong"] = wrong
        for kind, text in texts.items():
            lost = self._lost(self._judge(text))
            for task, why in lost.items():
                waits = any(self._homework.tasks[id] in lost for id in task.needs)
                if task.function not in ("", function) and not waits:
                    zh, en = (
                        f"{function} 出错（{kind}）时它也丢分：{why}",
                        f"it falls too when {function} is {kind}: {why}",
                    )
                    yield str(self._homework.error(task, zh, en))
            if not any(task in lost for task in own):
                yield str(self._homework.error(own[0], f"{function} 出错（{kind}）也能通过", f"it passes when {kind}"))

    def _mutate(self, function: str, own: list[Task]) -> str | None:
        """Note each mutant that the cases let through, and return one that runs and is wrong."""
        wrong, deadline = None, time.monotonic() + _SECONDS_FOR_MUTANTS
        for mutant in mutants(self._solution, function):
            if wrong and time.monotonic() > deadline:
                self._mutants["skipped"] += 1
                continue
            judge = self._judge(mutant.text)
            statuses = {judge.verdict(task.id).status for task in own}
            self._mutants["tried"] += 1
            if statuses == {Status.PASSED}:
                self._mutants["passed"] += 1
                zh, en = f"这样改也能通过：{mutant.shown}", f"this change passes too: {mutant.shown}"
                self._remarks.append(str(self._solution.error(mutant.line, zh, en)))
            elif Status.WRONG in statuses:
                wrong = wrong or mutant.text
        return wrong

    def _misjudged(self, variant: Variant) -> str | None:
        judge, function = self._judge(variant.text), self._homework.tasks[variant.task].function
        lost = self._lost(judge)
        named = {task.id: getattr(judge.verdict(task.id).finding, "id", None) for task in lost}
        others = [t for t in lost if t.function not in ("", function) and not set(t.needs) & named.keys()]
        if (named.get(variant.task) == variant.id and not others) if variant.id else not lost:
            return None
        details = "; ".join(f"{task.id}: {named[task.id]} {why}" for task, why in lost.items())
        full = tr("满分", "full marks")
        expected = f"{variant.task}: {variant.id}" if variant.id else full
        return tr(f"期望 {expected}，得到 {details or full}", f"expected {expected}, got {details or full}")

    def _summarise(self, listed: Counter[bool], sound: Counter[bool]) -> None:
        name, (full, empty), count = self._homework.name, self._scores, self._mutants
        caught = f"{count['tried'] - count['passed']}/{count['tried']}"
        skipped = tr(f"（另有 {count['skipped']} 个因时间未试）", f" ({count['skipped']} more not tried, for time)")
        summary = tr(
            f"{name}：答案 {full:g}，题目 {empty:g}，错误被正确诊断 {sound[True]}/{listed[True]}，"
            f"正确写法得满分 {sound[False]}/{listed[False]}，机械改动被发现 {caught}",
            f"{name}: solution {full:g}, skeleton {empty:g}, mistakes caught and named {sound[True]}/{listed[True]}, "
            f"right variants with full marks {sound[False]}/{listed[False]}, mutants caught {caught}",
        )
        notes = [f"\n  {note}" for note in self._remarks]
        print(printable("".join([summary, skipped * bool(count["skipped"]), *notes])), flush=True)
