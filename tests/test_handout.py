"""What students are given: the handout and the wheel. Neither holds an answer."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support import (
    LINE,
    LOGISTIC,
    NAMES,
    ROOT,
    SIGMOID,
    STUB,
    answer_lines,
    buquan,
    grade,
    leaks,
    python,
    skeleton,
    solution,
    write,
)


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name).decode(errors="replace") for name in opened.namelist()}


@pytest.fixture
def answered_kit(kit):
    for name in NAMES:
        write(kit / "assignment" / f"{name}.py", solution(name))
    write(kit / ".buquan" / "seed", "1234")
    return kit


def test_the_leak_check_can_fail():
    assert set(leaks(solution() + solution(LINE) + solution("boston_housing"))) >= answer_lines()


def test_the_handout_holds_no_answer_and_works_alone(answered_kit, tmp_path):
    buquan("handout", tmp_path / "作业.zip", cwd=answered_kit)
    files = contents(tmp_path / "作业.zip")
    assert {name: leaks(text) for name, text in files.items() if leaks(text)} == {}
    assert not any("solution" in name or ".buquan" in name for name in files)
    assert "学生指南" in files["作业/README.md"] and "Student's guide" in files["作业/README.md"]
    shutil.unpack_archive(tmp_path / "作业.zip", tmp_path)
    assert (
        grade(kit=tmp_path / "作业")["score"],
        grade(answered_kit / "assignment", kit=tmp_path / "作业")["score"],
    ) == (0, 300)
    assert "solution/" in buquan("verify", cwd=tmp_path / "作业", status=2).stderr


def test_grade_py_alone_says_what_it_lacks(tmp_path):
    alone = write(tmp_path / "grade.py", (ROOT / "grade.py").read_bytes())
    assert "Unpack the whole handout" in python("-S", alone, cwd=tmp_path, env={"PYTHONPATH": ""}, status=1).stderr


def test_a_week_at_a_time_and_no_work_is_overwritten(tmp_path):
    buquan("handout", folder := tmp_path / "handout", "--hw", LOGISTIC)
    assert "tensorflow" not in (folder / "requirements.txt").read_text()
    work = write(folder / "assignment" / f"{LOGISTIC}.py", skeleton().replace(STUB, SIGMOID, 1))
    assert "15/100" in python(folder / "grade.py", "--html", tmp_path / "a.html").stdout
    assert str(work) in buquan("handout", folder, "--hw", LINE).stdout
    assert "15/200" in python(folder / "grade.py").stdout
    assert "tensorflow" in (folder / "requirements.txt").read_text()
    zipped = write(tmp_path / "mine.zip", "my work")
    buquan("handout", zipped, status=2)
    assert zipped.read_text() == "my work"


def test_the_wheel_holds_no_answer_and_works_outside_the_checkout(answered_kit, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", tmp_path], cwd=answered_kit, check=True)
    files = contents(wheel := next(tmp_path.glob("*.whl")))
    assert {name.partition("/")[0] for name in files} == {"autograder", "buquan-0.3.0.dist-info"}
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "sdist", filter="data")
    files |= {str(p): p.read_text("utf-8", "replace") for p in (tmp_path / "sdist").rglob("*") if p.is_file()}
    assert {name: leaks(text) for name, text in files.items() if leaks(text)} == {}
    python("-m", "uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", tmp_path / "site", wheel)
    installed = {"env": {"PYTHONPATH": str(tmp_path / "site")}}
    buquan("handout", "week1", "--hw", LOGISTIC, cwd=tmp_path, **installed)
    assert "0/100" in buquan("grade", cwd=tmp_path / "week1" / "assignment", **installed).stdout
    write(tmp_path / "week1" / "assignment" / f"{LOGISTIC}.py", solution())
    assert "100/100" in buquan("grade", LOGISTIC, cwd=tmp_path / "week1" / "data", **installed).stdout
    for command in (["build"], ["verify"], ["release", "c"], ["mark", "week1", "--out", "o"], ["gradescope", "g.zip"]):
        assert "needs solution/" in buquan(*command, cwd=tmp_path, status=2, **installed).stderr
