"""Checks that a signature is of a kind on which the model was validated. Otherwise no ratio is given, high or low."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..evidence.results import WarningKind
from ..layout.suitability import predict_tile_suitability
from ..layout.tiles import TILE_HEIGHT, TILE_WIDTH
from ..scans.placed import Origin
from .frame import FRAME_COLUMNS, frame_transform, render_frame
from .results import SignatureDefect
from .signature import Signature
from .similarity import SignatureFeatures
from .strokes import MIN_TURNS, typical_darkness
from .typed_names import is_typed

CROSSED_WARNING_FRACTION = 0.15
"""There is a warning if more than this fraction of a signature is crossed. A signing line usually crosses less."""
MAX_CROSSED_FRACTION = 0.4
"""There is no ratio if more than this fraction is crossed."""
MAX_LENGTH_RATIO, MAX_TURNS_RATIO = 1.4, 1.8
"""A signature has excess strokes above these multiples of the greatest length or turns among the references."""
WITHHELD_FOR_EXCESS_STROKES = (
    "The questioned signature has far more strokes than any known signature of this person. It is a different "
    "form of signature, or other marks are mixed with it, so no likelihood ratio can be given."
)
DEGRADATION_MARGINS = np.array([0.11, 0.3, 0.5])
"""A copy is poorer than the references if any of its `degradation_measures` exceeds all of theirs by this much.

About one clean imitation in a hundred exceeds each margin.
"""
DEGRADED_FLOOR = -0.5
"""The lowest log10 ratio for a poorer copy, because its flaws alone make a genuine signature look different."""
DEGRADED_WARNING = (
    "The questioned signature is a poorer copy than any known signature of this person. A poor copy can make "
    "a genuine signature look different, so the program has limited how low the likelihood ratio can be. Scan "
    "the original if you can."
)
TILE_TOPS = 8, 40, 72
"""The rows of the frame at which tiles are cut for the network that estimates damage."""
TOO_SIMPLE = SignatureDefect(
    WarningKind.TOO_SIMPLE,
    "is so simple that anyone could make it",
    "If the program missed part of the signature, draw around the whole signature.",
)
CROSSED = SignatureDefect(
    WarningKind.POOR_COPY,
    "is too heavily covered by print or a stamp",
    "Scan the original in colour, if it is available.",
)
POOR_COPY = SignatureDefect(
    WarningKind.POOR_COPY,
    "is more coarse, blurred, broken or blotted than the signatures on which the model was validated",
    "Scan the original at 300 dpi, or at 600 dpi if the signature is small.",
)
UNFAMILIAR = SignatureDefect(
    WarningKind.STRANGE_SIGNATURE,
    "is unlike any signature on which the model was validated",
    "Check which marks the program took for the signature, and draw around the signature alone.",
)
TYPED = SignatureDefect(
    WarningKind.TYPED_NAME,
    "repeats a letter exactly, as a name that was typed in a script font does",
    "A typed name shows nothing of anyone's handwriting.",
)
TYPED_TEXT = replace(TYPED, fault="is text that was typed into the file")
DEFECTS = dict.fromkeys(("coarse", "pen", "blur", "scraps"), POOR_COPY) | {"turns": UNFAMILIAR, "strange": UNFAMILIAR}
"""The defect that is reported when each of the `scope_measures` is beyond its limit."""


def scope_measures(signature: Signature, features: SignatureFeatures, forms: np.ndarray) -> dict[str, float]:
    """Return measures that grow as a signature becomes less like those on which the model was validated.

    `forms` holds the typical stroke features of the training signatures. The result has the same keys as the `limits`
    of a `SignatureCalibration`, which give the highest accepted value of each measure.
    """
    strokes = signature.strokes
    return {
        "coarse": strokes.scale,
        "pen": strokes.pen,
        "blur": _blur(signature),
        "scraps": strokes.scraps,
        "turns": strokes.turns,
        "strange": float(1 - (features.strokes.vectors @ forms.T).max(1) @ features.strokes.shares),
    }


def degradation_measures(signature: Signature) -> np.ndarray:
    """Return three measures of how degraded the image of a signature is, for example by photocopying.

    They are the damage estimated by a neural network, the logarithm of the blur, and the logarithm of the number of
    stroke outlines plus two.
    """
    drawn = render_frame(signature.ink, frame_transform(signature.ink))[0]
    tiles = np.array(
        [drawn[y : y + TILE_HEIGHT, x : x + TILE_WIDTH] for y in TILE_TOPS for x in (0, FRAME_COLUMNS - TILE_WIDTH)]
    )
    pieces = len(signature.strokes.outlines) + 2
    return np.array([predict_tile_suitability(tiles).damage, np.log(_blur(signature)), np.log(pieces)])


def _blur(signature: Signature) -> float:
    steps = cv2.morphologyEx(signature.ink, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return signature.strokes.scale * typical_darkness(signature.ink) / typical_darkness(steps)


def find_defect(
    signature: Signature, features: SignatureFeatures, forms: np.ndarray, limits: dict[str, float]
) -> SignatureDefect | None:
    """Return the defect that prevents a signature from getting a likelihood ratio, or None if it has none.

    A signature has a defect if it is typed, heavily crossed by other marks or too simple, or if a value from
    `scope_measures` exceeds its entry in `limits`. `forms` holds the typical stroke features of the training
    signatures.
    """
    if signature.origin is Origin.TEXT:
        return TYPED_TEXT
    if signature.crossed > MAX_CROSSED_FRACTION:
        return CROSSED
    if is_typed(signature.strokes):
        return TYPED
    found = scope_measures(signature, features, forms)
    if signature.strokes.turns < MIN_TURNS and found["scraps"] <= limits.get("scraps", np.inf):
        return TOO_SIMPLE
    return next((DEFECTS[name] for name, limit in limits.items() if not found[name] <= limit), None)


def has_excess_strokes(questioned: Signature, known: Sequence[Signature]) -> bool:
    """Return whether a questioned signature is far longer in pen path, or has far more turns, than every known one.

    Such an excess is the only sign of printed boxes, stains or show-through that were taken for part of the signature.
    These lower the score of a genuine signature.
    """
    own, theirs = questioned.strokes, [each.strokes for each in known]
    longer = len(own.centre_line) > MAX_LENGTH_RATIO * max(len(each.centre_line) for each in theirs)
    return longer or own.turns > MAX_TURNS_RATIO * max(each.turns for each in theirs)
