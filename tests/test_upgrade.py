"""What earlier releases wrote still works: students' files, courses and folders of marks."""

import json
import shutil

import pytest
from support import LINE, LOGISTIC, ROOT, SIGMOID, buquan, grade, mark, python, read_grades, sigmoid_as, solution, write
from terms import apply, column, folder, read_csv, sheet_rows, type_in


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(ROOT / "tests/fixtures/stored-0.1.zip", tmp_path / "stored")
    return tmp_path / "stored"


def test_students_files(stored):
    report = grade(stored / "students")
    assert report["score"] == 300 and not any(homework["notes"] for homework in report["homeworks"])


def test_an_nbgrader_course(stored):
    course = stored / "course"
    right = (course / f"source/{LOGISTIC}/{LOGISTIC}.ipynb").read_text("utf-8")
    for student, text in {"ada": right, "bob": right.replace(SIGMOID, "result = wx")}.items():
        write(course / f"submitted/{student}/{LOGISTIC}/{LOGISTIC}.ipynb", text)
    for step in (["autograde", LOGISTIC], ["export"]):
        python("-m", "nbgrader", *step, cwd=course)
    assert [line.split(",")[-2] for line in (course / "grades.csv").read_text().splitlines()[1:]] == ["100.0", "65.0"]
    said = buquan("release", course, "--hw", LOGISTIC).stdout
    assert "sanitize_preprocessors" in said and "Edited" not in said


def test_an_authored_homework_needs_no_build(stored, kit, tmp_path):
    shutil.copytree(stored / "fork", kit, dirs_exist_ok=True)
    right, only = (kit / "solution/distances.py").read_text("utf-8"), ["--hw", "distances"]
    write(tmp_path / "in/2021001-张三.py", right)
    wrong = write(tmp_path / "in/2021002-李四.py", right.replace("np.sqrt", ""))
    assert grade(wrong, kit=kit)["homeworks"][0]["tasks"][0]["diagnosis"] == "distance_squared"
    assert [row["total"] for row in mark(tmp_path / "in", tmp_path / "out", *only, cwd=kit)[0].values()] == ["100", "0"]
    buquan("build", *only, cwd=kit)
    assert "named 1/1" in buquan("verify", *only, cwd=kit).stdout


def test_a_folder_of_format_1(tmp_path):
    shutil.unpack_archive(ROOT / "tests/fixtures/marks-0.1.zip", out := tmp_path / "out")
    write(out / "feedback/作业.py.json", "{")
    before, old = read_grades(out / "grades.csv"), (out / "grades.xlsx").read_bytes()
    rows, _ = apply(out)
    assert rows.keys() == before.keys() and column(rows, "total") == column(before, "total")

    listed = write(tmp_path / "名单.csv", "学号,姓名\n00123,张三\n2021002,李四\n2021003,王五\n")
    rows, _ = mark(folder(tmp_path / "week2", {"00123-张三.py": solution(LINE)}), out, "--hw", LINE, "--roster", listed)
    assert column(rows, LOGISTIC) == {"00123": "100", "2021002": "65", "作业.py": "65"}
    assert ".docx" in rows["2021003"]["note"] and "in doubt" in rows["作业.py"]["note"]
    assert column(read_csv(out / "名单_marked.csv"), "total") == {"00123": "200", "2021002": "65"}
    page = (out / "feedback/2021002.html").read_text("utf-8")
    assert page.count("<img") == 4 and "mirrored" in page and (out / "grades.edited-1.xlsx").read_bytes() == old

    wrong = sigmoid_as("result = 1 / (1 + np.exp(wx))")
    again = folder(tmp_path / "week1", {"00123-张三.py": wrong, "补交/2021002-李四.py": wrong})
    rows, _ = mark(again, out, "--hw", LOGISTIC, "--late-penalty", "20")
    assert (rows["00123"][LOGISTIC], rows["2021002"][LOGISTIC]) == ("100", "52")


@pytest.fixture
def term(tmp_path):
    """A course of three homeworks, its downloads and rosters in in/, and four folders of marks that 0.2.0 wrote."""
    shutil.unpack_archive(ROOT / "tests/fixtures/marks-0.2.zip", tmp_path)
    return tmp_path


def marks_in(rows):
    return {id: {name: cell for name, cell in row.items() if name not in ("name", "note")} for id, row in rows.items()}


@pytest.mark.parametrize("name", ["rosters", "moodle", "canvas", "no_roster"])
def test_a_folder_of_format_2_opens_whole(term, name):
    out = term / name
    before, typed = read_grades(out / "grades.csv"), [row for row in sheet_rows(out) if "student" in row]
    feedback = {path.name: json.loads(path.read_bytes())["homeworks"] for path in out.glob("feedback/*.json")}
    copies = {path.name: read_csv(path) for path in out.glob("*_marked.csv")}
    for _ in range(2):
        rows, said = apply(out, cwd=term / "course")
        assert marks_in(rows) == marks_in(before) and "→" not in said and "not used" not in said
    assert {path.name: json.loads(path.read_bytes())["homeworks"] for path in out.glob("feedback/*.json")} == feedback
    for copy, lines in copies.items():
        assert all(line.items() <= lines[id].items() for id, line in read_csv(out / copy).items())
    assert [row for row in sheet_rows(out) if "score" in row or "file" in row] == [
        row for row in typed if "score" in row or "file" in row
    ]
    assert (
        not list(out.rglob("*.edited-*")) and json.loads((out / ".buquan/term/ledger.json").read_bytes())["format"] == 3
    )
    assert ('lang="zh' in (out / "class.html").read_text("utf-8")) == (name == "no_roster")


def test_format_2s_owners_are_kept_when_a_download_is_given_again(term):
    out, options = term / "rosters", {"cwd": term / "course"}
    before = read_grades(out / "grades.csv")
    for download in ("a1", "b1.zip"):
        rows, said = mark(term / "in" / download, out, "--hw", "distances", **options)
        assert marks_in(rows) == marks_in(before)
    assert "a1/张伟.py is kept as 2021001 张伟's, but its name now fits 2021001 张伟, 2021101 张伟" in said
    assert "def nearest" in (out / "staff/2021102.html").read_text("utf-8")
    type_in(out, {"student": "2021101", "file": "a1/张伟.py"})
    rows, said = apply(out, **options)
    assert "2021101 张伟 distances: 40 → 100" in said and rows["2021001"]["distances"] == ""


def test_format_2s_moodle_students_keep_their_ids(term):
    out, options = term / "moodle", {"cwd": term / "course"}
    before = read_grades(out / "grades.csv")
    rows, said = mark(term / "in/m2", out, "--hw", "more", "--roster", term / "in/m2.csv", **options)
    assert marks_in(rows).items() >= marks_in(before).items() and "not used" not in said
