"""Marks going back: into a class list, an exported gradebook, and Gradescope."""

import json
import os
import shutil
import subprocess
import sys

import openpyxl
import pytest
import xlwt
from support import (
    LOGISTIC,
    buquan,
    environment,
    hard_coded_sigmoid,
    leaks,
    linux_only,
    mark,
    sigmoid_as,
    solution,
    write,
)

RIGHT, WRONG = solution(), sigmoid_as("result = wx")
CHINESE = {"00123_张三.py": RIGHT, "2021002_李四.py": WRONG, "2021999_路人.py": RIGHT}
LISTED = [
    ["机器学习 名单"],
    [],
    ["序号", "学号", "姓名"],
    [1, 123, "张 三"],
    [2, 2021002, "李四"],
    [3, "2021003", "王五"],
]


def fill(tmp_path, files, roster, *options, **run_options):
    for name, content in files.items():
        write(tmp_path / "in" / name, content)
    before = roster.read_bytes()
    result = mark(tmp_path / "in", tmp_path / "out", "--hw", LOGISTIC, "--roster", roster, *options, **run_options)
    assert roster.read_bytes() == before
    return result


@pytest.mark.parametrize(
    ("files", "roster", "encoding", "options", "marks"),
    [
        (
            CHINESE,
            "学号;姓名;备注{}\r\n00123;张三;=1+1{}\r\n2021002;李四;1,5{}\r\n2021003;王五;{}\r\n",
            "gbk",
            [],
            [f";{LOGISTIC};total", ";100;100", ";65;65", ";;"],
        ),
        (CHINESE, "姓名,期中,成绩\n张三,1,{}\n李四,2,{}\n王五,3,\n", "utf-8-sig", [], [100, 65]),
        (CHINESE, "学号,作业一,作业二\n00123,9,{}\n2021002,8,{}\n", "utf-16", ["--column", "作业二"], [100, 65]),
        (
            {"smithbob_101_9_a.py": RIGHT, "leeann_LATE_102_8_a.py": WRONG},
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 2 (8)\n    Points Possible,,,,,5.00,20.00\n"
            '"Smith, Bob",101,007,bob,A,4,{}\n"Lee, Ann",102,008,ann,A,,{}\n"Wu, Di",103,009,di,A,3,\n',
            "utf-8",
            [],
            [20, 13],
        ),
        (
            {"李 雷_1_assignsubmission_file_/a.py": RIGHT, "李 雷_2_assignsubmission_file_/a.py": WRONG},
            "标识,全名,状态,成绩,最高成绩,反馈\n参与者2,李 雷,已提交,{},100.00,\n参与者1,李 雷,已提交,{},100.00,好\n",
            "utf-8-sig",
            [],
            [65, 100],
        ),
        (
            {"Bo Li_17_assignsubmission_file/a.py": WRONG},
            "Identifier,Full name,Grade,Maximum Grade\nParticipant 17,Bo Li,{},10.00\nParticipant 170,Al Li,,10.00\n",
            "utf-8",
            [],
            [6.5],
        ),
        (
            CHINESE,
            "学号,姓名,期中,期中满分,成绩\n00123,张三,41,50,{}\n2021002,李四,7,50,{}\n平均,,24,50,\n",
            "gbk",
            [],
            [100, 65],
        ),
        (
            CHINESE,
            "学号,姓名,平时,\n,,HW 1.1,HW 11\n00123,张三,1,{}\n2021002,李四,2,{}\n",
            "gbk",
            ["--column", "HW 11"],
            [100, 65],
        ),
        (
            {"2021002_Ann_Lee.py": RIGHT, "Di Wu_17_assignsubmission_file/a.py": WRONG},
            "ID number,Last name,First name,Grade\n2021001,Lee,Ann,\n2021002,Smith,Bob,\n2021003,Wu,Di,{}\n",
            "utf-8",
            [],
            [65],
        ),
    ],
    ids=[
        "class list",
        "names only",
        "chosen column",
        "canvas",
        "moodle in chinese",
        "moodle",
        "a maximum",
        "two headers",
        "split names",
    ],
)
def test_a_csv_roster_changes_only_where_the_marks_go(tmp_path, files, roster, encoding, options, marks):
    fill(tmp_path, files, write(tmp_path / "名单.csv", roster.replace("{}", "").encode(encoding)), *options)
    assert (tmp_path / "out/名单_marked.csv").read_bytes() == roster.format(*marks).encode(encoding)


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_a_workbook_roster(tmp_path, kind):
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in LISTED:
            book.active.append(row)
        book.active["A1"].font = openpyxl.styles.Font(bold=True)
        book.create_sheet("其他")["A1"] = "=1+1"
    else:
        sheet = (book := xlwt.Workbook()).add_sheet("a")
        for line, column, cell in ((r, c, cell) for r, row in enumerate(LISTED) for c, cell in enumerate(row)):
            sheet.write(line, column, cell)
    book.save(tmp_path / f"a.{kind}")
    rows, said = fill(tmp_path, CHINESE, tmp_path / f"a.{kind}")
    copy = openpyxl.load_workbook(tmp_path / "out/a_marked.xlsx")
    added = [[], [], [LOGISTIC, "total"], [100, 100], [65, 65], []]
    assert [[cell for cell in row if cell] for row in copy.active.values] == [
        a + b for a, b in zip(LISTED, added, strict=True)
    ]
    assert kind == "xls" or (copy.active["A1"].font.bold and copy["其他"]["A1"].value == "=1+1")
    assert "Did not submit (1): 2021003 王五" in said
    assert (rows["2021003"]["total"], rows["2021003"]["note"]) == ("", "No submission.")
    assert "not on the roster" in rows["2021999"]["note"]


