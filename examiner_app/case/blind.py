"""Blind mode: writers go by neutral labels, in an order that says nothing, until a view is recorded."""

from examiner_app.case.contents import Contents
from examiner_app.case.records import digest


def is_concealed(contents: Contents, document: str | None) -> bool:
    """Whether names and scores are hidden while this questioned document, or none, is in hand."""
    return contents.details.blind and document not in contents.views


def awaiting_view(contents: Contents) -> list[str]:
    """The questioned documents whose results an export would give away."""
    return [each.id for each in contents.questioned if is_concealed(contents, each.id)]


def aliases(contents: Contents, document: str | None) -> dict[str, str]:
    """A label for each writer, in the labels' order. Each questioned document has its own shuffle."""
    shuffled = sorted(contents.writers, key=lambda writer: digest([document, writer]))
    return {writer: f"Hand {_letters(number)}" for number, writer in enumerate(shuffled)}


def _letters(number: int) -> str:
    before, last = divmod(number, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
