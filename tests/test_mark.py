"""`buquan mark` on what instructors really download."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys

import openpyxl
import psutil
import pytest
from support import (
    BOSTON,
    LINE,
    LOGISTIC,
    NAMES,
    PORTABLE,
    SIGMOID,
    all_ended,
    buquan,
    environment,
    hard_coded_sigmoid,
    linux_only,
    mark,
    notebook,
    posix_only,
    private_values,
    python,
    sigmoid_as,
    skeleton,
    solution,
    start,
    wait_for,
    write,
    zipped,
)
from terms import download, folder, gbk_zip

from autograder.marking.download import list_files

RIGHT, WRONG = solution(), sigmoid_as("result = 1 / (1 + np.exp(wx))")
ONLY = ["--hw", LOGISTIC]


def summary(rows):
    return {id: (row["name"], row[LOGISTIC], bool(row["note"])) for id, row in rows.items()}


def saved_results(out):
    address = f"{(out / '.buquan/term.db').as_uri()}?mode=rw"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute("SELECT count(*) FROM records WHERE name LIKE 'results %'").fetchone()[0]
    return 0


def test_nobody_is_dropped_or_silently_zeroed(tmp_path):
    buquan("handout", handout := tmp_path / "handout")
    whole = {f"作业/{p.relative_to(handout)}": p.read_bytes() for p in handout.rglob("*") if p.is_file()}
    whole |= {f"作业/assignment/{LOGISTIC}.py": WRONG} | {f"作业/.venv/{n}.py": "" for n in range(3000)}
    nested = zipped({"a.py": RIGHT})
    for _ in range(4):
        nested = zipped({"a.zip": nested})
    cases = {
        "handout.zip": (zipped(whole), "65", ""),
        "checkout.zip": (zipped({f"solution/{LOGISTIC}.py": RIGHT, f"assignment/{LOGISTIC}.py": skeleton()}), "0", ""),
        "escape.zip": (zipped({"../../escaped.py": RIGHT, f"{tmp_path}/escaped.py": RIGHT}), "100", "a copy"),
        "two.zip": (zipped({"old.py": WRONG, "new.py": RIGHT, "blank.py": skeleton()}), "100", "several candidate"),
        "aside.zip": (zipped({f"{LOGISTIC}.py": skeleton(), "answer.docx": "x"}), "0", "answer.docx"),
        "damaged.zip": (zipped({"a.py": RIGHT})[:-30], "", "cannot be read"),
        "packed.rar": (b"Rar!", "", "only .zip"),
        "word.docx": (b"x", "", "not a .py"),
        "empty.py": (b"", "", "is empty"),
        "bomb.zip": (zipped({"a.py": bytes(101 * 2**20)}), "", "limit is 20 MB"),
        "crowd.zip": (zipped({f"{n}.dat": "" for n in range(2001)}), "", "limit of 2000 files"),
        "nested.zip": (nested, "", "levels of archives"),
        "deep.zip": (zipped({"a/" * 2000 + "a.py": RIGHT}), "", "levels of folders"),
    }
    submissions = folder(tmp_path / "in", {name: case[0] for name, case in cases.items()})
    (submissions / "nothing").mkdir()
    rows, _ = mark(submissions, tmp_path / "out", *ONLY)
    assert "No file" in rows.pop("nothing")["note"]
    assert len(rows) == len(cases)
    for name, (_, score, note) in cases.items():
        row = rows[name.partition(".")[0]]
        assert (name, row[LOGISTIC], row["total"], bool(row["note"])) == (name, score, score, bool(note))
        assert note in row["note"]
    assert not list(tmp_path.parent.rglob("escaped.py"))


@posix_only
def test_links_are_not_followed(tmp_path):
    write(tmp_path / "in/bob/a.py", RIGHT)
    (tmp_path / "in/eve").mkdir()
    (tmp_path / "in/eve/a.py").symlink_to(tmp_path / "in/bob/a.py")
    os.mkfifo(tmp_path / "in/eve/b.py")
    assert summary(mark(tmp_path / "in", tmp_path / "out", *ONLY)[0]) == {
        "bob": ("", "100", False),
        "eve": ("", "", True),
    }


def test_three_homeworks_and_what_is_written(tmp_path, page):
    spy = sigmoid_as(f"import builtins, sys; sys.__dict__.setdefault('seen', []).append(wx.tolist())\n{SIGMOID}")
    teller = solution(LINE, ("return result", "import sys; raise ValueError(len(getattr(sys, 'seen', [])))"))
    files = {f"007-阿甲/{name}.py": solution(name) for name in NAMES}
    files |= {f"=1+1/{LOGISTIC}.py": WRONG, f"=1+1/{BOSTON}.py": solution(BOSTON, ("tf.sqrt(tf.r", "(tf.r"))}
    files |= {
        "memoriser/a.py": sigmoid_as(hard_coded_sigmoid()),
        "spy/a.py": spy,
        "spy/b.py": teller,
        "x&y/a.py": WRONG,
    }
    rows, _ = mark(folder(tmp_path / "in", files), out := tmp_path / "out")
    assert (
        (out / "grades.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfstudent,name," + ",".join(NAMES).encode() + b",total,note\r\n")
    )
    assert {id: [row[column] for column in [*NAMES, "total"]] for id, row in rows.items()} == {
        "007": ["100", "100", "100", "300"],
        "'=1+1": ["65", "", "40", "105"],
        "memoriser": ["65", "", "", "65"],
        "spy": ["100", "0", "", "100"],
        "x&y": ["65", "", "", "65"],
    }
    cells = [cell for row in openpyxl.load_workbook(out / "grades.xlsx").active for cell in row]
    assert "007" in [cell.value for cell in cells] and "f" not in [cell.data_type for cell in cells]
    memoriser = json.loads((out / "feedback/memoriser.json").read_text())["homeworks"][0]["tasks"][0]
    assert (memoriser["status"], memoriser["diagnosis"]) == ("wrong", "visible_cases_only")
    feedback = "".join(path.read_text("utf-8") for path in (out / "feedback").iterdir())
    assert not [value for value in private_values(out) if value in feedback]
    assert "<img" not in feedback
    page.goto((out / "class.html").as_uri())
    assert "2 × sigmoid sigmoid_exponent_sign" in " ".join(page.inner_text("body").split())
    assert "40%" in page.inner_text("table")
    page.get_by_role("link", name="x&y").first.click()
    assert "65/300" in page.inner_text("h1")


def test_resuming_late_work_and_changed_checks(kit, tmp_path):
    submissions = folder(tmp_path / "in", {f"s{n:03}.py": [RIGHT, WRONG][n % 2] for n in range(60)})
    out, options = tmp_path / "out", [*ONLY, "--unconfined"]
    first = start("-m", "autograder", "mark", submissions, "--out", out, *options, cwd=kit)
    wait_for(lambda: saved_results(out) >= 3)
    family = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    first.wait()
    wait_for(lambda: all_ended(family))
    finished, seed = saved_results(out), (out / ".buquan/seed").read_text()
    rows, said = mark(submissions, out, *options, cwd=kit)
    assert f"{60 - finished} marked, {finished} unchanged" in said and finished < 60
    assert [row["total"] for row in rows.values()] == ["100", "65"] * 30

    folder(submissions, {"s001.py": RIGHT, "s999.py": RIGHT})
    rows, said = mark(submissions, out, *options, cwd=kit)
    assert "2 marked, 59 unchanged" in said and rows["s001"]["total"] == "100"
    checks = kit / "autograder/homeworks" / LOGISTIC / "checks.py"
    write(checks, checks.read_text("utf-8").replace("tolerance=0.02", "tolerance=0.03"))
    assert "61 marked" in mark(submissions, out, *options, cwd=kit)[1]
    assert (out / ".buquan/seed").read_text() == seed


def test_the_graders_problem_is_not_a_zero(tmp_path):
    write(tmp_path / "libraries/tensorflow.py", "import os; os._exit(1)")
    submissions = folder(tmp_path / "in", {f"ada/{name}.py": solution(name) for name in NAMES})
    rows, _ = mark(submissions, tmp_path / "out", env={"PYTHONPATH": str(tmp_path / "libraries")}, status=2)
    assert [rows["ada"][column] for column in [*NAMES, "total"]] == ["100", "", "", ""]
    assert mark(submissions, tmp_path / "out")[0]["ada"]["total"] == "300"


def test_a_system_that_cannot_confine_needs_consent(tmp_path):
    command = ["mark", folder(tmp_path / "in", {"ada.py": RIGHT}), "--out", tmp_path / "out", *ONLY]
    assert "--unconfined" in buquan(*command, env=PORTABLE, status=2).stderr
    assert not (tmp_path / "out").exists()
    buquan(*command, "--unconfined", "--pictures", env=PORTABLE)
    assert (tmp_path / "out/feedback/ada.html").read_text("utf-8").count("<img") == 4


@posix_only
@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_at_a_terminal_it_asks(tmp_path, answer, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = ["-m", "autograder", "mark", folder(tmp_path / "in", {"ada.py": RIGHT}), "--out", tmp_path / "out", *ONLY]
    done = subprocess.run([sys.executable, *command], stdin=terminal, capture_output=True, env=environment(**PORTABLE))
    assert b"delete your files" in done.stdout
    assert (done.returncode, (tmp_path / "out").exists()) == (status, status == 0)


def test_a_download_as_chinese_windows_and_nbgrader_make_it(tmp_path):
    files = {
        "作业一/00123-郑伟.zip": gbk_zip({"作业/我的作业.py": RIGHT.encode("gb18030")}),
        "作业一/2021002-李四.zip/a.zip/a.ipynb": notebook(WRONG),
        "作业一/2021003-陆平.zip": gbk_zip({"钱强.py": RIGHT}),
        "作业一/2021004-赵六.ipynb": "<!DOCTYPE html><html><body>Jupyter</body></html>",
        "作业一/2021005-孙七.docx": "x",
        "作业一/=1+1.py": WRONG,
        f"submitted/2021_li/{LOGISTIC}/a.py": WRONG,
        f"submitted/2021_li/{LOGISTIC}/timestamp.txt": "2027-01-02 15:30:00.000000 UTC",
        f"submitted/2021_li/{LOGISTIC}/.ipynb_checkpoints/a-checkpoint.ipynb": notebook(RIGHT),
        "__MACOSX/作业一/._00123-郑伟.zip": "x",
    }
    rows, said = mark(download(tmp_path, files, packed=True), out := tmp_path / "out", *ONLY)
    assert summary(rows) == {
        "00123": ("郑伟", "100", False),
        "2021002": ("李四", "65", False),
        "2021003": ("陆平", "100", False),
        "2021004": ("赵六", "", True),
        "2021005": ("孙七", "", True),
        "2021_li": ("", "65", False),
        "作业一/=1+1.py": ("", "65", True),
    }
    assert "HTML" in rows["2021004"]["note"] and "Layout: " in said
    feedback = json.loads((out / "feedback/2021005.json").read_text())
    assert feedback["score"] is None and ".docx is not a .py" in feedback["problems"][0]
    page = (out / "feedback/2021005.html").read_text("utf-8").partition("<body>")[2]
    assert ".docx is not a .py" in page and "0/" not in page


@pytest.mark.parametrize("name", ["José", "张三", "Müller", "Иван"])
def test_unmarked_utf_8_names(tmp_path, name):
    stand_in = "^" * len(name.encode())
    packed = zipped({f"{stand_in}.py": "1"}).replace(stand_in.encode(), name.encode())
    assert [file.path for file in list_files(write(tmp_path / "a.zip", packed), repr)] == [f"{name}.py"]


def test_a_file_that_unpacks_to_far_more_than_it_takes_is_not_read(tmp_path):
    packed = zipped({"ada.py": RIGHT, "bob.zip": zipped({f"{n}.py": bytes(5 * 2**20) for n in range(9)})})
    files = list_files(write(tmp_path / "a.zip", packed), lambda content: "kept")
    assert [file.path for file in files if file.content] == ["ada.py"] and "times its size" in files[-1].problem


@pytest.mark.parametrize(
    ("pattern", "message"), [("(", "not a regular"), (r"\d+", "brackets"), ("(x)", "fits no name")]
)
def test_a_useless_id_pattern_is_refused(tmp_path, pattern, message):
    command = ["mark", download(tmp_path, ["2021001.py"]), "--out", tmp_path / "out", "--unconfined"]
    assert message in buquan(*command, "--id-pattern", pattern, status=2).stderr


def test_canvas_uploads_that_import_each_other(tmp_path):
    main = sigmoid_as("from helpers import squash\nresult = squash(wx)")
    files = {
        "bob_101_900_hw.py": main,
        "bob_101_901_helpers-1.py": "import numpy as np\nsquash = lambda z: 1 / (1 + np.exp(-z))",
    }
    assert summary(mark(folder(tmp_path / "in", files), tmp_path / "out", *ONLY)[0]) == {"101": ("bob", "100", False)}


def test_checks_that_the_solution_fails_mark_nobody(kit, tmp_path):
    probes = kit / "autograder/homeworks" / LOGISTIC / "checks.py"
    write(
        probes, probes.read_text("utf-8").replace('function="sigmoid"', 'function="sigmoid", probe=lambda s, i: 1 / 0')
    )
    submissions = folder(tmp_path / "in", {"ada.py": skeleton()})
    done = buquan("mark", submissions, "--out", tmp_path / "out", *ONLY, "--unconfined", cwd=kit, status=2)
    assert "solution" in done.stderr and not (tmp_path / "out/grades.csv").exists()


@linux_only
def test_a_kernel_without_landlock_under_any_name(tmp_path):
    lacking = "import landlock, platform; platform.release = lambda: '6.1.123+'\n"
    lacking += "landlock.landlock_abi_version = landlock.plumbing.find_generic_reason_from_platform\n"
    run = f"{lacking}import sys; from autograder.cli import main; sys.exit(main(sys.argv[1:]))"
    done = python("-c", run, "mark", folder(tmp_path / "in", {"ada.py": RIGHT}), "--out", tmp_path / "out", status=2)
    assert "cannot confine" in done.stderr
