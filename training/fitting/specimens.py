"""Held-out writing as casework presents it: any amount, in other pens, on other papers, and on poor copies.

Each specimen is drawn as a page and goes through the whole product, so the layout's own errors are measured too.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from examiner_app.engine.crops import crop_words
from examiner_app.engine.describe import describe_crops
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.engine.two_hands import Passages
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import PageLayout
from examiner_app.layout.geometry import box_corners, fit_to_frame, rotation_matrix, scaling_matrix, warp_image
from examiner_app.scans.page import Page

from ..data.copies import flawed_scan, random_excerpt, render_words
from ..data.flaws import FLAWS
from ..data.store import StoredPage

SPECIMEN_VERSION = 1
"""Raise it when specimens are drawn in another way, so that stored ones are not used again."""
PAGES_A_WRITER = 4
"""The most pages that are used of one writer, which allows two in each of two scripts."""
EXCERPTS = (1.5, 5, 8, 16, 32)
"""The amounts, in average words, of the excerpts from a page."""
MOST_WORDS = 80
FLAWED_WORDS = 24
SEVERITIES = (0.15, 0.4, 0.75)
"""The severities of a flaw. There are only three, so that many different writers share exactly the same flaw."""


@dataclass(frozen=True, eq=False)
class Specimen:
    """A handwriting sample for calibration: a simulated scan of all or part of a page, after layout analysis."""

    page: StoredPage
    whole: bool
    layout: PageLayout
    flaw: tuple[str, float] | None = None
    """The kind and the severity of the simulated flaw, if there is one."""


@dataclass(frozen=True, eq=False)
class DescribedSpecimen:
    """A handwriting sample for calibration, with the features that the model computed from it."""

    page: StoredPage
    profile: Profile
    passages: Passages | None = None
    """Kept for whole pages only, on which the check for two hands is calibrated."""
    flaw: tuple[str, float] | None = None
    foreign: bool = False
    """Whether it comes from a population that nothing in the model was trained on."""

    @property
    def whole(self) -> bool:
        """Whether the sample is a whole page, and not an excerpt or a simulated poor copy."""
        return self.passages is not None


def whole_specimen(page: StoredPage, seed: int = 0) -> Specimen:
    """Simulate a new scan of the page's first `MOST_WORDS` words, and return it as a sample for calibration."""
    span = range(min(len(page.words()), MOST_WORDS))
    return Specimen(page, True, analyse_layout(_scanned(page, span, _chance(page, 2 * seed))))


def parts_of(page: StoredPage, seed: int) -> list[Specimen]:
    """Return calibration samples made from a page: excerpts of several lengths, and one with a simulated scan
    defect."""
    rng = _chance(page, 2 * seed + 1)
    kind, level = int(rng.integers(len(FLAWS))), int(rng.integers(len(SEVERITIES)))
    flaw = list(FLAWS)[kind], SEVERITIES[level]
    copy = flawed_scan(
        render_words(page, random_excerpt(page, FLAWED_WORDS, rng), rng), *flaw, np.random.default_rng([kind, level])
    )
    spans = [random_excerpt(page, amount, rng) for amount in EXCERPTS if amount < 0.7 * page.amount]
    excerpts = (Specimen(page, False, analyse_layout(_scanned(page, span, rng))) for span in spans)
    return [Specimen(page, False, analyse_layout(copy), flaw), *excerpts]


def describe_specimen(model: Model, specimen: Specimen) -> DescribedSpecimen | None:
    """Compute the model's features for a handwriting sample, or return None if no handwriting was found in it."""
    found, passages = describe_crops(model, [(specimen.layout, crop_words(specimen.layout))], overlay=False)
    kept = passages if specimen.whole else None
    return DescribedSpecimen(specimen.page, found.profile, kept, specimen.flaw) if found.profile else None


def describe_writer(model: Model, pages: list[StoredPage], seed: int) -> list[DescribedSpecimen]:
    """Make one writer's calibration samples, and return them with the model's features.

    The samples are whole pages, usually up to three, and poor copies and excerpts of the first two pages in each
    script.
    """
    found, scripts = [], list[str | None]()
    for page in pages[:PAGES_A_WRITER]:
        if len(scripts) == 3 and len(set(scripts)) == 1:
            break
        if whole := describe_specimen(model, whole_specimen(page, seed)):
            scripts.append(whole.profile.suitability.script)
            parts = parts_of(page, seed) if scripts.count(scripts[-1]) <= 2 else []
            found += [whole, *filter(None, (describe_specimen(model, each) for each in parts))]
    return found


def _chance(page: StoredPage, purpose: int) -> np.random.Generator:
    return np.random.default_rng([purpose, *page.file.stem.encode()])


def _scanned(page: StoredPage, span: range, rng: np.random.Generator) -> Page:
    """Render some words as a page. A fifth of such pages are ruled, and a fifth are rotated and rescaled."""
    ink = render_words(page, span, rng)
    if rng.random() < 0.2:
        pitch, strength, pen = int(rng.integers(50, 110)), int(rng.integers(70, 230)), int(rng.integers(1, 4))
        for offset in range(pen):
            ink[offset + pitch // 2 :: pitch] = np.maximum(ink[offset + pitch // 2 :: pitch], strength)
    if rng.random() < 0.2:
        change = rotation_matrix(rng.uniform(-25, 25) if len(span) > 4 else 0) @ scaling_matrix(
            *[rng.uniform(0.6, 1.3)] * 2
        )
        ink = warp_image(
            cv2.GaussianBlur(ink, (0, 0), 0.7), *fit_to_frame(change, box_corners((0, 0, *ink.shape[::-1])))
        )  # type: ignore[arg-type]
    return Page(cv2.bitwise_not(ink), ink.shape[1], ink.shape[0])
