"""Repairs that put one name, number, operator or function in the place of another."""

import ast
import itertools
from collections.abc import Iterator

from autograder.explaining import slips
from autograder.explaining.confusions import FUNCTIONS, OPERATORS, meaning
from autograder.explaining.repairs.repair import (
    Repair,
    called_name,
    code,
    expression,
    is_blank_start,
    is_number,
    with_fields,
)
from autograder.explaining.scope import Scope
from autograder.language import Text

REDUCTIONS = {"sum", "mean", "max", "min", "amax", "amin", "argmax", "argmin", "norm", "std", "var", "average"}
REDUCTIONS |= {"median", "any", "all", "reduce_sum", "reduce_mean", "reduce_max"}
AXES = (0, 1, -1)
_ADDS = Text("该减的地方加了", "it adds where it should subtract")
_SUBTRACTS = Text("该加的地方减了", "it subtracts where it should add")
_EXTRA_MINUS = Text("多了一个负号", "its minus sign does not belong")
_LIBRARY_NEEDED = {
    "numpy": Text("对整个数组运算，要用 NumPy 里对应的函数", "a whole array needs NumPy's matching function"),
    "tensorflow": Text(
        "只有 TensorFlow 自己的函数才能对张量求导，要用 `tf` 里对应的函数",
        "only TensorFlow's own functions can be differentiated, so this step needs the matching one of `tf`",
    ),
    "torch": Text("张量要用 `torch` 里对应的函数", "a tensor needs the matching function of `torch`"),
}
_OTHER_NAME = Text("在这个库里，它叫别的名字", "this library has another name for it")
_ON_ARRAYS = {"max": ["maximum", "max"], "min": ["minimum", "min"], "pow": ["power"]}  # for Python's own functions