def test_a_mistyped_id_never_takes_a_classmates_line(tmp_path):
    roster = write(tmp_path / "a.csv", "学号,姓名,成绩\n1001,张三,\n1002,李四,\n1003,王五,\n")
    rows, _ = fill(tmp_path, {"1002_张三.py": RIGHT, "1030_王五.py": WRONG}, roster)
    assert (tmp_path / "out/a_marked.csv").read_text(
        "utf-8"
    ) == "学号,姓名,成绩\n1001,张三,\n1002,李四,\n1003,王五,65\n"
    assert "Not filled in" in rows["1002"]["note"] and "by name" in rows["1030"]["note"]


def test_a_column_of_formulas_is_not_empty(tmp_path):
    book = openpyxl.Workbook()
    for row in [["学号", "姓名", "总分"], ["00123", "张三", '=IF(1, "", 0)']]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    fill(tmp_path, CHINESE, tmp_path / "a.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "out/a_marked.xlsx").active.values)[1][2:] == (
        '=IF(1, "", 0)',
        100,
        100,
    )


def test_another_classs_roster_is_refused_and_the_marks_are_kept(tmp_path):
    rows, _ = fill(tmp_path, CHINESE, write(tmp_path / "a.csv", "id,name\n5,Ann\n"), status=2)
    assert rows["00123"]["total"] == "100"


@linux_only
def test_the_gradescope_zip_in_gradescopes_layout(tmp_path):
    buquan("gradescope", tmp_path / "a.zip", "--hw", LOGISTIC)
    base = tmp_path / "autograder"
    shutil.unpack_archive(tmp_path / "a.zip", base / "source")
    assert not leaks("".join(p.read_text("utf-8", "replace") for p in base.rglob("*") if p.is_file()))
    system = environment(PATH=os.pathsep.join([sys.base_prefix + "/bin", os.environ["PATH"]]), VIRTUAL_ENV="")
    subprocess.run(["bash", base / "source/setup.sh"], check=True, env=system)
    shutil.copy(base / "source/run_autograder", base)
    cases = [
        (RIGHT, 100, ""),
        (WRONG, 65, "between 0 and 1"),
        (sigmoid_as(hard_coded_sigmoid()), 65, "visible"),
        ("print(1)", 0, "No file"),
    ]
    for text, score, words in cases:
        write(base / "submission/作业.py", text)
        subprocess.run(["bash", base / "run_autograder"], check=True, env=system)
        results = json.loads((base / "results/results.json").read_text())
        assert results["score"] == sum(test["score"] for test in results["tests"]) == score
        assert words in json.dumps(results)
