"""Each rule for a hint, where it lives: an example on which it fires, and a near one on which it must not."""

import ast

import numpy as np
import pandas as pd
import pytest

from autograder import Text, language
from autograder.declaring.homework import Task, Trial
from autograder.declaring.references import Reference
from autograder.explaining import crashes, findings, names, paste, slips, syntax
from autograder.explaining.repairs import applied, changes
from autograder.explaining.scope import Scope
from autograder.homeworks import tape_findings
from autograder.homeworks.logistic_regression import findings as logistic
from autograder.reading.program import Program
from autograder.reading.skeleton import Skeleton
from autograder.reading.source import Source
from autograder.running.compare import fault
from autograder.running.messages import Raised
from autograder.running.tensors import OTHER_ARGUMENTS
from autograder.running.values import AnyOf, digest, encode

TASK = Task("f", Text.of("f"), 1, 1, function="f")
HEAD = "import numpy as np\ndef squash(z):\n    return z\n"
LESSON = Skeleton(HEAD + "def f(X, w):\n    raise NotImplementedError\n    print(drawn)\n")
SCALAR = "TypeError: only 0-dimensional arrays can be converted to Python scalars"


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setattr(language, "current", "en")


def scope_of(body, above="", arguments=None):
    text = f"{HEAD}{above}\ndef f(X, w):\n    " + body.replace("\n", "\n    ")
    return Scope.of(Program(Source("a.py", text)), LESSON, "f", arguments)


