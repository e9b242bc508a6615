"""The report's sections on the program and its models, the integrity of the case file, and the audit trail."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from examiner_app import __version__
from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import RECEIVE_FILES
from examiner_app.case.records.reviews import TrailLine
from examiner_app.case.review.disclosed_trail import subjects_of
from examiner_app.case.store.audit import AuditEntry
from examiner_app.grouping import group_by
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    HASH,
    SMALL,
    Cell,
    ReportElement,
    TextStyle,
    bullets,
    caption,
    format_time,
    keep_together,
    key_value_table,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.error_rates import validation_for_case
from examiner_app.report.prompts import without_prompts
from examiner_app.signatures.card_wording import printed_limits, printed_validation
from examiner_app.text import counted

_TRAIL, _DIGEST = TextStyle(7.2), TextStyle(8.5, mono=True)
_LONGEST_RUN = 5
_SUMMED_UP = (
    "Routine entries of the audit trail are summarised here. They are listed one by one when the audit trail is "
    "printed as a separate document."
)
_ROUTINE_FIELDS = frozenset({"originals", "readings", "results"})
"""An audit entry with one of these fields stored a file, or something that the program computed."""
_EQUAL_ERROR = (
    "The equal error rate is the error rate at the score for which false matches and missed matches are equally "
    "frequent."
)
_CLLR = (
    "Cllr (the log-likelihood-ratio cost) measures the quality of the likelihood ratios on test material whose "
    "writers are known. A value of 0 is perfect, and a value of 1 is no more useful than giving no ratio."
)


def method_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that describes the program and each model used, with its limits and validation results."""
    contents = source.contents
    yield from paragraph(
        "The program finds the handwritten words or signatures on each page. A neural network, called the model, "
        "converts them into a numerical description, and the program scores how similar two descriptions are. The "
        "program suggests leads and presents evidence, but it does not form an opinion. The hashes below are digital "
        "fingerprints that identify exactly which model and program were used."
    )
    yield from key_value_table(
        [("Program", f"This document was produced with the computer program Examiner, version {__version__}.")]
    )
    runs = group_by((result.provenance for result in contents.results), lambda provenance: provenance.model)
    for sha, made in runs.items():
        card = contents.models.get(sha)
        if card and any(each.provenance.model == sha for each in contents.signature_results.values()):
            card = card.changed(limits=printed_limits(card.limits), validation=printed_validation(card.validation))
        elif card:
            card = card.changed(validation=validation_for_case(contents, card))
        yield from subheading(f"Model: {card.name}" if card else "A model whose description is not stored in the case")
        programs = {f"Examiner {each.program}, page layout version {each.layout_version}" for each in made}
        parts = sorted({digest(each.method) for each in made if each.method})
        yield from key_value_table(
            [
                ("SHA-256", (sha, _DIGEST)),
                ("Program version", "\n".join(sorted(programs))),
                ("Hash of the method", ("\n".join(parts), _DIGEST) if parts else ""),
                ("Computed on", ", ".join(sorted({each.devices for each in made}))),
                ("Trained on", card.training_data if card else ""),
                ("Terms of use", without_prompts(card.terms) if card else ""),
            ]
        )
        if card and card.limits:
            yield from caption("Limits")
            yield from bullets(card.limits)
        yield from caption("Validation")
        if card and card.validation:
            yield from table([1, 3], card.validation.items())
            printed = " ".join(map(" ".join, card.validation.items())).lower()
            for term, definition in (("equal error", _EQUAL_ERROR), ("cllr", _CLLR)):
                if term in printed:
                    yield from paragraph(definition, SMALL)
        else:
            yield from paragraph("No validation results are recorded for this model.")


def integrity_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that gives the result of verifying the case file, and the audit trail's last hash."""
    problems, trail = len(source.alterations), source.trail
    found = (
        f"The check found {counted(problems, 'problem')}, listed on the first page" if problems else "The check passed"
    )
    text = (
        f"Before writing this document, the program checked {counted(source.verdict.originals, 'original file')} and "
        f"the audit trail for alterations. {found}. The audit trail lists every change to the case. Each entry has a "
        "hash (a digital fingerprint) that depends on all earlier entries, so the last hash, printed below, can be "
        "used to detect any later alteration of those entries, also in a hand-over copy. The audit trail cannot "
        "prove who used the computer or that its clock was correct. "
        "It also cannot show whether the whole case file was rewritten before this "
        "document was made."
    )
    yield from keep_together(paragraph(text))
    issued = [
        f"Number {each.number}, {each.time[:10]}, SHA-256 {each.sha256[:16]}…"
        for each in source.contents.issued.values()
    ]
    yield from key_value_table(
        [
            ("Case file", source.holdings.case.path.name),
            ("Last entry's number", str(trail[-1].number) if trail else "The trail is empty."),
            ("Last entry's hash", (trail[-1].hash, _DIGEST) if trail else ""),
            *(
                ("Last hash of the full case", (each.trail[-1].hash, _DIGEST))
                for each in source.contents.handovers.values()
                if each.trail
            ),
            ("Earlier reports", "\n".join(issued)),
        ]
    )


def trail_section(source: ReportData, *, in_full: bool = False) -> Iterator[ReportElement]:
    """Yield the report section that lists the audit trail, the log of every change to the case.

    Unless `in_full` is true, a long run of routine entries, such as those that add scans, is summed up in one row. If
    the case is a copy for another party that stores the original case's trail separately (file format 2), that trail is
    listed first.
    """
    for copy in (each for each in source.contents.handovers.values() if each.trail):
        yield from subheading("The full case, until this copy was made")
        yield from _entries(copy.trail, in_full)
        yield from subheading("This copy")
    yield from _entries(source.trail, in_full)


def _entries(entries: Sequence[AuditEntry | TrailLine], in_full: bool) -> Iterator[ReportElement]:
    def who(entry: AuditEntry | TrailLine) -> str:
        return entry.actor.rpartition(" (")[0] if isinstance(entry, AuditEntry) else entry.actor

    def row(first: AuditEntry | TrailLine, last: AuditEntry | TrailLine, action: str, summary: str) -> list[Cell]:
        return [
            str(first.number) if first is last else f"{first.number}–{last.number}",
            [format_time(first.time), (who(first), SMALL)],
            [(action, TextStyle(7.2, bold=True)), summary],
            last.hash[:8],
        ]

    rows = []
    for (is_routine, _), those in groupby(entries, lambda each: (_is_routine(each), who(each))):
        run = list(those)
        if in_full or not is_routine or len(run) <= _LONGEST_RUN:
            rows += [row(each, each, each.action, each.summary) for each in run]
        else:
            actions = "; ".join(f"{name} ({count:,})" for name, count in Counter(e.action for e in run).items())
            rows.append(row(run[0], run[-1], actions, _SUMMED_UP))
    header = ["No.", "When, and by whom", "Action", "Hash"]
    yield from table([34, 98, 289, 38], rows, header, styles=[_TRAIL] * 3 + [HASH])


def _is_routine(entry: AuditEntry | TrailLine) -> bool:
    """Return whether an entry only listed or stored files, or stored something that the program computed."""
    if not isinstance(entry, AuditEntry) or not subjects_of(entry).is_readable:
        return False
    return entry.action == RECEIVE_FILES or not _ROUTINE_FIELDS.isdisjoint(entry.fields)
