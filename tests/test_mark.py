"""`buquan mark` on what instructors really download."""

import json
import os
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
    mark,
    notebook,
    posix_only,
    private_values,
    sigmoid_as,
    skeleton,
    solution,
    start,
    wait_for,
    write,
    zipped,
)

RIGHT, WRONG = solution(), sigmoid_as("result = 1 / (1 + np.exp(wx))")
ONLY = ["--hw", LOGISTIC]


def folder(path, files):
    for name, content in files.items():
        write(path / name, content)
    return path


def gbk_zip(files):
    """As Chinese Windows writes one: GBK names, and no flag to say so."""
    stand_ins = {name: f"{n}".ljust(len(name.encode("gbk")), "^") for n, name in enumerate(files)}
    packed = zipped({stand_ins[name]: content for name, content in files.items()})
    for name, stand_in in stand_ins.items():
        packed = packed.replace(stand_in.encode(), name.encode("gbk"))
    return packed


def summary(rows):
    return {id: (row["name"], row[LOGISTIC], bool(row["note"])) for id, row in rows.items()}


LAYOUTS = {
    "nbgrader": (
        {
            f"source/{LOGISTIC}/a.py": RIGHT,
            f"submitted/2021_li/{LOGISTIC}/a.ipynb": notebook(WRONG),
            f"submitted/2021_li/{LOGISTIC}/timestamp.txt": "2027",
            "submitted/2021_li/ps1/a.ipynb": notebook("1"),
            f"submitted/bob/{LOGISTIC}/a.py": RIGHT,
            f"submitted/bob/{LOGISTIC}/.ipynb_checkpoints/a-checkpoint.ipynb": notebook(WRONG),
        },
        {"2021_li": ("", "65", False), "bob": ("", "100", False)},
    ),
    "canvas": (
        {
            "smithbob_101_900_hw.py": RIGHT,
            "smithbob_101_950_hw-1.py": WRONG,
            "smithbob_101_960_hw-2.py": solution(LINE),
            "张三_LATE_102_901_作业.zip": zipped({"a.py": RIGHT}),
        },
        {"101": ("smithbob", "65", True), "102": ("张三", "100", False)},
    ),
    "moodle": (
        {"Li Lei_17_assignsubmission_file_/a.py": RIGHT, "Li Lei_18_assignsubmission_file/a.py": WRONG},
        {"17": ("Li Lei", "100", False), "18": ("Li Lei", "65", False)},
    ),
    "xuexitong": (
        {
            "作业一/00123-郑伟.zip": gbk_zip({"作业/我的作业.py": RIGHT.encode("gb18030")}),
            "作业一/2021002-李四.zip": zipped({"a.zip": zipped({"a.py": WRONG})}),
            "__MACOSX/作业一/._00123-郑伟.zip": "x",
            "作业一/.DS_Store": "x",
        },
        {"00123": ("郑伟", "100", False), "2021002": ("李四", "65", False)},
    ),
    "e-mail": (
        {
            "2021001_张三_作业2(1).py": RIGHT,
            "2021001_张三_报告.docx": "x",
            "李四2021002.py.txt": WRONG,
            f"alice_{LOGISTIC}.py": RIGHT,
            "作业2.py": RIGHT,
            "2021003_王五.py": RIGHT,
            "2021003_赵六.py": WRONG,
        },
        {
            "2021001": ("张三", "100", False),
            "2021002": ("李四", "65", False),
            "alice": ("", "100", False),
            "作业2.py": ("", "100", True),
            "2021003-王五": ("王五", "100", True),
            "2021003-赵六": ("赵六", "65", True),
        },
    ),
    "sections": (
        {"1班/2021001-张三/a.py": RIGHT, "1班/2021002-李四/a.py": WRONG, "2班/2021003-王五/a.py": RIGHT},
        {"2021001": ("张三", "100", False), "2021002": ("李四", "65", False), "2021003": ("王五", "100", False)},
    ),
    "numbered sections": (
        {
            "计科2101-作业1(附件).zip": zipped({"2021001-张三.zip": zipped({"a.py": RIGHT}), "2021002-李四.py": WRONG}),
            "软件2102/hw_1_2021003_王五.py": RIGHT,
            "补交/计算机-2021004-周八_20270301.py": WRONG,
            "补交/2021002李四重交.py": RIGHT,
        },
        {
            "2021001": ("张三", "100", False),
            "2021002": ("李四", "100", True),
            "2021003": ("王五", "100", False),
            "2021004": ("周八", "65", False),
        },
    ),
    "sections without numbers": (
        {
            "week1/1班/张三.py": RIGHT,
            "week1/1班/李四.py": RIGHT,
            "week1/Section B/张三/a.py": WRONG,
            f"week1/{LOGISTIC}.py": RIGHT,
        },
        {
            "张三-1班": ("", "100", True),
            "张三-Section B": ("", "65", True),
            "李四": ("", "100", False),
            f"{LOGISTIC}.py": ("", "100", True),
        },
    ),
    "folders": (
        {"student_001/a.py": RIGHT, "Bob/a.py": WRONG, "2021-007/a.py": RIGHT},
        {"student_001": ("", "100", False), "Bob": ("", "65", False), "2021-007": ("", "100", False)},
    ),
    "one student": ({"alice/hw1.py": RIGHT, "alice/notes.pdf": "x"}, {"alice": ("", "100", False)}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
def test_layouts(tmp_path, layout, packed):
    files, expected = LAYOUTS[layout]
    submissions = write(tmp_path / "in.zip", gbk_zip(files)) if packed else folder(tmp_path / "in", files)
    assert summary(mark(submissions, tmp_path / "out", *ONLY)[0]) == expected


def test_nobody_is_dropped_or_silently_zeroed(tmp_path):
    buquan("handout", handout := tmp_path / "handout")
    whole = {f"作业/{p.relative_to(handout)}": p.read_bytes() for p in handout.rglob("*") if p.is_file()}
    whole |= {f"作业/assignment/{LOGISTIC}.py": WRONG} | {f"作业/.venv/{n}.py": "" for n in range(3000)}
    nested = zipped({"a.py": RIGHT})
    for _ in range(3):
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
        "bomb.zip": (zipped({"a.py": bytes(101 * 2**20)}), "", "limit of 100 MB"),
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
    page.get_by_role("link", name="x&y").click()
    assert "65/100" in page.inner_text("h1")


def test_resuming_late_work_and_changed_checks(kit, tmp_path):
    submissions = folder(tmp_path / "in", {f"s{n:03}.py": [RIGHT, WRONG][n % 2] for n in range(60)})
    out, options = tmp_path / "out", [*ONLY, "--unconfined"]
    first = start("-m", "autograder", "mark", submissions, "--out", out, *options, cwd=kit)
    wait_for(lambda: len(list(out.glob(".buquan/marks/*.json"))) >= 3)
    family = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    first.wait()
    wait_for(lambda: all_ended(family))
    finished, seed = len(list(out.glob(".buquan/marks/*.json"))), (out / ".buquan/seed").read_text()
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
