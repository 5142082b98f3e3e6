"""Which cell of a class list or an exported gradebook a mark goes into. The marks are made up, and no code is run."""

import io
import random

import openpyxl
import pytest
import xlwt
from support import LINE, LOGISTIC, mark, sigmoid_as, solution, write
from terms import COURSE, download, with_results

from autograder.judging.report import HomeworkResult
from autograder.language import UserError
from autograder.marking.grades.adjustments import Adjusted
from autograder.marking.grades.marks import Mark, Row
from autograder.marking.outputs.folder import Folder
from autograder.marking.outputs.rosters import write_copies
from autograder.marking.rosters import columns
from autograder.marking.rosters.copy import RosterFile
from autograder.marking.rosters.lines import read_roster
from autograder.marking.stored.record import Record
from autograder.marking.stored.store import Store
from autograder.marking.term import Term
from autograder.reading.tables import read_table

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (7),Final Exam (8),Current Score\n"
    "    Points Possible,,,,,20.00,100.00,(read only)\n"
    '"Smith, Bob",101,007,bob,A,,71,9\n"Lee, Ann",102,008,ann,A,,,\n"Wu, Di",103,009,di,A,0.00,,\n'
)
MOODLE = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 1,Bo Li,bo@x.edu,{},10.00\n"
MOODLE += "Participant 2,Al Wu,al@x.edu,{},10.00\n"


def fill(out, content, marks, column="", record=None, name="名单.csv"):
    """`marks` holds, for each line in turn, its mark or its marks by homework. Returns the copy, and the rows."""
    (out / ".buquan").mkdir(exist_ok=True)
    record, store = record or Record(), Store(out / ".buquan")
    roster = read_roster(RosterFile(name, content).sheet, store.put(content))
    roster.homeworks, roster.column = [LOGISTIC], column
    record.rosters.append(roster)
    record.open_weeks(COURSE, [LOGISTIC, LINE], [])
    term = Term(COURSE, record, store, [])
    term.rows = {student: Row(student) for student in term.students.all}
    rows = [term.rows[student] for student in term.students.on_line[roster].values()]
    for row, own in zip(rows, marks, strict=False):
        for homework, score in (own if isinstance(own, dict) else {LOGISTIC: own}).items():
            row.marks[homework] = Mark(HomeworkResult(homework, "", "", []), [], Adjusted(), score)
    assert not write_copies(term, Folder(out, record.written), roster)
    (copy,) = out.glob("*_marked.*")
    return copy.read_bytes(), rows


def saved(book):
    book.save(packed := io.BytesIO())
    return packed.getvalue()


@pytest.mark.parametrize(
    ("roster", "encoding", "column", "marks"),
    [
        ("学号;姓名;备注{}\r\n00123;张三;=1+1{}\r\n2021002;李四;1,5{}\r\n2021003;王五;{}\r\n", "gbk", None,
         [f";{LOGISTIC};total", ";100;100", ";65;65", ";;"]),
        ("姓名,成绩{}\n张三,{}\n李四,{}\n", "utf-8-sig", None, [f",{LOGISTIC},total", ",100,100", ",65,65"]),
        ("姓名,期中,成绩\n张三,1,{}\n李四,2,{}\n王五,3,\n", "utf-8-sig", "成绩", [100, 65]),
        ("学号,作业一,作业二\n00123,9,{}\n2021002,8,{}\n", "utf-16", "作业二", [100, 65]),
        ("学号,姓名,期中满分,Logistic Regression\n123,张三,50,{}\n2021002,李四,50,{}\n平均,,50,\n",
         "gbk", None, [100, 65]),
        ("学号,姓名,平时,\n,,HW 1.1,HW 11\n00123,张三,1,{}\n2021002,李四,2,{}\n", "gbk", "HW 11", [100, 65]),
        ("学号,姓名,平时成绩,,成绩\n,,逻辑回归,线性回归,\n00123,张三,{},,\n2021002,李四,{},,\n",
         "gbk", None, [100, 65]),
        ("逻辑回归\n,,,平时成绩,\n序号,学号,姓名,逻辑回归,成绩\n1,00123,张三,{},\n2,2021002,李四,{},\n",
         "gbk", None, [100, 65]),
        ("助教姓名,学号,姓名,逻辑回归\n李四,00123,张三,{}\n张三,2021002,李四,{}\n", "utf-8", None, [100, 65]),
        ("00123,张三{}\n2021002,李四{}\n", "utf-8", None, [",100,100", ",65,65"]),
    ],
    ids=range(10),
)  # fmt: skip
def test_a_class_list_changes_only_where_the_marks_go(tmp_path, roster, encoding, column, marks):
    copy, _ = fill(tmp_path, roster.replace("{}", "").encode(encoding), [100, 65], column)
    assert copy.decode(encoding) == roster.format(*marks)


