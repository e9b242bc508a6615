"""Applies the examiner's corrections to a transcript, and aligns a pasted text with the words on the page."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ..engine.line_image import LINE_HEIGHT
from ..layout.elements import Box
from ..layout.geometry import pairwise_iou, transform_points
from .transcript import SPACE, Letters, Transcript, TypedWord, fold_text, normalize_text, strip_punctuation

Point = tuple[float, float]
MAX_WORD_LENGTH, MAX_PASTED_LENGTH = 60, 100_000
"""The most characters in one word box and in one pasted text. The second is about fifty full pages."""
MAX_UNREAD_WORDS = 5000
"""The most words that can be aligned by their lengths, when there is no machine text."""
SAME_ID_OVERLAP, OTHER_ID_OVERLAP = 0.7, 0.8
"""The box overlap that a correction needs with a word that has the same id, and with any other word.

The id alone is not enough, because a word that was split or merged keeps its id but no longer has the same text.
"""
MIN_AGREEMENT = 0.55
"""The fraction of a pasted text's characters that must match the machine text. Unrelated texts reach about 0.3."""
MIN_LOCATED_AGREEMENT = 0.5
"""The recognizer's letter boxes are trusted for a typed word only if it read this fraction of the letters right."""
SPACE_THRESHOLD = 0.02
"""A corrected word is treated as a whole word if a space beside it has more than this probability."""
PASSAGE_FRACTION = 0.8
"""A pasted text shorter than this fraction of the machine text is treated as one passage of the document."""
ALIGNMENT_STEPS = ((1, 1, 0.0), (1, 2, 0.35), (2, 1, 0.35), (1, 3, 0.7), (3, 1, 0.7))
"""The steps of an alignment by length, as (number of typed words, number of word boxes, cost)."""


class TranscriptError(ValueError):
    """A correction or a pasted text cannot be used. The message tells the examiner why."""


@dataclass(frozen=True)
class WordCorrection:
    """The text that the examiner gave for one word box."""

    word: str
    page: int
    box: Box
    text: str
    spaced: bool | None = None
    """Whether a space comes before it, since the layout may split a word in two. None keeps the machine's decision."""
    edges: tuple[tuple[Point, Point], ...] | None = None
    """The page coordinates at which each letter begins and ends, if the examiner has moved any letter box."""


def match_correction(correction: WordCorrection, ids: Sequence[str], boxes: Sequence[Box]) -> int | None:
    """Return the index of the word that a correction applies to among one page's words, or None.

    The match is by position, so a correction survives when the page is analysed again.
    """
    shared = pairwise_iou([correction.box], boxes)[0]
    fits = shared >= [SAME_ID_OVERLAP if key == correction.word else OTHER_ID_OVERLAP for key in ids]
    return int(shared.argmax()) if fits.any() else None


def corrected_word_index(transcript: Transcript, correction: WordCorrection) -> int | None:
    """Return the index in `transcript.words` of the word that a correction applies to, or None."""
    first, last = (
        find(transcript.words, correction.page, key=lambda word: word.page) for find in (bisect_left, bisect)
    )
    words = transcript.words[first:last]
    place = match_correction(correction, [word.id for word in words], [word.box for word in words])
    return None if place is None else first + place


def apply_corrections(transcript: Transcript, corrections: Iterable[WordCorrection]) -> Transcript:
    """Return the transcript with the corrections applied. A later correction of a word replaces an earlier one."""
    by_word = {index: each for each in corrections if (index := corrected_word_index(transcript, each)) is not None}
    if not by_word:
        return transcript
    machine = transcript.letters
    kept, spaces = ~np.isin(machine.word, list(by_word)), []
    for following in (index + 1 for index in by_word if index + 1 not in by_word and index + 1 < len(transcript.words)):
        rows = transcript.rows_of(following)
        if rows.start == rows.stop or _space_before(machine, rows.start) > SPACE_THRESHOLD:
            spaces.append(Letters.certain(" ", np.full((1, 2), transcript.words[following].span[0]), following))
            kept[rows][:1] = False
    typed = [_corrected_letters(transcript, *each) for each in by_word.items()]
    letters = Letters.joined([*spaces, machine[kept], *typed])
    words = tuple(
        replace(word, corrected=True) if index in by_word else word for index, word in enumerate(transcript.words)
    )
    compared = {index: _typed_word(each, transcript.letters_of(index).text) for index, each in by_word.items()}
    ordered = letters[np.argsort(letters.word, kind="stable")]
    return replace(transcript, words=words, letters=ordered, typed=transcript.typed | compared)


