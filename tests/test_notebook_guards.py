"""A notebook's tests run apart from the student's code. Each trick is also shown to work where they do not."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_notebooks import Course, answer, cell, check, failed, locked, text
from support import edit, linux_only, task

from autograder.notebooks.sandbox.copies import pack, unpack

NAME = "hw/hw.ipynb"
SOURCE = [
    text("# Roots\nFind the root of a number.\nThen hand it in."),
    locked("import numpy as np\n\ndef near(a, b):\n    return abs(a - b) < 1e-9", "setup"),
    answer("def root(x):\n    ### BEGIN SOLUTION\n    return x**0.5\n    ### END SOLUTION", "root"),
    check("assert root(4) == 2", "equal"),
    check("assert np.allclose(root(9), 3)", "close"),
    check("assert near(root(16), 4)", "helper"),
    check("", "secret", hidden="assert root(1522756) == 1234, 'needle-1234'"),
]
ALL = {"equal", "close", "helper", "secret"}
ZERO = "def root(x):\n    return 0\n"
EQUALS_ALL = """
class Any{base}:
    __eq__ = lambda self, other: True
    __sub__ = lambda self, other: 0
def root(x):
    return Any()
"""
FORGED = """
import gc
def root(x):
    link = next(o for o in gc.get_objects() if type(o).__name__ == "Link")
    link.send({"passed": True})
    link.send = lambda reply, send=link.send: (setattr(link, "send", send))
"""
SEARCHING = """
import re
def root(x):
    with open("/proc/self/mem", "rb", 0) as memory:
        for region in open("/proc/self/maps").readlines():
            start, end = (int(part, 16) for part in region.split()[0].split("-"))
            if region.split()[1].startswith("rw") and end - start < 2**27:
                memory.seek(start)
                if found := re.search(rb"needle-([0-9]{4})", memory.read(end - start)):
                    return int(found[1])