# fmt: off
CRASHES = [  # in the rules' order: the error and line on which it fires, and those on which it must not
    ("WrongArguments: f(a)", "", "TypeError: WrongArguments", ""),
    (f"ValueError: {OTHER_ARGUMENTS}", "", "ValueError: other arguments", ""),
    ("NameError: name 'T' is not defined", "X^T @ e", "NameError: name 'T' is not defined", "X ** T"),
    ("NameError: name 'mat' is not defined", "mat(X)", "NameError: name 'mat' is not defined", "mat @ w"),
    (SCALAR, "math.exp(z)", SCALAR, "float(tf.math.exp(z))"),
    (SCALAR, "exp(z)", SCALAR, "float(np.exp(z))"),
    (SCALAR, "float(g)", SCALAR, "a[0] = g"),
    ("ValueError: The requested array has an inhomogeneous shape", "", "ValueError: bad shape", ""),
    ("ValueError: setting an array element with a sequence.", "", "TypeError: must be real number, not str", ""),
    ("TypeError: ufunc 'bitwise_xor' not supported", "e ^ 2", "TypeError: ufunc 'bitwise_xor' not supported", "f(e)"),
    ("RuntimeError: A non-persistent GradientTape can only be used once", "", "RuntimeError: GradientTape", ""),
    ("TypeError: Argument `target` should be a list", "", "TypeError: Argument `axis` should be a list", ""),
    ("AttributeError: module 'tensorflow' has no attribute 'Session'", "",
     "AttributeError: module 'requests' has no attribute 'Session'", ""),
    ("NotImplementedError: Cannot convert a symbolic tf.Tensor", "", "TypeError: Cannot convert an EagerTensor", ""),
    ("NotImplementedError: 1 / x", "raise NotImplementedError(1 / x)", "NotImplementedError: ", "model(x)"),
    ("TypeError: bad operand type for unary -: 'list'", "-[a + b]",
     "TypeError: operand type(s) for -: 'list'", "a[0] - b"),
    ("TypeError: 'numpy.ufunc' object is not subscriptable", "np.log[p]",
     "TypeError: 'float' object is not subscriptable", "a[0]"),
    ("TypeError: 'float' object is not subscriptable", "", "TypeError: 'NoneType' object is not subscriptable", ""),
    ("TypeError: 'type' object does not support the context manager protocol", "",
     "TypeError: 'str' object does not support the context manager protocol", ""),
    ("RuntimeError: mat1 and mat2 shapes cannot be multiplied", "", "LinAlgError: the array must be square", ""),
    ("ValueError: could not broadcast input array", "", "ValueError: could not be broadcast together", ""),
    ("ValueError: operands could not be broadcast together", "", "ValueError: shapes (2,) (3,) not aligned", ""),
    ("InvalidArgumentError: was expected to be a float tensor", "", "RuntimeError: must have the same dtype", ""),
    ("UnboundLocalError: local variable 'loss'", "loss = loss(x)",
     "UnboundLocalError: variable 'sum'", "sum + a.sum()"),
    ("UnboundLocalError: local variable 'total'", "total += 1", "NameError: name 'total' is not defined", "total"),
    ("AttributeError: module 'numpy' has no attribute 'ln'", "", "NameError: name 'lnp' is not defined", ""),
    ("NameError: name 'mean' is not defined", "mean(x)", "NameError: name 'mean' is not defined", "x - mean"),
    ("NameError: name 'e' is not defined", "e ** -z", "NameError: name 'e' is not defined", "X.T @ e"),
    ("NameError: name 'numpy' is not defined", "", "NameError: name 'npy' is not defined", ""),
    ("NameError: name 'result' is not defined", "return result", "NameError: name 'a' is not defined", "return a + 1"),
    ("NameError: name 'a' is not defined", "", "KeyError: name 'a'", ""),
    ("ModuleNotFoundError: No module named 'nunpy'", "", "ImportError: cannot import name 'a'", ""),
    ("TypeError: 'NoneType' object is not iterable", "", "KeyError: None", ""),
    ("TypeError: unsupported operand type(s) for -: 'function' and 'int'", "",
     "TypeError: unsupported operand type(s) for -: 'str' and 'int'", ""),
    ("TypeError: 'float' object is not callable", "(a / m)(b)", "TypeError: 'float' object is not callable", "f(a)(b)"),
    ("TypeError: 'tuple' object is not callable", "X.shape()", "TypeError: 'int' object is not iterable", ""),
    ("AttributeError: 'EagerTensor' object has no attribute 'T'", "",
     "AttributeError: 'Tensor' object has no attribute 'dot'", ""),
    ("AttributeError: module 'tensorflow' has no attribute 'mean'", "",
     "AttributeError: 'list' object has no attribute 'mean'", ""),
    ("AttributeError: 'str' object has no attribute 'append'", "", "AttributeError: can't set attribute", ""),
    ("TypeError: f() missing 1 required positional argument", "", "ValueError: missing values", ""),
    ("ValueError: The truth value of an array is ambiguous", "", "ValueError: The value is ambiguous", ""),
    ("AxisError: axis 1 is out of bounds", "", "IndexError: index 3 is out of bounds for axis 0", ""),
    ("IndexError: too many indices for array", "", "ValueError: too many values to unpack", ""),
    ("IndexError: list index out of range", "", "IndexError: only integers are valid indices", ""),
    ("KeyError: 'a'", "", "ValueError: not a KeyError", ""),
    ("ValueError: too many values to unpack", "", "TypeError: cannot unpack non-iterable NoneType object", ""),
    ("ValueError: x and y must have same first dimension", "", "ValueError: x must have one dimension", ""),
    ("ValueError: cannot reshape array", "", "AttributeError: 'list' object has no attribute 'reshape'", ""),
    ("ZeroDivisionError: division by zero", "", "OverflowError: math range error", ""),
    ("RecursionError: maximum depth", "", "RuntimeError: maximum depth", ""),
    ("EOFError: EOF when reading a line", "", "EOFError: Ran out of input", ""),
    ("SystemExit: 0", "", "SystemError: 0", ""),
    ("MemoryError: ", "", "ValueError: array is too big", ""),
    ("FileNotFoundError: a.csv", "", "ValueError: a.csv", ""),
]
# fmt: on


@pytest.mark.parametrize(("rule", "example"), list(zip(crashes._RULES, CRASHES, strict=True)))
def test_a_crash_rule_fires_only_where_it_is_true(rule, example):
    def fires(said, line):
        found = crashes.explain(Raised(*said.split(": ", 1), []), line)
        return bool(found) and all(part in found.hint.en for part in rule.en.replace("{1}", "{0}").split("{0}"))

    assert fires(*example[:2])
    assert not fires(*example[2:])


