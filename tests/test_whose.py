"""Whose each file is: tables of downloads and rosters, with each file's true owner, or ? where that must be asked."""

import itertools
from datetime import datetime

import pytest
from support import LINE, LOGISTIC
from terms import as_download, as_roster, owners, term_of

from autograder.marking.rosters import moodle

CLASS = "学号,姓名,班级,助教\n2021001,张三,1班,\n2021002,李四,1班,王五\n"
CLASS += "2021003,王芳,2班,\n2021004,张伟,1班,\n2021005,张伟,2班,\n"
ENGLISH = (
    "Student ID,Name,Email\n5550001,Alice Smith,as12@x.edu\n5550002,Bob Jones,bj7@x.edu\n5550003,Li Lei,ll3@x.edu\n"
    "5550004,José Núñez,jn@x.edu\n5550005,राहुल शर्मा,rs@x.edu\n"
)
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (7)\n    Points Possible,,,,,20\n"
    '"Smith, Bob",101,2021001,bob,A,\n"Lee, Ann",102,2021002,ann,A,\n'
)
MOODLE = (
    "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)\n"
    'Participant 11,Al Wu,AL@x.edu,Team1,,100.00,"Friday, 1 January 2027, 3:05 PM"\n'
    "Participant 12,Bo Li,bo@x.edu,Team2,,100.00,-\nParticipant 13,Cy Xu,,Team1,,100.00,-\n"
)
ANONYMOUS = "识别码,状态,群组,成绩,最高成绩,最后修改（学生）\n参与者1,已提交,乙队,,10,-\n参与者2,已提交,甲队,,10,-\n"
ANONYMOUS += "参与者3,已提交,甲队,,10,-\n"
FINNISH = "Tunniste,Koko nimi,Sähköposti,Tila,Ryhmä,Arvosana,Enimmäisarvosana,Muokattu,Arvioitu\n"
FINNISH += (
    "Osallistuja 5,Aino Koski,a@x.fi,Palautettu,Ketut,,10,-,-\nOsallistuja 6,Eero Aho,e@x.fi,Palautettu,Ketut,,10,-,-\n"
)
GROUPS = "学号,姓名,小组\n1001,王芳,第1组\n1002,李明,第一组\n1003,张伟,第11组\n1004,刘洋,十一\n1005,陈静,20\n"
SECTIONS = "学号,姓名,班级,小组\n1001,张伟,计科1班,1\n1002,李明,计科1班,1\n1003,张伟,软件2班,1\n1004,高飞,软件2班,1\n"
SECTIONS += "1005,张伟,计科11班,2\n"
NUMBERED = "学号,姓名,班级\n1001,张伟,计科2301\n1002,李四,计科2301\n1003,张伟,计科2302\n"
COURIERS = "学号,姓名\n2021001,张三\n2021004,黄蓉\n2021005,周杰\n2021006,代文静\n2021007,王代发\n"
FOLDER = "_assignsubmission_file/a.py"