@pytest.mark.parametrize(
    ("roster", "cells"),
    [
        (MOODLE, [10, 6.5]),
        (f"Week 1,,,,\n{MOODLE}Mean,,,,\n", [10, 6.5]),
        ("标识,全名,成绩,最高成绩\n参与者2,李 雷,{},100.00\n参与者1,李 雷,{},100.00\n", [100, 65]),
        ("Tunniste,Nimi,Arvosana,Enintään,A,B\nOsallistuja 5,Aino,{},20,-,-\nOsallistuja 6,Eero,{},20,-,-\n", [20, 13]),
    ],
    ids=range(4),
)
def test_a_worksheet_in_any_language_gets_its_grades(tmp_path, roster, cells):
    assert fill(tmp_path, roster.replace("{}", "").encode(), [100, 65])[0].decode() == roster.format(*cells)


def test_canvas_gets_back_only_who_and_our_columns(tmp_path):
    assert fill(tmp_path, CANVAS.encode(), [100, 65, 50], "Homework 1")[0].decode() == (
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (7)\n    Points Possible,,,,,20.00\n"
        '"Smith, Bob",101,007,bob,A,20\n"Lee, Ann",102,008,ann,A,13\n"Wu, Di",103,009,di,A,0.00\n'
    )


@pytest.mark.parametrize(
    ("roster", "column", "message"),
    [
        ("学号,姓名,成绩,学号,姓名,成绩\n1001,张三,,1002,李四,\n", None, "side by side"),
        ("1001,张三,1002,李四\n1003,王五,1004,赵六\n", None, "side by side"),
        ("学号,姓名,逻辑回归,逻辑回归\n1001,张三,,\n", None, "2 columns"),
        ("学号,姓名,平时,\n,,一,二\n1001,张三,,\n", "平时", "several columns"),
        ("学号,姓名,成绩\n1001,张三,\n", "姓名", "column of ids or of names"),
        ("学号,姓名,成绩\n1001,张三,\n", "作业", "0 columns"),
        ("学号,姓名\n", None, "no students"),
        ("学号,姓名\n2.02113E+11,张三\n", None, "row 2: the id has become"),
        ("<html><table><tr><td>学号</td></tr></table></html>", None, "HTML page.*save it as .xlsx"),
        ('\ufeff\n<?xml version="1.0"?><Workbook/>', None, "XML page"),
    ],
    ids=range(10),
)
def test_a_roster_that_cannot_be_filled_is_refused(roster, column, message):
    with pytest.raises(UserError, match=message):
        sheet = RosterFile("a.xls", roster.encode()).sheet
        columns.named(sheet, column) if column else columns.choose(sheet, COURSE.select([LOGISTIC]), {}, 9)


def test_only_what_mark_wrote_is_replaced(tmp_path, capsys):
    roster, record = (
        "学号,姓名,逻辑回归\n1001,张三,{}\n1002,李四,{}\n1003,王五,{}\n1004,赵六,{}\n1005,钱七,{}\n",
        Record(),
    )
    copy, rows = fill(tmp_path, roster.format("EX", "缓交", 90, "", "").encode(), [65] * 5, record=record)
    assert copy.decode() == roster.format("EX", "缓交", 90, 65, 65)
    said = capsys.readouterr().out
    assert 'column C, "逻辑回归"' in said and "1001 张三 (EX), 1002 李四 (缓交), 1003 王五 (90)" in said
    assert [bool(row.notes) for row in rows] == [True, True, True, False, False]
    copy, _ = fill(tmp_path, roster.format("", "", 65, 65, 70).encode(), [100] * 5, record=record)
    assert copy.decode() == roster.format(100, 100, 65, 100, 70)


def test_each_homework_has_its_own_column(tmp_path):
    copy, _ = fill(tmp_path, "学号,线性回归\n1001,\n1002,\n".encode(), [65, {LINE: 40}])
    assert copy.decode() == f"学号,线性回归,{LOGISTIC}\n1001,,65\n1002,40,\n"


