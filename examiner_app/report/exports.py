"""Exports a case's results as CSV for spreadsheets and as JSON for scripts."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from examiner_app import __version__
from examiner_app.case.figures.measuring import measurement_text
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.series import SeriesGroup, groups
from examiner_app.case.records import SERIES, BlindView, Details, Document, Omission, Opinion
from examiner_app.case.records.base import RECORD_TYPES, Record, now
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import RankingResult, Result
from examiner_app.case.review.handover import hand_over_notice
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.evidence.wording import wording
from examiner_app.report.data import collect_report_data
from examiner_app.report.saving import check_export, save_export
from examiner_app.signatures.wording import signature_wording

CSV_COLUMNS = (
    "case",
    "document",
    "exhibit_number",
    "sha256",
    "words",
    "outcome",
    "out_of_date",
    "rank",
    "writer",
    "score",
    "log10_lr",
    "strength",
    "series_group",
    "series_group_status",
    "series_out_of_date",
    "warnings",
    "examiner_opinion",
    "model_sha256",
    "synthetic",
    "reason",
    "reference",
    "withheld",
    "opinion_out_of_date",
    "case_altered",
    "not_added",
    "at_limit",
    "hand_over_copy",
    "kind",
    "by_chance",
    "removed",
)
Columns = dict[str, Any]

# A spreadsheet set to semicolons or tabs starts a new cell after one, and after a line break, whatever the quotes say.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CHANGED_AS_NUMBER = re.compile(
    rf"0\d+|\d{{12,}}|\d+e\d+|\d+([-/.,: ]+\d+)+|\d+ ?[ap]m?|{_MONTH}[-/. ]*\d[-/., \d]*|\d+[-/. ]*{_MONTH}[-/. \d]*",
    re.IGNORECASE,
)
"""Matches text that a spreadsheet would convert: 007 to 7, 1/2 to a date, 3E5 to 300000, or 2a to a time."""


def write_csv(case: Case, path: Path, *, model: str | None = None, replace: bool = False) -> None:
    """Write a CSV file with a row for each candidate of each questioned document, or one row if it has none."""
    check_export(case, path, replace=replace)
    source, text = collect_report_data(case, model=model), io.StringIO()
    table = csv.DictWriter(text, CSV_COLUMNS)
    table.writeheader()
    absent = (f"{each.label}: {each.explanation}" for each in source.contents.omissions.values() if not each.harmless)
    about_case = {
        "case_altered": " ".join(source.alterations),
        "not_added": " | ".join(absent),
        "hand_over_copy": hand_over_notice(source.contents),
        "removed": " | ".join(f"{each.what} ({each.manner.value}): {each.reason}" for each in source.removals),
    }
    for row in _rows(source.snapshot):
        table.writerow({key: _cell(key, value) for key, value in (row | about_case).items()})
    # Without a byte order mark, Excel reads the file in a legacy code page.
    save_export(case, path, "CSV export", text.getvalue().encode("utf-8-sig"))


def _cell(column: str, value: object) -> object:
    if not isinstance(value, str):
        return value
    converted = column in ("case", "exhibit_number") and _CHANGED_AS_NUMBER.fullmatch(value.strip())
    return f"'{escape_formula(value)}" if converted and escape_formula(value)[0] != "'" else escape_formula(value)


def write_json(case: Case, path: Path, *, model: str | None = None, replace: bool = False) -> None:
    """Write the case's records, results and audit trail as one JSON object, without the scans."""
    check_export(case, path, replace=replace)
    source = collect_report_data(case, model=model)
    contents, snapshot = source.contents, source.snapshot
    listed = (kind for kind in RECORD_TYPES if kind not in (Details.kind, Omission.kind))
    records = {kind: list(map(_plain, getattr(contents, kind).values())) for kind in listed}
    records["blind_views"] = records.pop(BlindView.kind)
    whole = {
        "program": __version__,
        "exported": now(),
        "alterations": source.verdict.problems,
        "not_added": [{"file": each.label, "cause": each.explanation} for each in contents.omissions.values()],
        "case": contents.details.model_dump(mode="json", exclude={"id", "logo"}),
        **records,
        "removals": list(map(_plain, source.removals)),
        "exhibits": [_plain(each) | {"id": key} for key, each in contents.exhibits.items()],
        "results": [_finding(snapshot, each) for each in contents.questioned],
        "known": _common(snapshot, contents.known) if contents.known and not contents.only_signatures else None,
        "series": _series(snapshot),
        "signatures": [
            result.model_dump(mode="json", exclude={"inputs"}) | _common(snapshot, result)
            for each in contents.signatures[None]
            if (result := contents.signature_results.get(each.id))
        ],
        "opinions": [
            _plain(each) | {"out_of_date": opinions.evidence_changed(contents, each)}
            for each in contents.opinions.values()
        ],
        "measurements": [
            _plain(each) | {"value": measurement_text(each.points, contents.page_size(each.document, each.page))}
            for each in contents.measurements.values()
        ],
        "audit_trail": [asdict(each) for each in source.trail],
    }
    save_export(case, path, "JSON export", json.dumps(whole, ensure_ascii=False, indent=1, allow_nan=False).encode())


