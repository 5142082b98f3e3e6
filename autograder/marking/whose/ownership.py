"""From a term's downloads, rosters and typed decisions to its students and every entry's owners."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.language import tr
from autograder.marking.stored.record import Download, Kept, Line, Record
from autograder.marking.submission import is_scenery
from autograder.marking.whose import provisional
from autograder.marking.whose.candidates import numbers
from autograder.marking.whose.entries import Entry, cut, repeats
from autograder.marking.whose.owners import Rules
from autograder.marking.whose.stamps import stamps
from autograder.marking.whose.students import EVERY_HOMEWORK, Student, Students
from autograder.marking.whose.words import Vocabulary

Place = tuple[str, str]  # a download's id, and a path in it


class Stated(NamedTuple):
    """Owners that no rule is asked about. With none, the file is left out."""

    owners: tuple[Student, ...]
    is_typed: bool  # or else an earlier release had settled it


class Ownership:
    """First the students, whom typed rows name; then, with what those rows say, the owners."""

    def __init__(self, record: Record, homeworks: Sequence[str], titles: Sequence[str], typed: Iterable[Place]) -> None:
        """`titles` are harmless in a file's name. `typed` are the files whose owner a person has stated."""
        self._downloads, self._titles = record.downloads, titles
        self._repeats = repeats(record.downloads)
        self._by_id = {download.id: download for download in record.downloads}
        self.students = Students(record.rosters, homeworks)
        self.students.name_everybody()
        listed = self.students.vocabulary(titles, self.students.all)
        self._stamps = {download: stamps(download, homeworks, listed.ids) for download in record.downloads}
        self._cut(dict.fromkeys(record.downloads, listed))
        self._kept: dict[Place, Kept] = {}
        self._stated: dict[Place, Stated] = {}
        self._take_over(record.kept_students)
        decided = set(self._stated).union(*map(self.copies, typed))
        self.unlisted = {download: own for download, own in self.entries.items() if self._is_unlisted(own)}
        by_name = provisional.enrol(self.students, self.unlisted, Vocabulary[Student](titles).read, decided)
        if self.unlisted or self.students.lack_a_roster:
            self._cut_again(by_name)

    def _take_over(self, lines: Sequence[Line]) -> None:
        """What an earlier release had settled."""
        students = {line.kept_id: self.students.add_kept(line) for line in lines}
        if students:
            self.students.name_everybody()
        for download in self._downloads:
            for path, kept in download.kept.items():
                places = self.copies((download.id, path))
                self._kept |= dict.fromkeys(places, kept)
                if kept.owners is not None:
                    self._stated |= dict.fromkeys(places, Stated(tuple(students[id] for id in kept.owners), False))

    def copies(self, place: Place) -> list[Place]:
        """The same file in each repeat of its download."""
        download, path = self._by_id[place[0]], place[1]
        if len(self._repeats[download]) == 1:
            return [place]
        return [
            (other.id, path) for other in self._repeats[download] if other.contents.get(path) == download.contents[path]
        ]

    def decide(self, typed: Mapping[Place, tuple[Student, ...]]) -> list[Entry]:
        """Every entry with its owners, in the order of the downloads. A question that is repeated stands once."""
        stated = dict(self._stated)
        for place, owners in typed.items():
            stated |= dict.fromkeys(self.copies(place), Stated(owners, True))
        parts = {d: [part for entry in own for part in _split(entry, stated)] for d, own in self.entries.items()}
        naming, decided = _naming(itertools.chain(*parts.values())), []
        for download in filter(parts.get, parts):
            rules = Rules(self.students, self.entries[download], _for(download, naming), self._readers[download])
            for part in parts[download]:
                decided += [part] if part.owners else rules.decide(part)
        for entry in decided if self._kept else ():
            entry.kept = self._kept_of(entry)
        return self._asked_once([entry for entry in decided if entry.files])

    def gone(self, entries: Sequence[Entry]) -> set[Entry]:
        """Those that a later repeat of their download, from the same place and for the same homework, lacks."""
        later: dict[Download, set[str]] = {}
        for number, download in enumerate(self._downloads):
            for other in self._downloads[number + 1 :]:
                is_again = other.location == download.location and set(other.homeworks) >= set(download.homeworks)
                if is_again and other in self._repeats[download]:
                    later[download] = {entry.path for entry in self.entries[other]} | other.contents.keys()
        return {entry for entry in entries if entry.download in later and entry.path not in later[entry.download]}

    def _kept_of(self, entry: Entry) -> Kept | None:
        """Only if none of its code is new."""
        code = [file for file in entry.files.values() if file.content] or list(entry.files.values())
        known = [self._kept.get((entry.download.id, file.path)) for file in code]
        return known[0] if known and all(kept == known[0] for kept in known) else None

    def _cut(self, vocabularies: dict[Download, Vocabulary[Student]]) -> None:
        groups = self.students.groups.names
        self._readers = {download: own.reader(download.pattern) for download, own in vocabularies.items()}
        self.entries = {d: cut(d, self._stamps[d], self._readers[d], groups) for d in self._downloads}

    def _cut_again(self, by_name: set[str]) -> None:
        """Somebody who is known only by a word, such as alice/, is looked for only in downloads that go by words."""
        self.students.name_everybody()
        everybody = self.students.all
        whole = self.students.vocabulary(self._titles, everybody)
        certain = self.students.vocabulary(self._titles, [s for s in everybody if s.is_listed or s.ids])
        self._cut({download: whole if download.id in by_name else certain for download in self._downloads})

    def _is_unlisted(self, entries: list[Entry]) -> bool:
        """Whether most of a download names nobody on a roster. A folder that names nobody may hold many."""
        others = [entry for entry in entries if not self._names_somebody(entry)]
        inside = [{"/".join(path.split("/")[:2]) for path in entry.files} for entry in others]
        ids = [sum(bool(numbers(path)) for path in paths) for paths in inside]
        return len(entries) - len(others) < sum(max(count, 1) for count in ids)

    def _names_somebody(self, entry: Entry) -> bool:
        if entry.stamp:
            weeks = [EVERY_HOMEWORK, *entry.download.homeworks]
            if any(self.students.accounts[week, entry.stamp.account] for week in weeks):
                return True
        return bool(entry.own.named) or entry.is_a_groups(self.students.groups.names)

    def _asked_once(self, entries: list[Entry]) -> list[Entry]:
        """A question goes if a repeat of its download has answered or asked it, or if it holds nothing to mark."""
        questions = [entry for entry in entries if not entry.owners]
        paths = {entry.path for entry in questions}
        seen = defaultdict(list)
        for entry in entries:
            if entry.owners and entry.path in paths:
                seen[entry.path, entry.key].append(entry.download)
        dropped = set()
        for entry in questions:
            earlier = seen[entry.path, entry.key]
            asked = {name for other in earlier if other in self._repeats[entry.download] for name in other.homeworks}
            if asked.issuperset(entry.download.homeworks) or all(map(is_scenery, entry.files.values())):
                dropped.add(entry)
            earlier.append(entry.download)
        return [entry for entry in entries if entry not in dropped]


