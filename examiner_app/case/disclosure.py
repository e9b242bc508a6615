"""What may be shown outside a case: nothing of a writer or scan that was removed, nor an opinion that was withdrawn.

The case file itself keeps all of that.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import unquote

from examiner_app.case.audit import Entry
from examiner_app.case.contents import Contents, is_borrowed
from examiner_app.case.opinions import wording_of
from examiner_app.case.records import RECORD_TYPES, Document, Exhibit, Opinion, Record, Writer

REMOVED = "Not shown: it concerns something that was later removed from the case."
REVISED = "Not shown: the opinion was later revised or withdrawn."


@dataclass(frozen=True)
class _Written:
    """The records that one entry of the trail wrote, and the ids of all that it wrote, deleted or read."""

    records: list[Record]
    ids: set[str]


def _written(entry: Entry) -> _Written:
    found = _Written([], set())
    with suppress(ValueError, TypeError, KeyError, AttributeError):  # an altered entry, which verifying reports
        detail = json.loads(entry.detail)
        found.ids.update(key.partition(" ")[0] for key in detail.get("readings", ()))
        for kind, key, body in detail.get("records", ()):
            found.ids.add(key)
            if body:
                found.records.append(RECORD_TYPES[kind].model_validate_json(body))
    return found


def _names(record: Record) -> Iterator[str]:
    if isinstance(record, Writer | Document):
        yield record.name
    elif isinstance(record, Exhibit):
        yield from (record.file_name, record.sha256)
        for each in record.joined:
            yield from (each.file_name, each.sha256)


def joined_ids(contents: Contents) -> set[str]:
    """Of the exhibits and documents that live on as parts of another."""
    return {key for exhibit in contents.exhibits.values() for each in exhibit.joined for key in each.was}


def disclosed_trail(trail: Sequence[Entry], contents: Contents) -> list[Entry]:
    """Every entry, with its time, actor, action and hash. Where the rest is withheld, `detail` is empty."""
    written, present = [_written(each) for each in trail], contents.records()
    kept = {each.id for each in present} | joined_ids(contents)
    gone = [each for one in written for each in one.records if each.id not in kept and any(_names(each))]
    ids = {each.id for each in gone}
    names = {name for each in gone for name in _names(each)} - {name for each in present for name in _names(each)}
    naming = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)" if names else "(?!)")

    def is_revised(record: Record) -> bool:
        current = contents.opinions.get(record.id)
        return isinstance(record, Opinion) and (current is None or wording_of(current) != wording_of(record))

    def disclosed(entry: Entry, one: _Written) -> Entry:
        texts = {text for each in one.records for text in each.texts()} if ids else set()
        named = any(naming.search(unquote(each)) for each in texts)
        if not ids.isdisjoint(one.ids | texts) or naming.search(entry.summary) or (named and not one.ids & kept):
            return replace(entry, summary=REMOVED, detail="")
        if any(map(is_revised, one.records)):
            concluded = any(isinstance(each, Opinion) and each.conclusion for each in one.records)
            return replace(entry, summary=REVISED if concluded else entry.summary, detail="")
        return replace(entry, detail="") if named else entry

    return [disclosed(*each) for each in zip(trail, written, strict=True)]


def without_removed_names(contents: Contents) -> Contents:
    """A result remembers the names of those that it ranked, for when their collection is not at hand."""

    def kept(key: str) -> bool:
        return is_borrowed(key) or key in contents.writers or key in contents.documents

    stale = (each for each in contents.results if not all(map(kept, each.names)))
    return contents.with_results(
        each.changed(names={key: name for key, name in each.names.items() if kept(key)}) for each in stale
    )
