"""Words in many scripts, rendered in fonts and then bent and thinned so that they resemble hand lettering."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from examiner_app.layout.pen import STANDARD_SIZE, SUPERSAMPLING, signed_edge_distance
from examiner_app.layout.size import writing_size

from ..data.flaws import smooth_noise
from ..word_classifier.rendered import LATIN, crop_to_ink

EM = 64
"""The font size, in pixels."""


def _block(first: int, last: int, category: str = "Lo") -> str:
    return "".join(chr(code) for code in range(first, last + 1) if unicodedata.category(chr(code)).startswith(category))


ALPHABETS = {
    "Latin": LATIN,
    "Greek": "ααάοοόιιίεεέττσςννηυρπκμλωδγχθφβξ",
    "Arabic": "ااااللللييممووننرتبعهدسفقكحجةشصطخذضزثغظ",
    "Cyrillic": "оооееааииннттссррввллккммддппууяыьгзбчйхжшюцщэф",
    "Armenian": _block(0x561, 0x586, "L"),
    "Georgian": _block(0x10D0, 0x10F0, "L"),
    "Syriac": _block(0x712, 0x72C),
    "Ethiopic": _block(0x1200, 0x1347),
    "Devanagari": _block(0x915, 0x939),
    "Bengali": _block(0x995, 0x9B9),
    "Gujarati": _block(0xA95, 0xAB9),
    "Tamil": _block(0xB95, 0xBB5),
    "Kannada": _block(0xC95, 0xCB9),
    "Malayalam": _block(0xD15, 0xD28) + _block(0xD2A, 0xD39),
    "Thai": _block(0xE01, 0xE2E) + _block(0xE40, 0xE44),
    "Khmer": _block(0x1780, 0x17A2),
    "Myanmar": _block(0x1000, 0x1021),
    "Chinese": "的一是不了人我在有他中大来上国到子和地出道也年得就那要下以生会自着去之"
    "家学可里后小心多天而能好都然没日起成事只作当想看文手十用主行方又如前所本",
    "Japanese": _block(0x3042, 0x3093) + _block(0x30A2, 0x30F3),
    "Korean": "이다는의에을하가고지한로기사은서리도를대어인시자있수나정아일적그해부게보전들상제주것과으만국장스요면",
}
VOWEL_SIGNS = {
    "Devanagari": _block(0x93E, 0x942, "M") + _block(0x947, 0x948, "M"),
    "Bengali": _block(0x9BE, 0x9C2, "M") + _block(0x9C7, 0x9C8, "M"),
    "Gujarati": _block(0xABE, 0xAC2, "M") + _block(0xAC7, 0xAC8, "M"),
    "Tamil": _block(0xBBE, 0xBC8, "M"),
    "Kannada": _block(0xCBE, 0xCC2, "M"),
    "Malayalam": _block(0xD3E, 0xD42, "M"),
    "Thai": _block(0xE34, 0xE39, "M"),
    "Khmer": _block(0x17B6, 0x17BD, "M"),
    "Myanmar": _block(0x102C, 0x1031, "M"),
}


@dataclass(frozen=True)
class Typeface:
    """A font file, and one script that it has all the letters of."""

    file: Path
    script: str


def typefaces_in(fonts: list[Path]) -> dict[str, list[Typeface]]:
    """Return for each script the fonts that have all its letters."""
    found: dict[str, list[Typeface]] = {}
    for file in fonts:
        with TTFont(file, lazy=True) as font:
            codes = font.getBestCmap() or {}
        for script, letters in ALPHABETS.items():
            if all(ord(letter) in codes for letter in letters):
                found.setdefault(script, []).append(Typeface(file, script))
    return found


@lru_cache(maxsize=1000)
def _font(file: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, EM)


def render_lettering(face: Typeface, rng: np.random.Generator) -> list[np.ndarray]:
    """Return binary masks of a few random words that are rendered from a font so as to look lettered by hand."""
    words = [mask for _ in range(4) if (mask := _by_hand(_set(face, rng), rng)).any()]
    factor = STANDARD_SIZE * SUPERSAMPLING / float(np.clip(writing_size(words, EM / 2), EM / 4, EM)) if words else 1.0
    return [
        np.pad(cv2.resize(word * np.uint8(255), None, fx=factor, fy=factor) > 110, 4).view(np.uint8) for word in words
    ]


def _set(face: Typeface, rng: np.random.Generator) -> np.ndarray:
    letters, signs = ALPHABETS[face.script], VOWEL_SIGNS.get(face.script, "")
    text = "".join(
        letters[rng.integers(len(letters))] + (signs[rng.integers(len(signs))] if signs and rng.random() < 0.5 else "")
        for _ in range(rng.integers(2, 7))
    )
    image = Image.new("L", (7 * EM, 2 * EM + 16))
    cased = text.title() if rng.random() < 0.15 else text.upper() if rng.random() < 0.08 else text
    ImageDraw.Draw(image).text((12, 1.4 * EM), cased, 255, _font(face.file), anchor="ls")
    return crop_to_ink(np.asarray(image), 10)


def _by_hand(word: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bend each letter differently, and thin every stroke to the same width."""
    ys, xs = np.indices(word.shape, np.float32)
    dx, dy = (
        np.float32(rng.uniform(1.2, 3.2)) * smooth_noise(rng, word.shape, 38, 38)
        + np.float32(rng.uniform(0.1, 0.6)) * smooth_noise(rng, word.shape, 14, 14)
        for _ in range(2)
    )
    bent = cv2.GaussianBlur(cv2.remap(word, xs + dx, ys + dy, cv2.INTER_LINEAR), (0, 0), 1.0)
    depth = signed_edge_distance((bent > 90).view(np.uint8))
    return crop_to_ink((depth > np.maximum(cv2.dilate(depth, np.ones((5, 5), np.uint8)) - 2, -0.5)).view(np.uint8), 0)
