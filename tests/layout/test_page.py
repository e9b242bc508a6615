import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from examiner_app.engine.crops import crop_words
from examiner_app.layout.analysis import analyse_layout, label_pixels
from examiner_app.layout.elements import ExclusionReason, PageEdits
from examiner_app.layout.geometry import (
    bounding_box,
    box_corners,
    fit_to_frame,
    rotation_matrix,
    transform_points,
    warp_image,
)
from examiner_app.layout.ink import pen_width
from examiner_app.layout.pen import STANDARD_STROKE_WIDTH, normalize_stroke_width
from examiner_training.synthetic import write_page

TEXT = "The committee will meet on the first Monday of each month."


def length(layout):
    return sum(word.ink.shape[1] for word in crop_words(layout))


def printed(rows, width=1500):
    image = Image.new("L", (width, 70 * rows + 60), 255)
    for row in range(rows):
        ImageDraw.Draw(image).text((60, 30 + 70 * row), TEXT[row:], 0, ImageFont.load_default(46))
    return np.asarray(image)


def test_words_are_found_in_reading_order(written, clean, found_share):
    assert found_share(written.boxes, clean) >= 0.9
    places = [(line, word.box[0]) for line, _, word in clean.numbered_words()]
    assert places == sorted(places)
    assert len(clean.lines) == 5


@pytest.mark.parametrize("angle", [-40, 17, 90, 180, 235, 270])
def test_a_turned_page_gives_the_same_words_where_they_lie(written, clean, page_of, angle):
    matrix, size = fit_to_frame(rotation_matrix(angle), box_corners((0, 0, *written.pixels.shape[::-1])))
    layout = analyse_layout(page_of(255 - warp_image(255 - written.pixels, matrix, size)))
    assert abs((layout.rotation + angle - clean.rotation + 180) % 360 - 180) < 1.5
    assert length(layout) == pytest.approx(length(clean), rel=0.08)
    assert transform_points(matrix, crop_words(clean)[0].quad) == pytest.approx(crop_words(layout)[0].quad, abs=8)


@pytest.mark.parametrize(("across", "down"), [(0.5, 0.5), (2, 2), (0.68, 0.33)])
def test_any_scale_gives_writing_of_the_standard_size(written, clean, page_of, found_share, across, down):
    pixels = cv2.resize(written.pixels, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    layout = analyse_layout(page_of(pixels, None if across == down else (300 * across, 300 * down)))
    assert length(layout) == pytest.approx(length(clean), rel=0.1)
    assert found_share(np.array(written.boxes) * [across, down, across, down], layout) >= 0.85


@pytest.mark.parametrize("squared", [False, True])
def test_ruling_goes_and_the_strokes_that_cross_it_stay(written, page_of, found_share, squared):
    ruling = np.full_like(written.pixels, 255)
    for at in range(20, 1500, 71):
        cv2.line(ruling, (0, at), (1500, at + 9), 70, 2, cv2.LINE_AA)
        if squared:
            cv2.line(ruling, (at, 0), (at - 6, 1000), 70, 2, cv2.LINE_AA)
    page = page_of(np.minimum(written.pixels, ruling))
    labels, ink = label_pixels(page), written.pixels < 100
    assert found_share(written.boxes, analyse_layout(page)) >= 0.85
    assert (labels[ink] == 1).mean() > 0.93
    assert (labels[(ruling < 100) & (written.pixels > 250)] == 1).mean() < 0.05


@pytest.mark.parametrize("change", ["negative", "pencil", "shadow", "show-through"])
def test_ink_is_told_from_paper(written, page_of, found_share, change):
    light = written.pixels.astype(np.float32)
    pixels = {
        "negative": lambda: 255 - light,
        "pencil": lambda: 185 + light * 50 / 255,
        "shadow": lambda: light * np.where(np.arange(light.shape[1]) < 600, 0.5, 0.95),
        "show-through": lambda: light * (0.8 + 0.2 * cv2.GaussianBlur(np.roll(light[:, ::-1], 45, 0), (0, 0), 2) / 255),
    }[change]()
    layout = analyse_layout(page_of(pixels.astype(np.uint8)))
    assert found_share(written.boxes, layout) >= 0.88
    assert len(layout.words) <= len(written.boxes) + 3


def test_a_photograph_is_cut_from_the_desk_and_flattened(written, clean, page_of):
    height, width = written.pixels.shape
    sheet = (written.pixels[..., None] / 255 * [190, 185, 120] + [40, 40, 100]).astype(np.uint8)
    seen = np.float32([[260, 150], [width + 90, 210], [width + 230, height + 220], [120, height + 160]])
    matrix = cv2.getPerspectiveTransform(np.float32(box_corners((0, 0, width, height))), seen)
    layout = analyse_layout(
        page_of(cv2.warpPerspective(sheet, matrix, (width + 380, height + 380), borderValue=(80, 50, 30)))
    )
    assert abs(len(layout.words) - len(clean.words)) <= 2
    for index in (0, -1):
        assert transform_points(matrix, crop_words(clean)[index].quad) == pytest.approx(
            crop_words(layout)[index].quad, abs=12
        )


def test_print_is_left_out_and_said_to_be(written, page_of, found_share):
    header = printed(3)
    layout = analyse_layout(page_of(np.vstack([header, written.pixels])))
    assert min(word.box[1] for word in layout.words) >= len(header)
    assert found_share(np.array(written.boxes) + np.array([0, len(header), 0, 0]), layout) >= 0.88
    assert any(part.reason is ExclusionReason.PRINT for part in layout.left_out)


def test_print_pictures_and_blank_paper_hold_no_words(page_of):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (700, 900)), (0, 0), 4)
    picture = np.clip(128 + 60 * noise / noise.std(), 0, 255).astype(np.uint8)
    for pixels in (printed(9), picture, np.full((900, 700), 243, np.uint8), np.zeros((900, 700), np.uint8)):
        assert analyse_layout(page_of(pixels)).words == ()


