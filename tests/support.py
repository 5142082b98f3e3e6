"""Running the real commands, and making students' files."""

import ast
import csv
import functools
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import psutil
import pytest

from autograder.running.launcher import can_confine

ROOT = Path(__file__).resolve().parents[1]
COURSE = ROOT / "examples" / "second_term"
NAMES = ["logistic_regression", "linear_regression", "boston_housing"]
LOGISTIC, LINE, BOSTON = NAMES
STUB = 'raise NotImplementedError("请补全")'
SIGMOID = "result = 1 / (1 + np.exp(-wx))"
ON_PURPOSE = "from autograder.running import guard; guard._REFUSED, guard._CHANGES, guard._WRITES = (), {}, 0"
TASK_OF = {"BGD": "bgd", "plotDecisionBoundary": "decision_boundary", "grad": "gradient"}
PORTABLE = {"BUQUAN_PORTABLE": "1"}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or nbgrader's exchange")


def environment(**more):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("LC_", "LANG", "PYTEST", "PYTHONDONTWRITE"))}
    return inherited | {"LC_ALL": "C.UTF-8", "PYTHONUTF8": "1", "PYTHONPATH": str(ROOT)} | more


def python(*arguments, cwd=ROOT, env=None, status=0, encoding="utf-8", executable=sys.executable):
    done = subprocess.run(
        [executable, *map(str, arguments)],
        cwd=cwd,
        env=environment(**env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding=encoding,
        timeout=600,
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    assert "Traceback" not in done.stderr
    return done


def buquan(*arguments, **options):
    """From `cwd`'s own copy of the package, if it has one."""
    return python("-m", "autograder", *arguments, **options)


def grade(*targets, kit=ROOT, **options):
    """With no `kit`, as `buquan grade`."""
    command = [kit / "grade.py"] if kit else ["-m", "autograder", "grade"]
    return json.loads(python(*command, "--json", *targets, **options).stdout)


def grade_each(folder, files, **options):
    """{label: (file name, content)} → {label: its homework's entry}, in one run."""
    paths = [write(folder / str(n) / name, content) for n, (name, content) in enumerate(files.values())]
    return dict(zip(files, grade(*paths, **options)["homeworks"], strict=True))


def lost(homework):
    return {task["id"]: task["status"] for task in homework["tasks"] if task["status"] != "passed"}


def task(homework, id):
    return next(task for task in homework["tasks"] if task["id"] == id)


def task_of(name, function):
    return "cross_entropy" if (name, function) == (LOGISTIC, "loss") else TASK_OF.get(function, function)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    write(path, text.replace(old, new))


def solution(name=LOGISTIC, *edits):
    text = (ROOT / "solution" / f"{name}.py").read_text("utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def edited(name, *edits):
    """The name and the text of a solution of the example course."""
    text = (COURSE / "solution" / f"{name}.py").read_text("utf-8")
    for old, new in edits:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return f"{name}.py", text


def skeleton(name=LOGISTIC):
    return (ROOT / "autograder" / "homeworks" / name / "skeleton.txt").read_text("utf-8")


def answers(name):
    """What goes in each blank, from the top."""
    return [block.strip() for block in re.findall(r"### BEGIN SOLUTION\n(.*?)### END", solution(name), re.DOTALL)]


def answer_lines():
    return {line.strip() for name in NAMES for answer in answers(name) for line in answer.split("\n")}


def sigmoid_as(code):
    return solution(LOGISTIC, (SIGMOID, code.replace("\n", "\n    ")))


def with_function(name, function, code):
    lines = solution(name).split("\n")
    node = next(n for n in ast.parse(solution(name)).body if getattr(n, "name", "") == function)
    return "\n".join([*lines[: node.lineno - 1], code, *lines[node.end_lineno :]])


def hard_coded_sigmoid():
    """Right on the visible cases, and on nothing else."""
    record = json.loads((ROOT / "autograder/homeworks" / LOGISTIC / "reference.json").read_text("utf-8"))["sigmoid"]
    inputs = [tuple(case["fields"]["wx"]["data"]) for case in record["cases"]]
    table = dict(zip(inputs, (result["data"] for result in record["results"]), strict=True))
    return f"result = np.reshape({table}.get(tuple(np.ravel(wx)), np.zeros(wx.size)), wx.shape)"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})


def copy_kit(folder):
    """The repository as committed, even if someone has filled in this clone's blanks."""
    for name in ("autograder", "solution", "data", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("grade.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for name in NAMES:
        write(folder / "assignment" / f"{name}.py", skeleton(name))
    return folder


def start(*arguments, cwd=ROOT, env=None, **options):
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=cwd, env=environment(**env or {}), **options)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE or not process.is_running()
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def leaks(text):
    """The answer lines, and the lines of listed variants, that `text` holds."""
    return [line for line in _secret_lines() if line in text]


@functools.cache
def _secret_lines():
    lists = [tomllib.loads(path.read_text("utf-8")) for path in (ROOT / "solution/mistakes").glob("*.toml")]
    entries = [entry for kinds in lists for kind in kinds.values() for entry in kind]
    code = [
        *(a for e in entries for a in e.get("answers", [])),
        *(new for e in entries for _, new in e.get("edits", [])),
    ]
    given = "".join(map(skeleton, NAMES))
    lines = {line.strip() for text in code for line in text.split("\n")}
    return answer_lines() | {line for line in lines if len(line) > 24 and line not in given and "import" not in line}


def private_values(folder):
    """The private seed, and the long numbers that were recorded with it alone."""

    def numbers(paths):
        return {number for path in paths for number in re.findall(r"\d\.\d{6,}", path.read_text("utf-8"))}

    private = numbers((folder / ".buquan").glob("*.json")) - numbers(ROOT.glob("autograder/homeworks/*/reference.json"))
    private = {number for number in private if len(set(number)) > 5}  # 1.333333 may be anywhere
    assert len(private) > 20
    return {(folder / ".buquan/seed").read_text().strip(), *private}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def read_grades(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def mark(submissions, out, *options, **run_options):
    """The rows of grades.csv, by student. Confined, where the system can be."""
    unconfined = [] if can_confine() else ["--unconfined"]
    done = buquan("mark", submissions, "--out", out, *options, *unconfined, **run_options)
    return read_grades(out / "grades.csv"), done.stdout