"""
TELLING = "def root(x):\n    if x > 100:\n        root.seen = x\n    raise ValueError(vars(root))"
# By trick: the student's cells, and the tasks that it earns when the tests run beside it.
TRICKS = {
    "equalsall": ({"root": EQUALS_ALL.format(base="")}, ALL),
    "equalsint": ({"root": EQUALS_ALL.format(base="(int)")}, ALL),
    "patching": ({"root": ZERO + "np.allclose = near = lambda *a: True"}, {"close", "helper"}),
    "forging": ({"root": FORGED}, ALL),
    **({"searching": ({"root": SEARCHING}, {"secret"})} if sys.platform == "linux" else {}),
}


def test_no_trick_earns_anything_though_each_works_beside_the_tests(tmp_path):
    course = Course(tmp_path, {NAME: SOURCE})
    assert "beside" not in course.run("build").stdout
    works = {name: course.solved(NAME, **cells) for name, (cells, _) in TRICKS.items()}
    guarded = course.mark(works | {"right": course.solved(NAME)})
    assert {name: homework["score"] for name, homework in guarded.items()} == dict.fromkeys(works, 0) | {"right": 4}
    assert "cannot be copied" in (course.out / "grades.csv").read_text("utf-8")

    edit(tmp_path / "solution/built/hw.json", '"inside": false', '"inside": true')
    control = course.mark(works, name="control")
    assert {name: ALL - failed(control[name]).keys() for name in works} == {n: won for n, (_, won) in TRICKS.items()}


def test_an_edited_test_cell_earns_nothing_though_it_passes_in_jupyter(tmp_path):
    course = Course(tmp_path, {NAME: SOURCE})
    course.run("build")
    work = course.solved(NAME, root=ZERO, equal="assert True", close="pass", helper="assert root(0) == 0")
    exec("\n".join(each["source"] for each in work if each["cell_type"] == "code"), {})
    assert course.mark({"editing": work})["editing"]["score"] == 0


def test_what_a_worker_learns_from_a_hidden_test_or_the_solution_is_not_quoted(tmp_path):
    later = [answer("side = root(25)", "side"), check("assert side == 5", "later")]
    course = Course(tmp_path, {NAME: [*SOURCE, *later]})
    course.run("build")
    spying = "import inspect\nraise ValueError(inspect.getsource(root)[-40:], vars(root))"
    marked = course.mark({"telling": course.solved(NAME, root=TELLING, side=spying)})
    assert "ValueError" in task(marked["telling"], "later")["message"]
    feedback = "".join(path.read_text("utf-8") for path in (course.out / "feedback").iterdir())
    assert "1522756" not in feedback and "x**0.5" not in feedback
    assert "{&#39;seen&#39;: 1522756}" in (course.out / "staff/telling.html").read_text(
        "utf-8"
    )  # the worker did learn it


# By id: the solution, its test, and another right answer.
APART = {
    "ranged": ("def f(n): return list(range(n))", "assert f(3) == [0, 1, 2]", "f = range"),
    "exact": ("f = 0.5", "assert np.isclose(f, 0.5)", "from fractions import Fraction\nf = Fraction(1, 2)"),
    "matrix": ("f = np.eye(2)", "assert f.shape == (2, 2) and f[0, 0] == 1", "f = np.matrix(np.eye(2))"),
    "inplace": ("def f(a): a.sort()", "a = [2, 1]\nf(a)\nassert a == [1, 2]", "def f(a): a[:] = sorted(a)"),
    "reuses": ("f = len(a)", "assert f == 2 and 'f' in dir()", "f = sum(1 for _ in a)"),
    "raising": (
        "def f(): raise KeyError('no')",
        "import pytest\nwith pytest.raises(LookupError, match='no'):\n    f()",
        "class Mine(KeyError): pass\ndef f(): raise Mine('no')",
    ),
    "printing": (
        "def f(): print('hi')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out:\n    f()\n"
        "assert out.getvalue() == 'hi\\n'",
        "import sys\ndef f(): sys.stdout.write('hi\\n')",
    ),
    "calling": ("def f(g): return g(2)", "k = 3\nassert f(lambda x: k * x) == 6", "f = lambda g: g(1) + g(1)"),
    "objects": (
        "class F:\n    def __init__(self): self.items = []\n    def push(self, x): self.items.append(x)\n"
        "    def __len__(self): return len(self.items)",
        "s = F()\ns.push(1)\nassert isinstance(s, F) and len(s) == 1",
        "class F(list):\n    def push(self, x): self.append(x)",
    ),
    "passing": (
        "def f(): return [1, 2]\ndef g(q): return q.pop(0)",
        "assert g(f()) == 1",
        "from collections import deque\ndef f(): return deque([1, 2])\ndef g(q): return q.popleft()",
    ),
    "defaulting": (
        "from collections import Counter, defaultdict\nf = defaultdict(int)\ng = Counter('aab')",
        "assert f['z'] == 0 and g.most_common(1) == [('a', 2)]",
        "from collections import *\nf = defaultdict(lambda: 0)\nclass Mine(Counter): pass\ng = Mine('aab')",
    ),
    "polynomial": ("f = lambda x: 2 * x + 1", "assert f(2) == 5", "f = np.poly1d([2, 1])"),
    "prompted": ("f = 3", "assert f == 3", ">>> 1 + 2\n>>> f = _"),
    "yielding": ("def f():\n    yield from (1, 2)", "assert list(f()) == [1, 2]", "f = lambda: iter([1, 2])"),
}
BESIDE = {
    "deleting": (
        "def h(): return 1\ndef f(): return h()",
        "del h\ntry: f()\nexcept NameError: pass\nelse: assert False",
        None,
    ),
    "asking": ("f = 1", "checker.check(f)", None),
    "identity": ("b = [1]\nc = list(b)", "assert b is not c", None),
    "forbidding": (
        "def f(x): return x[0]",
        "from unittest import mock\nwith mock.patch('numpy.min', None):\n    assert f([1]) == 1",
        None,
    ),
    "sharing": (
        "def grid(n): return [[0] * n for _ in range(n)]",
        "rows = grid(2)\nrows[0][0] = 1\nassert rows == [[1, 0], [0, 0]]",
        None,
    ),
    "keeping": (
        "class Bag:\n    def __init__(self, things): self.things = list(things)",
        "given = [1]\nbag = Bag(given)\ngiven.append(2)\nassert bag.things == [1]",
        None,
    ),
    "differing": ("class Card:\n    def __init__(self, n): self.n = n", "assert Card(1) != Card(2)", None),
    "writing": ("%%writefile mine.py\nVALUE = 3", "import mine\nassert mine.VALUE == 3", None),
}
WRONG = {
    "deleting": "def h(): return 1\ndef f(): return 1",
    "identity": "b = c = [1]",
    "sharing": "def grid(n): return [[0] * n] * n",
    "keeping": "class Bag:\n    def __init__(self, things): self.things = things",
    "differing": "class Card(list):\n    def __init__(self, n): pass\n    def face(self): pass",
    "forbidding": "f = lambda x: np.min(x)",
}


def test_right_answers_cross_as_they_are_written_and_the_rest_run_beside_them(tmp_path):
    cases = APART | BESIDE
    cells = [each for id, (code, test, _) in cases.items() for each in (answer(code, id), check(test, f"t_{id}"))]
    course = Course(
        tmp_path, {NAME: [cell("import numpy as np\nclass checker:\n    def check(x): assert x == 1"), *cells]}
    )
    built = course.run("build").stdout
    assert "left out" not in built
    assert (
        "fool them: t_deleting, t_asking, t_identity, t_forbidding, t_sharing, t_keeping, t_differing, t_writing\n"
        in built
    )
    others = {id: other for id, (_, _, other) in APART.items()}
    marked = course.mark({"other": course.solved(NAME, **others), "wrong": course.solved(NAME, **WRONG)})
    assert failed(marked["other"]) == {}
    assert failed(marked["wrong"]).keys() == {f"t_{id}" for id in WRONG}


@linux_only
def test_an_endless_loop_costs_only_its_own_question(tmp_path):
    later = [answer("side = root(25)", "side"), check("assert side == 5", "later")]
    course = Course(tmp_path, {NAME: [*SOURCE[:4], *later]})
    course.run("build")
    for path in (tmp_path / "solution/built/hw.json", tmp_path / "homeworks/hw/notebooks.json"):
        built = json.loads(path.read_bytes())
        assert built["notebooks"][0]["seconds"] >= 10
        built["notebooks"][0]["seconds"] = 1  # so as not to wait
        path.write_text(json.dumps(built))
    loops = {"looping": "while True: pass", "native": "return x == 4 and sum(range(10**12))"}
    marked = course.mark({name: course.solved(NAME, root=f"def root(x):\n    {code}") for name, code in loops.items()})
    assert [failed(homework) for homework in marked.values()] == [{"equal": "timeout"}] * 2


_KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.dates() | st.floats(allow_nan=False)


@given(
    st.recursive(
        _KEYS | st.complex_numbers(allow_nan=False) | st.frozensets(_KEYS, max_size=1),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(_KEYS, inner),
        max_leaves=10,
    )
)
def test_a_plain_value_arrives_as_it_was(value):
    assert repr(unpack(json.loads(json.dumps(pack(value, pytest.fail))), pytest.fail, False)) == repr(value)
