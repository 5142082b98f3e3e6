"""Telling a blank from an attempt."""

import ast
import re
from collections.abc import Iterator

MARK = "请补全"
STUB = f'raise NotImplementedError("{MARK}")'


def is_stub(node: ast.AST) -> bool:
    """With any message, but not with an answer typed in place of one."""
    match node:
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name), args=[])):
            return name == "NotImplementedError"
        case ast.Raise(exc=ast.Call(func=ast.Name(id="NotImplementedError"), args=[ast.Constant(value=str(message))])):
            return MARK in message or not re.search(r"=|\b(np|tf)\.", message)
    return False


def live_stubs(module: ast.Module) -> list[tuple[str, int]]:
    """(function, line) of each stub that no `return` shields, from the top of the file."""
    stubs = []
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            for statement in function.body:
                if isinstance(statement, ast.Return):
                    break
                stubs += [(function.name, node.lineno) for node in simple_statements(statement) if is_stub(node)]
    return stubs


def simple_statements(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements in `node` that hold no others, from the top."""
    inner = [n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt | ast.ExceptHandler | ast.match_case)]
    if isinstance(node, ast.stmt) and not inner:
        yield node
    for child in inner:
        yield from simple_statements(child)


def own_lines(function: ast.AST, given: frozenset[str]) -> list[int]:
    """The lines on which a student wrote something that is not among the `given` statements."""
    return [node.lineno for node in simple_statements(function) if not _is_filler(node) and ast.dump(node) not in given]


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Return(value=None) | ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(value=value) | ast.Return(value=value) | ast.Expr(value=value):
            return (isinstance(value, ast.Constant) and value.value in (None, ...)) or getattr(value, "id", "") == MARK
    return is_stub(node)