def test_formulas_and_merged_cells_are_kept(tmp_path):
    book = openpyxl.Workbook()
    for cells in [["学号", "姓名", "总分"], ["00123", "张三", '=IF(1, "", 0)'], [2021002, "李四"], [2021003, "王五"]]:
        book.active.append(cells)
    book.active.merge_cells("C3:C4")
    book.active["A1"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("其他")["A1"] = "=1+1"
    content, rows = fill(tmp_path, saved(book), [100, 65], "总分", name="a.xlsx")
    copy = openpyxl.load_workbook(io.BytesIO(content))
    assert [cells[2] for cells in copy.active.values] == ["总分", '=IF(1, "", 0)', None, None]
    assert copy.active["A1"].font.bold and copy["其他"]["A1"].value == "=1+1"
    assert "a formula" in rows[0].notes[0] and "a merged cell" in rows[1].notes[0]


def test_a_copy_whose_ids_are_formulas_can_be_given_back(tmp_path):
    book, record = openpyxl.Workbook(), Record()
    for cells in [["学号", "姓名"], [2021001, "张三"], ["=A2+1", "李四"]]:
        book.active.append(cells)
    copy, _ = fill(tmp_path, with_results(saved(book), 2021002), [100, 65], record=record, name="a.xlsx")
    copy, rows = fill(tmp_path, copy, [100, 70], record=record, name="a_marked.xlsx")
    assert [row.student.id for row in rows] == ["2021001", "2021002"]
    assert list(openpyxl.load_workbook(io.BytesIO(copy)).active.values)[2] == ("=A2+1", "李四", 70, 70)


def test_a_stray_cell_in_the_last_row_makes_no_million_cells(tmp_path):
    book = openpyxl.Workbook()
    for cells in [["学号", "姓名"], [2021001, "张三"], [2021002, "李四"]]:
        book.active.append(cells)
    book.active["F1048576"] = "x"
    copy = openpyxl.load_workbook(io.BytesIO(fill(tmp_path, saved(book), [100, 65], name="a.xlsx")[0])).active
    assert (copy["G2"].value, copy["G3"].value, copy["F1048576"].value) == (100, 65, "x")


def test_gbk_rosters_with_e_mail_addresses(tmp_path):
    rng = random.Random(0)
    for _ in range(300):
        names = [
            rng.choice("王李张刘陈杨黄赵") + "".join(rng.sample("伟芳娜敏静磊洋勇艳杰鑫淼", 2))
            for _ in range(rng.randint(1, 30))
        ]
        lines = [f"{2021000 + n},{name},{rng.randrange(10**9)}@qq.com" for n, name in enumerate(names)]
        table = read_table(write(tmp_path / "a.csv", "\r\n".join(["学号,姓名,邮箱", *lines]).encode("gbk")))
        assert [cells[1] for cells in table.rows[1:]] == names


def test_an_xls_roster_through_the_command(tmp_path):
    listed = [
        ["机器学习 名单"],
        [],
        ["序号", "学号", "姓名"],
        [1, 123, "张 三"],
        [2, 2021002, "李四"],
        [3, "2021003", "王五"],
    ]
    sheet = (book := xlwt.Workbook()).add_sheet("a")
    for line, cells in enumerate(listed):
        for column, cell in enumerate(cells):
            sheet.write(line, column, cell)
    book.save(tmp_path / "a.xls")
    files = {"00123_张三.py": solution(), "2021002_李四.py": sigmoid_as("result = wx"), "2021999_路人.py": solution()}
    rows, said = mark(download(tmp_path, files), tmp_path / "out", "--hw", LOGISTIC, "--roster", tmp_path / "a.xls")
    copy = openpyxl.load_workbook(tmp_path / "out/a_marked.xlsx").active
    added = [[], [], [LOGISTIC, "total"], [100, 100], [65, 65], []]
    assert [[cell for cell in cells if cell] for cells in copy.values] == [
        a + b for a, b in zip(listed, added, strict=True)
    ]
    assert "Did not submit (1): 2021003 王五" in said
    assert (rows["2021003"]["total"], rows["2021003"]["note"]) == ("", "No submission.")
    assert rows["2021999_路人.py"]["note"].count("in doubt") == 1
