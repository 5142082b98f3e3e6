"""What later runs do to earlier marks: late and corrected rosters, appeals, mended checks, damage and interruptions."""

import json
import shutil

import openpyxl
import pytest
from source_notebooks import Course, check, ipynb
from source_notebooks import answer as answer_cell
from support import LOGISTIC, buquan, edit, linux_only, mark, python, read_grades, solution, write
from terms import BLANK, answer, apply, column, folder, read_csv, sheet_rows, type_in, weeks_of, words

FIRST, SECOND = ["--hw", "distances"], ["--hw", "more"]
ROSTER = "学号,姓名\n2021001,张三\n2021002,李四\n2021003,王五\n"


class Marks:
    """A folder of marks. Files are given by their points: 100, 60 (`nearest` is wrong) or 40 (`distance` is)."""

    def __init__(self, course, base):
        self.course, self.base, self.out = course, base, base / "out"

    def mark(self, name, files, *options, homework="distances"):
        texts = {points: text for text, points in weeks_of(self.course)[homework]}
        contents = {path: texts[points].replace(BLANK, "Because.") for path, points in files.items()}
        return mark(folder(self.base / name, contents), self.out, "--hw", homework, *options, cwd=self.course)

    def apply(self, *options, **more):
        return apply(self.out, *options, cwd=self.course, **more)

    def roster(self, text=ROSTER, name="名单.csv"):
        return ["--roster", write(self.base / name, text)]


@pytest.fixture
def term(small_course, tmp_path):
    return Marks(small_course, tmp_path)


def test_a_file_name_that_most_students_use_is_nobodys(term):
    rows, _ = term.mark("one", {"alice/mine.py": 100, "bob/mine.py": 60, "carol/mine.py": 40, "code/mine.py": 100})
    assert [rows[name]["distances"] for name in ("alice", "bob", "carol")] == ["100", "60", "40"]
    assert "mine" not in rows


def test_a_late_roster_is_as_good_as_an_early_one(term):
    term.mark("one", {"2021001-张三.py": 100, "2021030-王五.py": 60, "李四.py": 40})
    term.mark("two", {"2021001-张三.py": 60}, homework="more")
    right = f"{ROSTER}2021004,赵六\n"
    rows, said = term.apply(*term.roster(right.replace("李四", "李泗").replace("2021001", "2021010")))
    assert rows["2021002"]["distances"] == ""
    rows, said = term.apply(*term.roster(right, "更正.csv"))
    assert column(rows, "distances") == {"2021001": "100", "2021002": "40", "2021030-王五.py": "60"} and len(rows) == 5
    assert (
        "2021002 李四 distances: – → 40 (李四.py is now theirs)" in said
        and "adjustments.xlsx" in rows["2021003"]["note"]
    )
    assert [row["file"] for row in sheet_rows(term.out)] == ["2021030-王五.py"]
    (copy,) = term.out.glob("*_marked.csv")
    assert column(read_csv(copy), "total") == {"2021001": "160", "2021002": "40"}


def test_two_classes_under_one_file_name_and_only_one_marked(term):
    term.apply(*term.roster("学号,姓名\n2021101,周杰\n2021102,黄蓉\n"))
    rows, said = term.mark("one", {"2021001.py": 100, "2021002.py": 60}, *term.roster(), homework="most")
    assert "Did not submit (1): 2021003 王五" in said and "周杰" not in said and "a note to look at: 1." in said
    assert not rows["2021101"]["note"] and "the rest has 60/100" in rows["2021002"]["note"]
    assert sorted(path.name for path in term.out.glob("名单*")) == ["名单_marked-2.csv", "名单_marked.csv"]


def test_what_waits_is_at_the_top_and_in_no_figure(term, page):
    files = {"2021001.py": 100, "2021002.py": 40, "2021003.py": 60, "作业.py": 60, "我的作业.py": 40}
    term.mark("one", files, *term.roster(), "--due", "2027-03-01", homework="most")
    type_in(term.out, {"student": "2021001, 2021003", "task": "why", "score": 10})
    term.apply()
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((term.out / "class.html").as_uri())
    waiting = page.inner_text("#waiting")
    assert all(part in waiting for part in ("adjustments.xlsx: 2", "作业.py", "Students: 1", "--due finds no time"))
    assert "3 students" in page.inner_text("h1") and "Marked: 2 · mean 90.0" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_notes_are_readable_on_a_phone(term, page):
    term.mark("one", {"补交/2021001-张三.py": 60, "2021001-张三.py": 40}, "--late-penalty", "10")
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((term.out / "class.html").as_uri())
    note = page.locator(".remark small").bounding_box()
    assert note["width"] > 250 and note["height"] < 200


