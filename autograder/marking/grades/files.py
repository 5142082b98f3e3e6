"""The rows of adjustments.xlsx that name a file: whose it is, or that it does not count."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.declaring.course import Course
from autograder.language import UserError, tr
from autograder.marking.download import File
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
        for name in self._meant.keys() - set(map(self._name, naming)) if sheet_rows else ():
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
        """An id that nobody has makes a new student, since a term need have no roster."""
        claims: dict[Place, dict[SheetRow, tuple[Student, ...]]] = defaultdict(dict)
        for row in sorted(filter(self._places, self._deciding), key=lambda row: -len(self._places(row))):
            with contextlib.suppress(UserError), rows.cell(row, "student"):
                texts = [] if rows.is_removal(row) else rows.listed_in(row, students)
                named = tuple(dict.fromkeys(self._student(text, row, students) for text in texts))
                for place in self._places(row):
                    claims[place][row] = named
        for rivals in claims.values():
            narrowest = [row for row in rivals if len(self._places(row)) == len(self._places(list(rivals)[-1]))]
            for row in narrowest if len({frozenset(rivals[row]) for row in narrowest}) > 1 else ():
                row.refuse(
                    "file", tr("别的行把这个文件给了另一位同学。", "Another row gives this file to another student.")
                )
        return {place: named for place, rivals in claims.items() for row, named in rivals.items() if not row.problem}

    def name_for(self, entry: Entry, homework: str) -> str:
        """The shortest name that has not meant another file, and that from now on means this one."""
        places = [[entry.download.id, file.path] for file in entry.files.values()]
        full = f"{entry.download.location}/{entry.path}".rstrip("/")
        names = [entry.called, f"{entry.download.name}/{entry.path}".strip("/"), full, f"{full} {entry.key[:6]}"]
        return next((n for n in names if self._meant.setdefault(name_key(n, homework), places) == places), names[-1])

    def _name(self, row: SheetRow) -> str:
        return name_key(row.text("file"), row.text("homework"))

    def _places(self, row: SheetRow) -> list[Place]:
        return [(download, path) for download, path in self._meant.get(self._name(row), [])]

    def _search(self, row: SheetRow, entries: Sequence[Entry]) -> list[Place]:
        """By a file's or a folder's name, its path, or that after its download's name. A question goes first."""
        name = row.text("file")
        homework = rows.homework_of(self._course, row).name if "homework" in row.values else ""
        found: dict[tuple[object, ...], list[tuple[Entry, list[str]]]] = defaultdict(list)
        for entry in entries:
            if homework in ("", *entry.download.homeworks) and (
                paths := _named(name, entry.download, entry.files.values())
            ):
                found[tuple((path, entry.download.contents[path]) for path in paths)].append((entry, paths))
        choices = [[pair for pair in same if not pair[0].owners] for same in found.values()]
        choices = list(filter(None, choices)) or list(found.values())
        tops = {(entry.download, paths[0]) for same in choices for entry, paths in same[:1]}
        if not choices:
            raise UserError(f"下载里没有“{name}”。", f'No download has "{name}".')
        if len(tops) > 1 or len({tuple(entry.owners) for entry, _ in choices[0]}) > 1:
            listed = ", ".join(sorted({f"{e.download.name}/{paths[0]}" for same in choices for e, paths in same})[:9])
            raise UserError(
                f"有多个文件叫“{name}”。请写明：{listed}", f'Several files are called "{name}". Say which: {listed}'
            )
        return [(entry.download.id, path) for entry, paths in choices[0] for path in paths]

    def _student(self, text: str, row: SheetRow, students: Students) -> Student:
        if student := rows.student_called(text, row, students, self._record.typed):
            return student
        if not typed.word(text) or "\\" in text or "e+" in text.casefold():
            raise UserError(f"“{text}”不是学号。", f'"{text}" is not an id.')
        return students.add_typed(Line(0, ids=(text,)))


def name_key(file: str, homework: str) -> str:
    return f"{plain(file)}\n{typed.word(homework)}"


def _named(name: str, download: Download, files: Iterable[File]) -> list[str]:
    wanted = f"/{plain(name)}/"
    return [file.path for file in files if wanted in f"/{plain(f'{download.location}/{file.path}')}/"]


def plain(path: str) -> str:
    return typed.text(path).replace("\\", "/").strip('/"').casefold()
