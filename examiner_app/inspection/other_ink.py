"""Words the findings of another ink, and chooses the view that separates it best from the page's ink."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..bench.enhancement import COLOUR_CHANNELS, Adjustment, Colour, InkPair, InkSeparationError
from .findings import Finding, FindingKind
from .ink_outliers import InkRun, other_ink_runs
from .stroke_profiles import InkMeasure, InkPieces

NOTED_DIFFERENCE = 1.5
"""A message names each measure that differs by this many standard deviations, and always the one that differs most."""
VIEW_NOISE = 3.0
"""The grey levels of noise that are assumed in any view, so that a tiny difference does not seem a clear one."""
_PHRASES = {
    InkMeasure.BLUENESS: ("have another colour",) * 2,
    InkMeasure.PURPLENESS: ("have another colour",) * 2,
    InkMeasure.DARKNESS: ("are lighter", "are darker"),
    InkMeasure.WIDTH: ("are narrower", "are broader"),
    InkMeasure.SHARPNESS: ("have softer edges", "have sharper edges"),
    InkMeasure.GRAIN: ("are smoother", "are grainier"),
}


def other_ink_findings(page: int, pieces: InkPieces) -> Iterator[Finding]:
    """Yield a finding for each run of writing on the page whose ink differs from the rest."""
    runs, usual = other_ink_runs(pieces), np.ones(len(pieces.lines), bool)
    for run in runs:
        usual[run.pieces] = False
    for run in runs if usual.any() else ():
        bounds = pieces.bounds[run.pieces]
        (left, top), (right, bottom) = (
            bounds[:, :2].min(0).astype(int).tolist(),
            bounds[:, 2:].max(0).astype(int).tolist(),
        )
        view = best_view(pieces.colours[run.pieces, 0], pieces.colours[usual, 0], pieces.colours[run.pieces, 1])
        message = (
            f"The strokes here {_differences(run)}, compared with the writing around them. "
            "They may be in another ink or pen."
        )
        yield Finding(FindingKind.OTHER_INK, page, (left, top, right - left, bottom - top), message, view=view)


def _differences(run: InkRun) -> str:
    least = min(NOTED_DIFFERENCE, max(abs(run.differences[each]) for each in _PHRASES))
    noted = [
        pair[int(run.differences[each] > 0)] for each, pair in _PHRASES.items() if abs(run.differences[each]) >= least
    ]
    *others, last = dict.fromkeys(noted)
    return f"{', '.join(others)} and {last}" if others else last


def best_view(other: np.ndarray, usual: np.ndarray, paper: np.ndarray) -> Adjustment:
    """Return the display adjustment that best tells two inks apart, with its contrast stretched.

    The adjustment selects either one colour channel or a colour deconvolution. The arguments are samples of the suspect
    ink, the page's usual ink and the paper, each as uint8 RGB with shape (samples, 3).
    """
    views = [Adjustment(channel=each) for each in COLOUR_CHANNELS[1:]]
    with suppress(InkSeparationError):
        views.append(Adjustment(inks=InkPair(_median(paper), _median(other), _median(usual))))

    def separation(view: Adjustment) -> float:
        first, second = (view.select_channel(each[None]) for each in (other, usual))
        return float(abs(first.mean() - second.mean()) / np.sqrt(first.var() + second.var() + VIEW_NOISE**2))

    view = max(views, key=separation)
    levels = [int(np.median(view.select_channel(each[None]))) for each in (other, usual, paper)]
    return replace(view, black=min(levels), white=max(levels)) if min(levels) < max(levels) else view


def _median(colours: np.ndarray) -> Colour:
    red, green, blue = np.median(colours, 0).astype(int).tolist()
    return red, green, blue