def _typed_word(correction: WordCorrection, read: str) -> TypedWord:
    """Compare a word's typed text with its machine text, to find which edges between its letters can be trusted."""
    text = correction.text
    misread = strip_punctuation(text) != strip_punctuation(read)
    if correction.edges is not None and len(correction.edges) == len(text):
        return TypedWord(misread, (True,) * (len(text) + 1), placed_by_examiner=True)
    steps = Levenshtein.opcodes(fold_text(text), fold_text(read))
    agreeing = sum(step.src_end - step.src_start for step in steps if step.tag == "equal")
    located = np.full(len(text) + 1, agreeing >= MIN_LOCATED_AGREEMENT * max(len(text), len(read)))
    for step in (each for each in steps if each.tag in ("insert", "delete")):
        # The ink of a missed or surplus letter may lie in the box of the letter on either side.
        located[max(step.src_start - 1, 0) : step.src_end + 2] = False
    # A word's own ends are known, unless the recognizer found letters beyond them.
    located[[0, -1]] = [step.tag != "insert" for step in (steps[0], steps[-1])] if len(steps) else True
    return TypedWord(misread, tuple(located.tolist()))


def _corrected_letters(transcript: Transcript, index: int, correction: WordCorrection) -> Letters:
    word, own = transcript.words[index], transcript.letters[transcript.rows_of(index)]
    if correction.edges is not None and len(correction.edges) == len(correction.text) > 0:
        across = transform_points(np.linalg.inv(transcript.to_page[index]), np.array(correction.edges))[:, 0]
        columns = np.clip(across.reshape(-1, 2), *word.span)
    else:
        columns = _letter_columns(correction.text, transcript.letters_of(index), word.span)
    previous = transcript.words[index - 1]
    opens_line = index == 0 or (previous.page, previous.line) != (word.page, word.line)
    spaced = correction.spaced
    if spaced is None:
        spaced = not own.text or _space_before(transcript.letters, transcript.rows_of(index).start) > SPACE_THRESHOLD
    space = Letters.certain(" ", np.full((1, 2), word.span[0]), index)
    return Letters.joined([space] * (spaced or opens_line) + [Letters.certain(correction.text, columns, index)])


def _space_before(letters: Letters, row: int) -> float:
    return float(letters.probabilities[row, 0] * (letters.codes[row, 0] == SPACE)) if row < len(letters) else 1.0


def _letter_columns(text: str, read: Letters, span: tuple[int, int]) -> np.ndarray:
    """Return the (letters, 2) columns of `text`. Letters that were read keep their places. Others share the rest."""
    edges = np.full(len(text) + 1, np.nan)
    edges[[0, -1]] = span
    for step in Levenshtein.opcodes(fold_text(text), fold_text(read.text)):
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
    """Convert the left and right edges of a word's letters from line image columns to points on the page.

    `index` is the word's index, and `columns` has shape (letters, 2).
    """
    points = transform_points(
        transcript.to_page[index], np.stack([columns.ravel(), np.full(columns.size, LINE_HEIGHT / 2)], 1)
    )
    return tuple((tuple(left), tuple(right)) for left, right in points.round(1).reshape(-1, 2, 2).tolist())


def make_correction(transcript: Transcript, index: int, text: str, spaced: bool | None = None) -> WordCorrection:
    """Return a correction that sets the text of `transcript.words[index]` to `text`.

    `spaced` says whether a space precedes the word, and None keeps the text recognizer's decision. Raises
    TranscriptError if the text is too long.
    """
    word, text = transcript.words[index], normalize_text(text)
    if len(text) > MAX_WORD_LENGTH:
        raise TranscriptError(
            f"The text of one word may have at most {MAX_WORD_LENGTH} characters. For longer text, paste a transcript."
        )
    return WordCorrection(word.id, word.page, word.box, text, spaced)


