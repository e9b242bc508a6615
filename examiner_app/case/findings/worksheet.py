"""The lines of the examiner's worksheet, and the default scale of conclusions."""

from examiner_app.case.records import Details

SUITABILITY = {
    "original": "Originals",
    "enough": "Enough writing",
    "natural": "Naturally written",
    "comparable": "Comparable",
    "contemporaneous": "Contemporaneous",
}
FEATURES = {
    "style": "Style",
    "skill": "Skill",
    "line quality": "Line quality",
    "size": "Size",
    "proportions": "Proportions",
    "slant": "Slant",
    "spacing": "Spacing",
    "baseline": "Baseline",
    "connections": "Connections",
    "construction": "Letter construction",
    "variation": "Range of variation",
}
WORKSHEET_LINES = SUITABILITY | FEATURES
"""The title of each line of the worksheet, by its stored key."""
IMPLIED_LIMITATIONS = {
    "original": "Not all of the writing was examined in the original.",
    "enough": "There is too little writing for a full comparison.",
    "natural": "Not all of the writing appears to be naturally written.",
    "comparable": "The questioned and the known writing are not fully comparable.",
    "contemporaneous": "The known writing is not from the time of the questioned writing.",
}
"""The limitation that is added to an opinion when a line of `SUITABILITY` is marked "no"."""

_DEGREES = ("very strongly", "strongly", "moderately", "slightly")
USUAL_GRADES = (
    *(f"The evidence {degree} supports the same writer" for degree in _DEGREES),
    "Inconclusive",
    *(f"The evidence {degree} supports a different writer" for degree in reversed(_DEGREES)),
)
NO_OPINION = "No opinion: the writing is not suitable for comparison"


def marks_for(line: str) -> tuple[str, ...]:
    """Return the answers, such as "similar" or "different", that the examiner can choose on a line of the worksheet."""
    return ("yes", "no", "not assessable") if line in SUITABILITY else ("similar", "different", "not assessable")


def grades(details: Details) -> tuple[str, ...]:
    """Return the case's scale of conclusions, from the strongest for the writer to the strongest against."""
    return details.grades or USUAL_GRADES
