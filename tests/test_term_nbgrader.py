"""A term's marks in nbgrader's gradebook, and in Formgrader."""

import csv
import re
from datetime import datetime

from support import LOGISTIC, STUB, answers, buquan, mark, python, sigmoid_as, write
from terms import type_in


def test_formgrader_lists_what_mark_wrote_with_the_adjusted_marks(tmp_path):
    from nbgrader.apps.api import NbGraderAPI

    from autograder.authoring.nbgrader_course import directories

    course, out, only = tmp_path / "ml", tmp_path / "out", ["--hw", LOGISTIC]
    buquan("release", course, *only)
    python("-m", "nbgrader", "generate_assignment", LOGISTIC, cwd=course)
    left = iter(answers(LOGISTIC))
    released = (course / "release" / LOGISTIC / f"{LOGISTIC}.ipynb").read_text("utf-8")
    stub = re.escape(STUB.replace('"', '\\"'))
    right = re.sub(stub, lambda _: "; ".join(map(str.strip, next(left).split("\n"))), released)
    wrong = sigmoid_as("result = wx")
    work = {"ada": (right, 1), "bob": (right, 3), "cy": (wrong, 1), "di": (wrong, 3), "ed": (wrong, 1)}
    for student, (text, day) in work.items():
        folder = course / "submitted" / student / LOGISTIC
        write(folder / f"{LOGISTIC}.{'ipynb' if text is right else 'py'}", text)
        write(folder / "timestamp.txt", f"2027-03-0{day} 10:00:00.123456 UTC")
    mark(course, out, *only, "--nbgrader", course, "--due", "2027-03-02", "--late-penalty", "10")
    assert "Identical" not in (out / "class.html").read_text("utf-8")
    type_in(
        out,
        {"student": "cy", "homework": LOGISTIC, "task": "sigmoid", "score": 7.5},
        {"student": "di", "homework": LOGISTIC, "score": 80},
        {"student": "ed", "homework": LOGISTIC, "score": "remove"},
    )
    buquan("mark", "--out", out, "--nbgrader", course)
    python("-m", "nbgrader", "export", cwd=course)
    with (course / "grades.csv").open() as file:
        scores = {row["student_id"]: round(float(row["score"]), 6) for row in csv.DictReader(file)}
    assert scores == {"ada": 100, "bob": 90, "cy": 72.5, "di": 80, "ed": 0}

    folders = directories(course)
    api = NbGraderAPI(folders, config=folders.config)
    listed = {entry["student"]: entry for entry in api.get_submissions(LOGISTIC) if entry["autograded"]}
    assert datetime.fromisoformat(listed["bob"]["timestamp"]) == datetime(2027, 3, 3, 10, 0, 0, 123456)
    opened = {entry["student"] for entry in api.get_notebook_submissions(LOGISTIC, LOGISTIC)}
    assert opened == listed.keys() == {"ada", "bob", "cy", "di"}
