"""The students whom a download's own names suggest: by the numbers that tell its entries apart, or else by words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from autograder.marking.stored.record import Download
from autograder.marking.whose.entries import Read, common_words, is_code
from autograder.marking.whose.words import (
    classes_in,
    family,
    is_chinese,
    is_date,
    is_for_another,
    is_wordless,
    same_name,
)

_NUMBER = re.compile(r"(?:(?<![A-Za-z])[A-Za-z]{1,2}|(?i:student|user)[_-]|(?<!\d)20\d\d-(?=\d{3}(?!\d)))?\d{3,}")
_NO_ID = re.compile(r"20\d\d[-_.]\d\d?[-_.]\d\d?(?!\d)|\d+[班组]")
_PHONE = re.compile(r"(86)?1[3-9]\d{9}")
_LONG = 5  # digits: a shorter number is as likely to count something as to be an id

Parts = tuple[str, ...]  # of a path
Sightings = set[tuple[str, str]]  # of an id: where, and beside which name


class Candidate(NamedTuple):
    id: str
    name: str
    section: str
    entry: str
    download: str


def numbers(part: str) -> list[str]:
    """Each with the letters that belong to it, as in PB21000123."""
    return _NUMBER.findall(_NO_ID.sub(" ", part))


def usual_name(seen: Sightings) -> str | None:
    """The one that an id is seen with most often. If two are seen equally often, the id is nobody's."""
    names = sorted({name for _, name in seen}, reverse=True)  # Chinese before its pinyin
    votes = Counter(next(other for other in names if other == name or same_name(other, name)) for _, name in seen)
    usual = [name for name, count in votes.items() if count == max(votes.values())]
    return None if len(usual) > 1 else "".join(usual)


