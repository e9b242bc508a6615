"""Works out from the audit trail what a case should hold, and finds where the file differs from that."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from examiner_app.case.records import Exhibit
from examiner_app.case.records.base import digest, sha256
from examiner_app.case.records.reviews import HandOver, IssuedReport
from examiner_app.case.store import audit, legacy
from examiner_app.case.store.alterations import Alteration, AlteredPart

WITHHELD_BODY = ""
"""Stands in `AuditedState.records` for a record whose latest form a hand-over copy's trail withholds."""


def altered_output(key: str) -> Alteration:
    """Return an `Alteration` that reports that the stored model output or page layout with this key was altered."""
    return Alteration(key.partition(" ")[0], AlteredPart.OUTPUT)


def altered_thumbnail(name: str) -> Alteration:
    """Return an `Alteration` that reports that a thumbnail of the named file differs from the audit trail."""
    return Alteration(f"A thumbnail of {name} differs from the audit trail.")


def altered_original(name: str, *, missing: bool) -> Alteration:
    """Return an `Alteration` that reports that the named original file is missing or has been altered."""
    return Alteration(f"The original {name} {'is missing' if missing else 'has been altered'}.")


@dataclass
class AuditedState:
    """The state that results from replaying the audit trail from its start. Files and arrays appear as their hashes."""

    records: dict[tuple[str, str], str] = field(default_factory=dict)
    originals: dict[str, str] = field(default_factory=dict)
    """The name of each stored file, by its SHA-256."""
    thumbnails: dict[str, str] = field(default_factory=dict)
    layouts: dict[str, str] = field(default_factory=dict)
    model_outputs: dict[str, legacy.OutputHashes] = field(default_factory=dict)
    replaceable: set[str] = field(default_factory=set)
    """The model outputs that format 1 may have deleted in favour of later ones, which it did not record."""
    cited: set[str] = field(default_factory=set)
    results: dict[str, str] = field(default_factory=dict)
    inputs: set[str] = field(default_factory=set)
    reports: set[str] = field(default_factory=set)
    alterations: dict[Alteration, None] = field(default_factory=dict)
    """All alterations that were ever found, in order."""
    substitutes: dict[str, str] = field(default_factory=dict)
    """In a hand-over copy, the SHA-256 of the file that stands in for each withheld original."""
    restated: Counter[str] = field(default_factory=Counter)
    """In a hand-over copy, how many records and results of each kind differ from those in the real trail."""
    _latest: dict[str, str] = field(default_factory=dict)

    def table(self, name: str) -> dict[str, Any]:
        """Return the hashes that the audit trail expects for the rows of the database table `name`, by row key."""
        return self.model_outputs if name == "readings" else getattr(self, name)

    def play_entry(self, entry: audit.AuditEntry) -> None:
        """Update the state with one audit entry, some parts of which may be withheld."""
        self.records.update(dict.fromkeys(entry.withheld_records, WITHHELD_BODY))
        self.play(entry.fields)

    def _keep_only(self, kept: Mapping[str, list[str]]) -> None:
        """Reduce the state to what a hand-over copy holds. The file of an exhibit cannot be left out in this way."""
        exhibits = (json.loads(body) for (kind, _), body in self.records.items() if kind == Exhibit.kind and body)
        required = {each["sha256"] for each in exhibits}
        for name in ("originals", "thumbnails", "layouts", "readings", "results"):
            for key in self.table(name).keys() - kept.get(name, ()) - required:
                del self.table(name)[key]
        self.inputs, self.cited = set(kept.get("inputs", ())), set()

    def play(self, detail: Mapping[str, Any]) -> None:
        """Update the state with the `detail` of one audit entry."""
        if "keeps" in detail:
            self._keep_only(detail["keeps"])
            rows = ((kind, body or self.records.get((kind, key))) for kind, key, body in detail["records"])
            self.restated.update(kind for kind, body in rows if body and kind != HandOver.kind)
            self.restated += Counter(results=len(detail.get("results", ())))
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
            elif kind == IssuedReport.kind:
                report = json.loads(body)
                self.reports.add(report["sha256"])
                if report["sha256"] in self.originals:  # a hand-over copy may lack it
                    self.originals[report["sha256"]] = f"report {report['number']}"
        for key in detail.get("dropped", ()):
            self.model_outputs.pop(key, None)
            self.layouts.pop(key, None)
        for key, hashes in detail.get("readings", {}).items():
            self.model_outputs[key], document = hashes, key.partition(" ")[0]
            if legacy.is_single_hash(hashes) and document in self._latest:
                self.replaceable.add(self._latest[document])
            self.replaceable.discard(key)
            self._latest[document] = key
        for name in ("thumbnails", "layouts", "results", "inputs", "cited", "reports", "substitutes"):
            getattr(self, name).update(detail.get(name, ()))
        for sha, substitute in self.substitutes.items():
            if name := self.originals.pop(sha, ""):
                self.originals[substitute] = name
        self.alterations.update(dict.fromkeys(map(legacy.parse_alteration, detail.get("alterations", ()))))


