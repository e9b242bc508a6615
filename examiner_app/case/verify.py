"""Checking all of a case against its audit trail: what opening it checks, and the large parts too."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from examiner_app.case import audit
from examiner_app.case.file import Case
from examiner_app.case.ledger import Ledger, altered_reading, altered_thumbnail, read_ledger, sha256, thumbnail_key
from examiner_app.case.storage import Storage

Checkpoint = Callable[[], None]


@dataclass(frozen=True)
class Verdict:
    problems: tuple[str, ...]
    """One sentence each, those found on earlier occasions included. Empty when the case is intact."""
    originals: int
    entries: int
    head: str
    """The last entry's hash. Noted outside the file, it vouches for everything up to that entry."""


def verify(path: Path, checkpoint: Checkpoint = lambda: None) -> Verdict:
    """Changes nothing. Raises CaseError for a file that cannot be read as a case at all."""
    storage = Storage(path, read_only=True)
    try:
        with storage.reading() as connection:
            ledger, problems = read_ledger(connection, storage.format)
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            if connection.execute("PRAGMA main.integrity_check(1)").fetchone() != ("ok",):
                problems.append("The file's own structure is damaged.")
            problems += _check_originals(connection, ledger, checkpoint)
            problems += _check_readings(connection, ledger, checkpoint)
            problems += _check_thumbnails(connection, ledger) if storage.format > 1 else ()
            entries, head = audit.last(connection)
    finally:
        storage.close()
    everything = dict.fromkeys([*ledger.alterations, *storage.problems, *problems])
    return Verdict(tuple(everything), len(ledger.originals), entries, str(head))


def verify_and_record(case: Case, checkpoint: Checkpoint = lambda: None) -> Verdict:
    """What is found goes into the trail of an open case, and so stays found."""
    verdict = verify(case.path, checkpoint)
    case.record_alterations(verdict.problems)
    return verdict


def _check_originals(connection: sqlite3.Connection, ledger: Ledger, checkpoint: Checkpoint) -> Iterator[str]:
    missing = dict(ledger.originals)
    for sha, data in connection.execute("SELECT sha256, CAST(data AS BLOB) FROM originals"):
        checkpoint()
        name = missing.pop(sha, None)
        if name is None:
            yield f"The original {sha} is not in the audit trail."
        elif sha256(data) != sha:
            yield f"The original {name} has been altered."
    for name in missing.values():
        yield f"The original {name} is missing."


def _check_readings(connection: sqlite3.Connection, ledger: Ledger, checkpoint: Checkpoint) -> Iterator[str]:
    query = "SELECT key, CAST(body AS BLOB), CAST(profile AS BLOB), CAST(description AS BLOB) FROM readings"
    for key, *parts in connection.execute(query):
        checkpoint()
        expected = ledger.readings.get(key)
        if expected != (sha256(*parts) if isinstance(expected, str) else list(map(sha256, parts))):
            yield altered_reading(str(key))
    found = {key: sha256(data) for key, data in connection.execute("SELECT key, CAST(data AS BLOB) FROM layouts")}
    for key in dict(found.items() ^ ledger.layouts.items()):
        yield altered_reading(str(key))


def _check_thumbnails(connection: sqlite3.Connection, ledger: Ledger) -> Iterator[str]:
    rows = connection.execute("SELECT original, page, CAST(jpeg AS BLOB) FROM thumbnails")
    found = {thumbnail_key(original, page): sha256(jpeg) for original, page, jpeg in rows}
    for key in dict(found.items() ^ ledger.thumbnails.items()):
        original = key.partition(" ")[0]
        yield altered_thumbnail(ledger.originals.get(original, original))
