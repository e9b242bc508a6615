"""The examiner's own text in place of the reader's, and a pasted transcript shared out among the words."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ..engine.line_image import ROWS
from ..layout.geometry import apply, overlaps
from ..layout.model import Box
from .transcript import SPACE, Letters, Transcript, as_read, plain, tidied

Point = tuple[float, float]
LONGEST_WORD, LONGEST_TRANSCRIPT = 60, 100_000
"""In letters. The second is some fifty full pages."""
MOST_UNREAD_WORDS = 5000
SAME_TEXT, SAME_PLACE = 0.7, 0.8
"""The overlap of boxes from which a correction holds for a word with its id, and for another. A word that was split or
merged keeps its id, and no longer says what it did."""
LEAST_AGREEMENT = 0.55
"""The share of a pasted transcript's letters that the reader must have read alike. Unrelated texts reach about 0.3."""
POSSIBLE = 0.02
"""With this chance of a space beside it, a corrected word is taken to be a whole one."""
PART = 0.8
"""A transcript shorter than this share of the writing is taken for that of a passage."""
SHARINGS = ((1, 1, 0.0), (1, 2, 0.35), (2, 1, 0.35), (1, 3, 0.7), (3, 1, 0.7))
"""So many typed words may stand for so many found ones, at this cost."""


class TranscriptError(ValueError):
    """The message says why the text cannot be used."""


@dataclass(frozen=True)
class WordText:
    """What a word says, by the examiner."""

    word: str
    page: int
    box: Box
    text: str
    spaced: bool | None = None
    """Whether it starts a word of the text, since the layout may part one in two. None leaves that to the reader."""
    edges: tuple[tuple[Point, Point], ...] | None = None
    """Where each letter begins and ends on the page, if the examiner has moved any."""


def place_among(correction: WordText, ids: Sequence[str], boxes: Sequence[Box]) -> int | None:
    """The word of its page that a correction is about. After a new reading it is the one that lies in its place."""
    shared = overlaps([correction.box], boxes)[0]
    fits = shared >= [SAME_TEXT if key == correction.word else SAME_PLACE for key in ids]
    return int(shared.argmax()) if fits.any() else None


def index_of(transcript: Transcript, correction: WordText) -> int | None:
    first, last = (
        find(transcript.words, correction.page, key=lambda word: word.page) for find in (bisect_left, bisect)
    )
    words = transcript.words[first:last]
    place = place_among(correction, [word.id for word in words], [word.box for word in words])
    return None if place is None else first + place


def corrected(transcript: Transcript, corrections: Iterable[WordText]) -> Transcript:
    """Later corrections stand over earlier ones."""
    by_word = {index: each for each in corrections if (index := index_of(transcript, each)) is not None}
    if not by_word:
        return transcript
    machine = transcript.letters
    kept, spaces = ~np.isin(machine.word, list(by_word)), []
    for following in (index + 1 for index in by_word if index + 1 not in by_word and index + 1 < len(transcript.words)):
        rows = transcript.rows_of(following)
        if rows.start == rows.stop or _space_before(machine, rows.start) > POSSIBLE:
            spaces.append(Letters.certain(" ", np.full((1, 2), transcript.words[following].span[0]), following))
            kept[rows][:1] = False
    letters = Letters.joined([*spaces, machine[kept], *(_letters(transcript, *each) for each in by_word.items())])
    words = tuple(
        replace(word, corrected=True) if index in by_word else word for index, word in enumerate(transcript.words)
    )
    return replace(transcript, words=words, letters=letters[np.argsort(letters.word, kind="stable")])


def _letters(transcript: Transcript, index: int, correction: WordText) -> Letters:
    word, own = transcript.words[index], transcript.letters[transcript.rows_of(index)]
    if correction.edges is not None and len(correction.edges) == len(correction.text) > 0:
        across = apply(np.linalg.inv(transcript.to_page[index]), np.array(correction.edges))[:, 0]
        columns = np.clip(across.reshape(-1, 2), *word.span)
    else:
        columns = _columns(correction.text, transcript.letters_of(index), word.span)
    opens_line = index == 0 or (transcript.words[index - 1].page, transcript.words[index - 1].line) != (
        word.page,
        word.line,
    )
    spaced = correction.spaced
    if spaced is None:
        spaced = not own.text or _space_before(transcript.letters, transcript.rows_of(index).start) > POSSIBLE
    space = Letters.certain(" ", np.full((1, 2), word.span[0]), index)
    return Letters.joined([space] * (spaced or opens_line) + [Letters.certain(correction.text, columns, index)])


def _space_before(letters: Letters, row: int) -> float:
    return float(letters.chances[row, 0] * (letters.codes[row, 0] == SPACE)) if row < len(letters) else 1.0


def _columns(text: str, read: Letters, span: tuple[int, int]) -> np.ndarray:
    """Letters that were read, rightly or wrongly, keep their places. The others share what lies between."""
    edges = np.full(len(text) + 1, np.nan)
    edges[[0, -1]] = span
    for step in Levenshtein.opcodes(plain(text), plain(read.text)):
        if step.tag in ("equal", "replace"):
            edges[step.src_start : step.src_end] = read.columns[step.dest_start : step.dest_end, 0]
            edges[step.src_end] = read.columns[step.dest_end - 1, 1]
    # A letter that the reader missed has no room between its neighbours, so it takes some of theirs.
    squeezed = np.flatnonzero(np.diff(edges) < 1)
    edges[np.setdiff1d([*squeezed, *(squeezed + 1)], [0, len(text)]).astype(int)] = np.nan
    known = np.flatnonzero(~np.isnan(edges))
    edges = np.maximum.accumulate(np.interp(np.arange(len(edges)), known, edges[known]))
    return np.stack([edges[:-1], edges[1:]], 1)


