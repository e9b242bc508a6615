"""The audit trail, in which each entry's hash covers that entry and the hash of the entry before it."""

import getpass
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from examiner_app.case.records.base import digest, now


@dataclass(frozen=True)
class AuditEntry:
    """One entry of the audit trail, as it is stored."""

    number: int
    time: str
    """The time in UTC, in ISO 8601 format."""
    actor: str
    action: str
    summary: str
    detail: str
    """A JSON object with every record that was written, and the hash of everything else that was stored."""
    hash: str

    @property
    def examiner(self) -> str:
        """The examiner's name without the system account. It is empty if no name was given."""
        return self.actor.rpartition(" (")[0]

    def hash_after(self, previous: str) -> str:
        """Return the hash that this entry must have if the entry before it has the hash `previous`."""
        return digest([previous, self.number, self.time, self.actor, self.action, self.summary, self.detail])


def system_account() -> str:
    """Return the name of the operating system's account that the program runs under."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown account"


def actor(examiner: str, account: str = "") -> str:
    """Return the `AuditEntry.actor` for an examiner, who may have no name. The account is the system's unless given."""
    account = account or system_account()
    return f"{examiner} ({account})" if examiner else account


def last_entry(connection: sqlite3.Connection) -> tuple[int, str]:
    """Return the number and hash of the latest entry, or 0 and "" if there is none."""
    return connection.execute("SELECT number, hash FROM audit ORDER BY number DESC LIMIT 1").fetchone() or (0, "")


def entries_ever_made(connection: sqlite3.Connection) -> int:
    """Return how many entries were ever made, according to SQLite's own counter."""
    counted = connection.execute(
        "SELECT CAST(seq AS INTEGER) FROM main.sqlite_sequence WHERE name = 'audit'"
    ).fetchone()
    return int(counted[0] or 0) if counted else 0


def append(connection: sqlite3.Connection, who: str, action: str, summary: str, detail: Mapping[str, object]) -> None:
    """Add an entry to the trail, inside the caller's transaction."""
    number, previous = last_entry(connection)
    number = max(number, entries_ever_made(connection))  # A removed entry leaves a permanent gap in the numbers.
    fields = (number + 1, now(), who, action, summary, json.dumps(detail))
    connection.execute(
        "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)", (*fields, AuditEntry(*fields, hash="").hash_after(previous))
    )


def entries(connection: sqlite3.Connection) -> list[AuditEntry]:
    """Return all entries, oldest first."""
    return [AuditEntry(*row) for row in connection.execute("SELECT * FROM audit ORDER BY number")]
