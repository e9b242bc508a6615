"""The records and results of a case that may leave the laboratory, in a report, an export or a hand-over copy.

The view is built from what the case holds now, including what was set aside. It has nothing that was redacted or
masked, no text that the examiner has since cleared, and no folder paths. The case file keeps all of these.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import PureWindowsPath
from typing import Any

from examiner_app.case import blind
from examiner_app.case.findings import opinions
from examiner_app.case.inspections import without_hidden_details
from examiner_app.case.masking import documents_on_pages, is_masked, masked_heat_map, page_masks
from examiner_app.case.records import Collection, Details, Document, Exhibit, Omission, Opinion
from examiner_app.case.records.base import Record
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Contents
from examiner_app.case.records.inspections import FindingDecision
from examiner_app.case.records.letters import Correction
from examiner_app.case.records.removals import Removal
from examiner_app.case.records.results import Result, StoredWarning
from examiner_app.case.records.reviews import WITHDRAWN, Review
from examiner_app.case.snapshot import NOT_SEARCHED, PARTLY_SEARCHED

REMOVED_COLLECTION = "One collection was only partly searched. It has since been removed from the case."
REMOVED_FILE = "(removed)"
UNCHANGED_KINDS = frozenset(
    {"writers", "documents", "pins", "measurements", "alignments", "letter_charts", "letter_rows", "opinions"}
    | {"views", "decisions", "signature_decisions", "issued", "handovers", "models"}
)
"""The kinds of record that are disclosed as they are. A kind that is neither here nor in `_Discloser` is left out."""


def disclosed_contents(contents: Contents) -> Contents:
    """Return a copy of a case's records and latest results with everything removed that must not be disclosed."""
    discloser = _Discloser(contents)
    tables: dict[str, Any] = {
        kind: {key: shown for key, each in table.items() if (shown := discloser.record(each))}
        for kind, table in contents.tables().items()
    }
    records = [each for table in tables.values() for each in table.values()]
    # A result remembers the names of those whom it ranked, for the time when their collection cannot be opened.
    named = {each.id for each in (*records, *contents.set_aside)} | owner_ids(records)
    results = (_disclosed_result(each, named, contents) for each in contents.results)
    details = tables.pop(Details.kind)[contents.details.id]
    return Contents(details=details, model_outputs=contents.model_outputs, **tables).with_results(results)


class _Discloser:
    """Gives each record of one case its disclosed form."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._pages = contents, documents_on_pages(contents)
        exhibits = {key: each.sha256 for key, each in contents.exhibits_on_record.items()}
        self._files = {each.id: exhibits.get(each.exhibit, "") for each in contents.on_record(Document)}
        self._set_aside = {(e.id, e.conclusion) for e in contents.set_aside if isinstance(e, Opinion)}
        self._held = {opinions.question_of(e) for e in opinions.reported_opinions(contents) if e.conclusion}
        self._forms: dict[str, Callable[[Any], Record | None]] = {
            Details.kind: self._details,
            Exhibit.kind: self._exhibit,
            Omission.kind: lambda each: each.changed(path=PureWindowsPath(each.path).name),
            Collection.kind: lambda each: each.changed(path=each.file_name),
            Review.kind: lambda each: each.changed(compared=tuple(map(self._compared, each.compared))),
            Correction.kind: self._correction,
            Figure.kind: lambda each: each.changed(excerpts=tuple(map(self._excerpt, each.excerpts))),
            FindingDecision.kind: lambda each: each.changed(place=without_hidden_details(contents, each.place)),
            Removal.kind: self._removal,
        }

    def record(self, record: Record) -> Record | None:
        if record.kind in self._forms:
            return self._forms[record.kind](record)
        return record if record.kind in UNCHANGED_KINDS else None

    def _details(self, details: Details) -> Details:
        """Leave out the keys of redacted pages, with which someone who has such a scan could confirm it."""
        documents = self._contents.documents if details.seen_pages else ()
        on_record = {each for key in documents for each in blind.page_keys(self._contents, key)}
        return details.changed(seen_pages=[each for each in details.seen_pages if each in on_record])

    def _exhibit(self, exhibit: Exhibit) -> Exhibit:
        used = [(exhibit.sha256, page) in self._pages for page in range(len(exhibit.sheets))]
        return exhibit if all(used) else _with_used_pages(exhibit, used)

    def _removal(self, removal: Removal) -> Removal:
        on_record = {sha for each in self._contents.on_record(Exhibit) for sha in self._exhibit(each).files}
        shared = [sha for sha in removal.shared_files if sha in on_record]
        return removal.changed(kept=tuple(filter(None, map(self.record, removal.kept))), shared_files=shared)

    def _compared(self, opinion: Opinion) -> Opinion:
        """Keep only the fact of an opinion that was redacted, so that a review still shows that there was one."""
        if not opinion.conclusion or (opinion.id, opinion.conclusion) in self._set_aside:
            return opinion
        if opinions.question_of(opinion) in self._held and opinion.id in self._contents.opinions:
            return opinion
        return opinion.changed(conclusion=WITHDRAWN, reasons="", limitations="", worksheet={})

    def _correction(self, correction: Correction) -> Correction | None:
        """Leave out the text of a word that has been masked since it was typed."""
        masks = page_masks(self._contents, self._files.get(correction.document, ""), correction.page)
        return None if is_masked(masks, correction.box) else correction

    def _excerpt(self, excerpt: Excerpt) -> Excerpt:
        """Remove the masked parts of a stored heat map, which follows the strokes closely enough to be read."""
        if excerpt.map is None:
            return excerpt
        masks = page_masks(self._contents, excerpt.original, excerpt.page)
        return excerpt.changed(map=excerpt.map.changed(values=masked_heat_map(excerpt, masks)))


def _disclosed_result(result: Result, named: Set[str], contents: Contents) -> Result:
    def disclosed(notice: StoredWarning) -> StoredWarning:
        is_searched = any(each.name in notice.message for each in contents.on_record(Collection))
        is_gone = notice.kind in (NOT_SEARCHED, PARTLY_SEARCHED) and not is_searched
        return notice.changed(message=REMOVED_COLLECTION) if is_gone else notice

    names = {key: name for key, name in result.names.items() if key in named or collection_of(key) in named}
    return result.changed(names=names, warnings=tuple(map(disclosed, result.warnings)))


def _with_used_pages(exhibit: Exhibit, used: Sequence[bool]) -> Exhibit:
    """Leave out the names and hashes of the files inside an exhibit that no document uses."""
    sheets = [
        each if is_used else each.changed(part="", source=None)
        for each, is_used in zip(exhibit.sheets, used, strict=True)
    ]
    blank = {"file_name": REMOVED_FILE, "sha256": "", "number": "", "size": 0}
    joined = [e if any(e.file_name in sheet.part for sheet in sheets) else e.changed(**blank) for e in exhibit.joined]
    return exhibit.changed(sheets=sheets, joined=joined)


def collection_of(key: str) -> str:
    """Return the collection id from a writer's or document's id of the form "collection/item".

    Any other id is returned unchanged.
    """
    return key.partition(COLLECTION_ID_SEPARATOR)[0]


def owner_ids(records: Iterable[Record]) -> set[str]:
    """Return the ids of the writers, documents and other records on which any of these records depends."""
    return {key for each in records for key in each.owner_ids()}
