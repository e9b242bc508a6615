"""The statement's section on what the program contributed, with its error rates for this kind of case."""

from collections import Counter
from collections.abc import Iterator

from examiner_app import __version__
from examiner_app.case.findings import group_searches
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.series import SeriesGroup, groups
from examiner_app.case.records import GroupSearch
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.results import RankingResult
from examiner_app.evidence.results import Outcome, WarningKind
from examiner_app.evidence.validation_figures import GROUPING, POOR, band_of
from examiner_app.evidence.wording import OUTCOME_TITLES, ratio_text, wording
from examiner_app.report import error_rates
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    NUMBER_STYLE,
    SMALL,
    STRONG,
    ReportElement,
    TextBlock,
    bidi_isolate,
    bullets,
    caption,
    join_names,
    keep_together,
    panel,
    paragraph,
    table,
)
from examiner_app.report.findings import stale_result_panel, warnings_panel
from examiner_app.report.prompts import without_prompts
from examiner_app.report.titles import MAX_LISTED, short_list
from examiner_app.text import counted

_LEAD = (
    "A “lead” means only that one known writer is similar enough to deserve the examiner's attention. “No lead” does "
    "not exclude anyone."
)
_RATIO = (
    "A likelihood ratio says how many times more probable the measured similarity is if that person is the writer than "
    "if someone else is. A ratio below 1 favours someone else. It is not the probability that the person is the writer."
)


def contribution_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report section on the program's part in the examination: its tasks, its results and its error rates."""
    contents = source.contents
    rankings, searches = _rankings(contents), _searches(contents)
    tasks = ["to compare the questioned writing with the known writing"] * bool(rankings or searches)
    tasks += ["to propose groups of documents"] * bool(contents.series)
    tasks += ["to compare the signatures"] * bool(contents.signature_results)
    if not tasks:
        return
    introduction = (
        f"The computer program Examiner, version {__version__}, was used {join_names(tasks)}. It measures similarity "
        "with a neural network. Its findings are an aid to the examiner, and are not an opinion."
    )
    has_ratio = (error_rates.scripts_in(contents) != set() and (rankings or searches)) or contents.signature_results
    yield from paragraph(" ".join([introduction, *[_LEAD] * bool(rankings or searches), *[_RATIO] * bool(has_ratio)]))
    for result in (each for each in rankings if each.subject in source.featured):
        yield from _ranking(source, result)
    if others := [each for each in rankings if each.subject not in source.featured]:
        yield from caption("Documents compared one by one with the known writers")
        yield from paragraph(" ".join(_tally(source, others)), CELL_STYLE)
    for group, search in searches.items():
        yield from _group_search(source, group, search)
    yield from _error_rates(source, rankings, list(searches.values()))


def search_summary(source: ReportData) -> list[str]:
    """Return the sentences that sum up a search of many writers, or none if the case has no such search."""
    contents, writers = source.contents, source.snapshot.known.writers
    sentences = []
    if (rankings := _rankings(contents)) and (contents.collections or writers > MAX_LISTED):
        borrowed = f", {source.collection_writers:,} of them from a collection" * (
            0 < source.collection_writers < writers
        )
        sentences = [f"The program searched {counted(writers, 'known writer')}{borrowed}.", *_tally(source, rankings)]
    for group, search in _searches(contents).items():
        found = "no lead"
        if search.outcome is Outcome.LEAD:
            found = f"a lead to {bidi_isolate(group_searches.candidate_name(contents, search.candidates[0]))}"
        stale = ", which is now out of date," * _is_stale(source, group)
        sentences.append(f"The search for the writer of {bidi_isolate(group.title)}{stale} gave {found}.")
    return sentences + ["A lead is not an opinion."] * any(" a lead to " in each for each in sentences)


def _rankings(contents: Contents) -> list[RankingResult]:
    found = filter(None, (contents.rankings.get(each.id) for each in contents.questioned))
    return [each for each in found if each.candidates or contents.candidate_writers]


def _searches(contents: Contents) -> dict[SeriesGroup, GroupSearch]:
    return {each: search for each in groups(contents) if (search := group_searches.search_of(contents, each))}


def _is_stale(source: ReportData, group: SeriesGroup) -> bool:
    known = source.contents.known
    return group_searches.is_out_of_date(source.contents, group) or bool(known and source.snapshot.out_of_date(known))


def _tally(source: ReportData, rankings: list[RankingResult]) -> list[str]:
    """Return sentences that say how many of these rankings gave a lead, and to whom."""
    contents, current = source.contents, [each for each in rankings if not source.snapshot.out_of_date(each)]
    leads = [each for each in current if each.outcome is Outcome.LEAD]
    counts = Counter(bidi_isolate(contents.name(each.candidates[0].writer, each)) for each in leads)

    def documents(count: int) -> str:
        return short_list(contents, [rankings[0].subject], "") if len(rankings) == 1 else counted(count, "document")

    named = [f"{name} for {documents(count)}" for name, count in counts.most_common(MAX_LISTED)]
    named += [f"{len(counts) - MAX_LISTED:,} other writers"] * (len(counts) > MAX_LISTED)
    sentences = [f"As a lead, it suggested {join_names(named)}."] * bool(leads)
    sentences += [f"It gave no lead for {documents(len(current) - len(leads))}."] * (len(leads) < len(current))
    stale = len(rankings) - len(current)
    return sentences + [f"Its result is out of date for {documents(stale)}."] * bool(stale)


