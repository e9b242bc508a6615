"""The part of a case that may be shown on screen.

Blind mode and blind review hide names, scores, warnings and some notes. Panels read a `VisibleCase`, from which those
have already been removed, so a panel cannot reveal them by forgetting a check. The rules are in `case.blind`.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from examiner_app.case import blind
from examiner_app.case.figures.measure_table import comparable_documents
from examiner_app.case.figures.signature_sheet import SheetSignature, current_result, signature_sheet_items
from examiner_app.case.file import Case
from examiner_app.case.findings import letter_charts
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Document, Exhibit
from examiner_app.case.records.base import RECORD_TYPES, Value
from examiner_app.case.records.bench import Figure
from examiner_app.case.records.contents import Change, Contents
from examiner_app.case.records.letters import LetterChart
from examiner_app.case.records.results import RankingResult
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import Outcome
from examiner_app.signatures.results import SignatureMeasurements

T = TypeVar("T")
HIDDEN_TEXT = "This text names a writer, so it is hidden in blind mode."
"""Stands in for a caption, a note or part of an opinion. A field that shows it is read-only, and is never saved."""
_NO_FINDING = {"within": None, "unjudged": "", "sharing": 0, "population": 0}


@dataclass(frozen=True, eq=False)
class VisibleCase:
    """The case as it may appear on screen, without the names, scores and notes that blind mode hides.

    What is hidden depends on which questioned document is selected.
    """

    contents: Contents
    """A copy of the contents with neutral labels in place of hidden names, and without the hidden results and notes.

    It is for display only. Edits are made from `Case.contents`.
    """
    questioned: str | None
    """The id of the selected questioned document."""
    _source: Contents = field(repr=False)
    """The unredacted contents. The methods that read them return no name, score or finding."""
    concealed: bool = False
    """Whether names and scores are hidden for the selected document."""
    fully_revealed: bool = True
    """Whether the results of every questioned document may be shown, as the series and the audit trail require."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The neutral label of each candidate by writer id, in the order of the labels. It is empty unless `concealed`."""
    hidden: Set[str] = frozenset()
    """The ids of the documents whose details are hidden, and of the measurements whose names are hidden."""
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    """The outcome alone, by document id, of each revealed ranking that is left out because it names writers."""

    @property
    def ranking(self) -> RankingResult | None:
        """The ranking of the selected handwriting, or None if there is none or it is hidden."""
        if self.questioned is None or self.contents.documents[self.questioned].is_signature:
            return None
        return self.contents.rankings.get(self.questioned)

    @property
    def signature_result(self) -> SignatureResult | None:
        """The result for the selected signature, or None if there is none or it is hidden."""
        if self.questioned is None or not self.contents.documents[self.questioned].is_signature:
            return None
        return self.contents.signature_results.get(self.questioned)

    @property
    def writer_order(self) -> list[str]:
        """The writers' ids, with the best match first or, in blind mode, in the order of their anonymous labels."""
        result = self.ranking or self.signature_result
        ranked = [each.writer for each in result.candidates] if result else []
        return list(dict.fromkeys([*ranked, *(self.aliases if self.concealed else self.contents.writers)]))

    def name(self, key: str) -> str:
        """Return what the writer or document with this id is called on screen."""
        return self.contents.name(key, self.ranking)

    def full_name(self, key: str) -> str:
        """Return what a document is called on screen, after the name of its writer if it is an exemplar."""
        document = self.contents.documents.get(key)
        return f"{self.name(document.writer)} · {self.name(key)}" if document and document.writer else self.name(key)

    def chart_is_current(self, chart: LetterChart) -> bool:
        """Return whether a letter chart is up to date. The check uses the ranking even if blind mode hides it."""
        return letter_charts.is_current(self._source, chart)

    def comparable_documents(self, writers: Sequence[str]) -> dict[str, list[str]]:
        """Return, by writer, the ids of the exemplars whose measurements are compared with the questioned document's.

        Duplicate scans are left out, even in blind mode.
        """
        return comparable_documents(self._source, writers, [self.questioned] if self.questioned else [])

    def signature_places(self, document: str) -> list[SignatureMeasurements]:
        """Return the signatures that were located in `document` when the selected questioned signature was compared.

        Their scores are removed, so that they can be shown in blind mode.
        """
        result = current_result(self._source, self.questioned)
        asked = (result.undivided or [result.questioned]) if result else []
        places = [*asked, *(e for own in result.candidates for e in own.references)] if result else []
        return [replace(each, score=None) for each in places if each and each.document == document]

    def signature_sheet(
        self, holdings: Holdings, questioned: str | None, writer: str | None, checkpoint: Callable[[], None]
    ) -> list[SheetSignature]:
        """Cut out a writer's known signatures and the questioned one. It is slow, so call it on a worker thread."""
        cards = signature_sheet_items(holdings, self._source, questioned, writer, checkpoint)
        return [replace(each, flag="") for each in cards] if self.concealed else cards

    def unless_concealed(self, value: T, substitute: T) -> T:
        """Return `value`, or `substitute` while blind mode hides names. Use it for text that may name a writer."""
        return substitute if self.concealed else value


