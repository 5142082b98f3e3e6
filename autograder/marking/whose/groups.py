"""Who is in which group. Each class may number its groups from 1, and they may change from week to week."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from autograder.marking.stored.record import MOODLE, Download, Line, Roster
from autograder.marking.whose.words import group_key

_Who = TypeVar("_Who")


class Groups(Generic[_Who]):
    def __init__(self, homeworks: Sequence[str]) -> None:
        """`homeworks` are in the course's order."""
        self.names: set[str] = set()
        self._weeks = {name: week for week, name in enumerate(homeworks)}
        self._members: dict[Roster, dict[str, set[_Who]]] = {}
        self._classes: dict[Roster, list[Roster]] = defaultdict(list)  # by the one that stands: those with groups

    def add(self, roster: Roster, standing: Roster, students: Mapping[Line, _Who]) -> None:
        members = defaultdict(set)
        for line, student in students.items():
            for group in line.groups:
                members[group_key(group)].add(student)
        if members:
            self.names |= members.keys() - {""}
            self._members[roster] = members
            self._classes[standing].append(roster)

    def members(self, group: str, download: Download) -> list[set[_Who]]:
        """Of the group of this name in each class. There are several answers where a class's rosters disagree.

        A download that came with a roster of groups is that class's. A worksheet speaks for its own homework alone.
        """
        classes = list(self._classes.values())
        classes = [own for own in classes if any(roster.download == download.id for roster in own)] or classes
        has_its_own = [own for own in classes if set(own[-1].homeworks) & set(download.homeworks)]
        classes = [own for own in classes if own[-1].platform != MOODLE or own in has_its_own]
        answers: list[set[_Who]] = [set()]
        for rosters in classes:
            speaking = [roster for homework in download.homeworks for roster in self._for(homework, rosters)]
            opinions = {frozenset(self._members[roster].get(group, ())) for roster in speaking}
            answers = [answer | opinion for answer in answers[:2] for opinion in opinions]
        return answers

    def _for(self, homework: str, rosters: list[Roster]) -> list[Roster]:
        """The last that came with the homework. With none: all that came alone or with an earlier one; or else all."""
        if own := [roster for roster in rosters if homework in roster.homeworks]:
            return own[-1:]
        week = self._weeks.get(homework, 0)
        return [r for r in rosters if all(self._weeks.get(name, 0) < week for name in r.homeworks)] or rosters
