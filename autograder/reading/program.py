"""A file as statements, and how they refer to each other."""

import ast
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from autograder.reading.names import Names, names
from autograder.reading.source import Source, plain_python
from autograder.reading.statements import Statement, at_line, split, split_afresh


class Program:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = source.text.split("\n")
        self.statements = [part for statement in split(source.text) for part in _without_magic(statement)]
        self.names: dict[Statement, Names] = {statement: names(statement) for statement in self.statements}
        self.definitions: dict[str, Statement] = {}  # the last function, class or Class.method of each name
        self._binding: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            if statement.defines:
                self.definitions[statement.defines] = statement
                self.definitions |= {f"{statement.defines}.{m.defines}": m for m in statement.methods}
            for name in self.names[statement].binds:
                self._binding[name].append(statement)

    def binds(self, name: str) -> bool:
        return name in self.definitions or name in self._binding

    def is_inside(self, line: int, functions: Iterable[str]) -> bool:
        """Whether the line lies in the last definition of one of these."""
        return any(s.line <= line <= s.last_line for s in map(self.definitions.get, functions) if s)

    def plain_definition(self, name: str) -> Statement | None:
        """The `def` of this name, if nothing afterwards wraps, replaces or changes it."""
        owner = name.partition(".")[0]
        last = self._touching.get(owner, [None])[-1]
        return self.definitions.get(name) if last is self.definitions.get(owner) else None

    def needed_by(self, wanted: Iterable[str], statements: Iterable[Statement] = ()) -> set[Statement]:
        """`statements`, and those that bind or change a wanted name or anything that one of them reads."""
        kept = set(statements)
        seen = {*wanted, "*", *(name for statement in kept for name in self._mentions(statement))}
        pending = list(seen)
        while pending:
            for statement in self._touching.get(pending.pop(), []):
                if statement not in kept:
                    kept.add(statement)
                    pending += self._mentions(statement) - seen
                    seen |= self._mentions(statement)
        return kept

    def reach(self, start: Iterable[str], apart: Iterable[str] = ()) -> set[str]:
        """The names that calling these may come to use, without going through those `apart`."""
        seen = set(start)
        pending, closed = list(seen), set(apart)
        while pending:
            name = pending.pop()
            for statement in [] if name in closed else self._binding.get(name, []):
                found = self.names[statement]
                new = (found.uses if statement.defines else found.uses | found.reads) - seen
                seen |= new
                pending += new
        return seen

    def callees(self, function: str) -> set[str]:
        """The names that a function or a method may call. A method counts wherever its name follows a dot."""
        seen, pending = {function}, [function]
        for name in pending:
            definition = self.definitions.get(name)
            if definition and definition.methods:  # a class, which is being called
                new = {f"{name}.__init__"}
            elif definition and definition.node:
                found = names(definition)
                new = (
                    found.uses | found.reads | {m for m in self.definitions if m.partition(".")[2] in found.attributes}
                )
            else:
                new = self.reach([name])
            pending += new - seen
            seen |= new
        return seen

    @functools.cached_property
    def variables(self) -> set[str]:
        """The global names that are assigned to, rather than only defined or imported."""
        return {name for found in self.names.values() for name in found.binds - found.declares | found.sets}

    @functools.cached_property
    def constants(self) -> set[str]:
        """The global names that are assigned a literal, as in `SCALE = 2`."""
        return {name for s, found in self.names.items() if _assigns_a_literal(s.node) for name in found.binds}

    @functools.cached_property
    def _touching(self) -> dict[str, list[Statement]]:
        touching = defaultdict(list)
        setters = any(found.sets for found in self.names.values())
        for statement, found in self.names.items():
            touched = found.binds | found.changes | ({"*"} & found.aliases.keys())
            for called in self.reach(found.reads) if setters and not statement.defines else ():
                touched = touched.union(*(self.names[s].sets for s in self._binding.get(called, [])))
            for name in touched:
                touching[name].append(statement)
        return touching

    def _mentions(self, statement: Statement) -> set[str]:
        return self.names[statement].reads | self.names[statement].uses


def _assigns_a_literal(statement: ast.stmt | None) -> bool:
    return isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.Constant)


def _without_magic(statement: Statement) -> Iterator[Statement]:
    """Jupyter exports a %magic as a call, with the code that it ran in a string."""
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments)) if method in (
            "run_line_magic",
            "run_cell_magic",
        ):
            name, line, body = [*(str(getattr(argument, "value", "")) for argument in arguments), "", "", ""][:3]
            cell = f"%%{name} {line}\n{body}" if method == "run_cell_magic" else f"%{name} {line}"
            for inner in split_afresh(plain_python(cell)):
                if inner.node:
                    node = at_line(inner.node, statement.line)
                    yield replace(inner, line=statement.line, node=node, verbatim=False, guarded=statement.guarded)
        case _:
            yield statement
