"""Whether work is late, and each homework's rule for it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.language import UserError, tr
from autograder.marking.grades import typed
from autograder.marking.rosters import moodle
from autograder.marking.stored.record import MOODLE, Line, Week
from autograder.marking.whose.entries import Entry
from autograder.marking.whose.students import Student, Students

_NO_DEADLINE = ("none", "无")


class Timing(NamedTuple):
    """What the sources say of one student's entry. A time with no zone is in the deadline's."""

    submitted: datetime | None = None
    is_flagged: bool = False  # as late
    extension: datetime | None = None  # the platform's
    unread: str = ""  # a status that was not understood
    notes: tuple[str, ...] = ()  # for the instructor


class Lateness(NamedTuple):
    late: bool = False
    remark: str = ""  # for the student and the instructor alike


def set_rule(weeks: Sequence[Week], due: str | None, penalty: float | None, named: bool) -> None:
    """Unless they were `named` with --hw, a rule for several homeworks may not replace one that any of them has."""
    deadline, zone = read_deadline(due)
    replaced = [week.name for week in weeks if week.due and deadline not in (None, week.due)]
    replaced += [week.name for week in weeks if week.penalty is not None and penalty not in (None, week.penalty)]
    if replaced and len(weeks) > 1 and not named:
        raise UserError(
            f"{replaced[0]} 已有别的截止时间或迟交扣分。请用 --hw 指明这次改的是哪份作业。",
            f"{replaced[0]} already has another deadline or penalty. Say with --hw which homework this is for.",
        )
    for week in weeks:
        if deadline is not None:
            week.due, week.zone = deadline, zone
        if penalty is not None:
            week.penalty = penalty


def read_deadline(option: str | None) -> tuple[str | None, str]:
    """--due as the record keeps it, and its zone. None leaves the deadline as it is, and "" takes it away."""
    if option is None or typed.word(option) in _NO_DEADLINE:
        return option and "", ""
    moment = typed.moment(option)
    return (moment if moment.tzinfo else moment.astimezone()).isoformat(), f"{moment:%z}"


def in_zone(moment: datetime, week: Week) -> datetime:
    zone = datetime.strptime(week.zone, "%z").tzinfo if week.zone else None
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)


def deadline(week: Week) -> datetime | None:
    return datetime.fromisoformat(week.due) if week.due else None


def shown(moment: datetime, week: Week) -> str:
    return in_zone(moment, week).strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")


def rule(week: Week) -> str:
    """In words, or nothing if there is none."""
    parts = []
    if due := deadline(week):
        when, zone = shown(due, week), f"UTC{in_zone(due, week):%z}"
        parts.append(tr(f"截止 {when}（{zone}）", f"due {when} ({zone})"))
    if week.penalty:
        parts.append(tr(f"迟交扣 {week.penalty:g}%", f"late work loses {week.penalty:g}%"))
    return tr("，", "; ").join(parts)


class Clock:
    """Finds each entry's Timing: in its download, and in the Moodle worksheets of its homework."""

    def __init__(self, students: Students) -> None:
        self._lines: dict[tuple[Student, str], dict[str, Line]] = {}  # by the download that the worksheet came with
        self._latest: dict[tuple[Student, str], Line] = {}
        for roster in (roster for versions in students.rosters for roster in versions if roster.platform == MOODLE):
            for line, student in students.on_line[roster].items():
                for homework in roster.homeworks:
                    self._lines.setdefault((student, homework), {})[roster.download] = line
                    self._latest[student, homework] = line

    def timing(self, entry: Entry, student: Student, homework: str) -> Timing:
        is_flagged = entry.is_flagged_late or bool(entry.kept and entry.kept.late)
        if not (entry.stamp and entry.stamp.platform == MOODLE and (student, homework) in self._lines):
            return _timing(entry.stated_time, _from_iso(entry.stated_time), is_flagged)
        lines = self._lines[student, homework]
        line = lines.get(entry.download.id) or lines.get("") or Line(0)  # another download's time is not this one's
        if entry.own.named and line.account != entry.stamp.account:  # nor is another week's
            line = Line(0)
        status, latest = moodle.read_status(line.status), moodle.read_status(self._latest[student, homework].status)
        submitted = _from_iso(entry.stated_time) or moodle.read_time(line.submitted)
        timing = _timing(line.submitted, submitted, is_flagged or status.is_late)
        if latest.is_draft:
            draft = tr("Moodle 里还是草稿，没有正式提交。", "Moodle has it as a draft that was not submitted.")
            timing = timing._replace(notes=(*timing.notes, draft))
        return timing._replace(extension=latest.extension, unread=latest.unread)


def _timing(stated: str, submitted: datetime | None, is_flagged: bool) -> Timing:
    if submitted or not stated:
        return Timing(submitted, is_flagged)
    note = tr(f"看不懂提交时间“{stated}”。", f'The time of submission, "{stated}", cannot be read.')
    return Timing(None, is_flagged, notes=(note,))


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        return None


def judge(timing: Timing, week: Week, extension: datetime | None) -> Lateness:
    """`extension` is one that a person gave. It goes before the platform's."""
    if not (timing.submitted or timing.is_flagged):
        return Lateness()
    extension = extension or timing.extension
    submitted, due = timing.submitted and in_zone(timing.submitted, week), deadline(week)
    limit = in_zone(extension, week) if extension else due
    if submitted and limit and submitted > limit:
        at, by = shown(submitted, week), shown(limit, week)
        return Lateness(True, tr(f"迟交：{at} 提交，截止于 {by}。", f"Late: handed in {at}, due {by}."))
    if not extension:
        return Lateness(True, tr("迟交。", "Late.")) if timing.is_flagged else Lateness()
    by = shown(extension, week)
    if not submitted:
        zh = f"标为迟交，但没有提交时间，按延期（至 {by}）之内处理。"
        return Lateness(False, tr(zh, f"Flagged late, with no time stated: taken to be within an extension to {by}."))
    return Lateness(False, tr(f"在延期（至 {by}）之内提交。", f"Handed in within an extension to {by}."))