def escape_formula(text: str) -> str:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    return _FORMULA.sub(r"\1'", text)


def _plain(record: Record) -> dict[str, Any]:
    return record.model_dump(mode="json")


def _common(snapshot: CaseSnapshot, result: Result) -> dict[str, Any]:
    return {
        "out_of_date": snapshot.out_of_date(result) or None,
        "provenance": result.provenance.model_dump(mode="json"),
        "warnings": [
            each.model_dump(mode="json") | {"message": snapshot.contents.explain(each, result)}
            for each in result.warnings
        ],
    }


def _candidates(snapshot: CaseSnapshot, result: RankingResult) -> list[dict[str, Any]]:
    scale = verbal_scale(snapshot.contents.details)
    return [
        {
            "rank": None if each.score is None else rank,
            "writer": snapshot.contents.name(each.writer, result),
            "writer_id": each.writer,
            "score": each.score,
            "log10_lr": each.log10_lr,
            "strength": wording(each.log10_lr, scale),
            "at_limit": each.at_limit,
            "by_chance": each.by_chance,
            "reference": each.reference or None,
            "withheld": each.withheld or None,
            "exemplars": each.exemplars,
        }
        for rank, each in enumerate(result.candidates, 1)
    ]


def _finding(snapshot: CaseSnapshot, document: Document) -> dict[str, Any]:
    result = snapshot.contents.rankings.get(document.id)
    named = {"document": document.id, "name": document.name}
    if result is None:
        return named | {"outcome": None, "candidates": [], "warnings": []}
    return named | {
        "words": result.words,
        "outcome": result.outcome.value,
        "reason": result.reason,
        "references": result.references,
        "unlisted": result.unlisted,
        "candidates": _candidates(snapshot, result),
        "plot": result.plot.model_dump(mode="json") if result.plot else None,
        **_common(snapshot, result),
    }


def _series(snapshot: CaseSnapshot) -> dict[str, Any] | None:
    result = snapshot.contents.series
    if result is None:
        return None
    found = [asdict(each) for each in groups(snapshot.contents)]
    return {"documents": result.documents, "scores": result.scores, "groups": found, **_common(snapshot, result)}


