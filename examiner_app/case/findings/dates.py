"""Reads the date of an exhibit from the examiner's free text, so that exhibits can be put in date order."""

import re

from examiner_app.case.records import Exhibit

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for end in range(3, 10)}
"""The number of each month, by its English name and by each abbreviation of three or more letters."""
_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?!\d)")
_ISO = re.compile(r"(?<!\d)(19|20)\d\d-(0\d|1[0-2])-[0-3]\d(?!\d)")
_SMALL = re.compile(r"(?<!\d)\d\d?(?!\d)")


def date_text(exhibit: Exhibit) -> str:
    """Return the date as the examiner typed it or, if there is none, a date such as 2019-03-14 from the file's name."""
    return exhibit.date or (found[0] if (found := _ISO.search(exhibit.file_name)) else "")


def parse_date(text: str) -> tuple[int, int, int] | None:
    """Return the year, month and day in a text, with 0 for a missing month or day, or None if there is no year.

    When two numbers come before the year, the first is the day unless that is impossible.
    """
    if iso := _ISO.search(text):
        return int(iso[0][:4]), int(iso[0][5:7]), int(iso[0][8:])
    if not (year := _YEAR.search(text)):
        return None
    before, after = (
        [int(each) for each in _SMALL.findall(part)] for part in (text[: year.start()], text[year.end() :])
    )
    words = re.findall(r"[^\W\d_]+", text.lower())
    if named := next((_MONTHS[word] for word in words if word in _MONTHS), 0):
        return int(year[0]), named, [*before, *after, 0][0]
    month, day, *_ = [*(before[::-1] or after), 0, 0]
    return (int(year[0]), day, month) if month > 12 >= day > 0 else (int(year[0]), month, day)
