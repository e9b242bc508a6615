"""The search index of a large collection: an SQLite file beside it that holds each writer's vector as 8-bit integers.

It holds no names, and nothing that cannot be rebuilt. It only proposes writers. Everything that a result depends on is
read from the collection itself.
"""

import json
import os
import sqlite3
import threading
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from examiner_app.atomic_files import CONFIDENTIAL_MODE
from examiner_app.case.collections.volumes import WriterChecksums
from examiner_app.case.errors import CaseError
from examiner_app.case.records.base import sha256
from examiner_app.evidence.shortlist import ENTRY_FIELDS, approximate_scores
from examiner_app.permissions import may_write

VERSION = 1
BLOCK_ENTRIES = 250
"""The number of entries in one block. Converted to floats, a block still fits in the processor's cache."""
_TABLES = """
    CREATE TABLE volumes (
        name TEXT PRIMARY KEY, stamp TEXT, seal TEXT, holds TEXT, writers INTEGER, fault TEXT, digest TEXT
    );
    CREATE TABLE writers (
        volume TEXT, number INTEGER, id TEXT, name TEXT, voucher TEXT, PRIMARY KEY (volume, number)
    );
    CREATE INDEX writers_by_id ON writers (volume, id);
    CREATE INDEX writers_by_name ON writers (name);
    CREATE TABLE read (model TEXT, volume TEXT, unread INTEGER, blocks INTEGER, PRIMARY KEY (model, volume));
    CREATE TABLE blocks (model TEXT, volume TEXT, checksum INTEGER, figures BLOB, codes BLOB);
    CREATE INDEX blocks_by_volume ON blocks (model, volume);
"""


class IndexOutdated(CaseError):
    """Raised when part or all of a collection's search index could not be trusted and has been discarded.

    The next update of the index rebuilds what was discarded.
    """


@dataclass(frozen=True)
class IndexedVolume:
    """One case file of a collection, as it was when it was last indexed."""

    name: str
    stamp: str
    seal: str
    holds: str
    """A digest of the file's writers and their exemplars."""
    writers: int
    fault: str
    """The reason why the file cannot be searched, or "" if it can."""

    @property
    def digest(self) -> str:
        """A checksum of these fields, which shows damage to their row in the index."""
        return sha256(repr(self))[:16]


@dataclass(frozen=True, eq=False)
class IndexScores:
    """The approximate score of every entry in a collection's search index against each of some query vectors.

    The query vectors describe the questioned handwriting, and the entries describe known writers' handwriting.
    """

    volumes: list[str]
    ends: np.ndarray
    """For each block, the number of the entry after its last. `volumes` has the name of each block's volume."""
    figures: np.ndarray
    scores: np.ndarray
    """The scores, with shape (entries, questioned vectors)."""

    def writer_of(self, entry: int) -> tuple[str, int]:
        """Return who wrote the index entry at this position: the name of their case file, and their number in it."""
        return self.volumes[np.searchsorted(self.ends, entry, "right")], int(self.figures["writer"][entry])


def name_key(name: str) -> str:
    """Return a hash by which a writer's name can be looked up without being stored."""
    return sha256(unicodedata.normalize("NFC", name))[:20]