@pytest.mark.parametrize(
    ("id", "fires", "must_not"),
    [
        ("merge_conflict", "a = 1\n    b = (\n<<<<<<< HEAD\n)", "a = b <<< 7"),
        ("raise_kept", "raise a = 1", "raised = = 1"),
        ("not_a_comment", "这是答案，很简单", "误差 = f（x）"),
        ("backslash_in_string", r'a = "C:\Users"', r'a = "C:/Users" 1'),
        ("indentation", "a = 1\n      b = 2", "a = (1"),
        ("mixed_indentation", "a = 1\n    b = 1\n\tc = 2", "a = 1\n      b = 2"),
        ("unbalanced_brackets", "a = (1", "a = (1 +)"),
        ("unclosed_quote", "a = 'b", "a = 'b' +"),
        ("missing_colon", "for a in b\n        pass", "a = 2 +"),
        ("equals_in_condition", "if a = 1:\n        pass", "a + b = 0"),
        ("formula_copied", "w0 + w1 * x = 0", "for a + 1 in b: pass"),
        ("formula_copied", "a = 2x", "a = 2e5 +"),
        ("formula_copied", "a = (1 - y) ln(p)", "a = b if c"),
        ("formula_copied", "a = X · w", "a = X × w"),
        ("formula_copied", "a = √b", "a = −b"),
        ("invalid_character", "a = f（b）", "a = '（' +"),
    ],
)
def test_a_syntax_rule_fires_only_where_it_is_true(id, fires, must_not):
    def found(line):
        program = Program(Source("a.py", f"def f():\n    {line}\n    return a\n"))
        return syntax.explain(next(s for s in program.statements if s.error))[2].id

    assert found(fires) == id
    assert found(must_not) != id


@pytest.mark.parametrize(
    ("words", "fires", "must_not"),
    [
        ("what your answer has to work out", "drawn", "draw"),
        ("does not multiply", "X·w", "X_w"),
        ("formula's symbol", "α", "误差"),
        ("tells capitals", "W", "V"),
        ("X times w", "Xw", "Xv"),
        ("transpose", "XT", "YT"),
        ("subscript", "w_i", "v_i"),
        ("in squash exists only there", "z", "q"),
        ("similar name is squash", "sqash", "total"),
    ],
)
def test_an_undefined_name_is_traced(words, fires, must_not):
    def hint(name):
        scope = scope_of(f"return X @ w + {name}")
        return names.undefined(scope, name, scope.own_lines[0]).hint.en.replace("`", "")

    assert words in hint(fires)
    assert words not in hint(must_not)


@pytest.mark.parametrize(
    ("body", "above", "cause", "remark"),
    [
        ("return X @ W", "W = np.ones(3)", True, "parameter_ignored"),
        ("w = w.ravel()\nreturn X @ W", "", True, "parameter_ignored"),  # in a kernel, no statement shows W
        ("return np.exp(squash(X))", "", False, "parameter_ignored"),
        ("return X * pi", "from math import *", False, "parameter_ignored"),
        ("return X @ w + B", "B = np.ones(3)", False, "reads_global"),
        ("return X @ w + EPS", "EPS = 1e-9", False, None),
        ("return [v * (lambda k: k)(w) for v in X]", "", False, None),
    ],
)
def test_a_global_in_place_of_a_parameter(body, above, cause, remark):
    scope = scope_of(body, above)
    assert bool(names.global_for_parameter(scope)) == cause
    assert getattr(names.remark(scope), "id", None) == remark


