import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from examiner_app.engine.model import shipped_model
from examiner_app.engine.recognizer import TextRecognizer, shipped_recognizer
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.letters.by_example import find_by_example
from examiner_app.letters.spelling import SpellingModel, spelling_model_of
from examiner_app.letters.transcript import Transcript
from examiner_app.models.files import ModelError, packaged_network
from examiner_app.scans.read import read_page
from examiner_training.synthetic import write_page


def error(transcript, text):
    return Levenshtein.normalized_distance(
        transcript.letters.text.replace(" ", "").lower(), text.replace(" ", "").lower()
    )


def letter_boxes(transcript, word):
    return [transcript.box_of(*each) for each in transcript.letters_of(word).columns]


def test_a_page_is_read_and_each_letter_lies_in_its_word_in_order(page, transcript):
    assert error(transcript, " ".join(page.words)) < 0.08
    for index, word in enumerate(transcript.words):
        boxes, (x, y, width, height) = np.array(letter_boxes(transcript, index)), word.box
        assert (boxes[:, :2] >= (x - 6, y - 6)).all() and (
            boxes[:, :2] + boxes[:, 2:] <= (x + width + 6, y + height + 6)
        ).all()
        assert (np.diff(transcript.letters_of(index).columns[:, 0]) >= 0).all()


def test_a_lone_letter_that_is_read_right_has_its_own_box(read):
    fits = []
    for writer in range(8):
        page = write_page(writer, 1, text="we all know that g and h come before k and p in the alphabet")
        transcript = read(page.pixels)
        truth = {word: box for word, box in zip(page.words, page.boxes, strict=True) if len(word) == 1}
        for word in range(len(transcript.words)):
            box = truth.get(transcript.letters_of(word).text)
            if box and pairwise_iou([transcript.words[word].box], [box])[0, 0]:
                fits.append(pairwise_iou(letter_boxes(transcript, word), [box])[0, 0])
    assert len(fits) >= 16 and min(fits) > 0.7


def test_a_sideways_page_reads_the_same_with_boxes_on_the_page_as_it_came(page, transcript, read):
    turned = read(np.ascontiguousarray(np.rot90(page.pixels)))
    assert error(turned, transcript.letters.text) < 0.04
    x, y, width, height = letter_boxes(transcript, 0)[0]
    assert pairwise_iou([(y, page.pixels.shape[1] - x - width, height, width)], letter_boxes(turned, 0)[:1])[0, 0] > 0.7


def test_a_stored_transcript_is_the_same(transcript):
    again = Transcript.from_bytes(transcript.to_bytes())
    assert (again.words, again.letters.text) == (transcript.words, transcript.letters.text)
    assert letter_boxes(again, 3) == letter_boxes(transcript, 3)


def test_a_blank_page_has_no_text(read):
    blank = read(np.full((500, 400), 255, np.uint8))
    assert Transcript.from_bytes(blank.to_bytes()).letters.text == "" and not blank.words


def test_a_word_is_found_again_by_its_shape(read):
    page = write_page(4, 1, text="my garden is near your house and our garden has a wall but her garden has only trees")
    transcript = read(page.pixels)
    gardens = [box for word, box in zip(page.words, page.boxes, strict=True) if word == "garden"]
    first = transcript.words[int(pairwise_iou(gardens[:1], [word.box for word in transcript.words]).argmax())]
    hits = find_by_example(transcript, *first.span, [transcript])[:3]
    assert (pairwise_iou(gardens, [transcript.box_of(hit.left, hit.right) for hit in hits]).max(1) > 0.7).all()


@pytest.mark.parametrize("scan", ["test/icdar/*/*_3.*", "test/qatar/*/*", "test/hebrew/*/*", "messy/*cyrillic*"])
def test_no_text_is_invented_for_another_script(shared_data, read, scan):
    transcript = read(read_page(sorted(shared_data.glob(scan))[0].read_bytes(), 0).pixels)
    assert transcript.words and not transcript.letters.text.strip() and "script" in transcript.unread[0]


