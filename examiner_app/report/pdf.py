"""The report: its order, its front matter, the examiner's part and the record of how it was made."""

import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path

from examiner_app import __version__
from examiner_app.case.audit import Entry
from examiner_app.case.contents import MOVED_ON, Contents
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.measuring import measurement_text
from examiner_app.case.records import SERIES, now
from examiner_app.case.results import Provenance
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.case.verify import Verdict, verify_and_record
from examiner_app.report import pages
from examiner_app.report.chart import Charts
from examiner_app.report.exhibits import exhibits
from examiner_app.report.findings import findings, propositions, when
from examiner_app.report.saving import check_export, save
from examiner_app.report.typeset import (
    ACCENT,
    CELL,
    FIGURE,
    HASH,
    MUTED,
    SMALL,
    STRONG,
    Cell,
    Strip,
    Style,
    caption,
    facts,
    heading,
    isolated,
    panel,
    paragraph,
    rule,
    space,
    subheading,
    table,
    together,
)
from examiner_app.text import counted

_TITLE = "Handwriting examination report"
_TRAIL = Style(7.5)
_VIEWS = {
    False: "View recorded blind, before names and scores were shown",
    True: "View recorded with names and scores hidden, but after the ranking had been on show: it is not blind",
    None: "View recorded with names and scores hidden. Whether they had been on show before was not recorded",
}


def write_pdf(
    case: Case,
    path: Path,
    checkpoint: Callable[[], None] = lambda: None,
    *,
    model: str | None = None,
    replace: bool = False,
) -> None:
    """Reports the case as it stands, and examines nothing. `checkpoint` is called often: raise from it to cancel.

    Results of another `model` than this SHA-256 are marked out of date. On a worker thread, the Qt application must
    exist already. Raises CaseError.
    """
    check_export(case, path, replace=replace)
    pages.start_qt()
    holdings, verdict = Holdings(case), verify_and_record(case, checkpoint)
    with case.storage.mutex:  # so that the trail ends where the contents do
        snapshot, trail = dataclasses.replace(holdings.snapshot(), model=model), case.trail()
    details = snapshot.contents.details

    def strips() -> Iterator[Strip]:
        for strip in _report(holdings, snapshot, trail, verdict, checkpoint):
            checkpoint()
            yield strip

    footer = ["SYNTHETIC HANDWRITING" * details.synthetic, _TITLE, isolated(details.reference)]
    title = f"{_TITLE}: {details.reference}" if details.reference else _TITLE
    save(case, path, "report", pages.render(strips(), title, " · ".join(filter(None, footer)), checkpoint))


def _report(
    holdings: Holdings, snapshot: CaseSnapshot, trail: list[Entry], verdict: Verdict, checkpoint: Callable[[], None]
) -> Iterator[Strip]:
    case, contents = holdings.case, snapshot.contents
    yield from _front(case, snapshot, verdict)
    charts = Charts(holdings, snapshot, checkpoint)
    sections = [
        ("The examiner's opinion", _signed(list(_opinions(contents)))),
        ("The propositions", propositions(contents)),
        ("The program's findings", findings(snapshot, charts)),
        *([("The examiner's comparison chart", charts.pinned())] if contents.pins else []),
        *([("The examiner's measurements", _measurements(contents))] if contents.measurements else []),
        ("Exhibits", exhibits(case, contents)),
        ("Method, validation and limits", _method(contents)),
        ("Audit trail", _trail(trail, verdict)),
    ]
    for number, (title, section) in enumerate(sections, 1):
        yield from heading(f"{number}  {title}")
        yield from section


def _front(case: Case, snapshot: CaseSnapshot, verdict: Verdict) -> Iterator[Strip]:
    contents, details = snapshot.contents, snapshot.contents.details
    yield from paragraph(_TITLE, Style(21, True, ACCENT))
    if details.laboratory:
        yield from paragraph(details.laboratory, Style(11.5, colour=MUTED))
    yield space(6)
    exemplars = len(contents.documents) - len(contents.questioned)
    material = f"{counted(len(contents.questioned), 'questioned document')}; "
    material += f"{counted(exemplars, 'exemplar')} from {counted(len(contents.writers), 'known writer')}"
    yield from facts(
        [
            ("Case", details.reference or "No reference given"),
            ("Examiner", details.examiner or "Not named"),
            ("Request", details.request),
            ("Material", material),
            (
                "Collections",
                [each.name for key, each in contents.collections.items() if key not in snapshot.unavailable],
            ),
            ("Case file", case.path.name),
            ("Written", when(now())),
        ]
    )
    if details.synthetic:
        yield from panel(
            ("Synthetic handwriting", STRONG), "A program drew these pages. No person wrote them.", alert=True
        )
    if verdict.problems:
        yield from panel(("The case file has been altered", STRONG), *verdict.problems, alert=True)
    if missing := [each for each in contents.omissions.values() if not each.harmless]:
        title = "An import was interrupted" if contents.waiting else "Some files could not be added"
        text = f"{counted(len(missing), 'file')} handed over took no part. They are listed under Exhibits."
        yield from panel((title, STRONG), text, alert=True)
    for key, cause in snapshot.unavailable.items():
        name = isolated(contents.collections[key].name)
        yield from panel((f"The collection {name} cannot be opened", STRONG), cause, alert=True)
    if any(snapshot.out_of_date(each) for each in contents.results):
        yield from panel(("Some results are out of date", STRONG), "Each is marked where it appears.", alert=True)


