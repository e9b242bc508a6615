"""The lines of the examiner's worksheet and the scale of conclusions, for each kind of question."""

from dataclasses import dataclass

from examiner_app.case.records import Details, Document, Opinion
from examiner_app.case.records.contents import Contents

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
SIGNATURE_FEATURES = {
    "speed": "Speed and fluency",
    "pen lifts": "Pen lifts and pauses",
    "terminals": "Starting and ending strokes",
    "pressure": "Pen pressure",
}
SIGNS = {
    "complex": "Complex enough to resist simulation",
    "tremor": "Hesitation, tremor or patching",
    "tracing": "Guide lines or other signs of tracing",
    "reproduction": "Signs of printing or pasting",
}
"""The questions on how a signature was made, which are answered with yes or no."""
WORKSHEET_LINES = SUITABILITY | FEATURES | SIGNATURE_FEATURES | SIGNS
"""The title of each line of the worksheet, by its stored key."""
WORKSHEET_GROUPS = {"Suitability": SUITABILITY, "Features": FEATURES | SIGNATURE_FEATURES, "How it was made": SIGNS}
IMPLIED_LIMITATIONS = {
    "original": "Not all of the writing was examined in the original.",
    "enough": "There is too little writing for a full comparison.",
    "natural": "Not all of the writing appears to be naturally written.",
    "comparable": "The questioned and the known writing are not fully comparable.",
    "contemporaneous": "The known writing is not from the time of the questioned writing.",
}
"""The limitation that is added to an opinion when a line of `SUITABILITY` is marked "no"."""

_DEGREES = ("very strongly", "strongly", "moderately", "slightly")


def _graded(first: str, second: str) -> tuple[str, ...]:
    for_first, for_second = ([f"The evidence {e} supports {side}" for e in _DEGREES] for side in (first, second))
    return *for_first, "Inconclusive", *reversed(for_second)


USUAL_GRADES = _graded("the same writer", "a different writer")
NO_OPINION = "No opinion: the writing is not suitable for comparison"
_SIGNATURE_GRADES = _graded("that this person wrote the signature", "that someone else wrote the signature")
_SIGNATURE_FINDINGS = (
    "The signature is a freehand simulation, and its writer cannot be identified",
    "The signature is a tracing, and its writer cannot be identified",
    "The signature is a reproduction, which does not show who placed it on this document",
)
_ALTERATION_GRADES = (
    *(f"The evidence {degree} supports that the document was altered" for degree in _DEGREES),
    "Inconclusive",
    "No sign of alteration was found, which does not show that there was none",
)


@dataclass(frozen=True)
class OpinionForm:
    """The conclusions and the worksheet lines that are offered for one kind of question."""

    grades: tuple[str, ...]
    """The ordered scale, from the strongest support for the first proposition."""
    other_conclusions: tuple[str, ...]
    lines: tuple[str, ...]
    """The keys of the worksheet's lines."""


def opinion_form(contents: Contents, opinion: Opinion) -> OpinionForm:
    """Return the form for an opinion on handwriting, on a signature or on alteration.

    A laboratory's own scale of conclusions applies to both handwriting and signatures.
    """
    if opinion.alteration:
        return OpinionForm(_ALTERATION_GRADES, ("No opinion: the copy is not suitable for inspection",), ("original",))
    if any(each.id == opinion.subject and each.is_signature for each in contents.on_record(Document)):
        scale = contents.details.grades or _SIGNATURE_GRADES
        return OpinionForm(scale, (*_SIGNATURE_FINDINGS, NO_OPINION), tuple(WORKSHEET_LINES))
    return OpinionForm(grades(contents.details), (NO_OPINION,), (*SUITABILITY, *FEATURES))


def marks_for(line: str) -> tuple[str, ...]:
    """Return the answers, such as "similar" or "different", that the examiner can choose on a line of the worksheet."""
    return (
        ("yes", "no", "not assessable") if line in SUITABILITY | SIGNS else ("similar", "different", "not assessable")
    )


def grades(details: Details) -> tuple[str, ...]:
    """Return the conclusions that an examiner can choose from in an opinion on handwriting.

    They are the case's own scale or else the default one, and start with the strongest conclusion that the person wrote
    the document.
    """
    return details.grades or USUAL_GRADES
