"""An open case file. Read it through `Case.contents`, and change it by passing an edit to `Case.apply`."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, Self

from examiner_app.case import blind
from examiner_app.case.errors import CaseError, DamagedOutputError
from examiner_app.case.records.base import sha256
from examiner_app.case.records.contents import Change, Contents
from examiner_app.case.records.results import RESULT_TYPES, ModelOutput, RankingResult, Result, ResultInput, inputs_body
from examiner_app.case.store import audit, legacy
from examiner_app.case.store.alterations import Alteration
from examiner_app.case.store.audited_state import (
    AuditedState,
    altered_original,
    altered_output,
    altered_thumbnail,
    replay_audit_trail,
    summary_matches_trail,
)
from examiner_app.case.store.schema import thumbnail_key
from examiner_app.case.store.storage import Storage

_LATEST = "SELECT * FROM results WHERE number IN (SELECT max(number) FROM results NOT INDEXED GROUP BY kind, subject)"
"""Selects the results on show. The index is not used, because the audit trail does not cover it."""


def is_case_file(path: Path) -> bool:
    """Return whether a file is an SQLite database, and so not a scan. Only `Case.open` confirms that it is a case."""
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
class OpenedState:
    """The state of a case at the moment when it was opened and checked."""

    contents: Contents
    audited: AuditedState
    problems: list[Alteration]
    seal: str
    """The last hash of the audit trail at that moment. Every change to the case alters it."""


class Case:
    """An open case file. Any thread may call any method, and a change is on the disk before its method returns.

    Opening checks the records and results against the audit trail. Files and arrays are checked when they are fetched.
    """

    def __init__(self, storage: Storage, earlier: OpenedState | None = None) -> None:
        self.storage = storage
        self.on_change: Callable[[], None] = lambda: None
        """A function that is called after each change, on the thread that made the change."""
        try:
            self._read(earlier)
        except BaseException:
            storage.close()
            raise

    def _read(self, earlier: OpenedState | None = None) -> None:
        with self.storage.read_transaction() as connection:
            seal = audit.last_entry(connection)[1]
            if earlier is None or earlier.seal != seal or not self.read_only:
                audited, problems = replay_audit_trail(connection, self.storage.format)
                earlier = OpenedState(_load(connection, audited), audited, problems, seal)
        self.opened, self.contents, self._audited = earlier, earlier.contents, earlier.audited
        self.alterations: tuple[Alteration, ...] = tuple(self._audited.alterations)
        """Every difference from the audit trail that was ever found."""
        self.record_alterations([*self.storage.problems, *earlier.problems])

    @classmethod
    def create(cls, path: Path) -> Self:
        """Create an empty case. Raises CaseError if a file of that name exists."""
        return cls(Storage(path, create=True))

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, earlier: OpenedState | None = None) -> Self:
        """Open a case. It is read-only if the file is open elsewhere or write-protected, and `read_only` says why.

        `earlier` is the `opened` attribute from a previous opening. If the file is unchanged, it is not read again.
        """
        return cls(Storage(path, read_only=read_only), earlier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file and release its lock."""
        self.storage.close()

    @property
    def path(self) -> Path:
        """The absolute path of the case file."""
        return self.storage.path

    @property
    def read_only(self) -> str:
        """The reason why the case cannot be changed, or "" if it can."""
        return self.storage.read_only

    def save_as(self, path: Path) -> None:
        """Continue in a copy at `path`, replacing any file there. The old file is not changed."""
        with self.storage.mutex:
            self.storage.continue_in_copy(path)
            self._read()  # another program may have written since a read-only open
        self.on_change()

    def apply(
        self,
        change: Change,
        *,
        originals: Sequence[bytes] = (),
        thumbnails: Mapping[tuple[str, int], bytes] | None = None,
    ) -> None:
        """Save a change, with the bytes of any files that it adds, and their JPEG thumbnails by SHA-256 and page."""
        files = {sha256(data): data for data in originals}
        with self.storage.mutex:
            blind.check_allowed(self.contents, change)
            contents = self.contents.after(change.steps)
            written = [
                (step.record.kind, step.record.id, step.after.model_dump_json() if step.after else None)
                for step in change.steps
            ]
            pictures = {
                key: jpeg
                for key, jpeg in (thumbnails or {}).items()
                if thumbnail_key(*key) not in self._audited.thumbnails
            }
            detail = {"records": written, "originals": list(files)}
            hashes = {"thumbnails": {thumbnail_key(*key): sha256(jpeg) for key, jpeg in pictures.items()}}
            with self._entry(change.action, change.summary, detail | hashes, contents, change.author) as connection:
                for sha, data in files.items():
                    store_original(connection, sha, data)
                rows = [(*key, jpeg) for key, jpeg in pictures.items()]
                connection.executemany("REPLACE INTO thumbnails VALUES (?, ?, ?)", rows)
                for kind, key, body in written:
                    if body is None:
                        connection.execute("DELETE FROM records WHERE kind = ? AND id = ?", (kind, key))
                    else:
                        connection.execute("REPLACE INTO records VALUES (?, ?, ?)", (kind, key, body))
        self.on_change()

    @contextmanager
    def _entry(
        self,
        action: str,
        summary: str,
        detail: Mapping[str, object],
        contents: Contents | None = None,
        author: str = "",
    ) -> Iterator[sqlite3.Connection]:
        """Run one transaction together with its audit entry. `detail` may be filled in until the block ends."""
        with self.storage.mutex:
            contents = contents or self.contents
            with self.storage.write_transaction() as connection:
                yield connection
                filled = {name: part for name, part in detail.items() if part}
                actor = audit.actor(author or blind.current_examiner(contents))
                audit.append(connection, actor, action, summary, filled)
            self._audited.play(filled)
            self.contents = contents

    def note(self, action: str, summary: str, **detail: Sequence[str]) -> None:
        """Add an audit entry for something that changes no record, such as writing a report."""
        with self._entry(action, summary, detail):
            pass
        self.on_change()

    def record_alterations(self, problems: Iterable[Alteration]) -> None:
        """Remember alterations, and add them to the trail if it is writable, so that a repair cannot hide them."""
        with self.storage.mutex:
            new = [each for each in dict.fromkeys(problems) if each not in self.alterations]
            self.alterations += tuple(new)
            if new and not self.read_only:
                with self._entry("Find alteration", " ".join(new[:3]), {"alterations": [each.stored for each in new]}):
                    pass
        if new:
            self.on_change()

    def report_hashes(self) -> set[str]:
        """Return the SHA-256 of every report and export that the audit trail lists."""
        with self.storage.mutex:
            return set(self._audited.reports)

    def has_written(self, data: bytes) -> bool:
        """Return whether these bytes are a report or export that was written from this case."""
        sha = sha256(data)
        return sha in self._audited.reports or legacy.lists_report(self.trail(), sha)

    def store_model_output(
        self,
        model_output: ModelOutput,
        profile: bytes | None,
        description: bytes | None,
        summary: str,
        layout: bytes | None = None,
    ) -> None:
        """Store a model's output for a document, with its arrays and, unless already stored, its page layout.

        Output for other revisions of the document or from older methods is deleted, unless a result depends on it.
        Other models' output stays. `summary` is the text of the audit entry.
        """
        body = model_output.model_dump_json()
        with self.storage.mutex:
            earlier = [each for each in self.contents.model_outputs.values() if each.document == model_output.document]
            spent = {
                each.key
                for each in earlier
                if each.key not in self._audited.cited
                and each.job == model_output.job
                and (each.revision, each.method) != (model_output.revision, model_output.method)
            }
            in_use = {each.layout_key for each in (model_output, *earlier) if each.key not in spent}
            unused = {each.layout_key for each in earlier} & self._audited.layouts.keys() - in_use
            layouts = (
                {model_output.layout_key: layout}
                if layout and model_output.layout_key not in self._audited.layouts
                else {}
            )
            detail = {
                "dropped": sorted(spent | unused),
                "readings": {model_output.key: [sha256(part) for part in (body, profile, description)]},
                "layouts": {key: sha256(data) for key, data in layouts.items()},
            }
            kept = {
                key: each for key, each in self.contents.model_outputs.items() if key not in spent | {model_output.key}
            }
            contents = replace(self.contents, model_outputs=kept | {model_output.key: model_output})
            with self._entry(
                "Read document" if model_output.job == "hand" else "Read the text", summary, detail, contents
            ) as connection:
                _drop(connection, spent | unused)
                row = model_output.key, model_output.document, body, profile, description
                connection.execute("REPLACE INTO readings VALUES (NULL, ?, ?, ?, ?, ?)", row)
                connection.executemany("REPLACE INTO layouts VALUES (?, ?)", layouts.items())
        self.on_change()

    def store_results(
        self, results: Sequence[Result], inputs: Sequence[ResultInput], action: str, summary: str
    ) -> None:
        """Save results that one model computed from the same documents (`inputs`), with an entry in the audit trail.

        Superseded results stay in the file.
        """
        made, listed = results[0].provenance, results[0].inputs
        used = [*inputs, *(each.questioned for each in results if isinstance(each, RankingResult))]
        rows = [(each.kind, each.subject, each.model_dump_json()) for each in results]
        with self.storage.mutex:
            cited = sorted({made.model_output_key(each.document, each.revision) for each in used} - self._audited.cited)
            hashes: dict[str, str] = {}
            detail = {"results": hashes, "inputs": [listed], "cited": cited}
            with self._entry(action, summary, detail, self.contents.with_results(results)) as connection:
                if not connection.execute("SELECT 1 FROM inputs WHERE digest = ?", (listed,)).fetchone():
                    connection.execute("INSERT INTO inputs VALUES (?, ?)", (listed, json.dumps(inputs_body(inputs))))
                connection.executemany("INSERT OR IGNORE INTO cited VALUES (?)", [(key,) for key in cited])
                for row in rows:
                    number = connection.execute("INSERT INTO results VALUES (NULL, ?, ?, ?)", row).lastrowid
                    hashes[str(number)] = sha256(*row)
        self.on_change()

    def stored_originals(self) -> set[str]:
        """Return the SHA-256 of every file in the case, including removed exhibits and issued reports."""
        with self.storage.mutex:
            return set(self._audited.originals)

    def has_original(self, sha: str) -> bool:
        """Return whether the case holds the file with this SHA-256 or, in a hand-over copy, a substitute for it."""
        sha = self._audited.substitutes.get(sha, sha)
        return self._one("SELECT 1 FROM originals WHERE sha256 = ?", sha) is not None

    def original(self, sha: str) -> bytes:
        """Return the bytes of the file with this SHA-256. Raises CaseError if it is missing or has been altered.

        If a hand-over copy withholds that file, the result is its substitute, which has the same pages.
        """
        data, sha = b"", self._audited.substitutes.get(sha, sha)
        with self.storage.read_transaction() as connection:
            for (number,) in connection.execute("SELECT rowid FROM originals WHERE sha256 = ?", (sha,)).fetchall():
                with connection.blobopen("originals", "data", number, readonly=True) as blob:
                    data = blob.read()
        if sha256(data) != sha:
            if name := self._audited.originals.get(sha):
                self.record_alterations([altered_original(name, missing=not data)])
            raise CaseError(
                "An original file in this case is missing or has been altered. Verify the case to see which."
            )
        return data

    def thumbnail(self, sha: str, page: int) -> bytes | None:
        """Return a small JPEG of a page of the file with this SHA-256, or None if it is missing or has been altered."""
        with self.storage.mutex:
            jpeg = self._one("SELECT CAST(jpeg AS BLOB) FROM thumbnails WHERE original = ? AND page = ?", sha, page)
            expected = self._audited.thumbnails.get(thumbnail_key(sha, page))
            if expected == (jpeg and sha256(jpeg)) or not legacy.is_fully_audited(self.storage.format):
                return jpeg
        self.record_alterations([altered_thumbnail(self._audited.originals.get(sha, sha))])
        return None

    def model_output_body(self, key: str) -> str:
        """Return the stored JSON of a `ModelOutput`, by its key. Raises DamagedOutputError if it has been altered."""
        return (self._part_of_output(key, 0) or b"").decode()

    def cited_outputs(self) -> set[str]:
        """Return the keys of the stored analyses of documents that the case's results were computed from."""
        with self.storage.mutex:
            return set(self._audited.cited)

    def profile(self, key: str) -> bytes | None:
        """Return the bytes for `Profile.from_bytes`, by `ModelOutput.key`, or None if the document has no handwriting.

        Raises DamagedOutputError if they differ from the audit trail.
        """
        return self._part_of_output(key, 1)

    def description(self, key: str) -> bytes | None:
        """Return the stored word images and attention maps of a document, as bytes.

        `key` is a `ModelOutput.key`. Raises DamagedOutputError if the bytes have been altered.
        """
        return self._part_of_output(key, 2)

    def layout(self, key: str) -> bytes | None:
        """Return the stored page layouts, by `ModelOutput.layout_key`. Raises DamagedOutputError if altered."""
        with self.storage.mutex:
            data = self._one("SELECT CAST(data AS BLOB) FROM layouts WHERE key = ?", key)
            if key in self._audited.layouts and self._audited.layouts[key] != sha256(data):
                self._drop_damaged(
                    [key, *(each.key for each in self.contents.model_outputs.values() if each.layout_key == key)]
                )
            return data if key in self._audited.layouts else None

    def _part_of_output(self, key: str, part: int) -> bytes | None:
        with self.storage.mutex:
            if (expected := self._audited.model_outputs.get(key)) is None:
                return None
            columns = ("body", "profile", "description")
            wanted = columns if legacy.is_single_hash(expected) else [columns[part]]
            with self.storage.read_transaction() as connection:
                query = f"SELECT {', '.join(f'CAST({name} AS BLOB)' for name in wanted)} FROM readings WHERE key = ?"
                row = connection.execute(query, (key,)).fetchone()
            if row is None or sha256(*row) != (expected if legacy.is_single_hash(expected) else expected[part]):
                self._drop_damaged([key])
            return row[wanted.index(columns[part])]  # type: ignore[no-any-return]

    def _drop_damaged(self, keys: list[str]) -> NoReturn:
        self.record_alterations([altered_output(keys[0])])
        kept = {key: each for key, each in self.contents.model_outputs.items() if key not in keys}
        self.contents = replace(self.contents, model_outputs=kept)
        if not self.read_only:
            with self._entry("Drop damaged reading", keys[0].partition(" ")[0], {"dropped": keys}) as connection:
                _drop(connection, keys)
        self.on_change()
        raise DamagedOutputError(
            "The stored analysis of a document is damaged. Examine the case: the program then makes it again from "
            "the original file."
        )

    def inputs(self, result: Result) -> list[ResultInput]:
        """Return the list of the documents that were compared to compute a result."""
        return [ResultInput(**each) for each in json.loads(self.inputs_body(result.inputs) or "[]")]

    def inputs_body(self, key: str) -> bytes | None:
        """Return the JSON list of the documents behind a result, by its digest, or None if it is not in this copy."""
        return self._one("SELECT body FROM inputs WHERE digest = ?", key)

    def latest_result_rows(self) -> dict[tuple[str, str], tuple[int, str]]:
        """Return the number and the stored JSON of the latest result of each kind and subject."""
        with self.storage.read_transaction() as connection:
            return {(kind, subject): (number, body) for number, kind, subject, body in connection.execute(_LATEST)}

    def history(self, document: str) -> list[RankingResult]:
        """Return every ranking that a document has had, oldest first."""
        with self.storage.read_transaction() as connection:
            query = "SELECT body FROM results WHERE kind = ? AND subject = ? ORDER BY number"
            rows = connection.execute(query, (RankingResult.kind, document))
            return [RankingResult.model_validate_json(body) for (body,) in rows]

    def trail(self) -> list[audit.AuditEntry]:
        """Return the whole audit trail, oldest entry first."""
        with self.storage.read_transaction() as connection:
            return audit.entries(connection)

    def _one(self, query: str, *values: object) -> bytes | None:
        with self.storage.read_transaction() as connection:
            row = connection.execute(query, values).fetchone()
        return row[0] if row else None


