"""Writes a copy of a case for someone else. It carries the real audit trail, without the parts that are withheld."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from examiner_app.case.errors import DamagedOutputError
from examiner_app.case.file import Case, store_original
from examiner_app.case.masking import documents_on_pages, page_masks, with_masks
from examiner_app.case.records import Collection, Document, Exhibit
from examiner_app.case.records.base import Record, sha256
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.removals import Manner, Removal
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.records.reviews import HandOver, IssuedReport
from examiner_app.case.review.disclosed_files import DisclosedFile, disclosed_files, masked_thumbnails, substitute_for
from examiner_app.case.review.disclosed_trail import TrailDiscloser
from examiner_app.case.review.disclosure import disclosed_contents
from examiner_app.case.store import audit, legacy
from examiner_app.case.store.alterations import Alteration
from examiner_app.case.store.audited_state import WITHHELD_BODY, AuditedState
from examiner_app.case.store.schema import thumbnail_key
from examiner_app.case.store.storage import Storage
from examiner_app.text import counted

Progress = Callable[[int, int], None]


def hand_over_notice(contents: Contents) -> str:
    """Return the notice that says what a hand-over copy lacks, or "" if the case is not such a copy."""
    copy = next(iter(contents.handovers.values()), None)
    if copy is None:
        return ""
    by = f" by {copy.examiner}" if copy.examiner else ""
    scans = f", including {counted(copy.originals_left_out, 'scan')}" if copy.originals_left_out else ""
    sentences = [
        f"This is a hand-over copy, made on {copy.time[:10]}{by}.",
        f"This copy does not contain superseded results, earlier drafts of text, or material that was redacted{scans}.",
        *(
            f"Report {number} is left out, because it may show material that was later redacted or masked."
            for number in copy.reports_left_out
        ),
    ]
    if copy.substituted:
        sentences.append(
            f"In place of {counted(len(copy.substituted), 'original file')}, this copy has pictures of the examined "
            "pages, with any masked regions removed."
        )
    return " ".join([*sentences, "The full case contains everything that this copy leaves out."])


@dataclass(frozen=True, eq=False)
class HandOverPlan:
    """What a hand-over copy of a case will hold, for the examiner to see before it is written."""

    contents: Contents
    """The disclosed records and results."""
    trail: list[audit.AuditEntry]
    files: list[DisclosedFile]
    withheld_reports: list[IssuedReport]
    removals: list[Removal]
    """Every removal, including those for which no reason was recorded."""
    alterations: tuple[Alteration, ...]

    @classmethod
    def of(cls, case: Case, *, unmasked: bool = False) -> Self:
        """Work out the plan. With `unmasked`, a file is given whole unless some of it was redacted or not examined."""
        with case.storage.mutex:
            own, trail = case.contents, case.trail()
        contents, discloser = disclosed_contents(own), TrailDiscloser(trail, own)
        return cls(
            contents,
            discloser.entries(),
            disclosed_files(own, case.stored_originals(), unmasked=unmasked),
            discloser.overtaken_reports(),
            discloser.removals(),
            discloser.alterations(case.alterations),
        )

    def summary(self) -> list[tuple[str, str]]:
        """Return the name of each thing in the case, with a phrase that says what the copy will hold of it."""
        withheld = sum(audit.SUMMARY in each.withheld for each in self.trail)
        rows = [(each.name, each.explanation) for each in self.files]
        for report in self.contents.issued.values():
            left_out = "Left out, because it may show something that was later redacted or masked"
            rows.append((f"Report {report.number}", left_out if report in self.withheld_reports else "Included"))
        for removal in self.removals:
            is_kept = removal.manner is Manner.SET_ASIDE
            held = "Included, as set aside" if is_kept else "Redacted. Only the time and the reason are included"
            rows.append((f"{removal.what} (“{removal.reason}”)", held))
        for collection in self.contents.on_record(Collection):
            rows.append((f"The collection {collection.name}", "Left out, except for the names and scores in results"))
        return [
            *rows,
            ("Opinions, notes, figures and the latest results", "Included. Earlier drafts are left out"),
            ("The audit trail", f"Included, with the text of {withheld:,} of its {len(self.trail):,} entries withheld"),
            ("Folder paths and system accounts", "Left out"),
        ]


def write_hand_over_copy(case: Case, plan: HandOverPlan, path: Path, progress: Progress) -> None:
    """Write at `path`, which must not exist, the copy of a case for disclosure that `plan` describes.

    The copy's audit trail gains one entry, which lists what it keeps and any records that were rewritten for
    disclosure. Raises CaseError.
    """
    with closing(Storage(path, create=True, trail=plan.trail)) as copy, copy.write_transaction() as connection:
        writer = _CopyWriter(case, plan, connection)
        outputs = list(_disclosed_outputs(plan.contents))
        for done, file in enumerate(plan.files):
            progress(done, total := len(plan.files) + len(outputs))
            writer.add_file(file, lambda: progress(done, total))  # noqa: B023
        for done, output in enumerate(outputs, len(plan.files)):
            progress(done, len(plan.files) + len(outputs))
            with suppress(DamagedOutputError):  # The recipient's program computes it again.
                writer.add_model_output(output)
        writer.add_reports()
        writer.add_results()
        writer.finish()


def _disclosed_outputs(contents: Contents) -> Iterator[ModelOutput]:
    """Model output shows the words legibly, so none is copied for a collection's writing or from under a mask."""
    for output in contents.model_outputs.values():
        document = contents.documents.get(output.document)
        if document and document.revision == output.revision and not _is_masked_by_others(contents, document):
            yield output