def replay_audit_trail(connection: sqlite3.Connection, file_format: int) -> tuple[AuditedState, list[Alteration]]:
    """Replay a case's audit trail, and return the state that it implies and the alterations that were found.

    The trail itself and the stored records and results are checked. The original files and the arrays are not read, so
    alterations to their contents are not detected here.
    """
    audited = AuditedState()
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    try:
        problems = [
            *_check_trail(connection, audited),
            *_check_records(connection, audited),
            *_check_results(connection, audited),
            *_check_readings(connection, audited, file_format),
        ]
    finally:
        connection.text_factory = str
    return audited, problems


def summary_matches_trail(audited: AuditedState, key: str, body: object) -> bool:
    """Return whether the stored summary of a model output matches the hash in the audit trail.

    File format 1 has no separate hash of the summary, so the answer is always True for an output that it recorded.
    """
    hashes = audited.model_outputs.get(key)
    return legacy.is_single_hash(hashes) or (hashes is not None and hashes[0] == sha256(str(body)))


def _check_trail(connection: sqlite3.Connection, audited: AuditedState) -> Iterator[Alteration]:
    previous, number = "", 0
    unvouched: list[audit.AuditEntry] = []  # the entries of older formats that no migration has vouched for yet
    is_partial = is_broken = False
    for entry in audit.entries(connection):
        try:
            # The hash of an older entry cannot be computed from a part of it, so the migration's digest is used.
            sound = (entry.is_legacy and bool(entry.withheld)) or entry.hash == entry.hash_after(previous)
            audited.play_entry(entry)
            is_partial = (entry.is_legacy or "keeps" not in entry.fields) and (is_partial or bool(entry.withheld))
            if entry.is_legacy:
                unvouched.append(entry)
            elif unvouched:
                earlier, unvouched = unvouched, []
                sound &= is_broken or entry.fields.get("earlier") == audit.legacy_digest(earlier)
        except (ValueError, TypeError, KeyError, AttributeError, IndexError):
            sound = False
        if entry.number != number + 1:
            yield Alteration(f"The audit trail lacks an entry before number {entry.number}.")
        elif not sound:
            yield Alteration(f"Entry {entry.number} of the audit trail has been altered.")
        is_broken |= not sound or entry.number != number + 1
        previous, number = entry.hash, entry.number
    if is_partial:
        yield Alteration(
            "Parts of the audit trail are missing. That is allowed only in a copy that was made to be handed over, "
            "and this file is not one."
        )
    if not number or audit.entries_ever_made(connection) != number:
        yield Alteration("Entries have been removed from the end of the audit trail.")


def _check_records(connection: sqlite3.Connection, audited: AuditedState) -> Iterator[Alteration]:
    found = {(kind, key): body for kind, key, body in connection.execute("SELECT kind, id, body FROM records")}
    for kind, key in sorted(dict(found.items() ^ audited.records.items()), key=str):
        yield Alteration(key, AlteredPart.RECORD, kind)


def _check_results(connection: sqlite3.Connection, audited: AuditedState) -> Iterator[Alteration]:
    found = {str(number): sha256(*map(str, row)) for number, *row in connection.execute("SELECT * FROM results")}
    for number in sorted(dict(found.items() ^ audited.results.items())):
        yield Alteration(number, AlteredPart.RESULT)
    listed = dict(connection.execute("SELECT digest, body FROM inputs").fetchall())
    for key in sorted(audited.inputs):
        try:
            sound = digest(json.loads(listed[key])) == key
        except (KeyError, ValueError, TypeError):
            sound = False
        if not sound:
            yield Alteration("The list of a result's inputs is missing or has been altered.")


def _check_readings(connection: sqlite3.Connection, audited: AuditedState, file_format: int) -> Iterator[Alteration]:
    cited = {key for (key,) in connection.execute("SELECT key FROM cited NOT INDEXED")}
    if legacy.is_fully_audited(file_format) and cited != audited.cited:
        yield Alteration(
            "The case file records which analysis of each document its results are based on. That record has been "
            "altered."
        )
    missing = dict(audited.model_outputs)
    for key, body in connection.execute("SELECT key, body FROM readings"):
        missing.pop(key, None)
        if not summary_matches_trail(audited, key, body):
            yield altered_output(str(key))
    for key in missing:
        if key in audited.replaceable and key not in cited:
            del audited.model_outputs[key]
        else:
            yield Alteration(key.partition(" ")[0], AlteredPart.MISSING_OUTPUT)
