"""Which ratios may be reported, and whether a ranking deserves an examiner's time."""

from collections.abc import Iterator, Sequence

from .field import LEAST_WORDS, Field, least_words
from .guard import Obstacle
from .results import Candidate, Caution, CautionKind, Outcome
from .wording import chance_text

MARGIN = 0.5
"""A lead's ratio is at least three times its nearest rival's."""
MOST_FOR_A_LEAD = 1000
"""The threshold for a lead rests on a fitted tail, which for a shortlist from more writers would be a guess."""
CROWDED = 2.0
"""The crowding from which the candidates are plainly not of the reference population."""
UNUSUAL = Obstacle(
    CautionKind.UNUSUAL_POPULATION,
    "resembles most of the known writers more than strangers in the reference population do",
    "Unless one person is enrolled many times, recalibrate the model on writing of this kind.",
)
SEVERAL = Caution(
    CautionKind.SEVERAL_MATCHES,
    "More than one candidate matches closely. Unless one person is enrolled twice, some of these ratios mislead: each "
    "sets its writer against the reference population, not against the other candidates.",
)
QUESTIONED, KNOWN = "The questioned writing", "The known writing"
UNCALIBRATED = "This model is not calibrated, so it gives no ratio and no lead."
TOO_SHORT = "There is too little questioned writing for a ratio."
TOO_LITTLE_KNOWN = "There is too little known writing for a ratio."


def candidates_of(field: Field) -> Iterator[Candidate]:
    """No ratio is given outside what was validated, and none beyond what was measured."""
    obstacle = _common_obstacle(field)
    figures = (each.tolist() for each in (field.scores, field.log10_lrs, field.floors))
    for writer, basis, score, log10_lr, floor in zip(field.writers, field.bases, *figures, strict=True):
        calibration, exemplars = basis.calibration, tuple(basis.exemplars)
        if field.amount < least_words(calibration):
            withheld = TOO_SHORT
        elif obstacle:
            withheld = obstacle.sentence(QUESTIONED)
        elif basis.pooled.amount < least_words(calibration):
            withheld = TOO_LITTLE_KNOWN
        elif calibration is None:
            withheld = basis.obstacle.sentence(KNOWN) if basis.obstacle else UNCALIBRATED
        else:
            ratio = min(max(log10_lr, floor), calibration.highest)
            words = min(field.amount, basis.pooled.amount)
            chance = field.searched * calibration.stranger_rate(log10_lr, words) if field.rest else None
            yield Candidate(writer, score, ratio, exemplars, calibration.name, "", ratio != log10_lr, chance)
            continue
        yield Candidate(writer, score, None, exemplars, "", withheld)


def field_warnings(field: Field) -> Iterator[Caution]:
    """Why ratios are withheld, and signs that those given cannot all be believed."""
    if field.amount < LEAST_WORDS:
        return
    if obstacle := _common_obstacle(field):
        yield obstacle.caution(QUESTIONED)
        return
    hindered: dict[Obstacle, list[str]] = {}
    for writer, basis in zip(field.writers, field.bases, strict=True):
        if basis.obstacle and basis.obstacle.kind is not CautionKind.UNLIKE_STYLES:
            hindered.setdefault(basis.obstacle, []).append(writer)
    for obstacle, (first, *more) in hindered.items():
        yield obstacle.caution(f"{KNOWN} of {len(more) + 1:,} writers") if more else obstacle.caution(KNOWN, first)
    if (field.log10_lrs >= field.thresholds).sum() > 1:
        yield SEVERAL


def decide(field: Field, candidates: Sequence[Candidate], warnings: Sequence[Caution]) -> tuple[Outcome, str]:
    least = least_words(field.bases[0].calibration if field.bases else None)
    if field.amount < least:
        return Outcome.TOO_LITTLE_WRITING, (
            f"The writing is as long as {field.amount:.1f} average words, and at least {least:g} are needed."
        )
    if not field.bases:
        return Outcome.NO_LEAD, "There is no known writing to compare it with."
    first, log10_lrs, count = candidates[0], field.log10_lrs, field.searched
    if first.withheld:
        about_all = first.withheld == UNCALIBRATED or _common_obstacle(field) or count == 1
        return Outcome.NO_LEAD, first.withheld if about_all else f"The first candidate has no ratio. {first.withheld}"
    if first.by_chance is not None and count > MOST_FOR_A_LEAD:
        return Outcome.NO_LEAD, (
            f"This is a shortlist from {count:,} writers, among whom no threshold for a lead was measured. "
            f"{chance_text(first.by_chance, 'as high as the first')}"
        )
    searched = "the one writer" if count == 1 else f"the {count:,} writers"
    if log10_lrs[0] < field.thresholds[0]:
        unweighed = sum(bool(each.withheld) for each in candidates)
        doubt = f"be one of the {unweighed:,} with no ratio, or " if unweighed > 1 else ""
        doubt = "be the one with no ratio, or " if unweighed == 1 else doubt
        return Outcome.NO_LEAD, (
            f"No match is closer than chance would give among {searched} searched. The writer may {doubt}not be known."
        )
    if log10_lrs[0] < field.thresholds[0] + field.crowding:
        return Outcome.NO_LEAD, "The other candidates resemble this writing too, and the first does not stand out."
    if len(log10_lrs) > 1 and log10_lrs[0] - log10_lrs[1] < MARGIN:
        return Outcome.NO_LEAD, "The first two candidates match about equally well, so neither stands out."
    if any(each.kind is CautionKind.DUPLICATE and each.writer != first.writer for each in warnings):
        return Outcome.NO_LEAD, "The questioned writing is a copy of another writer's exemplar."
    return Outcome.LEAD, f"The first candidate matches more closely than chance would give among {searched} searched."


def _common_obstacle(field: Field) -> Obstacle | None:
    """What keeps every candidate from a ratio."""
    return field.standing.obstacle or (UNUSUAL if field.crowding > CROWDED else None)
