"""Scans inside archives, e-mails and office documents."""

import base64
import binascii
import io
import quopri
import struct
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from examiner_app.scans.page import ScanError
from examiner_app.scans.read import count_pages, read_page, read_pages, skipped_embedded_files


def png(grey):
    file = io.BytesIO()
    Image.new("L", (40, 30), grey).save(file, "PNG")
    return file.getvalue()


def archive(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return file.getvalue()


def mail(files):
    message = EmailMessage()
    message["From"], message["Subject"] = "sender@example.org", "Scans"
    message.set_content("As discussed.")
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def outlook(name, data, stream="37010102"):
    """A compound file with one attachment. Its streams are padded, so that it needs no table of small ones."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(title, kind, right=none, child=none, start=end, size=0):
        text = (title + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", text, len(text), kind, 1, none, right, child, start, size)

    directory = [
        entry("Root Entry", 5, child=1),
        entry("__properties_version1.0", 2, right=2),
        entry("__attach_version1.0_#00000000", 1, child=3),
        entry(f"__substg1.0_{stream}", 2, right=4, start=3, size=4096),
        entry("__substg1.0_3707001F", 2, start=11, size=4096),
    ]
    table = [0xFFFFFFFD, 2, end, *range(4, 11), end, *range(12, 19), end]
    head = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16)
    head += struct.pack("<5H6x9II", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    sectors = struct.pack("<19I", *table).ljust(512, b"\xff") + b"".join(directory).ljust(1024, b"\0")
    return head.ljust(512, b"\xff") + sectors + data.ljust(4096, b"\0") + name.encode("utf-16-le").ljust(4096, b"\0")


def found(data):
    return [(page.part, int(page.pixels[0, 0])) for page in read_pages(data)]


def test_an_archive_s_scans_come_in_the_order_of_their_names_and_the_rest_is_listed():
    files = {"p10.png": png(10), "p2.png": png(2), "__MACOSX/._p2.png": b"x", "notes.txt": b"x", "a.bin": b"x"}
    assert found(archive(files)) == [("p2.png", 2), ("p10.png", 10)]
    assert [(each.name, each.harmless) for each in skipped_embedded_files(archive(files))] == [
        ("a.bin", False),
        ("notes.txt", True),
    ]


def test_a_word_file_gives_its_pictures_and_not_its_preview():
    parts = {"[Content_Types].xml": b"<Types/>", "word/document.xml": b"<d/>", "docProps/thumbnail.png": png(1)}
    data = archive(parts | {"word/media/image1.png": png(7)})
    assert found(data) == [("word/media/image1.png", 7)] and not skipped_embedded_files(data)
    with pytest.raises(ScanError, match="no scan"):
        count_pages(archive(parts))


def test_an_e_mail_gives_its_attachments_however_they_were_forwarded():
    outer = mail({"Brief ä.png": png(1), "more.zip": archive({"in/2.png": png(2)})})
    outer.add_attachment(mail({"3.png": png(3)}))
    expected = [("Brief ä.png", 1), ("more.zip/in/2.png", 2), ("3.png", 3)]
    assert found(bytes(outer)) == found(bytes(outer).replace(b"\n", b"\r\n")) == expected
    assert found(b"".join(b"From a@example.org Mon\n" + bytes(mail({"1.png": png(n)})) for n in (4, 5))) == [
        ("1.png", 4),
        ("1.png", 5),
    ]


def multipart(*parts):
    """An e-mail of these parts, each given as its headers and its body."""
    text = b"".join(b"--part\n%s\n\n%s\n" % part for part in parts)
    return b"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n%s--part--\n" % text


def uuencoded(data):
    lines = (binascii.b2a_uu(data[start : start + 45]) for start in range(0, len(data), 45))
    return b"See below.\n\nbegin 644 letter.png\n" + b"".join(lines) + b"`\nend\nRegards"


BASE64 = b"Content-Transfer-Encoding: base64"
ATTACHED = b"Content-Type: image/png\n" + BASE64, base64.encodebytes(png(1))
INLINE = b'<img src="data:image/png;base64,' + base64.encodebytes(png(2)).replace(b"+", b"&#43;") + b'">'
FORWARDED = bytes(mail({"2.png": png(2)}))
ENCODED_SCANS = {
    "forwarded in base64": (b"Content-Type: message/rfc822\n" + BASE64, base64.encodebytes(FORWARDED)),
    "forwarded in quoted-printable": (
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable",
        quopri.encodestring(FORWARDED),
    ),
    "data address": (b"Content-Type: text/html", INLINE),
    "data address in UTF-16": (
        b"Content-Type: text/html; charset=utf-16\n" + BASE64,
        base64.encodebytes(INLINE.decode().encode("utf-16")),
    ),
    "uuencoded": (b"Content-Type: text/plain; charset=unknown", uuencoded(png(2))),
    "labelled as text": (b"Content-Type: text/plain\n" + BASE64, base64.encodebytes(png(2))),
}


@pytest.mark.parametrize("part", ENCODED_SCANS.values(), ids=ENCODED_SCANS)
def test_a_scan_encoded_in_an_e_mail_is_read_and_moves_no_other_page(part):
    message = multipart(part, ATTACHED)
    for data in (message, message.replace(b"\n", b"\r\n")):
        assert [grey for _, grey in found(data)] == [1, 2] and not skipped_embedded_files(data)
    assert [grey for _, grey in found(archive({"a.eml": message, "b.png": png(3)}))] == [1, 3, 2]


def test_an_encoded_scan_that_cannot_be_read_is_reported():
    for body in (uuencoded(png(2))[:-20], INLINE[:101]):
        with pytest.raises(ScanError, match="truncated"):
            found(multipart((b"Content-Type: text/html", body), ATTACHED))
    drawing = b"Content-Type: text/html", b'<img src="data:image/svg+xml,%3Csvg/%3E">'
    assert [each.harmless for each in skipped_embedded_files(multipart(drawing, ATTACHED))] == [False]


def test_ordinary_text_is_not_taken_for_a_file():
    text = b"P1 2 of the data:1,2 in %PDF-1.4\nbegin 100 days\nMORE\nurl(data:font/woff;base64,d09GRg==)"
    data = multipart((b"Content-Type: text/plain", text), ATTACHED)
    assert found(data) == [("attachment 1", 1)] and not skipped_embedded_files(data)


@given(st.lists(st.sampled_from([b"filename", b"*", b"*0", b"=", b";", b" ", b'"', b"'", b"%", b"=?", b"(", b"\xff"])))
@example([b"filename*"])
@example([b"filename*=a; filename*0=b; filename*"])
def test_an_attachment_is_read_whatever_its_name_header_holds(pieces):
    headers = ATTACHED[0] + b"\nContent-Disposition: attachment; " + b"".join(pieces)
    assert [grey for _, grey in found(multipart((headers, ATTACHED[1])))] == [1]


def test_a_picture_in_an_outlook_message_s_text_is_read():
    assert found(outlook("", INLINE, stream="10130102")) == [("attachment 1", 2)]


def test_an_outlook_message_gives_its_attachment():
    assert found(outlook("Brief ä.png", png(9))) == [("Brief ä.png", 9)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            archive({"1.png": png(1), "2.png": png(2)[:50]}),
            "contains 2.png, which cannot be read. The PNG file is truncated",
        ),
        (archive({"1.png": png(1), "2.jpg": b""}), "contains 2.jpg, which cannot be read. The file is empty"),
        (archive({"1.png": png(1)})[:-30], "ZIP file is truncated"),
        (bytes(mail({"1.png": png(1), "2.png": png(2)}))[:-250], "e-mail file is truncated"),
        (archive({"1.png": png(1)}).replace(b"\x14\x00\x00\x00\x08", b"\x14\x00\x01\x00\x08"), "password"),
        (archive({f"{number}.txt": b"" for number in range(5001)}), "5,000 files"),
    ],
    ids=["damaged scan", "empty scan", "cut archive", "cut e-mail", "locked", "too many"],
)
def test_a_bad_container_is_refused_whole_with_its_cause(data, cause):
    with pytest.raises(ScanError, match=cause):
        found(data)


def test_nesting_and_unpacked_size_are_limited():
    data = png(1)
    for _ in range(5):
        data = archive({"in": data})
    assert read_page(data, 0).part == "in/in/in/in/in"
    with pytest.raises(ScanError, match="more than 5 levels"):
        count_pages(archive({"in": data}))
    plain = archive({"1.png": png(1)})
    with pytest.raises(ScanError, match="1,000 MB"):
        count_pages(plain.replace(struct.pack("<I", len(png(1))), struct.pack("<I", 2 * 10**9)))


SOUND = [archive({"1.png": png(1)}), bytes(mail({"1.png": png(1)})), outlook("1.png", png(1))]


@given(st.sampled_from(SOUND), st.lists(st.tuples(st.integers(0, 2200), st.integers(0, 255)), max_size=6))
def test_damage_gives_the_scan_or_a_message(sound, changes):
    data = bytearray(sound)
    for at, value in changes:
        data[at % len(data)] = value
    try:
        assert [grey for _, grey in found(bytes(data))] == [1]
    except ScanError as error:
        assert str(error).endswith(".")
