"""What marking a class needs, made ready once: confinement, workers, and checks that the solution passes."""

import functools
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Self

from autograder import kit
from autograder.authoring.private import fingerprint, folder_seed, private_references
from autograder.authoring.solution import Solution, solutions
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.declaring.references import References
from autograder.judging.homework import Judge
from autograder.judging.private import confirm
from autograder.judging.report import Report
from autograder.language import UserError, tr
from autograder.marking.marker import mark_student
from autograder.marking.submission import Submission
from autograder.notebooks.authoring import marking as notebooks
from autograder.notebooks.marker import Marker
from autograder.running.launcher import Launcher, can_confine, open_launcher
from autograder.running.proof import prove
from autograder.running.runner import Cancelled, Runner


class Session:
    def __init__(self, course: Course, state: Path, unconfined: bool) -> None:
        """`state` is the output folder's private one. A UserError from `prepare` or `mark` stops the whole run."""
        self._course, self._state, self._waived = course, state, unconfined
        self.confined = not unconfined and can_confine()
        self._solutions: dict[Homework, Solution] = {}
        self._markers: dict[Homework, Marker] = {}  # for the homeworks of notebooks
        self._keys: dict[Homework, str] = {}
        self._private: dict[Homework, References] = {}
        self._launcher: Launcher | None = None
        self._refusal: UserError | None = None
        self._cancelled = False
        self._starting, self._recording, self._proving = threading.Lock(), threading.Lock(), threading.Lock()
        self._proven: set[Homework] = set()

    def prepare(self, homeworks: Collection[Homework]) -> None:
        """Read the solutions of the homeworks that are to be marked."""
        if new := [homework.name for homework in homeworks if homework not in self._keys]:
            for solution in solutions(self._course, new):
                self._solutions[solution.homework] = solution
                self._keys[solution.homework] = fingerprint(solution, self._seed)
        for homework in self._course.of_notebooks:
            if homework.name in new:
                self._markers[homework] = notebooks.marker(self._course, homework)
                self._keys[homework] = notebooks.fingerprint(self._markers[homework])

    def key(self, homework: Homework) -> str:
        """It changes whenever a verdict on this homework could."""
        if homework not in self._keys:
            self.prepare([homework])
        return self._keys[homework]

    @functools.cached_property
    def _seed(self) -> str:
        return folder_seed(self._course.solution, self._state)

    def ask_consent(self) -> None:
        """Before any student's code is run without confinement."""
        if not (self.confined or self._waived):
            _ask_to_go_on_unconfined()
            self._waived = True

    def mark(self, submission: Submission, wanted: Sequence[Homework], pictures: bool) -> Report:
        """Threads may call this at once."""
        for homework in wanted:
            self._prove(homework)
        launcher = self._started()
        return mark_student(
            submission, wanted, launcher, self._references, self._markers, pictures, self._solution_passes
        )

    def cancel(self) -> None:
        """Make every `mark` that is under way raise Cancelled."""
        self._cancelled = True
        if self._launcher:
            self._launcher.closing.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._launcher:
            self._launcher.close()

    def _started(self) -> Launcher:
        """Only when there is something to mark."""
        with self._starting:
            if self._cancelled:
                raise Cancelled
            if self._launcher is None:
                self._launcher = open_launcher(self._course.root, self.confined)
                try:
                    if self.confined:
                        prove(self._launcher, self._secret(), [h.address for h in self._solutions])
                except UserError as refusal:
                    self._refusal = refusal
            if self._refusal:
                raise self._refusal
            return self._launcher

    def _secret(self) -> Path:
        """A file of solution/, which no worker may be able to read."""
        built = (self._course.solution / "built" / f"{homework.name}.json" for homework in self._markers)
        return next(built, self._course.solution / "seed")

    def _prove(self, homework: Homework) -> None:
        """The proof is remembered until the key changes. One that the machine prevented is tried again next time."""
        proof, key = self._state / f"{homework.name}.proof", self.key(homework).encode()
        with self._proving:
            if homework in self._proven or (proof.exists() and proof.read_bytes() == key):
                return
            if self._gets_full_marks(homework):
                kit.write(proof, key)
            self._proven.add(homework)

    def _gets_full_marks(self, homework: Homework) -> bool:
        if homework in self._markers:
            return notebooks.prove(self._markers[homework], self._started())
        with Runner(self._started(), control=lambda: False) as runner:
            return prove_solution(self._solutions[homework], runner, self._references)

    def _references(self, homework: Homework) -> References:
        with self._recording:
            if homework not in self._private:
                # A worker of its own, since it holds the solution. If that keeps dying, the machine is at fault.
                with Runner(self._started(), control=lambda: False) as runner:
                    solution = self._solutions[homework]
                    self._private[homework] = private_references(solution, runner, self._state, self._seed)
            return self._private[homework]

    def _solution_passes(self, homework: Homework) -> bool:
        with Runner(self._started()) as runner:
            result = Judge.of(homework, self._solutions[homework].program, runner).grade()
        return result.score == result.max_score


def prove_solution(solution: Solution, runner: Runner, private: Callable[[Homework], References]) -> bool:
    """Refuse checks that do not give the solution full marks. False if this machine could not run them."""
    name = solution.homework.name
    judge = Judge.of(solution.homework, solution.program, runner)
    result = judge.grade()
    confirm(judge, result, private)
    if result.score is None:
        return False
    if lost := ", ".join(task.id for task in result.tasks if task.score is not None and task.score < task.max_score):
        raise UserError(
            f"{name} 的标准答案通不过它自己的检查（{lost}），所以没有打分。请先运行 buquan build。",
            f"The solution of {name} fails its own checks ({lost}), so nothing was marked. Run buquan build first.",
        )
    return True


def _ask_to_go_on_unconfined() -> None:
    risk = tr(
        "这个系统无法隔离学生的代码（需要 Linux 5.13 以上的 Landlock 和 libseccomp；Windows 上可以用 WSL2）。"
        "不隔离时，"
        "提交的代码能以你的身份读写或删除文件、读取答案和别人的提交、访问网络。",
        "This system cannot confine submissions (that takes Landlock, in Linux 5.13+, and libseccomp; "
        "on Windows, use WSL2). Unconfined, one can read, "
        "change or delete your files, read the solution and other submissions, and use the network.",
    )
    if not (sys.stdin and sys.stdin.isatty()):
        raise UserError(f"{risk}如果接受这些风险，请加上 --unconfined。", f"{risk} To accept that, add --unconfined.")
    print(risk, tr("仍要继续吗？[y/N] ", "Go on? [y/N] "), sep="\n", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
        raise UserError("没有打分。--unconfined 可跳过询问。", "Nothing was marked. --unconfined goes on unasked.")
