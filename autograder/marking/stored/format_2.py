"""Taking over a folder of release 0.2, whose record was a ledger of hand-ins, each with the owner that was guessed."""

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from autograder import kit
from autograder.declaring.course import Course
from autograder.language import UserError
from autograder.marking.download import File
from autograder.marking.grades import rows, typed
from autograder.marking.grades.files import is_called, name_key, plain
from autograder.marking.grades.workbook import SheetRow, Workbook
from autograder.marking.rosters.copy import RosterFile
from autograder.marking.rosters.lines import read_roster
from autograder.marking.stored import format_1
from autograder.marking.stored.record import MOODLE, Download, HandGrade, Kept, Line, Record, Roster, Typed, Week
from autograder.marking.stored.results import Marked, decoded, encoded
from autograder.marking.stored.store import FORMAT, Store, both_damaged, digest, digest_of
from autograder.marking.whose.words import same_name

_LEDGERS = ("term/ledger.json", "term/ledger.copy.json")
_DATA = b'"data": '
_SET_APART = re.compile("Owner in doubt|归属待定：")

HandIn = dict[str, Any]


def take_over(course: Course, out: Path, store: Store) -> Record | None:
    """None if there is no such ledger."""
    ledgers = [_read(store.folder / name) for name in _LEDGERS if (store.folder / name).exists()]
    if not ledgers or {} in ledgers:
        return None
    if not (ledger := next(filter(None, ledgers), None)):
        raise both_damaged(str(store.folder / "term"))
    record = Record(typed=_typed(ledger), cells=_cells(store), language=_language(out))
    record.weeks = {
        n: Week(n, w["title"], w["points"], w["due"], penalty=w["penalty"]) for n, w in ledger["weeks"].items()
    }
    record.written = {name: [content, ""] for name, content in ledger["written"].items()}
    record.exported = {name: {id: {} for id in ids} for name, ids in ledger["exported"].items()}
    for homework, students in ledger["formgrader"].items():
        record.hand_grades += [HandGrade(id, homework, *grade) for id, own in students.items() for grade in own.items()]
    for use in ledger["rosters"].values():
        record.rosters += _rosters(use, ledger["weeks"], store)
    _add_work(course, record, store, ledger["hand_ins"], _owners(record, ledger, out))
    _keep_settled(record, ledger, Workbook(out, record.typed).rows)
    return record


def retire(store: Store) -> None:
    """Once the new record is saved. The ledger is set aside, and in its place is one that release 0.2 refuses."""
    stub = b'{"format": %d, "digest": "%s", %s{}}' % (FORMAT, digest(b"%d{}" % FORMAT).encode(), _DATA)
    for path in (store.folder / name for name in _LEDGERS):
        if path.exists() and path.read_bytes() != stub:
            kit.write(path.with_suffix(".format-2"), path.read_bytes())
        if not path.exists() or path.read_bytes() != stub:
            kit.write(path, stub)


def _read(path: Path) -> Any:
    """A record's data, or None if it is missing or damaged."""
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        record = json.loads(content := path.read_bytes())
        if record["digest"] == digest(b"%d" % record["format"] + content.partition(_DATA)[2][:-1]):
            return record["data"]
    return None


def _typed(ledger: dict[str, Any]) -> Typed:
    students = {row: [name, ""] for row, name in ledger["addressed"].items()}
    return Typed(students=students, answers=ledger["answered"], formulas=ledger["formulas"], sheet=ledger["sheet"])


def _cells(store: Store) -> dict[str, list[float]]:
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
        return dict(json.loads((store.folder / "roster-cells.json").read_bytes()))
    return {}


def _language(out: Path) -> str:
    page = out / "class.html"
    return ("zh" if b'lang="zh' in page.read_bytes()[:100] else "en") if page.exists() else ""


