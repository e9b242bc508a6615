"""Says how a questioned signature was captured or placed, and when that accounts for its looking different."""

from collections.abc import Iterator

from ..evidence.results import ResultWarning, WarningKind
from ..scans.placed import Origin
from .grouping import MarkKind
from .results import SignatureDefect
from .scope import CROSSED_WARNING_FRACTION, WITHHELD_FOR_EXCESS_STROKES, has_excess_strokes
from .signer import KnownSigner, Match
from .specimen import SignatureSpecimen

MIN_STATED_STRETCH = 1.05
"""A file's stretch of a picture is reported from this factor."""
INITIALS_SHRINKAGE = 0.1
"""Initials are smaller than a person's full signatures by at least this log factor."""
CROSSED_WARNING = (
    "Print or a stamp crosses much of the questioned signature. Removing it can leave gaps and fragments, "
    "which can lower the likelihood ratio."
)
STRAY_LINES_WARNING = (
    "A frame or lines that are too straight to be drawn by hand were removed before the comparison. Check "
    "that they are not part of the signature."
)
LOST_INK_WARNING = (
    "Removing the marks that touch the questioned signature may have removed a part of it too. That can make "
    "a genuine signature look different, so the program has limited how low the likelihood ratio can be."
)
WITHHELD_FOR_INITIALS = (
    "This mark seems to be initials or a shortened signature, but this person's known signatures are full "
    "signatures. Initials can be compared only with known initials."
)
WITHHELD_FOR_PROPORTIONS = (
    "The questioned signature differs from the known ones mainly in its proportions. A signing service or a "
    "copier may have stretched it, so no likelihood ratio can be given. If the document is an original and "
    "not a copy, the examiner must judge what the difference means."
)
_EXPLAINS = "Such a defect can by itself make a genuine signature look different, so no likelihood ratio can be given."


def placed_text(origin: Origin) -> str:
    """Return the reason why a signature that is a separate object in its file gets no likelihood ratio."""
    return (
        f"The signature is a separate {origin.value} in the file, and anyone who had a copy of it could have "
        "placed it there. Its similarity to the known signatures cannot show who signed this document, so no "
        "likelihood ratio is given."
    )


def defect_text(defect: SignatureDefect) -> str:
    """Return the reason why a questioned signature with this defect gets no likelihood ratio."""
    return f"The questioned signature {defect.fault}, so no likelihood ratio can be given."


def _cut_text(sides: tuple[str, ...]) -> str:
    return f"The questioned signature is cut off at the {' and the '.join(sides)}."


def is_short_form(specimen: SignatureSpecimen, known: KnownSigner) -> bool:
    """Return whether a questioned mark is initials or a shortened signature, while the known ones are in full."""
    sizes, size = [each.features.size for each in known.specimens], specimen.features.size
    is_smaller = size is None or all(each is None or size < each - INITIALS_SHRINKAGE for each in sizes)
    return (specimen.signature.kind is MarkKind.INITIALS and is_smaller) or known.is_much_longer_than(
        specimen.signature
    )


def reason_for_unlikeness(specimen: SignatureSpecimen, known: KnownSigner, log10_lr: float) -> str:
    """Return a sentence that names a flaw in a signature's image that could explain a low likelihood ratio.

    Such flaws include cut-off strokes, gaps and stray lines. The result is an empty string if there is none.
    """
    signature = specimen.signature
    if signature.cut:
        return f"{_cut_text(signature.cut)} {_EXPLAINS}"
    if known.has_fewer_gaps_than(signature):
        return f"The strokes have many gaps, as from a pad that drops samples, a dry pen or a faint copy. {_EXPLAINS}"
    if log10_lr >= 0:
        return ""
    if signature.is_crossed_by_stray_lines:
        return f"Machine-drawn lines cross the signature, as when a palm touches a pad. {_EXPLAINS}"
    if has_excess_strokes(signature, [each.signature for each in known.specimens]):
        return WITHHELD_FOR_EXCESS_STROKES
    return ""


def capture_warnings(specimen: SignatureSpecimen, match: Match | None) -> Iterator[ResultWarning]:
    """Yield warnings about flaws in the image of a questioned signature, and about the corrections made for them.

    Such flaws include cut-off strokes, stretching and crossing lines. `match` is the signature's comparison with the
    most similar known signer.
    """
    signature = specimen.signature
    if signature.origin in (Origin.PICTURE, Origin.DRAWING):
        message = f"The signature is a separate {signature.origin.value} in the file, which anyone could have placed."
        if not 1 / MIN_STATED_STRETCH < signature.stretch < MIN_STATED_STRETCH:
            message += (
                f" The file displays the signature stretched to {signature.stretch:.1f} times its natural "
                "width. The program undid the stretch."
            )
        yield ResultWarning(WarningKind.PLACED_IMAGE, message)
    if signature.is_revealed:
        yield ResultWarning(
            WarningKind.INVISIBLE_INK,
            "The signature is in white ink, so it may be invisible when the file is opened in another program.",
        )
    if obstacle := specimen.obstacle:
        yield ResultWarning(obstacle.kind, f"{defect_text(obstacle)} {obstacle.remedy}")
    elif signature.crossed > CROSSED_WARNING_FRACTION:
        yield ResultWarning(WarningKind.CROSSED, CROSSED_WARNING)
    if signature.cleaning and signature.cleaning.has_stray_lines:
        yield ResultWarning(WarningKind.CROSSED, STRAY_LINES_WARNING)
    if signature.cut:
        done = (
            (
                " The program cropped the known signatures to match the part of the questioned signature that "
                f"remains, which removed {match.cut_share:.0%} of their ink."
            )
            if match
            else ""
        )
        yield ResultWarning(WarningKind.WORN_COPY, _cut_text(signature.cut) + done * bool(match and match.cut_share))
    if match and match.stretch != 1:
        message = (
            f"The picture of the signature was stretched to about {match.stretch:.1f} times its natural width. "
            "The program undid the stretch, and did not use the signature's size or proportions for the "
            "likelihood ratio."
        )
        yield ResultWarning(WarningKind.WORN_COPY, message)
    if specimen.quarters:
        message = f"The signature was rotated by {90 * specimen.quarters}° to make it upright."
        yield ResultWarning(WarningKind.TURNED, message)
