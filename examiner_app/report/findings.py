"""The report's account of what the program found."""

import math
from collections.abc import Iterator

import numpy as np

from examiner_app.case.contents import Contents
from examiner_app.case.records import Document
from examiner_app.case.results import Ranked, RankingResult, Result
from examiner_app.case.scale import verbal_scale
from examiner_app.case.series import groups
from examiner_app.case.snapshot import CaseSnapshot
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.wording import NEUTRAL, chance_text, ratio_text, wording
from examiner_app.report import figures
from examiner_app.report.chart import Charts
from examiner_app.report.named import FIRST_FEW, listed_candidates
from examiner_app.report.source import Source
from examiner_app.report.typeset import (
    CELL,
    CELL_STRONG,
    FIGURE,
    SMALL,
    STRONG,
    Cell,
    Strip,
    caption,
    facts,
    isolated,
    panel,
    paragraph,
    subheading,
    table,
    together,
    when,
)
from examiner_app.text import counted

_OUTCOMES = {
    Outcome.LEAD: "Lead",
    Outcome.NO_LEAD: "No lead",
    Outcome.TOO_LITTLE_WRITING: "Too little writing",
    Outcome.UNREADABLE: "Unreadable",
}
_STATUS = {
    "proposed": "Proposed by the program",
    "confirmed": "Confirmed by the examiner",
    "split": "Split by the examiner",
    "merged": "Merged by the examiner",
}


def _propositions(contents: Contents) -> Iterator[Strip]:
    details = contents.details
    yield from facts([("First proposition", details.same_writer), ("Second proposition", details.different_writer)])
    yield from paragraph(
        "A likelihood ratio says how many times more probable the measured similarity is under one proposition than "
        "under the other. It is support for a proposition, and not the probability that the proposition is true. A low "
        "score does not exclude a writer, and a high one does not identify them. A lead means only that the first "
        "candidate deserves an examiner's attention, given how many writers were searched."
    )
    lower = f"{10**NEUTRAL:.0f}"
    rows = [[f"1 to {lower}", wording(0.0)]]
    for bound, phrase in verbal_scale(details).steps:
        upper = "" if math.isinf(bound) else f"{10**bound:,.0f}"
        rows.append([f"{lower} to {upper}" if upper else f"Over {lower}", phrase])
        lower = upper
    yield from table([1, 3.6], rows, ["Ratio, either way", "The laboratory's wording" if details.scale else "Wording"])


def candidates(source: Source) -> Iterator[Strip]:
    contents, snapshot = source.contents, source.snapshot
    compared = [each for each in contents.questioned if contents.candidate_writers or each.id in contents.rankings]
    if any(each.log10_lr is not None for result in contents.rankings.values() for each in result.candidates):
        yield from subheading("The propositions")
        yield from _propositions(contents)
    charts = Charts(source.holdings, snapshot, source.checkpoint)
    for document in compared:
        yield from subheading(contents.name(document.id))
        yield from _ranking(source, document)
        yield from charts.chosen(document.id)
    if contents.known and contents.known.warnings and not contents.only_signatures:
        yield from subheading("The known writing")
        yield from _standing(snapshot, contents.known)
        yield from _warnings(source, contents.known)


def _standing(snapshot: CaseSnapshot, result: Result) -> Iterator[Strip]:
    if reason := snapshot.out_of_date(result):
        yield from together(panel(("Out of date: do not rely on this result", STRONG), reason, alert=True))


def _made(result: Result) -> Cell:
    made = result.provenance
    return f"Computed {when(made.time)} with model {made.model[:12]} on the {made.devices}.", SMALL


def _warnings(source: Source, result: Result) -> Iterator[Strip]:
    if result.warnings:
        contents, unnamed = source.contents, source.unnamed
        texts = [f"• {contents.explain(each, result)}" for each in result.warnings if each.writer not in unnamed]
        if more := len(result.warnings) - len(texts):
            texts.append(f"• {counted(more, 'warning')} about writers of a collection who are not named here.")
        title = counted(len(result.warnings), "warning")
        yield from panel((title, CELL_STRONG), *((text, CELL) for text in texts), alert=True)


