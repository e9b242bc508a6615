"""The annex's sections on the handwriting rankings and on the scores within a series."""

from collections.abc import Iterator, Sequence

import numpy as np

from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.series import groups
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import RankingResult, Result
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.evidence.results import Candidate, Outcome
from examiner_app.evidence.wording import ORDER_NOTE, OUTCOME_TITLES, chance_text, ratio_text, wording
from examiner_app.grouping import group_by
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    NUMBER_STYLE,
    SMALL,
    STRONG,
    Cell,
    ReportElement,
    Space,
    bidi_isolate,
    caption,
    elements_in,
    format_time,
    keep_together,
    panel,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.named_writers import MAX_NAMED_RANK, listed_candidates
from examiner_app.report.ratio_guide import propositions
from examiner_app.report.word_chart import WordCharts
from examiner_app.text import counted

_SCORES = (
    "Each known writer is a candidate. A candidate's score measures how similar that person's exemplars (samples of "
    "known writing) are to the questioned writing. A low score does not exclude a writer, and a high score does not "
    "identify one. A “lead” means only that the first candidate is similar enough to deserve an examiner's "
    "attention, given the number of writers searched."
)


def candidates_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that ranks the known writers for each questioned document."""
    contents, snapshot = source.contents, source.snapshot
    compared = [each for each in contents.questioned if contents.candidate_writers or each.id in contents.rankings]
    if any(each.log10_lr is not None for result in contents.rankings.values() for each in result.candidates):
        yield from subheading("The propositions")
        yield from propositions(contents.details.same_writer, contents.details.different_writer)
    if any(result.candidates for result in contents.rankings.values()):
        yield from paragraph(_SCORES)
    detailed = [each for each in compared if each.id in source.featured]
    if briefly := [each for each in compared if each.id not in source.featured]:
        yield from _first_candidates(source, briefly)
    charts = WordCharts(source.holdings, snapshot, source.checkpoint, [each.id for each in detailed])
    for document in detailed:
        yield from subheading(contents.name(document.id))
        yield from _ranking(source, document)
        yield from charts.chosen(document.id)
    if contents.known and contents.known.warnings and not contents.only_signatures:
        yield from subheading("The known writing")
        yield from stale_result_panel(snapshot, contents.known)
        yield from warnings_panel(source, contents.known)


def stale_result_panel(snapshot: CaseSnapshot, result: Result) -> Iterator[ReportElement]:
    """Yield a warning if the result is out of date, and nothing otherwise."""
    if reason := snapshot.out_of_date(result):
        yield from keep_together(panel(("Out of date: do not rely on this result", STRONG), reason, alert=True))


def provenance_line(result: Result) -> Cell:
    """Return the sentence that says when, with which model and on which device a result was computed."""
    made = result.provenance
    return (
        f"This result was computed on {format_time(made.time)}, with model {made.model[:12]} on the {made.devices}.",
        SMALL,
    )


def _first_candidates(source: ReportData, documents: Sequence[Document]) -> Iterator[ReportElement]:
    """Yield a table with one row for each document, for a case that has too many to print every ranking."""
    contents = source.contents

    def row(document: Document) -> list[Cell]:
        name, result = contents.name(document.id), contents.rankings.get(document.id)
        if result is None:
            return [name, "Not compared", "", "", ""]
        outcome = OUTCOME_TITLES[result.outcome] + ", out of date" * bool(source.snapshot.out_of_date(result))
        if not result.candidates or result.candidates[0].score is None:
            return [name, outcome, "", "", ""]
        first = result.candidates[0]
        ratio = "–" if first.log10_lr is None else ratio_text(first.log10_lr, first.at_limit)
        return [name, outcome, contents.name(first.writer, result), f"{first.score:z.2f}", ratio]

    header = ["Questioned", "Outcome", "First candidate", "Score", "Likelihood ratio"]
    styles = [CELL_STYLE] * 3 + [NUMBER_STYLE] * 2
    yield from table([150, 85, 120, 28, 74], map(row, documents), header, styles=styles)
    yield from paragraph(
        (
            "The other candidates for these documents are listed in the spreadsheet (CSV file) that can be exported "
            "from the case."
        ),
        SMALL,
    )
    results = filter(None, (contents.rankings.get(each.id) for each in documents))
    yield from warnings_panel(source, *results, with_subjects=True)


def warnings_panel(source: ReportData, *results: Result, with_subjects: bool = False) -> Iterator[ReportElement]:
    """Yield a report panel that lists the warnings of the given results, or nothing if there are none.

    Each distinct message is printed once, with the names of the documents or writers that it is about. If
    `with_subjects` is true, the names include the questioned document whose comparison raised the warning.
    """
    concerned, omitted = dict[str, list[str]](), 0
    for result in results:
        for each in result.warnings:
            if each.writer in source.unnamed:
                omitted += 1
                continue
            keys = filter(None, (result.subject * with_subjects, each.writer, *each.documents))
            names = ", ".join(bidi_isolate(source.contents.name(key, result)) for key in dict.fromkeys(keys))
            concerned.setdefault(each.message, []).append(names)
    texts = [": ".join(filter(None, ("; ".join(filter(None, names)), text))) for text, names in concerned.items()]
    if omitted:
        texts.append(f"This report omits {counted(omitted, 'warning')} about collection writers whom it does not name.")
    if texts:
        yield from panel(("The program's warnings", CELL_STRONG), *((f"• {e}", CELL_STYLE) for e in texts), alert=True)


def _ranking(source: ReportData, document: Document) -> Iterator[ReportElement]:
    contents, snapshot = source.contents, source.snapshot
    result = contents.rankings.get(document.id)
    if result is None:
        yield from paragraph("This document has not been compared with the known writers.")
        return
    yield from stale_result_panel(snapshot, result)
    outcome = OUTCOME_TITLES[result.outcome]
    if result.outcome is Outcome.LEAD:
        outcome += f": {bidi_isolate(contents.name(result.candidates[0].writer, result))}"
    writers = counted(len(result.candidates) + result.unlisted, "known writer")
    searched = f"The program compared {counted(result.words, 'handwritten word')} with the writing of {writers}."
    summary = panel(
        (outcome, STRONG), result.reason, (searched if result.candidates else "", SMALL), provenance_line(result)
    )
    yield from keep_together(summary) if result.candidates else summary
    yield from warnings_panel(source, result)
    if result.candidates:
        listed = listed_candidates(result)
        yield from table(
            [22, 100, 46, 28, 74, 178],
            (_candidate(contents, result, rank, each) for rank, each in listed),
            ["Rank", "Known writer", "Exemplars", "Score", "Likelihood ratio", "Strength of evidence"],
            styles=[CELL_STYLE, CELL_STYLE, NUMBER_STYLE, NUMBER_STYLE, NUMBER_STYLE],
        )
        if more := len(result.candidates) + result.unlisted - len(listed):
            yield from paragraph(
                f"This table omits {counted(more, 'writer')} from a collection who ranked below the first "
                f"{MAX_NAMED_RANK}. The CSV export lists "
                f"{'the most similar of them' if result.unlisted else 'them all'}.",
                SMALL,
            )
        yield from paragraph(ORDER_NOTE if len(result.candidates) > 1 else "", SMALL)
        for name, text in result.references.items():
            yield from paragraph(f"Reference population ({name}): {text}", SMALL)
        if result.outcome is Outcome.TOO_LITTLE_WRITING:
            yield from paragraph(
                "There is too little questioned writing for these scores or their order to be reliable.", SMALL
            )
        elif sum(each.log10_lr is not None for each in result.candidates) > 1:
            yield from paragraph(
                (
                    "Each likelihood ratio treats its candidate as the only person compared. The more writers are "
                    "compared, the more likely it is that someone gets a high ratio by chance. The program allows for "
                    "this when it suggests a lead, but not in the ratios."
                ),
                SMALL,
            )
        elif all(each.log10_lr is None for each in result.candidates):
            yield from paragraph("Without a likelihood ratio, a score neither supports nor excludes a writer.", SMALL)
    if result.plot:
        yield from caption(
            f"The score of {bidi_isolate(contents.name(document.id))} for "
            f"{bidi_isolate(contents.name(result.candidates[0].writer, result))}, beside other scores"
        )
        yield figures.score_plot_drawing(result.plot)
        key = "The horizontal axis shows the score: the further to the right, the more similar the writing."
        key += " The height of a shaded area shows how often such a score occurred." * bool(result.plot.same_writer)
        yield from paragraph(key, SMALL)
        if not result.plot.same_writer:
            yield from paragraph("The model has no reference population for this comparison.", SMALL)


def _candidate(contents: Contents, result: RankingResult, rank: int, candidate: Candidate) -> list[Cell]:
    name = contents.name(candidate.writer, result)
    if candidate.score is None:
        return ["–", name, "0", "–", "–", "Not compared: no usable exemplar"]
    ratio = candidate.log10_lr
    strength = result.own_withheld_reason(candidate) or wording(ratio, verbal_scale(contents.details))
    return [
        str(rank) if len(result.candidates) > 1 else "–",  # a rank means nothing for a single candidate
        (name, CELL_STRONG if rank == 1 and result.outcome is Outcome.LEAD else CELL_STYLE),
        str(len(candidate.exemplars)),
        f"{candidate.score:z.2f}",
        "–" if ratio is None else ratio_text(ratio, candidate.at_limit),
        strength if candidate.by_chance is None else [strength, (chance_text(candidate.by_chance), SMALL)],
    ]


def series_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section with the score of every pair of questioned documents, and the program's own grouping."""
    contents, result = source.contents, source.contents.series
    if result is None or len(contents.questioned) < 2:
        return
    found = groups(contents)
    yield from stale_result_panel(source.snapshot, result)
    index = {key: number for number, key in enumerate(result.documents)}
    members = [[index[key] for key in group.documents if key in index] for group in found]
    order = [number for each in members for number in each]
    if len(order) > 1:
        scores = np.array(result.scores, dtype=float)[np.ix_(order, order)]
        labels = (each.title.partition(" (")[0] or contents.name(each.documents[0]) for each in found)
        yield figures.score_matrix_drawing(scores, list(zip(labels, map(len, members), strict=True)))
        key = (
            "Each square shows how similar two documents are: the darker, the more similar. The documents are in the "
            "order of the table below, and each group is outlined."
        )
        beige = " A beige square has no score, because the two documents are copies or one of them has no handwriting."
        yield from paragraph(key + beige * bool(np.isnan(scores).any()), SMALL)
    rows = (
        [title or "In no group", "; ".join(bidi_isolate(contents.name(key)) for e in own for key in e.documents)]
        for title, own in group_by(found, lambda each: each.title).items()
    )
    yield from table([1, 4], rows, ["Group", "Documents"])
    yield from elements_in([provenance_line(result), Space(5)], SMALL)
    yield from warnings_panel(source, result)