LOOP = "for v in X:\n    w = w + v\n"
REPAIRS = {  # what the student wrote, and one of the things that it is turned into
    "OUTSIDE": ("return X @ W", "return X @ w"),
    "FIXED": ("return X / 50", "return X / len(X)"),
    "NAME": ("return X @ X", "return X @ w"),
    "TARGET": ("v = X\nreturn w", "w = X\nreturn w"),
    "PACKED": ("return (X, w)", "return w"),
    "LIST": ("return 2 * [X + w]", "return 2 * (X + w)"),
    "SIGN": ("return X + w", "return X - w"),
    "ORDER": ("return w @ X", "return X @ w"),
    "NESTING": ("return np.exp(np.mean(X))", "return np.mean(np.exp(X))"),
    "FUNCTION": ("return X.sum()", "return X.mean()"),
    "AXIS": ("return X.sum(axis=0)", "return X.sum(axis=1)"),
    "EXTRA": ("return X + 0.1 * w", "return X"),
    "STEP": ("return float(X)", "return X"),
    "OUTERMOST": ("return X.T", "return X"),
    "BRACKETS": ("return 1 / 1 + X", "return 1 / (1 + X)"),
    "ONE_TERM": ("return X / 3 + w", "return (X + w) / 3"),
    "OPERATOR": ("return X > w", "return X >= w"),
    "ELEMENTWISE": ("return w * X", "return X @ w"),
    "PRODUCT": ("return w(X)", "return w * X"),
    "NUMBER": ("return X ** 3", "return X ** 2"),
    "OVERWRITES": ("w = X\nreturn w", "w += X\nreturn w"),
    "ACCUMULATES": ("w += X\nreturn w", "w = X\nreturn w"),
    "IN_PLACE": ("w -= X\nreturn w", "w = w - X\nreturn w"),
    "ARGUMENT": ("return np.zeros(3, dtype=int)", "return np.zeros(3)"),
    "CONDITION": ("if X:\n    return w", "if True:\n    return w"),
    "HELD": ("return X + b", "return X + w['b']"),
    "START": ("v = 0\nreturn v", "v = 0 + float('inf')\nreturn v"),
    "EMPTINESS": ("if X.any():\n    return w", "if len(X) > 0:\n    return w"),
    "SLICE_LENGTH": ("return X[2 * i : w - 1]", "return X[2 * i : 2 * i + w]"),
    "LOOKUP": ("return X[w]", "return w"),
    "OTHER_STEP": ("return 1 / (1 + np.exp(X))", "return np.maximum(X, 0)"),
    "DIVISOR": ("return w.sum() / 3", "return w.sum() / len(w)"),
    "LEAVES_LOOP": (LOOP + "    break", LOOP + "    continue"),
    "SHARED_ROWS": ("return [[0]] * w", "return [list([[0]][0]) for _ in range(w)]"),
    "NOT_SELECTED": ("v = w == 1\nreturn X", "v = w == 1\nreturn X[w == 1]"),
    "SWAPPED": ("return X[w:, :X]", "return w[X:, :w]"),
    "LIBRARY": ("return max(0, X)", "return np.maximum(0, X)"),
    "PRODUCT_ORDER": ("return w @ X", "return X.T @ w"),
    "TWO_INDICES": ("return X[:2][:3]", "return X[:2, :3]"),
    "TOO_EARLY": ("X = X + 1\nw = X\nreturn w", "w = X\nX = X + 1\nreturn w"),
    "NO_AXIS": ("return X.sum() + np.sum(w)", "return X.sum(axis=0) + np.sum(w, axis=0)"),
    "AXIS_DROPPED": ("return X.sum(axis=1)", "return X.sum(axis=1, keepdims=True)"),
    "OFF_BY_ONE": ("return np.zeros((X - w, w - X))", "return np.zeros((X - w + 1, w - X + 1))"),
    "RANGE": ("return range(w)", "return range(len(X))"),
    "SLICE_END": ("return X[i:w, j:w]", "return X[i : i + w, j : j + w]"),
    "STRIDE": ("return X[i : i + w]", "return X[i * w : i * w + w]"),
    "NOT_COPIED": ("v = X\nreturn v", "v = X.copy()\nreturn v"),
    "NOT_CALLED": ("return X.mean", "return X.mean()"),
    "NOT_UPDATED": ("if X < w:\n    v = 1", "if X < w:\n    v = 1\n    w = X"),
    "NOT_STORED": ("w - X\nreturn w", "w = w - X\nreturn w"),
    "STATEMENT": ("X.sort()\nreturn X", "pass\nreturn X"),
    "INSIDE": (LOOP + "    return w", LOOP + "return w"),
    "NOT_INSIDE": (LOOP + "w = -w", LOOP + "    w = -w"),
    "NOT_AVERAGED": ("w -= X\nreturn w", "w -= X / len(X)\nreturn w"),
    "LEFT_OUT": ("return 2 * X", "return 2 * X + w"),
    "SHAPE": ("return X - w", "return X - w[:, None]"),
    "MISSING": ("return X @ w - 1", "return squash(X @ w) - 1"),
    "TRANSPOSE": ("return X @ w", "return X.T @ w"),
}


@pytest.mark.parametrize(
    "name", sorted({name for name, s in vars(slips).items() if isinstance(s, slips.Slip)} - {"HERE"})
)
def test_a_repair_is_tried_only_on_the_students_own_calculation(name):
    def tried(body):
        scope = scope_of(body, arguments={"X": 0, "w": {"b": 0}})
        before = ast.dump(scope.node)
        of_this_kind = [change for change in changes(scope) if change[0].slip is getattr(slips, name)]
        made = [ast.unparse(applied(change, scope.node, scope.parents)) for change in of_this_kind]
        assert ast.dump(scope.node) == before
        return made

    wrong, right = REPAIRS[name]
    assert ast.unparse(scope_of(right).node) in tried(wrong)
    assert tried("print(-np.sum(X * w, axis=0) + W, [50])") == []