def _rosters(use: dict[str, Any], weeks: dict[str, Any], store: Store) -> list[Roster]:
    """As if it had been given with each of its homeworks, with the groups that that homework had."""
    try:
        roster = read_roster(RosterFile(use["file"], store.get(use["content"]) or b"").sheet, use["content"])
    except UserError:
        return []
    columns = {name: header for header, names in use["columns"].items() for name in names}
    if roster.platform == MOODLE:
        return [replace(roster, homeworks=list(columns), column=next(iter(columns.values()), ""), download="earlier")]
    ids = _old_ids(roster.lines, use["people"])
    lines = [line if line.ids or roster.platform else line._replace(kept_id=ids[line]) for line in roster.lines]
    versions = []
    for name, header in columns.items():
        groups = weeks.get(name, {}).get("groups", {})
        own = [
            new._replace(groups=tuple(filter(None, [groups.get(ids[old])])))
            for old, new in zip(roster.lines, lines, strict=True)
        ]
        versions.append(replace(roster, lines=own, homeworks=[name], column=header, listing=""))
    return versions or [replace(roster, lines=lines, listing="")]


def _old_ids(lines: list[Line], people: list[list[str]]) -> dict[Line, str]:
    """That release listed the same lines in the same order, and perhaps a footer among them."""
    left = iter(people)
    return {line: next((id for id, name in left if name == line.name), "") for line in lines}


def _owners(record: Record, ledger: dict[str, Any], out: Path) -> list[str | None]:
    """For each hand-in, its student's id, or None if that was in doubt. Enters the students in the record."""
    apart = {id for id, row in format_1.old_rows(out).items() if _SET_APART.search(row.get("note", ""))}
    students: dict[str, Line] = {}
    by_key: dict[str, str] = {}
    for id, name in (
        line for use in ledger["rosters"].values() for line in use["people"] if not _is_moodles(use, record)
    ):
        students.setdefault(id, format_1.kept_student(id, name))
    listed = set(students)

    def enter(id: str, name: str, key: str) -> str | None:
        if key:  # a Moodle student went by the id of their first week
            id = by_key.get(key.casefold()) or (key if id in students else id)
            by_key[key.casefold()] = id
            students.setdefault(id, Line(0, name, email=key if "@" in key else "", kept_id=id))
            return id
        known = students.setdefault(id, format_1.kept_student(id, name)).name
        return None if name and not same_name(known, name) and f"{id}-{name}" in apart else id

    hand_ins = ledger["hand_ins"]
    owners = [None if h["doubt"] or h["id"] in apart else enter(h["id"], h["name"], h["key"]) for h in hand_ins]
    for id, name, key in (line for use in ledger["rosters"].values() for line in use["absent"]):
        if key or id not in listed:
            enter(id, name, key)
    record.kept_students = [line for id, line in students.items() if id in owners or id not in listed]
    return owners


def _is_moodles(use: dict[str, Any], record: Record) -> bool:
    return any(roster.content == use["content"] and roster.platform == MOODLE for roster in record.rosters)


def _add_work(course: Course, record: Record, store: Store, hand_ins: list[HandIn], owners: list[str | None]) -> None:
    without_code, results = [], {}
    for hand_in, owner in zip(hand_ins, owners, strict=True):
        marked = _results(course, store, hand_in)
        if hand_in["download"]:
            results[f"results {hand_in['digest']}"] = encoded(marked)
            _add_to_a_download(record, hand_in, owner, marked)
        else:
            id, note = owner or hand_in["id"], " ".join(hand_in["notes"])
            without_code += [format_1.OldMark(id, bool(owner), *item, note) for item in marked.items()]
        for name, one in marked.items():
            record.weeks[name].pictures |= bool(one.pictures)
    for download in record.downloads:
        download.id = digest_of(download.location, download.homeworks, download.files, download.kept)
    store.write(results)
    format_1.add_without_code(record, store, without_code)


