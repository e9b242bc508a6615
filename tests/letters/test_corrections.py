from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.letters.corrections import (
    TranscriptError,
    align_transcript,
    apply_corrections,
    edges_on_page,
    make_correction,
)
from examiner_app.letters.search import TextQuery, TranscriptIndex
from examiner_app.letters.transcript import Letters, strip_punctuation


def texts(transcript):
    return [transcript.letters_of(index).text for index in range(len(transcript.words))]


@given(st.integers(0, 10), st.text(max_size=20))
def test_any_correction_changes_that_word_alone_and_its_letters_stay_in_it(transcript, index, text):
    correction = make_correction(transcript, index, text)
    after = apply_corrections(transcript, [correction])
    assert texts(after) == [correction.text if n == index else each for n, each in enumerate(texts(transcript))]
    columns, (left, right) = after.letters_of(index).columns, after.words[index].span
    assert ((left <= columns) & (columns <= right)).all() and (columns[:, 1] >= columns[:, 0]).all()


def test_a_correction_is_searched_in_place_of_the_machine_s_text(transcript):
    after = apply_corrections(transcript, [make_correction(transcript, 2, "Müller")])
    (hit,) = TranscriptIndex([after]).find(TextQuery("muller", position="word"))
    assert hit.score == 1 and list(after.words_between(hit.left, hit.right)) == [2]
    assert not [each for each in TranscriptIndex([after]).find(TextQuery("mother")) if each.score > 0.5]


def test_moved_boxes_outlive_a_new_reading_of_a_masked_page(page, transcript, read):
    index = len(transcript.words) - 1
    columns = np.linspace(*transcript.words[index].span, 5)[[0, 1, 1, 2, 2, 3, 3, 4]].reshape(4, 2)
    correction = replace(make_correction(transcript, index, "hame"), edges=edges_on_page(transcript, index, columns))
    pixels, (x, y, width, height) = page.pixels.copy(), page.boxes[0]
    pixels[y - 5 : y + height + 5, x - 5 : x + width + 5] = 255
    first, second = apply_corrections(transcript, [correction]), apply_corrections(read(pixels), [correction])
    assert len(second.words) == index and texts(second)[-1] == "hame"
    boxes = [
        [each.box_of(*edges) for edges in each.letters_of(len(each.words) - 1).columns] for each in (first, second)
    ]
    assert np.abs(np.subtract(*boxes)).max() <= 8


def test_a_correction_does_not_stay_on_half_of_its_word(transcript):
    word = transcript.words[2]
    half = replace(word, box=(*word.box[:2], word.box[2] // 2, word.box[3]))
    split = replace(transcript, words=(*transcript.words[:2], half, *transcript.words[3:]))
    assert apply_corrections(split, [make_correction(transcript, 2, "mother")]) is split


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff“" + text.replace(" ", ",\u00a0", 3).replace(" th", "\r\nth") + ".”\n"]
)
def test_a_pasted_transcript_goes_to_its_words(page, transcript, saved):
    after = apply_corrections(transcript, align_transcript(transcript, saved(" ".join(page.words))))
    assert after.letters.text.split() == list(page.words) and all(word.corrected for word in after.words)


def test_a_pasted_passage_leaves_the_rest_as_machine_text(page, transcript):
    given_words = align_transcript(transcript, "thick garden basket")
    assert [(each.text, each.box[0]) for each in given_words] == [
        (word, pytest.approx(box[0], abs=5)) for word, box in zip(page.words[6:9], page.boxes[6:9], strict=True)
    ]


def test_another_document_s_text_is_refused(transcript):
    with pytest.raises(TranscriptError, match="too unlike"):
        align_transcript(
            transcript, "Nous avons reçu votre lettre du douze janvier, qui nous a fait grand plaisir à tous, merci"
        )
    with pytest.raises(TranscriptError, match="at most"):
        align_transcript(transcript, "word " * 30_000)


def test_text_in_an_unread_script_is_aligned_by_the_words_lengths(page, transcript):
    unread = replace(
        transcript, words=tuple(replace(w, read=False) for w in transcript.words), letters=Letters.joined([])
    )
    greek = [
        word.lower().translate(str.maketrans("abcdefghiklmnoprstuvwy", "αβψδεφγηικλμνοπρστθωςυ")) for word in page.words
    ]
    after = apply_corrections(unread, align_transcript(unread, " ".join(greek)))
    assert texts(after) == greek
    assert len(TranscriptIndex([after]).find(TextQuery("γαρδεν"))) == 1


def test_marks_that_belong_to_letters_are_kept():
    assert strip_punctuation("(हिन्दी), l’été — 3.5!") == "हिन्दी l'été 3.5"
