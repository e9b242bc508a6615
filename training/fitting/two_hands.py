"""Sets the threshold at which a document seems to have two writers, and measures how well that test works."""

from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from examiner_app.arrays import concatenate_fields
from examiner_app.engine.baseline_inputs import compose_page
from examiner_app.engine.describe import describe
from examiner_app.engine.model import Model
from examiner_app.engine.two_hands import LEAST_PART, Passages, least_coherent_split
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.pen import SUPERSAMPLING
from examiner_app.scans.page import Page
from examiner_app.workflow.batch import worker_pool

from ..data.split import MIN_CALIBRATION_WRITERS
from ..data.store import StoredPage
from .specimens import DescribedSpecimen

FALSE_ALARMS = 0.01
LIMITS = 0.3, 0.55
"""The range within which the threshold on coherence is kept. Pages by two writers mostly lie below its lower end."""
NEVER = -1.0
HOST_LINES, HOST_WORDS, MOST_INSERTIONS = 5, 80, 120
LOCATED = 0.6
"""The intersection over union of the words found and the words inserted at which an insertion counts as located."""


@dataclass(frozen=True)
class TwoHands:
    """The measured detection and false alarm rates of the check for a second writer within a page.

    Detection is measured on pages into which two lines by another writer were inserted.
    """

    insertions: int
    found: float
    """The share of two-line insertions that are flagged, and in the right place."""
    pages: int
    false_alarms: float


def two_hands_limits(specimens: list[DescribedSpecimen]) -> tuple[float, float]:
    """Return the thresholds for warning that a document may have been written by two people.

    The first is for a single page, and the second for several pages. They apply to the relative similarity between two
    parts of a document, and are estimated from documents that have one writer.
    """
    pages = [(each.page.writer, each.passages) for each in specimens if each.passages]
    pairs = [_as_two_pages(a, b) for (writer, a), (other, b) in pairwise(pages) if writer == other]
    return _limit([passages for _, passages in pages]), _limit(pairs)


def _as_two_pages(first: Passages, second: Passages) -> Passages:
    return concatenate_fields([first, replace(second, places=second.places + np.array([1, 0, 0, 0]))])


def _limit(documents: list[Passages]) -> float:
    measured = [value for each in documents if np.isfinite(value := least_coherent_split(each)[0])]
    if len(measured) < MIN_CALIBRATION_WRITERS:
        return NEVER
    return float(np.clip(np.quantile(measured, FALSE_ALARMS, method="lower"), *LIMITS))


def measure_two_hands(model: Model, specimens: list[DescribedSpecimen]) -> TwoHands | None:
    """Measure the test for two writers on pages into which two lines by another writer are inserted.

    The other writer is of the same source and script. The result is None if there are no suitable pages.
    """
    scope, wholes = model.card.scope, [each for each in specimens if each.whole]
    if scope is None:
        return None
    hosts: dict[tuple[str, str], dict[str, StoredPage]] = {}
    for each in wholes:
        if len(set(each.page.words().lines[:HOST_WORDS])) >= HOST_LINES and each.page.amount >= 3 * LEAST_PART:
            kind = each.page.source, scope.nearest(each.profile.suitability).script
            hosts.setdefault(kind, {}).setdefault(each.page.writer, each.page)
    pairs = [pair for own in hosts.values() for pair in pairwise(own.values())]
    if not pairs:
        return None
    with worker_pool() as pool:
        found = list(pool.map(lambda pair: _is_found(model, *pair), pairs[:: -(-len(pairs) // MOST_INSERTIONS)]))
    alarms = [
        least_coherent_split(each.passages)[0]
        < scope.within(scope.nearest(each.profile.suitability).script).two_hands[0]
        for each in wholes
        if each.passages
    ]
    return TwoHands(len(found), float(np.mean(found)), len(alarms), float(np.mean(alarms)))


def _lines(page: StoredPage) -> list[np.ndarray]:
    """Return a picture of each line of a page, in which ink is 255."""
    words = page.words()
    spans = (np.flatnonzero(words.lines[:HOST_WORDS] == line) for line in np.unique(words.lines[:HOST_WORDS]))
    return [
        compose_page([words[i] * np.uint8(255) for i in span], words.origins[span] * SUPERSAMPLING)[0] for span in spans
    ]


def _is_found(model: Model, host: StoredPage, guest: StoredPage) -> bool:
    rng, own, other = np.random.default_rng(list(host.file.stem.encode())), _lines(host), _lines(guest)
    at, first = int(rng.integers(len(own) + 1)), int(rng.integers(len(other) - 2))
    lines = [*own[:at], *other[first : first + 2], *own[at:]]
    tops = np.cumsum([0, *map(len, lines)])
    ink = np.pad(compose_page(lines, np.array([(0, top) for top in tops[:-1]]))[0], 50)
    page = analyse_layout(Page(cv2.bitwise_not(ink), ink.shape[1], ink.shape[0]))
    profile = describe(model, [page], overlay=False).profile
    inserted = {word.box for word in page.words if tops[at] <= word.box[1] + word.box[3] / 2 - 50 < tops[at + 2]}
    marked = [{box for e in profile.hands if e.hand == hand for box in e.words} for hand in (1, 2)] if profile else []
    return any(len(each & inserted) > LOCATED * len(each | inserted) for each in marked)
