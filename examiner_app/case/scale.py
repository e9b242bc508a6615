"""The verbal scale that a case words its likelihood ratios in."""

import math

from examiner_app.case.records import Details
from examiner_app.evidence.wording import DEFAULT_SCALE, VerbalScale


def verbal_scale(details: Details) -> VerbalScale:
    if details.scale is None:
        return DEFAULT_SCALE
    return VerbalScale(steps=tuple((math.inf if bound is None else bound, text) for bound, text in details.scale))
