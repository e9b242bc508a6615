"""An open case. Read `Case.contents`; change it with `Case.apply` and a change from `edits`."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from examiner_app.case import audit
from examiner_app.case.contents import Change, Contents
from examiner_app.case.errors import CaseError
from examiner_app.case.records import RECORD_TYPES, digest
from examiner_app.case.results import RESULT_TYPES, Input, RankingResult, Reading, Result, reading_key
from examiner_app.case.storage import Storage


def sha256(*parts: bytes | str | None) -> str:
    running = hashlib.sha256()
    for part in parts:
        running.update(part.encode() if isinstance(part, str) else part or b"")
    return running.hexdigest()


def inputs_digest(inputs: Iterable[Input]) -> str:
    return digest(_inputs_body(inputs))


def _inputs_body(inputs: Iterable[Input]) -> list[dict[str, object]]:
    return [each.model_dump(mode="json", exclude_defaults=True) for each in inputs]


def is_case_file(path: Path) -> bool:
    """Whether the file is an SQLite database, and so no scan. `Case.open` says whether it really is a case."""
    try:
        if not path.is_file():
            return False
        # Closing any handle on a file drops the whole process's POSIX locks on it, so SQLite does the looking.
        connection = sqlite3.connect(path, timeout=0)
    except (OSError, sqlite3.Error):
        return False
    try:
        return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_CORRUPT"))
    finally:
        connection.close()


@dataclass(frozen=True, eq=False)
class Snapshot:
    contents: Contents
    seal: str
    """The audit trail's last hash at the time, which every change to the case alters."""


