"""Held-out writing as casework presents it: any amount, in other pens, on other papers, and on poor copies.

Each specimen is drawn as a page and goes through the whole product, so the layout's own errors are measured too.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from examiner_app.engine.crops import crops_of
from examiner_app.engine.describe import describe_crops
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.engine.two_hands import Passages
from examiner_app.layout.geometry import corners, framed, scaling, turning, warp
from examiner_app.layout.model import PageLayout
from examiner_app.layout.page import lay_out
from examiner_app.scans.page import Page
from examiner_app.workflow.batch import worker_pool

from ..data.copies import drawn, excerpt_of, flawed
from ..data.flaws import FLAWS
from ..data.split import by_writer
from ..data.store import StoredPage
from ..progress import Progress

PAGES_A_WRITER = 4
"""Enough for two in each of two scripts."""
EXCERPTS = (1, 2, 5, 8, 16)
"""The amounts, in average words, of the excerpts from a page."""
MOST_WORDS = 100
FLAWED_WORDS = 24
SEVERITIES = (0.15, 0.4, 0.75)
"""So few that many strangers share a flaw exactly, as if their pages had been through one copier."""


@dataclass(frozen=True, eq=False)
class Specimen:
    page: StoredPage
    whole: bool
    layout: PageLayout
    flaw: tuple[str, float] | None = None
    """Its kind and severity."""


@dataclass(frozen=True, eq=False)
class Described:
    page: StoredPage
    whole: bool
    profile: Profile
    passages: Passages
    flaw: tuple[str, float] | None = None


def whole_specimen(page: StoredPage) -> Specimen:
    return Specimen(page, True, lay_out(_scanned(page, range(min(len(page.words()), MOST_WORDS)), _chance(page, 0))))


def parts_of(page: StoredPage, *, with_excerpts: bool) -> list[Specimen]:
    """One flawed copy of a part of the page, and perhaps its excerpts."""
    rng = _chance(page, 1)
    kind, level = int(rng.integers(len(FLAWS))), int(rng.integers(len(SEVERITIES)))
    flaw = list(FLAWS)[kind], SEVERITIES[level]
    copy = flawed(drawn(page, excerpt_of(page, FLAWED_WORDS, rng), rng), *flaw, np.random.default_rng([kind, level]))
    spans = [excerpt_of(page, amount, rng) for amount in EXCERPTS if with_excerpts and amount < 0.7 * page.amount]
    excerpts = (Specimen(page, False, lay_out(_scanned(page, span, rng))) for span in spans)
    return [Specimen(page, False, lay_out(copy), flaw), *excerpts]


def describe_specimen(model: Model, specimen: Specimen) -> Described | None:
    found, passages = describe_crops(model, [(specimen.layout, crops_of(specimen.layout))], overlay=False)
    profile = found.profile
    return Described(specimen.page, specimen.whole, profile, passages, specimen.flaw) if profile and passages else None


def describe_writer(model: Model, pages: list[StoredPage]) -> list[Described]:
    """Up to three pages in each script, with excerpts of two."""
    found, scripts = [], []
    for page in pages[:PAGES_A_WRITER]:
        if whole := describe_specimen(model, whole_specimen(page)):
            scripts.append(whole.profile.suitability.script)
            if (number := scripts.count(scripts[-1])) <= 3:
                parts = (describe_specimen(model, each) for each in parts_of(page, with_excerpts=number <= 2))
                found += [whole, *filter(None, parts)]
    return found


def describe_specimens(model: Model, pages: list[StoredPage], progress: Progress) -> list[Described]:
    writers, found = list(by_writer(pages).values()), []
    with worker_pool() as pool:
        for done, part in enumerate(pool.map(lambda own: describe_writer(model, own), writers), 1):
            found += part
            progress.count("Examining unseen writers", done, len(writers))
    return found


def _chance(page: StoredPage, purpose: int) -> np.random.Generator:
    return np.random.default_rng([purpose, *page.file.stem.encode()])


def _scanned(page: StoredPage, span: range, rng: np.random.Generator) -> Page:
    """A fifth of the specimens lie on ruled paper, and a fifth are turned and rescaled."""
    ink = drawn(page, span, rng)
    if rng.random() < 0.2:
        pitch, strength, pen = int(rng.integers(50, 110)), int(rng.integers(70, 230)), int(rng.integers(1, 4))
        for offset in range(pen):
            ink[offset + pitch // 2 :: pitch] = np.maximum(ink[offset + pitch // 2 :: pitch], strength)
    if rng.random() < 0.2:
        change = turning(rng.uniform(-25, 25) if len(span) > 4 else 0) @ scaling(*[rng.uniform(0.6, 1.3)] * 2)
        ink = warp(cv2.GaussianBlur(ink, (0, 0), 0.7), *framed(change, corners((0, 0, *ink.shape[::-1]))))  # type: ignore[arg-type]
    return Page(cv2.bitwise_not(ink), ink.shape[1], ink.shape[0])