class Redactor:
    """Builds and caches the `VisibleCase`, which is the open case without the information that blind mode hides."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._last: tuple[Contents, VisibleCase] | None = None
        self._known_exhibits: set[str] = set()
        self._has_read_trail = False
        self._typed_blind: set[str] = set()

    def note_typing(self, change: Change) -> None:
        """Exempt from hiding any text that the examiner typed in `change` while blind mode hid the names.

        Such text reveals nothing new, and hiding it would make its field read-only while the examiner is typing.
        """
        for step in change.steps if self._last and self._last[1].concealed else ():
            if step.after:
                self._typed_blind |= step.after.free_texts() - (step.before.free_texts() if step.before else set())

    def visible(self, contents: Contents, questioned: str | None) -> VisibleCase:
        """Return the case as it may appear on screen while the document with the id `questioned` is selected.

        `contents` must come from `blind.visible_contents`.
        """
        if self._last is None or self._last[0] is not contents or self._last[1].questioned != questioned:
            self._known_exhibits.update(each.exhibit for each in self._case.contents.documents.values() if each.writer)
            self._last = contents, self._redact(contents, questioned)
        return self._last[1]

    def _redact(self, contents: Contents, questioned: str | None) -> VisibleCase:
        waiting, concealed = set(blind.documents_awaiting_view(contents)), blind.is_concealed(contents, questioned)
        if not waiting and not concealed:
            return VisibleCase(contents, questioned, contents)
        rankings = {key: each for key, each in contents.rankings.items() if key not in waiting}
        if not concealed:
            signatures = {key: each for key, each in contents.signature_results.items() if key not in waiting}
            shown = replace(contents, rankings=rankings, signature_results=signatures, series=None)
            return VisibleCase(shown, questioned, contents, fully_revealed=False)

        aliases = blind.aliases(contents, questioned)
        labels = aliases | {key: f"Background writer {n}" for n, key in enumerate(contents.background_writers, 1)}
        documents = self._relabelled_documents(contents)
        blank = dict.fromkeys(("file_name", "number", *Exhibit.free_text), "")
        exhibits = {
            key: contents.exhibits[key].model_copy(update={**blank, "joined": ()})
            for key in {each.exhibit for each in documents.values()}
        }
        texts = self._without_named_texts(contents)
        measured = {key for key, each in texts.measurements.items() if each.note == HIDDEN_TEXT}
        shown = replace(
            texts,
            writers={
                key: contents.writers[key].model_copy(update={"name": label, "notes": ""})
                for key, label in labels.items()
            },
            documents={**contents.documents, **documents},
            exhibits={**texts.exhibits, **exhibits},
            pins=_updated(texts.pins, known_label=""),
            # Measurements are grouped by name, so those with hidden names must not share one.
            measurements={
                **texts.measurements,
                **_updated({key: texts.measurements[key] for key in measured}, note=""),
            },
            figures={key: _without_evidence_maps(each) for key, each in texts.figures.items()},
            letter_charts=_updated(texts.letter_charts, writer_label=""),
            letter_rows=_updated(texts.letter_rows, **_NO_FINDING),
            omissions={},
            removals={},
            rankings={},
            signature_results={},
            known=None,
            series=None,
        )
        outcomes = {key: each.outcome for key, each in rankings.items()}
        return VisibleCase(shown, questioned, contents, True, False, aliases, measured | documents.keys(), outcomes)

    def _without_named_texts(self, contents: Contents) -> Contents:
        """Return the contents with `HIDDEN_TEXT` in place of each text by an examiner that contains a writer's name."""
        review = blind.review_in_progress(contents)
        reviewers = [each for each in contents.opinions.values() if review and each.review == review.id]
        harmless = self._typed_blind.union([""], *(each.free_texts() for each in reviewers))

        def hide(text: str) -> str:
            return HIDDEN_TEXT if text not in harmless and _names_a_writer(text, contents) else text

        kinds = [kind for kind, record_type in RECORD_TYPES.items() if record_type.free_text]
        return replace(contents, **{kind: _map_free_text(getattr(contents, kind), hide) for kind in kinds})

    def _relabelled_documents(self, contents: Contents) -> dict[str, Document]:
        """Return neutrally named copies of the documents whose files hold, or once held, known writing.

        The file name of an exemplar often names its writer, and still does after it is moved to Questioned.
        """
        if not self._has_read_trail:
            self._known_exhibits |= _exhibits_ever_known(self._case)
            self._has_read_trail = True
        names = {
            each.id: f"Exemplar {number}"
            for writer in contents.writers
            for number, each in enumerate(contents.known_writing_of(writer), 1)
        }
        for number, each in enumerate(contents.all_questioned, 1):
            if each.exhibit in self._known_exhibits:
                names[each.id] = f"Questioned document {number}"
        return {key: contents.documents[key].model_copy(update={"name": name}) for key, name in names.items()}


