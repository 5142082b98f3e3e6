"""The one table of students, from every roster that the term was given."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from autograder.marking.stored.record import CANVAS, MOODLE, Line, Roster
from autograder.marking.whose import versions
from autograder.marking.whose.groups import Groups
from autograder.marking.whose.words import Vocabulary, class_key, classes_in, id_key, key, same_name, spellings

# Where a student's id comes from, the best first. Of two who would have the same id, the better source keeps it.
KEPT, ROSTER, ACCOUNT, PARTICIPANT, NAME = range(5)
EVERY_HOMEWORK = ""


@dataclass(eq=False)
class Student:
    id: str = ""  # in the grades; no other student's
    name: str = ""
    email: str = ""
    ids: list[str] = field(default_factory=list)  # those by which a file may name them
    names: list[str] = field(default_factory=list)  # likewise
    former: list[str] = field(default_factory=list)  # other ids and names, by which a person may have meant them
    classes: set[str] = field(default_factory=set)
    rosters: set[str] = field(default_factory=set)  # classmates share one
    weeks_with_accounts: set[str] = field(default_factory=set)
    is_listed: bool = False  # on a real roster
    is_kept: bool = False  # an earlier release had a row for them
    has_left: bool = False  # only on an earlier version of it
    choices: list[tuple[int, int, str]] = field(default_factory=list, repr=False)  # for `id`: source, order, text

    def __str__(self) -> str:
        return self.id if key(self.name) in key(self.id) else f"{self.id} {self.name}"

    def may_be_called(self, name: str) -> bool:
        return not name or not self.names or any(same_name(name, own) for own in (*self.names, *self.former))

    def may_be(self, name: str, email: str) -> bool:
        has_another_address = email and self.email and email.casefold() != self.email.casefold()
        return self.may_be_called(name) and not has_another_address


class Students:
    def __init__(self, rosters: Sequence[Roster], homeworks: Sequence[str]) -> None:
        """`rosters` are in the order given, and `homeworks` in the course's."""
        self.all: list[Student] = []
        self.homeworks = list(homeworks)
        self.rosters = versions.lineages(rosters)
        self.on_line: dict[Roster, dict[Line, Student]] = defaultdict(dict)
        self.accounts: dict[tuple[str, str], list[Student]] = defaultdict(list)  # by homework and account
        self.groups = Groups[Student](homeworks)
        self.lack_a_roster = False  # some are known only from their downloads
        self.anybody = {key(roster.anybody) for roster in rosters} - {""}
        self._by_id: dict[str, list[Student]] = defaultdict(list)
        self._by_email: dict[str, Student] = {}
        self._by_word: dict[str, list[Student]] = {}
        for lineage in sorted(self.rosters, key=lambda lineage: self._precedence(lineage[-1])):
            self._enrol(lineage)
        lineage_of = {roster: lineage for lineage in self.rosters for roster in lineage}
        for roster in rosters:
            self._note_accounts_and_groups(roster, lineage_of[roster][-1])

    def add_account(self, student: Student, account: str, homeworks: Iterable[str] = (EVERY_HOMEWORK,)) -> None:
        """Moodle numbers its participants anew for each homework. Other platforms' accounts last."""
        for homework in homeworks:
            if student not in self.accounts[homework, account]:
                self.accounts[homework, account].append(student)
                student.weeks_with_accounts.add(homework)
                week = self.homeworks.index(homework) if homework in self.homeworks else len(self.homeworks)
                student.choices.append((PARTICIPANT, week, account) if homework else (ACCOUNT, 0, account))

    def add_kept(self, line: Line) -> Student:
        """A student of an earlier release keeps the id that they had, which people may have typed."""
        student = self._by_email.get(line.email.casefold()) or self._with_id_and_name(line)
        if not student:
            fitting = [other for other in self.called(line.kept_id) if other.may_be_called(line.name)]
            fitting = [other for other in fitting if other.id == line.kept_id] or fitting
            student = fitting[0] if len(fitting) == 1 else Student()
        if not student.is_listed:
            self.describe(student, line, "")
        if not (student.is_listed and line.ids):  # a roster's own id goes first
            student.choices.append((KEPT, 0, line.kept_id))
        student.former.append(line.kept_id)
        student.is_kept = True
        return student

    def add_typed(self, line: Line) -> Student:
        """Somebody whom only a typed id knows."""
        student = Student(line.ids[0])
        self.describe(student, line, "")
        self._by_word[id_key(student.id)] = [student]
        return student

    def with_id(self, id: str) -> list[Student]:
        return self._by_id.get(id_key(id), [])

    def called(self, text: str) -> list[Student]:
        """Everybody whom a typed id, e-mail address or name could mean, as of the last `name_everybody`."""
        return self._by_word.get(id_key(text), [])

    def name_everybody(self) -> None:
        """Give each student an id of their own, and make them all known to `called`."""
        _give_ids(self.all)
        self.lack_a_roster = not all(student.is_listed for student in self.all)
        self._by_word = defaultdict(list)
        for student in self.all:
            words = [student.id, student.email, *student.ids, *student.former, *(id for *_, id in student.choices)]
            for word in set(map(id_key, words)).union(*map(spellings, student.names)) - {""}:
                self._by_word[word].append(student)

    def vocabulary(self, titles: Iterable[str], students: Sequence[Student]) -> Vocabulary[Student]:
        ids = [(id, student) for student in students for id in (*student.ids, student.email.partition("@")[0])]
        names = [(name, student) for student in students for name in student.names]
        return Vocabulary(titles, ids, names, {section for student in students for section in student.classes})

    def _precedence(self, roster: Roster) -> tuple[object, ...]:
        """Lists with ids go first, so that a platform's lines can join theirs."""
        weeks = [self.homeworks.index(name) for name in roster.homeworks if name in self.homeworks]
        is_moodles = roster.platform == MOODLE
        return is_moodles, roster.platform == CANVAS, weeks if is_moodles else [], roster.content

    def _enrol(self, lineage: list[Roster]) -> None:
        roster = lineage[-1]
        known = {line: self._with_id_and_name(line) or self._with_email(line, roster) for line in roster.lines}
        for other in [] if all(known.values()) else self._other_lists(roster):
            for theirs, line in versions.shared_lines(other, roster).items():
                known[line] = known[line] or self.on_line[other][theirs]
        for line in roster.lines:
            student = self.on_line[roster][line] = known[line] or self._with_id_and_name(line) or Student()
            self._list(student, line, roster)
        for newer, older in itertools.pairwise(reversed(lineage)):
            self._enrol_earlier(older, newer, lineage)
        named = [classes for version in lineage if len(classes := classes_in(PurePath(version.file).stem)) == 1]
        for line, student in self.on_line[roster].items():
            if named and not line.section:  # 1班.xlsx says whose it is, and its correction need not say so again
                student.classes.update(named[-1])

    def _other_lists(self, roster: Roster) -> list[Roster]:
        return [lineage[-1] for lineage in self.rosters if lineage[-1] in self.on_line and lineage[-1] is not roster]

    def _enrol_earlier(self, old: Roster, new: Roster, lineage: list[Roster]) -> None:
        """An old version's lines are those students', as they now stand. Whoever is on it alone has left."""
        successors = versions.successors(old, new)
        for line in old.lines:
            student = self.on_line[new][successors[line]] if line in successors else None
            student = student or self._with_id_and_name(line) or self._with_email(line, old)
            if not student:
                student = Student()
                self._list(student, line, lineage[-1])
                student.has_left = True
            self.on_line[old][line] = student
            if successors.get(line) != line:
                student.former += [*line.ids, line.name]
            if line.kept_id:
                student.choices.append((KEPT, 0, line.kept_id))

    def _list(self, student: Student, line: Line, roster: Roster) -> None:
        self.describe(student, line, roster.content)
        student.is_listed, student.has_left = True, False
        if line.ids and not roster.platform:
            student.choices.append((ROSTER, 0, line.ids[0]))
        if line.kept_id:
            student.choices.append((KEPT, 0, line.kept_id))
        placed = f"{line.name or line.label}-{line.section or PurePath(roster.file).stem}"
        student.choices += [(NAME, 2, placed), (NAME, 3, f"{placed}-{line.row + 1}")]

    def describe(self, student: Student, line: Line, roster: str) -> None:
        """Add what a line says of a student, who need not be in the table yet."""
        if not student.rosters:
            self.all.append(student)
        student.name = student.name or line.name
        student.email = student.email or line.email
        student.rosters.add(roster)
        if line.name and line.name not in student.names:
            student.names.append(line.name)
        if line.section:
            student.classes.add(class_key(line.section))
        if line.email:
            self._by_email.setdefault(line.email.casefold(), student)
        for id in line.ids:
            if student not in self._by_id[id_key(id)]:
                self._by_id[id_key(id)].append(student)
                student.ids.append(id)

    def _note_accounts_and_groups(self, roster: Roster, standing: Roster) -> None:
        """A worksheet that was replaced may have been another week's, so its numbers serve only those who have left."""
        for line, student in self.on_line[roster].items():
            if roster.platform == CANVAS:
                self.add_account(student, line.account)
            elif roster.platform == MOODLE and (roster is standing or student.has_left):
                self.add_account(student, line.account, roster.homeworks)
        self.groups.add(roster, standing, self.on_line[roster])

    def _with_id_and_name(self, line: Line) -> Student | None:
        holders = (student for id in line.ids for student in self.with_id(id))
        return next((student for student in holders if student.may_be_called(line.name)), None)

    def _with_email(self, line: Line, roster: Roster) -> Student | None:
        return self._by_email.get(line.email.casefold()) if roster.platform == MOODLE else None


