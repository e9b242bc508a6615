"""The report's account of how it was made: the program, the model and the audit trail."""

from collections.abc import Iterator, Sequence

from examiner_app import __version__
from examiner_app.case.audit import Entry
from examiner_app.case.results import Provenance
from examiner_app.case.review_records import TrailLine
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    HASH,
    SMALL,
    Cell,
    Strip,
    Style,
    bullets,
    caption,
    facts,
    paragraph,
    subheading,
    table,
    together,
    when,
)
from examiner_app.text import counted

_TRAIL, _DIGEST = Style(7.2), Style(8.5, mono=True)
_CLLR = "Cllr measures how well the ratios served on test writing: 0 is perfect, and 1 is no better than giving none."


def method(source: Source) -> Iterator[Strip]:
    contents = source.contents
    yield from paragraph(
        "The program finds the handwritten words or signatures on each page, describes them with a neural network, "
        "and scores how "
        "alike two descriptions are. It finds leads and lays out evidence. It forms no opinion."
    )
    yield from facts([("Report written by", f"Examiner {__version__}")])
    runs: dict[str, list[Provenance]] = {}
    for result in contents.results:
        runs.setdefault(result.provenance.model, []).append(result.provenance)
    for sha, made in runs.items():
        card = contents.models.get(sha)
        yield from subheading(f"Model: {card.name}" if card else "A model whose card is not in the case")
        programs = {f"Examiner {each.program}, page layout version {each.layout_version}" for each in made}
        devices = {f"{each.devices}. {each.device_reason * (each.devices == each.device.upper())}" for each in made}
        parts = sorted({f"{name} {digest[:16]}" for each in made for name, digest in each.method.items()})
        yield from facts(
            [
                ("SHA-256", (sha, _DIGEST)),
                ("Run by", "\n".join(sorted(programs))),
                ("Its parts", ("\n".join(parts), _DIGEST) if parts else ""),
                ("Device", "\n".join(sorted(devices))),
                ("Trained on", card.training_data if card else ""),
                ("Terms", card.terms if card else ""),
            ]
        )
        if card and card.limits:
            yield from caption("Limits")
            yield from bullets(card.limits)
        yield from caption("Validation")
        if card and card.validation:
            yield from table([1, 3], card.validation.items())
            yield from paragraph(_CLLR, SMALL) if any("Cllr" in "".join(e) for e in card.validation.items()) else ()
        else:
            yield from paragraph("This model carries no validation figures.")


def integrity(source: Source) -> Iterator[Strip]:
    problems, trail = len(source.alterations), source.trail
    found = f"found {counted(problems, 'problem')}, listed at the start" if problems else "passed"
    text = (
        f"The check of {counted(source.verdict.originals, 'original')} and of the audit trail, made for this document, "
        f"{found}. Each entry's hash covers all those before it, so the last one, printed here, vouches for the case "
        "as reported. The trail cannot prove who was at the keyboard, that the computer's clock was right, or that the "
        "whole file was not rewritten beforehand."
    )
    yield from together(paragraph(text))
    issued = [
        f"Number {each.number}, {each.time[:10]}, SHA-256 {each.sha256[:16]}…"
        for each in source.contents.issued.values()
    ]
    yield from facts(
        [
            ("Case file", source.holdings.case.path.name),
            ("Last entry", str(trail[-1].number) if trail else "The trail is empty."),
            ("Its hash", (trail[-1].hash, _DIGEST) if trail else ""),
            *(("Copied at hash", (each.trail[-1].hash, _DIGEST)) for each in source.contents.handovers.values()),
            ("Earlier reports", "\n".join(issued)),
        ]
    )


def trail(source: Source) -> Iterator[Strip]:
    for copy in source.contents.handovers.values():
        yield from subheading("The full case, until this copy was made")
        yield from _entries(copy.trail)
        yield from subheading("This copy")
    yield from _entries(source.trail)


def _entries(entries: Sequence[Entry | TrailLine]) -> Iterator[Strip]:
    rows: Iterator[list[Cell]] = (
        [
            str(each.number),
            [when(each.time), (each.actor, SMALL)],
            [(each.action, Style(7.2, bold=True)), each.summary],
            each.hash[:8],
        ]
        for each in entries
    )
    header = ["No.", "When, and by whom", "Action", "Hash"]
    yield from table([20, 98, 303, 38], rows, header, styles=[_TRAIL] * 3 + [HASH])