def _results(course: Course, store: Store, hand_in: HandIn) -> dict[str, Marked]:
    """Where a result was damaged, the ledger still knows each task's status."""
    marked = {
        name: decoded(one) for name, one in (_read(store.folder / f"marks/{hand_in['digest']}.json") or {}).items()
    }
    for name in hand_in["found"].keys() - marked.keys():
        marked[name] = Marked(format_1.bare_result(course, name, hand_in["files"][0], hand_in["found"][name]))
    for one in marked.values():
        one.content = dict(hand_in["code"]).get(one.result.file, "") if one.result else ""
    if not hand_in["code"] and not hand_in["found"]:
        return {}  # all such hand-ins shared one record, and there is nothing to run
    return {name: one for name, one in marked.items() if name in hand_in["asked"]}


def _add_to_a_download(record: Record, hand_in: HandIn, owner: str | None, marked: dict[str, Marked]) -> None:
    """To the first from that place that has no other version of its files. A group has a hand-in for each member."""
    location = PurePath(hand_in["download"]).as_posix()
    files = {_raw_path(hand_in, path): content for path, content in hand_in["code"]}
    problem = "" if files else " ".join(hand_in["notes"] + hand_in["passed_over"])
    files = files or dict.fromkeys(hand_in["files"], "")
    homeworks = [name for name in hand_in["asked"] if name in hand_in["found"]] or hand_in["asked"]
    download = next((d for d in record.downloads if _has_room(d, location, homeworks, files, hand_in)), None)
    if not download:
        record.downloads.append(download := Download("", location, homeworks, []))
    unused = _unused(hand_in, marked)
    for path, content in files.items():
        if path not in download.kept:
            download.files.append(File(path, content=content, problem=problem))
            download.kept[path] = Kept([] if owner else None, hand_in["digest"], hand_in["late"])
        if owner and path not in unused:
            download.kept[path] = download.kept[path]._replace(owners=[*(download.kept[path].owners or []), owner])
        if hand_in["submitted"]:
            download.times[path] = hand_in["submitted"]


def _unused(hand_in: HandIn, marked: dict[str, Marked]) -> set[str]:
    """The files that did not count, since they were named after another student."""
    counted = {one.content for one in marked.values()}
    others = [PurePosixPath(path) for path, content in hand_in["code"] if content not in counted]
    return {_raw_path(hand_in, str(path)) for path in others if any(map(path.is_relative_to, hand_in["borrowed"]))}


def _has_room(download: Download, location: str, homeworks: list[str], files: dict[str, str], hand_in: HandIn) -> bool:
    def is_same(path: str) -> bool:
        return download.kept[path].results == hand_in["digest"] and download.times.get(path, "") == hand_in["submitted"]

    is_its_place = (download.location, download.homeworks) == (location, homeworks)
    return is_its_place and all(is_same(path) for path in files if path in download.kept)


def _raw_path(hand_in: HandIn, path: str) -> str:
    """The ledger has each entry's path in the download, and each code file's path from its entry or its upload."""
    first, _, rest = path.partition("/")
    upload = f"_{first}_" if first in hand_in["series"] else ""
    first, _, rest = rest.partition("/") if upload else (first, "", rest)
    entries = [entry for entry in hand_in["files"] if upload in entry]
    exact = [entry for entry in entries if PurePosixPath(entry).name == first]
    entry = next(iter(exact or [entry for entry in entries if entry.endswith(first)]), first)
    if entry == PurePath(hand_in["download"]).name:  # the download was one student's own
        return rest
    return f"{entry}/{rest}".rstrip("/")


def _keep_settled(record: Record, ledger: dict[str, Any], sheet_rows: Sequence[SheetRow]) -> None:
    """A row that names a file goes on meaning the code that it was typed about."""
    for row in sheet_rows:
        name, owner = plain(row.text("file")), "" if rows.is_removal(row) else row.text("student")
        if code := ledger["settled"].get(digest_of(name, typed.word(row.text("homework")), owner)):
            record.typed.files[name_key(row.text("file"), row.text("homework"))] = [
                [download.id, file.path]
                for download in record.downloads
                for file in download.files
                if file.content in code and is_called(name, download, file.path)
            ]