def outside_name(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A name that is not the function's own, for something that is."""
    if not isinstance(node, ast.Name):
        return
    if node.id not in scope.variables:
        for holder, value in scope.holding(node.id):
            yield Repair(slips.HELD, node, expression(value), detail=code(holder))
    if node in scope.outside:
        for value in dict.fromkeys([*scope.unused, *scope.variables, *scope.sample_counts]):
            yield Repair(slips.OUTSIDE, node, expression(value))


def number(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Constant(int(value) | float(value)) if is_number(node):
            others = [other for other in dict.fromkeys([1, 2, 0, 0.5, value + 1, value - 1]) if other != value]
            for other in others:
                yield Repair(slips.NUMBER, node, ast.Constant(other), scope.around(node), code(node))
        case ast.Assign([ast.Name()], start) if is_blank_start(start):
            for endless in ("x + float('inf')", "x - float('inf')"):
                yield Repair(slips.START, start, expression(endless, x=start), node)


def fixed_number(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if not (isinstance(node, ast.Constant) and is_number(node)):
        return
    if node.value in (0, 1):
        values = scope.loop_variables if isinstance(scope.around(node), ast.Subscript) else []
    else:
        may_be_a_size = isinstance(node.value, int)  # which other lines use too
        values = [*(scope.values_at(node) if may_be_a_size else scope.unused), *scope.sample_counts]
    for value in values:
        yield Repair(slips.FIXED, node, expression(value), scope.around(node), code(node))


def unread_value(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Before `any_value`: what the function never reads is the likeliest to have been meant."""
    yield from (_other_value(node, other, scope) for other in _rivals(node, scope) if other in scope.unread)
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in scope.unused:
        for other in dict.fromkeys([*scope.unassigned, *scope.variables]):
            yield Repair(slips.TARGET, node, ast.Name(other, ast.Store()), detail=code(other))


def any_value(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    yield from (_other_value(node, other, scope) for other in _rivals(node, scope) if other not in scope.unread)


def _rivals(node: ast.AST, scope: Scope) -> list[str]:
    """For a variable, an item of a dict or an attribute: the others of these."""
    if not isinstance(getattr(node, "ctx", None), ast.Load):
        return []
    written, outer = ast.unparse(node), scope.parents[node]
    if isinstance(outer, ast.Subscript) and ast.unparse(outer) in scope.held:
        return []  # the item is replaced as a whole
    is_item = isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str)
    is_function = written in scope.skeleton.functions and getattr(outer, "func", None) is not node
    if is_item or is_function or written in scope.variables or written in scope.held:
        return [other for other in scope.values_at(node) if other != written]
    return []


def worked_out_again(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A calculation, for a variable that was meant to be used there."""
    if isinstance(node, ast.Call | ast.BinOp) and isinstance(scope.parents[node], ast.expr):
        assigned = [name for name in scope.values_at(node) if name in scope.variables[len(scope.parameters) :]]
        mentioned = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        yield from (_other_value(node, other, scope) for other in assigned[-3:] if other not in mentioned)


def _other_value(node: ast.AST, other: str, scope: Scope) -> Repair:
    written = ast.unparse(node)
    detail = Text(f"{code(written).zh} 的位置上应该是 `{other}`", f"{code(written).en} stands where `{other}` belongs")
    return Repair(slips.NAME, node, expression(other), scope.around(node), detail)


def plus(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Before `minus`, since a wrong sign can often be made up for in a second place, which is not where it arose."""
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Add):
        yield Repair(slips.SIGN, node, with_fields(node, op=ast.Sub()), detail=_ADDS)


def minus(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield Repair(slips.SIGN, node, node.operand, detail=_EXTRA_MINUS)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        swapped = with_fields(node, left=node.right, right=node.left)
        yield Repair(slips.ORDER, node, swapped, detail=code(node.left, node.right))
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Sub):
        yield Repair(slips.SIGN, node, with_fields(node, op=ast.Add()), detail=_SUBTRACTS)


def _retyped(node: ast.AST, other: type, scope: Scope) -> Iterator[ast.expr]:
    """As it reads once ^ is retyped as **, which binds more tightly: no bracket then has to move."""
    is_a_caret = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor) and other is ast.Pow
    if is_a_caret and (text := ast.get_source_segment(scope.program.source.text, node)) and "^" in text:
        yield expression(f"({text.replace('^', '**')})")


def operator(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.BinOp(op=written) | ast.AugAssign(op=written) | ast.BoolOp(op=written):
            for other in OPERATORS.get(type(written), []):
                for new in (*_retyped(node, other, scope), with_fields(node, op=other())):
                    yield Repair(slips.OPERATOR, node, new, detail=meaning(other))
        case ast.Compare(ops=[test]):
            for other in OPERATORS.get(type(test), []):
                yield Repair(slips.OPERATOR, node, with_fields(node, ops=[other()]), detail=meaning(other))
    match node:
        case ast.BinOp(ast.BinOp(first, ast.Mult(), second), ast.Mult(), third):
            new = expression("a + b * c", a=first, b=second, c=third)
            yield Repair(slips.OPERATOR, node, new, node.left, meaning(ast.Add))


def product(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            for form in ("a @ b", "b @ a", "a.T @ b", "b.T @ a", "a @ b.T"):
                yield Repair(slips.ELEMENTWISE, node, expression(form, a=left, b=right))
        case ast.Call(ast.BinOp() | ast.Constant() as factor, [other]):
            yield Repair(slips.PRODUCT, node, ast.BinOp(factor, ast.Mult(), other))
        case ast.Call(ast.Name(name) as factor, [other]) if name in scope.variables:
            yield Repair(slips.PRODUCT, node, ast.BinOp(factor, ast.Mult(), other))


def function(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if not isinstance(node, ast.Call):
        return
    name, field = called_name(node), "attr" if isinstance(node.func, ast.Attribute) else "id"
    for other in FUNCTIONS.get(name, []):
        yield Repair(slips.FUNCTION, node.func, with_fields(node.func, **{field: other}), detail=meaning(other))
    if name in scope.skeleton.functions:
        for other in scope.earlier_function(len(node.args)):
            yield Repair(slips.FUNCTION, node.func, ast.Name(other), detail=code(other))


def library(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A function of Python's or of another library, for that of the library which the lesson computes with."""
    match node:
        case ast.Call(ast.Name(name) as written) | ast.Call(ast.Attribute(ast.Name(), name) as written):
            owner = ast.unparse(written).rpartition(".")[0]
        case _:
            return
    if owner in scope.variables or name in scope.variables or name in scope.program.definitions:
        return
    for alias, module in scope.libraries.items():
        names = _ON_ARRAYS.get(name, [name])
        if module == "tensorflow" and name in REDUCTIONS:
            names = [*names, f"reduce_{name}"]
        for other in names:
            if alias != owner:
                yield Repair(slips.LIBRARY, written, expression(f"{alias}.{other}"), detail=_LIBRARY_NEEDED[module])
            elif other != name:
                yield Repair(slips.LIBRARY, written, expression(f"{alias}.{other}"), detail=_OTHER_NAME)


def axis(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if not isinstance(node, ast.Call):
        return
    named = [keyword.value for keyword in node.keywords if keyword.arg in ("axis", "dim")]
    by_position = [last for last in node.args[-1:] if called_name(node) in REDUCTIONS and is_number(last)]
    for written in [*named, *by_position]:
        others = itertools.combinations(range(4), 2) if isinstance(written, ast.Tuple) else AXES
        for other in map(str, others):
            if other != ast.unparse(written):
                yield Repair(slips.AXIS, written, expression(other), node)


def divisor(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        for value in scope.values_in(node.left) or scope.parameters[:1]:
            yield Repair(slips.DIVISOR, node.right, expression(f"len({value})"), node, code(value))


def emptiness(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.If | ast.IfExp) and node.lineno in scope.own_lines:
        for value, test in itertools.product(scope.values_in(node.test), ("len({}) > 0", "len({}) == 0")):
            yield Repair(slips.EMPTINESS, node.test, expression(test.format(value)), detail=code(value))


def leaving(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.Break):
        yield Repair(slips.LEAVES_LOOP, node, ast.Continue())


def in_place(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.AugAssign(ast.Name(name) as target, sign, value):
            yield Repair(slips.IN_PLACE, node, ast.Assign([target], ast.BinOp(ast.Name(name), sign, value)))


def assignment(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value) if scope.is_in_a_loop(node):
            for sign in (ast.Add, ast.Sub):
                yield Repair(slips.OVERWRITES, node, ast.AugAssign(target, sign(), value))
        case ast.Assign([ast.Name(name) | ast.Subscript(ast.Name(name)) as target], value) if name in scope.parameters:
            for sign in (ast.Add, ast.Sub):
                yield Repair(slips.OVERWRITES, node, ast.AugAssign(target, sign(), value))
        case ast.AugAssign(target, _, value):
            yield Repair(slips.ACCUMULATES, node, ast.Assign([target], value))


def loop_count(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """The end of a range, for the last whole step or the length of an array."""
    match node:
        case ast.Call(ast.Name("range"), [_, end, step]):
            too_far = Text("最后不满一步的部分也轮到了", "it goes on to a last, incomplete step")
            yield Repair(slips.RANGE, end, expression("end - step + 1", end=end, step=step), node, too_far)
        case ast.Call(ast.Name("range"), [end] | [_, end]):
            for value in scope.values_at(node):
                rows = Text(f"`{value}` 的每一行应该轮到一次", f"it should run once for each row of `{value}`")
                yield Repair(slips.RANGE, end, expression(f"len({value})"), node, rows)
                columns = Text(f"`{value}` 的每一列应该轮到一次", f"it should run once for each column of `{value}`")
                yield Repair(slips.RANGE, end, expression(f"{value}.shape[1]"), node, columns)
