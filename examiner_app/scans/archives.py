"""Extracts the files inside a ZIP archive or an office document. Nothing is unpacked to disk."""

import io
import lzma
import re
import struct
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath

from examiner_app.scans.collage import with_collages
from examiner_app.scans.cropping import visible_areas
from examiner_app.scans.embedded import EmbeddedFile
from examiner_app.scans.formats import PASSWORD_CAUSE, damage_error
from examiner_app.scans.limits import MAX_XML_BYTES, UnpackBudget
from examiner_app.scans.names import is_system_file, natural_order
from examiner_app.scans.page import ScanError
from examiner_app.scans.word_anchors import read_anchors

_OFFICE_MARKS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_OFFICE_PARTS = re.compile(r"(.*/)?(media|embeddings|Pictures)/")
"""The folders in which an office document keeps inserted files. The rest is its own text and previews."""
_ENCRYPTED = 0x1


def files_in_archive(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
    """Return the files in a ZIP archive, in the order of their names.

    If the archive is an office document, only the pictures and files that were inserted into it are returned.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            office = not _OFFICE_MARKS.isdisjoint(archive.namelist())
            entries = [
                each
                for each in archive.infolist()
                if not each.is_dir()
                and not any(map(is_system_file, each.filename.split("/")))
                and (not office or _OFFICE_PARTS.match(each.filename))
            ]
            entries.sort(key=lambda each: natural_order(PurePosixPath(each.filename)))
            files = _unpacked(archive, entries, budget)
            return _as_shown(files, archive, budget) if office else files
    except NotImplementedError as error:
        raise ScanError("The ZIP file uses a compression method that cannot be read. Unpack it first.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, struct.error) as error:
        raise damage_error("ZIP") from error


def _unpacked(archive: zipfile.ZipFile, entries: list[zipfile.ZipInfo], budget: UnpackBudget) -> list[EmbeddedFile]:
    """Decompress the entries, after checking all of them against the limits."""
    for each in entries:
        budget.spend(each.file_size)
        if each.flag_bits & _ENCRYPTED:
            raise ScanError(PASSWORD_CAUSE)
    return [EmbeddedFile(each.filename, _inflated(archive, each)) for each in entries]


def _as_shown(files: list[EmbeddedFile], archive: zipfile.ZipFile, budget: UnpackBudget) -> list[EmbeddedFile]:
    """Return an office document's files, with the areas that it shows of each, and with its fragments joined."""
    inserted = {each.name: each.data for each in files}

    def read_part(name: str) -> bytes:
        if name in inserted:
            return inserted[name]
        if (entry := archive.getinfo(name)).file_size > MAX_XML_BYTES:
            raise ScanError("The document's text is too large to be read. Save the pages that you need as a PDF.")
        return _unpacked(archive, [entry], budget)[0].data

    try:
        areas = visible_areas(archive.namelist(), read_part) if files else {}
        anchors = read_anchors(archive.namelist(), read_part) if len(files) > 1 else []
    except (SyntaxError, ValueError, LookupError) as error:
        # Without its XML, it is unknown whether the document hides a part of a picture.
        raise damage_error("Office") from error
    return with_collages([replace(each, visible_areas=areas.get(each.name, ())) for each in files], anchors)


def _inflated(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Decompress an entry in pieces, so that one that understates its size cannot fill the memory."""
    with archive.open(entry) as file:
        return b"".join(iter(lambda: file.read(1 << 20), b""))