class CollectionIndex:
    """The index of one collection. It is kept in memory if its file cannot be written. Any thread may use it."""

    def __init__(self, collection: Path) -> None:
        self.path = (
            collection / "collection.index" if collection.is_dir() else collection.with_name(f"{collection.name}.index")
        )
        self._mutex, self._checked = threading.RLock(), set[tuple[int, int]]()
        self._memory: sqlite3.Connection | None = None

    @contextmanager
    def _open(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Run one transaction. The file is held open only for that long, because it may be on a network share."""
        with self._mutex:
            connection = None
            try:
                connection = self._connect(writing)
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                with connection:
                    yield connection
            except (sqlite3.Error, ValueError, TypeError, KeyError, IndexError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR")):
                    raise CaseError(f"The collection's index cannot be used: {error}.") from error
                if connection:
                    connection.close()
                self._discard()
                raise IndexOutdated("The collection's index was damaged. Examine again, to rebuild it.") from error
            finally:
                if connection and connection is not self._memory:
                    connection.close()

    def _connect(self, writing: bool) -> sqlite3.Connection:
        if self._memory is None and not self.path.exists():
            with suppress(OSError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, CONFIDENTIAL_MODE))
        usable = os.access(self.path, os.R_OK) and (
            not writing or (may_write(self.path) and may_write(self.path.parent))
        )
        if self._memory is None and not usable:
            self._memory = _connection(":memory:")
            if os.access(self.path, os.R_OK):
                with closing(_connection(self.path)) as stored:
                    stored.backup(self._memory)
        connection = self._memory or _connection(self.path)
        try:
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) == 0:
                # Large pages, so that a block is read in few pieces.
                connection.executescript(
                    f"PRAGMA page_size = 65536; BEGIN; {_TABLES}; PRAGMA user_version = {VERSION}; COMMIT"
                )
            elif version != VERSION:
                raise ValueError(version)
        except BaseException:
            connection.close()
            raise
        return connection

    def _discard(self) -> None:
        self._memory, self._checked = None, set()
        try:
            self.path.unlink(missing_ok=True)
        except OSError:
            self._memory = _connection(":memory:")

    def entered(self) -> dict[str, IndexedVolume]:
        """Return the collection's case files that have been indexed, by name, except any whose index row is damaged."""
        with self._open() as connection:
            rows = [(IndexedVolume(*row), digest) for *row, digest in connection.execute("SELECT * FROM volumes")]
        return {each.name: each for each, digest in rows if each.digest == digest}

    def unread(self, model: str) -> dict[str, int]:
        """Return, for each case file that is indexed for this model, how many exemplars it has not yet analysed."""
        with self._open() as connection:
            return dict(connection.execute("SELECT volume, unread FROM read WHERE model = ?", (model,)).fetchall())

    def forget(self, volumes: Iterable[str]) -> None:
        """Remove the collection's case files that have these names from the index."""
        with self._open(writing=True) as connection:
            _forget(connection, volumes)

    def enter(
        self,
        volume: IndexedVolume,
        writers: Sequence[tuple[str, str, WriterChecksums]],
        model: str,
        entries: Sequence[tuple[np.ndarray, tuple]],
        unread: int,
    ) -> None:
        """Add one case file (`volume`) of the collection to the search index for one model.

        `writers` has each writer's id, name and checksums. `entries` has each int8 embedding with its `ENTRY_FIELDS`
        row. `unread` counts the exemplars not yet analysed. Other models' entries stay if the file is unchanged.
        """
        with self._open(writing=True) as connection:
            same = connection.execute("SELECT 1 FROM volumes WHERE digest = ?", (volume.digest,)).fetchone()
            if not same:
                _forget(connection, [volume.name])
                connection.execute(
                    "INSERT INTO volumes VALUES (?, ?, ?, ?, ?, ?, ?)", (*vars(volume).values(), volume.digest)
                )
                rows = (
                    (volume.name, n, key, name_key(name), json.dumps(writer_sums))
                    for n, (key, name, writer_sums) in enumerate(writers)
                )
                connection.executemany("INSERT INTO writers VALUES (?, ?, ?, ?, ?)", rows)
            connection.execute("DELETE FROM blocks WHERE model = ? AND volume = ?", (model, volume.name))
            starts = range(0, len(entries), BLOCK_ENTRIES)
            for start in starts:
                codes, figures = zip(*entries[start : start + BLOCK_ENTRIES], strict=True)
                parts = np.array(list(figures), ENTRY_FIELDS).tobytes(), np.array(codes).tobytes()
                connection.execute(
                    "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)", (model, volume.name, _checksum(*parts), *parts)
                )
            connection.execute("REPLACE INTO read VALUES (?, ?, ?, ?)", (model, volume.name, unread, len(starts)))

    def scan(self, model: str, vectors: np.ndarray) -> IndexScores:
        """Return the approximate similarity of every embedding indexed for `model` to each questioned embedding.

        `vectors` has shape (questioned documents, dimensions). The index is read in blocks, and each block's checksum
        is tested the first time that it is read.
        """
        volumes, figures, scores = [], [np.zeros(0, ENTRY_FIELDS)], [np.zeros((0, len(vectors)), np.float32)]
        with self._open() as connection:
            listed = connection.execute("SELECT rowid, volume, checksum, figures FROM blocks WHERE model = ?", (model,))
            for number, volume, checksum, stored in listed.fetchall():
                with connection.blobopen("blocks", "codes", number, readonly=True) as blob:
                    codes = blob.read()
                if (number, checksum) not in self._checked and _checksum(stored, codes) != checksum:
                    raise ValueError(volume)
                self._checked.add((number, checksum))
                volumes.append(volume)
                figures.append(np.frombuffer(stored, ENTRY_FIELDS))
                scores.append(
                    approximate_scores(
                        np.frombuffer(codes, np.int8).reshape(len(figures[-1]), -1), figures[-1], vectors
                    )
                )
            if (
                len(volumes)
                != connection.execute("SELECT total(blocks) FROM read WHERE model = ?", (model,)).fetchone()[0]
            ):
                raise ValueError(model)
        joined = np.frombuffer(b"".join(figures), ENTRY_FIELDS)  # type: ignore[arg-type]
        return IndexScores(volumes, np.cumsum(list(map(len, figures[1:]))), joined, np.concatenate(scores))

    def ids(self, writers: Iterable[tuple[str, int]]) -> list[str]:
        """Return the id of each writer, given the name of their case file and their number in that file."""
        with self._open() as connection:
            return [
                connection.execute("SELECT id FROM writers WHERE volume = ? AND number = ?", each).fetchone()[0]
                for each in writers
            ]

    def checksums(self, writers: Iterable[tuple[str, str]]) -> dict[str, list[WriterChecksums]]:
        """Return the checksums of some writers' stored data, grouped by the name of the case file that holds them.

        Each writer is given as that file's name and the writer's id. Unknown writers are skipped.
        """
        found: dict[str, list[WriterChecksums]] = {}
        with self._open() as connection:
            for volume, key in writers:
                for (text,) in connection.execute(
                    "SELECT voucher FROM writers WHERE volume = ? AND id = ?", (volume, key)
                ):
                    found.setdefault(volume, []).append(json.loads(text))
        return found

    def volumes_with(self, names: Iterable[str]) -> dict[str, str]:
        """Return, by writer name, the name of the case file that holds the writer. Unknown names are left out."""
        with self._open() as connection:
            query = "SELECT volume FROM writers WHERE name = ? ORDER BY volume DESC"
            return {name: volume for name in names for (volume,) in connection.execute(query, (name_key(name),))}


def _connection(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=60)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _checksum(figures: bytes, codes: bytes) -> int:
    return zlib.crc32(codes, zlib.crc32(figures))


def _forget(connection: sqlite3.Connection, volumes: Iterable[str]) -> None:
    for volume in volumes:
        models = connection.execute("SELECT model FROM read WHERE volume = ?", (volume,)).fetchall()
        connection.executemany(
            "DELETE FROM blocks WHERE model = ? AND volume = ?", [(model, volume) for (model,) in models]
        )
        for table, column in (("volumes", "name"), ("writers", "volume"), ("read", "volume")):
            connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (volume,))
