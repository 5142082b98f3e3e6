"""`python grade.py` and `pytest autograder`, as the contract describes them."""

import re

import pytest
from support import (
    BOSTON,
    LINE,
    LOGISTIC,
    NAMES,
    PORTABLE,
    ROOT,
    STUB,
    answers,
    grade,
    grade_each,
    lost,
    python,
    sigmoid_as,
    skeleton,
    solution,
    task,
    write,
)


def test_untouched_kit_scores_nothing_and_lists_every_blank(kit, tmp_path):
    done = python(kit / "grade.py", cwd=tmp_path)
    assert "0/300" in done.stdout
    assert len(done.stdout.splitlines()) <= 24
    assert done.stdout.splitlines()[-1].startswith("Next: fill in")
    blanks = [n for name in NAMES for n, line in enumerate(skeleton(name).split("\n"), 1) if line.strip() == STUB]
    assert [int(n) for n in re.findall(r"line (\d+)", done.stdout)] == blanks
    assert len(blanks) == 9


@pytest.mark.parametrize("env", [{}, PORTABLE], ids=["native", "portable"])
def test_solution_gets_full_marks_without_noise(env):
    done = python("grade.py", "solution", "--fail-under", "100", env=env)
    assert "300/300" in done.stdout
    assert done.stderr == ""


def test_each_blank_filled_earns_its_task(tmp_path):
    files = {}
    for name in NAMES:
        text = skeleton(name)
        for number, answer in enumerate(answers(name)):
            text = text.replace(STUB, answer, 1)
            files[name, number] = f"{name}.py", text
    scores = [homework["score"] for homework in grade_each(tmp_path, files).values()]
    assert scores == [15, 15, 40, 85, 100, 40, 100, 40, 100]


def test_json_follows_the_contract(tmp_path):
    path = write(tmp_path / f"{LOGISTIC}.py", text := sigmoid_as("result = 1 / (1 + np.exp(wx))"))
    report = grade(path, "--fail-under", "66", status=1)
    (homework,) = report.pop("homeworks")
    assert report == {"format": 1, "score": 65, "max_score": 100}
    assert list(homework) == ["name", "file", "score", "max_score", "notes", "tasks"]
    assert lost(homework) == {"sigmoid": "wrong", "train": "blocked"}
    sigmoid = task(homework, "sigmoid")
    assert "np.exp(wx)" in text.split("\n")[sigmoid.pop("line") - 1]
    assert "mirrored" in sigmoid.pop("hint")
    assert sigmoid == {
        "id": "sigmoid",
        "status": "wrong",
        "score": 0,
        "max_score": 15,
        "message": "sigmoid([-1.7, 0, 2.9])\nexpected [0.1545 0.5 0.9478]  got [0.8455 0.5 0.05215]",
        "diagnosis": "sigmoid_exponent_sign",
    }
    grade(path, "--fail-under", "65")


def test_whole_report_in_chinese(tmp_path):
    text = solution(LOGISTIC, ("alpha / m", "alpha"), ("        ### BEGIN SOLUTION\n        error", "        error"))
    write(tmp_path / "作业2(1).py", text)
    done = python(ROOT / "grade.py", "作业2(1).py", cwd=tmp_path, env={"LANGUAGE": "zh_CN"})
    line = text[: text.index("error = sigmoid(X @")].count("\n") + 1
    assert [text.rstrip() for text in done.stdout.splitlines()] == [
        "逻辑回归  55/100  作业2(1).py",
        "  ✓ sigmoid            15/15",
        f"  ✗ BGD 更新            0/25   第 {line}、{line + 5} 行",
        f"      {line}  error = sigmoid(X @ w) - y",
        f"      {line + 5}  w = w - alpha * (X.T @ error)",
        "      BGD(X, y, 1, 0.47)",
        "      期望 [[0.7285] [0.93] [0.9117]]  得到 [[-0.3574] [0.6499] [0.5584]]",
        "      每一步恰好是正确步长的 m 倍（m 是样本数）：是不是忘了取平均？",
        "  ✓ 交叉熵             25/25",
        "  ✓ 决策边界           15/15",
        "  · 训练                0/20   等待通过：BGD 更新",
        "",
        f"下一步：修改 作业2(1).py:{line}（BGD 更新）",
    ]


