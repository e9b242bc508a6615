"""Placing a signature on a printed page, to measure how well it is found and separated from the print."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from examiner_app.layout.elements import Box

CLAUSE = "Each party has read this agreement, understands its terms, and keeps one copy of it for their own records."
LABELS = ("Signature", "Signed by the borrower", "For and on behalf of the company", "Name:")
PENS = ((25, 25, 30), (25, 45, 150), (20, 30, 90))
STAMPS = ((200, 40, 50), (110, 50, 170), (30, 130, 80))


def place_on_form(ink: np.ndarray, rng: np.random.Generator, *, stamped: bool = False) -> tuple[np.ndarray, Box]:
    """Draw a signature on a simulated printed form, and return the RGB page at about 300 dpi and the signature's box.

    The signature crosses a solid or dotted line, and often a label.
    """
    rows, columns = ink.shape
    left, top = int(rng.integers(450, 800)), int(rng.integers(480, 600))
    sheet = Image.new("RGB", (max(2200, left + columns + 400), top + rows + 320), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(int(rng.integers(32, 46)))
    for y in range(90, 400, 66):
        pen.text((160, y), CLAUSE[rng.integers(12) :], (20, 20, 20), font)
    line, thickness = top + int(rows * rng.uniform(0.55, 0.95)), int(rng.integers(2, 5))
    start, end = left - int(rng.integers(30, 120)), left + columns + int(rng.integers(60, 380))
    dash, gap = (end - start, 0) if rng.random() < 0.75 else (int(rng.integers(4, 16)), int(rng.integers(7, 12)))
    for x in range(start, end, dash + gap):
        pen.rectangle((x, line, x + dash - 1, line + thickness - 1), (20, 20, 20))
    below = rng.random() < 0.5
    pen.text(
        (start, line + 14) if below else (start - 12, line),
        rng.choice(LABELS[: 3 if below else 1]),
        (20, 20, 20),
        font,
        "la" if below else "rs",
    )
    page = np.asarray(sheet, np.float32) / 255
    if stamped:
        page *= transmittance(
            round_stamp(page.shape[:2], (left + columns * rng.uniform(0.2, 0.8), top + rows / 2)),
            STAMPS[rng.integers(3)],
        )
    page[top : top + rows, left : left + columns] *= transmittance(ink / max(ink.max(), 1), PENS[rng.integers(3)])
    pixels = cv2.GaussianBlur(page * 250, (0, 0), 0.6) + rng.normal(0, 2, (*page.shape[:2], 1))
    x, y, width, height = cv2.boundingRect((ink > 60).view(np.uint8))
    return np.clip(pixels, 0, 255).astype(np.uint8), (left + x, top + y, width, height)


def transmittance(cover: np.ndarray, colour: tuple[int, int, int]) -> np.ndarray:
    """Return the fraction of red, green and blue light that an ink lets through, given its cover from 0 to 1."""
    return 1 - cover[..., None] * (1 - np.array(colour) / 255)


def round_stamp(shape: tuple[int, ...], centre: tuple[float, float]) -> np.ndarray:
    """Draw a round office stamp, and return its opacity from 0 to 1 for each pixel of a page of the given shape."""
    stamp = Image.new("L", (shape[1], shape[0]))
    pen = ImageDraw.Draw(stamp)
    for radius in (190, 165):
        pen.circle(centre, radius, outline=190, width=6)
    pen.text(centre, "RECEIVED", 190, ImageFont.load_default(60), "mm")
    return np.asarray(stamp) / 255