def _ranking(source: Source, document: Document) -> Iterator[Strip]:
    contents, snapshot = source.contents, source.snapshot
    result = contents.rankings.get(document.id)
    if result is None:
        yield from paragraph("This document has not been compared with the known writers.")
        return
    yield from _standing(snapshot, result)
    outcome = _OUTCOMES[result.outcome]
    if result.outcome is Outcome.LEAD:
        outcome += f": {isolated(contents.name(result.candidates[0].writer, result))}"
    writers = counted(len(result.candidates) + result.unlisted, "known writer")
    searched = f"{counted(result.words, 'handwritten word')}, against {writers}."
    summary = panel((outcome, STRONG), result.reason, (searched if result.candidates else "", SMALL), _made(result))
    yield from together(summary) if result.candidates else summary
    yield from _warnings(source, result)
    if result.candidates:
        listed = listed_candidates(result)
        yield from table(
            [22, 84, 46, 28, 90, 178],
            (_candidate(contents, result, rank, each) for rank, each in listed),
            ["Rank", "Known writer", "Exemplars", "Score", "Likelihood ratio", "Strength of evidence"],
            styles=[CELL, CELL, FIGURE, FIGURE, FIGURE],
        )
        if more := len(result.candidates) + result.unlisted - len(listed):
            yield from paragraph(
                f"Not named: {counted(more, 'writer')} of a collection, who ranked below the first {FIRST_FEW}. "
                f"The CSV export lists {'the closest' if result.unlisted else 'them all'}.",
                SMALL,
            )
        for name, text in result.references.items():
            yield from paragraph(f"Reference population, {name}: {text}", SMALL)
        if result.outcome is Outcome.TOO_LITTLE_WRITING:
            yield from paragraph("On so little writing, these scores and their order are not to be relied on.", SMALL)
        elif sum(each.log10_lr is not None for each in result.candidates) > 1:
            yield from paragraph(
                "Each ratio weighs that candidate alone. The more writers are searched, the likelier a high ratio by "
                "chance: the outcome allows for this, and the ratios do not.",
                SMALL,
            )
        elif all(each.log10_lr is None for each in result.candidates):
            yield from paragraph("With no ratio, a score neither supports nor excludes a writer.", SMALL)
    if result.plot:
        yield from caption(
            f"{isolated(contents.name(document.id))} against the variation of "
            f"{isolated(contents.name(result.candidates[0].writer, result))}, and against other people"
        )
        yield figures.verification(result.plot)
        if not result.plot.same_writer:
            yield from paragraph("The model has no reference population for this comparison.", SMALL)


def _candidate(contents: Contents, result: RankingResult, rank: int, candidate: Ranked) -> list[Cell]:
    name = contents.name(candidate.writer, result)
    if candidate.score is None:
        return ["–", name, "0", "–", "–", "Not compared: no usable exemplar"]
    ratio, own_cause = candidate.log10_lr, result.own_cause(candidate)
    return [
        str(rank) if len(result.candidates) > 1 else "–",  # first of one means nothing
        (name, CELL_STRONG if rank == 1 and result.outcome is Outcome.LEAD else CELL),
        str(len(candidate.exemplars)),
        f"{candidate.score:z.2f}",
        "–" if ratio is None else ratio_text(ratio, candidate.at_limit),
        [own_cause or wording(ratio, verbal_scale(contents.details)), (chance_text(candidate.by_chance), SMALL)]
        if candidate.by_chance is not None
        else own_cause or wording(ratio, verbal_scale(contents.details)),
    ]


def series(source: Source) -> Iterator[Strip]:
    contents, snapshot, result = source.contents, source.snapshot, source.contents.series
    if result is None or len(contents.questioned) < 2:
        return
    found, count = groups(contents), len(result.documents)
    yield from _standing(snapshot, result)
    alone = sum(len(group.documents) == 1 for group in found)
    yield from panel(
        (f"{counted(len(found) - alone, 'group')}, and {counted(alone, 'document')} standing alone", STRONG),
        f"{counted(count * (count - 1) // 2, 'pair')} compared. A group holds documents that are probably by one hand. "
        "Groups are cautious: documents in different groups, or standing alone, may still share a writer.",
        _made(result),
    )
    yield from _warnings(source, result)
    index = {key: number for number, key in enumerate(result.documents)}
    members = [[index[key] for key in group.documents if key in index] for group in found]
    order = [number for each in members for number in each]
    if len(order) > 1:
        scores = np.array(result.scores, dtype=float)[np.ix_(order, order)]
        yield figures.matrix(scores, [(group.number, len(each)) for group, each in zip(found, members, strict=True)])
        key = "The similarity of every pair, in the order of the table below. Groups are outlined."
        beige = " Beige is a pair with no score: copies, or a document with no handwriting."
        yield from paragraph(key + beige * bool(np.isnan(scores).any()), SMALL)
    rows = (
        [
            str(group.number),
            "Stands alone" if len(group.documents) == 1 and group.status == "proposed" else _STATUS[group.status],
            "; ".join(isolated(contents.name(key)) for key in group.documents),
        ]
        for group in found
    )
    yield from table([30, 125, 320], rows, ["Group", "Standing", "Documents"])
