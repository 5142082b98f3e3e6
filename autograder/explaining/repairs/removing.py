"""Repairs that take something away."""

import ast
from collections.abc import Iterator, Sequence

from autograder.explaining import slips
from autograder.explaining.repairs.repair import Repair, called_name, code, with_fields
from autograder.explaining.scope import Scope

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Pow: "**", ast.MatMult: "@"}


def wrapping(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    match node:
        case ast.Return(ast.Tuple(items) | ast.List(items) as value):
            yield from (Repair(slips.PACKED, value, item) for item in items)
        case ast.Assign([ast.Name()], ast.Tuple(items) | ast.List(items) as value):
            yield from (Repair(slips.PACKED, value, item) for item in items)
        case ast.List([item], ast.Load()):
            yield Repair(slips.LIST, node, item)


def term(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.Compare) and not isinstance(scope.parents[node], ast.If | ast.While | ast.IfExp):
        comparison = ast.unparse(with_fields(node, left=ast.Name(""))).strip()
        yield Repair(slips.EXTRA, node, node.left, detail=code(comparison))
    if not isinstance(node, ast.BinOp):
        return
    sign = _SIGNS.get(type(node.op), "")
    yield Repair(slips.EXTRA, node, node.left, detail=code(f"{sign} {_operand(node.right)}".strip()))
    if isinstance(node.op, ast.Sub):
        yield Repair(slips.EXTRA, node, ast.UnaryOp(ast.USub(), node.right), detail=code(node.left))
    yield Repair(slips.EXTRA, node, node.right, detail=code(f"{_operand(node.left)} {sign}".strip()))


def two_factors(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """Such as the `* p * (1 - p)` of a derivative that is not needed."""
    match node:
        case ast.BinOp(ast.BinOp(rest, ast.Mult(), one), ast.Mult(), other):
            yield Repair(slips.EXTRA, node, rest, detail=code(f"* {_operand(one)} * {_operand(other)}"))


def _operand(node: ast.expr) -> str:
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    return f"({ast.unparse(node)})" if is_sum or isinstance(node, ast.Compare) else ast.unparse(node)


def step(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    """A function round a value, or a method, an index or a transpose after it."""

    def without_ending(rest: ast.expr) -> Repair:
        ending = ast.unparse(node).removeprefix(f"({ast.unparse(rest)})").removeprefix(ast.unparse(rest))
        return Repair(slips.OUTERMOST, node, rest, detail=code(ending))

    match node:
        case ast.Call(func, arguments) if not called_name(node).endswith("_like"):  # zeros_like is no step on a value
            is_method = isinstance(func, ast.Attribute) and not scope.program.binds(ast.unparse(func.value))
            if not arguments:
                yield without_ending(func)
            if is_method:
                yield without_ending(vars(func)["value"])
            yield from (Repair(slips.STEP, node, argument, func) for argument in arguments[:1])
        case ast.Attribute(value, "T") | ast.Subscript(value, ctx=ast.Load()):
            yield without_ending(value)
    match node:
        case ast.Subscript(_, ast.Name() | ast.Call() as index, ast.Load()):
            yield Repair(slips.LOOKUP, node, index, detail=code(index))


def argument(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if isinstance(node, ast.Call):
        for extra in [*node.keywords, *(node.args if len(node.args) > 1 else [])]:
            new = with_fields(node, args=_without(node.args, extra), keywords=_without(node.keywords, extra))
            yield Repair(slips.ARGUMENT, node, new, detail=code(extra))


def _without(items: Sequence[ast.AST], one: ast.AST) -> list[ast.AST]:
    return [item for item in items if item is not one]


def statement(node: ast.AST, scope: Scope) -> Iterator[Repair]:
    if not isinstance(node, ast.stmt) or node.lineno not in scope.own_lines:
        return
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.If | ast.Break | ast.Continue):
        yield Repair(slips.STATEMENT, node, ast.Pass())
    if isinstance(node, ast.If) and not node.orelse:
        yield Repair(slips.CONDITION, node.test, ast.Constant(True))
