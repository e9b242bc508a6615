"""Separates a signature's strokes from the lines, print and stamps around and across it.

Lines are recognised by their straightness, stamps by their colour, and print by a small segmentation network. The
network decides pixel by pixel only where print touches a stroke, because it sometimes rejects a long flourish.
"""

import cv2
import numpy as np

from ..layout.geometry import resize_image
from ..layout.ink import ThresholdedInk
from ..layout.ink_network import predict_ink_coverage
from ..layout.ruling import find_ruling
from .strokes import typical_darkness

SIGNATURE_INK_NETWORK = "signature-ink.onnx"
NETWORK_DPI = 170
"""The resolution at which the network sees the page."""
PRINT_HEIGHT = 0.2
"""The height of the tallest letter of ordinary print, in inches."""
PRINT_GAP = 0.075
"""The widest gap inside a printed word, in inches."""
PRINT_REACH = 0.22
"""How far undetected print may continue beside detected print, in inches."""
MAX_FLOURISH = 3.6
"""A line longer than this many inches is never a flourish."""
MAX_LINE_DEVIATION = 0.002
"""A printed line deviates from straight by less than this many inches."""
SURE, LIKELY, DOUBTFUL = 0.85, 0.62, 0.12
"""Thresholds on the network's probability that a mark is handwriting."""
MIN_PRINT_DENSITY = 0.12
"""A printed word covers at least this fraction of its surroundings."""
INK_COLOUR_DISTANCE = 0.2
"""Two inks are different if their relative absorptions of red, green and blue are further apart than this."""
MAX_EDGE_STROKES = 7
"""At most this many strokes may cross the edge of a tightly cropped signature."""
MIN_ALIGNED_MARKS = 4
"""This many small marks with the same top and bottom row are taken to be print."""


def _dilate(mask: np.ndarray, across: float, down: float = 1) -> np.ndarray:
    return cv2.dilate(mask, np.ones((int(down) | 1, int(across) | 1), np.uint8))


