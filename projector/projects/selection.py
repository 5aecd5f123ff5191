"""Narrow sessions down by time, branch and agent."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from projector import agents
from projector.base.errors import ProjectorError
from projector.base.times import EARLIEST, LATEST, whole_seconds
from projector.model.bundle import Header

_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_FORMS = "give a date such as 2026-03-02, or an age such as 12h, 7d or 2w"


class Selection(NamedTuple):
    """A session counts if any of it falls between the times."""

    since: datetime = EARLIEST
    until: datetime = LATEST
    branch: str = ""
    agent: str = ""
    most: int | None = None

    def admits(self, start: datetime, end: datetime, branch: str, agent: str) -> bool:
        if end < self.since or whole_seconds(start) > self.until:
            return False
        return self.branch in ("", branch) and self.agent in ("", agent)

    def admits_header(self, header: Header) -> bool:
        return self.admits(header.started, header.ended, header.branch, agents.name_in(header))


def selected(since: str, until: str, branch: str, agent: str, most: int | None) -> Selection:
    """From the words that a person gives. A date is the local one."""
    try:
        start = moment(since) if since else EARLIEST
        end = moment(until, day_ends=True) if until else LATEST
    except ValueError as error:
        raise ProjectorError(str(error)) from None
    return Selection(start, end, branch, agent and agents.called(agent).name, most)


def moment(text: str, day_ends: bool = False) -> datetime:
    """Raises ValueError, which names the cause."""
    text = text.strip()
    now = datetime.now(UTC)
    if age := re.fullmatch(r"(?i)(\d{1,4}) ?([hdw])", text):
        return whole_seconds(now - timedelta(hours=int(age[1]) * _HOURS[age[2].lower()]))
    if re.fullmatch(r"(?i)\d+ ?m", text):
        raise ValueError(f"{text} could be minutes or months; {_FORMS}")
    if text.lower() in _DAYS_AGO:
        text = (now.astimezone() - timedelta(days=_DAYS_AGO[text.lower()])).date().isoformat()
    text = _year_first(text)
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date; {_FORMS}") from None
    if day_ends and len(text) <= len("2026-03-02"):
        parsed = parsed.replace(hour=23, minute=59, second=59)
    try:
        return whole_seconds(parsed.astimezone(UTC))
    except (OverflowError, OSError):
        raise ValueError(f"{text} is out of range; {_FORMS}") from None


def _year_first(text: str) -> str:
    date = re.fullmatch(r"(\d{1,4})[-/.](\d{1,2})(?:[-/.](\d{1,4}))?", text)
    if not date:
        return text
    first, second, third = date.groups("")
    if len(first) == 4 and third:
        return f"{first}-{second:0>2}-{third:0>2}"
    if len(third) != 4:
        raise ValueError(f"{text} is ambiguous: it needs a day, a month and a whole year; {_FORMS}")
    month, day = sorted((int(first), int(second)))
    if month != day and day <= 12:
        raise ValueError(f"{text} is ambiguous: the day or the month could be first; {_FORMS}")
    return f"{third}-{month:02}-{day:02}"
