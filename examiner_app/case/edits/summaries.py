"""Puts the values that an edit sets into words, for the summary of its entry in the audit trail."""

from collections.abc import Mapping
from typing import Any

from examiner_app.case.records import SECTION_TITLES, STYLES
from examiner_app.layout.elements import Box
from examiner_app.text import counted

_LABELS = {
    "reference": "case reference",
    "same_writer": "first proposition",
    "different_writer": "second proposition",
    "scale": "verbal scale",
    "grades": "scale of opinions",
    "left_out": "sections left out of the report",
    "synthetic": "synthetic handwriting",
    "number": "exhibit number",
    "date": "date written",
    "form": "original or copy",
    "dpi": "resolution",
    "client_reference": "client's reference",
    "received_from": "received from",
}
"""What an examiner calls each field whose own name would not be clear."""
_UNSET = {
    "scale": "the default",
    "grades": "the default",
    "enlargement": "automatic",
    "columns": "automatic",
    "dpi": "as each file states",
}
"""What an empty value means in each field where it does not mean "none"."""
_PLACEMENTS = {"figure": "within the text", "plate": "on a page of its own", "none": "not in the report"}


def values_text(values: Mapping[str, Any]) -> str:
    """Return the audit trail's summary of changed fields, such as "case reference: 24-117; logo: a picture".

    Text that the examiner typed is either omitted or quoted exactly. When the case is copied for another party, this
    allows audit entries that quote text which has since been changed to be found and withheld.
    """
    return "; ".join(f"{_LABELS.get(name, name)}: {_value_text(name, value)}" for name, value in values.items())


def _value_text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not value:
        return _UNSET.get(name, "none")
    if name in ("method", "declaration", "qualifications"):
        return f"a text of {counted(len(value.split()), 'word')}"
    wordings = {
        "logo": lambda: "a picture",
        "style": lambda: STYLES.get(value, value).lower(),
        "grades": lambda: ", ".join(f"“{grade}”" for grade in value),
        "scale": lambda: ", ".join(_step_text(*step) for step in value),
        "left_out": lambda: ", ".join(f"“{SECTION_TITLES.get(key, key)}”" for key in value),
        "dpi": lambda: f"{value[0]:g} dpi",
        "numbering": lambda: f"from {value[0]}{value[1]}",
        "enlargement": lambda: f"{value:g} times true size",
        "placement": lambda: _PLACEMENTS[value],
    }
    return wordings[name]() if name in wordings else str(value)


def _step_text(log10_bound: float | None, phrase: str) -> str:
    """Describe one step of a verbal scale. The last step has no upper bound."""
    if log10_bound is None:
        return f"“{phrase}” for any higher ratio"
    return f"“{phrase}” up to {10**log10_bound:,.2f}".rstrip("0").rstrip(".")


def box_text(*boxes: Box) -> str:
    """Return the size of each box and the position of its top left corner, as in "30 by 40 pixels from 1, 2"."""
    return "; ".join(f"{width} by {height} pixels from {x}, {y}" for x, y, width, height in boxes)
