"""Small mechanical changes to what a student wrote. None of them knows the solution.

A rule takes a node of the student's function and yields the repairs that might be made there. Several repairs may
each mend one slip, and the first that works is the one told: so the rules stand in order, the plainest first.
"""

import ast
import copy
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from autograder.explaining.repairs import adding, rearranging, removing, replacing, steps
from autograder.explaining.repairs.repair import Change, Repair, applied
from autograder.explaining.scope import Scope

__all__ = ["Change", "Repair", "applied", "changes"]

Rule = Callable[[ast.AST, Scope], Iterator[Repair]]

_RULES: list[Rule] = [
    replacing.outside_name, removing.wrapping, replacing.in_place, adding.copy, removing.term, removing.step,
    removing.two_factors, removing.argument, replacing.axis, adding.axis, replacing.plus, replacing.minus,
    replacing.number, replacing.fixed_number, rearranging.shared_factor, replacing.function, replacing.library,
    replacing.product, adding.transpose, rearranging.brackets, rearranging.operands, rearranging.indices,
    rearranging.indentation, replacing.operator, replacing.leaving, replacing.emptiness, adding.minus,
    replacing.assignment, replacing.unread_value, adding.average, adding.unused_value, adding.call, adding.off_by_one,
    adding.slice_end, adding.stride, replacing.loop_count, adding.update, replacing.divisor, steps.last,
    replacing.any_value, steps.instead, adding.selection, removing.statement, rearranging.names,
    rearranging.statements, adding.new_axis, steps.inner, adding.any_value, replacing.worked_out_again,
]  # fmt: skip


def changes(scope: Scope) -> Iterator[Change]:
    """Each rule's repairs one at a time, and then those that are alike together, since a slip is often repeated."""
    nodes = list(_own_nodes(scope))
    for rule in _RULES:
        repairs = [repair for node in nodes for repair in rule(node, scope)]
        yield from ([repair] for repair in repairs)
        yield from _alike(repairs)


def _own_nodes(scope: Scope) -> Iterator[ast.AST]:
    """The student's statements and their expressions; and every block, since indentation is theirs too."""
    statements = [node for node in ast.walk(scope.node) if isinstance(node, ast.stmt) and not _only_prints(node)]
    for statement in sorted(statements, key=lambda statement: statement.lineno):
        is_own = statement.lineno in scope.own_lines
        if is_own or hasattr(statement, "body"):
            yield statement
        if is_own:
            heads = [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr | ast.withitem)]
            yield from (node for head in heads for node in ast.walk(head) if isinstance(node, ast.expr))


def _only_prints(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()):
            return True
    return False


def _alike(repairs: list[Repair]) -> Iterator[Change]:
    """Groups that make the same edit: to the same text, to text of the same form, or within one line."""
    groups: dict[object, dict[ast.AST, Repair]] = defaultdict(dict)
    for repair in repairs:
        if not isinstance(repair.old, ast.expr) and hasattr(repair.old, "body"):
            continue
        old, new = ast.unparse(repair.old), ast.unparse(ast.copy_location(copy.copy(repair.new), repair.old))
        edit = (repair.slip, _difference(old, new))
        for key in [(old, new), (edit, _form(old)), (edit, vars(repair.old)["lineno"]), edit]:
            groups[key].setdefault(repair.old, repair)
    alike = [list(group.values()) for group in groups.values() if len(group) > 1]
    every_second = [group[1::2] for group in alike if len(group) >= 4]  # code for rows and for columns takes turns
    return iter({tuple(map(id, group)): group for group in [*alike, *every_second]}.values())


def _form(code: str) -> str:
    """`_ - _`, for `H - h` and for `W - w`."""
    return re.sub(r"[^\W\d]\w*", "_", code)


def _difference(old: str, new: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words and signs that an edit takes away, and those that it brings in. Names that it drops are left out."""
    before, after = (Counter(re.findall(r"\w+|[^\w\s(),]", code)) for code in (old, new))
    added = {token for token in after - before if not (token.isidentifier() and token in before)}
    removed = {token for token in before - after if not token.isidentifier() or added}
    return frozenset(removed), frozenset(added)
