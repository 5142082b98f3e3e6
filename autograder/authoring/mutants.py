"""Mechanical changes to an answer: each operator, constant and name in a blank, in turn."""

import ast
import copy
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.authoring.solution import Solution
from autograder.explaining.confusions import FUNCTIONS, OPERATORS

_FOR_EACH_OPERATOR = 2  # its likeliest confusions


class Mutant(NamedTuple):
    line: int
    shown: str  # the changed line
    text: str  # the whole file


def mutants(solution: Solution, function: str) -> Iterator[Mutant]:
    node, lines = solution.functions[function], solution.program.lines
    inside = {line for begin, end in solution.blanks_in(function) for line in range(begin, end)}
    nodes = list(ast.walk(node))
    spots = [index for index, part in enumerate(nodes) if getattr(part, "lineno", 0) in inside]
    parameters = [argument.arg for argument in node.args.args if argument.arg != "self"]
    first = solution.program.definitions[function].line
    before = ast.unparse(node).split("\n")
    for index in spots:
        for field, value in changes(nodes[index], parameters):
            mutant = copy.deepcopy(node)
            setattr(list(ast.walk(mutant))[index], field, value)
            code = ast.unparse(mutant)
            shown = next((new for old, new in zip(before, code.split("\n"), strict=False) if old != new), "")
            own = textwrap.indent(code, lines[node.lineno - 1][: node.col_offset])
            text = "\n".join([*lines[: first - 1], own, *lines[node.end_lineno :]])
            yield Mutant(vars(nodes[index])["lineno"], shown.strip(), text)


def changes(node: ast.AST, parameters: list[str]) -> Iterator[tuple[str, Any]]:
    match node:
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            yield from (("op", other()) for other in OPERATORS.get(type(operator), [])[:_FOR_EACH_OPERATOR])
        case ast.Compare(ops=[operator]):
            yield from (("ops", [other()]) for other in OPERATORS.get(type(operator), [])[:_FOR_EACH_OPERATOR])
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            yield "op", ast.UAdd()
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value) | float(value)):
            yield from (("value", value + step) for step in ([1, -1] if value >= 1 else [1]))
        case ast.Attribute(attr=name) if name in FUNCTIONS:
            yield "attr", FUNCTIONS[name][0]
        case ast.Attribute(attr="T"):
            yield "attr", "real"  # which is the array as it was
        case ast.Name(id=name, ctx=ast.Load()) if name in parameters and len(parameters) > 1:
            yield "id", parameters[parameters.index(name) - 1]