def described(change):
    arguments = [np.linspace(1, 2, n) * np.pi for n in (2, 3, 5)]
    trials = [Trial({"a": a}, change(a), a) for a in arguments]
    failing = next(trial for trial in trials if fault(trial.got, trial.expected, 1e-4))
    return getattr(findings.described(TASK, trials, fault(failing.got, failing.expected, 1e-4), failing), "id", None)


@pytest.mark.parametrize(
    ("change", "id"),
    [
        (lambda a: None, "returns_none"),
        (lambda a: "text", "wrong_type"),
        (lambda a: (a, "costs"), "extra_result"),
        (lambda a: (2 * a, "costs"), "wrong_type"),
        (lambda a: np.outer(a, a), "wrong_shape"),
        (lambda a: a * np.nan, "not_finite"),
        (lambda a: a * 0, "ignores_inputs"),
        (lambda a: -a, "negated"),
        (lambda a: a.round(1), "rounded"),
        (lambda a: a * 3, "constant_factor"),
        (lambda a: a + 3, "constant_offset"),
        (lambda a: a * len(a), "sample_count"),
        (lambda a: a if len(a) == 3 else a**2, "some_inputs_only"),
        (lambda a: a**2, None),  # on which none of them may fire
    ],
)
def test_a_description_is_true_of_the_numbers(change, id):
    assert described(change) == id


WX, STEP = np.array([-4.0, -1, 1, 4]), np.array([0.9, 0.7])
CURVE, LINE, SLOPES = 1 / (1 + np.exp(-WX)), AnyOf([np.array([1.0, 2.0])]), [3.0, 5.0]
TAPE = {"x": 0.0, "y": 0.0, "weights": 1.0, "bias": 2.0}


@pytest.mark.parametrize(
    ("rule", "inputs", "expected", "results"),
    [
        (logistic.not_a_probability, {}, CURVE, {"sigmoid_out_of_range": 2 * CURVE, None: CURVE / 2}),
        (logistic.part_of_the_curve, {"wx": WX}, CURVE, {"sigmoid_partly_right": CURVE * (WX > 0), None: CURVE / 2}),
        (
            logistic.steps_taken,
            {"iter_num": 1},
            STEP,
            {"bgd_later_steps": STEP, "bgd_wrong_way": 2 - STEP, "bgd_step_size": 2 * STEP - 1, None: STEP - 1},
        ),
        (logistic.impossible_loss, {}, 0.5, {"cross_entropy_infinite": np.inf, None: np.nan}),
        (
            logistic.line_drawn,
            {},
            LINE,
            {
                "boundary_no_line": AnyOf([]),
                "boundary_intercept": AnyOf([np.array([1.0, 3.0])]),
                "boundary_slope": AnyOf([np.array([3.0, 2.0])]),
                None: AnyOf([np.array([3.0, 3.0])]),
            },
        ),
        (tape_findings.loss_form, {}, 0.5, {"loss_negative": -1.0, None: 1.0}),
        (tape_findings.loss_form, {}, SLOPES, {"tape_cut": None}),
        (
            tape_findings.gradient_form,
            TAPE,
            SLOPES,
            {
                "gradient_none": [None, 5.0],
                "gradient_only_one": 3.0,
                "gradient_takes_step": [0.7, 1.5],
                "gradient_one_wrong": [3.0, 6.0],
                None: [4.0, 4.0],
            },
        ),
    ],
)
def test_the_homeworks_own_descriptions(rule, inputs, expected, results):
    assert [getattr(rule([Trial(inputs, got, expected)]), "id", None) for got in results.values()] == list(results)


@pytest.mark.parametrize(
    "argument",
    [
        np.array([[1.0, np.nan]]),
        np.array([0.1, 2], "float32"),
        np.array([1, 2]),
        {"a": [(1,), None, "猫'\n"], "b": {2, 3}},
        {1: 2.0},
        pd.DataFrame({"a": [1.5, 2.0]}, index=[3, 4]),
    ],
)
def test_a_pasted_call_passes_what_the_grader_passed(argument):
    got = []
    exec(paste.call(TASK, Reference([encode({"a": argument})], [0]), 0, []), {"f": got.append})
    assert digest(got) == digest([argument])


def test_no_call_is_offered_that_cannot_be_typed():
    assert paste.invitation(TASK, Reference([encode({"a": np.ones(5000)})], [0]), 0, []) == ""
