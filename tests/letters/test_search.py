import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.letters.chart_rows import choose_chart_rows, matched_indices
from examiner_app.letters.search import LIKELY_SCORE, SearchError, TextQuery, TranscriptIndex
from examiner_app.letters.transcript import Letters, Transcript, TranscriptWord


def written(*lines):
    """A transcript in which letter n of the whole text has the columns n to n + 1."""
    words, parts, left = [], [], 0
    for number, line in enumerate(lines):
        for word in line.split():
            columns = left + np.arange(len(word) + 1)[:, None] + [0, 1]
            parts.append(Letters.certain(f" {word}", columns, len(words)))
            words.append(TranscriptWord(word, 0, number, (0, 0, 1, 1), (left + 1, left + 1 + len(word))))
            left += len(word) + 1
    return Transcript(tuple(words), Letters.joined(parts), np.zeros((40, left)), np.zeros((2, left)), np.zeros(0))


def likely(transcript, text, **options):
    hits = TranscriptIndex([transcript]).find(TextQuery(text, **options))
    return sorted(int(hit.left) for hit in hits if hit.score >= LIKELY_SCORE)


@given(
    st.lists(st.text("abAB", min_size=1, max_size=5), min_size=1, max_size=12),
    st.sampled_from(["a", "ab", "Ba", "abb"]),
)
def test_certain_text_is_searched_as_a_string_is(words, text):
    transcript = written(" ".join(words))
    for position, pattern in {
        "anywhere": "{}",
        "start": r"\b{}",
        "end": r"{}\b",
        "word": r"\b{}\b",
        "middle": r"\B{}\B",
    }.items():
        expected = [
            found.start() for found in re.finditer(pattern.format(text), transcript.letters.text, re.IGNORECASE)
        ]
        assert likely(transcript, text, position=position) == expected


def test_capitals_and_accents_can_be_asked_for():
    transcript = written("The thé the THE")
    assert likely(transcript, "the") == [1, 5, 9, 13]
    assert likely(transcript, "the", case="capital") == [1, 13] and likely(transcript, "THE", case="small") == [5, 9]
    assert likely(transcript, "the\u0301") == [5] and likely(transcript, "the", exact=True) == [9]


def test_a_misread_word_is_found_after_the_sure_ones():
    transcript = written("farm form film")
    codes, probabilities = transcript.letters.codes.copy(), transcript.letters.probabilities.copy()
    codes[7, 1], probabilities[7, :2] = ord("a"), (0.7, 0.3)
    hits = TranscriptIndex(
        [replace(transcript, letters=replace(transcript.letters, codes=codes, probabilities=probabilities))]
    ).find(TextQuery("farm"))
    assert [(hit.left, round(hit.score, 2)) for hit in hits] == [(1, 1.0), (6, 0.3)]


def test_a_hit_never_runs_over_a_line_s_end_or_into_another_document():
    assert likely(written("one of the", "of", "the"), "of the") == [5]
    hits = TranscriptIndex([written("at"), written(), written("he the")]).find(TextQuery("the"))
    assert [(hit.source, hit.rows) for hit in hits] == [(2, (4, 5, 6))]


@pytest.mark.parametrize("text", ["", " ", "?!", "a" * 61, "a" * 1_000_000])
def test_what_cannot_be_sought_is_refused(text):
    with pytest.raises(SearchError):
        TranscriptIndex([]).find(TextQuery(text))


def test_rows_are_shared_varied_and_not_repeated():
    questioned, known = "the dog and the hog got the Bag 7 ok " * 2, "the fog and the log hid the rag, kid " * 3
    pieces = choose_chart_rows(questioned, known)
    assert pieces[0] == TextQuery("the", position="word", exact=True)
    assert all(matched_indices(each, questioned) and matched_indices(each, known) for each in pieces)
    assert not {"th", "he"} & {each.text for each in pieces} and {1, 2, 3} <= {len(each.text) for each in pieces}
