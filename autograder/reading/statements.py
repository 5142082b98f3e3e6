"""A file as its top-level statements, such that a syntax error spoils only the one that it is in."""

import ast
import bisect
import re
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")
_PARSES_PER_CHARACTER = 20  # bounds the search for the end of a bracket or string that has none
_one_at_a_time = threading.Lock()  # Python 3.11 raises SystemError if two threads build a tree at once

warnings.filterwarnings("ignore", module="<student>")  # "D:\data" is the student's business


@dataclass(frozen=True, eq=False)
class Statement:
    line: int
    code: str
    node: ast.stmt | None = None
    error: SyntaxError | None = None  # its line counts from the top of the file

    @property
    def defines(self) -> str | None:
        """The name after `def` or `class`, whether or not the rest compiles."""
        if self.node:
            return self.node.name if isinstance(self.node, ast.FunctionDef | ast.ClassDef) else None
        match = _DEFINITION.match(re.sub(r"\A(@.*\n\s*)+", "", self.code))
        return match[1] if match else None


def parse(code: str) -> ast.Module:
    with _one_at_a_time:
        return ast.parse(code, "<student>")


def syntax_error(code: str) -> SyntaxError | None:
    parsed = _parse(code)
    return parsed if isinstance(parsed, SyntaxError) else None


def split(text: str) -> list[Statement]:
    lines = text.split("\n")
    whole = _parse(text)
    if isinstance(whole, ast.Module):
        return list(_statements(whole.body, lines))
    statements: list[Statement] = []
    for start, end, parsed in _pieces(lines):
        if isinstance(parsed, ast.Module):
            statements += _statements(ast.increment_lineno(parsed, start).body, lines)
            continue
        code = "\n".join(lines[start:end])
        parsed.lineno = min(start + (parsed.lineno or 1), end)
        parsed.msg = re.sub(r" \(detected at line \d+\)| on line \d+", "", parsed.msg)
        broken = Statement(start + 1, code, error=parsed)
        statements.append(broken)
        if not broken.defines and _has_stray_return(code):
            _rejoin(statements, lines, end)
    return statements


def _parse(code: str) -> ast.Module | SyntaxError:
    try:
        module = parse(code)
        compile(module, "<student>", "exec", dont_inherit=True)  # `return` outside a function shows only here
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("the code is nested too deeply, or holds a character that Python cannot read")
    return module


def _statements(nodes: list[ast.stmt], lines: list[str]) -> Iterator[Statement]:
    """The main guard is opened, and `import a, b` comes apart, so that each part can be run or left alone."""
    for node in nodes:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from _statements(node.body, lines)
        elif isinstance(node, ast.Import):
            parts = [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
            yield from (Statement(node.lineno, ast.unparse(part), part) for part in parts)
        else:
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            own = [line.encode() for line in lines[first - 1 : node.end_lineno]]  # columns count bytes
            own[-1] = own[-1][: node.end_col_offset]
            code = ast.unparse(node) if node.col_offset else b"\n".join(own).decode()
            yield Statement(first, code, node)


def _pieces(lines: list[str]) -> Iterator[tuple[int, int, ast.Module | SyntaxError]]:
    """Cut at the lines that begin in column 0, except where a bracket or a string runs on past one."""
    starts = [n for n, line in enumerate(lines) if _STARTS_STATEMENT.match(line)]
    cuts = [n for before, n in zip([None, *starts], starts, strict=False) if before is None or lines[before][0] != "@"]
    cuts.append(len(lines))
    budget = _PARSES_PER_CHARACTER * sum(map(len, lines))
    start = 0
    while start < len(lines):
        following = bisect.bisect(cuts, start)
        end = cuts[following]
        parsed = longer = _parse("\n".join(lines[start:end]))
        while isinstance(longer, SyntaxError) and _UNFINISHED.search(longer.msg) and budget > 0:
            following += 1
            if following == len(cuts):
                break
            code = "\n".join(lines[start : cuts[following]])
            budget -= len(code)
            longer = _parse(code)
            if isinstance(longer, ast.Module):
                parsed, end = longer, cuts[following]
        faulty = start + (getattr(parsed, "lineno", None) or 1) - 1
        if start < faulty < end and _is_stray(lines[faulty], before := _parse("\n".join(lines[start:faulty]))):
            parsed, end = before, faulty
        yield start, end, parsed
        start = end


def _is_stray(line: str, before: ast.Module | SyntaxError) -> bool:
    """Whether a space at its start has joined a top-level line to the finished statement above it."""
    if re.match(r"( {1,3}|[\u3000\xa0]+)def\s", line):
        return True
    match before:
        case ast.Module(body=[*_, ast.FunctionDef(body=[*_, ast.Return(col_offset=indent)])]):
            return len(line) - len(line.lstrip(" ")) in range(1, indent)
        case ast.Module(body=[*_, last]):
            return not hasattr(last, "body") and line[:1].isspace()
    return False


def _has_stray_return(code: str) -> bool:
    return bool(re.search(r"^\s*return\b", code, re.MULTILINE)) and not re.search(r"^\s*def\s", code, re.MULTILINE)


def _rejoin(statements: list[Statement], lines: list[str], end: int) -> None:
    """An answer typed in column 0 cuts its function short. Make the pieces one broken function again."""
    for index in range(len(statements) - 1, max(len(statements) - 20, -1), -1):
        function = statements[index]
        if function.defines:
            if function.node and isinstance(getattr(function.node, "body", [None])[-1], ast.Return):
                return
            error = function.error
            if error is None or isinstance(error, IndentationError):
                error = IndentationError("this line is not indented, so it is outside the function")
                error.lineno, error.offset = statements[index + 1].line, 1
            statements[index:] = [Statement(function.line, "\n".join(lines[function.line - 1 : end]), error=error)]
            return