def _component_means(groups: np.ndarray, marks: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, at each marked pixel, the mean of `values` over the marks in its connected component of `groups`."""
    inked, found = marks > 0, np.zeros(marks.shape, np.float32)
    owners = cv2.connectedComponents(groups)[1][inked].astype(np.intp)
    found[inked] = (np.bincount(owners, values[inked]) / np.maximum(np.bincount(owners), 1))[owners]
    return found


def _hues(pixels: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Return each marked pixel's absorption of red, green and blue, relative to the colour that it absorbs most."""
    paper = np.percentile(pixels[::4, ::4], 80, (0, 1))
    absorbed = np.maximum(1 - cv2.blur(pixels, (3, 3))[marks > 0] / np.maximum(paper, 1), 1e-3)
    return np.asarray(absorbed / absorbed.max(1, keepdims=True))


def _ruling(darkness: np.ndarray, marks: np.ndarray, dpi: float) -> np.ndarray:
    """Return a mask of the ruled lines, without those that waver and are short enough to be a flourish."""
    ruling = find_ruling(ThresholdedInk(darkness, marks, 0.0), PRINT_HEIGHT * dpi)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(_dilate(ruling, dpi, 3))
    for label in range(1, count):
        x, y, width, height, _ = stats[label]
        if max(width - dpi, height) < MAX_FLOURISH * dpi:
            area = np.s_[y : y + height, x : x + width]
            own = labels[area] == label
            down, along = np.nonzero(ruling[area] & own)
            along, down = (along, down) if width - dpi >= height else (down, along)
            counts = np.bincount(along)
            columns = np.flatnonzero(counts)
            middles = np.bincount(along, down)[columns] / counts[columns]
            straight = np.polyval(np.polyfit(columns, middles, 1), columns) if len(columns) > 9 else middles + dpi
            if (
                np.percentile(np.abs(middles - straight), 85) > max(MAX_LINE_DEVIATION * dpi, 0.6)
                or np.ptp(columns) < dpi
            ):
                ruling[area][own] = 0
    return ruling


def is_clean_cut_out(pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, dpi: float) -> bool:
    """Return whether a small image shows no sign of a line, print, a pattern or a second ink.

    The arguments are as for `remove_background`.
    """
    border = np.concatenate([marks[0], marks[:, -1], marks[-1, ::-1], marks[::-1, 0]])
    if np.count_nonzero(border[1:] > border[:-1]) > MAX_EDGE_STROKES:
        return False
    if pixels.ndim == 3:
        hues = _hues(pixels, marks)
        if np.mean(np.linalg.norm(hues - np.median(hues, 0), axis=1) > 2 * INK_COLOUR_DISTANCE) > 0.08:
            return False
    _, top, _, height, _ = cv2.connectedComponentsWithStats(marks)[2][1:].T
    small = (height < PRINT_HEIGHT * dpi) & (height > PRINT_HEIGHT * dpi / 5)
    top, foot = top[small][:300], (top + height)[small][:300]
    if ((np.abs(top - top[:, None]) <= 1) & (np.abs(foot - foot[:, None]) <= 1)).sum(1).max(
        initial=0
    ) >= MIN_ALIGNED_MARKS:
        return False
    if _dilate(marks, 1, 0.06 * dpi).sum(1).max() < 0.8 * cv2.boundingRect(marks)[2]:
        return True
    ruling = _ruling(darkness, marks, dpi)
    left, _, length, _ = cv2.boundingRect(ruling)
    runs_off = min(left, marks.shape[1] - left - length) < 3
    return not length or not (runs_off or length > 1.1 * cv2.boundingRect(marks & ~_dilate(ruling, 9, 9))[2])


def remove_background(
    pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, dpi: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return masks of the handwritten marks and the printed lines, and each pixel's probability of being handwriting.

    `pixels` is the grey or RGB page, `darkness` its uint8 ink darkness, and `marks` a mask of all its ink.
    """
    factor = min(NETWORK_DPI / dpi, 1.0)
    handwriting = cv2.resize(
        predict_ink_coverage(resize_image(pixels, factor, factor)[0], SIGNATURE_INK_NETWORK), marks.shape[::-1]
    )
    handwriting = cv2.dilate(handwriting, np.ones((3, 3), np.uint8)) * np.float32(1 / 255)
    ruling = _ruling(darkness, marks, dpi)
    ruling &= (_component_means(_dilate(ruling, dpi / 2, 5), ruling, handwriting) < SURE) & (handwriting < 0.97)
    lines = marks & (ruling | (_horizontal_lines(marks, dpi) & (handwriting < 0.5)))
    own = marks & ~lines
    own &= ~_smears(darkness, own, handwriting, dpi)
    if pixels.ndim == 3:
        own = _without_other_inks(pixels, darkness, own, handwriting, dpi)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(own)
    small = own & (stats[:, cv2.CC_STAT_HEIGHT] < PRINT_HEIGHT * dpi).take(labels)
    large = own & ~small
    printed = small & (_component_means(_dilate(small, PRINT_GAP * dpi), small, handwriting) < LIKELY)
    # Printed letters are dense. The fragments of a faint stroke are sparse, and lie next to the rest of it.
    density = cv2.blur(printed * np.uint8(255), (int(PRINT_HEIGHT * dpi), int(PRINT_HEIGHT * dpi / 2)))
    crowded = density > 255 * MIN_PRINT_DENSITY
    letters = printed & (_component_means(_dilate(printed, PRINT_GAP * dpi), printed, crowded) > 0.3)
    clutter = letters | (large & (_component_means(large, large, handwriting) < DOUBTFUL))
    strays = printed & (_component_means(printed, printed, _dilate(large & ~clutter, dpi / 6, dpi / 6)) == 0)
    near = _dilate(clutter, 2 * PRINT_REACH * dpi, PRINT_HEIGHT * dpi / 2)
    return own & ~clutter & ~strays & ~(near & (handwriting < 0.5)), lines, handwriting


def _smears(darkness: np.ndarray, marks: np.ndarray, handwriting: np.ndarray, dpi: float) -> np.ndarray:
    """Return a mask of creases and shadows, which are broader than any pen and paler than the signature."""
    pale = (darkness < 0.6 * typical_darkness(darkness * (marks & (handwriting > SURE)))).view(np.uint8)
    broad = cv2.morphologyEx(marks & pale, cv2.MORPH_OPEN, np.ones((int(dpi / 32) | 1,) * 2, np.uint8))
    return np.asarray(_dilate(broad, dpi / 16, dpi / 16) & pale)


def _horizontal_lines(marks: np.ndarray, dpi: float) -> np.ndarray:
    """Return a mask of horizontal lines of at least 1.5 inches, even if they are dotted or lie under letters."""
    joined = cv2.morphologyEx(_dilate(marks, 1, 3), cv2.MORPH_CLOSE, np.ones((1, int(dpi / 16) | 1), np.uint8))
    return _dilate((cv2.blur(joined * np.uint8(255), (int(1.5 * dpi) | 1, 1)) > 253).view(np.uint8), 1.5 * dpi)


def _without_other_inks(
    pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, handwriting: np.ndarray, dpi: float
) -> np.ndarray:
    """Return the marks without inks of another colour than the handwriting's. A page may have several pens."""
    hues, trust = _hues(pixels, marks), handwriting[marks > 0]
    if len(sample := hues[trust > LIKELY]) < 50:
        return marks
    sample = sample[:: len(sample) // 400 + 1]
    red, green, blue = sample.T
    # A stamp's ring can pass for a flourish, but most pens are black or blue, and most stamps are not.
    usual = np.where((red > 0.9) & (green > blue - 0.06), 1, 0.1)
    pen = sample[(usual * (np.linalg.norm(sample - sample[:, None], axis=2) < INK_COLOUR_DISTANCE / 2).sum(1)).argmax()]
    other = np.zeros_like(marks)
    other[marks > 0] = np.linalg.norm(hues - pen, axis=1) > INK_COLOUR_DISTANCE
    other &= _component_means(_dilate(other, dpi / 5, dpi / 5), other, handwriting) < SURE
    # Where the pen crosses the other ink the colours mix, and such places lie between strokes of the pen's own.
    own = cv2.morphologyEx(marks & ~other, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    reach = int(dpi / 28) | 1
    bridged = cv2.morphologyEx(own, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
    darker = darkness > np.percentile(darkness[other > 0], 85) if other.any() else False
    return np.asarray(marks & (_dilate(bridged, 3, 3) | (_dilate(own, reach, reach) & darker & (handwriting > LIKELY))))
