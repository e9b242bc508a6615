"""Writing that darkness alone does not part from its paper."""

import cv2
import numpy as np
import pytest
from PIL import Image

from examiner_app.engine.crops import crop_words
from examiner_app.layout.analysis import analyse_layout, label_pixels
from examiner_app.layout.elements import PageEdits
from examiner_app.layout.suitability import predict_page_suitability
from examiner_training.synthetic import write_page


def highlighted(written):
    band = np.full((*written.pixels.shape, 3), 255, np.uint8)
    for x, y, width, height in written.boxes:
        cv2.line(band, (x, y + height // 2), (x + width + 30, y + height // 2), (255, 110, 170), 44)
    return cv2.multiply(band, cv2.cvtColor(written.pixels, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def dithered(written):
    return np.asarray(Image.fromarray(cv2.convertScaleAbs(written.pixels, alpha=0.9)).convert("1").convert("L"))


def on_a_cheque(written):
    ys, xs = np.indices(written.pixels.shape)
    waves = np.clip(np.cos((ys + 20 * np.sin(xs / 40)) / 2) * 3 - 2, 0, 1)
    return (written.pixels * (1 - 0.35 * waves)).astype(np.uint8)


@pytest.mark.parametrize("spoil", [highlighted, dithered, on_a_cheque])
def test_the_words_are_found_under_clutter(written, page_of, found_share, spoil):
    layout = analyse_layout(page_of(spoil(written)))
    assert found_share(written.boxes, layout) > 0.9 and len(layout.words) < 1.15 * len(written.boxes)


def test_a_plain_page_needs_no_second_look(clean):
    assert not clean.regions[0].learned


def test_the_network_draws_nothing_that_is_not_there(written, page_of):
    labels = label_pixels(page_of(highlighted(written)))
    near_ink = cv2.erode(written.pixels, np.ones((5, 5), np.uint8)) < 200
    assert (labels == 1).sum() > 0.7 * (written.pixels < 128).sum() and near_ink[labels == 1].mean() > 0.99
    assert (labels > 1).sum() > 0.5 * (labels == 1).sum()  # much of the marker is shown as left out


def test_a_box_brings_back_what_the_network_left_out(written, page_of):
    pixels = highlighted(written)
    top = (written.boxes[0][1] + written.boxes[0][3] + written.boxes[-1][1]) // 2
    pixels = np.insert(pixels, [top] * 120, 255, axis=0)
    cv2.rectangle(pixels, (500, top + 45), (560, top + 75), (0, 0, 0), -1)
    found, drawn = analyse_layout(page_of(pixels)), (490, top + 35, 80, 50)
    edited = analyse_layout(page_of(pixels), PageEdits(words=(*(word.box for word in found.words), drawn)))
    assert found.regions[0].learned and len(edited.words) == len(found.words) + 1


def test_a_thumbnail_counts_as_damaged_however_smoothly_it_is_redrawn(written, page_of):
    layout = analyse_layout(
        page_of(cv2.resize(highlighted(written), None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA))
    )
    assert layout.regions[0].learned
    assert predict_page_suitability(layout, [crop.ink for crop in crop_words(layout)]).damage > 0.2


def test_a_note_up_the_margin_is_a_region_of_its_own(page_of):
    body, note = write_page(3, 1, lines=9, width=1500), write_page(3, 2, lines=3, width=1100)
    margin = np.rot90(note.pixels)
    rows = max(len(margin), len(body.pixels))
    parts = [np.pad(each, ((0, rows - len(each)), (0, 0)), constant_values=255) for each in (margin, body.pixels)]
    layout = analyse_layout(page_of(np.hstack(parts)))
    assert [len(each.words) for each in layout.regions] == pytest.approx([len(body.boxes), len(note.boxes)], abs=2)
    edited = analyse_layout(page_of(np.hstack(parts)), PageEdits(words=tuple(word.box for word in layout.words[:-1])))
    assert [word.box for word in edited.words] == [word.box for word in layout.words[:-1]]


def test_dotted_lines_get_a_second_look_and_a_dry_pen_does_not(written, page_of):
    dotted, rng = written.pixels.copy(), np.random.default_rng(0)
    for _, y, _, height in written.boxes[::5]:
        for x in range(20, dotted.shape[1], 18):
            cv2.circle(dotted, (x, y + height - 20), 2, 0, -1)
    crumbs = (rng.random(dotted.shape) < 0.002) & (cv2.erode(written.pixels, np.ones((11, 11), np.uint8)) < 100)
    looked_at = [analyse_layout(page_of(each)) for each in (dotted, np.where(crumbs, np.uint8(0), written.pixels))]
    assert [each.regions[0].learned for each in looked_at] == [True, False]


def test_a_stamp_across_the_words_is_left_out(written, page_of, found_share):
    stamp = np.zeros(written.pixels.shape, np.uint8)
    for y in range(200, len(stamp) - 100, 170):
        cv2.putText(stamp, "RECEIVED 12 MARCH REGISTRY", (150, y), cv2.FONT_HERSHEY_DUPLEX, 2.2, 255, 3, cv2.LINE_AA)
    page = page_of((written.pixels[..., None] * (1 - stamp[..., None] / 255 * [0.15, 0.7, 0.7])).astype(np.uint8))
    assert found_share(written.boxes, analyse_layout(page)) > 0.8
    assert (label_pixels(page)[(stamp > 200) & (written.pixels > 250)] == 1).mean() < 0.1
