"""The tables of a case file, and the migrations that bring an older file to the current format."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cache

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
    "CREATE TABLE layouts (key TEXT PRIMARY KEY, data BLOB NOT NULL);",
    "CREATE TABLE seals (number INTEGER PRIMARY KEY, seal TEXT NOT NULL);",
)
"""Script n turns format n into format n + 1. A script that has been released is never edited.

After the first, a script only adds tables. No row is rewritten, so the earlier audit trail still verifies, and an older
file can be read without migrating it. `legacy` upgrades older rows as they are read.
"""
Objects = dict[tuple[str, str], str]
"""The SQL of each table, index and trigger, by its type and name."""


def thumbnail_key(original: str, page: int) -> str:
    """Return the key under which the audit trail holds the hash of a page's thumbnail."""
    return f"{original} {page}"


def current_version() -> int:
    """Return the number of the format that this program writes."""
    return len(MIGRATIONS)


def version_of(connection: sqlite3.Connection) -> int:
    """Return the file's format. Raises CaseError if it is not a case, or was written by a newer program."""
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise CaseError("This is not an Examiner case file.")
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version < 1:
        raise CaseError("The case file is damaged: its format version number is missing.")
    if version > current_version():
        raise CaseError(
            f"This case was saved by a newer Examiner (format {version}; this one reads up to {current_version()}). "
            "Update the program to open it. The file was not changed."
        )
    return version


def begin_migration(connection: sqlite3.Connection, version: int, repairs: Sequence[str] = ()) -> None:
    """Upgrade an older case file's tables to the current format, in a transaction that the caller must commit.

    `version` is the file's present format. `repairs` are SQL statements that are run before the tables are changed.
    """
    scripts = ";\n".join([*repairs, *MIGRATIONS[version:]])
    connection.executescript(
        f"BEGIN IMMEDIATE; {scripts}; "
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {current_version()};"
    )


def add_empty_tables(connection: sqlite3.Connection, version: int) -> None:
    """Create the newer tables as temporary ones, so that an older file can be read without changing it."""
    connection.executescript(";".join(MIGRATIONS[version:]).replace("CREATE TABLE", "CREATE TEMP TABLE"))


def repairs(connection: sqlite3.Connection, version: int) -> list[str]:
    """Return the SQL that would restore the file's indexes and triggers. Raises CaseError if a table is wrong."""
    expected, found = _expected(MIGRATIONS[:version]), _objects(connection)
    if any(found.get(key) != sql for key, sql in expected.items() if key[0] == "table"):
        raise CaseError("The case file is damaged or has been altered: its database tables are not those of a case.")
    foreign = [key for key, sql in found.items() if key[0] in ("index", "trigger") and expected.get(key) != sql]
    drops = [f'DROP {kind} "{name.replace(chr(34), 2 * chr(34))}"' for kind, name in foreign]
    return drops + [sql for key, sql in expected.items() if found.get(key) != sql]


def _objects(connection: sqlite3.Connection) -> Objects:
    rows = connection.execute("SELECT type, name, sql FROM main.sqlite_schema WHERE sql NOT NULL")
    return {(str(kind).lower(), str(name)): sql for kind, name, sql in rows}


@cache
def _expected(scripts: tuple[str, ...]) -> Objects:
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript(";".join(scripts))
        return _objects(blank)
