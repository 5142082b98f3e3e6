"""Looking for a solution's answers in the files that students get."""

import ast
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from autograder.authoring.solution import Blank, Solution
from autograder.language import tr

_TOKEN = re.compile(r"\w+|\S")
_FEWEST_TOKENS = 6  # a shorter expression may stand anywhere
_RENAMED_FROM = 12  # one of this length is known under other variables' names too
_SHARE = 0.6  # of a blank, beyond which it is given away
_LARGEST_SEARCHED = 20 * 2**20


class _Piece(NamedTuple):
    """A sentence of an answer, or one of its expressions."""

    size: int
    pattern: re.Pattern[str]
    is_telling: bool = True  # it is too long to stand somewhere by chance


def leaks(solution: Solution, files: Mapping[str, bytes]) -> Iterator[str]:
    """A message for each blank that one of the files gives away."""
    texts = {name: content[:_LARGEST_SEARCHED].decode(errors="replace") for name, content in files.items()}
    for name in [*solution.homework.graded, *solution.written]:
        for blank in solution.blanks_in(name):
            pieces = _sentences(solution, blank) if name in solution.written else _expressions(solution, name, blank)
            for file, text in texts.items():
                if line := _given_away_at(pieces, text):
                    what = tr(
                        f"{name} 的答案出现在学生会拿到的 {file}:{line}",
                        f"the answer to {name} is in {file}:{line}, which students get",
                    )
                    yield str(solution.error(blank[0], what, what))


def _given_away_at(pieces: list[_Piece], text: str) -> int | None:
    """The line of the longest telling piece, if those in the text are most of the answer, or every piece is there."""
    found = {piece: match for piece in pieces if (match := piece.pattern.search(text))}
    telling = [piece for piece in pieces if piece in found and piece.is_telling]
    is_most = sum(piece.size for piece in telling) >= _SHARE * sum(piece.size for piece in pieces)
    if telling and (is_most or all(piece in found for piece in pieces)):
        longest = max(telling, key=lambda piece: piece.size)
        return text.count("\n", 0, found[longest].start()) + 1
    return None


def _sentences(solution: Solution, blank: Blank) -> list[_Piece]:
    lines = [line.split() for line in solution.answer(blank).split("\n") if len(line.strip()) >= 12]
    return [_Piece(len(words), re.compile(r"[\s#]+".join(map(re.escape, words)))) for words in lines]


def _expressions(solution: Solution, function: str, blank: Blank) -> list[_Piece]:
    """Each statement's value, and what a loop runs over or an `if` tests. A short one is sought with its statement."""
    node = solution.functions[function]
    variables = {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    variables |= {argument.arg for argument in node.args.args}
    inside = [s for s in ast.walk(node) if isinstance(s, ast.stmt) and blank[0] < s.lineno < blank[1]]
    pieces = []
    for statement in sorted(inside, key=lambda statement: statement.lineno):
        parts = [getattr(statement, field, None) for field in ("value", "iter", "test")]
        if not (value := next(filter(None, parts), None)):
            continue
        tokens = _TOKEN.findall(ast.get_source_segment(solution.text, value) or "")
        if len(tokens) >= _FEWEST_TOKENS:
            pieces.append(_Piece(len(tokens), _pattern(tokens, variables if len(tokens) >= _RENAMED_FROM else set())))
        else:
            line = _TOKEN.findall(solution.program.lines[statement.lineno - 1].partition("#")[0])
            pieces.append(_Piece(len(tokens), _pattern(line, set()), is_telling=False))
    return pieces


def _pattern(tokens: list[str], variables: set[str]) -> re.Pattern[str]:
    parts, groups = [], dict[str, str]()
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token not in variables or before == "." or keyword.iskeyword(token):
            parts.append(r"\\?[\"']" if token in "\"'" else re.escape(token))
        elif token in groups:
            parts.append(f"(?P={groups[token]})")
        else:
            groups[token] = f"v{len(groups)}"
            parts.append(rf"\b(?P<{groups[token]}>[A-Za-z_]\w{{0,40}})")
    return re.compile(r"\s*".join(parts))
