"""Looking for answers and hidden tests in the files that students get."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.language import tr
from autograder.notebooks.code import first_words
from autograder.notebooks.model import Cell, Kind, Notebook

_SHORTEST = 12  # characters, spaces aside; a shorter line may stand anywhere
_SHARE = 0.6  # of what a cell keeps secret, beyond which it is given away
_LARGEST_SEARCHED = 20 * 2**20
_COMMONPLACE = re.compile(r"\s*(#|import |from \S+ import )|.*(BEGIN|END) (SOLUTION|MARK SCHEME|PROMPT)")


def leaks(notebook: Notebook, files: Mapping[str, bytes]) -> Iterator[str]:
    """A message for each cell whose secret one of the files gives away."""
    texts = {name: _squeezed(_text(name, content)) for name, content in files.items()}
    for cell in notebook.cells:
        secret = _secret_lines(cell)
        for name, text in texts.items():
            found = [line for line in secret if line in text]
            if found and sum(map(len, found)) >= _SHARE * sum(map(len, secret)):
                where = f"{notebook.file}, {cell.task or first_words(cell.source)}"
                zh, en = ("隐藏的测试", "hidden test") if cell.kind is Kind.TEST else ("答案", "answer")
                yield tr(
                    f"{where}：{zh}出现在学生会拿到的 {name}", f"{where}: the {en} is in {name}, which students get"
                )


def _secret_lines(cell: Cell) -> list[str]:
    released = _squeezed(cell.released or "")
    lines = [line for line in cell.source.split("\n") if not _COMMONPLACE.match(line)]
    squeezed = [_squeezed(re.sub(r"#\s*SOLUTION.*", "", line)) for line in lines]
    return [line for line in squeezed if len(line) >= _SHORTEST and line not in released]


def _text(name: str, content: bytes) -> str:
    """Of JSON, its strings as they read, without their escapes."""
    text = content[:_LARGEST_SEARCHED].decode(errors="replace")
    try:
        return "".join(_strings(json.loads(text))) if name.endswith((".ipynb", ".json")) else text
    except (ValueError, RecursionError):
        return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace('"', "'")