def _ranking(source: ReportData, result: RankingResult) -> Iterator[ReportElement]:
    contents, scale = source.contents, verbal_scale(source.contents.details)
    writers = counted(len(result.candidates) + result.unlisted, "known writer")
    yield from caption(
        bidi_isolate(contents.name(result.subject)) + f", compared with {writers}" * bool(result.candidates)
    )
    yield from stale_result_panel(source.snapshot, result)
    is_lead, outcome = result.outcome is Outcome.LEAD, OUTCOME_TITLES[result.outcome]
    outcome += f": {bidi_isolate(contents.name(result.candidates[0].writer, result))}" if is_lead else ""
    judged = {each.writer for each in contents.opinions.values() if each.subject == result.subject and not each.review}
    is_short, lines = len(result.candidates) <= MAX_LISTED and not result.unlisted, dict[str, list[str]]()
    for rank, each in enumerate(result.candidates):
        if (is_lead and not rank) or each.writer in judged or (is_short and not is_collection_id(each.writer)):
            text = f"likelihood ratio {ratio_text(each.log10_lr, each.at_limit)}, {wording(each.log10_lr, scale)}."
            if each.log10_lr is None:
                text = (
                    "not compared."
                    if each.score is None
                    else f"no likelihood ratio. {result.own_withheld_reason(each)}"
                )
            lines.setdefault(text.strip(), []).append(bidi_isolate(contents.name(each.writer, result)))
    yield from keep_together([TextBlock(f"{outcome}.", CELL_STRONG)])
    yield from paragraph(without_prompts(result.reason), CELL_STYLE)
    yield from bullets(f"{join_names(names)}: {text}" for text, names in lines.items()) if lines else ()
    for name, text in result.references.items():
        yield from paragraph(f"Reference population ({name}): {text}", SMALL)
    yield from warnings_panel(source, result)


def _group_search(source: ReportData, group: SeriesGroup, search: GroupSearch) -> Iterator[ReportElement]:
    contents = source.contents
    yield from caption(f"{bidi_isolate(group.title)}, searched as one writer")
    if _is_stale(source, group):
        warning = "Out of date: do not rely on this result", STRONG
        yield from keep_together(panel(warning, group_searches.SEARCH_OUT_OF_DATE, alert=True))
    is_lead, outcome = search.outcome is Outcome.LEAD, OUTCOME_TITLES[search.outcome]
    names = [bidi_isolate(group_searches.candidate_name(contents, each)) for each in search.candidates]
    yield from keep_together([TextBlock(f"{outcome}: {names[0]}." if is_lead else f"{outcome}.", CELL_STRONG)])
    texts = search.reason, group_searches.extent_text(group, search), *map(without_prompts, search.cautions)
    yield from paragraph(" ".join(texts), CELL_STYLE)
    lines = [
        f"Rank {rank}, {name}: {group_searches.strength_text(contents, each)}."
        for rank, (name, each) in enumerate(zip(names, search.candidates, strict=True), 1)
        if (is_lead and rank == 1) or (rank <= 2 and not is_collection_id(each.writer))
    ]
    yield from bullets(lines) if lines else ()


def _conditions(contents: Contents, result: RankingResult) -> Iterator[tuple[str, str]]:
    """Yield the script and the condition of each validation result that applies to a ranking."""
    output = contents.model_output(result.subject)
    for script in sorted({error_rates.script_of(each.reference) for each in result.candidates if each.reference}):
        yield script, band_of(output.amount if output else result.words)
        if any(each.kind == WarningKind.POOR_COPY for each in result.warnings):
            yield script, POOR


def _error_rates(
    source: ReportData, rankings: list[RankingResult], searches: list[GroupSearch]
) -> Iterator[ReportElement]:
    contents, series = source.contents, source.contents.series
    for sha in dict.fromkeys(each.provenance.model for each in (*rankings, series) if each):
        card = contents.models.get(sha)
        yield from caption("How often the program is wrong")
        if card is None or not card.validation:
            yield from paragraph("No validation results are recorded for the model that was used.", CELL_STYLE)
            continue
        conditions = [e for result in rankings if result.provenance.model == sha for e in _conditions(contents, result)]
        conditions += [
            (error_rates.script_of(each.reference), band_of(one.amount))
            for one in searches
            for each in one.candidates
            if each.reference
        ]
        if rows := error_rates.search_error_rows(card, sorted(set(conditions))):
            header = ["Questioned test material", "Writers searched", "True writer ranked first"]
            header.append("A lead although the true writer was absent")
            yield from table([3.4, 1, 1, 1.5], rows, header, styles=[CELL_STYLE, *[NUMBER_STYLE] * 3])
        elif rankings or searches:
            yield from paragraph(
                "The model's validation gives no error rate for a comparison of this kind.", CELL_STYLE
            )
        if series and series.provenance.model == sha:
            yield from paragraph(error_rates.grouping_error_text(card, series.scripts, GROUPING), CELL_STYLE)
        yield from paragraph(" ".join([error_rates.material_text(card), *card.limits]), CELL_STYLE)