def _is_masked_by_others(contents: Contents, document: Document) -> bool:
    sha = contents.exhibit_of(document.id).sha256
    pairs = ((document.edits_on(page), page_masks(contents, sha, page)) for page in document.pages)
    return any(with_masks(own, every) != own for own, every in pairs)


class _CopyWriter:
    """Fills the tables of a copy, and collects the detail of the entry that accounts for them."""

    def __init__(self, case: Case, plan: HandOverPlan, connection: sqlite3.Connection) -> None:
        self._case, self._plan, self._connection = case, plan, connection
        self._disclosed = AuditedState()
        for entry in plan.trail:
            self._disclosed.play_entry(entry)
        self._keeps: dict[str, list[str]] = {}
        self._added: dict[str, dict[str, Any]] = {}

    def _account_for(self, table: str, key: str, hashes: object) -> None:
        """Note that the copy holds an item, either as the real trail describes it or else as a new one."""
        if self._disclosed.table(table).get(key) == hashes:
            self._keeps.setdefault(table, []).append(key)
        else:
            self._added.setdefault(table, {})[key] = hashes

    def _add_original(self, data: bytes) -> str:
        store_original(self._connection, sha := sha256(data), data)
        self._account_for("originals", sha, self._disclosed.originals.get(sha, sha))
        return sha

    def add_file(self, file: DisclosedFile, checkpoint: Callable[[], None]) -> None:
        data = self._case.original(file.sha256)
        stored = self._add_original(data if file.is_whole else substitute_for(data, file, checkpoint))
        if not file.is_whole:
            self._added.setdefault("substitutes", {})[file.sha256] = stored
        for page, jpeg in masked_thumbnails(self._case, file):
            self._connection.execute("INSERT INTO thumbnails VALUES (?, ?, ?)", (file.sha256, page, jpeg))
            self._account_for("thumbnails", thumbnail_key(file.sha256, page), sha256(jpeg))

    def add_reports(self) -> None:
        for report in self._plan.contents.issued.values():
            if report not in self._plan.withheld_reports:
                self._add_original(self._case.original(report.sha256))

    def add_model_output(self, output: ModelOutput) -> None:
        case, key = self._case, output.key
        parts = case.model_output_body(key), case.profile(key), case.description(key)
        layout = case.layout(output.layout_key)
        self._connection.execute("INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)", (key, output.document, *parts))
        self._account_for("readings", key, [sha256(part) for part in parts])
        if layout:
            self._connection.execute("REPLACE INTO layouts VALUES (?, ?)", (output.layout_key, layout))
            self._account_for("layouts", output.layout_key, sha256(layout))

    def add_results(self) -> None:
        contents, stored = self._plan.contents, self._case.latest_result_rows()
        files = {sha for sha, _ in documents_on_pages(contents)}
        unused = max(map(int, self._disclosed.results), default=0)
        for result in contents.results:
            number, body = stored[result.kind, result.subject]
            if type(result).model_validate_json(body) != result:
                number, body = (unused := unused + 1), result.model_dump_json()
            row = result.kind, result.subject, body
            self._connection.execute("INSERT INTO results VALUES (?, ?, ?, ?)", (number, *row))
            self._account_for("results", str(number), sha256(*row))
        for key, result in {each.inputs: each for each in contents.results}.items():
            # The list gives the SHA-256 of each file that was searched, which would identify a redacted or foreign one.
            if self._case.inputs_body(key) and all(each.original in files for each in self._case.inputs(result)):
                self._connection.execute("INSERT INTO inputs VALUES (?, ?)", (key, self._case.inputs_body(key)))
                self._keeps.setdefault("inputs", []).append(key)

    def _restated_records(self, records: Mapping[tuple[str, str], Record]) -> Iterator[tuple[str, str, str | None]]:
        """Store the records, and yield a row for each that the disclosed trail does not give as it is."""
        audited = self._disclosed.records
        yield from ((*key, None) for key in audited.keys() - records.keys())
        for key, record in records.items():
            body = audited.get(key, WITHHELD_BODY)
            if body == WITHHELD_BODY or legacy.parse_record(record.kind, body) != record:
                yield *key, (body := record.model_dump_json())
            self._connection.execute("INSERT INTO records VALUES (?, ?, ?)", (*key, body))

    def finish(self) -> None:
        plan, case = self._plan, self._case
        inside = {each.sha256 for exhibit in plan.contents.on_record(Exhibit) for each in exhibit.joined}
        notice = HandOver(
            examiner=plan.contents.details.examiner,
            originals_left_out=len(
                case.stored_originals() - case.report_hashes() - inside - {each.sha256 for each in plan.files}
            ),
            reports_left_out=tuple(each.number for each in plan.withheld_reports),
            substituted=tuple(each.sha256 for each in plan.files if not each.is_whole),
            unexplained=tuple(each for each in plan.removals if each.id not in plan.contents.removals),
        )
        records = {(each.kind, each.id): each for each in (*plan.contents.records(), notice)}
        cited = sorted(case.cited_outputs() & {*self._keeps.get("readings", ()), *self._added.get("readings", ())})
        self._connection.executemany("INSERT INTO cited VALUES (?)", [(key,) for key in cited])
        detail = {
            "keeps": self._keeps,
            **self._added,
            "records": sorted(self._restated_records(records), key=json.dumps),
            "cited": cited,
            "alterations": [each.stored for each in plan.alterations],  # or a copy of an altered case would look intact
        }
        who = audit.actor(plan.contents.details.examiner, audit.HIDDEN_ACCOUNT)
        audit.append(self._connection, who, "Make hand-over copy", f"Of entries 1 to {plan.trail[-1].number}", detail)
