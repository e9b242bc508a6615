"""Checks the whole of a case against its audit trail, including the files and arrays that opening does not check."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from examiner_app.case.file import Case
from examiner_app.case.records.base import sha256
from examiner_app.case.records.reviews import HandOver
from examiner_app.case.store import audit, legacy
from examiner_app.case.store.alterations import Alteration
from examiner_app.case.store.audited_state import (
    AuditedState,
    altered_original,
    altered_output,
    altered_thumbnail,
    replay_audit_trail,
)
from examiner_app.case.store.schema import thumbnail_key
from examiner_app.case.store.storage import Storage

Checkpoint = Callable[[], None]
_PIECE = 4 << 20
"""The number of bytes of an original that are read at a time. An edit waits for at most one such read."""
_STEPS_BETWEEN_LOOKS = 1000
_GIVE_WAY = 0.01
"""The time, in seconds, between checks of whether an edit has finished."""


@dataclass(frozen=True)
class VerificationResult:
    """The outcome of verifying a case."""

    problems: tuple[Alteration, ...]
    """The alterations, including those that were found on earlier occasions. It is empty if the case is intact."""
    originals: int
    entries: int
    head: str
    """The last entry's hash. If it is noted outside the file, it vouches for everything up to that entry."""
    hand_over_copy: bool = False
    substitutes: int = 0
    """The number of originals in place of which a hand-over copy has pictures."""
    restated: dict[str, int] = field(default_factory=dict)
    """How many records of each kind a hand-over copy gives in another form than its audit trail does."""


def verify(
    path: Path, checkpoint: Checkpoint = lambda: None, is_wanted: Callable[[], bool] = lambda: False
) -> VerificationResult:
    """Check a case file against its audit trail, without changing the file.

    The database is held only for short read transactions. A transaction is ended early when `is_wanted` returns True,
    which means that an edit is waiting to be saved. Raises CaseError if the file cannot be read as a case at all.
    """
    with closing(Storage(path, read_only=True)) as storage:
        while True:
            verdict = _Check(storage, checkpoint, is_wanted).run()
            # Whatever was stored during the check may have looked like an alteration, so the check is then repeated.
            with storage.read_transaction() as connection:
                if not verdict.problems or audit.last_entry(connection)[0] == verdict.entries:
                    return verdict


def verify_and_record(case: Case, checkpoint: Checkpoint = lambda: None) -> VerificationResult:
    """Verify an open case, and record any alterations in its audit trail so that they remain known."""
    verdict = verify(case.path, checkpoint, lambda: case.storage.is_writing)
    case.record_alterations(verdict.problems)
    return verdict


class _Check:
    def __init__(self, storage: Storage, checkpoint: Checkpoint, is_wanted: Callable[[], bool]) -> None:
        self._storage, self._checkpoint, self._is_wanted = storage, checkpoint, is_wanted

    def run(self) -> VerificationResult:
        with self._storage.read_transaction() as connection:
            audited, problems = replay_audit_trail(connection, self._storage.format)
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            entries, head = audit.last_entry(connection)
        if self._rows("PRAGMA main.integrity_check(1)") != [("ok",)]:
            problems.append(Alteration("The file's own structure is damaged."))
        problems += self._originals(audited)
        problems += self._readings(audited)
        problems += self._thumbnails(audited) if legacy.is_fully_audited(self._storage.format) else ()
        everything = dict.fromkeys([*audited.alterations, *self._storage.problems, *problems])
        is_copy = any(kind == HandOver.kind for kind, _ in audited.records)
        originals, restated = len(audited.originals.keys() - audited.reports), dict(audited.restated)
        return VerificationResult(
            tuple(everything), originals, entries, str(head), is_copy, len(audited.substitutes), restated
        )

    def _give_way(self) -> None:
        self._checkpoint()
        while self._is_wanted():
            time.sleep(_GIVE_WAY)

    def _rows(self, query: str, *values: object) -> list[tuple]:
        """Run a query. If an edit interrupts it, it is run again afterwards."""
        while True:
            self._give_way()
            with self._storage.read_transaction() as connection:
                connection.set_progress_handler(self._is_wanted, _STEPS_BETWEEN_LOOKS)
                try:
                    return connection.execute(query, values).fetchall()
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                        raise
                finally:
                    connection.set_progress_handler(None, 0)

    def _each(self, table: str, columns: str) -> Iterator[tuple]:
        for (number,) in self._rows(f"SELECT rowid FROM {table} NOT INDEXED"):
            yield from self._rows(f"SELECT {columns} FROM {table} WHERE rowid = ?", number)

    def _hash_of_original(self, number: int, size: int) -> str:
        running, done = hashlib.sha256(), 0
        while done < size:
            self._give_way()
            with (
                self._storage.read_transaction() as file,
                file.blobopen("originals", "data", number, readonly=True) as blob,
            ):
                blob.seek(done)
                while not self._is_wanted() and (piece := blob.read(_PIECE)):
                    running.update(piece)
                    done += len(piece)
        return running.hexdigest()

    def _originals(self, audited: AuditedState) -> Iterator[Alteration]:
        missing = dict(audited.originals)
        sizes = "rowid, sha256, CASE typeof(data) WHEN 'blob' THEN length(data) ELSE 0 END"
        for number, sha, size in self._each("originals", sizes):
            name = missing.pop(sha, None)
            if name is None:
                yield Alteration(f"The original {sha} is not in the audit trail.")
            elif self._hash_of_original(number, size) != sha:
                yield altered_original(name, missing=False)
        for name in missing.values():
            yield altered_original(name, missing=True)

    def _readings(self, audited: AuditedState) -> Iterator[Alteration]:
        columns = "key, CAST(body AS BLOB), CAST(profile AS BLOB), CAST(description AS BLOB)"
        for key, *parts in self._each("readings", columns):
            expected = audited.model_outputs.get(key)
            if expected != (sha256(*parts) if legacy.is_single_hash(expected) else list(map(sha256, parts))):
                yield altered_output(str(key))
        found = {key: sha256(data) for key, data in self._each("layouts", "key, CAST(data AS BLOB)")}
        for key in dict(found.items() ^ audited.layouts.items()):
            yield altered_output(str(key))

    def _thumbnails(self, audited: AuditedState) -> Iterator[Alteration]:
        rows = self._each("thumbnails", "original, page, CAST(jpeg AS BLOB)")
        found = {thumbnail_key(original, page): sha256(jpeg) for original, page, jpeg in rows}
        for key in dict(found.items() ^ audited.thumbnails.items()):
            original = key.partition(" ")[0]
            yield altered_thumbnail(audited.originals.get(original, original))
