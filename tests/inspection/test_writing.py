"""What the ink and the strokes of a page show."""

import cv2
import numpy as np
import pytest

from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.inspection.documents import inspect_document, inspect_together
from examiner_app.inspection.figures import OUTLINE_COLOUR, page_pictures
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_page
from examiner_app.workflow.describe import describe_scan


def boxes(pixels):
    """Return the boxes of the words, the longest first."""
    return sorted((word.box for word in analyse_layout(Page(pixels, *pixels.shape[1::-1])).words), key=lambda e: -e[2])


def cut(pixels, box):
    return pixels[box[1] : box[1] + box[3], box[0] : box[0] + box[2]]


@pytest.mark.parametrize("seed", range(3))
def test_a_word_in_another_ink_is_found_with_a_view_that_separates_it(make, seed):
    grey = make.handwriting(seed + 1, seed)
    page, box = make.in_colour(grey, (30, 50, 150)), boxes(grey)[seed]
    assert not inspect_document(make.png(page)).findings
    cut(page, box)[:] = make.in_colour(cut(grey, box), (45, 45, 70))
    (finding,) = inspect_document(data := make.png(page)).findings
    assert finding.kind == "other-ink" and pairwise_iou([finding.box], [box]).max() > 0.5
    marked, enhanced = page_pictures(read_page(data, 0), finding.box, finding)
    rows, columns = np.nonzero((marked.pixels == OUTLINE_COLOUR).all(axis=2))
    assert (np.ptp(columns), np.ptp(rows)) == pytest.approx(finding.box[2:], abs=10)
    assert marked.pixels.shape[:2] == enhanced.pixels.shape[:2] and "same" not in finding.message


@pytest.mark.parametrize("seed", range(3))
def test_a_word_that_was_pasted_again_is_found_at_both_places(make, seed):
    grey = make.handwriting(seed + 1, seed)
    box, page = boxes(grey)[0], np.pad(grey, ((0, 200), (0, 0)), constant_values=255)
    word = cv2.resize(cut(grey, box), None, fx=0.96, fy=0.96, interpolation=cv2.INTER_AREA)
    cut(page, place := (300, len(grey) + 20, *word.shape[::-1]))[:] = word
    found = inspect_document(make.png(page)).findings
    assert [each.kind for each in found] == ["repeated-writing"] * 2
    assert (pairwise_iou([each.box for each in found], [box, place]).diagonal() > 0.4).all()


@pytest.fixture(scope="module")
def pasted(make):
    """An exemplar, and a note that was pasted together from its words in another order."""
    source, note, x, y = make.handwriting(lines=8), np.full((800, 1700), 255, np.uint8), 80, 60
    for box in boxes(source)[:16]:
        x, y = (x, y) if x + box[2] < 1620 else (80, y + 150)
        cut(note, (x, y, *box[2:]))[:] = cut(source, box)
        x += box[2] + 60
    return make.png(source), make.png(note)


def test_words_from_another_document_are_found_and_a_second_scan_is_only_noted(pasted):
    source, note = pasted
    found = inspect_together({"source": inspect_document(source), "note": inspect_document(note)})
    assert len(found["note"].findings) >= 8 and {each.counterpart.document for each in found["note"].findings} == {
        "source"
    }
    found = inspect_together({"source": inspect_document(source), "again": inspect_document(source)})
    assert not found["again"].findings and "copy of the other" in found["again"].notes[-1]


def test_a_pasted_note_gets_no_ratio_and_an_honest_one_does(make, pasted):
    model = Model.load(device="cpu")
    source, note, honest = (
        describe_scan(model, each).profile for each in (*pasted, make.png(make.handwriting(seed=5)))
    )
    known = KnownWriters({"A": {"source": source}}, model.card.scope)
    assert known.rank(honest).candidates[0].log10_lr > 0
    ranking = known.rank(note)
    assert (ranking.outcome, ranking.candidates[0].log10_lr) == ("no-lead", None)
    assert "repeated-writing" in [each.kind for each in ranking.warnings]
