"""A notebook has one mark; and at the keyboard, a test cell follows the kernel."""

import copy
import csv
import json
import zipfile

import pytest
from jupyter_client.manager import start_new_kernel
from support import LINE, LOGISTIC, SIGMOID, STUB, answers, buquan, environment, grade, mark, python, write

FILE = f"{LOGISTIC}.ipynb"


def code(source):
    return {
        "cell_type": "code",
        "id": "added",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def index(cells, id):
    return next(n for n, cell in enumerate(cells) if cell["metadata"].get("nbgrader", {}).get("grade_id") == id)


def filled(course, name):
    book, left = json.loads((course / f"release/{name}/{name}.ipynb").read_text("utf-8")), answers(name)
    for cell in book["cells"]:
        cell["source"] = "".join(cell["source"])
        while STUB in cell["source"]:
            cell["source"] = cell["source"].replace(STUB, left.pop(0), 1)
    return book


def duplicated(cells):
    cells.insert(index(cells, "answer_bgd"), copy.deepcopy(cells[index(cells, "answer_bgd")]) | {"id": "twin"})


def retyped(cells):
    at = index(cells, "answer_bgd")
    cells[at : at + 2] = [code(cells[at]["source"])]


def as_markdown(cells):
    cell = cells[index(cells, "answer_sigmoid")]
    cell["cell_type"] = "markdown"
    del cell["outputs"], cell["execution_count"]


HABITS = {  # what the student did, and the mark
    "redefined": (lambda cells: cells.append(code("def loss(X, Y, w):\n    return 0")), 55),
    "words": (lambda cells: cells.append(code("I think that this is right")), 80),
    "moved": (lambda cells: cells.insert(3, code("%cd ..\nimport os; os.chdir('..')\ndisplay(1)\nexit()")), 100),
    "duplicated": (duplicated, 100),
    "retyped": (retyped, 100),
    "markdown": (as_markdown, 100),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    buquan("release", course := tmp_path_factory.mktemp("notebooks") / "ml", "--hw", LOGISTIC, "--feedback", "en")
    python("-m", "nbgrader", "generate_assignment", LOGISTIC, cwd=course)
    for student, (habit, _) in HABITS.items():
        habit((book := filled(course, LOGISTIC))["cells"])
        write(course / "submitted" / student / LOGISTIC / FILE, json.dumps(book))
    return course


def test_autograde_grade_and_mark_agree(course, tmp_path):
    for step in (["autograde", LOGISTIC], ["export"]):
        python("-m", "nbgrader", *step, cwd=course)
    with (course / "grades.csv").open() as file:
        exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    graded = grade(*(course / "submitted" / student / LOGISTIC / FILE for student in HABITS))["homeworks"]
    marked = mark(course / "submitted", tmp_path, "--hw", LOGISTIC)[0]
    expected = {student: score for student, (_, score) in HABITS.items()}
    assert exported == expected == {student: float(row["total"]) for student, row in marked.items()}
    assert [homework["score"] for homework in graded] == list(expected.values())


def test_validate_sees_the_cells_below_the_last_test(course, tmp_path):
    for student in ("redefined", "words", "moved"):
        write(tmp_path / f"{student}.ipynb", (course / "submitted" / student / LOGISTIC / FILE).read_bytes())
    said = python("-m", "nbgrader", "validate", "redefined.ipynb", cwd=tmp_path).stdout
    assert "FAILED ON 2 CELL" in said and 'the cell "def loss" (2/2)' in said
    said = python("-m", "nbgrader", "validate", "words.ipynb", "moved.ipynb", cwd=tmp_path).stdout
    assert "FAILED ON 1 CELL" in said and 'the cell "I think that' in said and said.count("Success") == 1


def test_the_package_holds_what_has_been_released_and_no_more(course, tmp_path):
    def held():
        (wheel,) = (tmp_path / "package").iterdir()
        with zipfile.ZipFile(wheel) as opened:
            names = {
                name.split("/")[2] for name in opened.namelist() if name.endswith("/checks.py") and "homeworks/" in name
            }
            return wheel, names, next(opened.read(name) for name in opened.namelist() if name.endswith("METADATA"))

    assert "--force" not in buquan("release", tmp_path, "--hw", LOGISTIC).stdout
    wheel, names, metadata = held()
    assert names == {LOGISTIC} and b"matplotlib" in metadata and b"tensorflow" not in metadata
    python("-m", "uv", "pip", "install", "--no-deps", "--target", site := tmp_path / "site", wheel)
    right = write(tmp_path / "home/a.ipynb", json.dumps(filled(course, LOGISTIC)))
    assert (
        "Success" in python("-m", "nbgrader", "validate", right, cwd=right.parent, env={"PYTHONPATH": str(site)}).stdout
    )

    (tmp_path / "release" / LOGISTIC).mkdir(parents=True)
    assert f"generate_assignment {LOGISTIC} --force" in buquan("release", tmp_path, "--hw", LOGISTIC, LINE).stdout
    assert held()[1] == {LOGISTIC, LINE}


@pytest.fixture
def run(tmp_path):
    """Runs a cell in a real kernel, and returns what it shows."""
    manager, client = start_new_kernel(cwd=tmp_path, env=environment())

    def run(source):
        shown = []

        def collect(message):
            content = message["content"]
            shown.extend([content.get("text", ""), *content.get("traceback", []), *content.get("data", {})])

        client.execute_interactive(source, output_hook=collect, timeout=120, allow_stdin=False)
        return "\n".join(shown)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_at_the_keyboard(course, run, tmp_path):
    cells = (book := filled(course, LOGISTIC))["cells"]
    sigmoid, test, boundary, train = (
        cells[index(cells, id)]["source"] for id in ("answer_sigmoid", "sigmoid", "decision_boundary", "train")
    )
    assert len(test.split("\n")) <= 2
    assert "Run the cells above" in run(test) and "Run the cells above" in run(train)
    for cell in cells:
        if cell["cell_type"] == "code" and not cell["source"].startswith("%%demo"):
            assert "✗" not in run(cell["source"])
    assert "15/15" in (shown := run(boundary)) and "image/png" not in shown
    assert "image/png" in run("plt.plot([1, 2]); plt.show()")

    run(sigmoid.replace(SIGMOID, "result = ONE / (1 + np.exp(-wx))"))
    run("ONE = 2")
    run("sigmoid(0)")
    assert 'the cell "def sigmoid", line' in run(test) and "25/25" in run(cells[index(cells, "bgd")]["source"])
    run("ONE = 1")
    assert "15/15" in run(test)

    run(sigmoid.replace(SIGMOID, "result = (1 +"))
    assert "The last run of the cell that defines sigmoid failed" in run(test)
    run(sigmoid)
    assert "15/15" in run(test)

    run("print（1)")
    run("loss = loss(np.ones((1, 1)), np.ones(1), np.ones((1, 1)))")
    assert "20/20" in (shown := run(train)) and "Note" not in shown
    assert "False" in run("print(callable(loss))")
    write(tmp_path / FILE, json.dumps(book | {"cells": [*cells, code("print（1)")]}))
    assert 'as last saved, the cell "print（1)", line 1 does not compile' in run(train)

    demo, by_expit = "%%demo\nfrom scipy.special import expit", sigmoid.replace(SIGMOID, "result = expit(wx)")
    write(tmp_path / FILE, json.dumps(book | {"cells": [code(demo), code(by_expit)]}))
    assert "15/15" in (shown := run(test)) and "which grading skips" in shown and "is called" not in shown
    (tmp_path / FILE).rename(tmp_path / f"{LOGISTIC}-Copy1.ipynb")
    assert f"is called {LOGISTIC}-Copy1.ipynb, but nbgrader grades only {FILE}" in run(test)

    run(sigmoid.replace(SIGMOID, STUB))
    assert "sigmoid" in (shown := run("%%demo\nmain(steps=2)")) and "autograder" not in shown

    run("%%time\ndef sigmoid(z):\n    while True: pass")
    assert "still running" in run(test)
