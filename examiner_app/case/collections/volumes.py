"""The case files (volumes) of a large collection, and the reading of a few writers without reading them all."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from examiner_app.case.file import OpenedState
from examiner_app.case.records import Writer
from examiner_app.case.records.base import RECORD_TYPES, Record, sha256
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.store import audit
from examiner_app.case.store.audited_state import AuditedState, summary_matches_trail
from examiner_app.case.store.schema import SUFFIX, thumbnail_key
from examiner_app.case.store.storage import Storage, as_case_errors
from examiner_app.grouping import group_by

MAX_UNINDEXED_WRITERS = 1000
"""A collection file with more writers than this is searched through an index, as a folder of files always is."""
WriterChecksums = dict[str, Any]
"""The hashes of one writer's records, outputs and thumbnails, taken from the audit trail at its last full check."""


@dataclass(frozen=True)
class Volume:
    """One case file of a collection."""

    name: str
    """The file's name without its suffix, or "" if the collection is this one file."""
    path: Path
    stamp: str
    """The file's size and modification time, which change with every write."""


def is_large(path: Path) -> bool:
    """Return whether a collection is searched through an index, and not loaded whole."""
    if path.is_dir():
        return True
    with closing(Storage(path, read_only=True)) as storage, storage.read_transaction() as connection:
        beyond = "SELECT 1 FROM records WHERE kind = ? LIMIT 1 OFFSET ?"
        return connection.execute(beyond, (Writer.kind, MAX_UNINDEXED_WRITERS)).fetchone() is not None


def list_volumes(path: Path) -> dict[str, Volume]:
    """Return the case files that make up a collection of known writers, by name and in alphabetical order."""
    with as_case_errors():
        if not path.is_dir():
            return {"": Volume("", path, _stamp(path.stat()))}
        # Each file is asked for its size and time, because those in a folder's listing can be stale on NTFS.
        files = sorted(
            (e for e in path.iterdir() if e.name.lower().endswith(SUFFIX) and e.name[0] != "." and e.is_file()),
            key=lambda e: e.name,
        )
        names = (quote(os.fsencode(each.name[: -len(SUFFIX)]), safe="") for each in files)
        return {name: Volume(name, each, _stamp(each.stat())) for name, each in zip(names, files, strict=True)}


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def writer_checksums(state: OpenedState) -> Iterator[tuple[Writer, WriterChecksums]]:
    """Yield each candidate writer of a verified case file, with the hashes of that writer's stored data."""
    contents, audited = state.contents, state.audited
    model_outputs = group_by(contents.model_outputs.values(), lambda each: each.document)
    for writer in contents.candidate_writers.values():
        documents = contents.exemplars[writer.id]
        exhibits = [contents.exhibits[key] for key in dict.fromkeys(each.exhibit for each in documents)]
        own = [model_output for each in documents for model_output in model_outputs.get(each.id, ())]
        pages = [thumbnail_key(each.sha256, page) for each in exhibits for page in range(len(each.sheets))]
        keys = [(each.kind, each.id) for each in (writer, *exhibits, *documents)]
        yield (
            writer,
            {
                "records": keys,
                "digest": sha256(*(audited.records[key] for key in keys)),
                "readings": _among(audited.model_outputs, (each.key for each in own)),
                "layouts": _among(audited.layouts, (each.layout_key for each in own)),
                "thumbnails": _among(audited.thumbnails, pages),
            },
        )


def _among(hashes: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: hashes[key] for key in keys if key in hashes}


def read_writers(storage: Storage, seal: str, checksums: Iterable[WriterChecksums]) -> OpenedState | None:
    """Load from a case file only the writers that `checksums` describes, without verifying the whole file.

    `seal` is the hash of the audit trail's last entry at the time when the file was indexed. Return None if that hash
    has changed, or if the writers' data does not match the checksums.
    """
    audited, records, model_outputs = AuditedState(), list[Record](), dict[str, ModelOutput]()
    with storage.read_transaction() as connection:
        if audit.last_entry(connection)[1] != seal:
            return None
        for writer_sums in checksums:
            bodies = [_one(connection, "records WHERE kind = ? AND id = ?", *key) for key in writer_sums["records"]]
            audited.play({name: writer_sums[name] for name in ("readings", "layouts", "thumbnails")})
            summaries = {key: _one(connection, "readings WHERE key = ?", key) for key in writer_sums["readings"]}
            if sha256(*bodies) != writer_sums["digest"] or not all(
                summary_matches_trail(audited, *each) for each in summaries.items()
            ):
                return None
            records += (
                RECORD_TYPES[kind].model_validate_json(body)
                for (kind, _), body in zip(writer_sums["records"], bodies, strict=True)
            )
            model_outputs |= {key: ModelOutput.model_validate_json(body) for key, body in summaries.items()}
    return OpenedState(Contents(model_outputs=model_outputs).with_records(records), audited, [], seal)


def _one(connection: sqlite3.Connection, rows: str, *values: str) -> str:
    row = connection.execute(f"SELECT body FROM {rows}", values).fetchone()
    return str(row[0]) if row else ""
