"""Students for the downloads that mostly name nobody on a roster. Any real roster supersedes them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from autograder.marking.stored.record import MOODLE, Download, Line
from autograder.marking.whose.candidates import Candidate, Names, usual_name
from autograder.marking.whose.entries import Entry, Read, prefixes, shared_names
from autograder.marking.whose.stamps import Stamp
from autograder.marking.whose.students import EVERY_HOMEWORK, NAME, Student, Students
from autograder.marking.whose.words import id_key, is_chinese, key, same_name


def enrol(
    students: Students, downloads: dict[Download, list[Entry]], read: Read, decided: Collection[tuple[str, str]]
) -> set[str]:
    """Returns the ids of the downloads that go by names alone.

    `read` knows no student. `decided` holds the download and path of each file whose owner a person has stated.
    """
    participants: dict[str, Student] = {}
    names, by_name = [], set()
    for download in sorted(downloads, key=lambda download: download.id):
        if stamped := [entry for entry in downloads[download] if entry.stamp]:
            _enrol_accounts(students, stamped, participants)
            by_name.add(download.id)
        paths = [file.path for entry in downloads[download] if not entry.stamp for file in entry.files.values()]
        names.append(Names(download, paths, read))
    candidates = _candidates(names, decided, has_rosters=bool(students.rosters))
    named = [candidate for candidate in candidates if not candidate.id]
    _enrol_by_id(students, [candidate for candidate in candidates if candidate.id])
    _enrol_by_name(students, named)
    return by_name | {candidate.download for candidate in named}


def _candidates(names: list[Names], decided: Collection[tuple[str, str]], has_rosters: bool) -> list[Candidate]:
    common = set().union(*(own.common for own in names))
    candidates = []
    for own in names:
        found = own.candidates(common)
        is_a_stray = has_rosters and len(found) == 1  # one name is no class, so it is asked about
        undecided = _entries_of(path for path in own.paths if (own.download.id, path) not in decided)
        candidates += [candidate for candidate in found if candidate.entry in undecided and not is_a_stray]
    return candidates


def _entries_of(paths: Iterable[str]) -> set[str]:
    return {entry for path in paths for entry in ("", *prefixes(path))}


def _enrol_accounts(students: Students, entries: Sequence[Entry], participants: dict[str, Student]) -> None:
    """Each account is a student, unless its name is a listed student's."""
    stamps = {entry.stamp: entry for entry in entries if entry.stamp}
    shared = shared_names(entries)
    for stamp, entry in stamps.items():
        if any(student.is_listed for student in entry.own.named):
            continue
        if stamp.platform == MOODLE:
            weeks, is_unique = entry.download.homeworks, (stamp.folder, stamp.name) not in shared
            student = _participant(students, stamp, weeks, participants if is_unique else None)
        else:
            weeks = [EVERY_HOMEWORK]
            kept = [student for student in students.called(stamp.account) if student.is_kept]
            student = next(iter(students.accounts[EVERY_HOMEWORK, stamp.account] or kept), Student())
        if not student.is_listed:
            students.describe(student, Line(0, "" if stamp.assignment else stamp.name), entry.download.id)
            students.add_account(student, stamp.account, weeks)


def _participant(students: Students, stamp: Stamp, weeks: list[str], by_name: dict[str, Student] | None) -> Student:
    """Moodle's numbers change every week, so a name joins the weeks. `by_name` is None if two accounts have it."""
    for student in (student for week in weeks for student in students.accounts[week, stamp.account]):
        if student.may_be_called(stamp.name):
            return student
    kept = [student for student in students.called(stamp.name) if student.is_kept]
    if by_name is None or len(kept) > 1:
        return Student()
    return kept[0] if kept else by_name.setdefault(key(stamp.name), Student())


def _enrol_by_id(students: Students, candidates: Iterable[Candidate]) -> None:
    by_id = defaultdict(list)
    for candidate in candidates:
        by_id[id_key(candidate.id)].append(candidate)
    for id, own in by_id.items():
        name = usual_name({(candidate.entry, candidate.name) for candidate in own if candidate.name})
        if name is None or students.with_id(id):
            continue
        student, spelt = Student(), min(candidate.id for candidate in own)
        for candidate in own:
            if not candidate.name or same_name(candidate.name, name):
                students.describe(student, Line(0, name, (spelt,), section=candidate.section), candidate.download)


def _enrol_by_name(students: Students, candidates: Iterable[Candidate]) -> None:
    """One name is one student, unless it is seen in two classes. A name that somebody has already makes no other."""
    taken = {key(name) for student in students.all for name in student.names}
    by_name = defaultdict(list)
    for candidate in sorted(candidates):
        by_name[key(candidate.name)].append(candidate)
    for name in sorted(by_name.keys() - taken):
        are_several = len({candidate.section for candidate in by_name[name]} - {""}) > 1
        namesakes: dict[str, Student] = defaultdict(Student)
        for _, written, section, _, download in by_name[name]:
            if section or not are_several:
                student = namesakes[section if are_several else ""]
                students.describe(student, Line(0, written, section=section), download)
                student.choices += [(NAME, 1, student.names[0]), (NAME, 2, f"{section}-{written}")]
                student.name = student.name if is_chinese(name) else ""  # alice/ may be a login
