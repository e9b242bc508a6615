"""Finds lines that a machine drew in or around a signature: frames, brackets, and the tracks of a palm on a pad.

No hand draws a long line that stays within a fraction of a pixel of straight.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..layout.ink import pen_width

MIN_SEGMENT = 50
"""A line with fewer pixels than this is too short to be judged."""
MAX_CANDIDATES, MAX_ROUNDS = 16, 3
MAX_WAVER = 0.3
"""The middle of a drawn line strays from straight by less than this many pixels."""
MIN_CLEAR_SHARE = 0.3
"""At least this share of a line must be clear of other strokes, or it cannot be measured."""
MIN_STRAY_LENGTH, MIN_STRAY_SHARE = 170, 0.4
"""A stray line has at least this many pixels, and this share of the diagonal of the ink."""
MAX_WIDTH_CHANGE = 0.3
"""The width of a stray line changes by less than this share along it. A pen's stroke swells and tapers."""
MAX_FRAME_TILT = 0.045
"""The side of a frame is upright to within this many radians."""
MAX_INK_OUTSIDE = 0.12
"""At most this share of the ink lies outside the side of a frame."""
MIN_SIDE_SHARE = 0.5
"""The side of a frame has at least this share of the height of the ink."""


@dataclass(frozen=True, eq=False)
class _Segment:
    ends: np.ndarray
    """(2, 2): the x and y of both ends."""
    width: float
    waver: float
    width_change: float

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    def band(self, shape: tuple[int, ...], margin: float = 1.5) -> np.ndarray:
        """Return a mask of the pixels that the segment covers."""
        first, second = np.rint(16 * self.ends).astype(int).tolist()
        return cv2.line(np.zeros(shape, np.uint8), first, second, 1, round(self.width + 2 * margin), cv2.LINE_8, 4)