def edges_on_page(transcript: Transcript, index: int, columns: np.ndarray) -> tuple[tuple[Point, Point], ...]:
    """For `WordText.edges`."""
    points = apply(transcript.to_page[index], np.stack([columns.ravel(), np.full(columns.size, ROWS / 2)], 1))
    return tuple((tuple(left), tuple(right)) for left, right in points.round(1).reshape(-1, 2, 2).tolist())


def word_text(transcript: Transcript, index: int, text: str, spaced: bool | None = None) -> WordText:
    word, text = transcript.words[index], tidied(text)
    if len(text) > LONGEST_WORD:
        raise TranscriptError(f"One word box holds at most {LONGEST_WORD} letters. To give more, paste a transcript.")
    return WordText(word.id, word.page, word.box, text, spaced)


def aligned(transcript: Transcript, pasted: str) -> list[WordText]:
    """The text of the whole document or, where it was read, of one passage."""
    if len(pasted) > LONGEST_TRANSCRIPT:
        raise TranscriptError(f"A transcript may have at most {LONGEST_TRANSCRIPT:,} letters.")
    text = as_read(pasted)
    if not text or not transcript.words:
        raise TranscriptError("There is no text to align." if transcript.words else "The document has no words.")
    mostly_read = 2 * sum(word.read for word in transcript.words) > len(transcript.words)
    owners = _by_letters(transcript.letters, text) if mostly_read else _by_lengths(transcript.spans, text)
    starts = np.flatnonzero(np.diff(owners, prepend=-2)).tolist()
    pieces = [
        (int(owners[a]), text[a:b], a == 0 or " " in text[a - 1 : a + 1])
        for a, b in zip(starts, [*starts[1:], None], strict=True)
    ]
    return [word_text(transcript, *piece) for piece in pieces if piece[0] >= 0 and piece[1].strip()]


def _by_letters(letters: Letters, text: str) -> np.ndarray:
    """For each letter of the text, its word."""
    read, typed, words = plain(letters.text), plain(text), letters.word[letters.present]
    if len(typed) < PART * len(read) and (place := fuzz.partial_ratio_alignment(typed, read)):
        read, words = read[place.dest_start : place.dest_end], words[place.dest_start : place.dest_end]
    steps, owners = Levenshtein.opcodes(typed, read), np.full(len(text), -1)
    if sum(step.src_end - step.src_start for step in steps if step.tag == "equal") < LEAST_AGREEMENT * len(text):
        raise TranscriptError("This text is too unlike what the reader finds in the document. Is it the right one?")
    for step in steps:
        if step.tag in ("equal", "replace"):
            owners[step.src_start : step.src_end] = words[step.dest_start : step.dest_end]
    return _kept_together(text, owners)


def _kept_together(text: str, owners: np.ndarray) -> np.ndarray:
    """A letter that was not read goes with the nearest of its own word's. A word with none goes nowhere (-1)."""
    start = 0
    for word in text.split(" "):
        own = owners[start : start + len(word)]
        if len(placed := np.flatnonzero(own >= 0)):
            own[:] = own[placed[np.abs(np.arange(len(own))[:, None] - placed).argmin(1)]]
        owners[max(start - 1, 0)] = own[0]
        start += len(word) + 1
    return owners


def _by_lengths(spans: np.ndarray, text: str) -> np.ndarray:
    """Without a reading, words are matched by their lengths, as Gale and Church (1993) match sentences."""
    typed = text.split(" ")
    if max(len(typed), len(spans)) > MOST_UNREAD_WORDS:
        raise TranscriptError(f"Without a reading, at most {MOST_UNREAD_WORDS:,} words can be aligned.")
    written, widths = np.cumsum([0, *map(len, typed)]), np.cumsum([0, *np.diff(spans).ravel()])
    scale, totals = widths[-1] / written[-1], [np.where(np.arange(len(widths)) == 0, 0, np.inf)]
    choices = np.zeros((len(written), len(widths)), np.int8)
    for row in range(1, len(written)):
        tried = np.full((len(SHARINGS), len(widths)), np.inf)
        for kind, (words, boxes, cost) in enumerate(SHARINGS):
            if words <= row and boxes < len(widths):
                misfit = np.log(
                    (widths[boxes:] - widths[:-boxes] + scale) / (scale * (written[row] - written[row - words] + 1))
                )
                tried[kind, boxes:] = totals[-words][:-boxes] + cost + 3 * misfit**2
        choices[row], totals = tried.argmin(0), [*totals[-2:], tried.min(0)]
    if not np.isfinite(totals[-1][-1]):
        raise TranscriptError(f"The text has {len(typed)} words and the document {len(spans)}. Paste the whole text.")
    owners, row, column = np.zeros(len(text), int), len(typed), len(spans)
    while row:
        words, boxes, _ = SHARINGS[choices[row, column]]
        first, last = max(written[row - words] + row - words - 1, 0), written[row] + row - 1
        places = np.interp(np.arange(last - first) + 0.5, (0, last - first), widths[[column - boxes, column]])
        owners[first:last] = np.searchsorted(widths, places) - 1
        row, column = row - words, column - boxes
    return owners
