"""The rows of adjustments.xlsx that name a file: whose it is, or that it does not count."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from autograder.declaring.course import Course
from autograder.language import UserError, tr
from autograder.marking.grades import rows, typed
from autograder.marking.grades.workbook import SheetRow
from autograder.marking.stored.record import Download, Line, Record
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.ownership import Place
from autograder.marking.whose.students import Student, Students


class FileRows:
    """A later download may hold another's file of the same name, so the record keeps which files each name meant."""

    def __init__(self, course: Course, record: Record, sheet_rows: Sequence[SheetRow]) -> None:
        self._course, self._record, self._meant = course, record, record.typed.files
        naming = [row for row in sheet_rows if "file" in row.values]
        self._deciding = [row for row in naming if "student" in row.values or rows.is_removal(row)]
        for name in self._meant.keys() - set(map(self._name, naming)):
            del self._meant[name]

    def places(self) -> list[Place]:
        """The files whose owner has been typed, as far as they are known."""
        return [place for row in self._deciding for place in self._places(row)]

    def look_up(self, entries: Sequence[Entry]) -> bool:
        """Find the files that newly typed names mean. True if there were any."""
        new = [row for row in self._deciding if not self._places(row)]
        for row in new:
            with contextlib.suppress(UserError), rows.cell(row, "file"):
                self._meant[self._name(row)] = [list(place) for place in self._search(row, entries)]
        return any(map(self._places, new))

    def owners(self, students: Students) -> dict[Place, tuple[Student, ...]]:
        """A row about a file goes before one about the folder that holds it. Two about the same must agree."""
        rivals: dict[frozenset[Place], dict[SheetRow, tuple[Student, ...]]] = defaultdict(dict)
        for row in filter(self._places, self._deciding):
            with contextlib.suppress(UserError), rows.cell(row, "student"):
                rivals[frozenset(self._places(row))][row] = self._students(row, students)
        owners: dict[Place, tuple[Student, ...]] = {}
        for places in sorted(rivals, key=len, reverse=True):
            said = list(rivals[places].values())
            if len(set(map(frozenset, said))) == 1:
                owners |= dict.fromkeys(places, said[0])
                continue
            why = tr("别的行把这个文件给了另一位同学。", "Another row gives this file to another student.")
            for row in rivals[places]:
                row.refuse("file", why)
        return owners

    def name_questions(self, homeworks: dict[Entry, str], taken: Collection[str]) -> dict[Entry, str]:
        """For the grades and the sheet alike: the shortest name that no other question has, and no row means otherwise.

        `homeworks` holds each question with the homework that its row states. From now on its name means it.
        """
        choices = {entry: _names_for(entry) for entry in homeworks}
        uses = Counter(plain(name) for names in choices.values() for name in set(names))
        uses.update(map(plain, taken))
        named = {}
        for entry, names in choices.items():
            places = [[entry.download.id, file.path] for file in entry.files.values()]
            own = (name for name in names if uses[plain(name)] == 1)
            free = (name for name in own if self._meant.setdefault(name_key(name, homeworks[entry]), places) == places)
            named[entry] = next(free, names[-1])
        return named

    def _name(self, row: SheetRow) -> str:
        return name_key(row.text("file"), row.text("homework"))

    def _places(self, row: SheetRow) -> list[Place]:
        return [(download, path) for download, path in self._meant.get(self._name(row), [])]

    def _search(self, row: SheetRow, entries: Sequence[Entry]) -> list[Place]:
        """Of several files with the name, a question goes first, and then one that has it as its whole path."""
        name = row.text("file")
        if "homework" in row.values:
            homework = rows.homework_of(self._course, row).name
            entries = [entry for entry in entries if homework in entry.download.homeworks]
        found = {entry: paths for entry in entries if (paths := _paths_called(name, entry))}
        if not found:
            raise UserError(f"下载里没有“{name}”。", f'No download has "{name}".')
        is_a_whole_download = all(plain(entry.download.name) == plain(name) for entry in found)
        if not (is_a_whole_download and rows.is_removal(row)):
            found = _the_one_meant(name, found)
        return [(entry.download.id, path) for entry, paths in found.items() for path in paths]

    def _students(self, row: SheetRow, students: Students) -> tuple[Student, ...]:
        """An id that nobody has makes a new student, since a term need have no roster."""
        named = []
        for text in [] if rows.is_removal(row) else rows.listed_in(row, students):
            student = rows.student_called(text, row, students, self._record.typed)
            if not student and (not typed.word(text) or "\\" in text or "e+" in text.casefold()):
                raise UserError(f"“{text}”不是学号。", f'"{text}" is not an id.')
            named.append(student or students.add_typed(Line(0, ids=(text,))))
        return tuple(dict.fromkeys(named))


def _names_for(entry: Entry) -> list[str]:
    place = entry.download.location.split("/")
    longer = ["/".join([*place[-count:], entry.path]).strip("/") for count in (1, 2, len(place))]
    return [entry.called, *longer, f"{entry.called} {entry.download.id[:4]}{entry.key[:4]}"]


def name_key(file: str, homework: str) -> str:
    return f"{plain(file)}\n{typed.word(homework)}"


def is_called(name: str, download: Download, path: str) -> bool:
    """Whether the name is that of the file or of a folder around it, with any of the path before it."""
    return f"/{plain(name)}/" in f"/{plain(f'{download.location}/{path}')}/"


def _paths_called(name: str, entry: Entry) -> list[str]:
    is_whole = is_called(name, entry.download, entry.path)
    return [file.path for file in entry.files.values() if is_whole or is_called(name, entry.download, file.path)]


def _the_one_meant(name: str, found: dict[Entry, list[str]]) -> dict[Entry, list[str]]:
    """It may stand in several downloads, if those repeat it."""
    entries = [entry for entry in found if not entry.owners] or list(found)
    entries = [entry for entry in entries if plain(entry.path) == plain(name)] or entries
    if len({(entry.path, entry.key, tuple(entry.owners)) for entry in entries}) > 1:
        listed = ", ".join(sorted({f"{entry.download.name}/{found[entry][0]}" for entry in entries})[:9])
        zh = f"有多个文件叫“{name}”。请写明：{listed}"
        raise UserError(zh, f'Several files are called "{name}". Say which: {listed}')
    return {entry: found[entry] for entry in entries}


def plain(path: str) -> str:
    return typed.text(path).replace("\\", "/").strip('/"').casefold()