def test_an_adjustment_that_raised_a_score_never_lowers_it(term):
    term.mark("one", {"2021001.py": 60, "2021002.py": 100, "2021003.py": 60, "2021004.py": 60})
    appeal = {"homework": "distances", "task": "nearest"}
    rows = [{"student": id, "score": score} | appeal for id, score in ((2021001, 30), (2021002, 30), (2021003, 0))]
    type_in(term.out, *rows, {"student": 2021004, "homework": "distances", "score": 70})
    for _ in range(2):  # the rows are first read in the run that brings the new versions
        rows, said = term.mark("again", dict.fromkeys(["2021001.py", "2021003.py", "2021004.py"], 100))
        assert column(rows, "distances") == {"2021001": "100", "2021002": "90", "2021003": "60", "2021004": "70"}
    assert "the automatic mark, 100, is above the 70" in rows["2021004"]["note"] and "→" not in said


def test_a_mended_check_moves_marks_only_when_asked_and_names_each(small_course, tmp_path):
    term = Marks(shutil.copytree(small_course, tmp_path / "course"), tmp_path)
    term.mark("one", {"2021001-张三.py": 60, "2021002-李四.py": 100})
    edit(term.course / "homeworks/distances/checks.py", "points=60", "points=70")
    edit(term.course / "homeworks/distances/checks.py", "points=40", "points=30")
    buquan("build", *FIRST, cwd=term.course)
    rows, said = mark(tmp_path / "one", term.out, cwd=term.course)
    assert rows["2021001"]["distances"] == "60" and "have changed since it was marked" in said
    said = buquan("mark", "--out", term.out, *FIRST, "--unconfined", cwd=term.course).stdout
    for text in (said, words(term.out / "class.html")):
        assert "2021001 张三 distances: 60 → 70 (marked afresh)" in text and "李四 distances" not in text


def test_the_language_and_the_pictures_are_remembered(tmp_path):

    out = tmp_path / "out"
    mark(folder(tmp_path / "one", {"ada.py": solution()}), out, "--hw", LOGISTIC, "--lang", "zh", "--pictures")
    _, said = mark(folder(tmp_path / "two", {"bob.py": solution()}), out, "--hw", LOGISTIC)
    page = (out / "feedback/bob.html").read_text("utf-8")
    assert "位同学" in said and "<img" in page and "通过" in page and "passed<" not in page


def test_a_number_format_in_the_sheets_last_row(term):
    term.mark("one", {"2021001.py": 60, "作业.py": 40}, *term.roster())
    type_in(term.out, {"student": 2021001, "homework": "distances", "score": 70})
    book = openpyxl.load_workbook(term.out / "adjustments.xlsx")
    book.active["D1048576"].number_format = "0.0"
    book.save(term.out / "adjustments.xlsx")
    assert term.mark("two", {"2021002.py": 60, "我的作业.py": 40})[0]["2021001"]["distances"] == "70"
    assert openpyxl.load_workbook(term.out / "adjustments.xlsx").active["G4"].value == "我的作业.py"


STOPPED = """
import os, sys
from autograder import cli, kit
from autograder.marking.stored.store import Store

left = int(sys.argv[1])

def counted(write):
    def counting(*arguments):
        global left
        write(*arguments)
        if (left := left - 1) == 0:
            open("{out}/staff/.a.html.1.partial", "w").close()
            os._exit(9)
    return counting

kit.write, Store.write = counted(kit.write), counted(Store.write)
cli.main(sys.argv[2:])
"""


def test_a_run_that_is_killed_after_any_write_loses_nothing(term, tmp_path):
    term.mark("one", {"2021001.py": 60, "作业.py": 40}, *term.roster())
    type_in(
        term.out, {"student": 2021001, "homework": "distances", "score": 70}, {"student": "李四", "file": "作业.py"}
    )
    for writes in (1, 2, 3, 4, 6, 9):
        out = shutil.copytree(term.out, tmp_path / str(writes))
        python("-c", STOPPED.format(out=out.as_posix()), writes, "mark", "--out", out, cwd=term.course, status=9)
        type_in(out, {"student": 2021003, "homework": "distances", "score": 5})
        rows, said = apply(out, cwd=term.course)
        assert column(rows, "total") == {"2021001": "70", "2021002": "40", "2021003": "5"} and "60 → 70" in said
        assert not [*out.rglob("*.edited-*"), *out.rglob("*.partial")]


