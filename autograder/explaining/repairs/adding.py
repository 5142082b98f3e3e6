"""Repairs that put in what was left out."""

import ast
import itertools
from collections.abc import Iterable, Iterator

from autograder.explaining import slips
from autograder.explaining.repairs.repair import Repair, called_name, code, expression, is_number, with_fields
from autograder.explaining.repairs.replacing import AXES, REDUCTIONS
from autograder.explaining.scope import Scope
from autograder.language import Text

_NO_MINUS = Text("少了一个负号", "a minus sign is missing")


def copy(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Assign([ast.Name()], ast.Name() | ast.Attribute() | ast.Subscript() as shared):
            yield Repair(slips.NOT_COPIED, shared, expression("x.copy()", x=shared), node)
        case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List())]) as row, ast.Mult(), count):
            yield Repair(slips.SHARED_ROWS, node, expression("[list(r[0]) for _ in range(n)]", r=row, n=count))


def axis(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if not (isinstance(node, ast.Call) and called_name(node) in REDUCTIONS):
        return

    def also(**options: int) -> ast.AST:
        added = [ast.keyword(name, ast.Constant(value)) for name, value in options.items()]
        return with_fields(node, keywords=[*node.keywords, *added])

    given = {keyword.arg for keyword in node.keywords}
    has_axis = bool(given & {"axis", "dim"}) or any(map(is_number, node.args))
    if has_axis and "keepdims" not in given:
        yield Repair(slips.AXIS_DROPPED, node, also(keepdims=True))
    if not has_axis:
        yield from (Repair(slips.NO_AXIS, node, also(axis=number)) for number in AXES)
    if not has_axis and "keepdims" not in given:
        yield Repair(slips.NO_AXIS, node, also(axis=-1, keepdims=True))


def minus(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Assign(value=value) | ast.Return(ast.expr() as value) | ast.Call(args=[value]):
            yield Repair(slips.SIGN, value, ast.UnaryOp(ast.USub(), value), scope.around(value), _NO_MINUS)


def transpose(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.BinOp(left, ast.MatMult(), right) | ast.Call(ast.Attribute(attr="dot" | "matmul"), [left, right]):
            sides = [left, right]
        case ast.Call(ast.Attribute(left, "dot"), [right]):
            sides = [left, right]
        case _:
            return
    for side in sides:
        is_scaled = isinstance(side, ast.BinOp) and isinstance(side.op, ast.Mult)  # as in `rate * X`
        matrix = vars(side)["right"] if is_scaled else side
        yield Repair(slips.TRANSPOSE, side, ast.Attribute(side, "T"), node, code(matrix))


def call(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """The brackets after a function's name."""
    if not (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)):
        return
    if getattr(scope.parents[node], "func", None) is node or node.attr in ("T", "shape"):
        return
    for arguments in ["", *scope.parameters[:1]]:
        yield Repair(slips.NOT_CALLED, node, expression(f"f({arguments})", f=node))


def off_by_one(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A count, a size or an index."""
    match node:
        case ast.Call(ast.Name("range"), counts):
            places = counts[:2]
        case ast.Slice(lower, upper):
            places = [end for end in (lower, upper) if end]
        case ast.Call(
            ast.Attribute(attr="zeros" | "ones" | "empty" | "full"), [ast.Tuple(sizes) | ast.List(sizes), *_]
        ):
            places = sizes
        case ast.Assign(value=ast.Tuple(values)):
            places = [value for value in values if isinstance(value, ast.BinOp)]
        case ast.Assign(value=ast.BinOp(ast.Name() | ast.Subscript(), ast.Sub() | ast.FloorDiv()) as size):
            places = [size]
        case _:
            return
    for place in places:
        yield Repair(slips.OFF_BY_ONE, place, expression("x + 1", x=place), detail=Text("小了 1", "it is too small"))
        yield Repair(slips.OFF_BY_ONE, place, expression("x - 1", x=place), detail=Text("大了 1", "it is too large"))


def slice_end(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.Slice) and node.lower and node.upper:
        yield Repair(slips.SLICE_END, node, with_fields(node, upper=ast.BinOp(node.lower, ast.Add(), node.upper)))
        for length in scope.values_in(node.upper):
            upper = ast.BinOp(node.lower, ast.Add(), expression(length))
            yield Repair(slips.SLICE_LENGTH, node, with_fields(node, upper=upper), detail=code(length))


def stride(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Between the count of a block and its place, which differ by the block's size."""
    match node:
        case ast.Slice(ast.Name() as start, ast.BinOp(ast.Name(), ast.Add(), size)):
            lower = ast.BinOp(start, ast.Mult(), size)
            detail = Text("每次只挪一格，而应该挪一整块", "one cell at a time, where it should be a whole block")
            yield Repair(slips.STRIDE, node, ast.Slice(lower, ast.BinOp(lower, ast.Add(), size)), detail=detail)
        case ast.Name(name, ast.Load()) if name in scope.loop_steps and scope.is_in_a_target(node):
            step = scope.loop_steps[name]
            detail = Text(
                f"循环每次跳 {code(step).zh} 格，而这里的下标每次只应加 1",
                f"the loop jumps by {code(step).en}, but this index should go up by 1",
            )
            yield Repair(slips.STRIDE, node, ast.BinOp(node, ast.FloorDiv(), step), scope.around(node), detail)


def update(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A value that was worked out, or found to be the best so far, and then not kept."""
    match node:
        case ast.If(ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]) as test, body):
            for best, value in [(right, left), (left, right)]:
                if isinstance(best, ast.Name):
                    kept = ast.Assign([ast.Name(best.id, ast.Store())], value)
                    yield Repair(slips.NOT_UPDATED, node, with_fields(node, body=[*body, kept]), test, code(best))
        case ast.Expr(ast.BinOp(ast.Name() | ast.Subscript() as old) | ast.Call(args=[ast.Name() as old, *_]) as value):
            yield Repair(
                slips.NOT_STORED, node, ast.Assign([with_fields(old, ctx=ast.Store())], value), detail=code(old)
            )


def average(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Of a step first, since dividing an earlier line would have the same effect."""
    if node is not scope.node:
        return
    statements = [s for s in scope.statements if isinstance(s, ast.Assign | ast.AugAssign | ast.Return) and s.value]
    steps, wholes = [], []
    for statement in statements:
        match statement:
            case (
                ast.AugAssign(value=step)
                | ast.Assign(value=ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.BinOp() as step))
            ):
                steps.append(step)
        wholes.append(vars(statement)["value"])
    for value, count in itertools.product([*steps, *wholes], scope.sample_counts):
        if not is_number(value):
            yield Repair(slips.NOT_AVERAGED, value, expression(f"x / {count}", x=value))


def unused_value(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Something that the function has at hand, and never reads."""
    if not isinstance(node, ast.expr) or is_number(node) or scope.is_in_an_index(node):
        return
    outer = scope.parents[node]
    is_value = isinstance(outer, ast.stmt) and node is getattr(outer, "value", None)
    is_a_part = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
    if is_value or is_a_part or isinstance(outer, ast.BinOp) or isinstance(node, ast.BinOp):
        yield from _joined_with(node, [value for value in scope.values_at(node) if value in scope.unread][:3])


def any_value(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A parameter that other lines use, and this one does not."""
    if isinstance(scope.parents.get(node), ast.BinOp) and not is_number(node):
        line = ast.unparse(scope.statement_of(node))
        yield from _joined_with(node, [name for name in scope.parameters if name not in line], signs="*")


def _joined_with(node: ast.AST, values: Iterable[str], signs: str = "+*/-") -> Iterator[Repair]:
    for value, sign in itertools.product(values, signs):
        yield Repair(slips.LEFT_OUT, node, expression(f"_it {sign} {value}", _it=node), detail=code(value))


def new_axis(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Such as a flat array beside a column."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Div):
        for side, form in itertools.product((node.right, node.left), ("x[:, None]", "x[:, 0]", "x.reshape(-1, 1)")):
            if not is_number(side):
                yield Repair(slips.SHAPE, side, expression(form, x=side))


def selection(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A mask that the function works out, and then does not apply."""
    if isinstance(node, ast.Name) and node.id in scope.parameters and isinstance(node.ctx, ast.Load):
        for mask in scope.masks:
            yield Repair(slips.NOT_SELECTED, node, ast.Subscript(node, mask), scope.around(node), code(mask))
