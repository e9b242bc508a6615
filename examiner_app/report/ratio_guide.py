"""The report's explanation of likelihood ratios, and its table of the verbal scale."""

import math
from collections.abc import Iterator

from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.records.contents import Contents
from examiner_app.evidence.wording import NEUTRAL, ratio_text, wording
from examiner_app.report.elements import ReportElement, key_value_table, paragraph, subheading, table

_EXPLANATION = (
    "A likelihood ratio is a single number that weighs the evidence for two competing explanations, called the first "
    "and the second proposition. The propositions are stated with the results.",
    f"A ratio of “{ratio_text(2.0)}” means that the measured similarity is about 100 times more probable if the first "
    f"proposition is true than if the second is true. A ratio of “{ratio_text(-2.0)}” means the reverse: it is about "
    "100 times more probable if the second proposition is true. A ratio of 1 supports neither proposition.",
    "A likelihood ratio is not the probability that a proposition is true. That probability also depends on the "
    "other evidence in the case. Each ratio is based on a reference population: a set of other people, whose writing "
    "shows how often such a similarity occurs.",
    "“At least” or “at most” before a ratio means that the calculation went beyond the range that could be "
    "validated, so the limit of that range is reported. Ratios are rounded toward 1, and their wording is chosen "
    "before rounding.",
)


def ratio_guide(contents: Contents) -> Iterator[ReportElement]:
    """Yield the explanation of likelihood ratios and the verbal scale, or nothing if the case has no ratio."""
    ratios = [each.log10_lr for result in contents.rankings.values() for each in result.candidates]
    ratios += [each.log10_lr for result in contents.signature_results.values() for each in result.candidates]
    if all(each is None for each in ratios):
        return
    yield from subheading("How to read a likelihood ratio")
    for text in _EXPLANATION:
        yield from paragraph(text)
    lower = round(10**NEUTRAL, 1)
    rows = [[f"Above 1, up to {_number(lower)}", f"Below 1, down to 1/{_number(lower)}", wording(0.0)]]
    for bound, phrase in verbal_scale(contents.details).steps:
        upper, start = round(10**bound, 1), _number(lower)
        if upper <= lower:  # a laboratory's step that lies within the neutral range is never used
            continue
        above, below = f"Above {start}", f"Below 1/{start}"
        if not math.isinf(upper):
            above, below = f"{above}, up to {_number(upper)}", f"{below}, down to 1/{_number(upper)}"
        rows.append([above, below, phrase])
        lower = upper
    strength = "Support, in the laboratory's words" if contents.details.scale else "Strength of support"
    yield from table(
        [1, 1, 1],
        rows,
        ["Ratio above 1: for the first proposition", "Ratio below 1: for the second proposition", strength],
    )


def propositions(first: str, second: str) -> Iterator[ReportElement]:
    """Return the report's table of the two competing propositions that a likelihood ratio compares."""
    return key_value_table([("First proposition", first), ("Second proposition", second)])


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
