"""What is needed to read the handwriting models and profiles of earlier releases.

A model of format 1 has no seal, and its page branch takes a mosaic of tiles. Models of formats 1 and 2 were calibrated
for another score, so they rank without ratios until they are recalibrated.
"""

from typing import Any

import cv2
import numpy as np

from ..layout.elements import SCRIPTS
from ..layout.tiles import TILE_HEIGHT, TILE_WIDTH
from .normalization import STANDARD

FIRST_SEALED_FORMAT = 2
BACK_END_DEFAULTS = {"reference_axes": np.array(0), "source_names": np.zeros(0, str), "source_shifts": np.zeros(0)}
"""The arrays that a back end of format 1 or 2 lacks."""
PROFILE_DEFAULTS: dict[str, np.ndarray] = {
    "suitability": np.zeros(1 + len(SCRIPTS)),
    "findings": np.frombuffer(b"[[],false,[],[],null]", np.uint8),
    "measures": np.array([0, 0, 0, STANDARD.slant, STANDARD.width]),
    "flags": np.zeros(2, bool),
}
"""Neutral values for what an earlier release did not measure. Such a profile can be read, but is never compared."""
_MOSAIC_SIDE = 192


def upgrade_card(fields: dict[str, Any]) -> dict[str, Any]:
    """Remove the calibration from a model card of file format 1 or 2, whose likelihood ratios are no longer valid."""
    return fields | {"scope": None} if fields["format"] < 3 else fields


def mosaic(tiles: np.ndarray) -> np.ndarray:
    """Return a square picture of tiles from all over a page, at half size. Tiles are repeated if there are too few.

    This is the input to the page branch of a format-1 model.
    """
    rows, columns = 2 * _MOSAIC_SIDE // TILE_HEIGHT, 2 * _MOSAIC_SIDE // TILE_WIDTH
    count = rows * columns
    picks = np.arange(count) * len(tiles) // count if len(tiles) > count else np.arange(count) % len(tiles)
    joined = (
        tiles[picks]
        .reshape(rows, columns, TILE_HEIGHT, TILE_WIDTH)
        .swapaxes(1, 2)
        .reshape(2 * _MOSAIC_SIDE, 2 * _MOSAIC_SIDE)
    )
    return cv2.resize(joined, (_MOSAIC_SIDE, _MOSAIC_SIDE), interpolation=cv2.INTER_AREA)
