"""One folder of marks through a term: further downloads, late work, adjustments, damage, and the pages."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from support import (
    LINE,
    LOGISTIC,
    hard_coded_sigmoid,
    mark,
    read_grades,
    sigmoid_as,
    skeleton,
    solution,
    write,
)
from terms import apply, column, folder, read_csv, sheet_rows, type_in, with_results, words

from autograder.marking.stored.store import locked

RIGHT, WRONG = solution(), sigmoid_as("result = 1 / (1 + np.exp(wx))")
FIT, MISFIT = solution(LINE), skeleton(LINE)
COPIED = RIGHT + "\n# I tried a larger step as well, and it diverged.\n"
CLASS = {"00123": "张三", "2021002": "李四", "2021003": "王五", "2021004": "赵六", "2021005": "孙七", "2021006": "周八"}
WEEK_1, WEEK_2 = ["--hw", LOGISTIC], ["--hw", LINE]


def roster(path, *headers):
    lines = [",".join(["学号", "姓名", *headers]), *(f"{id},{name}" + "," * len(headers) for id, name in CLASS.items())]
    return write(path / "名单.csv", "\n".join(lines) + "\n")


def marked_roster(out):
    return read_csv(out / "名单_marked.csv")


@pytest.fixture(scope="module")
def two_weeks(tmp_path_factory):
    base = tmp_path_factory.mktemp("term")
    first = {
        "00123-张三.py": RIGHT,
        "2021002-李四.py": WRONG,
        "补交/2021002-李四.py": RIGHT,
        "2021003-王五.py": WRONG,
        "补交/2021004-赵六.py": WRONG,
        "作业.py": COPIED,
    }
    options = ["--roster", roster(base)]
    mark(folder(base / "week1", first), base / "out", *WEEK_1, *options, "--late-penalty", "10")
    mark(folder(base / "week2", {"00123-张三.py": FIT, "2021003-王五.py": MISFIT}), base / "out", *WEEK_2, *options)
    return base


@pytest.fixture
def out(two_weeks, tmp_path):
    return Path(shutil.copytree(two_weeks / "out", tmp_path / "out"))


def test_a_second_week_leaves_the_first_in_place(out):
    rows = read_grades(out / "grades.csv")
    first = {"00123": "100", "2021002": "90", "2021003": "65", "2021004": "58.5"}
    assert column(rows, LOGISTIC) == first | {"作业.py": "100"}
    assert column(rows, LINE) == {"00123": "100", "2021003": "0"}
    assert column(marked_roster(out), LOGISTIC) == first
    assert column(marked_roster(out), "total") == first | {"00123": "200"}
    assert "Late. 10% is taken from the 65" in rows["2021004"]["note"] and "Several versions" in rows["2021002"]["note"]
    assert rows["2021005"]["note"] == "No submission." and not rows["00123"]["note"]
    assert [(row["homework"], row["file"]) for row in sheet_rows(out)] == [(LOGISTIC, "作业.py")]


def test_feedback_is_out_of_the_whole_term_and_for_the_student_alone(out):
    page = words(out / "feedback/2021002.html")
    assert "2021002 李四 90/200" in page and "10% is taken" in page
    assert "No file for" not in page and "Several versions" not in page
    assert json.loads((out / "feedback/2021002.json").read_text())["max_score"] == 200


def test_adjustments_reach_every_output_and_run_no_code(out):
    untouched = (out / "staff/00123.html").stat().st_mtime_ns
    type_in(
        out,
        {"student": 2021004, "homework": LOGISTIC, "task": "sigmoid", "score": "１５分", "comment": "<b>Upheld</b>"},
        {"student": "李四", "homework": "Logistic Regression", "due": datetime(2027, 3, 8)},
        {"student": "2021003", "homework": LINE, "score": 42.5},
        {"student": "2021006", "homework": LINE, "score": 70, "comment": "On paper"},
        {"student": 2021005.0, "file": "作业.py"},
    )
    typed = sheet_rows(out)[1:]  # the question that a row of one's own has answered goes
    for _ in range(2):
        rows, said = apply(out)
        for table in (rows, marked_roster(out)):
            first = {"00123": "100", "2021002": "100", "2021003": "65", "2021004": "72", "2021005": "100"}
            assert column(table, LOGISTIC) == first
            assert column(table, LINE) == {"00123": "100", "2021003": "42.5", "2021006": "70"}
        assert "not used" not in said and sheet_rows(out) == typed
    assert "&lt;b&gt;Upheld" in (out / "feedback/2021004.html").read_text("utf-8")
    assert json.loads((out / "feedback/2021004.json").read_text())["score"] == 72
    assert "70/200" in words(out / "feedback/2021006.html")
    assert not list(out.glob("*/作业*")) and (out / "staff/00123.html").stat().st_mtime_ns == untouched


def test_a_row_that_cannot_be_used_is_named_and_changes_nothing(out):
    before = column(read_grades(out / "grades.csv"), "total")
    mine = {"student": "2021003", "homework": LOGISTIC}
    unusable = [
        ("A", mine | {"student": "2021030", "score": 1}),
        ("A", {"homework": LOGISTIC, "score": 1}),
        ("B", mine | {"homework": "week one", "score": 1}),
        ("B", {"student": "2021003", "score": 1}),
        ("C", mine | {"task": "sigmod", "score": 1}),
        ("D", mine | {"task": "bgd", "score": 26}),
        ("D", mine | {"task": "train", "score": datetime(2027, 8, 10)}),
        ("D", mine | {"task": "sigmoid", "score": "=7+8"}),
        ("D", mine | {"score": 80}),
        ("D", mine | {"score": 90}),
        ("D", {"student": "2021005", "homework": LOGISTIC, "task": "bgd", "score": 25}),
        ("F", mine | {"student": "2021004", "due": "03/04/2027"}),
        ("G", {"student": "2021005", "file": "nothing.py"}),
    ]
    type_in(out, *(row for _, row in unusable))
    rows, said = apply(out)
    assert re.findall(r"\((\w+)\), is not used", said) == [f"{c}{n}" for n, (c, _) in enumerate(unusable, 3)]
    assert column(rows, "total") == before and "(D8), is not used" in words(out / "class.html")


def test_a_sheet_of_ones_own_making(out):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("申诉")
    for row in [["成绩调整"], [], ["who decided", " Score ", "TASK", "Student", "homework"]]:
        sheet.append(row)
    sheet.append(["me", "7,5", "sigmoid", 123, LOGISTIC])
    sheet.append(["me", 20, "loss", None, LOGISTIC])
    sheet.merge_cells("D4:D5")
    book.save(out / "adjustments.xlsx")
    assert apply(out)[0]["00123"][LOGISTIC] == "87.5"
    cells = list(openpyxl.load_workbook(out / "adjustments.xlsx")["申诉"].values)
    assert cells[3][:5] == ("me", "7,5", "sigmoid", 123, LOGISTIC) and "作业.py" in cells[5]


def test_a_formulas_result_outlasts_the_adding_of_rows(out):
    book = openpyxl.Workbook()
    book.active.append(["student", "homework", "score"])
    book.active.append(["2021003", LOGISTIC, "=65+5"])
    book.save(out / "plain.xlsx")
    write(out / "adjustments.xlsx", with_results((out / "plain.xlsx").read_bytes(), 70))
    assert [apply(out)[0]["2021003"][LOGISTIC] for _ in range(2)] == ["70", "70"]
    assert sheet_rows(out)[0]["score"] == "=65+5" and len(sheet_rows(out)) == 2


def test_a_sheet_that_is_open_damaged_or_deleted(out):
    book = openpyxl.load_workbook(path := out / "adjustments.xlsx")
    book.active.delete_rows(2)
    book.save(path)
    type_in(out, {"student": "2021003", "homework": LOGISTIC, "score": 70})
    typed, lock = path.read_bytes(), write(out / "~$adjustments.xlsx", "x")
    rows, said = apply(out)
    assert "is open" in said and path.read_bytes() == typed and rows["2021003"][LOGISTIC] == "70"
    lock.unlink()
    for damaged in (typed[:-40], b""):
        write(path, damaged)
        rows, said = apply(out, status=2)
        assert "cannot be read" in said and path.read_bytes() == damaged and rows["2021003"][LOGISTIC] == "70"
    path.unlink()
    assert "has gone" in apply(out)[1] and (out / "adjustments.edited-1.xlsx").read_bytes() == typed


def test_an_output_that_was_edited_is_kept(out):
    book = openpyxl.load_workbook(out / "grades.xlsx")
    book.active["C2"] = 1
    book.save(out / "grades.xlsx")
    for name in ("grades.csv", "名单_marked.csv", "feedback/2021003.html"):
        write(out / name, (out / name).read_bytes() + b"typed")
    edited = {
        p: p.read_bytes() for p in [*out.glob("grades.*"), out / "名单_marked.csv", out / "feedback/2021003.html"]
    }
    type_in(out, {"student": "2021003", "homework": LOGISTIC, "score": 70})
    assert apply(out)[1].count("was edited by hand") == 4
    assert all(path.with_stem(f"{path.stem}.edited-1").read_bytes() == content for path, content in edited.items())
    assert "is kept" not in apply(out)[1]


def test_further_downloads_add_and_only_a_new_owner_or_a_person_removes(out, tmp_path):
    more = {"2021003-王五.py": RIGHT, "00123-张三.py": WRONG, "2021005-孙七.py": WRONG, "2021002-路人.py": RIGHT}
    mark(folder(tmp_path / "more", more), out, *WEEK_1)
    (tmp_path / "more/2021005-孙七.py").unlink()
    rows, said = mark(tmp_path / "more", out, *WEEK_1)
    first = {"00123": "100", "2021002": "90", "2021003": "100", "2021004": "58.5", "2021005": "65"}
    assert column(marked_roster(out), LOGISTIC) == first and "0 marked" in said
    assert "has gone" in rows["2021005"]["note"] and "2021002 李四" in rows["2021002-路人.py"]["note"]
    type_in(
        out,
        {"student": "2021005", "homework": LOGISTIC, "score": "删除"},
        {"file": "more/2021003-王五.py", "score": "remove"},
        {"file": "2021002-路人.py", "student": "2021006"},
    )
    apply(out)
    del first["2021005"]
    assert column(marked_roster(out), LOGISTIC) == first | {"2021003": "65", "2021006": "100"}


def test_a_file_that_is_now_read_as_anothers(tmp_path):
    files = folder(tmp_path / "in", {"1001_7001.py": RIGHT, "1002_7002.py": WRONG})
    mark(files, out := tmp_path / "out", *WEEK_1, "--id-pattern", r"(\d+)_")
    rows, said = mark(files, out, *WEEK_1, "--id-pattern", r"_(\d+)")
    assert column(rows, LOGISTIC) == {"7001": "100", "7002": "65"} and len(rows) == 2 and "0 marked" in said
    assert {path.stem for path in [*out.glob("feedback/*"), *out.glob("staff/*")]} == {"7001", "7002"}


def test_a_settled_name_does_not_capture_a_later_file(out, two_weeks, tmp_path):
    type_in(out, {"student": "2021005", "homework": LOGISTIC, "file": "作业.py"})
    mark(two_weeks / "week1", out, *WEEK_1, "--roster", two_weeks / "名单.csv")
    rows, _ = mark(folder(tmp_path / "mail", {"作业.py": WRONG, "00123-张三.py": RIGHT}), out, *WEEK_1)
    assert (rows["2021005"][LOGISTIC], rows["mail/作业.py"][LOGISTIC]) == ("100", "65")
    assert "Several versions" not in rows["2021005"]["note"] and sheet_rows(out)[-1]["file"] == "mail/作业.py"
    (out / "adjustments.xlsx").unlink()
    assert not apply(out)[0]["2021005"][LOGISTIC]


def test_a_column_for_each_week(tmp_path):
    listed, out = roster(tmp_path, "作业一", "作业二"), tmp_path / "out"
    first = folder(tmp_path / "first", {"2021002-李四.py": WRONG})
    mark(first, out, "--roster", listed, "--column", "作业一")
    mark(folder(tmp_path / "in", {"00123-张三.py": WRONG}), out, "--roster", listed, "--column", "作业一")
    rows, said = mark(folder(tmp_path / "in", {"00123-张三.py": FIT}), out, "--roster", listed, "--column", "作业二")
    assert "has gone" not in rows["00123"]["note"] and said.count("李四") == 1
    type_in(out, {"student": "00123", "homework": LOGISTIC, "score": 70})
    apply(out)
    assert marked_roster(out)["00123"] == {"学号": "00123", "姓名": "张三", "作业一": "70", "作业二": "100"}


def test_moodles_weeks_are_joined_and_its_times_are_used(tmp_path):
    def week(name, options, people):
        lines = ["Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)"]
        for id, (full, mail, code, day) in people.items():
            write(tmp_path / name / f"{full}_{id}_assignsubmission_file/a.py", code)
            lines.append(f'Participant {id},{full},{mail}@x.edu,,100.00,"{day} March 2027, 9:00 AM"')
        sheet = write(tmp_path / f"{name}.csv", "\n".join(lines) + "\n")
        return mark(tmp_path / name, tmp_path / "out", "--roster", sheet, *options)[0]

    def grades(name):
        return [line.split(",")[3] for line in (tmp_path / f"out/{name}_marked.csv").read_text().splitlines()[1:]]

    one = {1: ("Li Lei", "a", RIGHT, "Monday, 1"), 2: ("Li Lei", "b", WRONG, "Tuesday, 2")}
    week("one", [*WEEK_1, "--due", "2027-03-01", "--late-penalty", "20%"], one)
    rows = week("two", WEEK_2, {1: ("Li Lei", "b", FIT, "Monday, 8"), 3: ("Li Lei", "a", MISFIT, "Monday, 8")})
    assert {id: (row[LOGISTIC], row[LINE]) for id, row in rows.items()} == {"1": ("100", "0"), "2": ("52", "100")}
    assert (grades("one"), grades("two")) == (["100", "52"], ["100", "0"])
    type_in(tmp_path / "out", {"student": "b@x.edu", "homework": LOGISTIC, "due": "2027年3月2日"})
    apply(tmp_path / "out")
    assert (grades("one"), grades("two")) == (["100", "65"], ["100", "0"])
    late = folder(tmp_path / "late", {"Li Lei_1_assignsubmission_file/a.py": FIT + "#"})
    rows, _ = mark(late, tmp_path / "out", *WEEK_2)
    assert "Several versions" in rows["2"]["note"] and rows["1"][LINE] == "0"


def test_another_weeks_moodle_ids_identify_nobody(tmp_path):
    lines = ["Identifier,Full name,Email address,Grade,Maximum Grade", "Participant 1,Li Lei,a@x.edu,,100"]
    lines += ["Participant 2,Li Lei,b@x.edu,,100", "Participant 3,Al Wu,c@x.edu,,100"]
    sheet, out = write(tmp_path / "one.csv", "\n".join(lines)), tmp_path / "out"
    mark(folder(tmp_path / "one", {"Al Wu_3_assignsubmission_file/a.py": RIGHT}), out, *WEEK_1, "--roster", sheet)
    files = {"Al Wu_1_assignsubmission_file/a.py": FIT, "Li Lei_2_assignsubmission_file/a.py": MISFIT}
    rows, said = mark(folder(tmp_path / "two", files), out, *WEEK_2)
    assert column(rows, LINE) == {"3": "100", (asked := "Li Lei_2_assignsubmission_file"): "0"}
    assert "in doubt" in rows[asked]["note"]
    assert "own worksheet" in said


def test_the_remembered_roster_identifies_students_and_takes_a_new_week(tmp_path):
    out = tmp_path / "out"
    mark(folder(tmp_path / "one", {"张三.py": WRONG}), out, *WEEK_1, "--roster", roster(tmp_path))
    files = {"张三.py": FIT, "李四.py": FIT, "王五.py": RIGHT, "小猪佩奇.py": FIT, "2021040-赵六.py": FIT}
    rows, said = mark(folder(tmp_path / "two", files), out, *WEEK_2)
    assert column(marked_roster(out), "total") == {"00123": "165", "2021002": "100"} and "goes into column" in said
    assert f"王五.py is an answer to {LOGISTIC}" in rows["2021003"]["note"]
    assert {row["file"] for row in sheet_rows(out)} == {"小猪佩奇.py", "2021040-赵六.py"}
    assert "may be theirs" in rows["2021004"]["note"] and rows["2021005"]["note"] == "No submission."


def test_a_week_that_needs_a_column_asks_for_it(tmp_path):
    lines = "Student,ID,SIS Login ID,One (7),Two (8)\n张三,4101,2021001,,\n陈静,4106,2021006,,\n"
    options, out = ["--roster", write(tmp_path / "canvas.csv", lines), "--column", "One"], tmp_path / "out"
    mark(folder(tmp_path / "one", {"张三_4101_9001_a.py": RIGHT}), out, *WEEK_1, *options)
    rows, said = mark(folder(tmp_path / "two", {"2021006-陈静.py": FIT}), out, *WEEK_2)
    assert column(rows, LINE) == {"4106": "100"} and "Give --roster and --hw, with --column" in said


def test_a_week_keeps_the_groups_that_it_had(tmp_path):
    out, lines = tmp_path / "out", "学号,姓名,小组\n2021001,张三,1\n2021002,李四,{}\n2021003,王五,2\n"
    first = folder(tmp_path / "1", {"第1组.py": RIGHT, "第2组.py": skeleton()})
    mark(first, out, *WEEK_1, "--roster", write(tmp_path / "名单.csv", lines.format(1)))
    second = folder(tmp_path / "2", {"第1组.py": MISFIT})
    mark(second, out, *WEEK_2, "--roster", write(tmp_path / "名单.csv", lines.format(2)))
    assert column(mark(first, out)[0], LOGISTIC) == {"2021001": "100", "2021002": "100", "2021003": "0"}
    rows, _ = mark(folder(tmp_path / "3", {"第2组.py": WRONG}), out, *WEEK_1)
    assert column(rows, LOGISTIC) == {"2021001": "100", "2021002": "100", "2021003": "65"}
    assert "versions" not in rows["2021002"]["note"]


def test_an_adjustment_does_not_pass_to_another_holder_of_the_id(tmp_path):
    work = folder(tmp_path / "in", {"2021003-李四.py": WRONG, "2021004-赵六.py": RIGHT})
    mark(work, out := tmp_path / "out", *WEEK_1)
    type_in(out, {"student": "2021003", "homework": LOGISTIC, "score": 80})
    assert apply(out)[0]["2021003"][LOGISTIC] == "80"
    rows, said = mark(work, out, *WEEK_1, "--roster", roster(tmp_path))
    assert rows["2021003"][LOGISTIC] == "" and "was 李四, and now it is 王五" in said


def test_a_later_export_from_canvas_is_kept_up_to_date_for_earlier_weeks(tmp_path):
    export = "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (501),HW2 (502)\nPoints Possible,,,,,10,20\n"
    export += "张三,41001,2021001,zs,A,{},\n"
    for week, held, code, options in ((1, "", WRONG, WEEK_1), (2, "6.50", MISFIT, WEEK_2)):
        listed = ["--roster", write(tmp_path / f"G{week}.csv", export.format(held)), "--column", f"HW{week}"]
        work = folder(tmp_path / str(week), {f"张三_41001_90000{week}_a.py": code})
        mark(work, out := tmp_path / "out", *options, *listed)
    type_in(out, {"student": "41001", "homework": LOGISTIC, "score": 90})
    apply(out)
    assert "zs,A,9,0" in (out / "G2_marked.csv").read_text("utf-8")


def test_pictures_are_not_asked_for_in_vain(out):
    assert "--hw" in apply(out, "--pictures", status=2)[1]


def test_the_marked_roster_can_be_given_back(out, tmp_path):
    mark(folder(tmp_path / "in", {"2021003-王五.py": RIGHT}), out, *WEEK_1, "--roster", out / "名单_marked.csv")
    (copy,) = out.glob("名单*")
    assert "王五,100,0,100" in copy.read_text("utf-8")


def test_a_bare_name_beside_its_id_waits(tmp_path):
    rows, _ = mark(folder(tmp_path / "in", {"2023001-王芳.py": WRONG, "王芳.py": RIGHT}), out := tmp_path / "out")
    assert column(rows, LOGISTIC) == {"2023001": "65", "王芳.py": "100"} and "2023001 王芳" in rows["王芳.py"]["note"]
    assert [row["file"] for row in sheet_rows(out)] == ["王芳.py"]


def test_late_work_stays_late_under_another_name(out, tmp_path):
    rows, _ = mark(folder(tmp_path / "renamed", {"赵六.py": WRONG, "2021002-李四.py": RIGHT}), out, *WEEK_1)
    assert (rows["2021004"][LOGISTIC], rows["2021002"][LOGISTIC]) == ("58.5", "90")
    rows, _ = mark(folder(tmp_path / "补交", {"00123-张三.py": RIGHT}), out, *WEEK_1)
    assert rows["00123"][LOGISTIC] == "100"


def test_a_second_run_at_once_is_refused(out):
    with locked(out):
        assert "Another run of mark" in apply(out, status=2)[1]
    assert "Another run" not in apply(out)[1]


def test_a_deadline_for_one_week_never_replaces_anothers(out):
    apply(out, "--due", "2027-03-01")
    assert "--hw" in apply(out, "--due", "2027-03-08", status=2)[1]
    assert "2027-03-01" in words(out / "class.html")


def test_the_class_page_and_the_staff_pages(tmp_path, page):
    scaled = "result = {} / (1 + np.exp(-wx))"
    files = {
        "1001-甲.py": sigmoid_as(scaled.format(0.31)),
        "1002-乙.py": sigmoid_as(scaled.format(0.47)),
        "1003-丙.py": sigmoid_as("result = 1 / (1 + np.exp(-wx**3 - 0.3))"),
        "1004-丁.py": sigmoid_as("result = 1 / (np.exp(-0.3 - wx * wx * wx) + 1)"),
        "1005-戊.py": skeleton(),
        "1006-己.py": COPIED,
        "1007-庚.py": COPIED,
        "1008-辛.py": "import math\n" + RIGHT,
        "1009-壬.py": "import math\n" + RIGHT,
        "1010-癸.py": sigmoid_as(hard_coded_sigmoid()) + "\n# </pre><script>alert(1)</script>\n",
    }
    mark(folder(tmp_path / "in", files), out := tmp_path / "out", *WEEK_1)
    page.goto((out / "class.html").as_uri())

    def ids(selector, **having):
        return [re.findall(r"10\d\d(?= \w)", text) for text in page.locator(selector, **having).all_inner_texts()]

    assert ids(".students")[0][0] == "1005" and len(ids(".students")[0]) == 10
    factor = page.locator(".mistake", has_text="constant_factor").inner_text()
    assert list(dict.fromkeys(re.findall(r"0\.31|0\.47|100\d", factor))) == ["0.31", "1001", "0.47", "1002"]
    assert ids(".mistake", has_text="behave alike") == [["1003", "1003", "1004"]]
    assert ids(".copies") == [["1006", "1007"]]
    assert ids(".blank:not(.copies)") == [["1005"]] * 4
    page.get_by_role("link", name="1010").first.click()
    assert "<script>alert(1)</script>" in page.inner_text("body")
    private = page.locator("details", has_text="Private cases that fail").first.locator("p").all_inner_texts()
    feedback = [words(path) for path in (out / "feedback").iterdir()]
    assert private and not [case for case in private for text in feedback if " ".join(case.split()) in text]
