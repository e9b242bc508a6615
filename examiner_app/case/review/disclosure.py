"""The view of a case that may leave the laboratory, in a report, an export or a hand-over copy.

The view is built from what the case holds now. It has nothing of a writer, scan or collection that was removed, no
text that the examiner has since cleared, no folder paths and no system accounts. The case file keeps all of these.
"""

import json
import re
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

from examiner_app.case.findings import opinions
from examiner_app.case.records import Collection, Details, Exhibit, Omission, Opinion
from examiner_app.case.records.base import RECORD_TYPES, Record
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Contents, is_collection_id
from examiner_app.case.records.results import Result, StoredWarning
from examiner_app.case.records.reviews import WITHDRAWN, Review
from examiner_app.case.snapshot import NOT_SEARCHED, PARTLY_SEARCHED
from examiner_app.case.store.audit import AuditEntry
from examiner_app.case.store.legacy import parse_record

REMOVED = "This entry is not shown, because it concerns something that was later removed from the case."
REVISED = "This entry is not shown, because its text was later revised or withdrawn."
COLLECTION_WRITING = "This entry is not shown, because it concerns another person's writing in a collection."
UNREADABLE = "This entry is not shown, because it has been altered and cannot be read."
REMOVED_COLLECTION = "A collection that was later removed from the case could not be searched in full."
UNNAMED_ACTOR = "No name given"


def disclosed_contents(contents: Contents) -> Contents:
    """Return the records and the results on show, each in the form in which it may leave the laboratory."""
    used_pages = {(each.exhibit, page) for each in contents.documents.values() for page in each.pages}
    held = {opinions.question_of(each) for each in opinions.reported_opinions(contents) if each.conclusion}

    def disclosed(key: str, record: Record) -> Record:
        match record:
            case Exhibit():
                return _with_used_pages(record, [(key, page) in used_pages for page in range(len(record.sheets))])
            case Omission():
                return record.changed(path="/".join(PureWindowsPath(record.path).parts[1:][-2:]) or record.path)
            case Collection():
                return record.changed(path=record.file_name)
            case Review():
                kept = (e if opinions.question_of(e) in held else _withdrawn(e) for e in record.compared)
                return record.changed(compared=tuple(kept))
        return record

    tables: dict[str, Any] = {
        kind: {key: disclosed(key, each) for key, each in getattr(contents, kind).items()}
        for kind in RECORD_TYPES.keys() - {Details.kind}
    }
    # A result remembers the names of those whom it ranked, for the time when their collection cannot be opened.
    named = {*contents.writers, *contents.documents, *contents.collections, *_owner_ids(contents.records())}
    results = (_disclosed_result(each, named, contents) for each in contents.results)
    return Contents(details=contents.details, model_outputs=contents.model_outputs, **tables).with_results(results)


def _disclosed_result(result: Result, named: Set[str], contents: Contents) -> Result:
    def disclosed(notice: StoredWarning) -> StoredWarning:
        is_searched = any(each.name in notice.message for each in contents.collections.values())
        is_gone = notice.kind in (NOT_SEARCHED, PARTLY_SEARCHED) and not is_searched
        return notice.changed(message=REMOVED_COLLECTION) if is_gone else notice

    names = {key: name for key, name in result.names.items() if key in named or _collection_id(key) in named}
    return result.changed(names=names, warnings=tuple(map(disclosed, result.warnings)))


def _with_used_pages(exhibit: Exhibit, used: Sequence[bool]) -> Exhibit:
    """Leave out the names of the files inside an exhibit that no document uses."""
    if all(used):
        return exhibit
    sheets = [each if is_used else each.changed(part="") for each, is_used in zip(exhibit.sheets, used, strict=True)]
    joined = [
        file if any(file.file_name in each.part for each in sheets) else file.changed(file_name="(removed)")
        for file in exhibit.joined
    ]
    return exhibit.changed(sheets=sheets, joined=joined)


def _withdrawn(opinion: Opinion) -> Opinion:
    """Keep only the fact that there was an opinion, so that a review still shows that it has been withdrawn."""
    return (
        opinion.changed(conclusion=WITHDRAWN, reasons="", limitations="", worksheet={})
        if opinion.conclusion
        else opinion
    )


