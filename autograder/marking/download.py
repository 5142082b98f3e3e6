"""A folder or a zip as a flat list of its files. An archive is read in memory and never unpacked to disk."""

import functools
import io
import itertools
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from autograder.language import UserError, tr
from autograder.reading.files import MB, refuse_large
from autograder.reading.source import may_be_code

MAX_ARCHIVE_BYTES = 100 * MB  # of an archive inside another, which is held in memory
MAX_ARCHIVE_DEPTH = 4
MAX_INFLATION = 300  # times what a file takes up in the download
_SMALL = MB // 10
_MAX_INDEX_BYTES = 16 * MB
_UTF_8 = 0x800  # the flag by which an entry says that its name is UTF-8
_LITTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|venv|site-packages|autograder|Thumbs\.db|desktop\.ini", re.DOTALL
)
_UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)

Keep = Callable[[bytes], str]  # stores a file's content, and returns the name by which to get it back


class File(NamedTuple):
    """`path` runs through archives as through folders: 1班/张三.zip/a.py. An empty folder's ends in a slash."""

    path: str
    size: int = 0
    content: str = ""  # only what may be code is kept
    problem: str = ""  # why it could not be read


class _Found(NamedTuple):
    path: str
    size: int
    open: Callable[[], IO[bytes]]
    packed: float  # the bytes that it takes up in the download
    depth: int = 0  # the archives around it


def list_files(root: Path, keep: Keep, skip: frozenset[Path] = frozenset()) -> list[File]:
    if root.is_dir():
        return sorted(_in_folder(root, "", keep, skip))
    if not (root.is_file() and _is_zip(root.name)):
        raise UserError(f"{root} 不是文件夹或 .zip。", f"{root} is not a folder or a .zip.")
    with root.open("rb") as file:
        try:
            members = _members(file, _on_disk(root, ""))
        except _UNREADABLE as error:
            raise _unreadable(root.name, error) from None
        return sorted(_unpacked(members, keep))


def name_of(path: Path) -> str:
    if re.search("[\udc80-\udcff]", path.name):  # unpacked from a zip that Chinese Windows made
        return os.fsencode(path.name).decode("gb18030", "replace")
    return path.name


def _in_folder(folder: Path, prefix: str, keep: Keep, skip: frozenset[Path]) -> Iterator[File]:
    try:
        inside = [path for path in folder.iterdir() if path not in skip and not _LITTER.fullmatch(path.name)]
    except OSError as error:
        yield File(prefix, problem=str(_unreadable(folder.name, error)))
        return
    if prefix and not inside:
        yield File(prefix)
    for path in inside:
        name = prefix + name_of(path)
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            zh, en = f"{name} 是链接或特殊文件，没有读取。", f"{name} is a link or a special file, and was not read."
            yield File(name, problem=tr(zh, en))
        elif path.is_dir():
            yield from _in_folder(path, f"{name}/", keep, skip)
        else:
            yield from _files(_on_disk(path, name), keep)


def _on_disk(path: Path, name: str) -> _Found:
    size = path.stat().st_size
    return _Found(name, size, lambda: path.open("rb"), size)


def _files(found: _Found, keep: Keep) -> list[File]:
    """The file itself, or what it holds if it is a zip."""
    name = found.path.rpartition("/")[2]
    if not (_is_zip(name) or may_be_code(name)):
        return [File(found.path, found.size)]
    try:
        content = _read(found, name)
    except UserError as problem:
        return [File(found.path, problem=str(problem))]
    with content:
        if not _is_zip(name):
            return [File(found.path, found.size, keep(content.read()))]
        try:
            members = _members(content, found)
        except _UNREADABLE as error:
            return [File(found.path, problem=str(_unreadable(name, error)))]
        return _unpacked(members, keep) or [File(f"{found.path}/")]


def _read(found: _Found, name: str) -> IO[bytes]:
    """No more than the stated size, whatever the entry really unpacks to. A zip on the disk stays there."""
    try:
        if _is_zip(name) and found.depth == 0:
            return found.open()
        _refuse_past_limits(found, name)
        with found.open() as file:
            return io.BytesIO(file.read(found.size))
    except _UNREADABLE as error:
        raise _unreadable(name, error) from None


