"""A student's .py or .ipynb file as Python text."""

import bisect
import importlib.util
import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from autograder.language import UserError, tr
from autograder.reading.cells import Cell, read_notebook
from autograder.reading.files import binary_kind
from autograder.reading.statements import syntax_error

MAX_CODE_CHARACTERS = 500_000
MAX_CODE_LINES = 10_000

_CODE_NAME = re.compile(r"(?!\.|~\$).*\.(py|pyw|ipynb|txt|(ipynb\.json))", re.IGNORECASE | re.DOTALL)
_TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_PYLAB = re.compile(r"^%pylab.*", re.MULTILINE)
_MAGIC = re.compile(
    r"^([ \t]*)(%[a-zA-Z]|![^=]|\?|[\w.]+\?\??[ \t]*$|\w+[ \t]*=[ \t]*[!%]|(pip|conda|cd|ls)[ \t]+[^=( \t])"
    r"(?:.*\\\n)*.*",
    re.MULTILINE,
)
_CELL_MAGIC = re.compile(r"((?:\s|#.*\n)*)%%(\w+)(.*)")
_CELL_MAGICS_THAT_RUN_PYTHON = ("time", "capture", "prun")


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    notes: tuple[str, ...] = ()
    cells: tuple[tuple[int, str], ...] = ()  # for a notebook: each cell's first line in `text`, and its name
    neighbours: Mapping[str, bytes] = field(default_factory=dict)  # the student's other modules, by relative path
    written: Mapping[str, str] = field(default_factory=dict)  # a notebook's Markdown answers, by their cells' ids
    notebook: tuple[Cell, ...] = ()  # every cell, as it was read

    @property
    def skipped(self) -> list[tuple[str, str]]:
        """The magic and the code of each cell that is left out of `text`, such as a %%demo."""
        magics = [_CELL_MAGIC.match(cell.source) for cell in self.notebook if cell.kind == "code"]
        return [(magic[2], magic.string[magic.end() :]) for magic in magics if magic and not _runs_python(magic)]

    def end_of_cell(self, line: int) -> int:
        """The last line of the cell that holds this one."""
        return next((first - 1 for first, _ in self.cells if first > line), self.text.count("\n"))

    def locate(self, line: int) -> tuple[str | None, int]:
        """The cell, if this is a notebook, and the line within the cell or the file."""
        if not self.cells:
            return None, line
        first, cell = self.cells[max(bisect.bisect(self.cells, line, key=lambda c: c[0]) - 1, 0)]
        return cell, line - first + 1


def may_be_code(name: str) -> bool:
    return bool(_CODE_NAME.fullmatch(PurePath(name).name))


def read_source(name: str, content: bytes) -> Source:
    if (kind := binary_kind(content)) == "HTML":
        raise UserError(
            f"{name} 是一个网页（HTML），不是代码。请从 Jupyter 的“文件”菜单下载 .ipynb，不要用浏览器的“另存为”。",
            f"{name} is a web page (HTML), not code. Download the .ipynb from Jupyter's File menu, "
            "not with the browser's Save As.",
        )
    if kind:
        raise UserError(
            f"{name} 是 {kind} 文件，不是代码。需要的是 .py 或 .ipynb 文件；如果是压缩包，请先解压。",
            f"{name} is a {kind} file, not code. A .py or .ipynb file is needed; if this is an archive, unpack it.",
        )
    text, notes = _decode(name, content)
    if not text.strip():
        raise UserError(f"{name} 是空文件。是不是忘了保存？", f"{name} is empty. Was it saved?")
    if re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text) or (name.lower().endswith(".ipynb") and text[0] == "{"):
        cells, _ = read_notebook(name, text)
        code, written = _sorted_out(cells)
        return replace(from_cells(name, code), written=written, notebook=tuple(cells))
    return _within_limits(Source(name, text, notes))


def from_cells(name: str, cells: Iterable[str]) -> Source:
    """Code cells as one text. Only the lines that are not Python change, so line numbers hold."""
    cells = [re.sub(r"\r\n?", "\n", cell) for cell in cells]
    _within_limits(Source(name, "\n".join(cells)))
    starts = itertools.accumulate((cell.count("\n") + 1 for cell in cells), initial=1)
    text = "".join(plain_python(cell) + "\n" for cell in cells)
    return Source(name, text, cells=tuple(zip(starts, _cell_names(cells), strict=False)))


