"""What a term must remember, since it cannot be worked out again. Whose a file is, is not among it."""

import functools
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Self

from autograder.declaring.course import Course
from autograder.marking.download import File
from autograder.marking.stored.store import Store, digest_of

CANVAS, MOODLE, NBGRADER = "Canvas", "Moodle", "nbgrader"


class Kept(NamedTuple):
    """What an earlier release had settled about a file."""

    owners: list[str] | None  # None if that was in doubt, and nobody if the file was not to count
    results: str  # the name of the record that holds them
    late: bool = False
    note: str = ""


@dataclass(eq=False)
class Download:
    id: str
    location: str  # where it was, with / between the parts; nowhere for marks that were taken over without code
    homeworks: list[str]  # those that were looked for in it
    files: list[File]
    pattern: str = ""  # --id-pattern
    times: dict[str, str] = field(default_factory=dict)  # by folder or file: when it was handed in, in ISO form
    kept: dict[str, Kept] = field(default_factory=dict)  # by path

    @functools.cached_property
    def name(self) -> str:
        return PurePosixPath(self.location).name

    @functools.cached_property
    def contents(self) -> dict[str, str]:
        return {file.path: file.content for file in self.files}


class Line(NamedTuple):
    """One student's line of a roster."""

    row: int
    name: str = ""
    ids: tuple[str, ...] = ()  # the student's own, from the main one. A seat number is none.
    email: str = ""
    section: str = ""
    groups: tuple[str, ...] = ()  # the cells that may name their group
    account: str = ""  # Canvas's user, or Moodle's participant
    submitted: str = ""  # as a Moodle worksheet words it
    status: str = ""  # likewise
    label: str = ""  # its first id as it is written, and its name
    kept_id: str = ""  # what an earlier release called this student


@dataclass(eq=False)
class Roster:
    """A roster, as it was given on one run."""

    file: str
    content: str  # its name in the store
    lines: list[Line]
    platform: str = ""
    anybody: str = ""  # Moodle's word for a participant, in the worksheet's language
    homeworks: list[str] = field(default_factory=list)  # those that it came with
    download: str = ""  # the one that it came with
    column: str = ""  # --column
    listing: str = ""  # the name of the record that holds its lines

    def __post_init__(self) -> None:
        self.listing = self.listing or f"lines {digest_of(self.lines)}"


@dataclass
class Week:
    """A homework that has been marked. Its column stays even if the course drops it."""

    name: str
    title: str = ""
    points: float = 0
    due: str = ""  # in ISO form, with its zone
    zone: str = ""  # as --due stated it, such as +08:00; otherwise it is this machine's
    penalty: float | None = None  # per cent
    pictures: bool = False


@dataclass
class Typed:
    """What was so when a row of adjustments.xlsx was first read. The row goes on meaning that."""

    files: dict[str, list[list[str]]] = field(default_factory=dict)  # each one's download, path and content
    students: dict[str, list[str]] = field(default_factory=dict)  # the name and e-mail address of the one meant
    answers: dict[str, list[str]] = field(default_factory=dict)  # the written answers that a score was given for
    raised: dict[str, bool] = field(default_factory=dict)  # whether a task's score was above the grader's
    formulas: dict[str, Any] = field(default_factory=dict)  # their results, which adding rows to the sheet erases
    sheet: str = ""  # the name in the store of the last copy with anything typed in it


@dataclass
class HandGrade:
    """A grade or a comment that was typed in Formgrader."""

    student: str
    homework: str
    task: str = ""
    score: float | None = None
    comment: str = ""
    answer: str | None = None  # the written answer that Formgrader showed
    is_there: bool = True  # False once it has had to make way for another score in nbgrader's gradebook


@dataclass
class Record:
    language: str = ""
    weeks: dict[str, Week] = field(default_factory=dict)
    downloads: list[Download] = field(default_factory=list)
    rosters: list[Roster] = field(default_factory=list)  # in the order given
    kept_students: list[Line] = field(default_factory=list)  # those of an earlier release
    typed: Typed = field(default_factory=Typed)
    hand_grades: list[HandGrade] = field(default_factory=list)
    extensions: dict[str, dict[str, float]] = field(default_factory=dict)  # nbgrader's: by homework and id, in seconds
    exported: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)  # to nbgrader: the written answers
    cells: dict[str, list[float]] = field(default_factory=dict)  # by roster column and line: each mark ever put there
    written: dict[str, list[str]] = field(default_factory=dict)  # by output: a digest of it, and of what it came from

    @classmethod
    def load(cls, store: Store) -> Self | None:
        """None in a folder that has no record yet."""
        if (data := store.read("record")) is None:
            return None
        data["weeks"] = {name: Week(**week) for name, week in data["weeks"].items()}
        data["downloads"] = [_download(fields, store) for fields in data["downloads"]]
        lines = {name: _lines(store.read(name)) for name in {roster["listing"] for roster in data["rosters"]}}
        data["rosters"] = [Roster(**roster, lines=lines[roster["listing"]]) for roster in data["rosters"]]
        data["kept_students"] = _lines(data["kept_students"])
        data["typed"] = Typed(**data["typed"])
        data["hand_grades"] = [HandGrade(**grade) for grade in data["hand_grades"]]
        return cls(**data)

    def save(self, store: Store) -> None:
        """A download's files and a roster's lines never change, so each is a record of its own, written once."""
        parts: dict[str, object] = {f"files {d.id}": [d.files, d.times, d.kept] for d in self.downloads}
        parts |= {roster.listing: roster.lines for roster in self.rosters}
        downloads = [[d.id, d.location, d.homeworks, d.pattern] for d in self.downloads]
        rosters = [{name: value for name, value in vars(r).items() if name != "lines"} for r in self.rosters]
        new = {name: part for name, part in parts.items() if name not in store}
        store.write(new | {"record": vars(self) | {"downloads": downloads, "rosters": rosters}})

    def add_download(self, download: Download) -> Download:
        """Returns the record's own, if it has been given before. An --id-pattern is remembered for its place."""
        same_place = [other for other in self.downloads if other.location == download.location]
        pattern = next((other.pattern for other in [download, *same_place] if other.pattern), "")
        for other in [download, *same_place]:
            other.pattern = pattern
        if known := next((other for other in same_place if other.id == download.id), None):
            return known
        self.downloads.append(download)
        return download

    def open_weeks(self, course: Course, names: list[str], afresh: list[str]) -> None:
        """Add these homeworks, in the course's order. A week keeps its points until it is marked afresh."""
        weeks = {name: week for name, week in self.weeks.items() if name not in course.homeworks}
        for name, homework in course.homeworks.items():
            if name in self.weeks or name in names:
                week = weeks[name] = self.weeks.get(name) or Week(name)
                week.title = str(homework.title)
                if name in afresh or not week.points:
                    week.points = homework.points
        self.weeks = weeks


def _lines(rows: list[list[Any]]) -> list[Line]:
    return [Line._make(tuple(cell) if type(cell) is list else cell for cell in row) for row in rows]


def _download(fields: list[Any], store: Store) -> Download:
    id, location, homeworks, pattern = fields
    files, times, kept = store.read(f"files {id}")
    kept = {path: Kept(*known) for path, known in kept.items()}
    return Download(id, location, homeworks, list(map(File._make, files)), pattern, times, kept)
