"""Extracts the files in an e-mail: its attachments, forwarded messages, and files that are encoded in its text."""

import binascii
import email
import email.policy
import html
import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.errors import CloseBoundaryNotFoundDefect, MessageError
from email.message import EmailMessage, Message
from urllib.parse import unquote_to_bytes

import olefile

from examiner_app.scans.embedded import EmbeddedFile
from examiner_app.scans.formats import PASSWORD_CAUSE, damage_error, readable_format
from examiner_app.scans.limits import UnpackBudget, check_nesting
from examiner_app.scans.page import ScanError

_HEADER_ERRORS = (MessageError, LookupError, ValueError, TypeError, AttributeError)
"""The errors that Python's e-mail package raises for a malformed header."""
_ENCODED_MESSAGE = "application/x-encoded-message"
_DATA_URI = re.compile(
    r"\bdata:(?P<type>[\w.+-]+/[\w.+-]+)?(?:;[\w-]+=[^,;\"'<>]{0,200})*"
    r"(?:;base64,(?P<base64>[a-z0-9+/=%\s]+)|,(?P<escaped>[^\"'<>\s]+))",
    re.IGNORECASE,
)
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (?P<name>.+)\n(?P<lines>M[ -`]{40,}\n(?:[ -`]*\n)*)(?P<end>end\b)?", re.M)
_OUTLOOK_ATTACHMENT = "__substg1.0_37010102"
_OUTLOOK_NAMES = {"__substg1.0_3707001F": "utf-16-le", "__substg1.0_3707001E": "cp1252"}
_OUTLOOK_BODIES = {"__substg1.0_1000001F": "utf-16-le", "__substg1.0_1000001E": "cp1252"}
_OUTLOOK_BODIES |= {"__substg1.0_1013001F": "utf-16-le", "__substg1.0_10130102": "cp1252"}
"""The streams that hold a message's plain text and its HTML, with their encodings."""


