"""The part of a case that may be shown on screen.

Blind mode and blind review hide names, scores, warnings and some notes. Panels read a `VisibleCase`, from which those
have already been removed, so a panel cannot reveal them by forgetting a check. The rules are in `case.blind`.
"""

import json
import re
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from examiner_app.case import blind
from examiner_app.case.file import Case
from examiner_app.case.records import Document, Pin
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import RankingResult
from examiner_app.evidence.results import Outcome

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class VisibleCase:
    """What may be shown of a case while one questioned document, or none, is selected."""

    contents: Contents
    """A copy of the contents with neutral labels in place of hidden names, and without the hidden results and notes.

    It is for display only. Edits are made from `Case.contents`.
    """
    questioned: str | None
    """The id of the selected questioned document."""
    concealed: bool = False
    """Whether names and scores are hidden for the selected document."""
    fully_revealed: bool = True
    """Whether the results of every questioned document may be shown, as the series and the audit trail require."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The neutral label of each candidate by writer id, in the order of the labels. It is empty unless `concealed`."""
    hidden: Set[str] = frozenset()
    """The ids of the documents whose details are hidden, and of the pins whose notes are hidden."""
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    """The outcome alone, by document id, of each revealed ranking that is left out because it names writers."""

    @property
    def ranking(self) -> RankingResult | None:
        """The ranking of the selected handwriting, or None if there is none or it is hidden."""
        if self.questioned is None or self.contents.documents[self.questioned].is_signature:
            return None
        return self.contents.rankings.get(self.questioned)

    def name(self, key: str) -> str:
        """Return what the writer or document with this id is called on screen."""
        return self.contents.name(key, self.ranking)

    def full_name(self, key: str) -> str:
        """Return what a document is called on screen, after the name of its writer if it is an exemplar."""
        document = self.contents.documents.get(key)
        return f"{self.name(document.writer)} · {self.name(key)}" if document and document.writer else self.name(key)

    def unless_concealed(self, value: T, substitute: T) -> T:
        """Choose between a value from outside the case that may name a writer, such as a path, and its substitute."""
        return substitute if self.concealed else value


class Redactor:
    """Makes the `VisibleCase` of one open case, and reuses it until the contents or the selection change."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._last: tuple[Contents, VisibleCase] | None = None
        self._known_exhibits: set[str] = set()
        self._has_read_trail = False

    def visible(self, contents: Contents, questioned: str | None) -> VisibleCase:
        """Return what may be shown of `contents`, which come from `blind.visible_contents`, with this document
        selected."""
        if self._last is None or self._last[0] is not contents or self._last[1].questioned != questioned:
            self._known_exhibits.update(each.exhibit for each in self._case.contents.documents.values() if each.writer)
            self._last = contents, self._redact(contents, questioned)
        return self._last[1]

    def _redact(self, contents: Contents, questioned: str | None) -> VisibleCase:
        waiting, concealed = set(blind.documents_awaiting_view(contents)), blind.is_concealed(contents, questioned)
        if not waiting and not concealed:
            return VisibleCase(contents, questioned)
        rankings = {key: each for key, each in contents.rankings.items() if key not in waiting}
        if not concealed:
            signatures = {key: each for key, each in contents.signature_results.items() if key not in waiting}
            shown = replace(contents, rankings=rankings, signature_results=signatures, series=None)
            return VisibleCase(shown, questioned, fully_revealed=False)

        aliases = blind.aliases(contents, questioned)
        labels = aliases | {key: f"Background writer {n}" for n, key in enumerate(contents.background_writers, 1)}
        documents = self._relabelled_documents(contents)
        exhibits = {
            key: contents.exhibits[key].model_copy(update={"file_name": "", "number": "", "notes": "", "joined": ()})
            for key in {each.exhibit for each in documents.values()}
        }
        noted = {key for key, each in contents.pins.items() if _names_a_writer(each, contents)}
        shown = replace(
            contents,
            writers={key: contents.writers[key].model_copy(update={"name": label}) for key, label in labels.items()},
            documents={**contents.documents, **documents},
            exhibits={**contents.exhibits, **exhibits},
            pins={
                key: each.model_copy(update={"known_label": "", "note": "" if key in noted else each.note})
                for key, each in contents.pins.items()
            },
            omissions={},
            rankings={},
            signature_results={},
            known=None,
            series=None,
        )
        outcomes = {key: each.outcome for key, each in rankings.items()}
        return VisibleCase(shown, questioned, True, False, aliases, noted | documents.keys(), outcomes)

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


def _names_a_writer(pin: Pin, contents: Contents) -> bool:
    names = (each.name for each in contents.writers.values() if each.name.casefold() in pin.note.casefold())
    # A name of one letter would match ordinary notes, which often mention letters.
    return any(len(name) > 1 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", pin.note, re.I) for name in names)
