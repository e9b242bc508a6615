"""Finding the scripts of a collection, and what is usual for the writing of each."""

from collections import Counter

import numpy as np

from examiner_app.engine.calibration import shortness
from examiner_app.engine.scope import Population
from examiner_app.evidence.scope_check import MIN_WORDS
from examiner_app.layout.elements import MIRRORED, SCRIPTS, TURNED

from ..data.split import MIN_CALIBRATION_WRITERS, writers_with_several_pages
from ..data.store import StoredPage
from .specimens import DescribedSpecimen

ONE_SCRIPT = 0.65
"""Pages of one script lie within this distance of their centre. Two scripts lie about twice as far apart."""
NAMED = 2 / 3
"""A cluster of pages is named after a script if, on average, at least this share of it is classified as that script."""
UNNAMED = "the laboratory's own"


def scripts_of(specimens: list[DescribedSpecimen]) -> dict[StoredPage, str]:
    """Cluster pages by their predicted script, such as Latin or Arabic, and return the script's name for each page.

    The clustering uses mean shift. A page is left out if it is near no cluster, or if too few writers in its cluster
    have at least two pages.
    """
    pages = [each for each in specimens if each.whole]
    points = np.sqrt([each.profile.suitability.scripts for each in pages])
    free, centres = np.ones(len(pages), bool), list[np.ndarray]()
    while free.sum() >= 2 * MIN_CALIBRATION_WRITERS:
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
        if len(writers_with_several_pages(own)) >= MIN_CALIBRATION_WRITERS:
            found |= dict.fromkeys(own, _name(np.square(points[members]).mean(0), set(found.values())))
    return found


def _name(shares: np.ndarray, taken: set[str]) -> str:
    script = SCRIPTS[shares.argmax()]
    if shares.max() >= NAMED and script not in (MIRRORED, TURNED):
        return script
    others = sum(name.startswith(UNNAMED) for name in taken)
    return f"{UNNAMED} no. {others + 1}" if others else UNNAMED


def populations_of(specimens: list[DescribedSpecimen], scripts: dict[StoredPage, str]) -> tuple[Population, ...]:
    """Return, for each script, the statistics that are used to detect handwriting unlike these samples.

    `scripts` gives the script of each page. The results are ordered by number of writers, with the largest first.
    """
    clean = [each for each in specimens if not each.flaw and each.profile.amount >= MIN_WORDS]
    writers = Counter(script for _, script in {(page.writer, script) for page, script in scripts.items()})
    names = sorted(writers, key=lambda name: (-writers[name], name))
    return tuple(_population(name, [each for each in clean if scripts.get(each.page) == name]) for name in names)


def _population(script: str, specimens: list[DescribedSpecimen]) -> Population:
    """Return the statistics of one script, measured on the sources that the model was trained on if there are any."""
    profiles = [each.profile for each in [one for one in specimens if not one.foreign] or specimens]
    amounts, novelty = np.array([each.amount for each in profiles]), np.array([each.novelty for each in profiles])
    centre = np.average(np.sqrt([each.suitability.scripts for each in profiles]), 0, amounts)
    terms = np.stack([np.ones(len(amounts)), shortness(amounts)], 1)
    usual = np.linalg.lstsq(terms, novelty)[0]
    return Population(
        script=script,
        centre=tuple(centre.round(4)),
        novelty_mean=tuple(usual[0]),
        novelty_slope=tuple(usual[1]),
        novelty_spread=tuple(np.maximum((novelty - terms @ usual).std(0), 1e-3)),
    )