def test_a_damaged_or_wrong_file_is_no_reader():
    data = bytearray(packaged_network("reader.onnx"))
    data[len(data) // 3] ^= 1
    with pytest.raises(ModelError, match="damaged"):
        TextRecognizer.from_bytes(bytes(data), "cpu")
    with pytest.raises(ModelError, match="not an Examiner reader"):
        TextRecognizer.load(shipped_model(), "cpu")


def spelled(*choices):
    """Return the text after rescoring. Each choice is a letter, or two letters and the probability of the first."""
    rows = [(each + "\0", 1 - 1e-4) if isinstance(each, str) else each for each in choices]
    codes, probabilities = np.array([list(map(ord, pair)) for pair, _ in rows]), np.array([(p, 1 - p) for _, p in rows])
    after, _ = spelling_model_of(shipped_recognizer()).rescore(
        codes, probabilities, np.zeros(len(rows)), np.zeros(len(rows), bool)
    )
    return "".join(chr(row[best]) for row, best in zip(codes, after.argmax(1), strict=True))


def test_spelling_settles_a_doubt_and_leaves_a_clear_misspelling_a_capital_and_a_figure():
    assert spelled(*"the gover", ("mn", 0.6), *"ment") == "the government"
    assert spelled(*"the gover", "m", *"ment") == "the govermment"
    assert spelled(("Tt", 0.55), *"he year 19", ("76", 0.55), "1") == "The year 1971"
    assert spelled(*"in 19", ("67", 0.55), "1") == "in 1961"


def test_a_doubtful_accent_stands_only_among_others_and_a_clear_one_anywhere():
    english, french = (
        "the garden gate was open and nobody had seen the ",
        "l'été dernier il a été très gêné à côté de la ",
    )
    assert spelled(*english, "g", ("àa", 0.7), *"te").endswith("gate")
    assert spelled(*french, "g", ("àa", 0.7), *"te").endswith("gàte")
    assert spelled(*english, *"caf", ("ée", 0.99)).endswith("café")


CLEAR = 0.998
"""The probability above which docs/letters.md promises that the spelling model leaves a letter alone."""
MISSPELT = "beleive recieve parcell tommorow untill tel"
CORRECT = "believe receive parcel tomorrow until tell"


@pytest.mark.parametrize(("wrong", "right"), [("govermment", "government"), ("thx", "the"), ("qxestion", "question")])
def test_a_clear_letter_is_kept_even_if_its_only_rival_would_spell_a_common_word(wrong, right):
    def with_probability(probability):
        letters = (a if a == b else (a + b, probability) for a, b in zip(wrong, right, strict=True))
        return spelled(*"and ", *letters, *" of")

    assert with_probability(0.6) == f"and {right} of"
    assert with_probability(CLEAR + 1e-4) == f"and {wrong} of"


def test_a_clear_accent_and_a_clear_capital_are_kept_on_a_long_page_that_has_no_others():
    page = "the garden gate was open and nobody had seen the cat " * 130
    assert spelled(*page, *"caf", ("ée", CLEAR + 1e-4), *" Mc", ("Dd", CLEAR + 1e-4)).endswith("café McD")


def test_the_spelling_model_never_overrules_a_clear_letter_of_a_misspelt_page(read, monkeypatch):
    rescore, clear_letters = SpellingModel.rescore, []

    def checked(model, codes, probabilities, absent, opens_line):
        after, absent_after = rescore(model, codes, probabilities, absent, opens_line)
        clear = probabilities.max(1) > CLEAR
        assert np.array_equal(after[clear].argmax(1), probabilities[clear].argmax(1))
        assert (after[clear].max(1) > absent_after[clear]).all()
        clear_letters.extend(clear)
        return after, absent_after

    monkeypatch.setattr(SpellingModel, "rescore", checked)
    text = "I {} you will {} the {} {} and {} then you must not {} anyone".format(*MISSPELT.split())
    found = [word for writer in range(8) for word in read(write_page(writer, 1, text=text).pixels).letters.text.split()]
    assert sum(clear_letters) > 100
    assert sum(word in MISSPELT.split() for word in found) >= 24
    assert sum(word in CORRECT.split() for word in found) <= 4