def _refuse_past_limits(found: _Found, name: str) -> None:
    if not _is_zip(name):
        refuse_large(name, found.size)
    elif found.depth >= MAX_ARCHIVE_DEPTH:
        most = MAX_ARCHIVE_DEPTH
        raise UserError(
            f"{name} 超过了 {most} 层压缩包的上限。", f"{name} is past the limit of {most} levels of archives."
        )
    refuse_large(name, found.size, MAX_ARCHIVE_BYTES)
    if found.size > _SMALL + MAX_INFLATION * found.packed:
        raise UserError(
            f"{name} 解压后大了 {MAX_INFLATION} 倍以上，没有读取。确有需要请手动解压。",
            f"{name} unpacks to over {MAX_INFLATION} times its size, and was not read. Unpack it if you trust it.",
        )


def _members(file: IO[bytes], archive: _Found) -> list[_Found | File]:
    """What an archive holds, from its index alone. A File is a folder that holds nothing but litter."""
    packed = zipfile.ZipFile(bounded := _BoundedIndex(file))
    bounded.is_index = False
    unmarked = [entry.orig_filename.encode("cp437") for entry in packed.infolist() if not entry.flag_bits & _UTF_8]
    encoding = _encoding(unmarked)
    prefix = f"{archive.path}/" if archive.path else ""
    share = archive.packed / (archive.size or 1)
    members: dict[str, _Found | File] = {}
    folders = set()
    for entry in packed.infolist():
        name = entry.filename
        if not entry.flag_bits & _UTF_8:
            name = entry.orig_filename.encode("cp437").decode(encoding, "replace")
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        litter = next((n for n, part in enumerate(parts) if _LITTER.fullmatch(part)), None)
        path = prefix + "/".join(parts[:litter])
        if litter is not None or name.endswith(("/", "\\")):
            folders.add(f"{path}/" if parts[:litter] else "")
        elif parts:
            open = functools.partial(_open, packed, entry)
            members[path] = _Found(path, entry.file_size, open, entry.compress_size * share, archive.depth + 1)
    return [*members.values(), *map(File, _empty(folders - {""}, list(members)))]


def _empty(folders: set[str], files: list[str]) -> list[str]:
    """In sorted order, whatever a folder holds comes straight after it."""
    paths = sorted([*folders, *files])
    following = dict(itertools.pairwise(paths))
    return [folder for folder in folders if not following.get(folder, "").startswith(folder)]


def _unpacked(members: list[_Found | File], keep: Keep) -> list[File]:
    files = []
    for member in members:
        files += [member] if isinstance(member, File) else _files(member, keep)
    return files


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unboundedly
        raise NotImplementedError("only the usual Deflate compression is read")
    return archive.open(entry)


class _BoundedIndex(io.RawIOBase):
    """zipfile reads an archive's whole index at once, however large it claims to be."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.is_index = file, True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = -1, /) -> bytes:
        if self.is_index and size > _MAX_INDEX_BYTES:
            raise zipfile.BadZipFile("too many entries")
        return self._file.read(size)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _unreadable(name: str, error: Exception) -> UserError:
    why = re.sub(r"<ZipInfo.*?>", "", str(error))[:100]
    return UserError(
        f"无法读取 {name}，它可能已损坏或有密码（{why}）。",
        f"{name} cannot be read: damaged, or locked by a password ({why}).",
    )


def _encoding(names: list[bytes]) -> str:
    """A zip does not say whether macOS wrote its names (UTF-8) or Chinese Windows did (GBK).

    A few GBK names, such as 陆平, are valid UTF-8 too, but then each character comes out as a sign or a letter below
    U+0800. So does the é of José, but that has plain letters beside it.
    """
    joined = b"/".join(names)
    text = joined.decode("utf-8", "replace")
    if "\ufffd" in text:
        return "gb18030"
    if re.search("[\u0800-\U0010ffff]|[A-Za-z][\xc0-\u024f\u0300-\u036f]|[\xc0-\u024f][a-z]|[\u0370-\u06ff]{4}", text):
        return "utf-8"
    return "gb18030"