def test_one_word_alone_is_found(page_of, found_share):
    word = write_page(2, 1, text="handwriting", width=700)
    layout = analyse_layout(page_of(word.pixels))
    assert (len(layout.words), layout.rotation, found_share(word.boxes, layout)) == (1, 0, 1)


def test_masks_and_kept_regions_decide_what_is_read(written, clean, page_of):
    second = [word.box for word in clean.lines[1].words]
    region = bounding_box(np.concatenate([box_corners(box) for box in second]), *written.pixels.shape[::-1])
    kept = analyse_layout(page_of(written.pixels), PageEdits(keep=(region,)))
    masked = analyse_layout(page_of(written.pixels), PageEdits(masks=(region,)))
    assert len(kept.lines) == 1
    assert abs(len(kept.words) - len(second)) <= 1
    assert len(masked.lines) == 4


def test_given_boxes_are_kept_as_drawn_and_put_in_order(written, clean, page_of):
    boxes = [word.box for word in clean.words]
    merged = bounding_box(np.concatenate([box_corners(box) for box in boxes[:2]]), *written.pixels.shape[::-1])
    layout = analyse_layout(page_of(written.pixels), PageEdits(words=(*boxes[:2:-1], (0, 0, 9, 9), merged)))
    assert [word.box for word in layout.words] == [merged, *boxes[3:]]


def test_a_given_rotation_overrules_the_layout(written, page_of):
    assert abs(analyse_layout(page_of(written.pixels), PageEdits(rotation=180)).rotation) == 180


@pytest.mark.parametrize("width", [2, 4, 7, 10])
def test_every_pen_is_redrawn_at_the_standard_width(width):
    mask = cv2.ellipse(np.zeros((120, 160), np.uint8), (80, 60), (60, 40), 20, 0, 360, 1, width)
    drawn = (cv2.resize(normalize_stroke_width(mask), None, fx=4, fy=4) > 127).view(np.uint8)
    assert pen_width(drawn) / 4 == pytest.approx(STANDARD_STROKE_WIDTH, abs=0.35)


@settings(max_examples=60)
@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 25), st.booleans(), st.integers(0, 10**6))
def test_any_picture_gives_boxes_inside_it(page_of, height, width, strokes, colour, seed):
    rng = np.random.default_rng(seed)
    pixels = np.full((height, width, 3), rng.integers(256, size=3), np.uint8)
    for _ in range(strokes):
        path = rng.uniform(0, (width, height)) + rng.normal(0, rng.uniform(1, 40), (8, 2)).cumsum(0)
        cv2.polylines(pixels, [path.astype(np.int32)], False, rng.integers(256, size=3).tolist(), rng.integers(1, 9))
    page = page_of(pixels if colour else pixels[..., 0])
    for edits in (PageEdits(), PageEdits(words=((0, 0, width, height),), rotation=float(seed % 360))):
        for x, y, w, h in (word.box for word in analyse_layout(page, edits).words):
            assert 0 <= x < x + w <= width and 0 <= y < y + h <= height
    assert label_pixels(page).shape == (height, width)
