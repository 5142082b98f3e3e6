"""The cells of an .ipynb file.

It is read as plain JSON: nbformat takes a second to import, and refuses cells that have lost their metadata.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.language import UserError


@dataclass(frozen=True)
class Cell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def nbgrader(self) -> dict[str, Any]:
        """Its settings there: grade, solution, locked, task, points and grade_id."""
        return dict(self.metadata.get("nbgrader") or {})

    @property
    def tags(self) -> list[str]:
        tags = self.metadata.get("tags")
        return [str(tag) for tag in tags] if isinstance(tags, list) else []


def read_notebook(name: str, content: str | bytes) -> tuple[list[Cell], dict[str, Any]]:
    """The cells, and the notebook's own metadata. `name` is for the UserError that a damaged file raises."""
    try:
        notebook = json.loads(content)
        return [_cell(cell) for cell in notebook["cells"]], dict(notebook.get("metadata") or {})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UserError(
            f"{name} 不是完整的 notebook，可能已损坏。请在 Jupyter 里重新保存。",
            f"{name} is not a whole notebook; it may be damaged. Save it again from Jupyter.",
        ) from None


def _cell(stored: dict[str, Any]) -> Cell:
    source = "".join(stored.get("source") or "").encode(errors="replace").decode()
    metadata = dict(stored.get("metadata") or {})
    if "nbgrader" in metadata:
        metadata["nbgrader"] = dict(metadata["nbgrader"] or {})
    return Cell(
        kind=str(stored["cell_type"]),
        source=source.replace("\r\n", "\n").replace("\r", "\n"),
        id=str(stored.get("id") or ""),
        metadata=metadata,
        outputs=list(stored.get("outputs") or []),
        attachments=dict(stored.get("attachments") or {}),
    )
