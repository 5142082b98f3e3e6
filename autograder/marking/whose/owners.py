"""Whose each entry is. These are the rules of docs/downloads.md, in their order; whatever they leave is a question.

A wrong owner is mended by asking in more cases, never by another list or threshold.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.language import tr
from autograder.marking.stored.record import MOODLE, NBGRADER
from autograder.marking.whose.entries import Entry, Read, common_words, group_in, is_code, prefixes, shared_names
from autograder.marking.whose.stamps import Stamp
from autograder.marking.whose.students import EVERY_HOMEWORK, Student, Students
from autograder.marking.whose.words import (
    Reading,
    abbreviates,
    family,
    group_key,
    is_date,
    is_for_another,
    key,
    spellings,
)


class Answer(NamedTuple):
    """With no owners it is a question."""

    owners: Sequence[Student]
    why: str
    suggestions: Sequence[Student] = ()
    notes: Sequence[str] = ()


def _sure(owners: Iterable[Student], zh: str, en: str, notes: Sequence[str] = ()) -> Answer:
    return Answer(sorted(owners, key=lambda student: student.id), tr(zh, en), notes=notes)


def _ask(suggestions: Iterable[Student], zh: str, en: str) -> Answer:
    return Answer((), tr(zh, en), sorted(suggestions, key=lambda student: student.id))


class Rules:
    """For one download. `for_homework` holds each student's entries in every download of its homework."""

    def __init__(
        self, students: Students, entries: Sequence[Entry], for_homework: dict[Student, list[Entry]], read: Read
    ) -> None:
        self._students, self._entries, self._for_homework, self._read = students, entries, for_homework, read
        self._homeworks = entries[0].download.homeworks
        self._common = common_words(entry.own for entry in entries if entry.own.named and not entry.stamp)
        self._in_folder: dict[str, set[frozenset[Student]]] = defaultdict(set)
        self._company: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._company[entry.folder, *entry.classes].append(entry)
            for folder in prefixes(entry.folder) if entry.own.named else []:
                self._in_folder[folder].add(entry.own.named)
        self._shared_names = shared_names(entries)
        self._summary = functools.cache(self._summarise)

    def decide(self, entry: Entry) -> list[Entry]:
        """The entry with its answer, and each part of it that is asked about on its own."""
        entry.owners, entry.why, entry.suggestions, entry.notes = self._answer(entry)
        return [entry, *self._named_after_another(entry)] if entry.owners else [entry]

    def _answer(self, entry: Entry) -> Answer:
        if entry.stamp:
            return self._by_stamp(entry, entry.stamp)
        if not entry.own.named:
            return self._by_group(entry)
        if len(entry.own.ids) > 1 and len(entry.own.named) > 1 and not entry.own.fitting:
            return self._by_list(entry)
        return self._by_name(entry)

    # Rule 2: a platform's stamp.

    def _by_stamp(self, entry: Entry, stamp: Stamp) -> Answer:
        if group := self._members(entry, group_key(stamp.name)) if stamp.platform != NBGRADER else None:
            return group
        holders = self._holders(stamp)
        if len(holders) == 1 and not (len(entry.own.fitting) > 1 and self._has_another_weeks_worksheet):
            return _sure(holders, f"{stamp.platform} 的账号", f"by its {stamp.platform} account")
        fits = _in_class(entry.own.fitting, entry.classes)
        if entry.own.words or not fits:
            zh = f"名单里没有 {stamp.platform} 的这个账号或姓名。"
            return _ask(entry.own.named, zh, f"No roster has this {stamp.platform} account or name.")
        if len(fits) > 1 or (stamp.folder, stamp.name) in self._shared_names:
            return _ask(entry.own.named, "不止一个人叫这个名字。", "More than one person has this name.")
        (student,) = fits
        if self._has_another_account(student, stamp):
            return _ask(fits, "名单里这位同学的账号不是这个。", "The roster has another account for this name.")
        return self._doubt_of_a_name(entry, student) or _sure(fits, "按姓名", "by the full name")

    def _holders(self, stamp: Stamp) -> set[Student]:
        if stamp.platform == MOODLE:  # it numbers groups too, and anew each week: so the name must agree
            holders = {student for week in self._homeworks for student in self._students.accounts[week, stamp.account]}
            is_anonymous = key(stamp.name) in self._students.anybody
            return {student for student in holders if is_anonymous or _ends_with_name(stamp.name, student)}
        if holders := set(self._students.accounts[EVERY_HOMEWORK, stamp.account]):
            return holders
        named = self._read(stamp.name).named
        return {student for student in self._students.with_id(stamp.account) if student in named}

    def _has_another_account(self, student: Student, stamp: Stamp) -> bool:
        weeks = self._homeworks if stamp.platform == MOODLE else [EVERY_HOMEWORK]
        return stamp.platform != NBGRADER and any(week in student.weeks_with_accounts for week in weeks)

    @functools.cached_property
    def _has_another_weeks_worksheet(self) -> bool:
        """It may, if it has a student whom this download names under another number. Namesakes are then not known."""
        stamped = [(entry.stamp, entry.own.fitting) for entry in self._entries if entry.stamp]
        return any(stamp.platform == MOODLE and fits and not self._holders(stamp) for stamp, fits in stamped)

    # Rules 3 and 4: the part that names a student, and its other words.

    def _by_name(self, entry: Entry) -> Answer:
        fits = entry.own.fitting
        if not fits:
            return _ask(
                entry.own.named, "名字里的学号和姓名不是同一位同学的。", "Its ids and names are not one student's."
            )
        if len(fits) > 1:
            fits = _in_class(fits, entry.classes) or fits
        if len(fits) > 1:
            return _ask(fits, "不止一位同学符合这个名字。", "Its name fits more than one student.")
        (student,) = fits
        doubt = self._doubt_of_a_group(entry, student)
        if not entry.own.ids:
            doubt = doubt or self._doubt_of_a_number(entry, student) or self._doubt_of_a_name(entry, student)
        return doubt or self._with_other_words(entry, student)

    def _with_other_words(self, entry: Entry, student: Student) -> Answer:
        own, around = (
            self._unexplained(words, entry, student) for words in (entry.own.words, self._words_around(entry))
        )
        if not own and not around:
            return _sure([student], "按学号或姓名", "by the id or the name")
        words = ", ".join([*around, *own])
        if any(map(is_for_another, [*around, *own])):
            return _ask([student], f"可能是替别人交的（{words}）。", f"It may be handed in for someone else ({words}).")
        has_both = entry.own.ids and (entry.own.names or not (student.is_listed or student.name))
        is_only_entry = len({(other.path, *other.classes) for other in self._for_homework[student]}) == 1
        if not (has_both and is_only_entry) or (around and not student.is_listed):
            return _ask([student], f"名字里还有别的词：{words}。", f"Its name also says: {words}.")
        note = tr(f"{entry.called} 的名字里还有：{words}。", f"The name of {entry.called} also says: {words}.")
        return _sure([student], "按学号和姓名", "by the id and the name", [note])

    def _words_around(self, entry: Entry) -> list[str]:
        return [word for reading in self._own_folders(entry) for word in reading.words]

    def _own_folders(self, entry: Entry) -> list[Reading[Student]]:
        """Those around it that hold no other student's work. Such a folder may be a stranger's, or another class's."""
        own = [folder for folder in prefixes(entry.folder) if len(self._in_folder[folder]) == 1]
        return [self._read(folder.rpartition("/")[2]) for folder in own]

    def _unexplained(self, words: list[str], entry: Entry, student: Student) -> list[str]:
        """Those that neither most of the download has, nor the name of a class."""

        def is_of_a_class(word: str) -> bool:
            return len(word) > 1 and any(abbreviates(word, own) for own in (*student.classes, *entry.classes))

        return [word for word in words if word not in self._common and not is_of_a_class(word)]

    # Rule 5: a name with no id.

    def _doubt_of_a_number(self, entry: Entry, student: Student) -> Answer | None:
        others = [number for number in entry.own.numbers if self._is_like_an_id(number, student)]
        others += [number for folder in self._own_folders(entry) for number in folder.numbers]
        if number := next((number for number in others if number not in self._common and not is_date(number)), ""):
            zh = f"{number} 不是这位同学的学号或班级。"
            return _ask([student], zh, f"{number} is not known as this student's id or class.")
        if student.ids and not student.is_listed:
            zh = "只有姓名。没有名单，无法确定就是这个学号的同学。"
            return _ask([student], zh, "It has only a name, which without a roster is not joined to an id.")
        return None

    def _is_like_an_id(self, number: str, student: Student) -> bool:
        """About as long as theirs. If the roster gives them none, it shows a namesake when the name has another too."""
        if student.ids:
            return any(abs(len(number) - family(id)[0]) <= 1 for id in student.ids)
        others = {other for entry in self._for_homework[student] for other in entry.own.numbers} - {number}
        return any(len(other) == len(number) and not is_date(other) for other in others)

    def _doubt_of_a_name(self, entry: Entry, student: Student) -> Answer | None:
        if entry.own.ids:
            return None
        if entry.classes and student.classes:
            if _in_class([student], entry.classes):
                return None
            return _ask([student], "路径里的班级不是这位同学的。", "Its path names another class than this student's.")
        if student.is_listed and self._is_among_strangers(entry, student):
            zh = "只有姓名，也可能是不在名单上的同名同学。"
            return _ask([student], zh, "It has only a name, which somebody who is on no roster may have too.")
        return None

    def _is_among_strangers(self, entry: Entry, student: Student) -> bool:
        beside = (entry.folder, *entry.classes)
        is_alone_there = len(self._company[beside]) == 1 and not entry.classes
        vouchers, strangers = self._summary(None if is_alone_there else beside)
        if any(vouchers[roster] - {student} for roster in student.rosters):
            is_twice = sum(other.download is entry.download for other in self._for_homework[student]) > 1
            return strangers and is_twice
        return strangers or bool(entry.classes) or self._students.lack_a_roster

    def _summarise(self, place: tuple[str, ...] | None) -> tuple[dict[str, set[Student]], bool]:
        """For a folder, or the whole download: by roster, two of its students who are there; and if strangers are.

        Where strangers are as many as the rest, a name alone shows nothing: it may be a namesake's too.
        """
        entries = self._entries if place is None else self._company[place]
        known = [(entry, entry.own.fitting) for entry in entries if not _is_strangers(entry)]
        strangers = len(entries) - len(known)
        listed = [(entry, student) for entry, fits in known if len(fits) == 1 for student in fits]
        vouchers: dict[str, set[Student]] = defaultdict(set)
        for entry, student in listed:
            for roster in student.rosters if entry.own.ids or strangers < len(listed) else ():
                if len(vouchers[roster]) < 2:
                    vouchers[roster].add(student)
        return vouchers, strangers > 0

    # Rule 6: inside a student's own folder.

    def _named_after_another(self, entry: Entry) -> list[Entry]:
        asked: dict[str, Entry] = {}
        for own_path, file in list(entry.files.items()):
            inside = own_path.split("/")[0 if entry.stamp and "/" not in own_path else 1 :]
            depth = next((n for n, part in enumerate(inside) if self._is_anothers(part, entry.owners)), None)
            if depth is None or not is_code(own_path):
                continue
            path = file.path.rsplit("/", len(inside) - depth - 1)[0]
            if path not in asked:
                asked[path] = replace(entry, path=path, files={}, owners=(), notes=())
                asked[path].suggestions = [*entry.owners, *sorted(self._read(inside[depth]).named, key=str)]
                asked[path].why = tr(
                    "它在一位同学的提交里，却以别人命名。", "It lies in one student's work, under another's name."
                )
            asked[path].files[own_path] = entry.files.pop(own_path)
        return list(asked.values())

    def _is_anothers(self, part: str, owners: Collection[Student]) -> bool:
        reading = self._read(part)
        if reading.named:
            return reading.named.isdisjoint(owners)
        families = {family(id) for owner in owners for id in owner.ids} if reading.numbers else set()
        return any(family(number) in families and not is_date(number) for number in reading.numbers)

    # Rule 7: groups.

    def _by_group(self, entry: Entry) -> Answer:
        group = group_in(entry.own, self._students.groups.names)
        says_more = group in entry.own.groups and any(word not in self._common for word in entry.own.words)
        answer = self._members(entry, group) if group else None
        if answer and says_more and not all(word in "".join(entry.classes) for word in entry.own.words):
            return _ask(answer.owners, "名字里除了组名还有别的词。", "Its name says more than the group's.")
        if answer:
            return answer
        if ids := [number for number in entry.own.numbers if not is_date(number)]:
            zh = f"不知道 {ids[0]} 是哪位同学的学号，名字里也没有认识的姓名。"
            return _ask(self._resembling(entry), zh, f"No one student is known to have the id {ids[0]}, or this name.")
        return _ask(self._resembling(entry), "从名字看不出这是哪位同学的。", "Its name does not say whose it is.")

    def _members(self, entry: Entry, group: str) -> Answer | None:
        """None if there is no such group."""
        if group not in self._students.groups.names:
            return None
        versions = {
            frozenset(_in_class(own, entry.classes)) for own in self._students.groups.members(group, entry.download)
        }
        members = frozenset().union(*versions)
        if not members:
            return None
        one_roster = set.intersection(*(member.rosters for member in members))
        if len(versions) > 1 or not one_roster or len({frozenset(member.classes) for member in members}) > 1:
            zh = "几个班都有这个小组，或几份名单的分组不同。可以把下载和它的 --roster 一起再给一次。"
            en = "Several classes have this group, or the rosters differ on it. Give the download with its --roster."
            return _ask(members, zh, en)
        return _group(members)

    def _by_list(self, entry: Entry) -> Answer:
        ids, names = entry.own.ids, entry.own.names
        members = [id & name for id, name in zip(ids, names, strict=False)]
        is_paired = len(ids) == len(names) and all(len(member) == 1 for member in members)
        if is_paired and all(word in self._common for word in [*entry.own.words, *self._words_around(entry)]):
            return _group(frozenset().union(*members))
        return _ask(entry.own.named, "名字里不止一位同学。", "Its name has more than one student.")

    def _doubt_of_a_group(self, entry: Entry, student: Student) -> Answer | None:
        """第3组-张三 is his own only if others of the group hand in their own."""
        for group in (group for reading in [*entry.above[1:], entry.own] for group in reading.groups):
            named = self._students.groups.members(group, entry.download)
            mates = {mate for own in named if student in own for mate in own if mate.rosters & student.rosters}
            if len(mates) > 1 and not any(self._for_homework[mate] for mate in mates - {student}):
                return _ask(
                    mates, "可能是全组的，也可能是一位组员的。", "It may be the whole group's, or one member's."
                )
        return None

    # Rule 8: suggestions for a question that names nobody.

    def _resembling(self, entry: Entry) -> list[Student]:
        """Those who have handed in nothing, and with whose name it shares a word, or two characters."""
        shared: Counter[Student] = Counter()
        for piece in {piece for word in entry.own.words for piece in _pieces(word)}:
            shared.update(dict.fromkeys(self._absent.get(piece, ()), len(piece)))
        return [student for student, letters in shared.items() if letters > 1]

    @functools.cached_property
    def _absent(self) -> dict[str, list[Student]]:
        index = defaultdict(list)
        for student in self._students.all:
            for word in [] if self._for_homework[student] else student.name.replace(",", " ").split():
                for piece in _pieces(key(word)):
                    index[piece].append(student)
        return index


