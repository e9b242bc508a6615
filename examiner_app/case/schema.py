"""The tables of a case file, and how an older file becomes a current one."""

import sqlite3

from examiner_app.case.errors import CaseError

APPLICATION_ID = int.from_bytes(b"Exmr")
SUFFIX = ".examiner"


def _append_only(*tables: str) -> str:
    return "".join(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;\n"
        for table in tables
        for verb in ("update", "delete")
    )


MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE originals (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE thumbnails (original TEXT, page INTEGER, jpeg BLOB NOT NULL, PRIMARY KEY (original, page));
    CREATE TABLE records (kind TEXT, id TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, id));
    CREATE TABLE readings (
        number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE NOT NULL, document TEXT NOT NULL,
        body TEXT NOT NULL, profile BLOB, description BLOB
    );
    CREATE TABLE cited (key TEXT PRIMARY KEY);
    CREATE TABLE inputs (digest TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE results (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX results_by_subject ON results (kind, subject);
    CREATE TABLE audit (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
        summary TEXT NOT NULL, detail TEXT NOT NULL, hash TEXT NOT NULL
    );
    """
    + _append_only("originals", "inputs", "results", "audit"),
)
"""Script n turns format n into format n + 1. One that has been released is never edited."""


def current_version() -> int:
    return len(MIGRATIONS)


def version_of(connection: sqlite3.Connection) -> int:
    """The file's format version. Refuses what is no case, and what a later program wrote."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CaseError("This is not an Examiner case file.")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > current_version():
        raise CaseError(
            f"This case was saved by a newer Examiner (format {version}; this one reads up to {current_version()}). "
            "Update the program to open it. The file was not changed."
        )
    return version


def begin_migration(connection: sqlite3.Connection, version: int) -> None:
    """Bring the tables up to date inside a transaction, which the caller ends."""
    scripts = "\n".join(MIGRATIONS[version:])
    connection.executescript(
        f"BEGIN IMMEDIATE; {scripts}; "
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {current_version()};"
    )
