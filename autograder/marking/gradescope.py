"""`buquan gradescope` writes an autograder zip; run as a module, this is that autograder."""

import itertools
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder import kit, language
from autograder.declaring import references
from autograder.declaring.course import Course
from autograder.declaring.homework import Homework
from autograder.judging.report import HomeworkResult, Report, Status, TaskResult
from autograder.language import UserError, printable, tr
from autograder.marking.download import list_files
from autograder.marking.marker import mark_student
from autograder.marking.submission import gather
from autograder.notebooks.marker import Marker
from autograder.reporting.terminal import task_lines
from autograder.running.launcher import Launcher, can_confine, open_launcher
from autograder.running.proof import prove
from autograder.running.runner import Runner

_SETUP = """\
#!/usr/bin/env bash
# The image's own Python may be too old, so uv finds or fetches one: where a user other than root can read it.
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target tools uv
umask 022
export UV_PYTHON_INSTALL_DIR="$PWD/python" UV_LINK_MODE=copy
PATH="/usr/bin:$PATH" tools/bin/uv venv --no-project --python ">=3.11,<3.15" .venv
tools/bin/uv pip install --python .venv --compile-bytecode --requirement requirements.txt
.venv/bin/python -c "import matplotlib.pyplot"
"""
_RUN = """\
#!/usr/bin/env bash
# Gradescope runs this from /autograder, and keeps a copy in /autograder/source.
set -euo pipefail
cd "$(dirname "$0")"
if [ -d source ]; then cd source; fi
exec .venv/bin/python -m autograder.marking.gradescope {language}
"""


def command(course: Course, path: Path, hw: list[str] | None) -> int:
    from autograder.authoring import handout, requirements
    from autograder.authoring.private import private_references
    from autograder.authoring.seed import course_seed
    from autograder.authoring.solution import solutions
    from autograder.marking.session import prove_solution
    from autograder.notebooks.authoring import marking as notebooks

    chosen = solutions(course, hw)
    homeworks, seed = course.select(hw), course_seed(course.solution)
    files = handout.contents(course, homeworks) | handout.engine_files(staff=True)
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements.for_marking(course, homeworks)).encode()
    with tempfile.TemporaryDirectory() as folder, open_launcher(course.root) as launcher, Runner(launcher) as runner:
        for solution in chosen:
            recorded = private_references(solution, runner, Path(folder), seed)
            prove_solution(solution, runner, lambda _: recorded)  # noqa: B023 - called at once
            files[f"private/{solution.homework.name}.json"] = references.dumps(recorded).encode()
        for marker in [notebooks.marker(course, each) for each in course.of_notebooks if each in homeworks]:
            notebooks.prove(marker, launcher)
            files |= notebooks.private_files(marker)
    scripts = {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.format(language=language.current).encode()}
    handout.write_zip(path, files | scripts)
    points = f"{sum(task.points for h in homeworks for task in h.tasks.values() if not task.written):g}"
    print(
        tr(
            f"请把 {path} 上传到 Gradescope，满分设为 {points}。",
            f"Upload {path} to Gradescope, out of {points} points.",
        )
    )
    return 0


def _results(report: Report, visible: dict[str, dict[str, TaskResult]]) -> dict[str, Any]:
    """`visible` has, by homework and id, each task that has hidden tests, as its visible ones alone judge it."""
    output = printable("\n".join([*report.problems, *(n for h in report.homeworks for n in h.notes)]))
    tests = [test for homework in report.homeworks for test in _tests(homework, visible.get(homework.name, {}))]
    return {"score": report.score, "output": output, "output_format": "text", "tests": tests}


def _tests(homework: HomeworkResult, visible: dict[str, TaskResult]) -> Iterator[dict[str, Any]]:
    for task in homework.tasks:
        if task.score is None:  # a written question is marked by hand, in Gradescope's own outline
            continue
        name = f"{homework.title}: {task.title}"
        scored = _test(name, task) | {"score": task.score, "max_score": task.max_score}
        if task.id not in visible:
            yield scored
            continue
        yield scored | {"visibility": "after_published"}
        if visible[task.id].score is not None:
            yield _test(name + tr("（公开的测试）", " (visible tests)"), visible[task.id])


def _test(name: str, task: TaskResult) -> dict[str, Any]:
    status = "passed" if task.status is Status.PASSED else "failed"
    return {"name": name, "status": status, "output": "\n".join(map(str, task_lines(task))), "output_format": "text"}


def _restricted(course: Course) -> Launcher:
    """Gradescope runs this as root. Students' code runs as another user, and is confined too where that works."""
    private = course.root / "private"
    private.chmod(0o700)
    users = ["nobody", None] if os.geteuid() == 0 else [None]
    problem = UserError("既不能换用户，也不能隔离。", "There is neither another user to run as, nor confinement.")
    for user, confined in itertools.product(users, [True, False] if can_confine() else [False]):
        if user or confined:
            launcher = open_launcher(course.root, confined, user)
            try:
                prove(launcher, next(private.glob("*.json")), [homework.address for homework in course.with_checks])
                return launcher
            except UserError as unproven:
                launcher.close()
                problem = unproven
    sys.exit(str(problem))


def _grade(base: Path) -> None:
    course, contents = Course(kit.ROOT), []

    def keep(content: bytes) -> str:
        contents.append(content)
        return str(len(contents) - 1)

    files = list_files(base / "submission", keep)
    submission = gather(course, files, lambda name: contents[int(name)])
    markers: dict[Homework, Marker] = {
        each: Marker.from_private(each, kit.ROOT / "private") for each in course.of_notebooks
    }
    with _restricted(course) as launcher:
        report = mark_student(
            submission,
            course.select(None),
            launcher,
            lambda homework: references.loads((kit.ROOT / "private" / f"{homework.name}.json").read_text("utf-8")),
            markers,
        )
        visible = {
            each.name: marker.before_publishing(submission.notebooks, launcher) for each, marker in markers.items()
        }
    if any(homework.score is None for homework in report.homeworks):
        sys.exit("\n".join(report.problems))  # with no results, Gradescope shows a failed autograder and not a zero
    kit.write(base / "results" / "results.json", json.dumps(_results(report, visible), indent=2))


if __name__ == "__main__":
    language.choose(sys.argv[1])
    _grade(kit.ROOT.parent)
