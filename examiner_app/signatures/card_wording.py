"""Prepares the sentences of a signature model's card for a report.

A card's text is fixed when its model is trained, and cases keep a copy of it. It is therefore corrected here, as it is
printed, so that cards from earlier releases read like new ones.
"""

import re
from collections.abc import Mapping, Sequence

from .wording import HIGH_RATIO_TEXT, LOW_RATIO_CAUTION, LOW_RATIO_TEXT

UNSEEN_COLLECTION = "Unseen collection"
"""The start of the title of each result that was measured on a collection that took no part in the calibration."""
_POOLED_TESTS = "Paste-ups", "Tracings"
"""These tests use the signers of the unseen collections too."""
_REWORDINGS = {
    r"^(\d+) whom the network never saw\. Each is measured .*": (
        r"The figures come from \1 signers who were not used in training. Except in the tests of printed pages and "
        "flaws, each signer was tested with a calibration fitted to other signers."
    ),
    r"Equal error (\S+), Cllr (\S+)": r"The equal error rate was \1, and Cllr was \2",
    r"got no ratio\. The rest:": "got no ratio, and the figures are for the rest.",
    r"(\S+) of imitations got 10 to 1 or more, and (\S+) of genuine signatures 1 to 10 or less": (
        rf"The likelihood ratio was {HIGH_RATIO_TEXT} for \1 of imitations, and {LOW_RATIO_TEXT} for \2 of genuine "
        "signatures"
    ),
    r"^Six, the questioned one": "Six known signatures, questioned signature",
    r"Disguised, ill and hurried signatures score as low as imitations, .*": LOW_RATIO_CAUTION,
}
"""A pattern for each wording of the first releases, with its replacement."""
_OPTIMISM = (
    " Figures from the signers on whom the model was calibrated tend to be too favourable, so expect more errors with "
    "other people's signatures."
)


def printed_limits(limits: Sequence[str]) -> list[str]:
    """Return the limitations that a model card states, with sentences from earlier releases reworded for the report."""
    return list(map(_reworded, limits))


def printed_validation(validation: Mapping[str, str]) -> dict[str, str]:
    """Return a model card's validation results, reworded for the report, each with the signers it was measured on."""
    has_unseen, printed = any(title.startswith(UNSEEN_COLLECTION) for title in validation), {}
    for title, text in validation.items():
        others = " and on the unseen collections" if has_unseen and title in _POOLED_TESTS else ""
        source = _OPTIMISM if title == "Signers" else f" This was measured on the calibration signers{others}."
        printed[_reworded(title)] = _reworded(text) + ("" if title.startswith(UNSEEN_COLLECTION) else source)
    return printed


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
