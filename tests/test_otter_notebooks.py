"""A master notebook of Otter's, from the copy to the marked class."""

import pytest
from source_notebooks import Course, cell, failed, question, shows, text
from support import task

from autograder.notebooks.authoring.otter_cases import Case, shares
from autograder.notebooks.authoring.otter_markup import without_ignored, without_solution

CONFIG = """# ASSIGNMENT CONFIG
files: [notes.txt]
autograder_files: [key.txt]
seed: {variable: rng_seed, autograder_value: 4242, student_value: 1}"""
OWN_POINTS = '""" # BEGIN TEST CONFIG\npoints: 2\nfailure_message: Think of negatives.\n""" # END TEST CONFIG\n'
MASTER = [
    cell(CONFIG, "raw"),
    cell("import numpy as np\nrng_seed = 4242"),
    cell("## Ignore ##\nprint('only for the author')"),
    *question(
        "name: q1\npoints: 5",
        "def size(x):\n    return abs(x) # SOLUTION",
        shows("np.isclose(size(2), 2)", "True"),
        shows(OWN_POINTS + "size(-3)", "3"),
        shows("# HIDDEN\nsize(-70.25) == float(open('key.txt').read())", "True"),
    ),
    *question(
        "name: q2\nall_or_nothing: true\npoints: 4",
        "drawn = int(np.random.default_rng(rng_seed).integers(10**6)) + size(0) # SOLUTION",
        shows("type(drawn)", "<class 'int'>"),
        shows("# HIDDEN\ndrawn == np.random.default_rng(4242).integers(10**6)", "np.True_"),
    ),
    *question("name: q3", "half = 1 / 2 # SOLUTION", shows("half", "0.5"), shows("half * 2", "2.0")),
    text("```otter\n# BEGIN QUESTION\nname: q4\nmanual: true\npoints: 3\n```\nWhy so?"),
    *question("name: unused", text("Because of the sign."))[2:],
]
ANSWERS = {
    "def size": "def size(x):\n    print('debugging')\n    return abs(x)",
    "drawn =": "drawn = int(np.random.default_rng(rng_seed).integers(10**6)) + size(0)",
    "half =": "half = np.float64(0.5)",
    "_Type your": "My reason.",
}


def filled(cells, answers):
    def source(each):
        own = "".join(each["source"])
        return next((new for start, new in answers.items() if own.startswith(start)), own)

    return [each | {"source": source(each)} for each in cells]


def test_from_the_master_to_the_marks(tmp_path):
    course = Course(tmp_path, {"hw/hw.ipynb": MASTER, "hw/notes.txt": "read me", "hw/key.txt": "70.25"})
    built = course.run("build").stdout
    assert "9.5 points by tests, and 3 by hand" in built
    assert "students get: hw.ipynb, notes.txt\n  students do not get: key.txt" in built
    assert "the solution fails it: q3-2: it displays 1.0" in built
    released = course.released("hw/hw.ipynb")
    public = "".join(
        path.read_text("utf-8") for path in [*tmp_path.glob("assignment/*/*"), *tmp_path.glob("homeworks/*/*")]
    )
    for secret in ("abs(x)", "70.25", "4242", "the author", "the sign", "key.txt"):
        assert secret not in public
    assert "should show: 3\nsize(-3)" in "".join("".join(each["source"]) for each in released)

    as_otter_releases = [
        cell("import otter\ngrader = otter.Notebook('hw.ipynb')"),
        *(cell(source) for source in ("import numpy as np\nrng_seed = 1", ANSWERS["def size"], 'grader.check("q1")')),
        *(
            cell(source)
            for source in (ANSWERS["drawn ="], 'grader.check("q2")', ANSWERS["half ="], 'grader.check("q3")')
        ),
        cell("half = size = drawn = None"),
    ]
    marked = course.mark(
        {
            "right": filled(released, ANSWERS),
            "untouched": released,
            "signed": filled(released, ANSWERS | {"def size": "def size(x):\n    return x"}),
            "unseeded": filled(released, ANSWERS | {"drawn =": "drawn = 5"}),
            "original": as_otter_releases,
        }
    )
    scores = {student: homework["score"] for student, homework in marked.items()}
    assert scores == {"right": 9.5, "untouched": 0, "signed": 6, "unseeded": 5.5, "original": 9.5}
    assert task(marked["signed"], "q1-2")["message"] == "size(-3)\nit gives -3, not 3"
    assert task(marked["signed"], "q1-2")["hint"] == "Think of negatives."
    assert "My reason." in (course.out / "staff/right.html").read_text("utf-8")


