"""Everything in a case but its large parts, as one value that never changes and so is safe on any thread."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from examiner_app.case.bench_records import Alignment, Figure
from examiner_app.case.errors import CaseError
from examiner_app.case.letter_records import Correction, LetterChart, LetterRow
from examiner_app.case.records import (
    RECORD_TYPES,
    BlindView,
    Collection,
    Decision,
    Details,
    Document,
    Exhibit,
    Measurement,
    ModelNote,
    Omission,
    Opinion,
    PageSize,
    Pin,
    Record,
    Writer,
)
from examiner_app.case.results import (
    Input,
    KnownResult,
    Notice,
    RankingResult,
    Reading,
    Result,
    SeriesResult,
)
from examiner_app.case.review_records import HandOver, IssuedReport, Review
from examiner_app.case.signature_results import SignatureResult
from examiner_app.engine.two_hands import HandRegion
from examiner_app.text import same_name

SEPARATOR = "/"
"""A collection's writer or document goes by the collection's id, this, and its own id."""


def is_borrowed(key: str) -> bool:
    return SEPARATOR in key


@dataclass(frozen=True)
class Step:
    """One record added (no `before`), altered, or removed (no `after`)."""

    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record is not None
        return record


@dataclass(frozen=True)
class Change:
    """One edit: saved whole or not at all, and one line of the audit trail."""

    action: str
    """A short verb phrase that names nobody, as in an Undo menu: "Rename writer"."""
    summary: str
    steps: tuple[Step, ...]
    author: str = ""
    """For the trail, where that is not the examiner at work."""

    def undone(self) -> "Change":
        steps = tuple(Step(step.after, step.before) for step in reversed(self.steps))
        return Change(f"Undo: {self.action}", self.summary, steps)

    def redone(self) -> "Change":
        return replace(self, action=f"Redo: {self.action}")


@dataclass(frozen=True, eq=False)
class Contents:
    """Each mapping is by id, in the order of entry."""

    details: Details = field(default_factory=Details)
    writers: Mapping[str, Writer] = field(default_factory=dict)
    exhibits: Mapping[str, Exhibit] = field(default_factory=dict)
    documents: Mapping[str, Document] = field(default_factory=dict)
    pins: Mapping[str, Pin] = field(default_factory=dict)
    measurements: Mapping[str, Measurement] = field(default_factory=dict)
    alignments: Mapping[str, Alignment] = field(default_factory=dict)
    figures: Mapping[str, Figure] = field(default_factory=dict)
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    letter_charts: Mapping[str, LetterChart] = field(default_factory=dict)
    letter_rows: Mapping[str, LetterRow] = field(default_factory=dict)
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
    views: Mapping[str, BlindView] = field(default_factory=dict)
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    collections: Mapping[str, Collection] = field(default_factory=dict)
    reviews: Mapping[str, Review] = field(default_factory=dict)
    issued: Mapping[str, IssuedReport] = field(default_factory=dict)
    handovers: Mapping[str, HandOver] = field(default_factory=dict)
    omissions: Mapping[str, Omission] = field(default_factory=dict)
    models: Mapping[str, ModelNote] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)
    """By `Reading.key`, oldest first."""
    rankings: Mapping[str, RankingResult] = field(default_factory=dict)
    """The latest for each questioned document. It may be out of date: see `holdings`."""
    signature_results: Mapping[str, SignatureResult] = field(default_factory=dict)
    """The same for each questioned signature."""
    known: KnownResult | None = None
    series: SeriesResult | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.writers or self.documents or self.collections)

    @property
    def holds_work(self) -> bool:
        return not self.is_empty or bool(self.details.reference or self.details.request or self.waiting)

    @property
    def results(self) -> list[Result]:
        """Those on show."""
        rankings = [self.rankings.get(each.id) for each in self.questioned]
        signed = [self.signature_results.get(each.id) for each in self.signatures[None]]
        handwriting = () if self.only_signatures else (*rankings, self.known, self.series)
        return [each for each in (*handwriting, *signed) if each]

    @cached_property
    def waiting(self) -> list[Omission]:
        """The files that an import has yet to reach."""
        return [each for each in self.omissions.values() if not each.cause]

    @cached_property
    def background_writers(self) -> Mapping[str, Writer]:
        """The people whose writing only serves as the reference population."""
        return {key: each for key, each in self.writers.items() if each.background}

    @cached_property
    def candidate_writers(self) -> Mapping[str, Writer]:
        """The known writers who are compared with the questioned documents: all but the background writers."""
        return {key: each for key, each in self.writers.items() if not each.background}

    @cached_property
    def all_questioned(self) -> tuple[Document, ...]:
        return tuple(each for each in self.documents.values() if each.writer is None)

    @cached_property
    def questioned(self) -> tuple[Document, ...]:
        """The handwriting, without the signatures."""
        return tuple(each for each in self.all_questioned if not each.is_signature)

    @cached_property
    def signatures(self) -> Mapping[str | None, list[Document]]:
        """For every writer, and under None the questioned ones."""
        found: dict[str | None, list[Document]] = {writer: [] for writer in (None, *self.writers)}
        for document in self.documents.values():
            if document.is_signature:
                found[document.writer].append(document)
        return found

    @cached_property
    def only_signatures(self) -> bool:
        return any(self.signatures.values()) and not self.questioned and not any(self.exemplars.values())

    def known_of(self, writer: str) -> list[Document]:
        """The exemplars, and then the signatures."""
        return [*self.exemplars[writer], *self.signatures[writer]]

    @cached_property
    def exemplars(self) -> Mapping[str, list[Document]]:
        """The known handwriting of every writer, those with none included."""
        found: dict[str, list[Document]] = {writer: [] for writer in self.writers}
        for document in self.documents.values():
            if document.writer is not None and not document.is_signature:
                found[document.writer].append(document)
        return found

    @cached_property
    def _latest_readings(self) -> Mapping[tuple[str, str], Reading]:
        return {(each.document, each.revision): each for each in self.readings.values() if each.job == "hand"}

    def reading(self, document: str) -> Reading | None:
        """Of the document as it now stands: by the model behind the result on show, or else the latest."""
        if self.documents[document].is_signature:
            return None
        revision, result = self.documents[document].revision, self.rankings.get(document) or self.known or self.series
        shown = self.readings.get(result.provenance.reading_key(document, revision)) if result else None
        return shown or self._latest_readings.get((document, revision))

    def latest_reading(self, document: str) -> Reading | None:
        """Of any revision."""
        own = [each for each in self.readings.values() if (each.document, each.job) == (document, "hand")]
        return own[-1] if own else None

    def hands_in(self, document: str) -> tuple[HandRegion, ...]:
        """Where a result on show found two hands, if the document has not been edited since."""
        own = self.rankings.get(document)
        for result in (own, self.known, self.series):
            for notice in result.warnings if result and document in self.documents else ():
                about = notice.documents or ((document,) if result is own else ())
                if notice.regions and about == (document,) and notice.revision == self.documents[document].revision:
                    return notice.regions
        return ()

    def exhibit_of(self, document: str) -> Exhibit:
        return self.exhibits[self.documents[document].exhibit]

    def page_size(self, document: str, page: int) -> PageSize:
        return self.exhibit_of(document).sheets[page]

    def input(self, document: Document) -> Input:
        return Input(
            document=document.id,
            original=self.exhibits[document.exhibit].sha256,
            revision=document.revision,
            writer=document.writer,
            style=document.style,
            script=document.script,
            background=document.writer in self.background_writers,
        )

    def writer_named(self, name: str) -> Writer | None:
        return next((each for each in self.writers.values() if same_name(each.name, name)), None)

    def name(self, key: str, result: Result | None = None) -> str:
        """A writer's name, or a document's with its exhibit number. For one that is gone, the name in `result`."""
        if key in self.writers:
            return self.writers[key].name
        if key in self.documents:
            number = self.exhibit_of(key).number
            return f"{number} · {self.documents[key].name}" if number else self.documents[key].name
        return (result.names if result else {}).get(key, "(removed)")

    def explain(self, notice: Notice, result: Result | None = None) -> str:
        """A warning with the names of what it is about."""
        names = ", ".join(self.name(key, result) for key in (notice.writer, *notice.documents) if key)
        return f"{names}: {notice.message}" if names else notice.message

    def records(self) -> list[Record]:
        """Of every kind."""
        return [each for kind in RECORD_TYPES for each in self._table(kind).values()]

    def with_records(self, records: Iterable[Record]) -> "Contents":
        return self.after(Step(self._stored(each), each) for each in records)

    def after(self, steps: Iterable[Step]) -> "Contents":
        """The contents once these steps are taken. Refuses steps that were made for other contents."""
        tables: dict[str, dict[str, Record]] = {}
        for step in steps:
            record = step.record
            table = tables.get(record.kind)
            if table is None:
                table = tables[record.kind] = dict(self._table(record.kind))
            if table.get(record.id) != step.before:
                raise CaseError("The case has changed since, so this cannot be done. Nothing was altered.")
            if step.after is None:
                del table[record.id]
            else:
                table[record.id] = step.after
        fields: dict[str, Any] = {
            kind: dict(sorted(table.items(), key=lambda item: item[1].sort_key)) for kind, table in tables.items()
        }
        if Details.kind in fields:
            fields[Details.kind] = fields[Details.kind][self.details.id]
        contents = replace(self, **fields)
        contents._check()
        return contents

    def with_results(self, results: Iterable[Result]) -> "Contents":
        rankings, known, series = dict(self.rankings), self.known, self.series
        signed = dict(self.signature_results)
        for result in results:
            if isinstance(result, SignatureResult):
                signed[result.subject] = result
            elif isinstance(result, RankingResult):
                rankings[result.subject] = result
            elif isinstance(result, KnownResult):
                known = result
            elif isinstance(result, SeriesResult):
                series = result
        return replace(self, rankings=rankings, signature_results=signed, known=known, series=series)

    def _table(self, kind: str) -> Mapping[str, Record]:
        return {self.details.id: self.details} if kind == Details.kind else getattr(self, kind)

    def _stored(self, record: Record) -> Record | None:
        return self._table(record.kind).get(record.id)

    def _check(self) -> None:
        for document in self.documents.values():
            if document.exhibit not in self.exhibits or (document.writer and document.writer not in self.writers):
                raise CaseError("This would leave a document without its writer or exhibit. Nothing was altered.")
