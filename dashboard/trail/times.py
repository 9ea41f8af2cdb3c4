"""A time as a person types it."""

import re
import warnings
from datetime import UTC, date, datetime, timedelta, tzinfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

HOW = "Write it like 2027-01-31 18:00, 31 Jan, yesterday or 7d."

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
_AGO = re.compile(
    r"(?:-|last |past )?(\d{1,5}|an? |(?<= ))\s*"
    r"(mo(?=nth|$)|[mhdwy])(?:nth|in|inute|r|our|ay|eek|k|ear)?s?(?: ago)?"
)
_DAY = re.compile(r"(today|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)(?: (\d+[:ap].*))?")
_PARTS = ("year", "month", "day", "hour")


class Ambiguous(ValueError):
    pass


def read_time(typed: str, now: datetime, zone: tzinfo, *, is_end: bool = False) -> datetime:
    """As an end, a day, a month or a year includes all of itself. Raises `ValueError`."""
    text, now = " ".join(typed.lower().split()), now.astimezone(zone).replace(microsecond=0)
    try:
        if text == "now":
            return now
        if ago := _AGO.fullmatch(text):
            count = int(ago[1]) if ago[1].isdecimal() else 1
            when = now.astimezone(UTC) - relativedelta(**{_UNITS[ago[2]]: count})  # type: ignore[arg-type]
        else:
            day = _DAY.fullmatch(text)
            text = f"{_day_named(day[1], now)} {day[2] or ''}" if day else text
            when = _read_date(text.upper(), now, is_end)
        if not 1970 < when.year < 2999:
            raise OverflowError
        return when.astimezone(UTC)
    except Ambiguous:
        raise
    except (ValueError, ArithmeticError):
        raise ValueError(f"“{typed}” is not a time that we know. {HOW}") from None
    except parser.UnknownTimezoneWarning:
        raise ValueError("Give that time zone as an offset, like +02:00.") from None


def _day_named(name: str, now: datetime) -> date:
    week = [now.date() - timedelta(days) for days in range(7)]
    named = {f"{day:%A}".lower(): day for day in week}
    return (named | {"today": week[0], "yesterday": week[1]})[name]


def _read_date(text: str, now: datetime, is_end: bool) -> datetime:
    text = re.sub(r"(T\d\d:\d\d(?::[\d.]+)?) (\d\d:\d\d)$", r"\1+\2", text)  # A + in an address.
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil would turn the sign round.
    first, other = (
        datetime(2000, 1, 1, 0, tzinfo=now.tzinfo),
        datetime(2004, 3, 3, 3, tzinfo=now.tzinfo),
    )
    with warnings.catch_warnings(action="error"):
        when, again = parser.parse(text, default=first), parser.parse(text, default=other)
        day_first = parser.parse(text, default=first, dayfirst=True)
    if day_first != when and not re.match(r"\d{4}", text):
        raise Ambiguous(
            f"That could be {day_first.day} {day_first:%B} or {when.day} {when:%B}. {HOW}"
        )
    given = [part for part in _PARTS if getattr(when, part) == getattr(again, part)]
    if not given or given[0] == "day":
        raise OverflowError
    if given[0] == "hour":
        return parser.parse(text, default=now.replace(hour=0, minute=0, second=0))
    if given[0] == "month":  # The latest such date.
        when += relativedelta(year=now.year)
        when -= relativedelta(years=when.date() > now.date() + timedelta(days=31))
    if is_end and given[-1] != "hour":
        when += relativedelta(**{f"{given[-1]}s": 1})  # type: ignore[arg-type]
    return when
