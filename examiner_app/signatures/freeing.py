"""Which of a page's marks are a signature's, and which are the line, print and stamps around and across it.

Lines are told by their straightness, stamps by their colour, and print by a small network. Only where print touches a
stroke does the network cut it pixel by pixel, since it sometimes doubts a long flourish.
"""

import cv2
import numpy as np

from ..layout.geometry import resize
from ..layout.ink import Ink
from ..layout.learned_ink import handwriting_in
from ..layout.ruling import find_ruling
from .strokes import usual_darkness

NETWORK = "signature-ink.onnx"
NETWORK_DPI = 170
LETTER, LETTER_GAP, PRINT_REACH = 0.2, 0.075, 0.22
"""In inches: the tallest letter of ordinary print, the widest gap in a word, and how far print may run on unseen."""
LONGEST_FLOURISH, STRAIGHT = 3.6, 0.002
"""In inches. A printed line strays from its course by less than the second."""
SURE, LIKELY, DOUBTFUL = 0.85, 0.62, 0.12
"""Of the network's cover."""
DENSE = 0.12
"""The least share of its surroundings that a word of print covers."""
OTHER_COLOUR = 0.2
"""The distance between two inks' shares of red, green and blue absorbed, from which they are not one pen."""
MOST_AT_THE_EDGE = 7
"""Strokes that may run off a closely cut signature."""
ALIGNED = 4
"""So many small marks whose feet and heads agree are taken to be print, which makes a picture more than a cut-out."""


def _spread(mask: np.ndarray, across: float, down: float = 1) -> np.ndarray:
    return cv2.dilate(mask, np.ones((int(down) | 1, int(across) | 1), np.uint8))


