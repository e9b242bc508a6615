"""Simulated contracts with several signatures, initials and dates, to check that each is found by itself."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from examiner_app.layout.elements import Box

from .printed_forms import CLAUSE, PENS, STAMPS, round_stamp, transmittance

PAGE_SIZE = 2480, 3508
"""The width and height of an A4 sheet at 300 dpi."""
LINE_ROW, LINE_STARTS, LINE_LENGTH = 2500, (200, 1330), 950
INITIALS_CORNER = 2150, 3230


def contract_page(
    signatures: Sequence[np.ndarray] = (), initials: np.ndarray | None = None, *, stamped: bool = False
) -> tuple[np.ndarray, list[Box]]:
    """Return an RGB page of printed terms, and the boxes of its signatures and then of its initials.

    Each is given as a uint8 image of ink. Up to two signatures stand side by side on lines, and a stamp may cross the
    end of the first.
    """
    sheet, font = Image.new("RGB", PAGE_SIZE, "white"), ImageFont.load_default(42)
    pen, places = ImageDraw.Draw(sheet), []
    for number, row in enumerate(range(300, 1900, 80)):
        pen.text((200, row), CLAUSE[number % 9 :], (20, 20, 20), font)
    for ink, left in zip(signatures, LINE_STARTS, strict=False):
        pen.line((left, LINE_ROW, left + LINE_LENGTH, LINE_ROW), (20, 20, 20), 3)
        pen.text((left, LINE_ROW + 130), "Signed for the party", (20, 20, 20), font)
        places.append((ink, left + 60, LINE_ROW - int(0.75 * len(ink))))
    places += [] if initials is None else [(initials, *INITIALS_CORNER)]
    page, boxes = np.asarray(sheet, np.float32), list[Box]()
    for ink, left, top in places:
        page[top : top + len(ink), left : left + ink.shape[1]] *= transmittance(ink / ink.max(), PENS[1])
        x, y, width, height = cv2.boundingRect((ink > 60).view(np.uint8))
        boxes.append((left + x, top + y, width, height))
    if stamped:
        x, y, width, height = boxes[0]
        page *= transmittance(round_stamp(page.shape, (x + width, y + height / 2)), STAMPS[0])
    return cv2.GaussianBlur(page.astype(np.uint8), (0, 0), 0.6), boxes