class Case:
    """Every method may be called from any thread. One that changes the case returns only once that is on disk."""

    def __init__(self, storage: Storage, earlier: Snapshot | None = None) -> None:
        self.storage = storage
        self.on_change: Callable[[], None] = lambda: None
        """Called after each change, on the thread that made it."""
        try:
            with storage.reading() as connection:
                seal = audit.last(connection)[1]
                self.opened = earlier if earlier and earlier.seal == seal else Snapshot(_load(connection), seal)
                self.contents = self.opened.contents
        except BaseException:
            storage.close()
            raise

    @classmethod
    def create(cls, path: Path) -> Self:
        """A new, empty case. Refuses to replace a file."""
        return cls(Storage(path, create=True))

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, earlier: Snapshot | None = None) -> Self:
        """Falls back to reading only when the file is open elsewhere or write-protected: see `read_only`.

        `earlier` is what `opened` was another time. It spares reading the records of a file that has not changed.
        """
        return cls(Storage(path, read_only=read_only), earlier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.storage.close()

    @property
    def path(self) -> Path:
        return self.storage.path

    @property
    def read_only(self) -> str:
        """Why the case cannot be changed. Empty when it can."""
        return self.storage.read_only

    def save_as(self, path: Path) -> None:
        """Go on in a copy at `path`, replacing what is there. The old file stays as it is."""
        with self.storage.mutex:
            self.storage.copy_to(path, switch=True)
            with self.storage.reading() as connection:  # another program may have written since a read-only open
                self.contents = _load(connection)
        self.on_change()

    def apply(
        self,
        change: Change,
        *,
        originals: Sequence[bytes] = (),
        thumbnails: Mapping[tuple[str, int], bytes] | None = None,
    ) -> None:
        """Save a change, with any originals that it brings and their thumbnails by SHA-256 and page."""
        files = {sha256(data): data for data in originals}
        with self.storage.mutex:
            contents = self.contents.after(change.steps)
            written = [
                (step.record.kind, step.record.id, step.after.model_dump_json() if step.after else None)
                for step in change.steps
            ]
            with self.storage.writing() as connection:
                for sha, data in files.items():
                    _store_original(connection, sha, data)
                pictures = [(*key, jpeg) for key, jpeg in (thumbnails or {}).items()]
                connection.executemany("INSERT OR IGNORE INTO thumbnails VALUES (?, ?, ?)", pictures)
                for kind, key, body in written:
                    if body is None:
                        connection.execute("DELETE FROM records WHERE kind = ? AND id = ?", (kind, key))
                    else:
                        connection.execute("REPLACE INTO records VALUES (?, ?, ?)", (kind, key, body))
                detail = {"records": written, "originals": list(files)}
                audit.append(connection, audit.actor(contents.details.examiner), change.action, change.summary, detail)
            self.contents = contents
        self.on_change()

    def note(self, action: str, summary: str) -> None:
        """Add a line to the audit trail for something that changes no record, such as writing a report."""
        with self.storage.writing() as connection:
            audit.append(connection, self._actor, action, summary, {})
        self.on_change()

    def store_reading(self, reading: Reading, profile: bytes | None, description: bytes | None, summary: str) -> None:
        """Keep what the model made of a document, in place of earlier readings of it that no result rests on."""
        body = reading.model_dump_json()
        with self.storage.mutex:
            with self.storage.writing() as connection:
                spent = "FROM readings WHERE key = ? OR (document = ? AND key NOT IN cited)"
                dropped = {key for (key,) in connection.execute(f"SELECT key {spent}", (reading.key, reading.document))}
                connection.execute(f"DELETE {spent}", (reading.key, reading.document))
                connection.execute(
                    "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)",
                    (reading.key, reading.document, body, profile, description),
                )
                detail = {"readings": {reading.key: sha256(body, profile, description)}}
                audit.append(connection, self._actor, "Read document", summary, detail)
            kept = {key: each for key, each in self.contents.readings.items() if key not in dropped}
            self.contents = replace(self.contents, readings=kept | {reading.key: reading})
        self.on_change()

    def store_results(self, results: Sequence[Result], inputs: Sequence[Input], action: str, summary: str) -> None:
        """Add results that one model gave for the same `inputs`. Those they supersede stay in the file."""
        made, listed, known = results[0].provenance, results[0].inputs, self.contents.known
        before = known and (known.inputs, known.provenance.model, known.provenance.layout_version)
        # The last check of the exemplars cited their readings, and a collection has thousands.
        uncited = () if before == (listed, made.model, made.layout_version) else inputs
        used = [*uncited, *(each.questioned for each in results if isinstance(each, RankingResult))]
        cited = [(reading_key(each.document, each.revision, made.model, made.layout_version),) for each in used]
        rows = [(each.kind, each.subject, each.model_dump_json()) for each in results]
        with self.storage.mutex:
            with self.storage.writing() as connection:
                if not connection.execute("SELECT 1 FROM inputs WHERE digest = ?", (listed,)).fetchone():
                    connection.execute("INSERT INTO inputs VALUES (?, ?)", (listed, json.dumps(_inputs_body(inputs))))
                connection.executemany("INSERT OR IGNORE INTO cited VALUES (?)", cited)
                hashes = {
                    connection.execute("INSERT INTO results VALUES (NULL, ?, ?, ?)", row).lastrowid: sha256(*row)
                    for row in rows
                }
                audit.append(connection, self._actor, action, summary, {"results": hashes, "inputs": [listed]})
            self.contents = self.contents.with_results(results)
        self.on_change()

    def has_original(self, sha: str) -> bool:
        return self._one("SELECT 1 FROM originals WHERE sha256 = ?", sha) is not None

    def original(self, sha: str) -> bytes:
        """An exhibit's file, byte for byte. Refuses one that no longer matches its hash."""
        data = b""
        with self.storage.reading() as connection:
            for (number,) in connection.execute("SELECT rowid FROM originals WHERE sha256 = ?", (sha,)).fetchall():
                with connection.blobopen("originals", "data", number, readonly=True) as blob:
                    data = blob.read()
        if sha256(data) != sha:
            raise CaseError("An original in this case is missing or has been altered. Verify the case.")
        return data

    def thumbnail(self, sha: str, page: int) -> bytes | None:
        """A JPEG of the page, a few hundred pixels a side."""
        return self._one("SELECT jpeg FROM thumbnails WHERE original = ? AND page = ?", sha, page)

    def profile(self, key: str) -> bytes | None:
        """For `Profile.from_bytes`, by `Reading.key`. None where there is no handwriting."""
        return self._one("SELECT profile FROM readings WHERE key = ?", key)

    def description(self, key: str) -> bytes | None:
        """For `Description.from_bytes`, by `Reading.key`."""
        return self._one("SELECT description FROM readings WHERE key = ?", key)

    def inputs(self, result: Result) -> list[Input]:
        body = self._one("SELECT body FROM inputs WHERE digest = ?", result.inputs)
        return [Input(**each) for each in json.loads(body or "[]")]

    def history(self, document: str) -> list[RankingResult]:
        """Every ranking that the document has had, oldest first."""
        with self.storage.reading() as connection:
            query = "SELECT body FROM results WHERE kind = ? AND subject = ? ORDER BY number"
            rows = connection.execute(query, (RankingResult.kind, document))
            return [RankingResult.model_validate_json(body) for (body,) in rows]

    def trail(self) -> list[audit.Entry]:
        with self.storage.reading() as connection:
            return audit.entries(connection)

    @property
    def _actor(self) -> str:
        return audit.actor(self.contents.details.examiner)

    def _one(self, query: str, *values: object) -> bytes | None:
        with self.storage.reading() as connection:
            row = connection.execute(query, values).fetchone()
        return row[0] if row else None


def _store_original(connection: sqlite3.Connection, sha: str, data: bytes) -> None:
    """As a stream: a bound value would be copied twice, and hold up every other thread meanwhile."""
    cursor = connection.execute("INSERT OR IGNORE INTO originals VALUES (?, zeroblob(?))", (sha, len(data)))
    if cursor.rowcount and cursor.lastrowid:
        with connection.blobopen("originals", "data", cursor.lastrowid) as blob:
            blob.write(data)


def _load(connection: sqlite3.Connection) -> Contents:
    latest = "SELECT kind, body FROM results WHERE number IN (SELECT max(number) FROM results GROUP BY kind, subject)"
    try:
        rows = connection.execute("SELECT kind, body FROM records")
        records = [RECORD_TYPES[kind].model_validate_json(body) for kind, body in rows]
        results = [RESULT_TYPES[kind].model_validate_json(body) for kind, body in connection.execute(latest)]
        rows = connection.execute("SELECT body FROM readings ORDER BY number")
        readings = [Reading.model_validate_json(body) for (body,) in rows]
        return Contents(readings={each.key: each for each in readings}).with_records(records).with_results(results)
    except (KeyError, CaseError) as error:
        raise CaseError("The case file is damaged: its records do not fit together.") from error
