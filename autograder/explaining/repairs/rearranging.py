"""Repairs that keep every part of what the student wrote, in another order or grouping."""

import ast
import copy
import itertools
from collections.abc import Callable, Iterator

from autograder.explaining import slips
from autograder.explaining.repairs.repair import Repair, code, expression, with_fields
from autograder.explaining.scope import Scope

_MOST_SWAPPED = 6  # items of a list, or names in a statement
_Extend = Callable[[ast.expr], ast.expr]


def shared_factor(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A factor of one term, which belongs to both."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)):
        return
    for side in ("left", "right"):
        term = getattr(node, side)
        if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Mult | ast.Div):
            over_left, over_right = (with_fields(node, **{side: rest}) for rest in (term.left, term.right))
            yield Repair(slips.ONE_TERM, node, with_fields(term, left=over_left), term.right)
            yield Repair(slips.ONE_TERM, node, with_fields(term, right=over_right), term.left)


def brackets(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """The same signs and operands, in the same order, grouped in another way."""
    for new in _regrouped(node):
        yield Repair(slips.BRACKETS, node, new)


def _regrouped(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.Compare):
        yield from _reaching_right(node.left, lambda last: with_fields(node, left=last))
    if isinstance(node, ast.BinOp):
        yield from _reaching_left(node.right, lambda first: with_fields(node, right=first))
    match node:
        case ast.Call(args=[ast.BinOp(left, sign, right), *rest]):
            yield ast.BinOp(with_fields(node, args=[left, *rest]), sign, right)
            yield ast.BinOp(left, sign, with_fields(node, args=[right, *rest]))
        case ast.Call(args=[ast.UnaryOp(op=minus, operand=operand)]):
            yield ast.UnaryOp(minus, with_fields(node, args=[operand]))
        case ast.UnaryOp(minus, ast.Call(args=[argument]) as call):
            yield with_fields(call, args=[ast.UnaryOp(minus, argument)])
        case ast.UnaryOp(minus, ast.BinOp(left) as inner):
            yield with_fields(inner, left=ast.UnaryOp(minus, left))
        case ast.BinOp(ast.UnaryOp(minus, operand)):
            yield ast.UnaryOp(minus, with_fields(node, left=operand))


def _reaching_right(node: ast.expr, extend: _Extend) -> Iterator[ast.expr]:
    """`node` with one of the operands on its right edge extended, as if its brackets closed later."""
    match node:
        case ast.BinOp(right=last):
            yield from (with_fields(node, right=new) for new in [extend(last), *_reaching_right(last, extend)])
        case ast.UnaryOp(operand=last):
            yield from (with_fields(node, operand=new) for new in [extend(last), *_reaching_right(last, extend)])
        case ast.Call(args=[first, *rest]):
            yield with_fields(node, args=[extend(first), *rest])


def _reaching_left(node: ast.expr, extend: _Extend) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(left=first):
            yield with_fields(node, left=extend(first))
        case ast.Call(args=[first, *rest]):
            yield with_fields(node, args=[extend(first), *rest])


def operands(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.BinOp(left, ast.Div() | ast.FloorDiv() | ast.MatMult() | ast.Pow(), right):
            yield Repair(slips.ORDER, node, with_fields(node, left=right, right=left), detail=code(left, right))
        case ast.Call(args=[ast.Call(args=[innermost, *rest]) as inner]):
            yield Repair(slips.NESTING, node, with_fields(inner, args=[with_fields(node, args=[innermost]), *rest]))
        case ast.Call(args=items) | ast.List(elts=items) | ast.Tuple(elts=items):
            field = "args" if isinstance(node, ast.Call) else "elts"
            for one, other in itertools.combinations(range(min(len(items), _MOST_SWAPPED)), 2):
                swapped = list(items)
                swapped[one], swapped[other] = items[other], items[one]
                new = with_fields(node, **{field: swapped})
                quoted = scope.around(node) if isinstance(node, ast.Tuple) else node
                yield Repair(slips.ORDER, node, new, quoted, code(items[one], items[other]))
    match node:  # the whole product is transposed
        case ast.BinOp(ast.Attribute(left, "T"), ast.MatMult(), right):
            yield Repair(slips.ORDER, node, expression("b.T @ a", a=left, b=right), detail=code(left, right))
        case ast.BinOp(left, ast.MatMult(), right):
            for form in ("b.T @ a", "b @ a.T"):
                yield Repair(slips.PRODUCT_ORDER, node, expression(form, a=left, b=right))


def indices(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Subscript(ast.Subscript(array, ast.Slice() as rows), columns):
            yield Repair(slips.TWO_INDICES, node, with_fields(node, value=array, slice=ast.Tuple([rows, columns])))


def names(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Two variables change places throughout a value."""
    value = node.value if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) else None
    if not value:
        return
    read = dict.fromkeys(name.id for name in ast.walk(value) if isinstance(name, ast.Name))
    variables = [name for name in read if name in scope.variables]
    for one, other in itertools.combinations(variables[-_MOST_SWAPPED:], 2):
        swapped = copy.deepcopy(value)
        for name in ast.walk(swapped):
            if isinstance(name, ast.Name):
                name.id = {one: other, other: one}.get(name.id, name.id)
        yield Repair(slips.SWAPPED, value, swapped, detail=code(one, other))


def indentation(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A statement moves out of a loop, an `if` or a `with`, or into it, at either end."""
    body = _body(node)
    for n, block in enumerate(body):
        if not isinstance(block, ast.For | ast.While | ast.With | ast.If):
            continue
        before, inside, after = body[:n], block.body, body[n + 1 :]
        moves = [
            (slips.INSIDE, inside[-1], before, inside[:-1], [inside[-1], *after]),
            (slips.INSIDE, inside[0], [*before, inside[0]], inside[1:], after),
        ]
        if after:
            moves.append((slips.NOT_INSIDE, after[0], before, [*inside, after[0]], after[1:]))
        for moved in reversed(before[-3:]):
            moves.append((slips.NOT_INSIDE, moved, [s for s in before if s is not moved], [moved, *inside], after))
        header = code(ast.unparse(with_fields(block, body=[], orelse=[])).rstrip(":"))
        for slip, moved, above, within, below in moves:
            new_body = [*above, with_fields(block, body=within or [ast.Pass()]), *below]
            yield Repair(slip, node, with_fields(node, body=new_body), moved, header)


def statements(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    body = _body(node)
    for n, (first, second) in enumerate(itertools.pairwise(body)):
        if first.lineno in scope.own_lines and second.lineno in scope.own_lines:
            yield Repair(
                slips.TOO_EARLY, node, with_fields(node, body=[*body[:n], second, first, *body[n + 2 :]]), first
            )


def _body(node: ast.AST) -> list[ast.stmt]:
    return getattr(node, "body", []) if isinstance(node, ast.stmt) else []
