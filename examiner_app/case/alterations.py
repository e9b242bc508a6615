"""An alteration is recorded by id, so that the trail names nobody. This puts it in an examiner's words."""

import re
from collections.abc import Callable

from examiner_app.case.contents import Contents
from examiner_app.case.records import RECORD_TYPES, Details
from examiner_app.case.removal import noun_of

_RECORD = re.compile(r"^Record (\S+) among the (\w+)")
_READING = re.compile(r"(?<=stored reading of )document (\S+)")
_RESULT = re.compile(r"^Result \d+")


def in_words(problem: str, contents: Contents, name: Callable[[str], str]) -> str:
    """`name` gives what a writer or document is called."""

    def record(found: re.Match[str]) -> str:
        key, kind = found.groups()
        key = next((each.id for each in contents.documents.values() if each.exhibit == key), key)
        if kind == Details.kind:
            return "The record of the case's details"
        noun = noun_of(RECORD_TYPES[kind]) if kind in RECORD_TYPES else "record"
        if key not in contents.writers and key not in contents.documents:
            return f"One stored {noun}"
        return f"The record of {name(key)}" if RECORD_TYPES.get(kind, Details).neutral else f"The {noun} on {name(key)}"

    problem = _RESULT.sub("One of the program's stored results", _RECORD.sub(record, problem))
    return _READING.sub(lambda found: name(found[1]), problem)
