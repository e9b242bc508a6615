"""Simulated flaws of poor copies, forms and careless writing. Each ranges from harmless to ruinous with its severity.

A page is a float32 array with 1 for ink, at the layout's fine resolution, where a small letter is about 30 pixels high.
The names of the functions in `FLAWS` are also the names that `suitability --leave-out` takes.
"""

import string
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from examiner_app.layout.geometry import translation_matrix, warp_image

Flaw = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
"""A function from a page and a severity between 0 and 1 to the flawed page. The writing stays where it is."""


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], across: float, down: float) -> np.ndarray:
    """Return smooth Gaussian noise of this shape, with blobs about `across` pixels wide and `down` pixels high."""
    cells = int(shape[0] / down) + 2, int(shape[1] / across) + 2
    return cv2.resize(rng.standard_normal(cells, np.float32), (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def simulate_scan(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Convert a page to uint8 grey pixels, with off-white paper and a sensor's noise."""
    grey = rng.uniform(215, 255) * (1 - rng.uniform(0.7, 0.95) * np.clip(page, 0, 1))
    return np.clip(grey + rng.uniform(0, 4) * rng.standard_normal(page.shape, np.float32), 0, 255).astype(np.uint8)


def _soft(page: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(page, (0, 0), sigma)


def _under(page: np.ndarray, marks: np.ndarray, strength: float) -> np.ndarray:
    return 1 - (1 - page) * (1 - np.float32(strength) * marks)


def _at_resolution(page: np.ndarray, factor: float, change: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    small = cv2.resize(page, [max(8, round(side / factor)) for side in page.shape[::-1]], interpolation=cv2.INTER_AREA)
    return cv2.resize(change(small).astype(np.float32), page.shape[::-1])


def jpeg_round_trip(pixels: np.ndarray, quality: float) -> np.ndarray:
    """Compress uint8 pixels as a JPEG of this quality, from 0 to 100, and decode them again."""
    data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, round(quality)])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


def _compressed(page: np.ndarray, quality: float) -> np.ndarray:
    return jpeg_round_trip(cv2.convertScaleAbs(page, alpha=220), quality).astype(np.float32) / 220


def _places_on_ink(page: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Return random (x, y) points on the ink: about one for each word, multiplied by `share`."""
    ys, xs = np.nonzero(page[::4, ::4] > 0.5)
    return 4 * np.stack([xs, ys], 1)[rng.integers(len(xs), size=1 + int(share * len(xs) / 110))] if len(xs) else xs


def _stroke(marks: np.ndarray, points: np.ndarray, pen: int) -> None:
    cv2.polylines(marks, [points.astype(np.int32)], False, 1, pen)


def out_of_focus(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Blur the page, as an unfocused camera does."""
    return _soft(page, 1 + 6 * severity)


def shaken(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Blur the page in one direction, as a moving camera does."""
    path = np.zeros((31, 31), np.float32)
    reach = np.exp(1j * rng.uniform(0, np.pi)) * (2 + 12 * severity)
    _stroke(path, 15 + np.outer([-1, 1], [reach.real, reach.imag]), 1)
    return cv2.filter2D(page, -1, path / path.sum())


def thumbnail(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Reduce the page to a small JPEG, and enlarge it again."""
    return _at_resolution(page, 2 + 6 * severity, lambda small: _compressed(small, rng.uniform(40, 95)))


def recompressed(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Reduce the page's contrast and resolution, and compress it as a JPEG of very low quality."""
    return _at_resolution(page, 1 + 2.5 * severity, lambda small: _compressed(0.6 * small, 22 - 20 * severity))


def coarse_fax(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Threshold the page to black and white at a low resolution."""
    return _at_resolution(page, 1.5 + 4 * severity, lambda small: small > rng.uniform(0.25, 0.6))


def dithered(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Convert the page to black and white by error diffusion."""

    def dither(small: np.ndarray) -> np.ndarray:
        grey = cv2.convertScaleAbs(small, alpha=rng.uniform(110, 230), beta=45 * severity**2)
        return np.asarray(Image.fromarray(grey).convert("1"))

    return _at_resolution(page, rng.uniform(1, 2.5), dither)


def halftone(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Print the page through a halftone screen of dots."""
    ys, xs = np.indices(page.shape, np.float32) * np.float32(2 * np.pi / (4 + 8 * severity))
    screen = 0.5 + 0.25 * (np.cos(xs + ys) + np.cos(xs - ys))
    return (0.8 * _soft(page, 1 + severity) + rng.uniform(-0.03, 0.08) > screen).astype(np.float32)


def broken(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Break up the strokes, as a black-and-white scanner does with pencil or a dry pen."""
    grain = rng.uniform(1.2, 9)
    faint = _soft(page, 1) * (1 + 0.5 * smooth_noise(rng, page.shape, grain, grain))
    return (faint > 0.35 + 0.8 * severity).astype(np.float32)


def feathered(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Spread the ink, as when it runs into the paper's fibres or a carbon copy smears."""
    grain = rng.uniform(1.5, 7)
    spread = _soft(page, 1 + 3.5 * severity) * rng.uniform(1, 3)
    return np.clip(spread * (1 + (0.15 + 0.5 * severity) * smooth_noise(rng, page.shape, grain, grain)), 0, 1)


def recopied(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Photocopy the page in black and white up to five times in succession."""
    level = rng.uniform(0.3, 0.52)
    for _ in range(1 + int(4 * severity)):
        page = (_soft(page, 1.5) + 0.09 * smooth_noise(rng, page.shape, 2.5, 2.5) > level).astype(np.float32)
    return page


def streaked(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Drop or fill some rows or columns, as a faulty scanner or printer does."""
    reach = rng.permutation([rng.uniform(2, 12), rng.uniform(300, 3000)])
    streaks = smooth_noise(rng, page.shape, *reach) > 2 - 1.7 * severity
    return np.where(streaks, np.float32(rng.random() < 0.35), page)


def doubled(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add a shifted second image of the writing, as from retraced strokes or a copy that slipped."""
    offset = np.exp(1j * rng.uniform(0, 2 * np.pi)) * (3 + 12 * severity)
    return _under(
        page, warp_image(page, translation_matrix(offset.real, offset.imag), page.shape[::-1]), rng.uniform(0.5, 1)
    )


def rippled(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Displace the pixels unevenly, as a slipping feed or crumpled paper does."""
    ys, xs = np.indices(page.shape, np.float32)
    reach = (rng.uniform(5, 14),) * 2 if rng.random() < 0.5 else (2000.0, rng.uniform(1.5, 6))
    dx, dy = (np.float32(0.5 + 3 * severity) * smooth_noise(rng, page.shape, *reach) for _ in range(2))
    return cv2.remap(page, xs + dx, ys + dy, cv2.INTER_LINEAR)


def boxed(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add the boxes or comb fields of a form."""
    marks, pen = np.zeros_like(page), int(rng.integers(2, 5))
    width, height, gap = int(160 - 120 * severity), int(rng.integers(20, 110)), int(rng.choice([0, 0, 8]))
    outline = np.array([(0, 0), (0, height), (width, height), (width, 0), (0, 0)])[: rng.choice([4, 5])]
    for y in range(int(rng.integers(50)), len(page), height + int(rng.integers(15, 90))):
        for x in range(20, page.shape[1] - width, width + gap):
            _stroke(marks, outline + np.array([x, y]), pen)
    return _under(page, marks, rng.uniform(0.5, 1))


def dashed(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add ruled lines of dots or dashes."""
    marks, dash, pen = np.zeros_like(page), int(rng.choice([0, 0, 1, 6, 14])), int(rng.integers(2, 6))
    step = dash + pen + int(rng.integers(5, 22))
    for y in range(int(rng.integers(50)), len(page), int(160 - 125 * severity)):
        for x in range(0, page.shape[1], step):
            cv2.line(marks, (x, y), (x + dash, y), 1, pen)
    return _under(page, marks, rng.uniform(0.6, 1))


def struck_out(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Draw lines, zigzags and loops through the words."""
    marks, pen = np.zeros_like(page), int(rng.integers(2, 7))
    for place in _places_on_ink(page, 0.1 + 0.6 * severity, rng):
        along = np.linspace(-1, 1, 120)
        phase = along * rng.uniform(5, 45) + np.cumsum(rng.normal(0, 0.1, 120))
        height, loop, slope = rng.choice([2, 18, 28]), rng.choice([0, 0, 16]), rng.normal(0, 10)
        path = along * rng.uniform(50, 150) + loop * np.cos(phase), height * np.arcsin(np.sin(phase)) / 1.5
        _stroke(marks, place + np.stack([path[0], path[1] + slope * along], 1), pen)
    return _under(page, _soft(marks, 0.7), rng.uniform(0.7, 1))


def banded(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Lay bands of marker or tape over the words."""
    marks = np.zeros_like(page)
    for place in _places_on_ink(page, 0.3, rng):
        _stroke(marks, place + np.outer([-1, 1], [rng.uniform(60, 500), rng.normal(0, 5)]), int(rng.integers(12, 60)))
    return _under(page, _soft(marks, 1.5), 0.15 + 0.6 * severity)


def patterned(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add hatching, or the wavy background of security paper."""
    ys, xs = np.indices(page.shape, np.float32)
    for _ in range(rng.integers(1, 3)):
        angle, period, reach = rng.uniform(0, np.pi), rng.uniform(9, 60), rng.uniform(40, 200)
        across = xs * float(np.sin(angle)) + ys * float(np.cos(angle))
        across += rng.uniform(0, 25) * smooth_noise(rng, page.shape, reach, reach)
        page = _under(
            page, np.clip(rng.uniform(1, 2.2) - np.abs(across % period - period / 2), 0, 1), 0.15 + severity / 2
        )
    return page


def speckled(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Scatter specks of dirt or toner over the page."""
    grain = rng.uniform(1.5, 8)
    return _under(page, smooth_noise(rng, page.shape, grain, grain) > 2.8 - 1.6 * severity, rng.uniform(0.5, 1))


def stained(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add blots and mould, or remove patches as if they had flaked away."""
    reach = rng.uniform(10, 60)
    field = smooth_noise(rng, page.shape, reach, reach) + 0.25 * smooth_noise(rng, page.shape, 4, 4)
    patches = np.clip((field - 1.9 + 1.6 * severity) * rng.uniform(1, 8), 0, 1)
    return _under(page, patches, rng.uniform(0.3, 1)) if rng.random() < 0.65 else page * (1 - patches)


def overprinted(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Print text and stamps across the writing."""
    marks, letters = np.zeros(page.shape, np.uint8), list(string.ascii_letters + "     0123456789")
    for x, y in _places_on_ink(page, 0.05 + 0.3 * severity, rng).tolist():
        text = "".join(rng.choice(letters, 24))
        cv2.putText(marks, text, (x - 200, y), int(rng.integers(5)), rng.uniform(0.7, 2.5), 255, 2)
        if rng.random() < 0.3:
            cv2.circle(marks, (x, y), int(rng.integers(50, 200)), 255, int(rng.integers(2, 8)))
    return _under(page, marks / np.float32(255), rng.uniform(0.4, 1))


def shown_through(page: np.ndarray, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Add a mirrored image of the writing, as if it showed through from the back of the sheet."""
    back = np.roll(page[:, ::-1], int(rng.integers(-60, 60)), axis=0)
    return _under(page, _soft(back, rng.uniform(0.8, 2.5)), 0.2 + 0.7 * severity)


FLAWS: dict[str, Flaw] = {
    flaw.__name__.replace("_", "-"): flaw
    for flaw in (
        *(out_of_focus, shaken, thumbnail, recompressed, coarse_fax, dithered, halftone, broken, feathered, recopied),
        *(streaked, doubled, rippled, boxed, dashed, struck_out, banded, patterned, speckled, stained, overprinted),
        shown_through,
    )
}