def _means(groups: np.ndarray, marks: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each pixel of the marks, the mean value over the marks in its connected part of `groups`."""
    inked, found = marks > 0, np.zeros(marks.shape, np.float32)
    owners = cv2.connectedComponents(groups)[1][inked].astype(np.intp)
    found[inked] = (np.bincount(owners, values[inked]) / np.maximum(np.bincount(owners), 1))[owners]
    return found


def _hues(pixels: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """For each of the marks' pixels, how much of each colour its ink absorbs, against the colour absorbed most."""
    paper = np.percentile(pixels[::4, ::4], 80, (0, 1))
    absorbed = np.maximum(1 - cv2.blur(pixels, (3, 3))[marks > 0] / np.maximum(paper, 1), 1e-3)
    return np.asarray(absorbed / absorbed.max(1, keepdims=True))


def _ruling(darkness: np.ndarray, marks: np.ndarray, inch: float) -> np.ndarray:
    """The layout's ruling, less what wavers and is short enough to be a flourish."""
    ruling = find_ruling(Ink(darkness, marks, 0.0), LETTER * inch)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(_spread(ruling, inch, 3))
    for label in range(1, count):
        x, y, width, height, _ = stats[label]
        if max(width - inch, height) < LONGEST_FLOURISH * inch:
            area = np.s_[y : y + height, x : x + width]
            own = labels[area] == label
            down, along = np.nonzero(ruling[area] & own)
            along, down = (along, down) if width - inch >= height else (down, along)
            counts = np.bincount(along)
            columns = np.flatnonzero(counts)
            middles = np.bincount(along, down)[columns] / counts[columns]
            strays = (
                np.abs(middles - np.polyval(np.polyfit(columns, middles, 1), columns)) if len(columns) > 9 else inch
            )
            if np.percentile(strays, 85) > max(STRAIGHT * inch, 0.6) or np.ptp(columns) < inch:
                ruling[area][own] = 0
    return ruling


def is_alone(pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, inch: float) -> bool:
    """Whether a small picture shows no sign of a line, of print, of a pattern or of a second ink."""
    border = np.concatenate([marks[0], marks[:, -1], marks[-1, ::-1], marks[::-1, 0]])
    if np.count_nonzero(border[1:] > border[:-1]) > MOST_AT_THE_EDGE:
        return False
    if pixels.ndim == 3:
        hues = _hues(pixels, marks)
        if np.mean(np.linalg.norm(hues - np.median(hues, 0), axis=1) > 2 * OTHER_COLOUR) > 0.08:
            return False
    _, top, _, height, _ = cv2.connectedComponentsWithStats(marks)[2][1:].T
    small = (height < LETTER * inch) & (height > LETTER * inch / 5)
    top, foot = top[small][:300], (top + height)[small][:300]
    if ((np.abs(top - top[:, None]) <= 1) & (np.abs(foot - foot[:, None]) <= 1)).sum(1).max(initial=0) >= ALIGNED:
        return False
    if _spread(marks, 1, 0.06 * inch).sum(1).max() < 0.8 * cv2.boundingRect(marks)[2]:
        return True
    ruling = _ruling(darkness, marks, inch)
    left, _, length, _ = cv2.boundingRect(ruling)
    runs_off = min(left, marks.shape[1] - left - length) < 3
    return not length or not (runs_off or length > 1.1 * cv2.boundingRect(marks & ~_spread(ruling, 9, 9))[2])


def freed(pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, inch: float) -> tuple[np.ndarray, np.ndarray]:
    """1 on the marks that are written, and the network's cover from 0 to 1. `inch` is in pixels."""
    factor = min(NETWORK_DPI / inch, 1.0)
    cover = cv2.resize(handwriting_in(resize(pixels, factor, factor)[0], NETWORK), marks.shape[::-1])
    cover = cv2.dilate(cover, np.ones((3, 3), np.uint8)) * np.float32(1 / 255)
    ruling = _ruling(darkness, marks, inch)
    ruling &= (_means(_spread(ruling, inch / 2, 5), ruling, cover) < SURE) & (cover < 0.97)
    own = marks & ~ruling & ~(_level_runs(marks, inch) & (cover < 0.5))
    own &= ~_smears(darkness, own, cover, inch)
    if pixels.ndim == 3:
        own = _in_the_pens_colour(pixels, darkness, own, cover, inch)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(own)
    small = own & (stats[:, cv2.CC_STAT_HEIGHT] < LETTER * inch).take(labels)
    large = own & ~small
    printed = small & (_means(_spread(small, LETTER_GAP * inch), small, cover) < LIKELY)
    # Letters fill their rows. The crumbs of a faint stroke lie thinly, and next to the rest of it.
    crowded = cv2.blur(printed * np.uint8(255), (int(LETTER * inch), int(LETTER * inch / 2))) > 255 * DENSE
    letters = printed & (_means(_spread(printed, LETTER_GAP * inch), printed, crowded) > 0.3)
    clutter = letters | (large & (_means(large, large, cover) < DOUBTFUL))
    strays = printed & (_means(printed, printed, _spread(large & ~clutter, inch / 6, inch / 6)) == 0)
    near = _spread(clutter, 2 * PRINT_REACH * inch, LETTER * inch / 2)
    return own & ~clutter & ~strays & ~(near & (cover < 0.5)), cover


def _smears(darkness: np.ndarray, marks: np.ndarray, cover: np.ndarray, inch: float) -> np.ndarray:
    """Creases and shadows: broader than any pen, and paler than the one that signed."""
    pale = (darkness < 0.6 * usual_darkness(darkness * (marks & (cover > SURE)))).view(np.uint8)
    broad = cv2.morphologyEx(marks & pale, cv2.MORPH_OPEN, np.ones((int(inch / 32) | 1,) * 2, np.uint8))
    return np.asarray(_spread(broad, inch / 16, inch / 16) & pale)


def _level_runs(marks: np.ndarray, inch: float) -> np.ndarray:
    """Level lines of an inch and a half or more, even if they are dotted or lie under the letters' own bars."""
    joined = cv2.morphologyEx(_spread(marks, 1, 3), cv2.MORPH_CLOSE, np.ones((1, int(inch / 16) | 1), np.uint8))
    return _spread((cv2.blur(joined * np.uint8(255), (int(1.5 * inch) | 1, 1)) > 253).view(np.uint8), 1.5 * inch)


def _in_the_pens_colour(
    pixels: np.ndarray, darkness: np.ndarray, marks: np.ndarray, cover: np.ndarray, inch: float
) -> np.ndarray:
    """Without inks of another colour than that which the network is surest of. A page may have several pens."""
    hues, trust = _hues(pixels, marks), cover[marks > 0]
    if len(sample := hues[trust > LIKELY]) < 50:
        return marks
    sample = sample[:: len(sample) // 400 + 1]
    red, green, blue = sample.T
    # A stamp's ring can pass for a flourish, but most pens are black or blue, and most stamps are not.
    usual = np.where((red > 0.9) & (green > blue - 0.06), 1, 0.1)
    pen = sample[(usual * (np.linalg.norm(sample - sample[:, None], axis=2) < OTHER_COLOUR / 2).sum(1)).argmax()]
    other = np.zeros_like(marks)
    other[marks > 0] = np.linalg.norm(hues - pen, axis=1) > OTHER_COLOUR
    other &= _means(_spread(other, inch / 5, inch / 5), other, cover) < SURE
    # Where the pen crosses the other ink the colours mix, and such places lie between strokes of the pen's own.
    own = cv2.morphologyEx(marks & ~other, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    reach = int(inch / 28) | 1
    bridged = cv2.morphologyEx(own, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))
    darker = darkness > np.percentile(darkness[other > 0], 85) if other.any() else False
    return np.asarray(marks & (_spread(bridged, 3, 3) | (_spread(own, reach, reach) & darker & (cover > LIKELY))))
