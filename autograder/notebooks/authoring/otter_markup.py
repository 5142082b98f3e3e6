"""The markup within the cells of an Otter notebook: its configuration, and what is cut out of the code."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import yaml

from autograder.notebooks.authoring.draft import Refused
from autograder.reading.cells import Cell

_FENCED = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)
_DIRECTIVE = re.compile(r"#\s+(assignment\s+config|(?:begin|end)\s+(?:question|prompt|solution|tests))", re.IGNORECASE)
_IGNORED_CELL = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_DROPPED = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
_SOLUTION_LINE = re.compile(r"# ?SOLUTION")
_TARGET = r"[\w.]+(\[[^=]*\])?"
_TARGETS = re.compile(rf"\s*{_TARGET}(,\s*{_TARGET})*,?\s*=(?!=)")


def unfenced(cells: list[Cell]) -> Iterator[Cell]:
    """A block fenced as ```otter, in a Markdown cell, is a raw cell of its own. Cells marked to be ignored go."""
    for cell in cells:
        pieces = _FENCED.split(cell.source) if cell.kind == "markdown" else [cell.source]
        parts = [
            replace(cell, kind="raw" if number % 2 else cell.kind, source=piece.strip("\n"))
            for number, piece in enumerate(pieces)
            if piece.strip()
        ]
        yield from (part for part in (parts if len(pieces) > 1 else [cell]) if not _IGNORED_CELL.match(part.source))


def directive(cell: Cell) -> str:
    """Such as "begin question"; empty for an ordinary cell."""
    found = _DIRECTIVE.match(cell.source) if cell.kind == "raw" else None
    return " ".join(found[1].lower().split()) if found else ""


def settings(text: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise Refused(f"无法读取这里的 YAML：{error}", f"its YAML cannot be read: {error}") from None
    if not isinstance(found, dict):
        raise Refused("这里的 YAML 应是“键: 值”", "its YAML must be `key: value` lines")
    return found


def without_ignored(source: str) -> str:
    lines = _outside(source, r"(?i)\s*#\s*BEGIN\s*IGNORE", "# END IGNORE")
    return "\n".join(line for line, begins in lines if not begins and not line.rstrip().endswith("# IGNORE"))


def without_solution(source: str) -> str:
    kept = []
    for line, begins in _outside(source, r"\s*# BEGIN SOLUTION", "# END SOLUTION"):
        indent = line[: len(line) - len(line.lstrip())]
        if line.rstrip().endswith(_DROPPED) or (begins and "SOLUTION NO PROMPT" in line):
            continue
        if begins:
            kept.append(f"{indent}...")
        elif _SOLUTION_LINE.search(line):
            targets = _TARGETS.match(line)
            kept.append(f"{targets[0]} ..." if targets else f"{indent}...")
        else:
            kept.append(line)
    return "\n".join(kept)


def _outside(source: str, begin: str, end: str) -> Iterator[tuple[str, bool]]:
    """The lines outside the marked regions, and the first line of each region, with whether it is that."""
    inside = False
    for line in source.split("\n"):
        begins, ends = bool(re.match(begin, line)), line.rstrip().endswith(end)
        if (begins and inside) or (ends and not inside):
            break
        if begins or not inside:
            yield line, begins
        inside = (inside or begins) and not ends
    else:
        if not inside:
            return
    raise Refused(f"{end} 和它的 BEGIN 不成对", f"{end} and its BEGIN are not in pairs")
