"""The SQLite file of a case: opening, locking, transactions and copies."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import ValidationError

from examiner_app.atomic_files import CONFIDENTIAL_MODE, atomic_replace
from examiner_app.case.errors import CaseError
from examiner_app.case.store import audit, legacy, schema
from examiner_app.case.store.alterations import Alteration
from examiner_app.permissions import may_write

OPEN_ELSEWHERE = "The case is open in another window or on another computer."
WRITE_PROTECTED = "The file or its folder is write-protected."
ASKED = "The case was opened for reading only."
SCHEMA_ALTERED = Alteration("Another program has interfered with the safeguards that protect this case file.")

_CAUSES = {
    "SQLITE_FULL": "The disk is full. This step was not saved; everything before it is safe.",
    "SQLITE_IOERR": "The case file could not be read or written: the disk may be full or disconnected. "
    "This step was not saved; everything before it is safe.",
    "SQLITE_NOTADB": "This is not an Examiner case file.",
    "SQLITE_CORRUPT": "The case file is damaged.",
    "SQLITE_CANTOPEN": "The case file cannot be opened: check that its folder is there and may be written to.",
    "SQLITE_BUSY": "The case file is busy in another program. Try again in a moment.",
    "SQLITE_READONLY": "The case file is write-protected, or was moved while it was open.",
    "SQLITE_TOOBIG": "A case cannot hold a single file of more than 1 GB.",
}


@contextmanager
def as_case_errors() -> Iterator[None]:
    """Turn the errors of SQLite, validation and the system into a CaseError that an examiner can understand."""
    try:
        yield
    except sqlite3.Error as error:
        name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        raise CaseError(_CAUSES.get(name, f"The case file cannot be used: {error}.")) from error
    except ValidationError as error:
        raise CaseError("The case file is damaged: one of its records cannot be understood.") from error
    except (UnicodeDecodeError, MemoryError) as error:  # a damaged length can ask for gigabytes
        raise CaseError("The case file is damaged, or there is not enough free memory to read it.") from error
    except OSError as error:
        raise CaseError(f"The case file cannot be used: {error.strerror or error}.") from error


def _connect(path: Path | None, mode: str = "rw") -> sqlite3.Connection:
    # With its separators escaped too, any path reaches the system unchanged: a share's, and Windows' long form.
    address = f"file:{quote(os.fsencode(path), safe='')}?mode={mode}" if path else ":memory:"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=20)
    try:
        # The rollback journal works on network shares, where WAL does not. Temporary tables stay off the disk.
        connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _lock(path: Path) -> BaseFileLock:
    """Lock a case. The system releases the lock when its process ends, so a crash never leaves a case locked."""
    # Any colleague must be able to take over the empty file that a crash leaves.
    lock = FileLock(f"{path}.lock", mode=0o666, thread_local=False)
    lock.acquire(timeout=0)
    return lock


def _unlock(lock: BaseFileLock | None) -> None:
    if lock is not None:
        with suppress(OSError):  # Windows removes it on release instead
            Path(lock.lock_file).unlink()
        lock.release()


def _copy(connection: sqlite3.Connection, target: Path) -> None:
    """Write a copy beside the target and then rename it, so that the target is never an incomplete case.

    The caller must hold the lock of the target, or of the case that the target backs up.
    """
    with atomic_replace(target, CONFIDENTIAL_MODE, exclusive=True) as partial:
        Path(f"{partial}-journal").unlink(missing_ok=True)
        with closing(_connect(partial, "rwc")) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        Path(f"{target}-journal").unlink(missing_ok=True)  # it would be played back into the new file


def _bring_up_to_date(connection: sqlite3.Connection, version: int, repairs: list[str], remark: str = "") -> None:
    """Repair the schema and migrate an older format in one transaction, and record each of them in the audit trail."""
    if not repairs and version == schema.current_version():
        return
    schema.begin_migration(connection, version, repairs)
    if version < schema.current_version():
        summary = f"From format {version} to {schema.current_version()}{remark}"
        audit.append(connection, audit.actor(""), "Migrate case", summary, legacy.migration_detail(connection, version))
    if repairs:
        detail = {"alterations": [SCHEMA_ALTERED.stored]}
        audit.append(connection, audit.actor(""), "Find alteration", SCHEMA_ALTERED, detail)
    connection.execute("COMMIT")


class Storage:
    """The SQLite connection to one case file, and the file lock that stops other processes from editing the case.

    Threads hold `mutex` while they use the connection.
    """

    def __init__(
        self, path: Path, *, create: bool = False, read_only: bool = False, trail: Sequence[audit.AuditEntry] = ()
    ) -> None:
        """Open or create the file. A new file starts with the entries in `trail`, if any are given."""
        self.path = path.resolve()
        self.read_only = ASKED if read_only else ""
        self.format = schema.current_version()
        self.problems: list[Alteration] = []
        """The alterations that were found in the schema."""
        self.mutex = threading.RLock()
        self.is_writing = False
        self._lock: BaseFileLock | None = None
        self._connection: sqlite3.Connection | None = None
        try:
            with as_case_errors():
                self._create(trail) if create else self._open()
                self._seen = self._outside_writes()
        except BaseException:
            self.close()
            raise

    def _create(self, trail: Sequence[audit.AuditEntry]) -> None:
        if self.path.exists():
            raise CaseError("A file with that name exists already.")
        self._lock = self._claim(self.path)
        with closing(_connect(None)) as blank:
            schema.begin_migration(blank, 0)
            audit.insert(blank, trail)
            if not trail:
                audit.append(blank, audit.actor(""), "Create case", f"Format {schema.current_version()}", {})
            blank.execute("COMMIT")
            _copy(blank, self.path)
        self._connection = _connect(self.path)

    def _open(self) -> None:
        if not self.path.is_file():
            raise CaseError("There is no such case file.")
        # Even a reader asks for write access, where it can be had, to roll back what a crash left half done.
        self._connection = _connect(self.path)
        self.format = schema.version_of(self._connection)
        repairs = schema.repairs(self._connection, self.format)
        self.problems = [SCHEMA_ALTERED] if repairs else []
        if not self.read_only:
            try:
                if not may_write(self.path):
                    raise PermissionError
                self._lock = _lock(self.path)
            except Timeout:
                self.read_only = OPEN_ELSEWHERE
            except OSError:
                self.read_only = WRITE_PROTECTED
        if self.read_only:
            schema.add_empty_tables(self._connection, self.format)
            self._connection.execute("PRAGMA query_only = ON")
            return
        self._connection.execute("PRAGMA journal_mode = DELETE")  # another tool may have left it in WAL mode
        remark = self._back_up(self._connection) if self.format < schema.current_version() else ""
        _bring_up_to_date(self._connection, self.format, repairs, remark)
        self.format = schema.current_version()

    def _back_up(self, connection: sqlite3.Connection) -> str:
        """Copy a file of an older format before it is migrated, and return the remark for the audit trail."""
        backup, attempt = Path(f"{self.path}.format-{self.format}.bak"), 1
        while backup.exists():
            attempt += 1
            backup = Path(f"{self.path}.format-{self.format}.{attempt}.bak")
        _copy(connection, backup)
        return f"; the old file is kept as {backup.name}"

    @staticmethod
    def _claim(path: Path) -> BaseFileLock:
        if not path.parent.is_dir():
            raise CaseError("The folder for the case file does not exist.")
        try:
            return _lock(path)
        except Timeout:
            raise CaseError("A case of that name is open elsewhere.") from None

    def read_transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Run a read transaction, during which no other process can alter the file."""
        return self._transaction("BEGIN")

    @contextmanager
    def write_transaction(self) -> Iterator[sqlite3.Connection]:
        """Run a write transaction. When it ends, either all of it is on the disk or none of it is."""
        if self.read_only:
            raise CaseError(f"This case is read-only. {self.read_only}")
        with self.mutex:
            self.is_writing = True
            try:
                with self._transaction("BEGIN IMMEDIATE") as connection:
                    if self._outside_writes() != self._seen:  # a share that ignores the lock
                        raise CaseError(
                            "Another program has changed this case. Close it and open it again to continue."
                        )
                    yield connection
            finally:
                self.is_writing = False

    def _outside_writes(self) -> int:
        return int(self._live().execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.mutex, as_case_errors():
            connection = self._live()
            connection.execute(begin)
            with connection:
                yield connection

    def _live(self) -> sqlite3.Connection:
        if self._connection is None:
            raise CaseError("The case has been closed.")
        return self._connection

    def continue_in_copy(self, target: Path) -> None:
        """Copy the file to `target`, replacing any file there, and continue working in the copy."""
        target = target.resolve()
        if target == self.path:
            if self.read_only:
                raise CaseError("Choose another name: this file is read-only.")
            return
        with self.mutex, as_case_errors():
            lock: BaseFileLock | None = self._claim(target)
            try:
                _copy(self._live(), target)
                connection = _connect(target)
                _bring_up_to_date(connection, self.format, schema.repairs(connection, self.format))
                self.close()
                self.path, self.read_only, self.format = target, "", schema.current_version()
                self._connection, self._lock, lock = connection, lock, None
                self._seen = self._outside_writes()
            finally:
                _unlock(lock)

    def close(self) -> None:
        """Close the connection and release the lock. It may be called more than once."""
        with self.mutex:
            if self._connection is not None:
                self._connection.close()
            _unlock(self._lock)
            self._connection = self._lock = None
