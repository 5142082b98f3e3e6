"""Moodle's grading worksheet, read without its translated headers: its columns, its times and its statuses."""

import functools
import re
from datetime import date, datetime, time
from typing import NamedTuple

from autograder.marking.rosters.sheet import Sheet, number

_CLOCK = re.compile(r"(?<!\d)(\d\d?)[:.](\d\d)(?::\d\d)?(?![\d.])")
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|下午|晚上|午後|오후")
_MORNING = re.compile(r"(?<![a-z])a\.? ?m\b(?! \d)|上午|午前|오전")
_LATE = re.compile(r"\blate\b|迟交|遲交|晚了|逾期|zu spät|en retard|después|atrasad", re.IGNORECASE)
_DRAFT = re.compile(r"draft|草稿|entwurf|brouillon|borrador", re.IGNORECASE)
_USUAL = re.compile(
    r"submitted( for grading)?|no submission|graded|released|已提交.*|已评分|没有作业|未提交", re.IGNORECASE
)


class Status(NamedTuple):
    extension: datetime | None = None
    is_late: bool = False
    is_draft: bool = False
    unread: str = ""  # the part that was not understood


def maximum_column(sheet: Sheet) -> int | None:
    """The last that has one number on every line. The grade stands before it."""
    constant = [n for n in range(2, sheet.width) if len(set(sheet.column(n))) == 1 and number(sheet.column(n)[0])]
    return max(set(constant) - set(sheet.id_columns), default=None)


def time_column(sheet: Sheet) -> int | None:
    """The student's last change stands before the marker's."""
    return next(filter(sheet.holds_times, range(maximum_column(sheet) or 2, sheet.width)), None)


@functools.lru_cache(maxsize=4096)
def read_status(text: str) -> Status:
    """As in "Submitted for grading - 1 day late". In any language, the only date there is that of an extension."""
    status, unread = Status(), []
    for part in filter(None, map(str.strip, text.split(" - "))):
        if extension := read_time(part):
            status = status._replace(extension=extension)
        elif _LATE.search(part):
            status = status._replace(is_late=True)
        elif _DRAFT.search(part):
            status = status._replace(is_draft=True)
        elif not _USUAL.fullmatch(part):
            unread.append(part)
    return status._replace(unread=" - ".join(unread))


@functools.lru_cache(maxsize=4096)
def read_time(text: str) -> datetime | None:
    """As in "Friday, 1 January 2027, 3:05 PM" or "2027年01月1日 星期五 15:05". The worksheet states no zone."""
    text = text.casefold()
    clocks = list(_CLOCK.finditer(text))
    if not clocks:
        return None
    clock = clocks[-1]
    hour, near = int(clock[1]), text[max(clock.start() - 4, 0) :]
    if _AFTERNOON.search(near) or _MORNING.search(near):
        hour = hour % 12 + 12 * bool(_AFTERNOON.search(near))
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    return datetime.combine(day, time(hour, int(clock[2]))) if day and hour < 24 and int(clock[2]) < 60 else None


@functools.lru_cache(maxsize=1024)
def _day(text: str) -> date | None:
    numbers = [int(found) for found in re.findall(r"\d{1,9}", text)]
    if len(numbers) == 3 and numbers[0] > 2000:
        return _date(*numbers)
    if len(numbers) != 2:
        return None
    words = set(re.split(r"[\s\d,.:،]+", text))
    for languages in (("en",), _languages()):
        days = {_date(max(numbers), month, min(numbers)) for month in _months(words, languages)} - {None}
        if len(days) > 1:  # listopad is October in Croatia, and November in Poland
            days = {day for day in days if day and day.weekday() in _weekdays(words, languages)}
        if days:
            return days.pop() if len(days) == 1 else None
    return None


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _months(words: set[str], languages: tuple[str, ...]) -> set[int]:
    return {month for word in words for month in _calendar("months", languages).get(word, ())}


def _weekdays(words: set[str], languages: tuple[str, ...]) -> set[int]:
    return {day for word in words for day in _calendar("days", languages).get(word, ())}


@functools.cache
def _languages() -> tuple[str, ...]:
    from babel.localedata import locale_identifiers

    return tuple(name for name in locale_identifiers() if len(name) == 2)


@functools.cache
def _calendar(what: str, languages: tuple[str, ...]) -> dict[str, set[int]]:
    """The number of each full name of a month or a weekday."""
    from babel import Locale

    numbers: dict[str, set[int]] = {}
    for language in languages:
        names = getattr(Locale(language), what)
        for count, name in (*names["format"]["wide"].items(), *names["stand-alone"]["wide"].items()):
            numbers.setdefault(name.casefold().split()[-1], set()).add(count)
    return numbers