class Names:
    def __init__(self, download: Download, paths: list[str], read: Read) -> None:
        self.download, self.paths, self._read = download, paths, read
        self._all = [tuple(path.split("/")) for path in paths]
        self._code = [parts for parts in self._all if is_code(parts[-1])] or self._all
        self._numbered = {part for parts in self._code for part in parts if numbers(part)}
        self.common = common_words(map(read, self._numbered))

    def candidates(self, common: set[str]) -> list[Candidate]:
        """`common` holds the words that most of some download has, which are nobody's name."""
        self.common = common
        found = self._entries(self._by_pattern if self.download.pattern else self._by_family())
        own = self._without_guests(found)
        numbered = [candidate for entry, ids in own.items() for candidate in self._with_ids(entry, ids)]
        taken = {entry for entry, ids in found.items() if entry in own or self._is_a_persons(entry[-1], ids[0])}
        others = [parts for parts in self._all if taken.isdisjoint(_beginnings(parts))]
        named = self._by_words(others, {folder for entry in own for folder in _beginnings(entry)}, alone=not taken)
        if not taken and len(named) < 2:
            return self._as_one_students() or named
        return numbered + named if len(named) >= len(own) else numbered

    # By ids

    def _by_pattern(self, part: str) -> list[str]:
        match = re.search(self.download.pattern, part)
        return [match[1]] if match and match[1] else []

    def _by_family(self) -> Callable[[str], list[str]]:
        """How to find the ids in a part: they are of the family that tells most entries apart, or like those."""
        seen: dict[str, Sightings] = {number: set() for part in self._numbered for number in numbers(part)}
        families = defaultdict(set)
        for part in self._numbered:
            for number in numbers(part):
                families[family(number)].add(number)
                if name := self._name(part.replace(number, " ")):
                    seen[number].add((part, name))
        ranks = {each: _rank(own, seen) for each, own in families.items()}
        best = max(families, key=lambda each: (ranks[each], each), default=(0, ""))
        if not ranks.get(best):
            return lambda part: []
        codes = self._class_codes(families[best])

        def ids_in(part: str) -> list[str]:
            own = [number for number in numbers(part) if number not in codes]
            possible = [number for number in own if not is_date(number) and not _PHONE.fullmatch(number)]
            of_another_year = [number for number in possible if family(number)[0] == best[0]]
            is_id_and_name = len(own) == 1 and seen.get(own[0]) and family(own[0])[0] >= _LONG
            return [number for number in own if family(number) == best] or (
                possible if is_id_and_name else of_another_year
            )

        return ids_in

    def _class_codes(self, ids: set[str]) -> set[str]:
        """A number that goes with several ids is a class's, unless it heads a folder with a name, as an id does."""
        company: dict[str, set[str]] = defaultdict(set)
        for parts in self._code:
            on_path = ids.intersection(numbers("/".join(parts)))
            for number in on_path:
                company[number] |= on_path - {number}
        folders = {part for parts in self._code for part in parts[:-1] if self._name(part)}
        students = {found[0] for found in map(numbers, folders) if len(found) == 1}
        return {number for number, others in company.items() if len(others) > 1} - students

    def _entries(self, ids_in: Callable[[str], list[str]]) -> dict[Parts, list[str]]:
        """Each path as far as its first id, with the ids there. 2021004-赵六.docx counts; data/100.txt does not."""
        entries = {}
        for parts in self._all:
            entry = next((entry for entry in _beginnings(parts) if ids_in(entry[-1])), None)
            is_data = entry == parts and len(parts) > 1 and not is_code(parts[-1]) and not self._name(parts[-1])
            if entry and not is_data:
                entries[entry] = ids_in(entry[-1])
        return entries

    def _without_guests(self, entries: dict[Parts, list[str]]) -> dict[Parts, list[str]]:
        """A folder with a name of its own that holds only one id may be a classmate's: 张三.zip/2021003-王五.py."""
        held = defaultdict(set)
        for entry, ids in entries.items():
            for folder in _beginnings(entry[:-1]):
                held[folder].add(self._name(entry[-1].replace(ids[0], " ")) or ids[0])
        hosts = {folder for folder, own in held.items() if len(own) == 1 and self._is_a_name(folder[-1])}
        return {entry: ids for entry, ids in entries.items() if hosts.isdisjoint(_beginnings(entry))}

    def _is_a_persons(self, part: str, id: str) -> bool:
        """As 2021003.py and 3001-王五.py are, and lr_1000.py is not."""
        return family(id)[0] >= _LONG or bool(self._name(part.replace(id, " ")))

    def _with_ids(self, entry: Parts, ids: list[str]) -> list[Candidate]:
        """One candidate; or, for a group, one for each id, if each has its name beside it."""
        if any(is_for_another(word) for word in self._read(entry[-1]).words if word not in self.common):
            return []
        without = self.download.pattern or "|".join(map(re.escape, ids))
        if len(ids) == 1:
            return [self._candidate(entry, ids[0], self._name(re.sub(without, " ", entry[-1])))]
        names = [self._name(piece) for piece in re.split(without, entry[-1])]
        names = names[1:] if names[-1] else names[:-1]
        is_a_list = len(names) == len(ids) and all(names)
        return [self._candidate(entry, *member) for member in zip(ids, names, strict=True)] if is_a_list else []

    def _as_one_students(self) -> list[Candidate]:
        """The download itself may be 2021001-张三.zip."""
        ids = [id for id in numbers(self.download.name) if family(id)[0] >= _LONG and not is_date(id)]
        found = self._with_ids((self.download.name,), ids) if ids else []
        return [candidate._replace(entry="") for candidate in found if candidate.name]

    def _name(self, part: str) -> str:
        """The name beside an id, if what is left can be one person's."""
        reading = self._read(part)
        words = [unit for unit in reading.rest if unit.key not in self.common and not unit.key.isdecimal()]
        words = [unit for unit in words if unit.key not in "".join(reading.classes)] or words
        if chinese := [unit.key for unit in words if is_chinese(unit.key)]:
            return chinese[0] if len(chinese) == 1 else ""
        return " ".join(reading.text[unit.start : unit.end] for unit in words)

    # By words

    def _by_words(self, paths: list[Parts], wrappers: set[Parts], alone: bool) -> list[Candidate]:
        """Each path's first part that has a name. One folder that is `alone` around several names is opened."""
        tops = self._first_names(paths, wrappers)
        if alone and len(tops) == 1 and len(self._first_names(self._code, wrappers | tops)) > 1:
            return self._by_words(paths, wrappers | tops, alone)
        tops -= _named_like_the_work(tops, paths)
        common = self.common | common_words(self._read(entry[-1]) for entry in tops)
        found = [self._candidate(entry, "", self._as_written(entry[-1], common)) for entry in tops]
        return [candidate for candidate in found if candidate.name]

    def _first_names(self, paths: list[Parts], wrappers: set[Parts]) -> set[Parts]:
        def first(parts: Parts) -> Parts:
            return next((e for e in _beginnings(parts) if e not in wrappers and self._is_a_name(e[-1])), ())

        return set(map(first, paths)) - {()}

    def _is_a_name(self, part: str) -> bool:
        reading = self._read(part)
        return is_wordless(part) or any(word not in "".join(reading.classes) for word in reading.words)

    def _as_written(self, part: str, common: Collection[str]) -> str:
        """From its first word of its own to its last. A long number among them may be anybody's id."""
        reading = self._read(part)
        if is_wordless(part):
            return reading.text
        own = [u for u in reading.rest if u.key not in common and not is_date(u.key) and not _PHONE.fullmatch(u.key)]
        if len(own) > 1 and len(own[-1].key) < 3 and own[-1].key.isdecimal() and own[-1].start > own[-2].end:
            own.pop()  # as in alice(1) and alice_hw2
        is_unsafe = any(is_for_another(unit.key) or family(unit.key)[0] >= _LONG for unit in own)
        return reading.text[own[0].start : own[-1].end] if own and not is_unsafe else ""

    def _candidate(self, entry: Parts, id: str, name: str) -> Candidate:
        classes = [section for part in (self.download.name, *entry) for section in classes_in(part)]
        return Candidate(id, name, "".join(classes[-1:]), "/".join(entry), self.download.id)


def _beginnings(parts: Parts) -> list[Parts]:
    return [parts[:end] for end in range(1, len(parts) + 1)]


def _named_like_the_work(entries: set[Parts], paths: list[Parts]) -> set[Parts]:
    """A name that stands inside most entries is the homework's, and nobody's where it stands alone."""
    holders = defaultdict(set)
    for parts in paths:
        for entry in entries.intersection(_beginnings(parts)):
            for part in parts[len(entry) :]:
                holders[part].add(entry)
    return {entry for entry in entries if 2 * len(holders[entry[-1]]) > len(entries)}


def _rank(ids: set[str], seen: dict[str, Sightings]) -> float:
    """How many entries a family's numbers tell apart. Dates beside names, and a lone phone number, tell none."""
    if all(map(is_date, ids)):
        return 0 if any(seen[number] for number in ids) else 0.5
    if len(ids) == 1 and all(map(_PHONE.fullmatch, ids)):  # phone numbers do not begin alike, so several such are ids
        return 0
    return sum(usual_name(seen[number]) is not None for number in ids)
