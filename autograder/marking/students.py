"""From what an instructor downloaded, to one entry per student. Nobody is dropped, and no two are merged."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.judging.recognise import by_name
from autograder.language import UserError, tr
from autograder.marking.identity import Identity, identify
from autograder.marking.items import Item, from_disk, unzip
from autograder.reading.source import may_be_code

_MAX_WRAPPERS = 4


@dataclass
class Student:
    id: str
    name: str = ""
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_students(submissions: Path, skip: frozenset[Path]) -> list[Student]:
    root = from_disk(submissions.resolve(), skip)
    if not (root.inside or root.is_zip):
        raise UserError(f"{submissions} 不是文件夹或 .zip。", f"{submissions} is not a folder or a .zip.")
    by_id: dict[str, list[tuple[Identity, Item]]] = defaultdict(list)
    for who, item in _entries(root.inside() if root.inside else unzip(root), _MAX_WRAPPERS):
        by_id[who.id or item.name].append((who, item))
    if not by_id:
        raise UserError(f"{submissions} 里没有提交。", f"{submissions} holds no submissions.")
    students = [student for id, entries in sorted(by_id.items()) for student in _students(id, entries)]
    taken: set[str] = set()
    for student in students:
        while student.id in taken:
            student.id += "+"
        taken.add(student.id)
    return students


def _entries(items: list[Item], wrappers: int, within: str = "") -> Iterator[tuple[Identity, Item]]:
    """The items that each belong to one student, below any folders that wrap or divide the class."""
    folders = {item.name: item.inside for item in items if item.inside}
    if "submitted" in folders and (len(folders) == 1 or "source" in folders or "release" in folders):
        items = folders["submitted"]()  # a whole nbgrader course, whose source/ is the solution
    for item in items:
        who, members = identify(item), _listed(item)
        if item.inside and members and all(member.inside and by_name(member.name) for member in members):
            yield Identity(item.name), item  # nbgrader's layout, whose gradebook knows the student by exactly this
        elif wrappers and _holds_students(item, members, alone=len(items) == 1):
            yield from _entries(members, wrappers - 1, item.name if len(items) > 1 else within)
        else:
            yield who if who.numbered or not (within and who.id) else who._replace(name=within), item


def _listed(item: Item) -> list[Item]:
    try:
        if item.inside:
            return item.inside()
        return (
            unzip(item) if item.is_zip and not identify(item).numbered and (item.on_disk or item.size < 2**26) else []
        )
    except UserError:
        return []  # its student's row will say why


def _holds_students(item: Item, members: list[Item], alone: bool) -> bool:
    if any(by_name(member.name) or member.name in ("assignment", "grade.py") for member in members):
        return False
    who, work = identify(item), [m for m in members if m.inside or m.is_zip or may_be_code(m.name)]
    inner = [identify(member) for member in work]
    numbers = {other.id for other in inner if other.numbered and (other.name or len(other.id) > 5)}
    if who.numbered:  # such as 2027春-机器学习, when it is all that there is
        return alone and len(numbers - {who.id}) > 1
    nameless = not identify(replace(item, inside=None)).id  # such as 1班 or 作业二
    if alone:
        named = {other.id for other in inner} - {""}
        return bool(numbers or len(named) > 1 or (named and (nameless or not may_be_code(work[0].name))))
    return bool(numbers) if nameless else len(numbers) > max(len(work) // 2, 1)


def _students(id: str, entries: list[tuple[Identity, Item]]) -> Iterator[Student]:
    """Entries with one id are one student's, unless their names say otherwise."""
    names = sorted({who.name for who, _ in entries if who.name}, key=lambda name: (len(name), name))
    people = [
        n
        for i, n in enumerate(names)
        if not any(n.lower().startswith(f"{m.lower()} ") or n.lower() == m.lower() for m in names[:i])
    ]
    if len(people) <= 1:
        yield _student(id, "".join(people), entries)
        return
    note = tr(
        f"{id} 被不同的名字使用：{'、'.join(people)}。", f"{id} is used under several names: {', '.join(people)}."
    )
    groups: dict[str, list[tuple[Identity, Item]]] = defaultdict(list)
    for who, item in entries:
        groups[who.name].append((who, item))
    for name, own in groups.items():
        student = _student(f"{id}-{name}", name, own)
        student.notes.append(note)
        yield student


def _student(id: str, name: str, entries: list[tuple[Identity, Item]]) -> Student:
    student = Student(id, name)
    latest: dict[object, Item] = {}
    for index, (who, item) in enumerate(sorted(entries, key=lambda entry: entry[0].upload)):
        file = re.sub(r"-\d+(?=\.\w+$)", "", who.file) if who.upload else who.file  # Canvas numbers a resubmission
        if file in latest:
            student.notes.append(
                tr(f"{file} 交了多次，用的是最后一次。", f"{file} was uploaded again; the last upload counts.")
            )
        latest[file if who.upload else index] = replace(item, name=file or item.name)
    student.items = list(latest.values())
    if not entries[0][0].id:
        student.notes.append(
            tr("从名字看不出这是哪位同学的。", "Unknown student: the name does not say whose this is.")
        )
    return student