class _TolerantPolicy(email.policy.EmailPolicy):
    """Returns a header that cannot be parsed as plain text, so that the attachment under it is still read."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        try:
            return super().header_fetch_parse(name, value)
        except _HEADER_ERRORS:
            return "".join(value.splitlines())


class _Part(EmailMessage):
    """Keeps an encoded forwarded message as a single part, because Python's parser would not decode it first.

    RFC 2046 forbids encoding a forwarded message, but mail programs do it.
    """

    def get_content_type(self) -> str:
        content_type = super().get_content_type()
        encoding = str(self.get("Content-Transfer-Encoding", "")).strip().lower()
        is_encoded = content_type.startswith("message/") and encoding in ("base64", "quoted-printable")
        return _ENCODED_MESSAGE if is_encoded else content_type


_POLICY = _TolerantPolicy(message_factory=_Part)


def files_in_mail(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
    """Return the files in one message, or in all the messages of a mailbox, including forwarded messages."""
    files: list[EmbeddedFile] = []
    try:
        for message in re.split(rb"(?m)^From \S+ .*\n", data)[1:] if data.startswith(b"From ") else [data]:
            files += _files_in_message(message, budget, 0)
    except (RecursionError, *_HEADER_ERRORS) as error:
        raise damage_error("e-mail") from error
    return _named(files)


def _files_in_message(message: bytes, budget: UnpackBudget, depth: int) -> Iterator[EmbeddedFile]:
    check_nesting(depth)
    for part in email.message_from_bytes(message, policy=_POLICY).walk():
        if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects):
            raise damage_error("e-mail")
        name, content = _file_name(part), part.get_payload(decode=True)
        if not isinstance(content, bytes):
            continue
        if part.get_content_type() == _ENCODED_MESSAGE:
            yield from (replace(each, listed_last=True) for each in _files_in_message(content, budget, depth + 1))
            continue
        is_text = part.get_content_maintype() == "text"
        is_body = is_text and not name
        if not is_body or _is_binary_file(content):
            budget.spend(len(content))
            yield EmbeddedFile(name, content, listed_last=is_body)
        if is_text and not _is_binary_file(content):
            yield from _files_in_text(_text_of(part, content), budget)


def _file_name(part: Message) -> str:
    with suppress(*_HEADER_ERRORS):
        return part.get_filename() or ""
    return ""


def _text_of(part: Message, content: bytes) -> str:
    with suppress(*_HEADER_ERRORS):
        return content.decode(part.get_content_charset() or "latin-1", "replace")
    return content.decode("latin-1")


def _is_binary_file(content: bytes) -> bool:
    """Return whether the bytes are a scan or an archive, ignoring the signatures that ordinary text can contain."""
    return content.startswith(b"%PDF-") or readable_format(content) not in (None, "PDF", "PPM", "e-mail")


def _files_in_text(text: str, budget: UnpackBudget) -> Iterator[EmbeddedFile]:
    """Yield the pictures and scans in the text's `data:` addresses, and its uuencoded files."""
    for found in _DATA_URI.finditer(html.unescape(text)):
        content = unquote_to_bytes(found["base64"] or found["escaped"])
        if found["base64"]:
            # An extra digit lets a text that was cut off be decoded, so that it is reported as a damaged picture.
            digits = re.sub(rb"[^A-Za-z0-9+/]", b"", content.partition(b"=")[0])
            content = binascii.a2b_base64(digits + b"A" * (len(digits) % 4 == 1) + b"==")
        if (found["type"] or "").lower().startswith("image/") or _is_binary_file(content):
            budget.spend(len(content))
            yield EmbeddedFile("", content, listed_last=True)
    for found in _UUENCODED.finditer(text.replace("\r\n", "\n")):
        if not found["end"]:
            raise damage_error("e-mail")
        # A line's first character gives its length. Some encoders add a checksum after that many characters.
        lines = (line[: ((ord(line[0]) - 32) % 64 * 4 + 5) // 3] for line in found["lines"].split("\n") if line)
        content = b"".join(map(binascii.a2b_uu, lines))
        budget.spend(len(content))
        yield EmbeddedFile(found["name"].strip(), content, listed_last=True)


def _named(files: list[EmbeddedFile]) -> list[EmbeddedFile]:
    """Return the files in the order in which they are listed, and give a numbered name to each that has none."""
    ordered = sorted(files, key=lambda each: each.listed_last)
    return [replace(each, name=each.name or f"attachment {number}") for number, each in enumerate(ordered, 1)]


def files_in_outlook_message(data: bytes, budget: UnpackBudget) -> list[EmbeddedFile]:
    """Return the files that are attached to or embedded in an Outlook `.msg` file.

    Legacy and encrypted Office documents use the same container format (OLE). For those, `ScanError` is raised.
    """
    files: list[EmbeddedFile] = []
    try:
        with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
            if file.exists("EncryptedPackage"):
                raise ScanError(PASSWORD_CAUSE)
            if not file.exists("__properties_version1.0"):
                raise ScanError("Office documents in the old format cannot be read. Save the file as .docx or PDF.")
            for *folder, stream in sorted(file.listdir()):
                if stream != _OUTLOOK_ATTACHMENT and stream not in _OUTLOOK_BODIES:
                    continue
                budget.spend(file.get_size([*folder, stream]))
                content = file.openstream([*folder, stream]).read()
                if stream in _OUTLOOK_BODIES:
                    files += _files_in_text(content.decode(_OUTLOOK_BODIES[stream], "replace"), budget)
                    continue
                names = (
                    file.openstream([*folder, name]).read().decode(encoding, "replace").rstrip("\0")
                    for name, encoding in _OUTLOOK_NAMES.items()
                    if file.exists([*folder, name])
                )
                files.append(EmbeddedFile(next(names, ""), content))
    except (OSError, ValueError, IndexError, RecursionError, struct.error) as error:
        raise damage_error("Outlook or Office") from error
    return _named(files)