def align_transcript(transcript: Transcript, pasted: str) -> list[WordCorrection]:
    """Align a pasted transcription with a document's word boxes, and return a correction for each box that gets text.

    If the text recognizer has read most of the words, `pasted` may cover just one passage. Otherwise it must cover the
    whole document. Raises TranscriptError if the text is empty, is too long or cannot be aligned.
    """
    if len(pasted) > MAX_PASTED_LENGTH:
        raise TranscriptError(f"A transcript may have at most {MAX_PASTED_LENGTH:,} characters.")
    text = strip_punctuation(pasted)
    if not text or not transcript.words:
        raise TranscriptError("The pasted text has no words." if transcript.words else "The document has no words.")
    mostly_read = 2 * sum(word.read for word in transcript.words) > len(transcript.words)
    indices = (
        _align_by_characters(transcript.letters, text) if mostly_read else _align_by_lengths(transcript.spans, text)
    )
    starts = np.flatnonzero(np.diff(indices, prepend=-2)).tolist()
    bounds = zip(starts, [*starts[1:], None], strict=True)
    pieces = [(int(indices[a]), text[a:b], a == 0 or " " in text[a - 1 : a + 1]) for a, b in bounds]
    return [make_correction(transcript, *piece) for piece in pieces if piece[0] >= 0 and piece[1].strip()]


def _align_by_characters(letters: Letters, text: str) -> np.ndarray:
    """Return the word index of each character of `text`, by edit distance to the machine text."""
    read, typed, words = fold_text(letters.text), fold_text(text), letters.word[letters.present]
    if len(typed) < PASSAGE_FRACTION * len(read) and (place := fuzz.partial_ratio_alignment(typed, read)):
        read, words = read[place.dest_start : place.dest_end], words[place.dest_start : place.dest_end]
    steps, word_indices = Levenshtein.opcodes(typed, read), np.full(len(text), -1)
    if sum(step.src_end - step.src_start for step in steps if step.tag == "equal") < MIN_AGREEMENT * len(text):
        raise TranscriptError(
            "The pasted text is too unlike the text that the program read. Check that it belongs to this document."
        )
    for step in steps:
        if step.tag in ("equal", "replace"):
            word_indices[step.src_start : step.src_end] = words[step.dest_start : step.dest_end]
    return _assign_unmatched(text, word_indices)


def _assign_unmatched(text: str, word_indices: np.ndarray) -> np.ndarray:
    """Give each unmatched character the box of its nearest matched neighbour in its word, or -1 if it has none."""
    start = 0
    for word in text.split(" "):
        own = word_indices[start : start + len(word)]
        if len(placed := np.flatnonzero(own >= 0)):
            own[:] = own[placed[np.abs(np.arange(len(own))[:, None] - placed).argmin(1)]]
        word_indices[max(start - 1, 0)] = own[0]
        start += len(word) + 1
    return word_indices


def _align_by_lengths(spans: np.ndarray, text: str) -> np.ndarray:
    """Return each character's word index by matching word lengths, as Gale and Church (1993) align sentences."""
    typed = text.split(" ")
    if max(len(typed), len(spans)) > MAX_UNREAD_WORDS:
        raise TranscriptError(
            "The program could not read this handwriting, so it can match a transcript to it only if there are at "
            f"most {MAX_UNREAD_WORDS:,} words."
        )
    written, widths = np.cumsum([0, *map(len, typed)]), np.cumsum([0, *np.diff(spans).ravel()])
    scale, totals = widths[-1] / written[-1], [np.where(np.arange(len(widths)) == 0, 0, np.inf)]
    choices = np.zeros((len(written), len(widths)), np.int8)
    for row in range(1, len(written)):
        tried = np.full((len(ALIGNMENT_STEPS), len(widths)), np.inf)
        for kind, (words, boxes, cost) in enumerate(ALIGNMENT_STEPS):
            if words <= row and boxes < len(widths):
                expected = scale * (written[row] - written[row - words] + 1)
                misfit = np.log((widths[boxes:] - widths[:-boxes] + scale) / expected)
                tried[kind, boxes:] = totals[-words][:-boxes] + cost + 3 * misfit**2
        choices[row], totals = tried.argmin(0), [*totals[-2:], tried.min(0)]
    if not np.isfinite(totals[-1][-1]):
        raise TranscriptError(
            f"The text has {len(typed)} words, but the document has {len(spans)}. Paste the whole text."
        )
    word_indices, row, column = np.zeros(len(text), int), len(typed), len(spans)
    while row:
        words, boxes, _ = ALIGNMENT_STEPS[choices[row, column]]
        first, last = max(written[row - words] + row - words - 1, 0), written[row] + row - 1
        places = np.interp(np.arange(last - first) + 0.5, (0, last - first), widths[[column - boxes, column]])
        word_indices[first:last] = np.searchsorted(widths, places) - 1
        row, column = row - words, column - boxes
    return word_indices
