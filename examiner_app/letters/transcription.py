"""Transcribes a document, and leaves without text any writing in a script that the recognizer does not know."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..engine.crops import WordCrop
from ..engine.line_image import LINE_HEIGHT, NormalizedWord, join_words, normalize_lines
from ..engine.recognizer import TextRecognizer
from ..layout.elements import MIRRORED, TURNED, PageLayout, Suitability
from ..layout.geometry import translation_matrix
from ..layout.suitability import mean_suitability, predict_suitability
from .decoding import decode_letters
from .spelling import spelling_model_of
from .transcript import SPACE, Letters, Transcript, TranscriptWord

WHOLE_PAGE_FRACTION = 0.85
"""If this fraction of a page is in the recognizer's scripts, its lines are not checked one by one."""
MIN_PAGE_FRACTION = 0.35
"""A page with this fraction in the recognizer's scripts is read, apart from its foreign lines."""
MIN_LINE_FRACTION = 0.25
"""A line on such a page is foreign if it has less than this fraction."""
CLEAR_LINE_FRACTION = 0.8
"""A line with this fraction in the recognizer's scripts is read even on a page in another script."""
MIN_LINE_WORDS = 4
"""The script of a line with fewer words than this cannot be identified from the line alone."""
MIN_CONFIDENCE = 0.74
"""A page is rejected below this mean letter probability, averaged with and without the spelling model."""
UNKNOWN_SCRIPT_MARGIN = 0.15
"""Writing that looks nothing like the recognizer's scripts needs this much more confidence.

Neither the confidence nor the script alone separates another script from handwriting that is hard to read.
"""
NAMED_SCRIPT_FRACTION = 0.7
"""A message names the script only if the script classifier gives it at least this fraction."""


def transcribe(
    recognizer: TextRecognizer,
    pages: Iterable[tuple[PageLayout, Sequence[WordCrop]]],
    checkpoint: Callable[[], None] = lambda: None,
) -> Transcript:
    """Read the pages of one document, each given with its word crops. `checkpoint` is called before each page."""
    words: list[TranscriptWord] = []
    parts, images, reaches, to_page, unread, left = [], [], [], [], {}, 0
    for page, crops in sorted(pages, key=lambda each: each[0].index):
        checkpoint()
        if not crops:
            continue
        lines = list(normalize_lines(page, crops))
        placed = [word for line in lines for word in line]
        image, spans = join_words(placed)
        letters, read, cause = _read_page(recognizer, lines, image, spans)
        if cause:
            unread[page.index] = cause
        parts.append(replace(letters, columns=letters.columns + left, word=letters.word + len(words)))
        reach = np.zeros((2, image.shape[1]), np.int8)
        for word, (start, end), was_read in zip(placed, spans.tolist(), read.tolist(), strict=True):
            crop, reach[:, start:end] = word.crop, word.reach
            span = left + start, left + end
            words.append(TranscriptWord(crop.word, page.index, crop.line, crop.box, span, was_read))
            to_page.append(word.to_page @ translation_matrix(-left - start, 0))
        images.append(image)
        reaches.append(reach)
        left += image.shape[1]
    image, reach = (
        np.hstack([np.zeros((LINE_HEIGHT, 0), np.uint8), *images]),
        np.hstack([np.zeros((2, 0), np.int8), *reaches]),
    )
    return Transcript(tuple(words), Letters.joined(parts), image, reach, np.reshape(to_page, (-1, 3, 3)), unread)


def _read_page(
    recognizer: TextRecognizer, lines: list[list[NormalizedWord]], image: np.ndarray, spans: np.ndarray
) -> tuple[Letters, np.ndarray, str]:
    """Return a page's letters, a flag for each word that was read, and the reason if any was not."""
    known, share, cause = _known_lines(recognizer, lines)
    read, letters = np.repeat(known, [len(line) for line in lines]), Letters.joined([])
    if read.any():
        alphabet, extents = recognizer.card.alphabet, recognizer.arrays["extents"]
        cut = partial(decode_letters, recognizer.predict(image), alphabet, extents, image, spans)
        alone, letters = (each[read[each.word]] for each in (cut(), cut(spelling_model_of(recognizer))))
        if (_confidence(alone) + _confidence(letters)) / 2 < MIN_CONFIDENCE + UNKNOWN_SCRIPT_MARGIN * (1 - share):
            cause = "The program cannot read this writing. It may be in another script, or the copy may be too poor."
            return Letters.joined([]), np.zeros_like(read), cause
    firsts = np.cumsum([0, *map(len, lines)])[:-1]
    return _with_line_breaks(letters, firsts[known], spans), read, cause


def _confidence(letters: Letters) -> float:
    written = letters.present[letters.codes[letters.present, 0] != SPACE]
    return float(letters.probabilities[written, 0].mean()) if len(written) else 0.0


def _known_lines(recognizer: TextRecognizer, lines: list[list[NormalizedWord]]) -> tuple[np.ndarray, float, str]:
    """Return which lines to read, their mean fraction in the recognizer's scripts, and why any line is left out."""
    scripts, inks = recognizer.card.scripts, [[word.crop.ink for word in line] for line in lines]
    words = [ink for line in inks for ink in line]
    page = predict_suitability(words[:: max(1, len(words) // 24)])
    if page.share_of(*scripts) >= WHOLE_PAGE_FRACTION:
        return np.ones(len(lines), bool), page.share_of(*scripts), ""
    judged = list(map(predict_suitability, inks))
    shares = np.array([each.share_of(*scripts) for each in judged])
    long = np.array(list(map(len, inks))) >= MIN_LINE_WORDS
    if mean_suitability(judged, list(map(len, inks))).share_of(*scripts) >= MIN_PAGE_FRACTION:
        known = ~long | (shares >= MIN_LINE_FRACTION)
    else:
        known = long & (shares >= CLEAR_LINE_FRACTION)
    others = [(each, len(line)) for each, line, read in zip(judged, inks, known, strict=True) if not read]
    cause = (
        _unread_message(mean_suitability(*zip(*others, strict=True)), scripts, some=bool(known.any())) if others else ""
    )
    return known, float(shares[known].sum() / max(known.sum(), 1)), cause


def _unread_message(suitability: Suitability, scripts: Sequence[str], *, some: bool) -> str:
    subject, name = "Some of this writing" if some else "This writing", suitability.script
    if name in (MIRRORED, TURNED):
        return f"{subject} seems to be {name}, and was not read."
    is_clear = name and suitability.scripts.max() >= NAMED_SCRIPT_FRACTION
    seems = f"seems to be in {name}" if is_clear else "is not clearly in a known"
    return f"{subject} {seems} script, and was not read. The program can read {' and '.join(scripts)} script."


def _with_line_breaks(letters: Letters, firsts: np.ndarray, spans: np.ndarray) -> Letters:
    """Start each line with a space of probability 1, in place of any space that the network put there."""
    opening = np.isin(letters.word, firsts) & (letters.codes[:, 0] == SPACE) & (np.diff(letters.word, prepend=-1) > 0)
    breaks = [Letters.certain(" ", spans[[first], :1].repeat(2, 1), first) for first in firsts.tolist()]
    together = Letters.joined([*breaks, letters[~opening]])
    return together[np.argsort(together.word, kind="stable")]
