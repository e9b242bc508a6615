"""The audit trail as it may leave the laboratory: every entry, with only those parts that tell of nothing redacted."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from examiner_app.case.edits.removal import NO_REASON, count_material
from examiner_app.case.records import Collection, Document, Omission, Opinion
from examiner_app.case.records.base import Record
from examiner_app.case.records.contents import UNDO, Contents, is_collection_id
from examiner_app.case.records.letters import Correction
from examiner_app.case.records.removals import Manner, Removal
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review.disclosure import collection_of, disclosed_contents, owner_ids
from examiner_app.case.store import audit
from examiner_app.case.store.alterations import Alteration
from examiner_app.case.store.audit import AuditEntry, WithheldSummary
from examiner_app.case.store.legacy import parse_record

RecordKey = tuple[str, str]
WITHHELD_ALTERATION = Alteration(
    "An item in the case did not match the audit trail. It is not named here, because it was later redacted."
)
_ONLY_HASHES = frozenset({"results", "inputs", "reports", "earlier", "keeps", "substitutes"})
"""The fields of an entry's detail that are always disclosed, because they hold only digests of unguessable data."""
_BY_FILE, _BY_DOCUMENT = {"originals", "thumbnails"}, {"readings", "layouts", "dropped", "cited"}
"""The fields whose keys start with the SHA-256 of a file, and those whose keys start with the id of a document."""


@dataclass(frozen=True)
class EntrySubjects:
    """The records, files and documents that one entry of the audit trail refers to."""

    entry: AuditEntry
    is_readable: bool = True
    """It is False if the entry has been altered so that it cannot be parsed. Verification reports that."""
    steps: list[tuple[RecordKey, Record | None]] = field(default_factory=list)
    """The kind and id of each record that the entry wrote or deleted, with what it wrote."""

    @property
    def written(self) -> list[Record]:
        """The records that the audit entry added or changed."""
        return [record for _, record in self.steps if record]

    def keys_in(self, name: str) -> set[str]:
        """Return the file hashes or document ids that the audit entry lists in the field `name` of its detail."""
        return {str(key).partition(" ")[0] for key in self.entry.fields.get(name, ())} if self.is_readable else set()