def store_original(connection: sqlite3.Connection, sha: str, data: bytes) -> None:
    """Store the bytes of an original file in the case database under the hash `sha`, unless they are already there.

    They are written with SQLite's incremental blob I/O, because a bound parameter would be copied twice and would block
    other threads meanwhile.
    """
    cursor = connection.execute("INSERT OR IGNORE INTO originals VALUES (?, zeroblob(?))", (sha, len(data)))
    if cursor.rowcount and cursor.lastrowid:
        with connection.blobopen("originals", "data", cursor.lastrowid) as blob:
            blob.write(data)


def _drop(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    for table in ("readings", "layouts"):
        connection.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in keys])


def _load(connection: sqlite3.Connection, audited: AuditedState) -> Contents:
    try:
        rows = connection.execute("SELECT kind, body FROM records")
        records = [legacy.parse_record(kind, body) for kind, body in rows]
        records = legacy.with_signed_names(records, lambda: audit.entries(connection))
        results = [RESULT_TYPES[kind].model_validate_json(body) for _, kind, _, body in connection.execute(_LATEST)]
        rows = connection.execute("SELECT key, body FROM readings ORDER BY number")
        model_outputs = [
            ModelOutput.model_validate_json(body) for key, body in rows if summary_matches_trail(audited, key, body)
        ]
        return (
            Contents(model_outputs={each.key: each for each in model_outputs})
            .with_records(records)
            .with_results(results)
        )
    except (KeyError, CaseError) as error:
        raise CaseError("The case file is damaged: its records are inconsistent.") from error
