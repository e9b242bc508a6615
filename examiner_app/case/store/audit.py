"""The audit trail, in which each entry's hash covers that entry and the hash of the entry before it.

The hash does not cover the private parts of an entry directly, but a salted commitment to each of them. A copy can
therefore withhold any part, give its commitment instead, and still have the same hashes. Without the salt, a commitment
does not even confirm a correct guess of the withheld text.
"""

import getpass
import json
import secrets
import sqlite3
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from enum import Enum
from functools import cached_property
from typing import Any

from examiner_app.case.records.base import digest, now, sha256

ACCOUNT, SUMMARY = "account", "summary"
"""The names of two parts of every entry. The other parts are the records and the other fields of its detail."""
HIDDEN_ACCOUNT = "account withheld"


class WithheldSummary(Enum):
    """The reason why an audit entry's summary is not disclosed. Each member's value is the sentence shown instead."""

    REMOVED = "This entry is not shown, because it concerns something that was later removed from the case."
    REVISED = "This entry is not shown, because its text was later revised or withdrawn."
    COLLECTION = "This entry is not shown, because it concerns another person's writing in a collection."
    UNREADABLE = "This entry is not shown, because it has been altered and cannot be read."


def record_part(kind: str, key: str) -> str:
    """Return the key that identifies, within an audit entry, the part that writes or deletes one record.

    `kind` and `key` are the record's kind and id. Each part of an entry can be withheld from disclosure separately.
    """
    return f"record {kind} {key}"


def detail_part(field: str) -> str:
    """Return the key under which one field of an audit entry's details is hashed.

    Each field is hashed separately, so that it can be redacted without breaking the audit trail's chain of hashes.
    """
    return f"detail {field}"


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
    seal: str = ""
    """A JSON object with the `seed` of the entry's salts or, in a copy, the `salts` and the `withheld` commitments.

    It is empty in a file of format 1 or 2. Once such a file is migrated, the seals of its entries are marked `legacy`.
    """

    @property
    def examiner(self) -> str:
        """The examiner's name without the system account. It is empty if no name was given."""
        return self.actor.rpartition(" (")[0]

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The parsed `detail`. Raises ValueError or TypeError if it has been damaged."""
        return dict(json.loads(self.detail))

    @cached_property
    def _seal(self) -> dict[str, Any]:
        return dict(json.loads(self.seal or '{"legacy": true}'))

    @property
    def is_legacy(self) -> bool:
        """Whether the entry was written in case file format 1 or 2, which hashed it whole and not part by part."""
        return bool(self._seal.get("legacy"))

    @cached_property
    def withheld(self) -> Mapping[str, str]:
        """The salted hash of each part that was withheld from this copy of the audit entry, by the part's name."""
        return dict(self._seal.get("withheld", {}))

    def parts(self) -> dict[str, str]:
        """Return the separately hashed pieces of this entry by name: its account, its summary and each item of its
        detail.

        A hand-over copy of a case may withhold some pieces, and those are not returned.
        """
        found = {ACCOUNT: self.actor, SUMMARY: self.summary}
        found = {name: text for name, text in found.items() if name not in self.withheld}
        try:
            inside = {detail_part(name): json.dumps(v) for name, v in self.fields.items() if name != "records"}
            for kind, key, body in self.fields.get("records", ()):
                inside[record_part(kind, key)] = inside.get(record_part(kind, key), "") + json.dumps(body)
        except (ValueError, TypeError):
            inside = {"unreadable detail": self.detail}
        return found | inside

    @property
    def withheld_records(self) -> list[tuple[str, str]]:
        """The kind and id of each record that this entry wrote, and that this copy of it lacks."""
        names = (name.split(" ", 2) for name in self.withheld)
        return [(name[1], name[2]) for name in names if name[0] == "record"]

    def _salt(self, part: str) -> str:
        return sha256(self._seal["seed"], part)[:32] if "seed" in self._seal else str(self._seal["salts"][part])

    def _commitments(self) -> dict[str, str]:
        held = {name: sha256(sha256(self._salt(name)), text) for name, text in self.parts().items()}
        if not held.keys().isdisjoint(self.withheld):
            raise ValueError(
                "An entry of the audit trail is inconsistent: a part that is marked as withheld is still present."
            )
        return {**held, **self.withheld}

    def content_digest(self) -> str:
        """Return a digest of the entry's public fields and its parts' salted hashes, the same in every copy."""
        return digest([self.number, self.time, self.examiner, self.action, self._commitments()])

    def hash_after(self, previous: str) -> str:
        """Return the hash that this entry must have if the entry before it has the hash `previous`."""
        if self.is_legacy:
            return digest([previous, self.number, self.time, self.actor, self.action, self.summary, self.detail])
        return digest([previous, self.content_digest()])

    def disclosing(self, wanted: Set[str], why: WithheldSummary = WithheldSummary.REMOVED) -> "AuditEntry":
        """Return a copy of the audit entry that discloses only the parts named in `wanted`, and hashes of the others.

        If the summary is withheld, the reason `why` is shown in its place.
        """
        shown, commitments = wanted & self.parts().keys() - {ACCOUNT}, self._commitments()
        seal = {
            "salts": {name: self._salt(name) for name in sorted(shown)},
            "withheld": {name: each for name, each in commitments.items() if name not in shown},
            **({} if SUMMARY in shown else {"why": self._seal.get("why", why.name)}),
            **({"legacy": True} if self.is_legacy else {}),
        }
        detail = {name: value for name, value in self.fields.items() if detail_part(name) in shown}
        if records := [row for row in self.fields.get("records", ()) if record_part(*row[:2]) in shown]:
            detail["records"] = records
        return replace(self, detail=json.dumps(detail), seal=json.dumps(seal)).with_placeholders()

    def with_placeholders(self) -> "AuditEntry":
        """Return the entry with standard text in place of its withheld system account and any withheld summary.

        No hash protects the text that is stored in those places, so it cannot be trusted.
        """
        with suppress(ValueError, TypeError, KeyError):  # Verification reports a damaged seal.
            if withheld := self.withheld:
                summary = WithheldSummary[self._seal["why"]].value if SUMMARY in withheld else self.summary
                return replace(self, actor=actor(self.examiner, HIDDEN_ACCOUNT), summary=summary)
        return self


