"""The term's files in .buquan/: a database of records with a copy beside it, and the code and rosters as given."""

import contextlib
import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autograder import kit
from autograder.language import UserError, printable, tr

FORMAT = 3
_DAMAGED = (sqlite3.DatabaseError, zlib.error, ValueError, TypeError)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def digest_of(*values: object) -> str:
    return digest(ascii(values).encode())


def later_release(folder: Path) -> UserError:
    return UserError(
        f"{folder} 是更新版本的 buquan 写的。请先升级。",
        f"{folder} was written by a later release of buquan. Upgrade first.",
    )


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other runs out of this folder. SQLite's lock is the system's own, so it ends with the process."""
    path = out / kit.PRIVATE / "lock"
    made = [folder for folder in path.parents if not folder.exists()]
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.write_bytes(b"")  # it holds nothing, and so cannot stay damaged
    database = sqlite3.connect(path, timeout=0)
    try:
        database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            database.close()
            raise UserError(
                f"另一个 mark 正在使用 {out}，这次什么也没有改动。请等它结束后再运行。",
                f"Another run of mark is using {out}, so nothing was changed. Run this again when it has ended.",
            ) from None
        zh = f"无法锁定 {out}（{error}）。请不要同时运行两个 mark。"
        print(printable(tr(zh, f"{out} cannot be locked ({error}). Do not run mark twice at once.")))
    try:
        yield
    finally:
        database.close()
        with contextlib.suppress(OSError):
            if made and list(path.parent.iterdir()) == [path]:  # a refused run leaves nothing behind
                path.unlink()
                for folder in made:
                    folder.rmdir()


class Store:
    """Records by name. Each is compressed JSON, whose checksum keeps a damaged one from being believed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path, self._copy = folder / "term.db", folder / "term.copy.db"
        self._whole: set[str] = set()
        self._writing = threading.Lock()
        self._records = self._load()

    def __contains__(self, name: str) -> bool:
        return name in self._records

    def read(self, name: str) -> Any:
        """A record's data, or None if there is none."""
        return json.loads(self._records[name]) if name in self._records else None

    def write(self, records: Mapping[str, object]) -> None:
        """All of these or none. Dataclasses are written as their fields."""
        texts = {name: json.dumps(data, default=vars, separators=(",", ":")).encode() for name, data in records.items()}
        changed = {name: text for name, text in texts.items() if text != self._records.get(name)}
        if not changed:
            return
        rows = [(name, zlib.compress(name.encode() + text, 1)) for name, text in changed.items()]
        try:
            with self._writing, contextlib.closing(sqlite3.connect(self._path)) as database, database:
                database.execute("BEGIN")
                database.execute("CREATE TABLE IF NOT EXISTS records (name TEXT PRIMARY KEY, data BLOB)")
                database.execute(f"PRAGMA user_version = {FORMAT}")
                database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            raise UserError(
                f"无法写入 {self._path}（{error}）。已有的记录没有受损；腾出空间后请再运行一次。",
                f"{self._path} cannot be written ({error}). What it held is whole: make room, and run this again.",
            ) from None
        self._records |= changed

    def back_up(self) -> None:
        content = self._path.read_bytes()
        if not self._copy.exists() or self._copy.read_bytes() != content:
            kit.write(self._copy, content)

    def put(self, content: bytes) -> str:
        """Keep a file under its digest, mending an earlier copy that is damaged."""
        name = digest(content)
        if not self.holds(name):
            with self._writing:  # two threads may put the same picture
                kit.write(self.folder / "files" / name, content)
            self._whole.add(name)
        return name

    def get(self, name: str) -> bytes | None:
        try:
            content = (self.folder / "files" / name).read_bytes()
        except FileNotFoundError:
            return None
        return content if digest(content) == name else None

    def holds(self, name: str) -> bool:
        if name not in self._whole and self.get(name) is not None:
            self._whole.add(name)
        return name in self._whole

    def _load(self) -> dict[str, bytes]:
        records = _records_in(self._path)
        if records or not self._copy.exists():
            is_damaged = records is None
        elif records := _records_in(self._copy):
            kit.write(self._path, self._copy.read_bytes())
            zh = f"{self._path} 已损坏或丢失，已从副本恢复。"
            print(printable(tr(zh, f"{self._path} was damaged or missing, and is restored from its copy.")))
            is_damaged = False
        else:
            is_damaged = True
        if is_damaged:
            raise both_damaged(f"{self._path}, {self._copy.name}")
        return records or {}


def both_damaged(where: str) -> UserError:
    return UserError(
        f"两份学期记录都已损坏（{where}），什么也没有改动。请从备份恢复。没有备份的话，把它们移走："
        "分数会从 feedback/ 接管，再把各次下载重新打分一遍即可补回代码。",
        f"Both copies of the term's record are damaged ({where}), so nothing was changed. Restore them from a "
        "backup. Failing that, move them away: the marks are then taken over from feedback/, and marking each "
        "download again brings back its code.",
    )


def _records_in(path: Path) -> dict[str, bytes] | None:
    """None if the database is damaged."""
    if not path.exists():
        return {}
    records = {}
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            (format,) = database.execute("PRAGMA user_version").fetchone()
            if format > FORMAT:
                raise later_release(path.parent)
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                return None
            for name, data in database.execute("SELECT name, data FROM records") if format else ():
                text = zlib.decompress(data)
                if not text.startswith(name.encode()):
                    return None
                records[name] = text.removeprefix(name.encode())
    except _DAMAGED:
        return None
    return records
