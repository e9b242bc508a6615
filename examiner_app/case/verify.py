"""Checking that a case still holds what its audit trail says was put into it."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from examiner_app.case import audit
from examiner_app.case.file import sha256
from examiner_app.case.records import Exhibit, digest
from examiner_app.case.storage import Storage


@dataclass(frozen=True)
class Verdict:
    problems: tuple[str, ...]
    """One sentence each. Empty when the case is intact."""
    originals: int
    entries: int
    head: str
    """The last entry's hash. Noted outside the file, it vouches for everything up to that entry."""


@dataclass
class _Expected:
    """What playing the trail from its start leaves in the file."""

    records: dict[tuple[str, str], str] = field(default_factory=dict)
    originals: dict[str, str] = field(default_factory=dict)
    readings: dict[str, str] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)
    inputs: set[str] = field(default_factory=set)

    def play(self, entry: audit.Entry) -> None:
        detail = json.loads(entry.detail)
        for sha in detail.get("originals", ()):
            self.originals.setdefault(sha, sha)
        for kind, key, body in detail.get("records", ()):
            if body is None:
                self.records.pop((kind, key), None)
                continue
            self.records[kind, key] = body
            if kind == Exhibit.kind:
                exhibit = json.loads(body)
                self.originals[exhibit["sha256"]] = exhibit["file_name"]
        self.readings.update(detail.get("readings", {}))
        self.results.update(detail.get("results", {}))
        self.inputs.update(detail.get("inputs", ()))


def verify(path: Path, checkpoint: Callable[[], None] = lambda: None) -> Verdict:
    """Check the trail, the originals, the records and the results, changing nothing.

    Raises CaseError for a file that cannot be read as a case at all.
    """
    storage = Storage(path, read_only=True)
    try:
        with storage.reading() as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            trail, expected = audit.entries(connection), _Expected()
            problems = [
                *_check_trail(connection, trail, expected),
                *_check_originals(connection, expected, checkpoint),
                *_check_records(connection, expected),
                *_check_results(connection, expected, checkpoint),
            ]
    finally:
        storage.close()
    return Verdict(tuple(problems), len(expected.originals), len(trail), trail[-1].hash if trail else "")


def _check_trail(connection: sqlite3.Connection, trail: list[audit.Entry], expected: _Expected) -> Iterator[str]:
    previous, number = "", 0
    for entry in trail:
        try:
            sound = entry.hash == entry.hash_after(previous)
            expected.play(entry)
        except (ValueError, TypeError, KeyError, AttributeError):
            sound = False
        if entry.number != number + 1:
            yield f"The audit trail lacks an entry before number {entry.number}."
        elif not sound:
            yield f"Entry {entry.number} of the audit trail has been altered."
        previous, number = entry.hash, entry.number
    counted = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'audit'").fetchone()
    if not trail or counted != (number,):
        yield "Entries have been removed from the end of the audit trail."


def _check_originals(
    connection: sqlite3.Connection, expected: _Expected, checkpoint: Callable[[], None]
) -> Iterator[str]:
    missing = dict(expected.originals)
    for sha, data in connection.execute("SELECT sha256, CAST(data AS BLOB) FROM originals"):
        checkpoint()
        name = missing.pop(sha, None)
        if name is None:
            yield f"The original {sha} is not in the audit trail."
        elif sha256(data) != sha:
            yield f"The original {name} has been altered."
    for name in missing.values():
        yield f"The original {name} is missing."


def _check_records(connection: sqlite3.Connection, expected: _Expected) -> Iterator[str]:
    found = {(kind, key): body for kind, key, body in connection.execute("SELECT kind, id, body FROM records")}
    for kind, key in sorted(found.keys() | expected.records.keys(), key=str):
        if found.get((kind, key)) != expected.records.get((kind, key)):
            yield f"Record {key} among the {kind} differs from the audit trail."


def _check_results(
    connection: sqlite3.Connection, expected: _Expected, checkpoint: Callable[[], None]
) -> Iterator[str]:
    found = {str(number): sha256(*map(str, row)) for number, *row in connection.execute("SELECT * FROM results")}
    for number in sorted(found.keys() | expected.results.keys()):
        if found.get(number) != expected.results.get(number):
            yield f"Result {number} differs from the audit trail."
    listed = dict(connection.execute("SELECT digest, body FROM inputs").fetchall())
    for key in sorted(expected.inputs):
        try:
            sound = digest(json.loads(listed[key])) == key
        except (KeyError, ValueError, TypeError):
            sound = False
        if not sound:
            yield "The list of a result's inputs is missing or has been altered."
    query = "SELECT key, document, CAST(body AS BLOB), CAST(profile AS BLOB), CAST(description AS BLOB) FROM readings"
    for key, document, *parts in connection.execute(query):
        checkpoint()
        if expected.readings.get(key) != sha256(*parts):
            yield f"The stored reading of document {document} differs from the audit trail."
