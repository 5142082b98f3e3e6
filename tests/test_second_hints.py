"""Hints on the example course, whose answers are longer and full of axes, indices and dicts."""

import pytest
from support import COURSE, edited, grade_each, python, task, write

DISTANCES = "D = np.sqrt((gaps**2).sum(axis=2))"
WINDOW = "image[i : i + h, j : j + w]"
CONVOLUTION = """keras.Input((8, 8, 1)),
            layers.Conv2D(16, 3, activation="relu"),
            layers.MaxPooling2D(2),
            layers.Flatten(),"""
SLIPS = {  # the homework, its task, the pieces of the hint, and the edits
    "two features": (
        "k_means", "distances", ["right when the number of features (columns) in `X` is 2", "is 1, 3, 4 or 5"],
        (DISTANCES, "D = np.hypot(gaps[:, :, 0], gaps[:, :, 1])"),
    ),
    "a size that is no cause": (
        "k_means", "distances", ["only when the number of features (columns) in `X` equals"],
        (DISTANCES, "D = np.zeros_like(X)\n        D[:] = np.linalg.norm(gaps, axis=-1).reshape(X.shape)"),
    ),
    "no self, and an axis": (
        "k_means", "distances", ["inside `self`", "wrong axis"],
        ("- self.centres[None", "- centres[None"), ("2).sum(axis=2))", "2).sum(axis=1))"),
    ),
    "a function, though a sign would mend it": (
        "k_means", "assign", ["place of the least value", "wrong axis"], ("argmin(axis=1)", "argmax(axis=0)"),
    ),
    "a slip, and a recorded one behind it": (
        "k_means", "new_centres", ["names no axis", "empty cluster"],
        ("members.mean(axis=0)", "members.mean()"), ("len(members) > 0", "True"),
    ),
    "a key": (
        "neural_network", "forward", ["`params['b1']` stands where `params['b2']` belongs"],
        ('+ params["b2"]', '+ params["b1"]'),
    ),
    "the same slip twice": (
        "neural_network", "backward", ["`dZ2.sum()` names no axis", "The same goes for `dZ1.sum()`"],
        ("dZ2.sum(axis=0)", "dZ2.sum()"), ("dZ1.sum(axis=0)", "dZ1.sum()"),
    ),
    "lengths for ends": ("digits_cnn", "convolve", ["`i:h` has a length after its colon"], (WINDOW, "image[i:h, j:w]")),
    "Keras's shapes": ("digits_cnn", "model", ["8×8"], (CONVOLUTION, "keras.Input((64,)),")),
    "a list, which a root would make an array": (
        "k_means", "assign", ["turning it into an array"],
        ("labels = self.distances(X).argmin", "D = [row for row in self.distances(X)]\n        labels = D.argmin"),
    ),
    "rows that are one list": (
        "k_means", "distances", ["repeats one and the same list"],
        (DISTANCES, "D = [[0] * self.k] * len(X)\n        for i, j in np.ndindex(len(X), self.k):\n"
                    "            D[i][j] = np.linalg.norm(gaps[i, j])"),
    ),
    "a probe": ("digits_cnn", "model", ["not probabilities"], (', activation="softmax"', "")),
    "rows": ("neural_network", "softmax", ["each column that adds up"], ("sum(axis=1, k", "sum(axis=0, k")),
    "a long answer": ("neural_network", "backward", ["m once too often"], ("dZ1.sum(", "dZ1.mean(")),
}  # fmt: skip


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {label: edited(name, *edits) for label, (name, _, _, *edits) in SLIPS.items()}
    homeworks = grade_each(tmp_path_factory.mktemp("second"), files, kit=COURSE)
    return {label: task(homework, SLIPS[label][1]) for label, homework in homeworks.items()}


@pytest.mark.parametrize("label", SLIPS)
def test_the_cause_is_named(graded, label):
    assert [words for words in SLIPS[label][2] if words not in graded[label]["hint"]] == []


def test_no_checklist_follows_an_exact_cause(graded):
    assert graded["lengths for ends"]["hint"].endswith("every visible case comes out right.")
    assert "index" not in graded["two features"]["hint"].lower()


def test_a_message_shows_what_the_hint_is_about(graded):
    assert "(None, 64)" in (message := graded["Keras's shapes"]["message"]) and "(2, 8, 8, 1)" in message
    assert graded["rows"]["message"].count("] [") == 2
    assert "print(" not in graded["a probe"]["message"]


def test_a_long_answer_is_quoted_whole_with_its_indentation(tmp_path, graded):
    name, text = edited("neural_network", ("dZ1.sum(", "dZ1.mean("))
    assert text.split("\n")[graded["a long answer"]["line"] - 1].strip().startswith("dZ2 =")
    name, text = edited("k_means", ("members.mean(", "members.sum("))
    said = python(COURSE / "grade.py", write(tmp_path / name, text)).stdout
    assert "  for j in range(self.k):" in said and "          centres[j] = members.sum(axis=0)" in said
    assert "def new_centres" not in said
