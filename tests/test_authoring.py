"""`buquan build` and `buquan verify`, and a new homework from the docs' example to its marks."""

import json
import re

import pytest
from support import LOGISTIC, NAMES, ROOT, SIGMOID, STUB, buquan, grade, python, skeleton, write

CHECKS = "autograder/homeworks/distances/checks.py"
LESSON = "solution/distances.py"


@pytest.fixture
def example(kit):
    blocks = re.findall(r"<!-- (\S+) -->\n```\w+\n(.*?)```", (ROOT / "docs/new-homework.md").read_text("utf-8"), re.S)
    assert len(blocks) == 3
    for name, content in blocks:
        write(kit / name, content)
    return kit


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    write(path, text.replace(old, new))


def test_verify_proves_the_kit(kit):
    counts = re.findall(r"skeleton 0, mistakes .*? (\d+)/(\d+) .* (\d+)/(\d+)", buquan("verify", cwd=kit).stdout)
    assert len(counts) == len(NAMES)
    assert all(named == listed != "0" and full == right != "0" for named, listed, full, right in counts)


def test_build_never_overwrites_an_answer(kit):
    handed, only = kit / "assignment" / f"{LOGISTIC}.py", ["--hw", LOGISTIC]
    write(handed, skeleton().replace("\n", "\r\n"))
    edit(kit / "solution" / f"{LOGISTIC}.py", "Squash any", "Squeeze any")
    assert "skeleton.txt is not as generated" in buquan("verify", *only, cwd=kit, status=1).stdout
    buquan("build", *only, cwd=kit)
    assert "Squeeze any" in handed.read_text("utf-8")
    answered = handed.read_text("utf-8").replace(STUB, SIGMOID, 1).encode("gb18030")
    write(handed, answered)
    assert handed.name in buquan("build", *only, cwd=kit, status=2).stderr
    assert handed.read_bytes() == answered


def test_a_new_homework_needs_no_change_to_the_engine(example, tmp_path):
    only = ["--hw", "distances"]
    buquan("build", *only, cwd=example)
    assert "named 1/1" in buquan("verify", *only, cwd=example).stdout
    buquan("handout", tmp_path / "week4", *only, cwd=example)
    assert grade(kit=tmp_path / "week4")["homeworks"][0]["tasks"][0]["status"] == "blank"
    edit(tmp_path / "week4/assignment/distances.py", STUB, "result = sum((a - b) ** 2)")
    assert grade(kit=tmp_path / "week4")["homeworks"][0]["tasks"][0]["diagnosis"] == "distance_squared"
    assert grade(example / LESSON, kit=example)["score"] == 100

    buquan("release", course := tmp_path / "course", *only, cwd=example)
    source = course / "source/distances/distances.ipynb"
    write(course / "submitted/ada/distances/distances.ipynb", source.read_bytes())
    for step in (["generate_assignment", "distances"], ["autograde", "distances"], ["export"]):
        python("-m", "nbgrader", *step, cwd=course, env={"PYTHONPATH": str(example)})
    assert (course / "grades.csv").read_text().endswith("100.0,100.0\n")
    buquan("mark", course, "--out", tmp_path / "marks", *only, "--unconfined", cwd=example)
    assert json.loads((tmp_path / "marks/feedback/ada.json").read_text())["score"] == 100


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (LESSON, "    ### END SOLUTION\n", "", f"{LESSON}:14: this marker has no ### END"),
        (LESSON, "### BEGIN SOLUTION", "# begin solution", f"{LESSON}:14: write ### BEGIN SOLUTION"),
        (LESSON, "** 2))", "** 2)", f"{LESSON}:15: "),
        (CHECKS, "points=100", "points=90", f"{CHECKS}:7: distance: the points add up to 90"),
        (CHECKS, 'function="distance"', 'function="distanse"', f"{CHECKS}:7: distance: distances.py has no function"),
        (CHECKS, 'function="distance"', 'funktion="distance"', f"{CHECKS}:7: TypeError"),
        (CHECKS, "rng.uniform(-5, 5, n).round(1)}", "rng.unifrom(n)}", f"{CHECKS}:10: AttributeError"),
        (LESSON, "return result", "return np.hypot.reduce(a - b)", f"{CHECKS}:7: distance: the skeleton passes"),
        (LESSON, "return result", "return None", f"{CHECKS}:7: distance: the solution returns no finite"),
        ("solution/mistakes/distances.toml", '"np.sqrt"', '"np.root"', "distances.toml:1: nothing to edit"),
    ],
    ids=range(10),
)
def test_a_mistake_in_authoring_is_named_with_its_line(example, file, old, new, message):
    edit(example / file, old, new)
    assert message in buquan("build", "--hw", "distances", cwd=example, status=2).stderr
    assert not (example / "assignment/distances.py").exists()


def test_verify_fails_when_a_mistake_goes_unnoticed(example):
    edit(example / "solution/mistakes/distances.toml", '["np.sqrt", ""]', '["a - b", "b - a"]')
    buquan("build", "--hw", "distances", cwd=example)
    assert "distances.toml:1: expected" in buquan("verify", "--hw", "distances", cwd=example, status=1).stdout
