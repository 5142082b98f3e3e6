"""Courses that could give away an answer, lose a file or pass wrong code: each is mended, or named."""

import json
import textwrap

import pytest
from support import STUB, buquan, edit, grade, lost, mark, python, task, write

PICTURE = b"\x89PNG not really"


def function(head, answer):
    body = textwrap.indent(f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION", "    ")
    return f"def {head}:\n{body}\n\n\n"


def declared(name, case="{'v': int(rng.integers(2, 99))}", options=""):
    head = f'@homework.task("{name}", "{name}", 10, function="{name}", {options})'
    return f"{head}\ndef {name}_cases(rng):\n    yield {case}\n"


def course(folder, lesson, *checks):
    write(folder / "pyproject.toml", '[project]\nname = "c"\n[tool.buquan]\nhomeworks = "homeworks"\n')
    write(folder / "solution" / ("h.ipynb" if lesson.startswith("{") else "h.py"), lesson)
    write(folder / "homeworks/h/checks.py", "from autograder import *\nhomework = Homework('h')\n" + "\n".join(checks))
    return folder


def handed_out(folder):
    buquan("build", cwd=folder)
    buquan("handout", folder / "out", cwd=folder)
    return folder / "out"


def answered(handout, *answers):
    text = (handout.parent / "assignment/h.py").read_text("utf-8")
    for answer in answers:
        text = text.replace(STUB, answer, 1)
    return text


def graded(handout, *answers):
    write(handout / "assignment/h.py", answered(handout, *answers))
    return grade(kit=handout, cwd=handout)["homeworks"][0]


def test_a_fixed_answer_is_checked_only_when_marked(tmp_path):
    lesson = function("choice()", "return 'Bagging'") + function("said(v)", "return f'{v} {choice()}'")
    lesson += function("twice(v)", "return 2 * v")
    handout = handed_out(course(tmp_path, lesson, declared("choice", "{}"), declared("said"), declared("twice")))
    assert "checked only when marked" in buquan("verify", cwd=tmp_path).stdout
    assert not [path for path in handout.rglob("*") if path.is_file() and b"Bagging" in path.read_bytes()]
    rest = "return f'{v} {choice()}'", "return v + v"
    result = graded(handout, "return 'Boosting'", *rest)
    assert lost(result) == {"choice": "waiting", "said": "waiting"}
    assert "checked when marked" in task(result, "choice")["message"]

    for id, answer in {"2021001": "return 'Bagging'", "2021002": "return 'Boosting'", "2021003": STUB}.items():
        write(tmp_path / "in" / id / "h.py", answered(handout, "ANSWER", *rest).replace("ANSWER", answer))
    rows, _ = mark(tmp_path / "in", tmp_path / "marks", "--hw", "h", cwd=tmp_path)
    assert [float(row["total"]) for row in rows.values()] == [30, 20, 20]
    assert not [path for path in (tmp_path / "marks/feedback").glob("2021002*") if b"Bagging" in path.read_bytes()]

    edit(tmp_path / "homeworks/h/checks.py", 'function="choice", ', 'function="choice", show_answer=True')
    assert lost(graded(handed_out(tmp_path), "return 'Boosting'", *rest)) == {"choice": "wrong"}


def method(head, answer, decorator=""):
    return textwrap.indent(f"{decorator}\n{function(head, answer)}", "    ")


def probed(name, expression, case="{}"):
    head = f'@homework.task("{name.replace(".", "_").lower()}", "t", 10, function="{name}",'
    return f"{head} probe=lambda s, i: {expression})\ndef cases(rng):\n    yield {case}\n"


def test_a_fixed_answer_is_withheld_wherever_it_is_kept(tmp_path):
    lesson = "class Quiz:" + method("q(self)", "return 'LLAMA'") + method("p(self)", "return 'OKAPI'", "@property")
    lesson += "class Config:" + method("__init__(self)", "self.model, self.act = 'TAPIR', abs")
    lesson += "class Box:\n    __slots__ = ['v']\n    def __init__(self, v):\n        self.v = v\n" + method(
        "half(self)", "return self.v / 2"
    )
    lesson += function("table()", "return {'name': 'ZEBRA', 'act': abs}") + function("made()", "return [abs]")
    checks = [
        probed("Quiz.q", "s.Quiz().q()"),
        probed("Quiz.p", "s.Quiz().p", "{'unused': 1}"),
        probed("Config.__init__", "s.Config().model"),
        probed("table", "s.table()['name']"),
        probed("Box.half", "s.Box(i['v']).half()", "{'v': 6}"),
        probed("made", "s.made()[0](-2)"),
    ]
    handout = handed_out(course(tmp_path, lesson, *checks))
    everything = b"".join(path.read_bytes() for path in handout.rglob("*") if path.is_file())
    assert not [word for word in (b"LLAMA", b"OKAPI", b"TAPIR", b"ZEBRA") if word in everything]
    answers = "return 'A'", "return 'B'", "self.model = 'C'", "return 0", "return {'name': 'D'}", "return [float]"
    waiting = dict.fromkeys(["quiz_q", "quiz_p", "config___init__", "table"], "waiting")
    assert lost(graded(handout, *answers)) == waiting | {"box_half": "wrong", "made": "wrong"}


def test_a_class_method_is_graded_and_replayed(tmp_path):
    lesson = "class A:\n    k = 3\n" + method("f(cls, v)", "return cls.k * v", "@classmethod")
    lesson += function("after(v)", "return A.f(v) + 1")
    handout = handed_out(course(tmp_path, lesson, probed("A.f", "s.A().f(i['v'])", "{'v': 5}"), declared("after")))
    assert lost(graded(handout, "return v * 3", "return 1 + A.f(v)")) == {}
    assert lost(graded(handout, "return v", "return 1 + A.f(v)")) == {"a_f": "wrong"}


def test_a_replay_does_not_take_one_function_for_another(tmp_path):
    lesson = function("apply(f, v)", "return f(v)") + function("after(v)", "return apply(lambda u: u + 1, v)")
    probe = "probe=lambda student, inputs: student.apply(abs, -inputs['v'])"
    course(tmp_path, lesson, declared("apply", options=probe), declared("after"))
    assert "takes and returns no function" in buquan("build", cwd=tmp_path, status=2).stderr
    edit(tmp_path / "homeworks/h/checks.py", 'function="after", ', 'function="after", needs=["apply"]')
    result = graded(handed_out(tmp_path), "return 0", "return apply(lambda u: u - 100, v)")
    assert lost(result) == {"apply": "wrong", "after": "blocked"}


def test_a_probe_can_put_a_spy_in_a_functions_place(tmp_path):
    lesson = "def squares(v):\n    return v * v\n\n\n" + function("total(v)", "return squares(v) + 1")
    spying = """
def spying(student, inputs):
    calls, real = [], student.squares
    student.squares = lambda v: calls.append(v) or real(v)
    return {"total": student.total(inputs["v"]), "calls": calls}
"""
    handout = handed_out(course(tmp_path, lesson, spying, declared("total", options="probe=spying")))
    assert lost(graded(handout, "return 1 + squares(v)")) == {}
    assert lost(graded(handout, "return 1 + v * v")) == {"total": "wrong"}


def test_data_that_only_a_blank_names_is_handed_out_and_found(tmp_path):
    write(tmp_path / "data/n.csv", "7")
    write(tmp_path / "data/key.csv", "secret")
    course(tmp_path, function("plus(v)", "return v + int(open('data/n.csv').read())"), declared("plus"))
    handout = handed_out(tmp_path)
    assert [path.name for path in (handout / "data").iterdir()] == ["n.csv"]
    assert lost(graded(handout, "return v + int(open('../data/n.csv').read())")) == {}
    buquan("verify", cwd=tmp_path)


@pytest.mark.parametrize(
    ("above", "answer", "message"),
    [
        ("", "return v + int(open('data/' + 'n' + '.csv').read())", "plus does not pass: plus("),
        ("__import__('yaml')\n", "return v + 1", "does not run: ModuleNotFoundError: No module named 'yaml'"),
        ("from autograder import lesson\n", "return v + 1", "Students have not installed buquan"),
        ("# ![a](img/gone.png)\n", "return v + 1", "h.py:1: the lesson shows img/gone.png, but there is no such"),
    ],
    ids=["data", "library", "kit", "picture"],
)
def test_verify_finds_what_a_student_would_lack(tmp_path, above, answer, message):
    write(tmp_path / "data/n.csv", "7")
    buquan("build", cwd=course(tmp_path, above + function("plus(v)", answer), declared("plus")))
    assert message in buquan("verify", cwd=tmp_path, status=1).stdout


def test_pictures_are_found_as_markdown_finds_them(tmp_path):
    prose = "![x][r] ![a [b] c](img/b.png) ![](img/p(1).png) ![](img/q.png?raw=true) ![](img/图.png) ![y][g]"
    prose += '\n<img width=3\n src="img/a tag.png">\n\n[r]: img/ref.png\n[g]: img/gone.png\n'
    lesson = "# %% [markdown]\n" + textwrap.indent(prose, "# ") + "# %%\n" + function("plus(v)", "return v + 1")
    names = {"ref.png", "b.png", "p(1).png", "q.png", "图.png", "a tag.png"}
    for name in names:
        write(tmp_path / "solution/img" / name, PICTURE)
    handout = handed_out(course(tmp_path, lesson, declared("plus")))
    assert {path.name for path in (handout / "assignment/img").iterdir()} == names
    said = buquan("verify", cwd=tmp_path, status=1).stdout
    assert "h.py:7: the lesson shows img/gone.png" in said and "Failures: 1." in said


def test_data_that_a_glob_matches_is_handed_out_and_no_other(tmp_path):
    for name in ("part1.csv", "part2.csv", "a.txt", "old/b.dat", "key.csv", "old/key.txt"):
        write(tmp_path / "data" / name, "7")
    lesson = """import glob
from pathlib import Path
HERE = Path("data")
found = [*Path("data").glob("part*.csv"), *glob.glob("../data/**.txt"), *HERE.rglob("*.dat")]
others = list(Path("out").glob("*.csv"))
chosen = lambda prefix: glob.glob(f"data/{prefix}*.csv")
"""
    data = handed_out(course(tmp_path, lesson + function("plus(v)", "return v + 1"), declared("plus"))) / "data"
    assert {path.name for path in data.rglob("*.*")} == {"part1.csv", "part2.csv", "a.txt", "b.dat"}


def test_a_leak_is_reported_where_most_of_it_stands(tmp_path):
    first, second = "v = abs(int(v))", "return sum(i * i for i in range(v)) / (v + 1)"
    lesson = f"# {first}\n" + function("plus(v)", f"{first}\n{second}") + f"# {second}\n"
    buquan("build", cwd=course(tmp_path, lesson, declared("plus")))
    line = (tmp_path / "assignment/h.py").read_text("utf-8").split("\n").index(f"# {second}") + 1
    assert f"is in assignment/h.py:{line}," in buquan("verify", cwd=tmp_path, status=1).stdout


def test_one_ordinary_statement_is_no_leak(tmp_path):
    given = "def size(table):\n    rows = table.shape[0]\n    return rows\n\n\n"
    answer = "rows = table.shape[0]\ntotal = 0\nfor i in range(rows):\n    total += table[i]\nreturn total / rows"
    course(tmp_path, given + function("mean(table)", answer), declared("mean", "{'table': rng.normal(size=4)}"))
    buquan("build", cwd=tmp_path)
    buquan("verify", cwd=tmp_path)
    edit(tmp_path / "solution/h.py", "def size", textwrap.indent(answer, "# ") + "\ndef size")
    buquan("build", cwd=tmp_path)
    assert "the answer to mean is in" in buquan("verify", cwd=tmp_path, status=1).stdout


def cell(kind, source, attachments=None, **nbgrader):
    more = {"attachments": attachments} if attachments else {}
    return {"cell_type": kind, "source": source, "metadata": {"nbgrader": nbgrader} if nbgrader else {}} | more


def test_a_notebook_keeps_its_pictures_its_data_and_its_question(tmp_path):
    pasted = [{"image.png": {"image/png": data}} for data in ("AAAA", "BBBB")]
    question = (
        "Why does adding help?\n\n=== BEGIN MARK SCHEME ===\nBecause of the carry digit.\n=== END MARK SCHEME ==="
    )
    cells = [
        cell("markdown", '![setup](img/set%20up.png) <img src="../logo.png" width=9>'),
        *(cell("markdown", "![image.png](attachment:image.png)", attachments) for attachments in pasted),
        cell("code", "N = int(open('data/n.csv').read())\ndisplay(N)"),
        cell("code", function("plus(v)", "return v + N")),
        cell("markdown", question, task=True, locked=True, grade_id="why"),
    ]
    course(tmp_path, json.dumps({"cells": cells}), declared("plus"), "homework.written('why', 'why', 5)")
    for name, content in {"solution/img/set up.png": PICTURE, "logo.png": PICTURE, "data/n.csv": "7"}.items():
        write(tmp_path / name, content)
    handout = handed_out(tmp_path)
    buquan("verify", cwd=tmp_path)
    assert (handout / "assignment/img/set up.png").read_bytes() == (handout / "logo.png").read_bytes() == PICTURE
    buquan("release", tmp_path / "ml", cwd=tmp_path)
    python("-m", "nbgrader", "generate_assignment", "h", cwd=tmp_path / "ml")
    released = tmp_path / "ml/release/h"
    assert (released / "img/set up.png").read_bytes() == (released / "logo.png").read_bytes() == PICTURE
    for path in (handout / "assignment/h.ipynb", released / "h.ipynb"):
        text = path.read_text("utf-8")
        assert [c["attachments"] for c in json.loads(text)["cells"] if c.get("attachments")] == pasted
        assert "Why does adding help?" in text and "carry digit" not in text


@pytest.mark.parametrize(
    ("lesson", "check", "message"),
    [
        (
            function("plus(v)", "return v"),
            "homework.written('cell-9385ab', 'why', 5)",
            "as its nbgrader ID or as a tag",
        ),
        ("### BEGIN SOLUTION\ndef plus(v):\n    return v\n### END SOLUTION\n", "", "Move them inside its body"),
        (function("plus(v)", "return open('t.csv').read()"), "", "Put the file in the course's data/ folder"),
    ],
    ids=["id", "markers", "file"],
)
def test_a_habit_from_nbgrader_gets_a_message_that_says_what_to_do(tmp_path, lesson, check, message):
    assert message in buquan("build", cwd=course(tmp_path, lesson, declared("plus"), check), status=2).stderr
