"""What an office document crops away is not examined, and is reported."""

import io
import zipfile

import docx
import numpy as np
import pytest
from PIL import Image

from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import read_page, skipped_embedded_files
from examiner_training.synthetic import write_page

BLACK = np.zeros((100, 200), np.uint8)
VML = '<v:shape xmlns:v="urn:schemas-microsoft-com:vml"><v:imagedata r:id="p" {}/></v:shape>'
DRAWING = '<a:fill xmlns:a="a"><a:blip r:embed="p"/><a:srcRect {}/></a:fill>'


def encoded(pixels=BLACK, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()


def archive(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return file.getvalue()


def office_file(body, picture=None, part="word/document.xml", target="media/1.png"):
    folder, _, name = part.rpartition("/")
    relationships = f'<all><Relationship Id="p" Type="r/image" Target="{target}"/></all>'
    files = {"[Content_Types].xml": "<Types/>", f"{folder}/_rels/{name}.rels": relationships}
    files[part] = f'<body xmlns:r="r">{body}</body>'
    return archive(files | {f"{part.partition('/')[0]}/media/1.png": picture or encoded()})


def open_document(clip):
    content = f"""<all xmlns:s="s"><s:style s:name="f"><s:graphic-properties s:clip="{clip}"/></s:style>
    <s:frame s:style-name="f"><s:image s:href="Pictures/1.png"/></s:frame></all>"""
    return archive({"META-INF/manifest.xml": "<m/>", "content.xml": content, "Pictures/1.png": encoded(dpi=(100, 100))})


def visible(data):
    """The left, top, right and bottom of the part of a black picture that is still shown."""
    rows, columns = np.nonzero(read_page(data, 0).pixels == 0)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


CROP = 'l="10000" t="20000" r="30000" b="40000"'
CROPPED = {
    "Word": office_file(DRAWING.format(CROP)),
    "strict Word": office_file(DRAWING.format('l="10%" t="20%" r="30%" b="40%"')),
    "old Word": office_file(VML.format('cropleft="6554f" croptop=".2" cropright="30%" cropbottom="26214f"')),
    "header": office_file(DRAWING.format(CROP), part="word/header1.xml", target="/word/media/1.png"),
    "PowerPoint": office_file(DRAWING.format(CROP), part="ppt/slides/slide1.xml", target="../media/1.png"),
    "OpenDocument": open_document("rect(0.2in, 1.524cm, 28.8pt, 5.08mm)"),
}


@pytest.mark.parametrize("data", CROPPED.values(), ids=CROPPED)
def test_the_hidden_part_is_white_and_is_reported(data):
    assert visible(data) == (20, 20, 140, 60)
    (hidden,) = skipped_embedded_files(data)
    assert hidden.name.endswith("1.png (hidden part)") and "was not examined" in hidden.cause and not hidden.harmless


@pytest.mark.parametrize(
    "data",
    [
        office_file(DRAWING.format("")),
        office_file(DRAWING.format('l="-5000"')),
        office_file(DRAWING.format(CROP) + DRAWING.format("")),
        open_document("rect(0cm, 0cm, 0cm, 0cm)"),
        open_document("auto"),
    ],
    ids=["not cropped", "padded", "also shown whole", "no clip", "automatic clip"],
)
def test_a_picture_that_is_shown_whole_is_read_whole(data):
    assert visible(data) == (0, 0, 200, 100) and not skipped_embedded_files(data)


def test_a_picture_with_several_crops_shows_each_of_them():
    page = read_page(office_file(DRAWING.format('r="75000"') + DRAWING.format('l="75000"')), 0)
    assert page.pixels[50, [10, 100, 190]].tolist() == [0, 255, 0]


def test_a_picture_that_is_cropped_away_entirely_is_blank():
    data = office_file(DRAWING.format('l="60000" r="60000"'))
    assert read_page(data, 0).pixels.min() == 255 and skipped_embedded_files(data)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_crop_turns_with_the_picture(orientation):
    exif, pixels = Image.Exif(), np.full_like(BLACK, 100)
    exif[0x0112], pixels[20:60, 20:140] = orientation, 0
    page = read_page(office_file(DRAWING.format(CROP), encoded(pixels, exif=exif)), 0)
    assert (page.pixels == 0).sum() == 40 * 120 and not (page.pixels == 100).any()


@pytest.mark.parametrize("body", ["<open>", DRAWING.format('l="much"')])
def test_a_document_whose_cropping_cannot_be_read_is_refused(body):
    with pytest.raises(ScanError, match="Office file is truncated or damaged"):
        read_page(office_file(body), 0)


def test_only_the_visible_writing_of_a_word_file_is_found():
    shown, hidden = (write_page(writer, 1, lines=2, width=1200).pixels for writer in (1, 2))
    document, file = docx.Document(), io.BytesIO()
    picture = document.add_picture(io.BytesIO(encoded(np.vstack([hidden, shown]))))
    blip = picture._inline.xpath(".//a:blip")[0]
    top = round(100_000 * len(hidden) / (len(hidden) + len(shown)))
    blip.addnext(blip.makeelement(blip.tag.replace("blip", "srcRect"), t=str(top)))
    document.save(file)
    boxes = [word.box for word in analyse_layout(read_page(file.getvalue(), 0)).words]
    alone = [word.box for word in analyse_layout(read_page(encoded(shown), 0)).words]
    assert len(alone) > 5 and np.array(boxes) - (0, len(hidden), 0, 0) == pytest.approx(np.array(alone), abs=1)
