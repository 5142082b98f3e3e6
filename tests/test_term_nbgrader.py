"""A term's marks in nbgrader's gradebook, and in Formgrader."""

import contextlib
import csv
import json
import re
import shutil
import socket
import subprocess
import urllib.request
from datetime import datetime, timedelta

from support import (
    LOGISTIC,
    STUB,
    answers,
    buquan,
    mark,
    posix_only,
    python,
    read_grades,
    sigmoid_as,
    start,
    wait_for,
    write,
)
from terms import type_in, words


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


@posix_only
def test_the_guides_commands_with_grades_typed_in_formgrader(small_course, tmp_path, page):
    from nbgrader.api import Gradebook

    home = shutil.copytree(small_course, tmp_path / "home")
    course, desk, marks = home / "course", tmp_path / "desk", home / "marks"
    desk.mkdir()
    (tmp_path / "exchange").mkdir()
    exchange = [f"--Exchange.root={tmp_path / 'exchange'}", f"--Exchange.cache={tmp_path / 'cache'}", "--course=course"]

    def nbgrader(*arguments, cwd=course):
        python("-m", "nbgrader", *arguments, cwd=cwd)

    def hand_in(answer, *edits):
        text = (course / "source/most/most.ipynb").read_text("utf-8").replace("The model answer.", answer)
        write(desk / "most/most.ipynb", text.replace(*edits) if edits else text)
        nbgrader("submit", "most", *exchange, cwd=desk)
        nbgrader("collect", "most", "--update", *exchange)

    def marked(*options):
        """The student's row, after checking that nbgrader's export and the feedback agree with it."""
        buquan("mark", *options, "--out", "marks", "--hw", "most", "--nbgrader", "course", "--unconfined", cwd=home)
        (row,) = read_grades(marks / "grades.csv").values()
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course") as book:
            (submission,) = book.assignment_submissions("most")
            exported = submission.score - submission.late_submission_penalty
            assert submission.needs_manual_grade == (row["most"] == "")
        assert exported == json.loads((marks / f"feedback/{row['student']}.json").read_text())["score"]
        return row

    buquan("release", "course", "--hw", "most", cwd=home)
    nbgrader("generate_assignment", "most")
    nbgrader("release_assignment", "most", *exchange)
    hand_in("First thoughts.", "argmin", "argmax")
    student = marked("course", "--due", "2020-01-01", "--late-penalty", "50")["student"]
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course") as book:
        book.find_submission("most", student).extension = timedelta(days=36500)
        book.db.commit()
        address = f"formgrader/submissions/{book.find_submission_notebook('most', 'most', student).id}/"

    with formgrader(course) as root:
        page.route(lambda url: not url.startswith(root), lambda route: route.abort())
        page.set_extra_http_headers({"Authorization": "token test"})
        page.goto(f"{root}/{address}")
        page.locator("textarea.comment[placeholder]").first.wait_for()
        page.locator("#nearest[placeholder]").wait_for()
        assert "argmax" in page.inner_text("body") and "First thoughts." in page.inner_text("body")
        for box, text in (("#nearest", "25"), ("#why", "0"), ("textarea.comment", "See me")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(box).first.fill(text)
                page.locator(box).first.blur()
    assert marked()["most"] == "85" and "See me" in words(marks / f"feedback/{student}.html")
    nbgrader("generate_feedback", "most")
    nbgrader("release_feedback", "most", *exchange)

    hand_in("Second thoughts.")
    row = marked("course")
    assert row["most"] == "" and "the rest has 100/100" in row["note"]
    assert "has gone" not in row["note"] and "secret" not in row["note"]


@contextlib.contextmanager
def formgrader(course):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--ip=127.0.0.1", f"--port={port}", "--no-browser", "--allow-root", "--IdentityProvider.token=test"]
    server = start("-m", "jupyter_server", *options, cwd=course, stderr=subprocess.DEVNULL)

    def is_up():
        with contextlib.suppress(OSError):
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/api").status == 200

    try:
        wait_for(is_up)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()
