"""The verbal scale with which a case puts its likelihood ratios into words."""

import math

from examiner_app.case.records import Details
from examiner_app.evidence.wording import DEFAULT_SCALE, VerbalScale


def verbal_scale(details: Details) -> VerbalScale:
    """Return the laboratory's verbal scale if the case has one, and otherwise the default scale."""
    if details.scale is None:
        return DEFAULT_SCALE
    return VerbalScale(steps=tuple((math.inf if bound is None else bound, text) for bound, text in details.scale))
