"""Reading a document's words, and declining those in a script that the reader does not know."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..engine.crops import WordCrop
from ..engine.line_image import ROWS, PlacedWord, joined, placed_lines
from ..engine.reader import Reader
from ..layout.geometry import shift
from ..layout.model import MIRRORED, TURNED, PageLayout, Suitability
from ..layout.suitability import combined, suitability_of
from .cutting import letters_in
from .spelling import spelling_of
from .transcript import SPACE, Letters, Transcript, TranscriptWord

THROUGHOUT = 0.85
"""With this share of a page in the reader's scripts, its lines are not judged one by one."""
KNOWN, FOREIGN_LINE = 0.35, 0.25
"""A page needs the first share to be tried. A line with less than the second is left out of it."""
PLAIN_LINE = 0.8
"""A line with this share is read even on a page in another script."""
SHORTEST_LINE = 4
"""In words. The script of a shorter line cannot be told by itself."""
LEAST_CONFIDENCE, FOR_A_STRANGE_SCRIPT = 0.74, 0.15
"""The mean chance of the likeliest letters, with and without their spelling, below which the reader is guessing, and
how much more it needs for writing that looks nothing like its scripts. No one of these tells another script from a hard
hand."""
NAMED = 0.7


def transcribe(
    reader: Reader,
    pages: Iterable[tuple[PageLayout, Sequence[WordCrop]]],
    checkpoint: Callable[[], None] = lambda: None,
) -> Transcript:
    words: list[TranscriptWord] = []
    parts, images, reaches, to_page, unread, left = [], [], [], [], {}, 0
    for page, crops in sorted(pages, key=lambda each: each[0].index):
        checkpoint()
        if not crops:
            continue
        lines = list(placed_lines(page, crops))
        placed = [word for line in lines for word in line]
        image, spans = joined(placed)
        letters, read, cause = _read_page(reader, lines, image, spans)
        if cause:
            unread[page.index] = cause
        parts.append(replace(letters, columns=letters.columns + left, word=letters.word + len(words)))
        reach = np.zeros((2, image.shape[1]), np.int8)
        for word, (start, end), was_read in zip(placed, spans.tolist(), read.tolist(), strict=True):
            crop, reach[:, start:end] = word.crop, word.reach
            words.append(
                TranscriptWord(crop.word, page.index, crop.line, crop.box, (left + start, left + end), was_read)
            )
            to_page.append(word.to_page @ shift(-left - start, 0))
        images.append(image)
        reaches.append(reach)
        left += image.shape[1]
    image, reach = np.hstack([np.zeros((ROWS, 0), np.uint8), *images]), np.hstack([np.zeros((2, 0), np.int8), *reaches])
    return Transcript(tuple(words), Letters.joined(parts), image, reach, np.reshape(to_page, (-1, 3, 3)), unread)


def _read_page(
    reader: Reader, lines: list[list[PlacedWord]], image: np.ndarray, spans: np.ndarray
) -> tuple[Letters, np.ndarray, str]:
    """Also which words were read, and why any were not."""
    known, share, cause = _known_lines(reader, lines)
    read, letters = np.repeat(known, [len(line) for line in lines]), Letters.joined([])
    if read.any():
        cut = partial(letters_in, reader.chances(image), reader.card.alphabet, reader.arrays["extents"], image, spans)
        alone, letters = (each[read[each.word]] for each in (cut(), cut(spelling_of(reader))))
        if (_confidence(alone) + _confidence(letters)) / 2 < LEAST_CONFIDENCE + FOR_A_STRANGE_SCRIPT * (1 - share):
            cause = "The reader cannot make out this writing. It may be in another script, or too poor a copy."
            return Letters.joined([]), np.zeros_like(read), cause
    firsts = np.cumsum([0, *map(len, lines)])[:-1]
    return _with_line_breaks(letters, firsts[known], spans), read, cause


def _confidence(letters: Letters) -> float:
    written = letters.present[letters.codes[letters.present, 0] != SPACE]
    return float(letters.chances[written, 0].mean()) if len(written) else 0.0


def _known_lines(reader: Reader, lines: list[list[PlacedWord]]) -> tuple[np.ndarray, float, str]:
    """Also the share of those lines that looks like the reader's scripts."""
    scripts, inks = reader.card.scripts, [[word.crop.ink for word in line] for line in lines]
    words = [ink for line in inks for ink in line]
    page = suitability_of(words[:: max(1, len(words) // 24)])
    if page.share_of(*scripts) >= THROUGHOUT:
        return np.ones(len(lines), bool), page.share_of(*scripts), ""
    judged = list(map(suitability_of, inks))
    shares, long = (
        np.array([each.share_of(*scripts) for each in judged]),
        np.array(list(map(len, inks))) >= SHORTEST_LINE,
    )
    if combined(judged, list(map(len, inks))).share_of(*scripts) >= KNOWN:
        known = ~long | (shares >= FOREIGN_LINE)
    else:
        known = long & (shares >= PLAIN_LINE)
    others = [(each, len(line)) for each, line, read in zip(judged, inks, known, strict=True) if not read]
    cause = _cause(combined(*zip(*others, strict=True)), scripts, some=bool(known.any())) if others else ""
    return known, float(shares[known].sum() / max(known.sum(), 1)), cause


def _cause(suitability: Suitability, scripts: Sequence[str], *, some: bool) -> str:
    subject, name = "Some of this writing" if some else "This writing", suitability.script
    if name in (MIRRORED, TURNED):
        return f"{subject} seems to be {name}, and was not read."
    seems = f"seems to be in {name}" if name and suitability.scripts.max() >= NAMED else "is not clearly in a known"
    return f"{subject} {seems} script, and was not read. The reader knows {' and '.join(scripts)} script."


def _with_line_breaks(letters: Letters, firsts: np.ndarray, spans: np.ndarray) -> Letters:
    """A line starts with a certain space, in place of whatever spaces the network put there."""
    opening = np.isin(letters.word, firsts) & (letters.codes[:, 0] == SPACE) & (np.diff(letters.word, prepend=-1) > 0)
    breaks = [Letters.certain(" ", spans[[first], :1].repeat(2, 1), first) for first in firsts.tolist()]
    together = Letters.joined([*breaks, letters[~opening]])
    return together[np.argsort(together.word, kind="stable")]