@linux_only
@pytest.mark.parametrize("room", [100, 6000, 12000])
def test_a_full_disk_loses_nothing(term, room):
    term.mark("one", {"2021001.py": 60, "2021002.py": 40}, *term.roster())
    type_in(term.out, {"student": 2021001, "homework": "distances", "score": 70})
    full = f"import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))\n"
    full += "sys.dont_write_bytecode = True; from autograder.cli import main; sys.exit(main(sys.argv[1:]))"
    python("-c", full, "mark", "--out", term.out, cwd=term.course, status=2)
    assert column(term.apply()[0], "total") == {"2021001": "70", "2021002": "40"} and not list(
        term.out.rglob("*.edited-*")
    )


def test_damage_to_the_record_or_the_code_loses_no_mark(term):
    before = column(term.mark("one", {"2021001.py": 60, "2021002.py": 40}, *term.roster())[0], "total")
    record, copy = term.out / ".buquan/term.db", term.out / ".buquan/term.copy.db"
    whole = record.read_bytes()
    for damaged in (
        b"",
        b"\xff" * 5000,
        whole[:5000],
        whole[:-3000] + bytes(3000),
        whole.replace(b"results", b"resultz"),
    ):
        write(record, damaged)
        assert column(term.apply()[0], "total") == before
    record.unlink()
    assert "restored from its copy" in term.apply()[1]
    for path in term.out.glob(".buquan/files/*"):
        write(path, path.read_bytes()[:20])
    done = buquan("mark", "--out", term.out, *FIRST, "--lang", "zh", "--unconfined", cwd=term.course, status=2)
    assert "已损坏" in done.stdout and column(read_grades(term.out / "grades.csv"), "total") == before
    assert "损坏" not in term.mark("one", {}, *term.roster())[1]

    for path in (record, copy):
        write(path, "{")
    assert "Both copies" in term.apply(status=2)[1]
    for path in (record, copy):
        path.unlink()
    assert column(term.apply()[0], "total") == before


MOODLE = {
    "en": ("Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Marked",
           "Participant ", "Monday, {} March 2027, {}:00", "Submitted for grading", "Extension granted until: ",
           "1 day late", "Draft (not submitted)"),
    "zh": ("识别码,全名,电子邮件地址,状态,成绩,最高成绩,最后修改（学生）,最后修改（教师）",
           "参与者", "2027年03月{}日 星期一 {}:00", "已提交请评分", "宽延至：", "迟交1 天", "草稿（未提交）"),
}  # fmt: skip


@pytest.mark.parametrize("language", MOODLE)
def test_moodles_times_and_statuses(term, language):
    header, anybody, time, usual, extended, late, draft = MOODLE[language]
    people = {
        1: (time.format(1, 17), usual),
        2: (time.format(1, 19), usual),
        3: (time.format(2, 19), f"{usual} - {extended}{time.format(3, 18)}"),
        4: (time.format(1, 17), f"{usual} - {late}"),
        5: (time.format(1, 17), draft),
        6: (time.format(1, 19), "Myöhässä"),
    }
    lines = [
        f'{anybody}{id},Li {"ABCDEFG"[id]}o,{id}@x.edu,"{status}",,100,"{at}",-' for id, (at, status) in people.items()
    ]
    files = {f"Li {'ABCDEFG'[id]}o_{id}_assignsubmission_file/a.py": 100 for id in people}
    term.mark("one", files, "--due", "2027-03-01 18:00+08:00", "--late-penalty", "10")
    worksheet = term.roster("\n".join([header, *lines]))
    assert "--hw" in term.apply(*worksheet, status=2)[1]
    buquan("mark", "--out", term.out, *worksheet, *FIRST, "--unconfined", cwd=term.course, env={"TZ": "UTC"})
    rows = read_grades(term.out / "grades.csv")
    assert [row["distances"] for row in rows.values()] == ["100", "90", "100", "90", "100", "90"]
    assert "extension" in rows["3"]["note"] and "draft" in rows["5"]["note"] and "Myöhässä" in rows["6"]["note"]
    assert json.loads((term.out / "feedback/2.json").read_text())["score"] == 90