def subjects_of(entry: AuditEntry) -> EntrySubjects:
    """Parse an entry of the audit trail, and return the records that it added or changed."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        rows = entry.fields.get("records", ())
        about = EntrySubjects(
            entry, True, [((kind, key), body and parse_record(kind, body)) for kind, key, body in rows]
        )
        for name in _BY_FILE | _BY_DOCUMENT:
            about.keys_in(name)
        entry.content_digest()
        return about
    return EntrySubjects(entry, is_readable=False)


def joined_ids(records: Iterable[Record]) -> set[str]:
    """Return the ids that exhibits and documents had before they were joined into the exhibits among `records`.

    A joined file whose hash is withheld from disclosure is skipped.
    """
    return {key for each in records for file in getattr(each, "joined", ()) if file.sha256 for key in file.was}


def _identifying_texts(records: Iterable[Record]) -> set[str]:
    return {text for each in records for text in each.identifying_texts() if text}


def _typed_texts(record: Record | None) -> set[str]:
    return {record.text} - {""} if isinstance(record, Correction) else record.free_texts() if record else set()


class TrailDiscloser:
    """Decides which parts of each audit entry may be disclosed outside the laboratory.

    `contents` must hold only the case's own records, without the writers and documents of external collections.
    """

    def __init__(self, trail: Sequence[AuditEntry], contents: Contents) -> None:
        self.subjects = [subjects_of(each) for each in trail]
        self._contents = contents
        self._disclosed = disclosed = disclosed_contents(contents)
        shown = [*disclosed.records(), *disclosed.set_aside]
        history = [record for each in self.subjects for record in each.written]
        present, former = {(each.kind, each.id): each for each in shown}, joined_ids(shown)
        gone = [each for each in history if (each.kind, each.id) not in present and each.id not in former]
        # An omission is deleted when its file is added, which is no removal.
        self._gone_ids = {each.id for each in gone if each.identifying_texts() and not isinstance(each, Omission)}
        earlier_names = _identifying_texts(e for e in history if (e.kind, e.id) in present or e.id in former)
        secret = (_identifying_texts(gone) - earlier_names) | _identifying_texts(
            [*contents.records(), *contents.set_aside]
        )
        secret -= _identifying_texts(shown)
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, secret))})(?!\w)" if secret else "(?!)"
        self._names_a_secret = re.compile(pattern).search
        self._cleared: dict[RecordKey, set[str]] = {}
        for record in history:
            key = record.kind, record.id
            self._cleared.setdefault(key, set()).update(_typed_texts(record) - _typed_texts(present.get(key)))
        self._paths = {each.path for each in history if isinstance(each, Collection) and each.path != each.file_name}
        self._cited, self._texts = owner_ids(shown), {"", *former}.union(*(each.texts() for each in shown))
        self._present, self._former = present, former

    def entries(self) -> list[AuditEntry]:
        """Return every entry with its number, time, examiner, action and hash, and the parts that may be shown."""
        return [self._entry(each) for each in self.subjects]

    def _entry(self, about: EntrySubjects) -> AuditEntry:
        entry = about.entry
        if not about.is_readable:
            who = audit.actor(entry.examiner, audit.HIDDEN_ACCOUNT)
            return replace(entry, actor=who, summary=WithheldSummary.UNREADABLE.value, detail="{}", seal="{}")
        hidden = {
            key
            for key, record in about.steps
            if record and not (key in self._present and record.texts() <= self._texts)
        }
        parts = {audit.record_part(*key) for key, _ in about.steps if key not in hidden}
        parts.update(audit.detail_part(name) for name in entry.fields if self._shows_field(about, name))
        why = self._why_no_summary(about)
        return entry.disclosing(parts, why) if why else entry.disclosing(parts | {audit.SUMMARY})

    def _shows_field(self, about: EntrySubjects, name: str) -> bool:
        if name in _BY_FILE | _BY_DOCUMENT:
            return all(key in self._texts and not is_collection_id(key) for key in about.keys_in(name))
        return name in _ONLY_HASHES

    def _why_no_summary(self, about: EntrySubjects) -> WithheldSummary | None:
        summary, analysed = about.entry.summary, about.keys_in("readings")
        ids = {key for (_, key), _ in about.steps} | analysed | owner_ids(about.written)
        if not self._gone_ids.isdisjoint(map(collection_of, ids)) or self._names_a_secret(summary):
            return WithheldSummary.REMOVED
        if summary in self._paths or any(is_collection_id(key) for key in analysed - self._cited):
            return WithheldSummary.COLLECTION
        if any(text in summary for key, _ in about.steps for text in self._cleared.get(key, ())):
            return WithheldSummary.REVISED
        return None

    def alterations(self, found: Iterable[Alteration]) -> tuple[Alteration, ...]:
        """Return these reports of tampering, with a general sentence in place of any that names something redacted."""
        return tuple(dict.fromkeys(WITHHELD_ALTERATION if self._names_a_secret(each) else each for each in found))

    def removals(self) -> list[Removal]:
        """Return all removals in order of time. One for which no reason was recorded counts as a redaction."""
        copied = [each for copy in self._contents.handovers.values() for each in copy.unexplained]
        found = [*self._disclosed.removals.values(), *copied, *(each for _, each in self._unexplained())]
        return sorted(found, key=lambda each: each.time)

    def _unexplained(self) -> Iterator[tuple[int, Removal]]:
        """Yield each entry's number at which examined writing or a conclusion left the case with no recorded reason."""
        state: dict[RecordKey, Record | None] = {}
        examined = set[str]()
        for about in () if self._contents.handovers else self.subjects:
            entry, written = about.entry, about.written
            examined |= about.keys_in("readings")
            if about.keys_in("results"):
                examined.update(e.id for e in state.values() if isinstance(e, Document) and e.is_signature)
            lost = [(before, after) for key, after in about.steps if (before := state.get(key))]
            state.update(about.steps)
            # An entry that also writes a document has joined or divided documents, and loses no writing.
            if any(isinstance(each, Removal | Document) for each in written):
                continue
            counted = [before for before, after in lost if self._is_lost(before, after, examined, entry)]
            if counted:
                fields: dict[str, Any] = {
                    "what": count_material(counted),
                    "examiner": entry.examiner,
                    "time": entry.time,
                }
                yield (
                    entry.number,
                    Removal(id=f"entry {entry.number}", manner=Manner.REDACTED, reason=NO_REASON, **fields),
                )

    def _is_lost(self, before: Record, after: Record | None, examined: Set[str], entry: AuditEntry) -> bool:
        if isinstance(before, Opinion):
            now = self._present.get((before.kind, before.id))
            is_gone = not getattr(after, "conclusion", "") and not getattr(now, "conclusion", "")
            is_draft = bool(before.review) or entry.action.startswith(UNDO)
            return bool(before.conclusion) and is_gone and not is_draft
        is_gone = after is None and (before.kind, before.id) not in self._present and before.id not in self._former
        return isinstance(before, Document) and is_gone and before.id in examined

    def overtaken_reports(self) -> list[IssuedReport]:
        """Return the issued reports that may show something which was redacted or masked after they were written."""
        redactions = {each.id for each in self._contents.removals.values() if each.manner is Manner.REDACTED}
        last_unexplained = max((number for number, _ in self._unexplained()), default=0)
        documents, found = self._contents.on_record(Document), []
        state: dict[RecordKey, Record | None] = {}
        for about in self.subjects:
            state.update(about.steps)
            for report in (e for e in about.written if isinstance(e, IssuedReport) and e.id in self._contents.issued):
                then = list(filter(None, state.values()))
                then += [kept for each in then if isinstance(each, Removal) for kept in each.kept]
                if (
                    about.entry.number < last_unexplained
                    or not redactions <= {each.id for each in then}
                    or not self._gone_ids.isdisjoint(report.material)
                    or not _hidden_areas(documents) <= _hidden_areas(e for e in then if isinstance(e, Document))
                ):
                    found.append(self._contents.issued[report.id])
        return found


def _hidden_areas(documents: Iterable[Document]) -> set[object]:
    """Return every mask with its exhibit and page."""
    return {
        (each.exhibit, page, mask)
        for each in documents
        for page, edits in each.edits.items()
        for mask in (*edits.masks, *edits.shapes)
    }
