"""The names that Canvas, Moodle and nbgrader give to files and folders. A student cannot choose these."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from autograder.marking.stored.record import CANVAS, MOODLE, NBGRADER, Download
from autograder.marking.submission import MAX_VERSIONS
from autograder.marking.whose.words import id_key, is_date

_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<account>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_UPLOAD = r"(?:(?P<upload>[1-9]\d{0,17})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(rf"(?P<name>[^A-Z]*?)(?P<late>_LATE|_late)?_(?P<account>[1-9]\d*)_{_UPLOAD}")
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?anon_(?P<account>[A-Za-z\d]+)_{_UPLOAD}")
_UPLOADED_AGAIN = re.compile(r"-(\d{1,2}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=\.\w+$)")


class Stamp(NamedTuple):
    """Files with the same stamp are one submission."""

    platform: str
    folder: str  # all that stands before the stamped part
    account: str
    name: str = ""  # a student's or a group's
    late: bool = False
    assignment: str = ""  # nbgrader's


class Stamped(NamedTuple):
    stamp: Stamp
    entry: str  # the path as far as the stamp
    own_path: str  # as the student had it, so that their other files can import it; none for a replaced upload


def stamps(download: Download, homeworks: Collection[str], roster_ids: Collection[str]) -> dict[str, Stamped]:
    """By path, for the files that a platform has named."""
    found: dict[str, Stamped] = {}
    like_canvas: dict[str, dict[str, re.Match[str] | None]] = defaultdict(dict)  # by folder and name
    for path in (file.path for file in download.files):
        parts = path.split("/")
        if stamped := _moodle(parts) or _nbgrader(parts, download, homeworks):
            found[path] = stamped
        else:
            depth, match = _like_canvas(parts)
            like_canvas["/".join(parts[:depth])][path] = match
    for folder, matches in like_canvas.items():
        if _is_canvas(matches, roster_ids):
            found |= _canvas(folder, {path: match for path, match in matches.items() if match})
    return found


def _moodle(parts: list[str]) -> Stamped | None:
    for depth, part in enumerate(parts):
        if "_assignsubmission_" in part and (match := _MOODLE.fullmatch(part)):
            stamp = Stamp(MOODLE, "/".join(parts[:depth]), match["account"] or "", match["name"])
            own_path = "/".join([match["file"] or part, *parts[depth + 1 :]])
            return Stamped(stamp, "/".join(parts[: depth + 1]), own_path)
    return None


def _nbgrader(parts: list[str], download: Download, homeworks: Collection[str]) -> Stamped | None:
    """<student>/<assignment>/, with a timestamp; or in submitted/, and named after a homework."""
    for depth in range(len(parts) - 2):
        entry = "/".join(parts[: depth + 2])
        is_collected = (parts[depth - 1] if depth else download.name) == "submitted"
        if (is_collected and parts[depth + 1] in homeworks) or f"{entry}/" in download.times:
            stamp = Stamp(NBGRADER, "/".join(parts[:depth]), parts[depth], parts[depth], assignment=parts[depth + 1])
            return Stamped(stamp, entry, "/".join(parts[depth:]))
    return None


def _like_canvas(parts: list[str]) -> tuple[int, re.Match[str] | None]:
    """The first file or zip on the path that has Canvas's form, and its depth."""
    for depth, part in enumerate(parts):
        is_a_file = depth == len(parts) - 1 or part.lower().endswith(".zip")
        if is_a_file and part.count("_") > 1 and (match := _ANONYMOUS.fullmatch(part) or _CANVAS.fullmatch(part)):
            return depth, match
    return len(parts) - 1, None


def _is_canvas(matches: dict[str, re.Match[str] | None], roster_ids: Collection[str]) -> bool:
    """One name can fit Canvas's form by chance, as wang_2101_2021001_hw.py does. A whole folder cannot."""
    fitting = list({match[0]: match for match in matches.values() if match}.values())
    others = list(matches.values()).count(None)
    uploads = [match["upload"] for match in fitting if match["upload"]]
    users = {(match["account"], match["name"]) for match in fitting}
    has_one_name_each = len(dict(users)) == len(users)
    has_one_number_each = len(set(uploads)) == len(uploads)
    is_regular = len(fitting) >= max(others, 1) and has_one_name_each and has_one_number_each
    return is_regular and not _means_something_else(dict(users), uploads, roster_ids)


def _means_something_else(names: dict[str, str], uploads: list[str], roster_ids: Collection[str]) -> bool:
    """As in cs_101_2021001_ann.py, or ann_2021001_20270105_hw.py. `names` are by account."""
    is_a_course_code = len(set(names.values())) == 1 and all(names.values()) and len(uploads) > MAX_VERSIONS
    has_students_ids = 2 * sum(id_key(upload) in roster_ids for upload in uploads) > len(uploads)
    return is_a_course_code or has_students_ids or any(map(is_date, [*names, *uploads]))


def _canvas(folder: str, matches: dict[str, re.Match[str]]) -> dict[str, Stamped]:
    """Canvas adds -1 to a file that is uploaded again. That is undone, unless it would make two files one."""
    uploads: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # by account and first name
    for match in matches.values():
        uploads[match["account"], _UPLOADED_AGAIN.sub("", match["file"])][match[0]] = int(match["upload"] or 0)
    found = {}
    for path, match in matches.items():
        name = _UPLOADED_AGAIN.sub("", match["file"])
        series = uploads[match["account"], name]
        entry = f"{folder}/{match[0]}".lstrip("/")
        has_first = any(upload.endswith(f"_{name}") for upload in series)
        if len(series) > 1 and not has_first:
            name = match["file"]
        is_replaced = has_first and series[match[0]] < max(series.values())
        stamp = Stamp(CANVAS, folder, match["account"], match["name"], bool(match["late"]))
        found[path] = Stamped(stamp, entry, "" if is_replaced else name + path.removeprefix(entry))
    return found