def stray_lines(darkness: np.ndarray, strokes: np.ndarray, ruling: np.ndarray) -> np.ndarray:
    """Return a mask of the pixels of `strokes` that belong to frames and other perfectly straight lines.

    Where a pen stroke crosses such a line, the stroke is kept. `ruling` marks the printed lines that were already
    removed, which may be the top and the bottom of a frame.
    """
    found, pen = np.zeros_like(strokes), max(pen_width(strokes), 1.0)
    for _ in range(MAX_ROUNDS):
        rest, before = strokes & ~found, found.sum()
        _, _, width, height = cv2.boundingRect(rest)
        for segment in _straight_segments(darkness, rest, pen):
            is_long = segment.length > max(MIN_STRAY_LENGTH, MIN_STRAY_SHARE * np.hypot(width, height))
            if is_long and segment.width_change < MAX_WIDTH_CHANGE:
                found |= segment.band(strokes.shape)
            if segment.length > MIN_SIDE_SHARE * height:
                found |= _frame(segment, strokes, ruling)
        if found.sum() == before:
            break
    if not found.any():
        return found
    rest = cv2.morphologyEx(strokes & ~found, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    return np.asarray(strokes & found & ~_crossings(rest, int(3 * pen + 6) | 1))


def _crossings(rest: np.ndarray, reach: int) -> np.ndarray:
    """Return a mask of the short gaps between two parts of a stroke, in any of eight directions."""
    found, middle = rest.copy(), reach // 2
    for angle in np.arange(8) * np.pi / 8:
        x, y = round(middle * np.cos(angle)), round(middle * np.sin(angle))
        line = cv2.line(np.zeros((reach, reach), np.uint8), (middle - x, middle - y), (middle + x, middle + y), 1)
        found |= cv2.morphologyEx(rest, cv2.MORPH_CLOSE, line, borderValue=0)
    return found


def _straight_segments(darkness: np.ndarray, strokes: np.ndarray, pen: float) -> Iterator[_Segment]:
    shortest = max(MIN_SEGMENT, round(min(MIN_STRAY_LENGTH, 0.8 * MIN_SIDE_SHARE * cv2.boundingRect(strokes)[3])))
    lines = cv2.HoughLinesP(strokes, 1, np.pi / 180, int(0.8 * shortest), minLineLength=shortest, maxLineGap=2)
    candidates = np.empty((0, 2, 2)) if lines is None else lines.reshape(-1, 2, 2).astype(float)
    tried, count = np.zeros_like(strokes), 0
    for ends in sorted(candidates, key=lambda each: -float(np.linalg.norm(each[1] - each[0]))):
        if all(tried[int(y), int(x)] for x, y in ends):
            continue
        if (count := count + 1) > MAX_CANDIDATES:
            return
        # A drawn line may be broader than the pen, and several may run together.
        for half in (int(0.7 * pen + 3), int(pen + 6), int(2 * pen + 10)):
            if segment := (rough := _measured(darkness, ends, half)) and _measured(darkness, rough.ends, half):
                break
        tried |= (segment or _Segment(ends, pen, 0, 0)).band(strokes.shape)
        if segment and segment.waver < MAX_WAVER:
            yield segment


def _measured(darkness: np.ndarray, ends: np.ndarray, half: int) -> _Segment | None:
    """Follow the ink along the line through two points as far as it goes, and measure how straight it is.

    Only ink within `half` pixels of that line is looked at.
    """
    along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    across, reach = np.array([-along[1], along[0]]), int(np.hypot(*darkness.shape))
    origin = ends.mean(0) - reach * along - half * across
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    strip = cv2.warpAffine(darkness, np.column_stack([along, across, origin]), (2 * reach, 2 * half + 1), flags=flags)
    peak = strip[half - 2 : half + 3].max(0)
    level = max(float(np.median(peak[reach - MIN_SEGMENT // 2 : reach + MIN_SEGMENT // 2])), 1)
    bare = np.flatnonzero(np.concatenate([[True], peak[1:-1] < level / 3, [True]]))
    start, stop = bare[bare <= reach].max() + 1, bare[bare >= reach].min()
    if stop - start < MIN_SEGMENT:
        return None
    own = strip[:, start:stop] / level
    widths = own.sum(0)
    clear = np.flatnonzero((own[[0, -1]].max(0) < 0.1) & (widths < 1.3 * np.percentile(widths, 25)))
    if len(clear) < MIN_CLEAR_SHARE * (stop - start):
        return None
    middles = np.arange(2 * half + 1) @ own[:, clear] / widths[clear]
    fit = np.polyfit(clear, middles, 1)
    near = np.argsort(np.abs(middles - np.polyval(fit, clear)))[: int(0.85 * len(clear))]
    fit = np.polyfit(clear[near], middles[near], 1)
    # The steps of a slanted line's pixels are averaged out first.
    waver = np.percentile(np.abs(cv2.blur((middles - np.polyval(fit, clear))[None], (7, 1))), 85)
    parts = [np.median(each) for each in np.array_split(widths[clear], 5)]
    points = [origin + (start + x) * along + np.polyval(fit, x) * across for x in (0, stop - start - 1)]
    return _Segment(np.array(points), float(np.median(parts)), float(waver), float(np.ptp(parts) / np.median(parts)))


def _frame(side: _Segment, strokes: np.ndarray, ruling: np.ndarray) -> np.ndarray:
    """Return a mask of the frame or bracket that has this side. It is empty unless both ends turn into level arms."""
    found, ((x, top), (far_x, foot)) = np.zeros_like(strokes), sorted(side.ends.tolist(), key=lambda end: end[1])
    columns = np.nonzero(strokes)[1]
    left, right = np.mean(columns < min(x, far_x) - side.width), np.mean(columns > max(x, far_x) + side.width)
    if abs(far_x - x) > MAX_FRAME_TILT * side.length or min(left, right) > MAX_INK_OUTSIDE:
        return found
    corner, thick, inward = int(0.3 * side.length + 8), int(side.width + 3), 1 if left < right else -1
    level = cv2.morphologyEx(strokes | ruling, cv2.MORPH_OPEN, np.ones((1, max(15, 3 * thick) | 1), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(level)
    for end_x, end_y, outward in ((x, top, -1), (far_x, foot, 1)):
        near = np.zeros_like(strokes)
        far = round(end_x + inward * corner), round(end_y + outward * corner)
        cv2.rectangle(near, (round(end_x), round(end_y - outward * thick)), far, 1, -1)
        arms = [
            each
            for each in np.unique(labels[(near & level) > 0])
            if stats[each, cv2.CC_STAT_HEIGHT] <= thick + MAX_FRAME_TILT * stats[each, cv2.CC_STAT_WIDTH]
        ]
        if not arms:
            return np.zeros_like(strokes)
        arm = max(arms, key=lambda each: outward * stats[each, cv2.CC_STAT_TOP])
        arm_x, arm_y, length, tall, _ = stats[arm].tolist()
        found |= cv2.dilate((labels == arm).view(np.uint8), np.ones((5, 5), np.uint8))
        # The rounded or bevelled corner lies in this triangle.
        start, y = arm_x if inward > 0 else arm_x + length, arm_y + tall / 2
        triangle = np.rint([[end_x, end_y], [end_x, y], [start, y]]).astype(np.int32)
        cv2.polylines(cv2.fillPoly(found, [triangle], 1), [triangle], True, 1, 2 * thick)
    return np.asarray(found | side.band(strokes.shape))
