"""Reads what older releases stored, and brings it into today's form.

Stored rows are covered by the audit trail's hashes, so a migration cannot rewrite them. They are upgraded here each
time that they are read.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, islice

import cv2
import numpy as np

from examiner_app.arrays import unpack_arrays, unpack_images
from examiner_app.case.records import Opinion, Writer
from examiner_app.case.records.base import RECORD_TYPES, Record, digest, sha256
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.records.reviews import IssuedReport, Review
from examiner_app.case.store.alterations import Alteration, AlteredPart
from examiner_app.case.store.audit import AuditEntry, seal_legacy_entries
from examiner_app.case.store.schema import thumbnail_key
from examiner_app.engine.crops import WordCrop
from examiner_app.engine.description import Description, Profile
from examiner_app.layout.elements import Line, Region, Word
from examiner_app.layout.geometry import box_corners
from examiner_app.layout.ids import layout_element_id
from examiner_app.layout.pen import STANDARD_SIZE, STANDARD_STROKE_WIDTH
from examiner_app.layout.serialization import page_layout_from_fields

OutputHashes = list[str] | str
"""The hashes of a model output's summary, profile and description. Format 1 has one hash of all three together."""

_FORMAT_2_DIGEST_LENGTH = 16
_FIRST_SEALED_FORMAT = 3
_FORMAT_2_ALTERATIONS = {
    AlteredPart.RECORD: r"Record (?P<subject>\S+) among the (?P<table>\w+) differs",
    AlteredPart.RESULT: r"Result (?P<subject>\d+) differs",
    AlteredPart.OUTPUT: r"The stored reading of document (?P<subject>\S+) differs",
    AlteredPart.MISSING_OUTPUT: r"A stored reading of document (?P<subject>\S+) is missing",
}


def parse_record(kind: str, body: str) -> Record:
    """Return the record that a stored JSON body holds. In format 1, an opinion's id was its subject."""
    if kind == Opinion.kind:
        with suppress(ValueError, TypeError, KeyError):  # Validation then reports the damage.
            fields = json.loads(body)
            body = json.dumps({"subject": fields["id"], **fields})
    return RECORD_TYPES[kind].model_validate_json(body)


def parse_alteration(stored: str | Mapping[str, str]) -> Alteration:
    """Return an alteration that the audit trail holds. Format 2 stored only its sentence."""
    if not isinstance(stored, str):
        return Alteration(stored["subject"], AlteredPart[stored["part"]], stored["table"])
    for part, pattern in _FORMAT_2_ALTERATIONS.items():
        if found := re.match(pattern, stored):
            return Alteration(part=part, **found.groupdict())
    return Alteration(stored)


def is_fully_audited(file_format: int) -> bool:
    """Return whether a case file of this format version records its thumbnails and stored analyses in the audit
    trail."""
    return file_format > 1


def migration_detail(connection: sqlite3.Connection, file_format: int) -> dict[str, object]:
    """Return the details for the audit entry that records the upgrade of a case from an older file format.

    For formats 1 and 2, this also stores salts for the existing audit entries (`seal_legacy_entries`) and includes
    those entries' digest. For format 1, it adds two things that the format did not audit: the thumbnails' hashes, and
    the keys of the model outputs that results refer to.
    """
    earlier = {"earlier": seal_legacy_entries(connection)} if file_format < _FIRST_SEALED_FORMAT else {}
    if is_fully_audited(file_format):
        return {**earlier}
    rows = connection.execute("SELECT original, page, CAST(jpeg AS BLOB) FROM thumbnails")
    thumbnails = {thumbnail_key(original, page): sha256(jpeg) for original, page, jpeg in rows}
    cited = [str(key) for (key,) in connection.execute("SELECT key FROM cited")]
    return {**earlier, "thumbnails": thumbnails, "cited": cited}


def format_2_state(evidence: str, writer_names: Mapping[str, str]) -> str:
    """Return a digest of a case's evidence and writers' names, for checking approvals signed in file format 2.

    The result is the start of the `evidence` digest followed by the start of a digest of `writer_names`, which maps
    writer ids to names.
    """
    return evidence[:_FORMAT_2_DIGEST_LENGTH] + digest(writer_names)[:_FORMAT_2_DIGEST_LENGTH]


