"""Whether a signature lies within what the model was validated on. Outside that there is no ratio, either way."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..layout.suitability import suitability_of_tiles
from ..layout.tiles import HEIGHT, WIDTH
from .finding import Signature
from .frame import COLUMNS, framed, placing
from .likeness import Features
from .results import Obstacle
from .strokes import usual_darkness

LEAST_TURNS = 2.8
"""A cross makes 2.6, a ring 1, and the plainest real signatures a little over 3."""
MUCH_CROSSED, MOST_CROSSED = 0.15, 0.4
"""Shares of a signature. A signing line usually touches less than the first."""
MOST_LENGTH, MOST_TURNS = 1.4, 1.8
"""Against the most that any reference has, at one size."""
OVERLAID = (
    "The questioned signature has far more line than any of this person's. It is in another form, or other marks are "
    "mixed with it, so no ratio can be given."
)
MORE_WEAR = np.array([0.11, 0.3, 0.5])
"""Of `wear`, beyond the most that any reference has. About one clean imitation in a hundred passes each."""
WORN_FLOOR = -0.5
"""The lowest log10 ratio for such a copy, since its flaws alone make a genuine signature look unlike the others."""
WORN = "This copy is poorer than any known signature of this person, so the ratio is limited. Scan the original."
TILE_TOPS = 8, 40, 72
TOO_SIMPLE = Obstacle(
    "too-simple", "is too simple a mark: anyone could make it", "If part of it is missing, draw round the whole of it."
)
CROSSED = Obstacle(
    "poor-copy", "is too much covered by print or a stamp to be freed", "Scan the original in colour, if there is one."
)
POOR_COPY = Obstacle(
    "poor-copy",
    "is a poorer copy than the model was validated on (coarse, blurred, broken or blotted)",
    "Scan the original at 300 dpi, or at 600 if the signature is small.",
)
STRANGE = Obstacle(
    "strange-signature",
    "is unlike any signature that the model was validated on",
    "Look at what was cut out, and draw round the signature alone.",
)
FAULTS = {
    "coarse": POOR_COPY,
    "pen": POOR_COPY,
    "blur": POOR_COPY,
    "scraps": POOR_COPY,
    "turns": STRANGE,
    "strange": STRANGE,
}


def readings(signature: Signature, features: Features, forms: np.ndarray) -> dict[str, float]:
    """Each grows as the signature gets less like those that were validated."""
    strokes = signature.strokes
    return {
        "coarse": strokes.scale,
        "pen": strokes.pen,
        "blur": _blur(signature),
        "scraps": strokes.scraps,
        "turns": strokes.turns,
        "strange": float(1 - (features.strokes.vectors @ forms.T).max(1) @ features.strokes.shares),
    }


def wear(signature: Signature) -> np.ndarray:
    """The damage as the layout's network judges it, and the logarithms of the blur and of the count of outlines."""
    drawn = framed(signature.ink, placing(signature.ink))[0]
    tiles = np.array([drawn[y : y + HEIGHT, x : x + WIDTH] for y in TILE_TOPS for x in (0, COLUMNS - WIDTH)])
    pieces = len(signature.strokes.outlines) + 2
    return np.array([suitability_of_tiles(tiles).damage, np.log(_blur(signature)), np.log(pieces)])


def _blur(signature: Signature) -> float:
    steps = cv2.morphologyEx(signature.ink, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return signature.strokes.scale * usual_darkness(signature.ink) / usual_darkness(steps)


def obstacle_of(
    signature: Signature, features: Features, forms: np.ndarray, limits: dict[str, float]
) -> Obstacle | None:
    if signature.crossed > MOST_CROSSED:
        return CROSSED
    found = readings(signature, features, forms)
    beyond = next((FAULTS[name] for name, limit in limits.items() if not found[name] <= limit), None)
    return (
        TOO_SIMPLE
        if signature.strokes.turns < LEAST_TURNS and found["scraps"] <= limits.get("scraps", np.inf)
        else beyond
    )


def is_overlaid(questioned: Signature, known: Sequence[Signature]) -> bool:
    """Boxes, stains and writing from the back lower a genuine signature's score, and show only as too much line."""
    own, theirs = questioned.strokes, [each.strokes for each in known]
    longer = len(own.centre_line) > MOST_LENGTH * max(len(each.centre_line) for each in theirs)
    return longer or own.turns > MOST_TURNS * max(each.turns for each in theirs)