def _opinions(contents: Contents) -> Iterator[Strip]:
    yield from together(
        paragraph("The opinions here are the examiner's own, and no part of the program's output.", SMALL)
    )
    subjects = {key: contents.name(key) for key in contents.documents} | {SERIES: "The series"}
    for key, name in subjects.items():
        opinions, view = contents.opinions_on(key), contents.views.get(key)
        if opinions or view:
            yield from subheading(name)
        for opinion in opinions:
            if contents.has_moved_on(opinion):
                yield from together(panel(MOVED_ON, alert=True))
            yield from paragraph(opinion.conclusion, STRONG)
            yield from paragraph(opinion.reasons)
            yield from paragraph(_recorded(opinion.examiner, opinion.time), SMALL)
        if view:
            yield from caption(_VIEWS[view.after_ranking])
            closest = f"{isolated(contents.name(view.writer))}, shown as {view.alias}" if view.writer else "None"
            yield from facts([("Closest writer", closest), ("Remarks", view.text)])
            yield from paragraph(_recorded(view.examiner, view.time), SMALL)
    without = [contents.name(each.id) for each in contents.questioned if not contents.opinions_on(each.id)]
    if not contents.opinions:
        yield from paragraph("No opinion has been recorded. What follows is the program's output alone.")
    elif without and not contents.opinions_on(SERIES):
        yield from paragraph(f"No opinion has been recorded on: {'; '.join(map(isolated, without))}.")


def _signed(section: list[Strip]) -> Iterator[Strip]:
    """The line to sign on never stands on a page without some of what is signed."""
    yield from section[:-3]
    yield from together([*section[-3:], space(32), rule(MUTED)])
    yield from table([2, 1], [["Signature", "Date"]], styles=[SMALL, SMALL], ruled=False)


def _recorded(examiner: str, time: str) -> str:
    return f"Recorded {when(time)}{f' by {isolated(examiner)}' if examiner else ''}."


def _measurements(contents: Contents) -> Iterator[Strip]:
    rows = (
        [
            contents.name(each.document),
            str(each.page + 1),
            " to ".join(f"({x:.0f}, {y:.0f})" for x, y in each.points),
            measurement_text(each.points, contents.page_size(each.document, each.page)),
            each.note,
        ]
        for each in contents.measurements.values()
    )
    header = ["Document", "Page", "Points, in pixels", "Value", "Note"]
    return table([120, 24, 120, 55, 140], rows, header, styles=[CELL, FIGURE, CELL, FIGURE])


def _method(contents: Contents) -> Iterator[Strip]:
    yield from paragraph(
        "The program finds the handwritten words on each page, describes them with a neural network, and scores how "
        "alike two descriptions are. It finds leads and lays out evidence. It forms no opinion."
    )
    yield from facts([("Report written by", f"Examiner {__version__}")])
    runs: dict[str, list[Provenance]] = {}
    for result in contents.results:
        runs.setdefault(result.provenance.model, []).append(result.provenance)
    for sha, made in runs.items():
        card = contents.models.get(sha)
        yield from subheading(f"Model {card.name}" if card else "A model whose card is not in the case")
        programs = {f"Examiner {each.program}, page layout version {each.layout_version}" for each in made}
        devices = {f"{each.devices}. {each.device_reason * (each.devices == each.device.upper())}" for each in made}
        parts = sorted({f"{name} {digest[:16]}" for each in made for name, digest in each.method.items()})
        yield from facts(
            [
                ("SHA-256", (sha, Style(8.5, mono=True))),
                ("Run by", "\n".join(sorted(programs))),
                ("Its parts", ("\n".join(parts), Style(8.5, mono=True)) if parts else ""),
                ("Device", "\n".join(sorted(devices))),
                ("Trained on", card.training_data if card else ""),
                ("Terms", card.terms if card else ""),
            ]
        )
        yield from caption("Validation")
        if card and card.validation:
            yield from table([1, 3], card.validation.items())
        else:
            yield from paragraph("This model carries no validation figures.")
        if card and card.limits:
            yield from caption("Limits")
            yield from table([1, 90], (["•", each] for each in card.limits), ruled=False)


def _trail(trail: list[Entry], verdict: Verdict) -> Iterator[Strip]:
    found = f"found {counted(len(verdict.problems), 'problem')}, listed at the start" if verdict.problems else "passed"
    yield from paragraph(
        f"The check of {counted(verdict.originals, 'original')} and of the trail, made for this report, {found}. Each "
        "entry's hash covers all those before it, so the last one, printed here, vouches for the case as reported. The "
        "trail cannot prove who was at the keyboard, that the computer's clock was right, or that the whole file was "
        "not rewritten before this report."
    )
    yield from facts(
        [("Last entry's hash", (trail[-1].hash, Style(8.5, mono=True)) if trail else "The trail is empty.")]
    )
    rows: Iterator[list[Cell]] = (
        [
            str(each.number),
            [when(each.time), (each.actor, SMALL)],
            [(each.action, Style(7.5, bold=True)), each.summary],
            each.hash[:8],
        ]
        for each in trail
    )
    header = ["No.", "When, and by whom", "Action", "Hash"]
    yield from table([22, 100, 298, 39], rows, header, styles=[_TRAIL] * 3 + [HASH])