WITHOUT_A_ROSTER = [
    # The outer name wins, and what lies inside under another's is asked about.
    ("2021001-张三.zip/lr_20270102153000.py", "2021001"),
    ("2021001_alice.zip/run_123456.py 2021002_bob.zip/a.py", "2021001 2021002"),
    ("张三.zip/a.py 张三.zip/2021002-李四.py 2021002-李四.py", "张三 ? 2021002"),
    ("张三.zip/2021003-王五.py 2021002-李四.py 2021001-赵六.py", "? 2021002 2021001"),
    ("2021001-张三/2021002-李四/a.py 2021002-李四/a.py", "? 2021002"),
    ("alice/lr_1000.py bob/hw1.py bob/notes.pdf", "alice bob bob"),
    ("alice/hw1.py alice/notes.pdf", "alice alice"),
    (f"2021003/a.py {' '.join(f'2021003/10{n}.txt' for n in range(7))}", "2021003 " * 8),
    # The id is the number that tells students apart.
    ("2021001-张三-13800138000.py", "2021001"),
    ("张三_20270101.py 张三_20270103.py", "张三 张三"),
    ("张三_20270101.py 李四_20270103.py 王五_2027-01-03.py", "张三 李四 王五"),
    ("20210101-张三.py 20210102-李四.py", "20210101 20210102"),
    ("20260931-张三.py 20260932-李四.py", "20260931 20260932"),
    ("19307130001-张三.py 19307130002-李四.py", "19307130001 19307130002"),
    ("2021101-2021001-张三.py 2021101-2021002-李四.py", "2021001 2021002"),
    ("计科2101-张三.py 计科2101-李四.py 计科2101-王五.py", "张三 李四 王五"),
    ("张三_2021001_583920114.py 李四_2021002_120394857.py 王五_2021007_998877123.py", "2021001 2021002 2021007"),
    ("zhangsan2021001.py 2021002lisi.py 2020117_Wang_Wu.py", "2021001 2021002 2020117"),
    ("PB21000123_lisi.py pb21000124_wangwu.py", "PB21000123 pb21000124"),
    ("zhang_2101_2021001_hw.py li_2101_2021002_hw.py", "2021001 2021002"),
    ("student_001/a.py student_002/a.py", "student_001 student_002"),
    ("2021001_张三_作业2(1).py 2021001_张三_报告.docx 李四2021002.py.txt 2021004-赵六.docx",
     "2021001 2021001 2021002 2021004"),
    # Sections and late folders, under any name.
    ("周二/2021001-张三.py 周二/2021002-李四.py 补交/2021003.py", "2021001 2021002 2021003"),
    ("班级2CS20510502-第一次作业(附件).zip/2021001-张三.zip/a.py "
     "班级2CS20510502-第一次作业(附件).zip/2021002-李四.zip/a.py",
     "2021001 2021002"),
    ("Tuesday/alice.py Tuesday/bob.py", "alice bob"),
    ("01/solver.py 2/solver.py 2/hw1.py", "01 2 2"),
    ("hw1/alice.py hw1/bob.py hw2/alice(1).py", "alice bob alice"),
    ("grade.py assignment/a.py 2021001-张三.py 2021002-李四.py", "? ? 2021001 2021002"),
    # Splitting is safe and merging is not.
    ("1班-张伟.py 2班/张伟.py 李四.py", "1班-张伟 2班-张伟 李四"),
    ("2021003_王五.py 2021003_赵六.py", "? ?"),
    ("2021003_王五.py 2021003_wangwu.py 2021003_sigmoid.py", "2021003 2021003 2021003"),
    ("2023001-王芳.py 王芳.py", "2023001 ?"),
    ("1班/作业.py 1班/张三.py 2班/作业.py 2班/李四.py", "? 张三 ? 李四"),
    ("2021101-2021001-张三.py", "?"),
    # Groups
    ("2021014-陈三-2021015-褚四.py 2021016_ann_2021017_bob.py", "2021014+2021015 2021016+2021017"),
    ("组长2021014陈三-组员2021015褚四.py", "2021014+2021015"),
    ("2021014_2021015.py 1班/第1组.py 2班/第1组.py", "? ? ?"),
    # Platforms
    ("_4106_90006_a.py _LATE_4107_90007_a.py bob_4101_90001_a.py", "4106 4107 4101"),
    ("2021001张三_101_88009001_a.py o'brienpat_2027_88009002_a.py", "101 2027"),
    ("lab1_101_9001_a.py lab1_101_9002_b.py lab2_102_9003_a.py bob_103_text.html", "101 101 102 103"),
    ("शर्माराहुल_101_9001_a.py nu\u0301n\u0303ezjose\u0301_102_9002_a.py", "101 102"),
    ("anon_aB3xZ_88009001_a.py LATE_anon_Zz9Qa_88009002_a.py", "aB3xZ Zz9Qa"),
    (f"Li-Lei_17{FOLDER} Li-Lei_18{FOLDER} Al-Wu_19_assignsubmission_file_a.py", "17 18 19"),
    (f"submitted/2021_li/{LOGISTIC}/a.py submitted/bob/{LOGISTIC}/a.py", "2021_li bob"),
    (" ".join(f"cs_101_202100{n}_{name}.py" for n, name in enumerate(["ann", "bo", "cy", "di", "ed"])),
     "2021000 2021001 2021002 2021003 2021004"),
]  # fmt: skip

