"""Which of the files beside the notebooks students get."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.notebooks.authoring.draft import Draft
from autograder.notebooks.code import statements
from autograder.notebooks.model import Cell, Kind
from autograder.reading.names import names


@dataclass
class Use:
    """What the solutions have done with the files."""

    read: set[str] = field(default_factory=set)  # with the hidden tests
    read_visibly: set[str] = field(default_factory=set)  # without them
    written: set[str] = field(default_factory=set)

    @property
    def outputs(self) -> set[str]:
        """What an earlier run of the solution has left behind."""
        return self.written - self.read


def handed_out(files: Collection[str], drafts: list[Draft], use: Use) -> set[str]:
    cells = [cell for draft in drafts for cell in draft.notebook.cells]
    chosen = _named_or_needed(files, cells, use) - use.outputs
    chosen = {name for name in chosen if not name.endswith(".ipynb")}  # it may be a copy with the answers
    for draft in drafts:
        chosen |= _under(files, draft.files)
    for draft in drafts:
        chosen -= _under(files, [*draft.private_files, draft.notebook.file])
    return chosen


def _named_or_needed(files: Collection[str], cells: list[Cell], use: Use) -> set[str]:
    """Without those that only a hidden test needs."""
    released = [cell.released or "" for cell in cells]
    visible_code = [_visible(cell) for cell in cells if cell.kind is not Kind.TEXT]
    hidden_code = [cell.source for cell in cells if cell.test.hidden]
    needed = use.read_visibly | named(files, visible_code)
    mentioned = named(files, released) | _in_named_folders(files, [*released, *visible_code])
    return needed | (mentioned - use.read - named(files, hidden_code))


def named(files: Collection[str], texts: Iterable[str]) -> set[str]:
    """Those whose name and folders all occur in the texts, and the modules that they import."""
    texts = list(texts)
    text = unquote("\n".join(texts))
    imported = {
        module for source in texts if "import" in source for s in statements(source) for module in names(s).imports
    }
    packages = {module.partition(".")[0] for module in imported}
    found = set()
    for name in files:
        parts = PurePosixPath(name).parts
        is_module = name.endswith(".py") and name.removesuffix(".py").replace("/", ".") in imported
        is_package = parts[1:] == ("__init__.py",) and parts[0] in packages
        if is_module or is_package or all(_occurs(part, text) for part in reversed(parts)):
            found.add(name)
    return found


def _visible(cell: Cell) -> str:
    return (cell.released or "") if cell.kind is Kind.TEST else cell.source


def _occurs(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?<![A-Za-z0-9_.-]){re.escape(name)}(?!\.?[A-Za-z0-9_-])", text))


def _in_named_folders(files: Collection[str], texts: list[str]) -> set[str]:
    """A folder is named by a string such as "images", "images/*.png" or f"images/{n}.png"."""
    strings = set(re.findall(r"""["'](?:\./)?([^"'\n*{%]+?)(?:/?["']|/[^"'\n/]*[*{%])""", "\n".join(texts)))
    return {name for name in files if strings & {folder.as_posix() for folder in PurePosixPath(name).parents[:-1]}}


def _under(files: Collection[str], listed: list[str]) -> set[str]:
    return {name for name in files if any(PurePosixPath(name).is_relative_to(path) for path in listed)}
