"""Times. Records hold them as ISO 8601 text in UTC, and all else works with `datetime`."""

from datetime import UTC, datetime

EARLIEST = datetime.min.replace(tzinfo=UTC)  # which also stands for a time that is not on record
LATEST = datetime.max.replace(tzinfo=UTC)


def parse_time(text: str, unknown: datetime = EARLIEST) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return unknown


def from_epoch(seconds: float) -> datetime:
    """As git and the file system give a time. A commit may claim any."""
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (ValueError, OverflowError, OSError):
        return EARLIEST


def whole_seconds(time: datetime) -> datetime:
    return time.replace(microsecond=0)


def local(time: datetime) -> datetime:
    """People read every date and time by their own clock."""
    try:
        return time.astimezone()
    except (ValueError, OverflowError, OSError):
        return time


def day_of(time: datetime) -> str:
    return "" if time == EARLIEST else local(time).date().isoformat()
