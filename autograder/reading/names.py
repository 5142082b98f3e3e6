"""Which global names one top-level statement binds, reads and changes."""

import ast
import functools
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.reading.statements import Statement, parse

_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    declares: set[str] = field(default_factory=set)  # bound by def, class or import, rather than by assignment
    reads: set[str] = field(default_factory=set)
    binds_when_called: set[str] = field(default_factory=set)  # through `global`
    stores_into: set[str] = field(default_factory=set)  # a[i] = …, a.b = …
    calls_on: set[tuple[str, str]] = field(default_factory=set)  # (a, b) for the statement a.b(…)
    aliases: dict[str, str] = field(default_factory=dict)  # imported name → its module
    imports: set[str] = field(default_factory=set)  # every module that it may import, in functions too


def names(statement: Statement) -> Names:
    if statement.node:
        return _analyse(statement.code)
    if statement.defines:
        return Names(binds={statement.defines}, declares={statement.defines})
    if match := re.match(r"\s*(?:from\s+\S+\s+)?import\s+([^#\n]*)", statement.code):
        return Names(binds=set(re.findall(r"(\w+)\b(?!\s+as\b|\.)", match[1])))
    return Names(binds=set(re.findall(r"\A\s*(\w+)\s*[=＝]", statement.code)))


def root(node: ast.expr) -> str:
    """`a`, for a.b[0].c()."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


@functools.lru_cache(maxsize=512)  # a class's files share most of their statements
def _analyse(code: str) -> Names:
    found = Names()
    module = parse(code)
    if any(isinstance(node, _COMPREHENSIONS) for node in ast.walk(module)):
        code = ast.unparse(_AsGenerators().visit(module))
    table = symtable.symtable(code, "<student>", "exec")
    for symbol in table.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            found.binds.add(symbol.get_name())
        if symbol.is_imported() or symbol.is_namespace():
            found.declares.add(symbol.get_name())
        if symbol.is_referenced():
            found.reads.add(symbol.get_name())
    scopes = table.get_children()
    for scope in scopes:
        scopes += scope.get_children()
        found.reads.update(s.get_name() for s in scope.get_symbols() if s.is_global())
        found.binds_when_called.update(s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_assigned())
    for node in _at_top_level(module):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                found.stores_into.add(root(node))
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method)) as call):
                found.calls_on.add((root(call), method))
            case ast.Import(names=aliases):
                found.aliases.update({a.asname or a.name.partition(".")[0]: a.name for a in aliases})
            case ast.ImportFrom(module=str(origin), names=aliases):
                found.aliases.update({a.asname or a.name: origin for a in aliases})
    for node in ast.walk(module):
        match node:
            case ast.Import(names=aliases):
                found.imports.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=str(origin), names=aliases, level=0):
                found.imports.update([origin, *(f"{origin}.{alias.name}" for alias in aliases)])
    return found


class _AsGenerators(ast.NodeTransformer):
    """From Python 3.12, symtable mixes a comprehension's variables, but not a generator's, into the outer scope."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node, _COMPREHENSIONS):
            return node
        element = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
        return ast.GeneratorExp(element, node.generators)


def _at_top_level(module: ast.Module) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [module]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)