WITH_A_ROSTER = [
    (CLASS, "张三.py lisi_hw1.py 2021003.py", "2021001 2021002 2021003"),
    (CLASS, "2021003-王磊.py 2021002_wangwu.py 2021002-张三.py 2021091-张三.py", "? ? ? ?"),
    (CLASS, "2021002_lisi.py 2021002_Si_Li.py 2021002_sigmoid.py 2021002李四的逻辑回归.py", "2021002 " * 4),
    (CLASS, "张三-13800138000-20270102.py 李四_第二次作业(1).ipynb", "2021001 2021002"),
    (CLASS, "张三丰.py 张伟明.py 李四.py 2021003.py", "? ? 2021002 2021003"),
    (CLASS, "张伟.py 1班-张伟.py 二班/张伟.py 2班-张三.py", "? 2021004 2021005 ?"),
    (CLASS, "上午/李四.py 下午/李四.py", "? ?"),
    (CLASS, "张三.zip/a.py 张三.zip/2021002-李四.py 张三.zip/data/王芳.csv 张三.zip/2021099.py", "2021001 ? 2021001 ?"),
    (CLASS, "2021001-张三-信息学院.py 2021002-信息学院.py", "2021001 ?"),
    (CLASS, "张三-信息学院.py 李四-信息学院.py 王芳-信息学院.py", "2021001 2021002 2021003"),
    (CLASS, "路人.zip/2021001-张三.py 2021001-张三.py", "? 2021001"),
    (CLASS, "2021001张三、2021002李四.py 张三和李四.py 2021001-2021002.py", "2021001+2021002 ? ?"),
    (CLASS, "2021001张三_101_88009001_a.py projectgroup_2021002_88009002_a.py", "2021001 ?"),
    (NUMBERED, "2301/张伟.py 张伟-2302.py 2303/张伟.py 李四-2303.py", "1001 1003 ? ?"),
    (COURIERS, "2302/张三.py 计科1班-黄蓉-实验一.zip/a.py 周杰（改）.py 2021006代文静1班.py",
     "? ? 2021005 2021006"),
    (CLASS, "计科1班-李四-实验一.zip/a.py", "2021002"),
    (COURIERS, "2021005周杰.py 2021005周杰-室友的作业.py", "2021005 ?"),
    (COURIERS, "2021005周杰代交.py 黄蓉(周杰代交).py 2021001_张三_for_Rong.py 周杰（黄蓉的）.py", "? ? ? ?"),
    (COURIERS, "2021006-代文静.py 2021007-王代发.py 2021004黄蓉-代码.py", "2021006 2021007 2021004"),
    (COURIERS, "2021005周杰代交/2021004黄蓉.py 1班-学委周杰.zip/2021001张三.py", "? ?"),
    (GROUPS, "第十一组.py 第二十组/a.py 第十二组.py 小组1.zip/a.py", "1003+1004 1005 ? 1001+1002"),
    (GROUPS, "第一组-组长李明.zip/a.py 第11组-张伟.py 第11组-刘洋.py", "? 1003 1004"),
    (SECTIONS, "1班/第1组.py 2班/第1组.py 第1组.py 第2组.py", "1001+1002 1003+1004 ? 1005"),
    (SECTIONS, "软件1班-张伟.py 网安2班-张伟.py 计科3班-李明.py", "? ? ?"),
    (SECTIONS, "1班-张伟.py 软件2班/张伟.py 计科十一班张伟.py", "1001 1003 1005"),
    ("学号,姓名\n无,张三\n无,李四\n", "张三.py 李四.py", "张三 李四"),
    ("姓名,班级\n张伟,1班\n张伟,2班\n", "1班/张伟.py 2班/张伟.py", "张伟-1班 张伟-2班"),
    ('学号,姓名\n"2,021,001",张三\n２０２１００２,李四\n', "张三.py 李四.py", "2021001 2021002"),
    ("编号,姓名,电话\n1001,张三,13800138000\n", "1001.py", "1001"),
    ("姓名\n张三\n李四\n", "2021001-张三.py 2021009-张三.py 2021002-李四.py", "? ? 李四"),
    ("学号,姓名\n123,张三\n", "00123_张三.py", "123"),
    ("1,2021001,张三\n2,2021002,李四\n", "张三.py", "2021001"),
    ("学号,姓名\n1,张三\n2,李四\n", "1.py 2-李四.py 张三.py", "? 李四 张三"),
    (ENGLISH, "alice.py JonesBob.py ll3.py Jose\u0301_Nunez.py", "? 5550002 5550003 5550004"),
    (ENGLISH, "5550001_carol_white.py 5550002_alice.py", "? ?"),
    (ENGLISH, "smithalice_101_900_a.py smithalice_107_901_a.py शर्माराहुल_108_902_a.py", "? ? 5550005"),
    (ENGLISH, f"LiLei_11{FOLDER} LiLei_12{FOLDER}", "? ?"),
    (CANVAS, "smithbob_101_900_a.py lab1_102_901_a.py smithbob_109_902_a.py", "101 102 ?"),
    (CANVAS, "2021002.py", "102"),
    (MOODLE, f"Al_Wu_11{FOLDER} Participant_12{FOLDER}", "11 12"),
    (MOODLE, f"Team1_12{FOLDER}", "11+13"),
    (MOODLE, f"AlWu_12{FOLDER} BoLi_99{FOLDER}", "? ?"),
    (ANONYMOUS, f"甲队_1{FOLDER} 乙队_2{FOLDER}", "2+3 1"),
    (FINNISH, f"Ketut_5{FOLDER} Osallistuja_6{FOLDER}", "5+6 6"),
]  # fmt: skip