def _collection_id(key: str) -> str:
    return key.partition(COLLECTION_ID_SEPARATOR)[0]


def _owner_ids(records: Iterable[Record]) -> set[str]:
    return {key for each in records for key in each.owner_ids()}


def _identifying_texts(records: Iterable[Record]) -> set[str]:
    return {text for each in records for text in each.identifying_texts() if text}


def joined_ids(contents: Contents) -> set[str]:
    """Return the former ids of the exhibits and documents that are now parts of a joined exhibit."""
    return {key for exhibit in contents.exhibits.values() for each in exhibit.joined for key in each.was}


@dataclass(frozen=True)
class _Subjects:
    """What one entry of the audit trail is about."""

    written: list[Record] = field(default_factory=list)
    touched: list[tuple[str, str]] = field(default_factory=list)
    """The kind and id of each record that the entry wrote or deleted."""
    analysed: set[str] = field(default_factory=set)
    """The ids of the documents whose model output the entry stored."""


def _subjects(entry: AuditEntry) -> _Subjects | None:
    """Return None for an entry that has been altered so that it cannot be read. Verification reports it."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        detail = json.loads(entry.detail)
        rows = detail.get("records", ())
        return _Subjects(
            [parse_record(kind, body) for kind, _, body in rows if body],
            [(kind, key) for kind, key, _ in rows],
            {key.partition(" ")[0] for key in detail.get("readings", ())},
        )
    return None


def disclosed_trail(trail: Sequence[AuditEntry], contents: Contents) -> list[AuditEntry]:
    """Return every entry of the audit trail with its number, time, examiner, action and hash.

    An entry keeps its summary only if all that it is about is still in the case. It keeps its `detail` only if the
    disclosed records hold every text in it. `contents` are the case's own, without its collections' writers.
    """
    subjects, shown = [_subjects(each) for each in trail], disclosed_contents(contents).records()
    history = [record for each in subjects if each for record in each.written]
    present = {(each.kind, each.id): each for each in shown}
    former = joined_ids(contents)
    gone = [each for each in history if (each.kind, each.id) not in present and each.id not in former]
    # An omission is deleted when its file is added, which is no removal.
    gone_ids = {each.id for each in gone if each.identifying_texts() and not isinstance(each, Omission)}

    earlier_names = _identifying_texts(e for e in history if (e.kind, e.id) in present or e.id in former)
    secret = (_identifying_texts(gone) - earlier_names) | _identifying_texts(contents.records())
    secret -= _identifying_texts(shown)
    names_a_secret = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, secret))})(?!\w)" if secret else "(?!)").search
    cleared: dict[tuple[str, str], set[str]] = {}
    for record in history:
        current = present.get(key := (record.kind, record.id))
        cleared.setdefault(key, set()).update(record.free_texts() - (current.free_texts() if current else set()))
    paths = {each.path: each.file_name for each in history if isinstance(each, Collection)}
    cited, shown_texts = _owner_ids(shown), {"", *former}.union(*(each.texts() for each in shown))

    def disclosed(entry: AuditEntry, about: _Subjects) -> tuple[str, str]:
        ids = {key for _, key in about.touched} | about.analysed | _owner_ids(about.written)
        if not gone_ids.isdisjoint(map(_collection_id, ids)) or names_a_secret(entry.summary):
            return REMOVED, ""
        if any(is_collection_id(key) for key in about.analysed - cited):
            return COLLECTION_WRITING, ""
        if any(text in entry.summary for key in about.touched for text in cleared.get(key, ())):
            return REVISED, ""
        is_current = all(each.texts() <= shown_texts for each in about.written)
        return paths.get(entry.summary, entry.summary), entry.detail if is_current else ""

    entries = []
    for entry, about in zip(trail, subjects, strict=True):
        summary, detail = disclosed(entry, about) if about else (UNREADABLE, "")
        entries.append(replace(entry, actor=entry.examiner or UNNAMED_ACTOR, summary=summary, detail=detail))
    return entries
