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
    """What the solution of one notebook did with the files."""

    read: set[str] = field(default_factory=set)  # with its hidden tests
    read_visibly: set[str] = field(default_factory=set)  # without them
    written: set[str] = field(default_factory=set)


def handed_out(files: Collection[str], drafts: list[Draft], uses: list[Use]) -> set[str]:
    cells = [cell for draft in drafts for cell in draft.notebook.cells]
    visible_code = [_visible(cell) for cell in cells if cell.kind is not Kind.TEXT]
    hidden_code = [cell.source for cell in cells if cell.test.hidden]
    read = {name for use in uses for name in use.read}
    needed = {name for use in uses for name in use.read_visibly} | named(files, visible_code)
    secret = (read | named(files, hidden_code)) - needed
    released = [cell.released or "" for cell in cells]
    mentioned = named(files, released) | _in_named_folders(files, [*released, *visible_code])
    outputs = {name for use in uses for name in use.written} - read
    listed = _under(files, [name for draft in drafts for name in draft.files])
    private = _under(files, [name for draft in drafts for name in draft.private_files])
    chosen = {name for name in (needed | mentioned) - secret - outputs if not name.endswith(".ipynb")}
    return (chosen | listed) - private - {draft.notebook.file for draft in drafts}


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
