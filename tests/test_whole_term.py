"""Three weeks by the instructor's guide, with a written question, against a calculation of its own."""

import csv
import json
import random
import shutil
from collections import defaultdict

import openpyxl
import pytest
from support import buquan, mark, python, read_grades, write, zipped
from terms import BLANK, sheet_rows, type_in, weeks_of, words


def run_term(course, weeks, base, size, lang, mark=mark):
    """`weeks` has each homework's possible files, with their points, the best first and the worst last.

    The last homework has the written question `why`, worth 10. The first task of the first is appealed.
    """
    rng, out, names = random.Random(size), base / "marks", list(weeks)
    students = {f"0{2021000 + n}": "王李张刘陈"[n % 5] + chr(0x5B50 + n // 5) + "明" for n in range(size)}
    extended, appealing, mistyping, overruled, victim = list(students)[:5]
    book = openpyxl.Workbook()
    for row in [("学号", "姓名"), *students.items()]:
        book.active.append(row)
    book.save(base / "名单.xlsx")
    handed, written = defaultdict(list), {id: rng.choice([0, 4.5, 10]) for id in students}

    def hand_in(id, name, late, choice=None):
        text, points = choice or rng.choice(weeks[name])
        handed[id, name].append((points, late))
        return text.replace(BLANK, f"=Because {id} says so.")

    for name in names:
        first, second = {}, {}
        for id, called in students.items():
            file, luck = f"{id}-{called}.py", rng.random()
            if (id, name) == (extended, names[1]):
                second[f"补交/{file}"] = hand_in(id, name, False, weeks[name][0])
            elif (id, name) == (appealing, names[0]):
                first[f"补交/{file}"] = hand_in(id, name, True, weeks[name][-1])
            elif (id, name) == (mistyping, names[1]):
                first[f"{victim}-{called}.py"] = hand_in(id, name, False, weeks[name][0])
            elif luck < 0.85 or id in (extended, appealing, mistyping, overruled, victim):
                first[file] = hand_in(id, name, False)
            if 0.7 < luck < 0.95 and id not in (extended, appealing, mistyping):
                second[f"补交/{file}"] = hand_in(id, name, True)
        options = ["--hw", name, "--lang", lang, "--roster", base / "名单.xlsx"]
        mark(write(base / f"{name}.zip", zipped(first)), out, *options, "--late-penalty", "15", cwd=course)
        if second:
            mark(write(base / f"{name}-2.zip", zipped(second)), out, *options, cwd=course)

    rows = read_grades(out / "grades.csv")
    assert (
        not any(row[names[2]] for row in rows.values()) and not rows[victim]["total"] and "why" in rows[victim]["note"]
    )
    assert json.loads((out / f"feedback/{victim}.json").read_text())["homeworks"][2]["tasks"][-1]["status"] == "waiting"
    book = openpyxl.load_workbook(out / "adjustments.xlsx")
    for student, _, task, score, _, _, file, _, answer, _ in book.active.iter_rows(min_row=2):
        if file.value:
            student.value = int(mistyping)
        elif task.value == "why":
            assert (answer.value, answer.data_type) == (f"=Because {student.value} says so.", "s")
            score.value = f"{written[student.value]}分"
    book.save(out / "adjustments.xlsx")
    task = json.loads((out / f"feedback/{appealing}.json").read_text())["homeworks"][0]["tasks"][0]
    type_in(
        out,
        {"student": extended, "homework": names[1], "due": "2027/3/12"},
        {"student": appealing, "homework": names[0], "task": task["id"], "score": 12, "comment": "Upheld"},
        {"student": students[overruled], "homework": names[0], "score": 77},
    )
    typed = sheet_rows(out)
    buquan("mark", "--out", out, "--lang", lang, cwd=course)

    def expected(id, name):
        more = {names[0]: 12 * (id == appealing), names[2]: written[id]}.get(name, 0)
        marks = [round((points + more) * (0.85 if late else 1), 2) for points, late in handed[id, name]]
        return 77 if (id, name) == (overruled, names[0]) else max(marks, default=None)

    for file in ("grades.xlsx", "名单_marked.xlsx"):
        header, *table = openpyxl.load_workbook(out / file).active.values
        assert [row[0] for row in table] == list(students)
        for row in table:
            marks = [expected(row[0], name) for name in names]
            total = sum(filter(None, marks)) if marks != [None] * 3 else None
            assert [row[header.index(name)] for name in [*names, "total"]] == pytest.approx([*marks, total], abs=0.02)
    assert sheet_rows(out) == typed and "Upheld" in words(out / f"feedback/{appealing}.html")


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_term(small_course, tmp_path, lang):
    run_term(small_course, weeks_of(small_course), tmp_path, 12, lang)


@pytest.mark.parametrize("beside", [{"answer": "Once."}, {}])
def test_a_score_stays_with_the_answer_that_it_was_given_for(small_course, tmp_path, beside):
    right, out = weeks_of(small_course)["most"][0][0], tmp_path / "out"
    for folder, answer in (("first", "Once."), ("second", "Twice.")):
        write(tmp_path / folder / "1001-张三.py", right.replace(BLANK, answer))
    mark(tmp_path / "first", out, "--hw", "most", cwd=small_course)
    assert "100/100" in words(out / "feedback/1001.html") and "yet to mark" in words(out / "feedback/1001.html")
    type_in(out, {"student": 1001, "task": "why", "score": 6} | beside)
    buquan("mark", "--out", out, cwd=small_course)
    row = mark(tmp_path / "second", out, "--hw", "most", cwd=small_course)[0]["1001"]
    assert row["most"] == "106" and "another version waits" in row["note"]
    assert sheet_rows(out)[-1]["answer"] == "Twice."
    type_in(out, {"student": 1001, "task": "why", "score": 9, "answer": "Twice."})
    assert "not used" not in buquan("mark", "--out", out, cwd=small_course).stdout
    row = read_grades(out / "grades.csv")["1001"]
    assert row["most"] == "109" and "(106)" in row["note"] and "waits" not in row["note"]


def test_a_written_answer_can_be_marked_in_formgrader(small_course, tmp_path):
    from nbgrader.api import Gradebook

    buquan("release", ml := tmp_path / "ml", "--hw", "most", cwd=small_course)
    python("-m", "nbgrader", "generate_assignment", "most", cwd=ml)
    for student in ("ada", "bob"):
        shutil.copytree(ml / "source/most", ml / "submitted" / student / "most")
    options = ["--hw", "most", "--nbgrader", ml]
    mark(ml, out := tmp_path / "out", *options, cwd=small_course)
    assert [row["answer"] for row in sheet_rows(out)] == ["The model answer."] * 2
    with Gradebook(f"sqlite:///{ml / 'gradebook.db'}", "ml") as book:
        assert book.find_submission("most", "ada").needs_manual_grade
        book.find_grade("why", "most", "most", "ada").manual_score = 3
        book.db.commit()
    type_in(out, {"student": "bob", "task": "why", "score": 8})
    rows, _ = mark(ml, out, *options, cwd=small_course)
    python("-m", "nbgrader", "export", cwd=ml)
    with (ml / "grades.csv").open() as file:
        exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert exported == {id: float(row["most"]) for id, row in rows.items()} == {"ada": 103, "bob": 108}
