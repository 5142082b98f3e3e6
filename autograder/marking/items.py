"""Folders and zip archives as one kind of tree. An archive is read in memory and never unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from autograder.language import UserError
from autograder.reading.files import MB

_MAX_INDEX_BYTES = 16 * MB
_LITTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|venv|site-packages|autograder|Thumbs\.db|desktop\.ini|timestamp\.txt", re.DOTALL
)


@dataclass
class Item:
    """A folder has `inside`; a file has `open`; a link or a device has neither, and is never followed."""

    name: str
    size: int = 0
    inside: Callable[[], list["Item"]] | None = None
    open: Callable[[], IO[bytes]] | None = None
    on_disk: bool = False
    series: str = ""  # shared by successive uploads of one file

    @property
    def is_zip(self) -> bool:
        return bool(self.open) and self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        """No more than the stated size, whatever the entry really unpacks to."""
        assert self.open
        with _readable(self.name), self.open() as file:
            left, chunks = self.size, []
            while left > 0 and (chunk := file.read(min(left, MB))):
                chunks.append(chunk)
                left -= len(chunk)
            return b"".join(chunks)


def from_disk(path: Path, skip: frozenset[Path] = frozenset()) -> Item:
    name = _name(os.fsencode(path.name)) if re.search("[\udc80-\udcff]", path.name) else path.name
    if path.is_symlink() or not (path.is_dir() or path.is_file()):
        return Item(name)
    if path.is_file():
        return Item(name, path.stat().st_size, open=lambda: path.open("rb"), on_disk=True)

    def inside() -> list[Item]:
        with _readable(name):
            return [
                from_disk(p, skip) for p in sorted(path.iterdir()) if p not in skip and not _LITTER.fullmatch(p.name)
            ]

    return Item(name, inside=inside)


def unzip(item: Item) -> list[Item]:
    assert item.open
    with _readable(item.name):
        archive = zipfile.ZipFile(_Bounded(item.open() if item.on_disk else io.BytesIO(item.read())))  # type: ignore[arg-type]
    entries = []
    for entry in archive.infolist():
        name = entry.filename if entry.flag_bits & 0x800 else _name(entry.orig_filename.encode("cp437"))
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        litter = next((n for n, part in enumerate(parts) if _LITTER.fullmatch(part)), None)
        if litter is None and not name.endswith(("/", "\\")):
            entries.append((parts, entry))
        elif folder := parts[:litter]:  # a student whose folder is empty still gets a row
            entries.append(([*folder, ""], entry))
    return _level(archive, [(parts, entry) for parts, entry in entries if parts])


def _level(archive: zipfile.ZipFile, entries: list[tuple[list[str], zipfile.ZipInfo]]) -> list[Item]:
    def file(name: str, entry: zipfile.ZipInfo) -> Item:
        def open() -> IO[bytes]:
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unboundedly
                raise NotImplementedError("only the usual Deflate compression is read")
            return archive.open(entry)

        return Item(name, entry.file_size, open=open)

    def folder(name: str, members: list[Any]) -> Item:
        return Item(name, inside=lambda: _level(archive, members))

    folders: dict[str, list[Any]] = {}
    for parts, entry in entries:
        if len(parts) > 1:
            folders.setdefault(parts[0], []).append((parts[1:], entry))
    files = [file(parts[0], entry) for parts, entry in entries if len(parts) == 1 and parts[0]]
    return sorted([*files, *(folder(name, members) for name, members in folders.items())], key=lambda item: item.name)


class _Bounded(io.BufferedReader):
    """zipfile reads an archive's whole index at once, so this refuses a huge one before it is parsed."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_INDEX_BYTES:
            raise zipfile.BadZipFile("too many entries")
        return super().read(size)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        why = re.sub(r"<ZipInfo.*?>", "", str(error))[:100]
        raise UserError(
            f"无法读取 {name}，它可能已损坏或有密码（{why}）。",
            f"{name} cannot be read: damaged, or locked by a password ({why}).",
        ) from None


def _name(raw: bytes) -> str:
    """A zip does not say whether macOS wrote a name (UTF-8) or Chinese Windows did (GBK).

    A few GBK names, 郑伟 among them, are valid UTF-8 too, but then come out in scripts below U+0800.
    """
    text = raw.decode("utf-8", "replace")
    return raw.decode("gb18030", "replace") if re.search("[\ufffd\u0250-\u02ff\u0370-\u07ff]", text) else text
