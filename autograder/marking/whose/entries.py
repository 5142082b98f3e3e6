"""Cutting a download into entries: the files, folders and zips that are each one piece of work."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from autograder.language import tr
from autograder.marking.download import File
from autograder.marking.stored.record import Download, Kept
from autograder.marking.stored.store import digest_of
from autograder.marking.whose.stamps import Stamp, Stamped
from autograder.marking.whose.students import Student
from autograder.marking.whose.words import Reading, classes_in, group_key

Read = Callable[[str], Reading[Student]]
_MOST_SUGGESTED = 9
_CODE = re.compile(r"\.(pyw?|ipynb)(\.txt|\.json)?$", re.IGNORECASE)


@dataclass(eq=False)
class Entry:
    download: Download
    path: str  # in the download; none if the whole download is one student's
    above: list[Reading[Student]]  # what the download's name and the folders around it say
    own: Reading[Student]  # what its own name says, or the name in its stamp
    stamp: Stamp | None = None
    files: dict[str, File] = field(default_factory=dict)  # by the path under which each is marked
    # The rest is owners.py's answer.
    owners: Sequence[Student] = ()
    why: str = ""  # how that was decided; or, with no owners, why it is a question
    suggestions: Sequence[Student] = ()
    notes: Sequence[str] = ()
    is_typed: bool = False
    kept: Kept | None = None  # what an earlier release knew of all of its code

    @functools.cached_property
    def key(self) -> str:
        """The same for the same files under the same names. It names their results."""
        return digest_of([(path, file.content) for path, file in self.files.items()])

    @property
    def folder(self) -> str:
        return self.stamp.folder if self.stamp else self.path.rpartition("/")[0]

    @property
    def called(self) -> str:
        return self.path or self.download.name

    @property
    def whose(self) -> str:
        return ", ".join(map(str, self.owners)) or "?"

    @property
    def question(self) -> str:
        """Why it is one, and whose it may be."""
        listed = ", ".join(map(str, self.suggestions[:_MOST_SUGGESTED]))
        return self.why + (tr(f"可能是：{listed}。", f" It may be that of: {listed}.") if listed else "")

    @functools.cached_property
    def classes(self) -> list[str]:
        """The innermost mention."""
        return next((reading.classes for reading in [self.own, *reversed(self.above)] if reading.classes), [])

    @property
    def is_flagged_late(self) -> bool:
        is_own = self.stamp.late if self.stamp else self.own.is_late
        return is_own or any(reading.is_late for reading in self.above)

    @property
    def stated_time(self) -> str:
        times = self.download.times
        own = [f"{self.path}/", *(file.path for file in self.files.values())] if times else []
        return next(filter(None, map(times.get, own)), "")

    def is_a_groups(self, groups: Collection[str]) -> bool:
        return (group_key(self.stamp.name) if self.stamp else group_in(self.own, groups)) in groups


def is_code(path: str) -> bool:
    """Only such files' names are read inside a student's folder. A .txt may be data."""
    return bool(_CODE.search(path))


def prefixes(path: str) -> list[str]:
    """Each folder around it, the outermost first, and then itself."""
    return list(itertools.accumulate(path.split("/"), "{}/{}".format)) if path else []


def shared_names(entries: Iterable[Entry]) -> set[tuple[str, str]]:
    """Each folder and name under which a platform has stamped more than one account."""
    accounts = {(entry.stamp.folder, entry.stamp.name, entry.stamp.account) for entry in entries if entry.stamp}
    return {name for name, count in Counter(account[:2] for account in accounts).items() if count > 1}


def cut(download: Download, stamped: dict[str, Stamped], read: Read, groups: Collection[str] = ()) -> list[Entry]:
    """At a platform's stamp; or else at the outermost part that names a student, or failing that a group."""
    depths = {file.path: _naming_depth(file.path, read, groups) for file in download.files if file.path not in stamped}
    names_nobody = not stamped and set(depths.values()) == {None}
    if names_nobody and read(download.name).named:
        files = {f"{download.name}/{file.path}": file for file in download.files}
        return [Entry(download, "", [], read(download.name), files=files)]

    wrappers = _wrappers(stamped, depths)
    entries: dict[Stamp | str, Entry] = {}
    for file in download.files:
        if file.path in stamped:
            stamp, path, own_path = stamped[file.path]
        else:
            parts, depth = file.path.split("/"), depths[file.path]
            depth = _outermost_own(parts, wrappers, read) if depth is None else depth
            stamp, path, own_path = None, "/".join(parts[: depth + 1]), "/".join(parts[depth:])
        which = stamp or path
        if which not in entries:
            entries[which] = _entry(download, path, stamp, read)
        if own_path:
            entries[which].files[own_path] = file
    return [entry for entry in entries.values() if entry.files]


def group_in(reading: Reading[Student], groups: Collection[str]) -> str:
    """The group that a name is after: one that a roster has, or any numbered one."""
    forms = [reading.text, "".join(unit.key for unit in reading.rest)] if groups else []
    known = (group for group in map(group_key, filter(None, forms)) if group in groups and not group[:-1].isdecimal())
    return next(known, reading.groups[0] if reading.groups else "")


def common_words(readings: Iterable[Reading[Student]]) -> set[str]:
    """What most of a download's names have. Two names cannot show that."""
    distinct = list({reading.text: reading for reading in readings}.values())
    counts = Counter(key for reading in distinct for key in {unit.key for unit in reading.rest})
    return {word for word, count in counts.items() if count > 2 and 2 * count > len(distinct)}


def repeats(downloads: Sequence[Download]) -> dict[Download, set[Download]]:
    """For each download, those that hold at least half of its code under the same paths, or half of whose it holds."""
    holders = defaultdict(list)
    sizes: Counter[Download] = Counter()
    for download in downloads:
        for file in download.files:
            if file.content:
                holders[file.path, file.content].append(download)
                sizes[download] += 1
    shared = Counter((one, other) for group in holders.values() if len(group) > 1 for one in group for other in group)
    found = {download: {download} for download in downloads}
    for (one, other), count in shared.items():
        if 2 * count >= min(sizes[one], sizes[other]) and classes_in(one.name) == classes_in(other.name):
            found[one].add(other)
    return found


def _naming_depth(path: str, read: Read, groups: Collection[str]) -> int | None:
    parts = path.split("/")
    for depth, part in enumerate(parts):
        if read(part).named:
            return depth
    return next((depth for depth, part in enumerate(parts) if group_in(read(part), groups)), None)


def _entry(download: Download, path: str, stamp: Stamp | None, read: Read) -> Entry:
    folder, _, name = path.rpartition("/")
    if stamp:
        folder, name = stamp.folder, stamp.name
    return Entry(
        download, path, [read(part) for part in (download.name, *folder.split("/")) if part], read(name), stamp
    )


def _wrappers(stamped: dict[str, Stamped], depths: dict[str, int | None]) -> set[str]:
    """The folders and zips that hold somebody's entry."""
    stamps = {folder for found in stamped.values() for folder in prefixes(found.entry)[:-1]}
    return stamps | {folder for path, depth in depths.items() if depth for folder in prefixes(path)[:depth]}


def _outermost_own(parts: list[str], wrappers: set[str], read: Read) -> int:
    """For a path that names nobody: the first part that is not a class's, late work's, or around other entries."""
    for depth, part in enumerate(parts[:-1]):
        reading = read(part)
        says_only_where = all(any(word in section for section in reading.classes) for word in reading.words)
        divides = says_only_where and (reading.classes or reading.is_late)
        if not divides and "/".join(parts[: depth + 1]) not in wrappers:
            return depth
    return len(parts) - 1
