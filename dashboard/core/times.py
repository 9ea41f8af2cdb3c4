"""Read a time as a person types it, and spell it so that it means the same later."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import partial

from dateutil import parser
from dateutil.relativedelta import relativedelta

HOW = "Write it like 2027-01-31 18:00, 31 Jan, last Tuesday or 7d."

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks", "mo": "months", "y": "years"}
_AGO = re.compile(
    r"(?:-|last |past )?(\d{1,5}|an? |(?<= ))\s*"
    r"(mo(?=nth|$)|[mhdwy])(?:nth|in|inute|r|our|ay|eek|k|ear)?s?(?: ago)?"
)
_DAY = re.compile(r"(?P<last>last )?(?P<name>[a-z]+),?(?: at)?(?: (?P<time>\d+ ?[:ap].*))?")
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PARTS = ("year", "month", "day", "hour")


class Ambiguous(ValueError):
    pass


def read_time(typed: str, now: datetime, zone: tzinfo, *, is_end: bool = False) -> datetime:
    """As an end, a day, a month or a year includes all of itself. Raises `ValueError`."""
    text, now = _tidy(typed), now.astimezone(zone).replace(microsecond=0)
    try:
        if text == "now":
            return now
        if ago := _AGO.fullmatch(text):
            count = int(ago[1]) if ago[1].isdecimal() else 1
            when = now.astimezone(UTC) - relativedelta(**{_UNITS[ago[2]]: count})  # type: ignore[arg-type]
        else:
            when = _read_date(_with_date_for_name(text, now.date()).upper(), now, is_end)
        if not 1970 < when.year < 2999:
            raise OverflowError
        return when.astimezone(UTC)
    except Ambiguous:
        raise
    except (ValueError, ArithmeticError):
        raise ValueError(f"“{typed}” is not a time that we know. {HOW}") from None


def spelling_for_links(typed: str, when: datetime, zone: tzinfo, *, is_end: bool = False) -> str:
    """A day such as "yesterday" becomes its date. A length such as "7d" names a rolling period."""
    text = _tidy(typed)
    if text == "now" or _AGO.fullmatch(text) or _ISO_DATE.match(text):
        return typed
    local = when.astimezone(zone)
    if local.fold:  # The clocks went back, so this time of day came twice.
        return local.isoformat()
    if local.time() == time.min:
        return str(local.date() - timedelta(days=1) if is_end else local.date())
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def _tidy(typed: str) -> str:
    return " ".join(typed.lower().split())


def _with_date_for_name(text: str, today: date) -> str:
    """A weekday is the latest one, which may be today. With "last", it is never today."""
    if not (day := _DAY.fullmatch(text)):
        return text
    name = day["name"]
    weekdays = [place for place, each in enumerate(_WEEKDAYS) if each.startswith(name)]
    if name in _NEAR_DAYS and not day["last"]:
        named = today + timedelta(days=_NEAR_DAYS[name])
    elif weekdays and len(name) >= 3:
        latest = today - timedelta(days=1) if day["last"] else today
        named = latest - timedelta(days=(latest.weekday() - weekdays[0]) % 7)
    else:
        return text
    return f"{named} {day['time'] or ''}"


def _named_zone(usual: tzinfo | None, name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:  # An abbreviation such as CST stands for several zones.
        raise Ambiguous("Give that time zone as an offset, like +02:00.")
    return usual


def _read_date(text: str, now: datetime, is_end: bool) -> datetime:
    text = re.sub(r"(T\d\d:\d\d(?::[\d.]+)?) (\d\d:\d\d)$", r"\1+\2", text)  # A + in an address.
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil would turn the sign round.
    parse = partial(parser.parse, text, tzinfos=partial(_named_zone, now.tzinfo))
    # The parts that were typed are those that do not depend on the default.
    first, other = datetime(2000, 1, 1, 0, tzinfo=UTC), datetime(2004, 3, 3, 3, tzinfo=UTC)
    when, again = parse(default=first), parse(default=other)
    day_first = parse(default=first, dayfirst=True)
    if day_first != when and not re.match(r"\d{4}", text):
        raise Ambiguous(
            f"That could be {day_first.day} {day_first:%B} or {when.day} {when:%B}. {HOW}"
        )
    given = [part for part in _PARTS if getattr(when, part) == getattr(again, part)]
    if not given or given[0] == "day":
        raise OverflowError
    if given[0] == "hour":
        return parse(default=now.replace(hour=0, minute=0, second=0))
    if given[0] == "month":  # The latest such date.
        when += relativedelta(year=now.year)
        if when.date() > now.date() + timedelta(days=31):
            when -= relativedelta(years=1)
    if is_end and given[-1] != "hour":
        when += relativedelta(**{f"{given[-1]}s": 1})  # type: ignore[arg-type]
    return when
