"""Taking in a download: its files are stored as they are, with any times that it states. Nobody is identified here."""

import re
from datetime import datetime
from pathlib import Path

from dateutil import tz

from autograder.language import UserError
from autograder.marking.download import File, list_files, name_of
from autograder.marking.stored.record import Download
from autograder.marking.stored.store import Store, digest_of

_TIMESTAMP, _SECRET, _CONFIG = "timestamp.txt", "submission_secret.txt", "nbgrader_config.py"
_STATED_ZONE = re.compile(r"^c\.Exchange\.timezone *= *['\"]([\w/+-]+)['\"]", re.MULTILINE)


def take_in(
    path: Path, homeworks: list[str], store: Store, skip: frozenset[Path], pattern: str, nbgrader: Path | None
) -> Download:
    """The same files, given again from the same place for the same homeworks, have the same id."""
    root = path.resolve()
    if (root / "submitted").is_dir() and _is_a_course({inner.name for inner in root.iterdir()}):
        skip |= set(root.iterdir()) - {root / "submitted"}
    files = _only_submitted(list_files(root, store.put, skip))
    courses = [folder for folder in (root, root.parent, nbgrader) if folder and (folder / _CONFIG).is_file()]
    zone = _STATED_ZONE.search((courses[0] / _CONFIG).read_text("utf-8", "replace")) if courses else None
    times = {}
    for file in files:
        if file.path.endswith(f"/{_TIMESTAMP}"):
            stated = (store.get(file.content) or b"")[:100].decode("utf-8-sig", "replace")
            times[file.path.removesuffix(_TIMESTAMP)] = _iso(stated.strip(), zone[1] if zone else "")
    files = [file for file in files if not file.path.endswith((f"/{_TIMESTAMP}", f"/{_SECRET}"))]
    if not files:
        raise UserError(f"{path} 里没有提交。", f"{path} holds no submissions.")
    _check_pattern(pattern, files)
    location = f"{root.parent.as_posix().rstrip('/')}/{name_of(root)}"
    return Download(digest_of(location, homeworks, files, times), location, homeworks, files, pattern, times)


def _is_a_course(names: set[str]) -> bool:
    return not names.isdisjoint({_CONFIG, "gradebook.db", "source", "release"})


def _only_submitted(files: list[File]) -> list[File]:
    """Of a zipped nbgrader course. Its source/ holds the solution."""
    course = next((file.path.partition("submitted/")[0] for file in files if "/submitted/" in f"/{file.path}"), "")
    inside = [file.path.removeprefix(course).partition("/")[0] for file in files if file.path.startswith(course)]
    if "submitted" not in inside or not _is_a_course(set(inside)):
        return files
    return [file for file in files if file.path.startswith(f"{course}submitted/") or not file.path.startswith(course)]


def _iso(stated: str, course_zone: str) -> str:
    """nbgrader's timestamp. CST could be three zones, so it is the course's; with none, the time stays without one."""
    time = re.sub(r" +[A-Z][\w/+-]+$", "", stated)
    zone = stated.removeprefix(time).strip() or "UTC"
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d+$)", "", time))
    except ValueError:
        return stated
    zone = zone if zone in ("UTC", "GMT") or "/" in zone else course_zone
    return moment.replace(tzinfo=moment.tzinfo or (tz.gettz(zone) if zone else None)).isoformat()


def _check_pattern(pattern: str, files: list[File]) -> None:
    if not pattern:
        return
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        zh, en = f"--id-pattern 不是正则表达式：{error}", f"--id-pattern is not a regular expression: {error}"
        raise UserError(zh, en) from None
    if not compiled.groups:
        raise UserError(
            r"--id-pattern 需要用括号括出学号，例如 (\d{7})。",
            r"--id-pattern needs brackets around the id, as in (\d{7}).",
        )
    if not any(compiled.search(part) for file in files for part in file.path.split("/")):
        raise UserError(
            f"--id-pattern 不符合任何一个名字，例如 {files[0].path}。",
            f"--id-pattern fits no name, such as {files[0].path}.",
        )