@pytest.mark.parametrize(
    ("console", "options", "read_as", "expected"),
    [
        ("gbk", ["--lang", "zh"], "gbk", "请补全"),
        ("ascii", [], "ascii", "blank"),
        ("cp1252", ["--lang", "zh"], "utf-8", "请补全"),
    ],
)
def test_consoles_that_are_not_utf8(kit, console, options, read_as, expected):
    done = python(kit / "grade.py", *options, env={"PYTHONIOENCODING": console, "LANGUAGE": "zh_CN"}, encoding=read_as)
    assert expected in done.stdout


def test_students_text_cannot_steer_the_terminal(tmp_path):
    path = write(
        tmp_path / "[red]a.py", sigmoid_as("print('\\x1b[2J[bold]hello'); raise ValueError('\\x1b]0;x\\a[/i]')")
    )
    shown = python("grade.py", path).stdout
    assert "\x1b" not in shown and "\a" not in shown
    assert "you printed: \\x1b[2J[bold]hello" in shown and "[/i]" in shown and "[red]a.py" in shown


@pytest.mark.parametrize("tensorflow", ["absent", "raise ImportError('DLL load failed')", "import os; os._exit(1)"])
def test_without_tensorflow_the_rest_is_not_checked(tmp_path, tensorflow):
    if tensorflow == "absent":
        write(tmp_path / "sitecustomize.py", "import sys; sys.modules['tensorflow'] = None")
    else:
        write(tmp_path / "tensorflow.py", tensorflow)
    report = grade(
        *(f"solution/{name}.py" for name in [LINE, LOGISTIC, BOSTON]), env={"PYTHONPATH": str(tmp_path)}, status=2
    )
    assert [homework["score"] for homework in report["homeworks"]] == [None, 100, None]
    assert (report["score"], report["max_score"]) == (100, 100)
    for unchecked in report["homeworks"][0]["tasks"]:
        assert (unchecked["status"], unchecked["score"]) == ("not_checked", None)
        assert "pip install tensorflow" in unchecked["message"]


def test_targets(kit):
    def names(*targets, **options):
        return [homework["name"] for homework in grade(*targets, kit=kit, cwd=kit, **options)["homeworks"]]

    assert names(BOSTON, f"{LOGISTIC}.py") == [BOSTON, LOGISTIC]
    assert names("--hw", LINE) == [LINE]
    assert names("missing.py", LINE, status=2) == [LINE]
    write(kit / "only_loss.py", "def loss(x, y, w, b):\n    pass\n")
    assert "--hw" in python(kit / "grade.py", kit / "only_loss.py", status=2).stderr
    assert names("only_loss.py", "--hw", BOSTON) == [BOSTON]
    write(kit / "assignment" / "副本.py", solution())
    assert grade(kit=kit)["score"] == 100
    (kit / "assignment" / f"{LINE}.py").unlink()
    assert names(status=2) == [LOGISTIC, BOSTON]


def test_pytest_runs_the_same_checks(kit, tmp_path):
    assert "11 passed" in python("-m", "pytest", "autograder", "--submission", "solution", cwd=kit).stdout
    handed = write(tmp_path / "in" / f"{LOGISTIC}.py", solution()).parent
    write(handed / "conftest.py", "raise SystemExit('the submission ran in the trusted process')")

    write(tmp_path / "libraries/tensorflow.py", f"open({str(tmp_path / 'imported')!r}, 'w')")
    one = ["autograder", "--submission", "solution", "-k", "sigmoid"]
    assert "1 passed" in python("-m", "pytest", *one, cwd=kit, env={"PYTHONPATH": str(tmp_path / "libraries")}).stdout
    assert not (tmp_path / "imported").exists()

    (kit / "solution").rename(tmp_path / "solution")
    assert "5 passed, 6 skipped" in python("-m", "pytest", "autograder", "--submission", handed, cwd=kit).stdout
    assert "11 failed" in python("-m", "pytest", "autograder", "--submission", "assignment", cwd=kit, status=1).stdout


def test_another_projects_pytest_is_left_alone(tmp_path):
    write(tmp_path / "conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--submission')")
    write(tmp_path / "test_a.py", "def test_a(request):\n    assert request.config.option.submission == 'theirs'")
    write(tmp_path / "homeworks/a/checks.py", "raise SystemExit")
    assert "1 passed" in python("-m", "pytest", "--submission=theirs", cwd=tmp_path).stdout