def _cell_names(cells: list[str]) -> Iterator[str]:
    """By its function, or else its first words: Jupyter's numbers differ from screen to screen."""
    heads = []
    for cell in cells:
        found = re.search(r"^ *((?:def|class) \w+)", cell, re.MULTILINE) or re.search(r"(\S.{0,29})", cell)
        heads.append(found[1] if found else "")
    totals, seen = Counter(heads), Counter[str]()
    for head in heads:
        seen[head] += 1
        yield f'"{head}"' + (f" ({seen[head]}/{totals[head]})" if totals[head] > 1 else "")


def _decode(name: str, content: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, with a note if Python itself would refuse to read it."""
    try:
        if b"\0" not in content:
            return importlib.util.decode_source(content), ()
    except (SyntaxError, ValueError, LookupError):
        pass
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1).best()
    if match is None or "\0" in str(match):
        raise UserError(
            f"{name} 不是文本文件，或者编码无法识别。请用 UTF-8 编码保存。",
            f"{name} is not text, or its encoding is unknown. Save it as UTF-8.",
        )
    encoding = {"gb18030": "GBK", "utf_16": "UTF-16"}.get(match.encoding, match.encoding)
    note = tr(
        f"文件的编码是 {encoding}。这不影响分数，但要用 Python 运行它，需另存为 UTF-8。",
        f"The file is saved as {encoding}. That costs nothing, but Python itself needs it saved as UTF-8.",
    )
    return re.sub(r"\r\n?", "\n", str(match)), (note,)


def _sorted_out(cells: list[Cell]) -> tuple[list[str], dict[str, str]]:
    """The code, and the written answers. An answer cell is code even if it was made Markdown, as for nbgrader."""
    code, written, open_answers = [], dict[str, str](), list[str]()
    for cell in cells:
        role = cell.nbgrader
        if role.get("solution") and role.get("grade"):
            open_answers = [str(role.get("grade_id"))]
            written[open_answers[0]] = cell.source
        elif cell.kind != "code" and not role.get("solution"):
            open_answers = cell.tags or open_answers
            written |= {id: f"{written.get(id, '')}\n{cell.source}" for id in open_answers[:9]}  # it goes on below
        elif role.get("locked") and "autograder.notebook" in cell.source:
            continue  # nbgrader puts such a cell back as it was
        else:
            code.append(cell.source)
            open_answers = []
    return code or [""], written


def plain_python(cell: str) -> str:
    if magic := _CELL_MAGIC.match(cell):
        if not _runs_python(magic):
            return "\n" * cell.count("\n")
        cell = magic[1] + cell[magic.end() :]
    if syntax_error(cell) is None:
        return cell
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]+)", cell):  # Jupyter takes the first line's indent off every line
        cell = re.sub(f"^{indent[1]}", "", cell, flags=re.MULTILINE)
    cell = textwrap.dedent(cell)
    cell = _PYLAB.sub("import numpy as np, matplotlib.pyplot as plt; from pylab import *", _TIMED.sub(r"\1", cell))
    return _MAGIC.sub(_without_magic, cell)


def _runs_python(magic: re.Match[str]) -> bool:
    return magic[2] in _CELL_MAGICS_THAT_RUN_PYTHON or magic[3].rstrip().endswith(".py")  # as %%writefile does


def _without_magic(magic: re.Match[str]) -> str:
    """Unless it continues an expression, as a line that begins with % may."""
    above = magic.string[max(magic.start() - 400, 0) : magic.start()].splitlines()[-1:]
    if magic[2].startswith("%") and any(line.count("(") > line.count(")") and "#" not in line for line in above):
        return magic[0]
    return f"{magic[1]}pass" + "\n" * magic[0].count("\n")


def _within_limits(source: Source) -> Source:
    if len(source.text) > MAX_CODE_CHARACTERS or source.text.count("\n") > MAX_CODE_LINES:
        raise UserError(
            f"{source.name} 太大，代码的上限是 {MAX_CODE_LINES} 行、{MAX_CODE_CHARACTERS} 个字符。",
            f"{source.name} is too large: the limit is {MAX_CODE_LINES} lines or {MAX_CODE_CHARACTERS} characters.",
        )
    return source
