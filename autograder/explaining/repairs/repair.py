"""One small change to a function's tree, and the tools with which the rules make one."""

import ast
import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.explaining.slips import Slip
from autograder.language import Text
from autograder.reading.statements import parse


class Repair(NamedTuple):
    slip: Slip
    old: ast.AST
    new: ast.AST
    part: ast.AST | None = None  # what the hint quotes, if that is not `old`
    detail: Text = Text("", "")  # the hint's {1}

    @property
    def quoted(self) -> ast.AST:
        return self.part or self.old


Change = Sequence[Repair]  # one repair, or the same one in several places


def applied(change: Change, function: ast.FunctionDef, parents: dict[ast.AST, ast.AST]) -> ast.FunctionDef:
    """A changed copy. It shares each untouched node with the original, and all keep their places in the text."""
    replacements = {repair.old: _placed(repair.new, repair.old) for repair in change}
    ancestors = set()
    for node in replacements:
        while node in parents:
            node = parents[node]
            ancestors.add(node)

    def rebuilt(part: Any) -> Any:
        if isinstance(part, list):
            return [rebuilt(item) for item in part]
        if part in replacements:
            return replacements[part]
        if part in ancestors:
            return with_fields(part, **{name: rebuilt(value) for name, value in ast.iter_fields(part)})
        return part

    return rebuilt(function)


def _placed(new: ast.AST, old: ast.AST) -> ast.AST:
    new = ast.copy_location(copy.copy(new), old)
    for node in ast.walk(new):
        if "ctx" in node._fields:
            vars(node).setdefault("ctx", ast.Load())
    return ast.fix_missing_locations(new)


def with_fields(node: Any, **fields: Any) -> Any:
    """A copy of the node, in which these fields are different."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def expression(code: str, **holes: ast.AST) -> ast.expr:
    """The tree of `code`, with a node in the place of each named hole: expression("x + 1", x=node)."""

    class Filled(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            return holes.get(name.id, name)

    tree = parse(code).body[0]
    for node in ast.walk(tree):
        for attribute in node._attributes:  # so that it takes the place of what it replaces
            delattr(node, attribute)
    return Filled().visit(vars(tree)["value"])


def code(*parts: ast.AST | str) -> Text:
    """As a hint's detail: "`a`", or "`a` and `b`"."""
    texts = [part if isinstance(part, str) else ast.unparse(part) for part in parts]
    quoted = [f"`{text}`" if len(text) <= 50 else f"`{text[:30]} ... {text[-15:]}`" for text in texts]
    return Text(" 和 ".join(quoted), " and ".join(quoted))


def is_number(node: ast.AST) -> bool:
    """A literal one, with or without a minus sign."""
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def called_name(call: ast.Call) -> str:
    """`sum`, for sum(a), np.sum(a) and a.sum()."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_blank_start(node: ast.AST) -> bool:
    """A number, or an array that holds no data yet."""
    makers = ("zeros", "ones", "empty", "full")
    return is_number(node) or (isinstance(node, ast.Call) and called_name(node).removesuffix("_like") in makers)
