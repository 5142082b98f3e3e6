"""Repairs that put a value through a step: a function of the lesson, or of its library."""

import ast
from collections.abc import Iterator

from autograder.explaining import slips
from autograder.explaining.confusions import meaning
from autograder.explaining.repairs.repair import Repair, called_name, code, expression, is_blank_start
from autograder.explaining.repairs.replacing import REDUCTIONS
from autograder.explaining.scope import Scope
from autograder.language import Text

AS_AN_ARRAY = Text("把它变成数组", "turning it into an array")
# Each step as code, in which {0} is the library and _x the value; and in words.
_NUMPY = {
    "{0}.asarray(_x)": AS_AN_ARRAY,
    **{f"{{0}}.{name}(_x)": meaning(name) for name in ("mean", "sum", "sqrt", "square", "log", "exp", "abs", "max")},
    "{0}.sum(_x, axis=0)": meaning("sum"),
    "{0}.sum(_x, axis=-1)": meaning("sum"),
    "{0}.mean(_x, axis=0)": meaning("mean"),
    "{0}.argmin(_x, axis=-1)": meaning("argmin"),
    "{0}.maximum(_x, 0)": Text("把负数变成 0，其余不变", "turning negative numbers into 0, and keeping the rest"),
    "_x > 0": Text("只看它是否大于 0，得到 0 或 1", "asking only whether it is positive, which gives 0 or 1"),
}
_TENSORFLOW = {f"{{0}}.{name}(_x)": meaning(name) for name in ("reduce_mean", "sqrt", "square")}
_DOUBLED = {"2 * _x": Text("乘以 2", "a factor of 2")}


def instead(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """In the place of all that is done to one value, such as the wrong activation."""
    if not isinstance(node, ast.Call | ast.BinOp | ast.Subscript) or is_blank_start(node) or scope.is_in_an_index(node):
        return
    values, outer = scope.values_in(node), scope.parents[node]
    is_whole = not isinstance(outer, ast.expr) or scope.values_in(outer) != values
    is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
    if len(values) == 1 and is_whole and is_read and ast.unparse(node) != values[0]:
        already = [meaning(called_name(call)) for call in ast.walk(node) if isinstance(call, ast.Call)]
        for form, words in _steps(scope).items():
            if words not in (AS_AN_ARRAY, *already):
                yield Repair(slips.OTHER_STEP, node, expression(form, _x=expression(values[0])), detail=words)


def last(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """On the whole of a statement's value."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value and not is_blank_start(node.value):
        yield from _missing(node.value, scope)
        yield Repair(slips.TRANSPOSE, node.value, ast.Attribute(node.value, "T"), node, code(node.value))


def inner(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Call(ast.Attribute(part, method), []) if method in REDUCTIONS:
            parts = [part]
        case ast.Call(args=[part, *_]) if called_name(node) != "range" and not is_blank_start(node):
            parts = [part]
        case ast.BinOp(left, ast.Mult() | ast.Div() | ast.Sub() | ast.Add(), right) if not scope.is_in_an_index(node):
            parts = [left, right]
        case _:
            return
    for part in parts:
        if not (is_blank_start(part) or isinstance(part, ast.Tuple | ast.List | ast.Starred)):
            yield from _missing(part, scope)


def _missing(value: ast.expr, scope: Scope) -> Iterator[Repair]:
    for form, words in _steps(scope).items():
        yield Repair(slips.MISSING, value, expression(form, _x=value), detail=words)


def _steps(scope: Scope) -> dict[str, Text]:
    steps = {
        f"{name}(_x)": Text(f"经过 `{name}`", f"putting it through `{name}`") for name in scope.earlier_function(1)
    }
    used = {alias: module for alias, module in scope.libraries.items() if any(n.id == alias for n in scope.reads)}
    for alias, module in (used or scope.libraries).items():
        forms = _TENSORFLOW if module == "tensorflow" else _NUMPY
        steps |= {form.format(alias): words for form, words in forms.items()}
    return steps | _DOUBLED
