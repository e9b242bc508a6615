"""Augmenting signatures with other pens, copiers and distortions, so that those cannot identify a signer.

The ink of a signature is a uint8 image in which 0 is paper.
"""

import cv2
import numpy as np

from examiner_app.signatures.capture import SIDES, cut_like
from examiner_app.signatures.frame import FRAME_COLUMNS, FRAME_ROWS, frame_transform, render_frame
from examiner_app.signatures.strokes import stroke_mask, typical_darkness


def change_pen(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Redraw a signature's ink with a pen that may be broader, and is fainter or firmer."""
    if (nib := rng.choice([1, 1, 2, 3, 4])) > 1:
        ink = cv2.dilate(
            ink, cv2.getStructuringElement(int(rng.choice([cv2.MORPH_RECT, cv2.MORPH_ELLIPSE])), (nib, nib))
        )
    curve = np.minimum(np.arange(256) / typical_darkness(ink), 1.2) ** np.exp(rng.uniform(-0.7, 0.5))
    return cv2.LUT(ink, np.clip(curve * rng.uniform(130, 255), 0, 255).astype(np.uint8))


def simulate_photocopy(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Blur a signature's ink and threshold it to black and white."""
    soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.3))
    return (soft > rng.uniform(0.15, 0.55) * typical_darkness(soft)).view(np.uint8) * np.uint8(255)


def add_line_remnants(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add what is left when a printed line has been removed: stubs of the line, and gaps in the strokes."""
    ink, (rows, columns) = ink.copy(), ink.shape
    y, thickness = int(rng.uniform(0.4, 0.95) * rows), int(rng.integers(2, 6))
    for _ in range(rng.integers(1, 6)):
        x = rng.integers(columns)
        ink[y : y + thickness, x : x + int(rng.exponential(0.06) * columns)] = rng.choice([0, ink.max()])
    return ink


def add_gaps(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Break the strokes in some places, as a pad that drops samples or a pen that skips does."""
    ink, points = ink.copy(), np.argwhere(ink[::2, ::2] > ink.max() // 2)
    radius = rng.uniform(0.005, 0.016) * max(ink.shape)
    for y, x in (2 * points[rng.integers(len(points), size=rng.integers(4, 36))]).tolist():
        cv2.circle(ink, (x, y), max(2, round(radius * rng.uniform(0.6, 1.3))), 0, -1)
    return ink


def simulate_pad(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Redraw the strokes smoothly and evenly dark, as a signing pad or a tablet does."""
    soft = cv2.GaussianBlur(stroke_mask(ink) * np.uint8(255), (0, 0), rng.uniform(0.9, 1.8))
    return cv2.GaussianBlur((soft > rng.uniform(35, 80)).view(np.uint8) * np.uint8(255), (3, 3), 0)


def simulate_capture(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Apply one fault of electronic capture: gaps, a pad's pen, a stretch or a side that is cut off."""
    kind = rng.choice(4, p=[0.45, 0.25, 0.18, 0.12])
    if kind == 0:
        return add_gaps(simulate_pad(ink, rng) if rng.random() < 0.25 else ink, rng)
    if kind == 1:
        return simulate_pad(ink, rng)
    if kind == 2:
        return cv2.resize(ink, None, fx=float(np.exp(rng.uniform(-0.35, 0.55))), fy=1)
    return cut_like(ink, (str(rng.choice(SIDES)),), rng.uniform(0.02, 0.1))


def random_distortion(rng: np.random.Generator, amount: float) -> np.ndarray:
    """Return a random 3 by 3 affine matrix that distorts a signature about the centre of the network's input image.

    An `amount` of 1 gives about as much variation as there is among one person's signatures.
    """
    turn, shear, wide, tall = amount * rng.normal(0, [0.03, 0.03, 0.035, 0.035])
    linear = np.array([[np.exp(wide), shear - turn], [turn, np.exp(tall)]])
    centre = np.array([FRAME_COLUMNS, FRAME_ROWS]) / 2
    return np.vstack([np.column_stack([linear, centre - linear @ centre + rng.normal(0, 3, 2)]), [0, 0, 1]])


def augmented_frame(ink: np.ndarray, shared: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Randomly augment a signature, and return it as an input image for the network.

    `shared` is an additional 3 by 3 affine distortion. Using the same one for all of a signer's signatures simulates a
    new signer.
    """
    if rng.random() < 0.65:
        ink = change_pen(ink, rng)
    if rng.random() < 0.25:
        ink = simulate_capture(ink, rng)
    if rng.random() < 0.15:
        ink = add_line_remnants(ink, rng)
    if rng.random() < 0.3:
        ink = simulate_photocopy(ink, rng)
    return render_frame(ink, (random_distortion(rng, 1) @ shared)[:2] @ np.vstack([frame_transform(ink), [0, 0, 1]]))
