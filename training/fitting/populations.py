"""Finding the scripts of a collection, and the range within which each was validated."""

from collections import Counter

import numpy as np

from examiner_app.engine.calibration import shortness
from examiner_app.engine.scope import SHORTEST_JUDGED, Limit, Population
from examiner_app.layout.model import MIRRORED, SCRIPTS, TURNED

from ..data.split import LEAST_TO_CALIBRATE, with_several
from ..data.store import StoredPage
from .specimens import Described

ONE_SCRIPT = 0.65
"""Pages of one script lie within this distance of their centre. Two scripts lie about twice as far apart."""
NAMED = 2 / 3
"""The mean share from which a population takes a script's name. An unknown script has less of any."""
UNNAMED = "the laboratory's own"
IN_SCRIPT, SOUND, FAMILIAR = 0.985, 0.993, 0.997
"""The share of clean specimens that the limits on script, damage and each strangeness let through."""
USUAL = 0.9
"""The share of clean specimens that are not odd at all by any one measure."""


def scripts_of(specimens: list[Described]) -> dict[StoredPage, str]:
    """The script of each page, for the scripts that enough people wrote twice. They are found by mean shift."""
    pages = [each for each in specimens if each.whole]
    points = np.sqrt([each.profile.suitability.scripts for each in pages])
    free, centres = np.ones(len(pages), bool), list[np.ndarray]()
    while free.sum() >= 2 * LEAST_TO_CALIBRATE:
        near = (np.linalg.norm(points[:, None] - points[free], axis=2) < ONE_SCRIPT / 2).sum(1)
        centre = points[np.argmax(near * free)]
        for _ in range(5):
            members = free & (np.linalg.norm(points - centre, axis=1) < ONE_SCRIPT)
            centre = points[members].mean(0)
        free &= ~members
        centres.append(centre)
    found: dict[StoredPage, str] = {}
    distances = np.array([np.linalg.norm(points - centre, axis=1) for centre in centres])
    for distance in distances:
        members = (distance == distances.min(0)) & (distance < ONE_SCRIPT)
        own = [each.page for each, member in zip(pages, members, strict=True) if member]
        if len(with_several(own)) >= LEAST_TO_CALIBRATE:
            found |= dict.fromkeys(own, _name(np.square(points[members]).mean(0), set(found.values())))
    return found


def _name(shares: np.ndarray, taken: set[str]) -> str:
    script = SCRIPTS[shares.argmax()]
    if shares.max() >= NAMED and script not in (MIRRORED, TURNED):
        return script
    others = sum(name.startswith(UNNAMED) for name in taken)
    return f"{UNNAMED} no. {others + 1}" if others else UNNAMED


def populations_of(specimens: list[Described], scripts: dict[StoredPage, str]) -> tuple[Population, ...]:
    """The commonest script first."""
    clean = [each for each in specimens if not each.flaw and each.profile.amount >= SHORTEST_JUDGED]
    names = [script for script, _ in Counter(scripts.values()).most_common()]
    found = [_population(name, [each for each in clean if scripts.get(each.page) == name]) for name in names]
    return tuple(_as_wide_as(each, found[0]) for each in found)


def _as_wide_as(population: Population, commonest: Population) -> Population:
    """A small population has met too few of its own rare cases to set narrower limits."""

    def widened(limit: Limit, model: Limit) -> Limit:
        return limit.model_copy(update={"page": max(limit.page, limit.usual + model.page - model.usual)})

    strangeness = tuple(map(widened, population.strangeness, commonest.strangeness))
    limits = {name: widened(getattr(population, name), getattr(commonest, name)) for name in ("reach", "damage")}
    return population.model_copy(update=limits | {"strangeness": strangeness})


def _population(script: str, specimens: list[Described]) -> Population:
    profiles = [each.profile for each in specimens]
    amounts = np.array([each.amount for each in profiles])
    points = np.sqrt([each.suitability.scripts for each in profiles])
    damage, centre = np.array([each.suitability.damage for each in profiles]), np.average(points, 0, amounts)
    strangeness = np.transpose([each.strangeness for each in profiles])
    return Population(
        script=script,
        centre=tuple(centre.round(4)),
        reach=_limit(np.linalg.norm(points - centre, axis=1), amounts, IN_SCRIPT),
        damage=_limit(damage, amounts, SOUND),
        strangeness=tuple(_limit(level, amounts, FAMILIAR) for level in strangeness),
    )


def _limit(values: np.ndarray, amounts: np.ndarray, inside: float) -> Limit:
    """It rises with shortness as the upper tenth of the values does, and lies above nearly all of them."""
    short = shortness(amounts)
    ends = short <= np.median(short), short >= np.median(short)
    (low, high), (long, brief) = [np.quantile(values[end], 0.9) for end in ends], [short[end].mean() for end in ends]
    slope = max(0.0, float((high - low) / max(brief - long, 0.1)))
    usual, page = np.quantile(values - slope * short, [USUAL, inside]).tolist()
    return Limit(usual=usual, page=page, scrap=slope)
