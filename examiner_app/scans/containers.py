"""Extracts the files inside an archive, an office document or an e-mail. Nothing is unpacked to disk."""

import email
import email.policy
import io
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from email.errors import CloseBoundaryNotFoundDefect
from pathlib import PurePosixPath

import olefile

from examiner_app.scans.formats import damage_error
from examiner_app.scans.limits import UnpackBudget
from examiner_app.scans.names import is_system_file, natural_order
from examiner_app.scans.page import ScanError

_OFFICE_MARKS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_OFFICE_PARTS = re.compile(r"(.*/)?(media|embeddings|Pictures)/")
"""The folders in which an office document keeps inserted files. The rest is its own text and previews."""
_ENCRYPTED = 0x1
_ATTACHED, _UNICODE_NAME, _PLAIN_NAME = (f"__substg1.0_{tag}" for tag in ("37010102", "3707001F", "3707001E"))
_PROTECTED = "The file is password-protected. Save a copy without the password."


@dataclass(frozen=True, eq=False)
class EmbeddedFile:
    """A file that was found inside another file."""

    name: str
    data: bytes


def _in_archive(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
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
            for each in entries:
                budget.spend(each.file_size)
                if each.flag_bits & _ENCRYPTED:
                    raise ScanError(_PROTECTED)
            entries.sort(key=lambda each: natural_order(PurePosixPath(each.filename)))
            return [EmbeddedFile(each.filename, _inflated(archive, each)) for each in entries]
    except NotImplementedError as error:
        raise ScanError("The ZIP file uses a compression method that cannot be read. Unpack it first.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, struct.error) as error:
        raise damage_error("ZIP") from error


def _inflated(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Decompress an entry in pieces, so that one that understates its size cannot fill the memory."""
    with archive.open(entry) as file:
        return b"".join(iter(lambda: file.read(1 << 20), b""))


def _in_mail(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
    """Return the attachments of one message, or of all in a mailbox, including those of forwarded messages."""
    members: list[EmbeddedFile] = []
    for text in re.split(rb"(?m)^From \S+ .*\n", data)[1:] if data.startswith(b"From ") else [data]:
        try:
            parts = list(email.message_from_bytes(text, policy=email.policy.default).walk())
        except RecursionError as error:
            raise damage_error("e-mail") from error
        for part in parts:
            if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects):
                raise damage_error("e-mail")
            name, content = part.get_filename(), part.get_payload(decode=True)
            if isinstance(content, bytes) and (name or part.get_content_maintype() != "text"):
                budget.spend(len(content))
                members.append(EmbeddedFile(name or f"attachment {len(members) + 1}", content))
    return members


def _in_outlook_message(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
    members: list[EmbeddedFile] = []
    try:
        with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
            if file.exists("EncryptedPackage"):
                raise ScanError(_PROTECTED)
            if not file.exists("__properties_version1.0"):
                raise ScanError("Office documents in the old format cannot be read. Save the file as .docx or PDF.")
            for *folder, _ in sorted(path for path in file.listdir() if path[-1] == _ATTACHED):
                budget.spend(file.get_size([*folder, _ATTACHED]))
                names = (
                    file.openstream([*folder, stream]).read().decode(encoding, "replace").rstrip("\0")
                    for stream, encoding in ((_UNICODE_NAME, "utf-16-le"), (_PLAIN_NAME, "cp1252"))
                    if file.exists([*folder, stream])
                )
                name = next(names, f"attachment {len(members) + 1}")
                members.append(EmbeddedFile(name, file.openstream([*folder, _ATTACHED]).read()))
    except (OSError, ValueError, IndexError, RecursionError, struct.error) as error:
        raise damage_error("Outlook or Office") from error
    return members


CONTAINER_READERS: dict[str, Callable[[bytes, UnpackBudget], list[EmbeddedFile]]] = {
    "ZIP": _in_archive,
    "e-mail": _in_mail,
    "OLE": _in_outlook_message,
}
