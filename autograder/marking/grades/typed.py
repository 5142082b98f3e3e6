"""Ids, scores and dates as people type them. What could be read in two ways is refused."""

import re
import unicodedata
from datetime import date, datetime, timedelta

from autograder.language import UserError

_SCORE = re.compile(r"(\d+\.?\d*|\.\d+|\d+,\d\d?) ?(?:/ ?(\d+\.?\d*))? ?(?:分|points?|pts?|marks?)?")
_MOMENT = re.compile(
    r"(?P<year>\d{4})(?:[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日号]?|(?P<packed>\d{4}))"
    r"(?:[ t,]*(?<!\d)(?P<hour>\d\d?)(?:[:时点](?P<minute>\d\d)|[时点])(?:[:分](?P<second>\d\d)(?:\.\d+)?)?[分秒]?"
    r" ?(?P<zone>z|utc|[+-]\d\d:?\d\d)?)?"
)
_END_OF_DAY = timedelta(days=1, microseconds=-1)


def text(value: object) -> str:
    """A spreadsheet turns 2021001 into 2021001.0, and an input method turns it into ２０２１００１."""
    written = f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)
    if written.isascii():
        return " ".join(written.split())
    visible = "".join(c for c in unicodedata.normalize("NFKC", written) if unicodedata.category(c) != "Cf")
    return " ".join(visible.split())


def word(value: object) -> str:
    """For comparing names and headers, whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text(value).casefold())


def score(value: object, most: float) -> float:
    written = _SCORE.fullmatch(text(value).casefold().replace("。", "."))
    if not written or float(written[2] or most) != most or float(written[1].replace(",", ".")) > most:
        raise UserError(
            f"“{text(value)}”不是 0 到 {most:g} 之间的分数。请填最终的分数，而不是增减多少。",
            f'"{text(value)}" is not a score from 0 to {most:g}. Type the score itself, not a change to it.',
        )
    number = float(written[1].replace(",", "."))
    return int(number) if number.is_integer() else number


def moment(value: object) -> datetime:
    """With no time, the end of that day. It has a zone only if one was typed."""
    written = _MOMENT.fullmatch(text(value.isoformat() if isinstance(value, date) else value).casefold())
    try:
        if written:
            return _moment(written.groupdict(""))
    except (ValueError, OverflowError, OSError):
        pass
    raise UserError(
        f"看不懂日期“{text(value)}”。请把年写在最前面，如 2027-03-01 或 2027-03-01 18:00。",
        f'"{text(value)}" is not a clear date. Put the year first: 2027-03-01 or 2027-03-01 18:00.',
    )


def _moment(parts: dict[str, str]) -> datetime:
    month, day = parts["month"] or parts["packed"][:2], parts["day"] or parts["packed"][2:]
    zone = "Z" if parts["zone"] in ("z", "utc") else parts["zone"]
    midnight = datetime.fromisoformat(f"{parts['year']}-{month:0>2}-{day:0>2}T00:00{zone}")
    hours, minutes, seconds = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if (hours, minutes, seconds) > (24, 0, 0) or max(minutes, seconds) > 59:
        raise ValueError("no such time")
    since = timedelta(hours=hours, minutes=minutes, seconds=seconds) if parts["hour"] else _END_OF_DAY
    return midnight + since
