"""The records and results of a case as one immutable value, which any thread may read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from examiner_app.case.errors import CaseError
from examiner_app.case.records import (
    BlindView,
    Collection,
    Decision,
    Details,
    Document,
    Exhibit,
    Measurement,
    Omission,
    Opinion,
    PageSize,
    Pin,
    StoredModelCard,
    Writer,
)
from examiner_app.case.records.base import RECORD_TYPES, Record
from examiner_app.case.records.bench import Alignment, Figure
from examiner_app.case.records.inspections import FindingDecision
from examiner_app.case.records.letters import Correction, LetterChart, LetterRow
from examiner_app.case.records.removals import Removal
from examiner_app.case.records.results import (
    ExemplarCheckResult,
    ModelOutput,
    RankingResult,
    Result,
    ResultInput,
    SeriesResult,
    StoredWarning,
)
from examiner_app.case.records.reviews import HandOver, IssuedReport, Review
from examiner_app.case.records.signature_decisions import SignatureDecision
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.engine.two_hands import HandRegion
from examiner_app.grouping import group_by
from examiner_app.text import same_name

R = TypeVar("R", bound=Record)
UNDO = "Undo: "
"""The start of the action of a change that reverses another."""
RECEIVE_FILES = "Receive files"
"""The action of the change that lists the files which are about to be imported."""
COLLECTION_ID_SEPARATOR = "/"
"""In a case, the id of a collection's writer or document is the collection's id, this separator, and its own id."""


def is_collection_id(key: str) -> bool:
    """Return whether an id is that of a writer or document in a collection, and not in the case itself."""
    return COLLECTION_ID_SEPARATOR in key


@dataclass(frozen=True)
class Step:
    """The addition of one record (`before` is None), its alteration, or its removal (`after` is None)."""

    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        """The record after the step or, if it is removed, before it."""
        record = self.after or self.before
        assert record is not None
        return record


@dataclass(frozen=True)
class Change:
    """One edit. It is saved completely or not at all, and makes one entry in the audit trail."""

    action: str
    """A short verb phrase that names no person, as in an Undo menu: "Rename writer"."""
    summary: str
    steps: tuple[Step, ...]
    author: str = ""
    """The name to record in the audit trail, if the change is not made by the examiner at work."""

    def undone(self) -> "Change":
        """Return the change that reverses this one."""
        steps = tuple(Step(step.after, step.before) for step in reversed(self.steps))
        return Change(f"{UNDO}{self.action}", self.summary, steps)

    def redone(self) -> "Change":
        """Return this change, marked as being made again after an undo."""
        return replace(self, action=f"Redo: {self.action}")


@dataclass(frozen=True, eq=False)
class Contents:
    """Everything in a case except its files and arrays. Each mapping is by id, in the order of `Record.sort_key`."""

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
    finding_decisions: Mapping[str, FindingDecision] = field(default_factory=dict)
    signature_decisions: Mapping[str, SignatureDecision] = field(default_factory=dict)
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
    views: Mapping[str, BlindView] = field(default_factory=dict)
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    collections: Mapping[str, Collection] = field(default_factory=dict)
    removals: Mapping[str, Removal] = field(default_factory=dict)
    reviews: Mapping[str, Review] = field(default_factory=dict)
    issued: Mapping[str, IssuedReport] = field(default_factory=dict)
    handovers: Mapping[str, HandOver] = field(default_factory=dict)
    omissions: Mapping[str, Omission] = field(default_factory=dict)
    models: Mapping[str, StoredModelCard] = field(default_factory=dict)
    model_outputs: Mapping[str, ModelOutput] = field(default_factory=dict)
    """The summaries of the stored model outputs, by `ModelOutput.key`, oldest first."""
    rankings: Mapping[str, RankingResult] = field(default_factory=dict)
    """The latest ranking of each questioned document. `CaseSnapshot.out_of_date` says whether it still holds."""
    signature_results: Mapping[str, SignatureResult] = field(default_factory=dict)
    """The latest result for each questioned signature."""
    known: ExemplarCheckResult | None = None
    series: SeriesResult | None = None

    @property
    def is_empty(self) -> bool:
        """Whether the case has no writers, documents or collections."""
        return not (self.writers or self.documents or self.collections)

    @property
    def holds_work(self) -> bool:
        """Whether the examiner would lose anything if the case were discarded."""
        return not self.is_empty or bool(
            self.details.reference or self.details.request or self.waiting or self.set_aside
        )

    @property
    def results(self) -> list[Result]:
        """The latest results: one for each questioned document, the check of the exemplars, and the series grouping."""
        rankings = [self.rankings.get(each.id) for each in self.questioned]
        signed = [self.signature_results.get(each.id) for each in self.signatures[None]]
        handwriting = () if self.only_signatures else (*rankings, self.known, self.series)
        return [each for each in (*handwriting, *signed) if each]

    @cached_property
    def set_aside(self) -> list[Record]:
        """The records that were set aside. They take no part in the examination, but are still on the record."""
        return [each for removal in self.removals.values() for each in removal.kept]

    def on_record(self, kind: type[R]) -> list[R]:
        """Return the records of one kind, followed by those of that kind that were set aside."""
        return [each for each in (*self._table(kind.kind).values(), *self.set_aside) if isinstance(each, kind)]

    @cached_property
    def exhibits_on_record(self) -> Mapping[str, Exhibit]:
        """Every exhibit by its id, including the exhibits that were set aside from the examination."""
        return {**self.exhibits, **{each.id: each for each in self.set_aside if isinstance(each, Exhibit)}}

    @cached_property
    def waiting(self) -> list[Omission]:
        """The files that an import has listed and has not yet reached."""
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
        """The questioned documents, including signatures."""
        return tuple(each for each in self.documents.values() if each.writer is None)

    @cached_property
    def questioned(self) -> tuple[Document, ...]:
        """The questioned handwriting, without the signatures."""
        return tuple(each for each in self.all_questioned if not each.is_signature)

    @cached_property
    def signatures(self) -> Mapping[str | None, list[Document]]:
        """The known signatures by writer id, and the questioned signatures under None."""
        found = group_by((each for each in self.documents.values() if each.is_signature), lambda each: each.writer)
        return {writer: found.get(writer, []) for writer in (None, *self.writers)}

    @cached_property
    def only_signatures(self) -> bool:
        """Whether the case has signatures and no other handwriting."""
        return any(self.signatures.values()) and not self.questioned and not any(self.exemplars.values())

    def known_writing_of(self, writer: str) -> list[Document]:
        """Return a writer's exemplars, followed by their known signatures."""
        return [*self.exemplars[writer], *self.signatures[writer]]

    @cached_property
    def exemplars(self) -> Mapping[str, list[Document]]:
        """The known handwriting by writer id. A writer who has none has an empty list."""
        found = group_by((each for each in self.documents.values() if not each.is_signature), lambda each: each.writer)
        return {writer: found.get(writer, []) for writer in self.writers}

    @cached_property
    def _latest_readings(self) -> Mapping[tuple[str, str], ModelOutput]:
        return {(each.document, each.revision): each for each in self.model_outputs.values() if each.job == "hand"}

    def model_output(self, document: str) -> ModelOutput | None:
        """Return the model output for a document's present revision, or None if there is none.

        If there are several, the one that the displayed result used is preferred, and otherwise the latest.
        """
        if self.documents[document].is_signature:
            return None
        revision, result = self.documents[document].revision, self.rankings.get(document) or self.known or self.series
        shown = self.model_outputs.get(result.provenance.model_output_key(document, revision)) if result else None
        return shown or self._latest_readings.get((document, revision))

    def latest_model_output(self, document: str) -> ModelOutput | None:
        """Return the latest output of the handwriting model for any revision of a document."""
        own = [each for each in self.model_outputs.values() if (each.document, each.job) == (document, "hand")]
        return own[-1] if own else None

    def two_writer_regions(self, document: str) -> tuple[HandRegion, ...]:
        """Return the regions in which a result found two writers, unless the document has been edited since."""
        own = self.rankings.get(document)
        for result in (own, self.known, self.series):
            for notice in result.warnings if result and document in self.documents else ():
                about = notice.documents or ((document,) if result is own else ())
                if notice.regions and about == (document,) and notice.revision == self.documents[document].revision:
                    return notice.regions
        return ()

    def exhibit_of(self, document: str) -> Exhibit:
        """Return the exhibit that a document is part of."""
        return self.exhibits[self.documents[document].exhibit]

    def page_size(self, document: str, page: int) -> PageSize:
        """Return the size and resolution of a page. `page` is its index in the document's exhibit."""
        return self.exhibit_of(document).sheets[page]

    def input(self, document: Document) -> ResultInput:
        """Return the facts about a document that a result depends on."""
        return ResultInput(
            document=document.id,
            original=self.exhibits[document.exhibit].sha256,
            revision=document.revision,
            writer=document.writer,
            style=document.style,
            script=document.script,
            background=document.writer in self.background_writers,
        )

    def writer_named(self, name: str) -> Writer | None:
        """Return the writer who has this name, if there is one."""
        return next((each for each in self.writers.values() if same_name(each.name, name)), None)

    def name(self, key: str, result: Result | None = None) -> str:
        """Return a writer's name, or a document's name with its exhibit number.

        If the id is not in the case, the name that `result` recorded is used.
        """
        if key in self.writers:
            return self.writers[key].name
        if key in self.documents:
            number = self.exhibit_of(key).number
            return f"{number} · {self.documents[key].name}" if number else self.documents[key].name
        if kept := next((e for e in self.set_aside if e.id == key and isinstance(e, Writer | Document)), None):
            return f"{kept.name} (set aside)"
        return (result.names if result else {}).get(key, "(removed)")

    def explain(self, notice: StoredWarning, result: Result | None = None) -> str:
        """Return the message of a warning, preceded by the names of the writer and documents that it is about."""
        names = ", ".join(self.name(key, result) for key in (notice.writer, *notice.documents) if key)
        return f"{names}: {notice.message}" if names else notice.message

    def tables(self) -> dict[str, Mapping[str, Record]]:
        """Return the records by kind and then by id."""
        return {kind: self._table(kind) for kind in RECORD_TYPES}

    def records(self) -> list[Record]:
        """Return the records of every kind."""
        return [each for kind in RECORD_TYPES for each in self._table(kind).values()]

    def with_records(self, records: Iterable[Record]) -> "Contents":
        """Return the contents with these records added, replacing any that have the same kind and id."""
        return self.after(Step(self._table(each.kind).get(each.id), each) for each in records)

    def after(self, steps: Iterable[Step]) -> "Contents":
        """Return the contents after these steps. Raises CaseError if the steps were made for other contents."""
        tables: dict[str, dict[str, Record]] = {}
        for step in steps:
            record = step.record
            table = tables.get(record.kind)
            if table is None:
                table = tables[record.kind] = dict(self._table(record.kind))
            if table.get(record.id) != step.before:
                raise CaseError(
                    "This cannot be done, because the case has changed in the meantime. Nothing was altered."
                )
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
        """Return the contents with these results in place of the earlier ones for the same subjects."""
        rankings, known, series = dict(self.rankings), self.known, self.series
        signed = dict(self.signature_results)
        for result in results:
            if isinstance(result, SignatureResult):
                signed[result.subject] = result
            elif isinstance(result, RankingResult):
                rankings[result.subject] = result
            elif isinstance(result, ExemplarCheckResult):
                known = result
            elif isinstance(result, SeriesResult):
                series = result
        return replace(self, rankings=rankings, signature_results=signed, known=known, series=series)

    def _table(self, kind: str) -> Mapping[str, Record]:
        return {self.details.id: self.details} if kind == Details.kind else getattr(self, kind)

    def _check(self) -> None:
        for document in self.documents.values():
            if document.exhibit not in self.exhibits or (document.writer and document.writer not in self.writers):
                raise CaseError(
                    "This cannot be done, because a document still depends on that writer or exhibit. Nothing was "
                    "altered."
                )
