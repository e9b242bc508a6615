"""Which cuts are held back, when a page counts as badly read, and which characters are called missing."""

from dataclasses import replace

import numpy as np
import pytest

from examiner_app.engine.recognizer import shipped_recognizer
from examiner_app.letters.chart_rows import missing_characters
from examiner_app.letters.corrections import apply_corrections, edges_on_page, make_correction
from examiner_app.letters.cuts import CutFinder, Doubt
from examiner_app.letters.quality import poorly_read_pages, reading_quality
from examiner_app.letters.search import TextQuery

MOTHER, GARDEN = 2, 7
"""The indices of two words of the test page."""


def finder(transcript):
    return CutFinder([transcript], shipped_recognizer())


def doubts(transcript, text, word):
    cuts = finder(transcript).cuts(TextQuery(text, exact=True))
    return [each.doubt for each in cuts if transcript.letters.word[each.hit.rows[0]] == word]


def misread(transcript, word, position, readings):
    """Return the transcript as if one letter of a word had been read as these characters, with these probabilities."""
    letters = transcript.letters
    written = [row for row in letters.present if letters.word[row] == word and letters.codes[row, 0] != ord(" ")]
    codes, probabilities, absent, row = (
        *map(np.copy, (letters.codes, letters.probabilities, letters.absent)),
        written[position],
    )
    codes[row], probabilities[row], absent[row] = 0, 0, 0
    codes[row, : len(readings)], probabilities[row, : len(readings)] = list(map(ord, readings)), list(readings.values())
    return replace(transcript, letters=replace(letters, codes=codes, probabilities=probabilities, absent=absent))


def typed(transcript, word, text):
    return apply_corrections(transcript, [make_correction(transcript, word, text)])


def test_a_clear_cut_is_shown_and_an_unsure_one_or_its_neighbour_is_held_back(transcript):
    assert doubts(transcript, "ot", MOTHER) == doubts(transcript, "e", MOTHER) == [None]
    unsure = misread(transcript, MOTHER, 3, {"h": 0.7, "b": 0.3})
    assert doubts(unsure, "h", MOTHER) == [Doubt.READING]
    assert doubts(unsure, "ot", MOTHER) == doubts(unsure, "e", MOTHER) == [Doubt.NEIGHBOURS]


def test_a_capital_needs_more_certainty_than_a_small_letter(transcript):
    assert doubts(misread(transcript, MOTHER, 0, {"m": 0.97, "M": 0.03}), "m", MOTHER) == [None]
    assert doubts(misread(transcript, MOTHER, 0, {"M": 0.97, "m": 0.03}), "M", MOTHER) == [Doubt.READING]


def test_a_cut_without_ink_is_held_back(transcript):
    assert doubts(replace(transcript, image=np.zeros_like(transcript.image)), "ot", MOTHER) == [Doubt.SIZE]


def test_a_short_word_typed_on_a_long_one_is_held_back(transcript):
    assert doubts(typed(transcript, MOTHER, "to"), "to", MOTHER) == [Doubt.ESTIMATED]
    unread = replace(transcript, letters=transcript.letters[transcript.letters.word != MOTHER])
    assert doubts(typed(unread, MOTHER, "to"), "to", MOTHER) == [Doubt.SIZE]
    assert doubts(typed(transcript, MOTHER, "mother"), "mother", MOTHER) == [None]


def test_typed_letters_that_were_not_found_are_held_back_until_the_examiner_places_them(transcript):
    assert doubts(typed(transcript, MOTHER, "sickly"), "ck", MOTHER) == [Doubt.ESTIMATED]
    edges = edges_on_page(transcript, MOTHER, transcript.letters_of(MOTHER).columns)
    placed = replace(make_correction(transcript, MOTHER, "sickly"), edges=edges)
    assert doubts(apply_corrections(transcript, [placed]), "ck", MOTHER) == [None]


def test_a_page_is_badly_read_until_its_unsure_words_are_typed(transcript):
    poor, words = transcript, range(1, 9)
    for word in words:
        poor = misread(poor, word, 1, {"x": 0.4, "y": 0.3, "z": 0.3})
    assert (poorly_read_pages(transcript), poorly_read_pages(poor)) == ([], [0])
    mended = apply_corrections(poor, [make_correction(poor, word, transcript.letters_of(word).text) for word in words])
    quality = reading_quality([mended])
    assert (quality.poor_pages, quality.typed, quality.misread) == (0, 8, 8)


@pytest.mark.parametrize(
    ("ours", "theirs", "missing"),
    [
        ({"z": 1.0}, None, "z"),
        ({"P": 0.8, "g": 0.2}, None, ""),  # The questioned writing may have no P.
        ({"Z": 1.0}, {"z": 1.0}, ""),  # A capital is often read as its small letter.
        ({"z": 1.0}, {"g": 0.9, "z": 0.1}, ""),  # The exemplars may have a z.
    ],
)
def test_a_character_is_missing_only_if_it_is_sure_on_one_side_and_unlikely_on_the_other(
    transcript, ours, theirs, missing
):
    known = misread(transcript, GARDEN, 0, theirs) if theirs else transcript
    assert missing_characters(finder(misread(transcript, GARDEN, 0, ours)), finder(known)) == missing


def test_typed_text_tells_a_missing_capital_from_its_small_letter(transcript):
    questioned, known = typed(transcript, GARDEN, "Zarden7"), typed(transcript, GARDEN, "zarden")
    assert missing_characters(finder(questioned), finder(known)) == "Z7"