def _rows(snapshot: CaseSnapshot) -> Iterator[dict[str, Any]]:
    contents = snapshot.contents
    group_of = {each: group for group in groups(contents) for each in group.documents}
    for document in contents.all_questioned:
        exhibit, given = contents.exhibit_of(document.id), opinions.reported_opinions(contents, document.id)
        if document.is_signature:
            found, candidates = _signature_columns(snapshot, document)
        else:
            found, candidates = _handwriting_columns(snapshot, document, group_of[document.id])
            if not given and document.id not in contents.rankings:
                given = [
                    e
                    for e in opinions.reported_opinions(contents, SERIES)
                    if document.id in (e.documents or [document.id])
                ]
        row = {
            "case": contents.details.reference,
            "document": document.name,
            "exhibit_number": exhibit.number,
            "sha256": " | ".join(each.sha256 for each in exhibit.joined) or exhibit.sha256,
            "synthetic": "yes" if contents.details.synthetic else "no",
            "kind": "signature" if document.is_signature else "handwriting",
        }
        for candidate in candidates or [{}]:
            said = _opinion_on(contents, given, candidate.get("writer_id"))
            yield row | found | said | {key: value for key, value in candidate.items() if key in CSV_COLUMNS}


def _result_columns(snapshot: CaseSnapshot, result: Result) -> Columns:
    return {"out_of_date": snapshot.out_of_date(result), "model_sha256": result.provenance.model}


def _handwriting_columns(
    snapshot: CaseSnapshot, document: Document, group: SeriesGroup
) -> tuple[Columns, list[Columns]]:
    """Return the CSV values that describe the document, and those that describe each of its candidates."""
    contents, series = snapshot.contents, snapshot.contents.series
    result, reading = contents.rankings.get(document.id), contents.model_output(document.id)
    sources = filter(None, (result, contents.known) if result else ())
    warnings = [contents.explain(each, source) for source in sources for each in source.warnings]
    found: Columns = {"words": reading.words if reading else None}
    if series:
        warnings += [contents.explain(each, series) for each in series.warnings if document.id in each.documents]
        found |= {
            "series_group": group.number,
            "series_group_status": group.status,
            "series_out_of_date": snapshot.out_of_date(series),
            "model_sha256": series.provenance.model,
        }
    if result:
        found |= {"words": result.words, "outcome": result.outcome.value, "reason": result.reason}
        found |= _result_columns(snapshot, result)
    return found | {"warnings": " | ".join(dict.fromkeys(warnings))}, _candidates(snapshot, result) if result else []


def _signature_columns(snapshot: CaseSnapshot, document: Document) -> tuple[Columns, list[Columns]]:
    contents, result = snapshot.contents, snapshot.contents.signature_results.get(document.id)
    if result is None:
        return {}, []
    candidates = [
        {
            "rank": None if each.score is None else rank,
            "writer": contents.name(each.writer, result),
            "writer_id": each.writer,
            "strength": signature_wording(each.log10_lr, verbal_scale(contents.details)),
            **{name: getattr(each, name) for name in ("score", "log10_lr", "at_limit", "withheld")},
        }
        for rank, each in enumerate(result.candidates, 1)
    ]
    warnings = " | ".join(contents.explain(each, result) for each in result.warnings)
    return _result_columns(snapshot, result) | {"warnings": warnings}, candidates


def _opinion_on(contents: Contents, given: list[Opinion], writer: str | None) -> dict[str, str]:
    """Return the CSV values for the opinions on this writer, or else for those on the document as a whole.

    A row without a writer gets all the opinions.
    """
    given = [each for each in given if each.conclusion]
    if writer:
        given = [each for each in given if each.writer == writer] or [
            e for e in given if not e.writer and not e.alteration
        ]
    several = len({each.examiner for each in given}) > 1
    said = []
    for each in given:
        about = opinions.subject_names(contents, each) if each.documents else [opinions.party_name(contents, each)]
        said.append(
            ": ".join(filter(None, (each.examiner * several, "" if writer else ", ".join(about), each.conclusion)))
        )
    moved = any(opinions.evidence_changed(contents, each) for each in given)
    return {"examiner_opinion": " | ".join(said), "opinion_out_of_date": opinions.EVIDENCE_CHANGED * moved}