def found(paths, *rosters, **options):
    by_path = owners(term_of([as_download(paths.split(), **options)], map(as_roster, rosters)))
    return [by_path[path] for path in paths.split()]


@pytest.mark.parametrize(("paths", "expected"), WITHOUT_A_ROSTER)
def test_without_a_roster(paths, expected):
    assert found(paths) == expected.split()


@pytest.mark.parametrize(
    ("roster", "paths", "expected"), WITH_A_ROSTER, ids=lambda value: "" if "\n" in value else None
)
def test_with_a_roster(roster, paths, expected):
    assert found(paths, roster) == expected.split()


@pytest.mark.parametrize("rosters", [[], [COURIERS]])
def test_a_downloads_own_name_counts_only_if_nothing_in_it_names_anybody(rosters):
    assert found("solver.py", *rosters, name="2021001-张三.zip") == ["2021001"]
    assert found("2021004-黄蓉.py 2021005-周杰.py", *rosters, name="2021001-张三.zip") == ["2021004", "2021005"]


def test_an_id_pattern_overrules():
    assert found("2021001_s7_ann.py 1班/2021002_s8_bob.py", pattern=r"_s(\d+)_") == ["7", "8"]
    assert found("2021001_r2021002.py", CLASS, pattern=r"_r(\d+)") == ["2021002"]


@pytest.mark.parametrize(
    ("name", "paths", "before", "after"),
    [
        ("in", "2班/张伟.py", "?", "2021101"),
        ("2班", "张伟.py 周杰.py", "? ?", "2021101 2021102"),
        ("in", "张伟.py 2021102-周杰.py 2021103-黄蓉.py", "? 2021102 2021103", "? 2021102 2021103"),
        ("in", "2021101-张伟.py 周杰.py", "? ?", "2021101 2021102"),
    ],
)
def test_a_namesake_whose_roster_comes_later(name, paths, before, after):
    first, second = "学号,姓名\n2021001,张伟\n2021002,李四\n", "学号,姓名\n2021101,张伟\n2021102,周杰\n2021103,黄蓉\n"
    rosters, download = [as_roster(first), as_roster(second, "2班.csv")], as_download(paths.split(), name)
    rosters[0].file = "1班.csv" if after[0] != "?" else rosters[0].file
    for count, expected in ((1, before), (2, after)):
        by_path = owners(term_of([download], rosters[:count] if count == 2 else [as_roster(first)]))
        assert [by_path[path] for path in paths.split()] == expected.split()