def with_signed_names(records: Sequence[Record], trail: Callable[[], Iterable[AuditEntry]]) -> list[Record]:
    """Return the records with the digests in their format-2 approvals and reports extended to cover writers' names.

    In case file format 2, a signed review or an issued report held a digest of the evidence only, so it would still
    appear valid after two writers' names were swapped. The names added are those that the audit trail shows at the time
    of signing or issue.
    """
    signed = (each.signed for record in records if isinstance(record, Review) for each in record.signings)
    states = (*signed, *(each.state for each in records if isinstance(each, IssuedReport)))
    if all(len(each) != _FORMAT_2_DIGEST_LENGTH for each in states):
        return list(records)
    names: dict[str, str] = {}
    extended: dict[tuple[str, int], dict[str, str]] = {}
    for entry in trail():
        with suppress(ValueError, TypeError, KeyError):  # Verification reports the damage.
            for kind, key, body in entry.fields.get("records", ()):
                if kind == Writer.kind:
                    names = {k: name for k, name in names.items() if k != key}
                    names |= {key: json.loads(body)["name"]} if body else {}
                elif body and kind in (Review.kind, IssuedReport.kind):
                    for place in range(len(json.loads(body).get("signings", [None]))):
                        extended.setdefault((key, place), names)

    def extend(state: str, key: str, place: int) -> str:
        is_old = len(state) == _FORMAT_2_DIGEST_LENGTH
        return format_2_state(state, extended.get((key, place), {})) if is_old else state

    def upgraded(record: Record) -> Record:
        if isinstance(record, Review):
            signings = [e.changed(signed=extend(e.signed, record.id, n)) for n, e in enumerate(record.signings)]
            return record.changed(signings=signings)
        return record.changed(state=extend(record.state, record.id, 0)) if isinstance(record, IssuedReport) else record

    return list(map(upgraded, records))


def lists_report(trail: Iterable[AuditEntry], sha: str) -> bool:
    """Return whether an audit entry in the old file format 1 records the writing of a report with this SHA-256."""
    return any(
        each.action.startswith("Write ") and each.detail == "{}" and each.summary.endswith(sha) for each in trail
    )


def is_single_hash(hashes: OutputHashes | None) -> bool:
    """Return whether a model output has one hash for all its parts, as in the old file format 1, and not one each."""
    return isinstance(hashes, str)


def holds_its_layout(output: ModelOutput) -> bool:
    """Return whether a stored analysis is in the old file format 1, which kept the page layout inside it."""
    return not output.method


def description_from_format_1(data: bytes) -> Description:
    """Decode a model output of format 1, which held the layout, word crops, attention and profile together."""
    arrays = unpack_arrays(data)
    stored, images = json.loads(arrays["pages"].tobytes()), unpack_images(arrays)
    each = max(1, len(images) // max(1, sum(len(page["words"]) for page in stored)))
    inks, pages, crops = iter(images[::each]), [], []
    for page in stored:
        index, words = page["size"][0], page["words"]
        crops.append(
            tuple(
                WordCrop(layout_element_id("word", index, box), tuple(box), line, ink, np.array(quad), tuple(origin))
                for (box, line, quad, origin), ink in zip(words, islice(inks, len(words)), strict=True)
            )
        )
        pages.append(page_layout_from_fields(page, [_region(index, crops[-1])] if words else []))
    attention = tuple(tuple(images[start + 1 : start + each]) for start in range(0, len(images), each))
    profile = Profile.from_bytes(arrays["profile"].tobytes()) if arrays["profile"].size else None
    return Description(tuple(pages), tuple(crops), profile, attention)


def _region(page: int, crops: tuple[WordCrop, ...]) -> Region:
    """Rebuild a page's region. Format 1 kept only the word crops, so they stand in for the words' masks."""
    lines = []
    for _, own in groupby(crops, lambda crop: crop.line):
        words = tuple(Word(crop.word, crop.box, (crop.ink > 127).view(np.uint8), crop.origin) for crop in own)
        lines.append(Line(layout_element_id("line", page, words[0].box), words))
    first = crops[0]
    frame = box_corners((*first.origin, first.ink.shape[1], first.ink.shape[0]))
    to_page = cv2.getPerspectiveTransform(frame.astype(np.float32), first.quad.astype(np.float32))
    return Region(
        layout_element_id("region", page, first.box), to_page, STANDARD_SIZE, STANDARD_STROKE_WIDTH, False, tuple(lines)
    )
