"""The report's sections on the program and its models, the integrity of the case file, and the audit trail."""

from collections.abc import Iterator, Sequence

from examiner_app import __version__
from examiner_app.case.records.reviews import TrailLine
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
from examiner_app.signatures.card_wording import printed_limits, printed_validation
from examiner_app.text import counted

_TRAIL, _DIGEST = TextStyle(7.2), TextStyle(8.5, mono=True)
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
    yield from key_value_table([("Program", f"Examiner, version {__version__}, wrote this report.")])
    runs = group_by((result.provenance for result in contents.results), lambda provenance: provenance.model)
    for sha, made in runs.items():
        card = contents.models.get(sha)
        if card and any(each.provenance.model == sha for each in contents.signature_results.values()):
            card = card.changed(limits=printed_limits(card.limits), validation=printed_validation(card.validation))
        yield from subheading(f"Model: {card.name}" if card else "A model whose description is not stored in the case")
        programs = {f"Examiner {each.program}, page layout version {each.layout_version}" for each in made}
        devices = {f"{each.devices}. {each.device_reason * (each.devices == each.device.upper())}" for each in made}
        parts = sorted({f"{name} {digest[:16]}" for each in made for name, digest in each.method.items()})
        yield from key_value_table(
            [
                ("SHA-256", (sha, _DIGEST)),
                ("Program version", "\n".join(sorted(programs))),
                ("Hashes of the program's parts", ("\n".join(parts), _DIGEST) if parts else ""),
                ("Computed on", "\n".join(sorted(devices))),
                ("Trained on", card.training_data if card else ""),
                ("Terms of use", card.terms if card else ""),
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


def trail_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section that lists the audit trail.

    For a hand-over copy in the old file format 2, the original case's trail is listed before the copy's own.
    """
    for copy in (each for each in source.contents.handovers.values() if each.trail):
        yield from subheading("The full case, until this copy was made")
        yield from _entries(copy.trail)
        yield from subheading("This copy")
    yield from _entries(source.trail)


def _entries(entries: Sequence[AuditEntry | TrailLine]) -> Iterator[ReportElement]:
    rows: Iterator[list[Cell]] = (
        [
            str(each.number),
            [
                format_time(each.time),
                (each.actor.rpartition(" (")[0] if isinstance(each, AuditEntry) else each.actor, SMALL),
            ],
            [(each.action, TextStyle(7.2, bold=True)), each.summary],
            each.hash[:8],
        ]
        for each in entries
    )
    header = ["No.", "When, and by whom", "Action", "Hash"]
    yield from table([20, 98, 303, 38], rows, header, styles=[_TRAIL] * 3 + [HASH])
