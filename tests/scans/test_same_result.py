"""The ways of saving that lose something still give the same writer and nearly the same words."""

import io

import pytest
from PIL import Image, ImageOps

from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def fax(page):
    small = page.resize((page.width * 204 // 300, page.height * 98 // 300), Image.Resampling.BOX)
    return saved(small.point(lambda grey: 255 * (grey > 170), "1"), "TIFF", compression="group4", dpi=(204, 98))


WAYS = {
    "coarse jpeg": lambda page: saved(page, "JPEG", quality=25),
    "fax": fax,
    "negative": lambda page: saved(ImageOps.invert(page)),
    "false resolution": lambda page: saved(page, dpi=(1200, 1200)),
    "pdf with a blank page": lambda page: saved(
        Image.new("L", page.size, 250), "PDF", save_all=True, append_images=[page], resolution=300
    ),
}


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


@pytest.fixture(scope="module")
def known(model):
    pages = {str(writer): saved(Image.fromarray(write_page(writer, writer, lines=4).pixels)) for writer in (1, 4, 6)}
    return KnownWriters({key: {key: describe_scan(model, data).profile} for key, data in pages.items()}, None)


@pytest.mark.parametrize("way", WAYS)
def test_the_writer_and_the_words_survive(model, known, way):
    page = write_page(6, 20, lines=4)
    found = describe_scan(model, WAYS[way](Image.fromarray(page.pixels)))
    assert len(found.words) == pytest.approx(len(page.boxes), rel=0.15)
    assert known.rank(found.profile).candidates[0].writer == "6"
