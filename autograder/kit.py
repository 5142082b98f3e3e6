"""Where the kit's files are, in a checkout, a handout or an installed wheel, and how to write one safely."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "bundled").is_dir()
ROOT = PACKAGE / "bundled" if INSTALLED else PACKAGE.parent
DATA = ROOT / "data"
SOLUTION = ROOT / "solution"
ASSIGNMENT = ROOT / "assignment"
HOMEWORKS = PACKAGE / "homeworks"
PRIVATE = ".buquan"  # in a course or a folder of marks: the private seed, and what was recorded with it


def write(path: Path, content: str | bytes) -> None:
    """Write all of `content` or nothing, so that a killed run leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