@pytest.mark.parametrize(
    ("rosters", "students"),
    [
        (["学号,姓名 1001,张山 1002,李四", "学号,姓名 1001,张三 1002,李四"], "1001 张三, 1002 李四"),
        (["学号,姓名 1009,张三 1002,李四", "学号,姓名 1001,张三 1002,李四"], "1001 张三, 1002 李四"),
        (["学号,姓名 1001,张三 1002,李四", "学号,姓名 1002,李四 1003,王五"], "1001 张三 (left), 1002 李四, 1003 王五"),
        (["学号,姓名 1001,张伟 1002,张伟", "学号,姓名 1002,张伟"], "1001 张伟 (left), 1002 张伟"),
        (["姓名 张伟 李明 赵六", "姓名 张伟 王芳 孙七"], "孙七, 张伟-A, 张伟-B, 李明, 王芳, 赵六"),
        (["序号,ID,Name 1,1,Ann 2,2,Bob", "序号,ID,Name 1,1,Cy 2,2,Di"], "Ann, Bob, Cy, Di"),
        (["学号,姓名 1001,张三 1002,李四", "学号,姓名 1001,王五 1003,赵六"],
         "1001-张三, 1001-王五, 1002 李四, 1003 赵六"),
        (["学号,姓名 1001,张三 1002,李四 1003,王五", "学号,姓名 1001,张三 1004,赵六 1005,孙七"],
         "1001 张三, 1002 李四, 1003 王五, 1004 赵六, 1005 孙七"),
        (["学号,姓名 1001,张三 任课教师签字：,", "Student,ID,SIS_User_ID,SIS_Login_ID 张三,77,1001,zs"], "1001 张三"),
    ],
)  # fmt: skip
def test_who_is_in_the_course(rosters, students):
    given = [as_roster(text.replace(" ", "\n"), f"{name}.csv") for name, text in zip("AB", rosters, strict=True)]
    everybody = term_of([], given).students.all
    assert ", ".join(sorted(f"{student}{' (left)' * student.has_left}" for student in everybody)) == students


@pytest.mark.parametrize("mail", ["@x.edu", ""], ids=["by e-mail", "by name"])
def test_moodles_weeks_are_joined_in_any_order(mail):
    weeks = {LOGISTIC: {"1": "Al Wu", "2": "Bo Li", "3": "Cy Xu"}, LINE: {"1": "Bo Li", "2": "Di Ma", "9": "Al Wu"}}
    downloads, rosters = [], []
    for name, people in weeks.items():
        lines = [f"Participant {id},{who},{mail and who[:2] + mail},,10" for id, who in people.items()]
        rosters.append(as_roster("\n".join(["Identifier,Full name,Email,Grade,Maximum Grade", *lines]), homework=name))
        downloads.append(as_download([f"{who}_{id}{FOLDER}" for id, who in people.items()], name, name))
    for order in itertools.permutations(range(2)):
        term = term_of([downloads[n] for n in order], [rosters[n] for n in order])
        ids = {path.partition("_assign")[0]: id for path, id in owners(term).items()}
        newcomer = "Di@x.edu" if mail else "2-Di Ma"
        assert ids == {
            "Al Wu_1": "1",
            "Bo Li_2": "2",
            "Cy Xu_3": "3",
            "Bo Li_1": "2",
            "Di Ma_2": newcomer,
            "Al Wu_9": "1",
        }


def test_groups_belong_to_their_homework():
    lines = "学号,姓名,小组\n1001,张三,1\n1002,李四,{}\n1003,王五,2\n"
    rosters = [as_roster(lines.format(1), homework=LOGISTIC), as_roster(lines.format(2), homework=LINE)]
    expected = {LOGISTIC: "1001+1002", LINE: "1001", "boston_housing": "?"}
    for order in (rosters, rosters[::-1]):
        assert {
            h: owners(term_of([as_download(["第1组.py"], homework=h)], order))["第1组.py"] for h in expected
        } == expected


@pytest.mark.parametrize(
    ("uploads", "marked"),
    [
        ("900_hw.py 901_helpers-1.py", ["hw.py", "helpers.py"]),
        ("900_hw.py 901_helpers-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py", ["hw.py", "helpers.py"]),
        ("900_part-1.py 901_part-2.py", ["part-1.py", "part-2.py"]),
    ],
)
def test_canvas_files_get_their_own_names_back(uploads, marked):
    (entry,) = term_of([as_download([f"bob_101_{upload}" for upload in uploads.split()])]).entries
    assert list(entry.files) == marked


