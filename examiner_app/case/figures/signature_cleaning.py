"""Shows a signature as it lies on its page, beside the ink that the program kept and removed."""

from dataclasses import dataclass

import numpy as np

from examiner_app.case.figures.excerpts import ExcerptRenderer, excerpt_of
from examiner_app.case.figures.signature_sheet import signature_at
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.bench import Excerpt
from examiner_app.case.records.contents import Contents
from examiner_app.case.verify import Checkpoint
from examiner_app.scans.placed import Origin
from examiner_app.signatures.cutting_out import SURROUNDINGS
from examiner_app.signatures.rendering import render_cleaning, render_grey
from examiner_app.signatures.results import SignatureMeasurements
from examiner_app.signatures.signature import ASSUMED_DPI, Signature

UNTOUCHED_TITLE, CLEANED_TITLE = "As it lies on the page", "As the program compared it"
_USUAL_DPI = ASSUMED_DPI, ASSUMED_DPI


@dataclass(frozen=True, eq=False)
class CleaningView:
    """Two grey or RGB pictures of one signature, and a caption that says how they differ."""

    excerpt: Excerpt
    untouched: np.ndarray
    """The pixels of `excerpt`. Only what the examiner has masked is hidden."""
    cleaned: np.ndarray
    caption: str


def cleaning_view(
    holdings: Holdings, contents: Contents, key: str, place: SignatureMeasurements | None, checkpoint: Checkpoint
) -> CleaningView | None:
    """Return pictures of a signature before and after background removal, or None if no signature is found.

    `key` is the document's id. If the document has several signatures, the one that best overlaps `place` is shown or,
    if `place` is None, the program's first choice.
    """
    if (signature := signature_at(holdings, contents, key, place, checkpoint)) is None:
        return None
    x, y, width, height = signature.box
    across, down = (round(SURROUNDINGS * e) for e in contents.page_size(key, signature.page).resolution or _USUAL_DPI)
    excerpt = excerpt_of(contents, key, signature.page, (x - across, y - down, width + 2 * across, height + 2 * down))
    if signature.cleaning:
        cleaned = render_cleaning(signature.cleaning)
    else:
        cleaned = np.pad(render_grey(signature), round(SURROUNDINGS * (signature.dpi or ASSUMED_DPI)), "edge")
    return CleaningView(excerpt, ExcerptRenderer(holdings, contents).cut(excerpt).pixels, cleaned, _caption(signature))


def _caption(signature: Signature) -> str:
    sentences = ["The program removed no ink."]
    if signature.cleaning:
        sentences = ["Orange marks the ink that the program took for print, lines, a stamp or other writing."]
    if signature.may_have_lost_ink:
        sentences.append("Some of that ink may be a part of the signature.")
    if signature.origin in (Origin.PICTURE, Origin.DRAWING):
        sentences.append(f"The signature is a separate {signature.origin} in the file.")
    return " ".join(sentences)