def _split(entry: Entry, stated: Mapping[Place, Stated]) -> list[Entry]:
    """Rule 1. An entry's files are parted by their stated owners; those with none are left to the other rules."""
    if not any((entry.download.id, file.path) in stated for file in entry.files.values()):
        return [entry]
    parts: dict[Stated | None, Entry] = {}
    for own_path, file in entry.files.items():
        word = stated.get((entry.download.id, file.path))
        if word not in parts:
            parts[word] = replace(entry, files={})
        parts[word].files[own_path] = file
    if None in parts and len(parts) == 2 and not any(file.content for file in parts[None].files.values()):
        rest = parts.pop(None)  # an earlier release did not record the files that hold no code
        next(iter(parts.values())).files.update(rest.files)
    for word, part in parts.items():
        if word:
            part.owners, part.is_typed = word.owners, word.is_typed
            part.why = tr("由老师指定", "as typed") if word.is_typed else tr("沿用以前的记录", "as it was recorded")
    return [part for word, part in parts.items() if not word or word.owners]


def _naming(entries: Iterable[Entry]) -> dict[str, dict[Student, list[Entry]]]:
    """By homework and student, the entries that are or may be theirs."""
    naming: dict[str, dict[Student, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        for homework in entry.download.homeworks:
            for student in entry.owners or entry.own.meant:
                naming[homework][student].append(entry)
    return naming


def _for(download: Download, naming: dict[str, dict[Student, list[Entry]]]) -> dict[Student, list[Entry]]:
    if len(download.homeworks) == 1:
        return naming[download.homeworks[0]]
    merged: dict[Student, dict[Entry, None]] = defaultdict(dict)
    for homework in download.homeworks:
        for student, entries in naming[homework].items():
            merged[student] |= dict.fromkeys(entries)
    return defaultdict(list, {student: list(entries) for student, entries in merged.items()})