def _exhibits_ever_known(case: Case) -> set[str]:
    """Return the ids of the exhibits that, according to the audit trail, have held an exemplar at some time."""
    found = set()
    for entry in case.trail():
        with suppress(ValueError, TypeError, KeyError):  # most entries store no records, and one may have been altered
            for kind, _, body in json.loads(entry.detail)["records"]:
                if kind == Document.kind and body and (document := json.loads(body))["writer"]:
                    found.add(document["exhibit"])
    return found


def _updated(records: Mapping[str, Any], **fields: object) -> dict[str, Any]:
    return {key: each.model_copy(update=fields) for key, each in records.items()}


def _map_free_text(value: Any, convert: Callable[[str], str], is_free_text: bool = False) -> Any:
    """Return a copy of a record, or of a mapping of records, with `convert` applied to its `free_text` fields."""
    if isinstance(value, Mapping):
        return {key: _map_free_text(each, convert, is_free_text) for key, each in value.items()}
    if isinstance(value, Value):
        fields = {name: _map_free_text(each, convert, name in value.free_text) for name, each in value}
        return value.model_copy(update=fields)
    return convert(value) if is_free_text else value


def _without_evidence_maps(figure: Figure) -> Figure:
    """Return a figure without the overlays that show which strokes raise or lower a writer's score."""
    excerpts = (
        each.changed(map=None) if each.map and each.map.kind == "evidence" else each for each in figure.excerpts
    )
    return figure.model_copy(update={"excerpts": tuple(excerpts)})


def _names_a_writer(text: str, contents: Contents) -> bool:
    names = (each.name for each in contents.writers.values() if each.name.casefold() in text.casefold())
    # A name of one letter would match ordinary notes, which often mention letters.
    return any(len(name) > 1 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I) for name in names)
