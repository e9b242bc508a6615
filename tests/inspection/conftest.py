"""Builders of small PDFs, typed and scanned, and of the alterations that people make to them."""

import io
from types import SimpleNamespace

import numpy as np
import pikepdf
import pytest
from PIL import Image

from examiner_training.synthetic import write_page

SENTENCE = "The borrower shall repay the sum of {} in equal instalments, on the first day of each month."


def typed_text(amount="5,000", left=65, size=11):
    lines = [SENTENCE.format(amount), *(SENTENCE.format(f"part {n}") for n in range(6))]
    return "".join(f"BT /F {size} Tf {left} {770 - 16 * n} Td ({line}) Tj ET\n" for n, line in enumerate(lines))


def pdf(*pages):
    """Each page is a dictionary of its `content`, and optionally its `font` and its `pictures` by name."""
    document = pikepdf.new()
    for each in pages:
        page = document.add_blank_page(page_size=(595, 842))
        font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1}
        font["/BaseFont"] = pikepdf.Name("/" + each.get("font", "Times-Roman"))
        pictures = {}
        for name, pixels in each.get("pictures", {}).items():
            picture = pictures["/" + name] = document.make_stream(pixels.tobytes())
            picture.Subtype, picture.ColorSpace = pikepdf.Name.Image, pikepdf.Name.DeviceGray
            picture.Height, picture.Width, picture.BitsPerComponent = *pixels.shape, 8
        page.Resources = pikepdf.Dictionary({"/Font": {"/F": font}, "/XObject": pictures})
        page.Contents = document.make_stream(each["content"].encode())
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def revised(data, page, content):
    """Return the PDF with an incremental update that replaces the content of one page."""
    with pikepdf.open(io.BytesIO(data)) as document:
        number, trailer = document.pages[page].Contents.objgen[0], document.trailer
        root, size = trailer.Root.objgen[0], int(trailer.Size)
    previous = int(data.rsplit(b"startxref", 1)[1].split()[0])
    body = f"{number} 0 obj\n<< /Length {len(content)} >>\nstream\n{content}\nendstream\nendobj\n".encode()
    table = (
        f"xref\n{number} 1\n{len(data):010} 00000 n \ntrailer\n<< /Size {size} /Root {root} 0 R /Prev {previous} >>\n"
    )
    return data + body + f"{table}startxref\n{len(data) + len(body)}\n%%EOF\n".encode()


def handwriting(writer=3, seed=1, lines=6):
    return write_page(writer, seed, lines=lines, width=1700).pixels


def png(pixels):
    Image.fromarray(pixels).save(saved := io.BytesIO(), "PNG", dpi=(300, 300), compress_level=1)
    return saved.getvalue()


def in_colour(grey, ink):
    """Return the page written in an RGB ink."""
    return (255 - (255 - grey[..., None]) / 255 * np.subtract(255, ink)).astype(np.uint8)


@pytest.fixture(scope="session")
def make():
    functions = typed_text, pdf, revised, handwriting, png, in_colour
    return SimpleNamespace(**{each.__name__: each for each in functions})