def _give_ids(students: list[Student]) -> None:
    """Whoever does not get the id that they want goes on to their next. The order of the students plays no part."""
    choices = {student: _choices(student) for student in students}
    taken: set[str] = set()
    while choices:
        wanted = defaultdict(list)
        for student, own in choices.items():
            wanted[own[0][-1].casefold()].append(student)
        for id in wanted.keys() - taken:
            best = min(choices[student][0][:2] for student in wanted[id])
            winners = [student for student in wanted[id] if choices[student][0][:2] == best]
            if len(winners) == 1:
                winners[0].id = choices.pop(winners[0])[0][-1]
                taken.add(id)
        for number, (student, own) in enumerate(choices.items(), 1):
            choices[student] = own[1:] or [(NAME, number, f"{own[0][-1]}+")]


def _choices(student: Student) -> list[tuple[int, int, str]]:
    """The ids that a student could have: the best, and then longer ones that tell them from another."""
    own = [(NAME, 0, id) for id in student.ids[:1]] + [(NAME, 1, student.name)]
    best, *others = sorted(choice for choice in {*student.choices, *own} if choice[-1]) or [(NAME, 1, "?")]
    further = [choice for choice in others if choice[0] == NAME]
    if best[0] == PARTICIPANT and student.email:
        further.insert(0, (NAME, 0, student.email))
    elif student.name not in best[-1]:
        further.insert(0, (NAME, 0, f"{best[-1]}-{student.name}"))
    return [best, *further]