def _in_class(students: Iterable[Student], classes: Sequence[str]) -> frozenset[Student]:
    """Those whose class is the one that is named, or is not known."""

    def fits(own: str) -> bool:
        return any(abbreviates(named, own) or abbreviates(own, named) for named in classes)

    return frozenset(s for s in students if not classes or not s.classes or any(map(fits, s.classes)))


def _is_strangers(entry: Entry) -> bool:
    """Whether it looks like the work of somebody who is on no roster."""
    listed = [student for student in entry.own.named if student.is_listed]
    if not listed:
        return bool(entry.own.named or entry.own.words or entry.own.numbers)
    lengths = {family(id)[0] for student in listed for id in student.ids}
    return not entry.own.ids and any(len(number) in lengths and not is_date(number) for number in entry.own.numbers)


def _ends_with_name(stamped: str, student: Student) -> bool:
    """Moodle may put a group's name before a student's."""
    return any(key(stamped).endswith(form) for name in student.names for form in spellings(name))


def _group(members: Collection[Student]) -> Answer:
    listed = ", ".join(sorted(map(str, members)))
    notes = [tr(f"小组作业：{listed}。", f"Group work: {listed}.")] if len(members) > 1 else []
    return _sure(members, "小组作业", "as a group's", notes)


def _pieces(word: str) -> list[str]:
    return [word] if word.isascii() else list(word)
