"""Which rosters are of one class, and which of their lines are the same student's."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from autograder.marking.stored.record import MOODLE, Line, Roster
from autograder.marking.whose.words import id_key, key

Pairs = dict[Line, Line]
_Key = Callable[[Line], Hashable]


def lineages(rosters: Sequence[Roster]) -> list[list[Roster]]:
    """The versions of each roster, in the order given. The last of them stands."""
    found: list[list[Roster]] = []
    for roster in rosters:
        earlier = [versions for versions in found if _replaces(roster, versions[-1])]
        versions = sorted((version for versions in earlier for version in versions), key=rosters.index)
        found = [*(other for other in found if other not in earlier), [*versions, roster]]
    return sorted(found, key=lambda versions: rosters.index(versions[0]))


def _replaces(new: Roster, old: Roster) -> bool:
    """A platform's export does not replace the registrar's list, nor one homework's worksheet another's."""
    is_another_homeworks = new.platform == MOODLE and not set(new.homeworks) & set(old.homeworks)
    return new.platform == old.platform and not is_another_homeworks and bool(shared_lines(old, new))


@functools.lru_cache(maxsize=4096)
def shared_lines(one: Roster, other: Roster) -> Pairs:
    """The lines that stand on both, if those are at least half of each one's. Otherwise they are two classes."""
    if one.lines == other.lines:
        return {line: line for line in one.lines}
    if _words(one).isdisjoint(_words(other)):
        return {}
    keys: list[_Key] = [_id_and_name, _email, _name_and_class, _name, _name_in_any_order, _id]
    if one.platform == other.platform and (one.platform != MOODLE or one.homeworks == other.homeworks):
        keys.insert(0, lambda line: line.account)
    pairs = _paired(one.lines, other.lines, keys, _agree)
    return pairs if 2 * len(pairs) >= max(len(one.lines), len(other.lines)) else {}


def successors(old: Roster, new: Roster) -> Pairs:
    """For each line of an old version, the new one's: the same, or else with its id or its name corrected."""
    same = shared_lines(old, new)
    taken = set(same.values())
    dropped = [line for line in old.lines if line not in same]
    added = [line for line in new.lines if line not in taken]
    return same | _paired(dropped, added, [_id_and_name, _name, _id, _email], lambda one, other: True)


def _paired(
    ones: Sequence[Line], others: Sequence[Line], keys: list[_Key], agree: Callable[[Line, Line], bool]
) -> Pairs:
    """By each key in turn, among the lines that are still unpaired. Namesakes pair off in their order."""
    pairs: Pairs = {}
    for by in keys:
        taken = set(pairs.values())
        left = _grouped([line for line in ones if line not in pairs], by)
        right = _grouped([line for line in others if line not in taken], by)
        for value in left.keys() & right.keys():
            if len(left[value]) == len(right[value]):
                pairs.update(pair for pair in zip(left[value], right[value], strict=True) if agree(*pair))
    return pairs


def _grouped(lines: list[Line], by: _Key) -> dict[Hashable, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        if value := by(line):
            groups[value].append(line)
    return groups


def _agree(one: Line, other: Line) -> bool:
    """Nothing that both lines state differs. Ids of different lengths may be of different kinds, as a login is."""
    if _email(one) and _email(one) == _email(other):
        return True
    same_id = bool(_id(one)) and _id(one) == _id(other)
    ids_differ = bool(_id(one)) and len(_id(one)) == len(_id(other)) and not same_id
    emails_differ = bool(one.email and other.email) and not same_id
    names_differ = bool(one.name and other.name) and _name_in_any_order(one) != _name_in_any_order(other)
    return not (ids_differ or emails_differ or names_differ)


@functools.lru_cache(maxsize=4096)
def _words(roster: Roster) -> set[str]:
    words = {
        word for line in roster.lines for word in (_id(line), _email(line), _name_in_any_order(line), line.account)
    }
    return words - {""}


def _id(line: Line) -> str:
    return id_key(line.ids[0]) if line.ids else ""


def _email(line: Line) -> str:
    return line.email.casefold()


def _name(line: Line) -> str:
    return key(line.name)


def _name_in_any_order(line: Line) -> str:
    return "".join(sorted(key(line.name)))


def _id_and_name(line: Line) -> Hashable:
    return _id(line) and (_id(line), _name_in_any_order(line))


def _name_and_class(line: Line) -> Hashable:
    return line.name and (key(line.name), key(line.section))