def test_of_two_uploads_of_a_file_the_last_counts():
    (entry,) = term_of([as_download(["bob_101_900_hw.py", "bob_101_950_hw-1.py"])]).entries
    assert {name: file.path for name, file in entry.files.items()} == {"hw.py": "bob_101_950_hw-1.py"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Friday, 1 January 2027, 3:05 PM", "2027-01-01 15:05"),
        ("Tuesday, March 2, 2027, 12:05 AM", "2027-03-02 00:05"),
        ("2027年01月2日 星期六 15:05", "2027-01-02 15:05"),
        ("2027年01月2日 星期六 下午3:05", "2027-01-02 15:05"),
        ("Dienstag, 2. März 2027, 15:05", "2027-03-02 15:05"),
        ("martes, 5 de enero de 2027, 15:05", "2027-01-05 15:05"),
        ("вторник, 2 марта 2027, 15:05", "2027-03-02 15:05"),
        ("tiistai, 2. maaliskuuta 2027, 15.05", "2027-03-02 15:05"),
        ("wtorek, 2 listopada 2027, 15:05", "2027-11-02 15:05"),
        ("01/02/2027 15:05", None),
    ],
)
def test_moodles_times(text, expected):
    assert moodle.read_time(text) == (expected and datetime.fromisoformat(expected))


def test_a_surname_is_not_lateness():
    roster = as_roster("ID,Name\n1001,Anna Late\n")
    entries = term_of([as_download(["Anna_Late_hw1.py", "Anna_Late_late.py"])], [roster]).entries
    assert [entry.is_flagged_late for entry in entries] == [False, True]


def test_groups_from_rosters_that_came_alone_or_with_a_download():
    lines = "学号,姓名,小组\n1001,张三,1\n1002,李四,{}\n1003,王五,2\n"
    work, other_class = as_download(["第1组.py"]), as_roster("学号,姓名,小组\n2001,周杰,1\n")
    first, second, next_weeks = (as_roster(lines.format(n), homework=h) for n, h in ((1, ""), (2, ""), (2, LINE)))
    with_it = as_roster(lines.format(1))
    with_it.download = work.id
    for rosters, expected in [
        ([first, second], "?"),
        ([first, next_weeks], "1001+1002"),
        ([first, other_class], "?"),
        ([with_it, other_class, second], "1001+1002"),
    ]:
        assert owners(term_of([work], rosters))["第1组.py"] == expected


def test_another_weeks_worksheet_swaps_no_namesakes_and_the_right_one_mends_it():
    header = "Identifier,Full name,Email,Grade,Maximum Grade\n"
    lines = (
        header
        + "Participant {},Wei Li,a@x.edu,,10\nParticipant {},Wei Li,b@x.edu,,10\nParticipant {},Al Wu,c@x.edu,,10"
    )
    stale, right = as_roster(lines.format(1, 2, 3)), as_roster(lines.format(2, 1, 4))
    work = as_download([f"Wei Li_1{FOLDER}", f"Wei Li_2{FOLDER}", f"Al Wu_4{FOLDER}"])

    def addresses(*rosters):
        return [[owner.email for owner in entry.owners] for entry in term_of([work], rosters).entries]

    assert addresses(stale) == [[], [], []]
    assert addresses(stale, right) == [["c@x.edu"], ["b@x.edu"], ["a@x.edu"]]


def test_a_corrected_roster_keeps_the_class_that_its_first_name_gave():
    first = "学号,姓名\n1001,张伟\n1002,{}\n"
    rosters = [as_roster(first.format("李泗"), "1班.csv"), as_roster("学号,姓名\n2001,张伟\n", "2班.csv")]
    term = term_of(
        [as_download(["1班/张伟.py", "2班/张伟.py"])], [*rosters, as_roster(first.format("李四"), "更正.csv")]
    )
    assert list(owners(term).values()) == ["1001", "2001"]