@pytest.mark.parametrize(
    ("setting", "due"), [("c.Exchange.timezone = 'Asia/Shanghai'", "2027-03-01 10:00Z"), ("", "2027-03-01 18:00+08:00")]
)
def test_nbgraders_cst_is_the_courses_zone(term, setting, due):
    write(term.base / "ml/nbgrader_config.py", setting)
    for student, hour in (("ada", 17), ("bob", 19)):
        write(term.base / f"ml/submitted/{student}/distances/timestamp.txt", f"2027-03-01 {hour}:00:00.000000 CST")
    files = {f"{place}/distances/a.py": 100 for place in ("submitted/ada", "submitted/bob", "source")}
    rows, _ = term.mark("ml", files, "--due", due, "--late-penalty", "10")
    assert column(rows, "distances") == {"ada": "100", "bob": "90"}


def test_a_timestamp_may_name_its_zone(term):
    write(term.base / "ml/submitted/ada/distances/timestamp.txt", "2027-03-01 03:00:00.948203 America/Los_Angeles")
    rows, _ = term.mark("ml", {"submitted/ada/distances/a.py": 100}, "--due", "2027-03-01 10:00Z")
    assert "handed in 2027-03-01 11:00" in rows["ada"]["note"]


def test_a_download_that_was_given_by_mistake_can_be_left_out(term):
    term.mark("one", {"2021001.py": 60, "2021002.py": 40})
    term.mark("last year", {"2021001.py": 100, "2020002.py": 100})
    type_in(term.out, {"file": "last year", "score": "remove"})
    assert column(term.apply()[0], "total") == {"2021001": "60", "2021002": "40"}


def test_a_question_has_one_name_in_the_grades_and_the_sheet(term):
    for place, points in (("a", 100), ("b", 40)):
        rows, _ = term.mark(f"{place}/作业", {"作业.py": points})
    assert column(rows, "total") == {"a/作业/作业.py": "100", "b/作业/作业.py": "40"}
    answer(term.out, lambda row: {"student": row["file"][0] + "001"})
    assert column(term.apply()[0], "total") == {"a001": "100", "b001": "40"}


def test_a_row_does_not_follow_an_id_that_was_swapped(term):
    others = "2021003,王五\n2021004,赵六\n"
    term.mark("one", {"2021001.py": 60}, *term.roster(f"学号,姓名\n2021002,张三\n2021001,李四\n{others}"))
    type_in(term.out, {"student": 2021001, "homework": "distances", "score": 77})
    rows, said = term.apply(*term.roster(f"学号,姓名\n2021001,张三\n2021002,李四\n{others}"))
    assert column(rows, "total") == {"2021001": "60"} and "was 李四, and now it is 张三" in said


def test_changed_points_move_nothing_until_the_homework_is_named(small_course, tmp_path):
    term = Marks(shutil.copytree(small_course, tmp_path / "course"), tmp_path)
    term.mark("one", {"2021001.py": 60, "2021002.py": 40})
    rows = [{"student": 2021001, "score": 85}, {"student": 2021002, "task": "distance", "score": 50}]
    type_in(term.out, *(row | {"homework": "distances"} for row in rows))
    edit(term.course / "homeworks/distances/checks.py", "points=60", "points=30")
    assert column(term.apply()[0], "total") == {"2021001": "85", "2021002": "90"}


def test_notebooks_that_are_handed_in_one_by_one_make_one_mark(tmp_path):
    first = [answer_cell("width = 3", "width"), check("assert width == 3", "test_width", 60)]
    second = [answer_cell("colour = 'red'", "colour"), check("assert colour == 'red'", "test_colour", 40)]
    course = Course(tmp_path, {"ps1/shapes.ipynb": first, "ps1/paints.ipynb": second})
    course.run("build")
    shapes, paints = (ipynb(course.solved(f"ps1/{name}.ipynb")) for name in ("shapes", "paints"))
    files = {"2021001-张三-shapes.ipynb": shapes, "2021001-张三-paints.ipynb": paints, "2021003-王五.ipynb": paints}
    files |= {"2021002-李四-shapes.ipynb": shapes, "补交/2021002-李四-paints.ipynb": paints}
    rows, _ = mark(folder(tmp_path / "in", files), tmp_path / "out", "--late-penalty", "10", cwd=tmp_path)
    assert column(rows, "ps1") == {"2021001": "100", "2021002": "90", "2021003": "40"}
    assert not rows["2021001"]["note"] and "shapes.ipynb" in rows["2021003"]["note"]
