"""What the lesson gives, against which a student's own text is told."""

import ast
import functools
import itertools

from autograder.reading.blanks import given_parts
from autograder.reading.program import Program
from autograder.reading.source import Source


class Skeleton:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = frozenset(line.strip() for line in text.split("\n"))

    @functools.cached_property
    def program(self) -> Program:
        return Program(Source("skeleton", self.text))

    @functools.cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        """With the methods, as `Class.method`."""
        definitions = self.program.definitions.items()
        return {name: s.node for name, s in definitions if isinstance(s.node, ast.FunctionDef)}

    @functools.cached_property
    def imports(self) -> frozenset[str]:
        """The modules without which the lesson cannot run."""
        plain = [s for s in self.program.statements if isinstance(s.node, ast.Import | ast.ImportFrom)]
        return frozenset(module for statement in plain for module in self.program.names[statement].aliases.values())

    @functools.cache  # noqa: B019 - skeletons live as long as the process
    def given(self, function: str) -> frozenset[str]:
        return given_parts(self.functions[function])

    def above(self, function: str) -> list[str]:
        """The functions that the lesson has defined by then."""
        return list(itertools.takewhile(lambda name: name != function, self.functions))

    def parameters(self, function: str) -> list[str]:
        return parameters(self.functions[function])


def parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]]