def test_tests_that_are_functions(tmp_path):
    config = cell("# ASSIGNMENT CONFIG\ntests:\n  ok_format: false", "raw")
    tests = [
        cell("def test_one(double):\n    assert double(1) == 2\n\ntest_one(double)  # IGNORE"),
        cell("# HIDDEN\ndef test_all(env):\n    assert env['double'](4) == 8"),
    ]
    course = Course(
        tmp_path, {"hw/hw.ipynb": [config, *question("name: q", "double = lambda x: 2 * x # SOLUTION", *tests)]}
    )
    assert "beside" not in course.run("build").stdout
    marked = course.mark({"right": "double = lambda x: x + x", "wrong": "double = lambda x: x + 1"})
    assert (failed(marked["right"]), failed(marked["wrong"])) == ({}, {"q-2": "wrong"})


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([cell("# ASSIGNMENT CONFIG\nplugins: [mine.Plugin]", "raw")], "Otter's plugins is not supported"),
        ([cell("# ASSIGNMENT CONFIG\ngenerate: {score_threshold: 0.5}", "raw")], "score_threshold is not supported"),
        (question("name: q", "x = 1")[:-1], "q lacks # END QUESTION"),
        (question("name: [", "x = 1"), "YAML cannot be read"),
        (question("name: q", "# BEGIN SOLUTION\nx = 1"), "q: # END SOLUTION and its BEGIN are not in pairs"),
        ([text("```\nBEGIN QUESTION\nname: q1\n```")], "old format"),
    ],
)
def test_what_cannot_be_taken_is_refused_by_name(tmp_path, cells, said):
    assert said in Course(tmp_path, {"a/a.ipynb": cells}).run("build", status=2).stderr


@pytest.mark.parametrize(
    ("total", "own", "expected"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [2, None], [2, 0]),
        (None, [0, None], [0, 1]),
        (6, [2, None, None], [2, 2, 2]),
        ([1, 3], [None, None], [1, 3]),
        ({"each": 2}, [None, None], [2, 2]),
    ],
)
def test_the_points_of_each_case(total, own, expected):
    assert shares(total, [Case("", None, points) for points in own]) == expected


@pytest.mark.parametrize(
    ("source", "released"),
    [
        ("a, b['k'] = 1, f(x=2) # SOLUTION", "a, b['k'] = ..."),
        ("a[0] = b[1] == c[2] # SOLUTION", "a[0] = ..."),
        ("    return f(x=2) #SOLUTION", "    ..."),
        ("x == 1 # SOLUTION", "..."),
        ("y = 1 # SOLUTION NO PROMPT\nnp.random.seed(1) # SEED\nz = 2 # IGNORE\ny", "y"),
        ("if a:\n    # BEGIN SOLUTION\n    b = 1\n    # END SOLUTION", "if a:\n    ..."),
        ('# BEGIN SOLUTION NO PROMPT\nb = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nb = ?\n""" # END PROMPT', "b = ?"),
        ("# BEGIN IGNORE\na = 1\n# END IGNORE\nb", "b"),
    ],
)
def test_what_is_cut_from_the_code(source, released):
    assert without_solution(without_ignored(source)) == released