def system_account() -> str:
    """Return the name of the operating system's account that the program runs under."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown account"


def actor(examiner: str, account: str = "") -> str:
    """Return who made an audit entry, as "examiner (system account)", or only the account if the name is empty.

    The account defaults to the one that the program runs under.
    """
    account = (account or system_account()).replace("(", "[")  # Otherwise a part of it would be read as the examiner.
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


def _new_seal(**marks: bool) -> str:
    return json.dumps({"seed": secrets.token_hex(16), **marks})


def insert(connection: sqlite3.Connection, copied: Iterable[AuditEntry]) -> None:
    """Write existing audit trail entries into a case database, keeping their numbers, times and hashes.

    The caller must have opened a transaction.
    """
    for entry in copied:
        connection.execute(
            "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)",
            tuple(getattr(entry, each.name) for each in fields(entry)[:-1]),
        )
        connection.execute("REPLACE INTO seals VALUES (?, ?)", (entry.number, entry.seal))


def append(connection: sqlite3.Connection, who: str, action: str, summary: str, detail: Mapping[str, object]) -> None:
    """Add an entry to the trail, inside the caller's transaction."""
    number, previous = last_entry(connection)
    number = max(number, entries_ever_made(connection))  # A removed entry leaves a permanent gap in the numbers.
    entry = AuditEntry(number + 1, now(), who, action, summary, json.dumps(detail), "", _new_seal())
    insert(connection, [replace(entry, hash=entry.hash_after(previous))])


def seal_legacy_entries(connection: sqlite3.Connection) -> str:
    """Store salts for the audit entries of case file format 1 or 2, so that parts of them can be withheld later.

    Return the `legacy_digest` of those entries.
    """
    earlier = [replace(each, seal=_new_seal(legacy=True)) for each in entries(connection)]
    connection.executemany("INSERT INTO seals VALUES (?, ?)", [(each.number, each.seal) for each in earlier])
    return legacy_digest(earlier)


def legacy_digest(earlier: Iterable[AuditEntry]) -> str:
    """Return a digest of audit entries from file format 1 or 2. A file's upgrade records it, to reveal later edits."""
    return digest([[each.hash, each.content_digest()] for each in earlier])


def entries(connection: sqlite3.Connection) -> list[AuditEntry]:
    """Return all entries, oldest first."""
    names = "time", "actor", "action", "summary", "detail", "hash", "coalesce(seal, '')"
    columns = ", ".join(f"CAST({name} AS BLOB)" for name in names)  # so that damaged text can still be read
    rows = connection.execute(f"SELECT number, {columns} FROM audit LEFT JOIN seals USING (number) ORDER BY number")
    found = (AuditEntry(number, *((e or b"").decode(errors="replace") for e in texts)) for number, *texts in rows)
    return [each.with_placeholders() for each in found]
