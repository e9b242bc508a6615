"""Prepares the sentences of a signature model's card for a report.

A card's text is fixed when its model is trained, and cases keep a copy of it. It is therefore corrected here, as it is
printed, so that cards from earlier releases read like new ones.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from .independent_tests import IndependentTest, independent_test
from .wording import HIGH_RATIO_TEXT, LOW_RATIO_CAUTION, LOW_RATIO_TEXT, error_rate_text

UNSEEN_COLLECTION = "Unseen collection"
"""The start of the title of each result that was measured on a collection that took no part in the calibration."""
_ERROR_RATE = re.compile("equal error", re.IGNORECASE)
_POOLED_TESTS = "Paste-ups", "Tracings"
"""These tests use the signers of the unseen collections too."""
_REWORDINGS = {
    r"^(\d+) whom the network never saw\. Each is measured .*": (
        r"The model was calibrated on \1 signers who were not used in training."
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
    """Return the validation results of a model card, by title, reworded for the report.

    Each result says which signers it was measured on. If the model has been tested on independent signers, those error
    rates replace the ones that were measured on the signers used for calibration.
    """
    has_unseen, printed = any(title.startswith(UNSEEN_COLLECTION) for title in validation), {}
    if test := independent_test(validation):
        printed = dict(_independent_rows(test))
        validation = {title: text for title, text in validation.items() if not _ERROR_RATE.search(text)}
    for title, text in validation.items():
        others = " and on the unseen collections" if has_unseen and title in _POOLED_TESTS else ""
        source = _OPTIMISM if title == "Signers" else f" This was measured on the calibration signers{others}."
        name = "Calibration signers" if test and title == "Signers" else _reworded(title)
        printed[name] = _reworded(text) + ("" if title.startswith(UNSEEN_COLLECTION) else source)
    return printed


def expected_errors_text(validation: Mapping[str, str]) -> str:
    """Return a sentence on how often a signature model gave misleading likelihood ratios in an independent test.

    `validation` is the validation section of the model's card. The result is "" if the model has had no such test.
    """
    if (test := independent_test(validation)) is None:
        return ""
    imitations = max(each.misleading_imitations for each in test.rates)
    genuine = max(each.misleading_genuine for each in test.rates)
    return (
        f"In tests on {test.signers} signers who took no part in making the model, up to {imitations:.1%} of "
        f"imitations got a likelihood ratio of {HIGH_RATIO_TEXT}, and up to {genuine:.1%} of genuine "
        f"signatures got {LOW_RATIO_TEXT}."
    )


def _independent_rows(test: IndependentTest) -> Iterator[tuple[str, str]]:
    signers = (
        f"The error rates were measured on {test.signers} signers who took no part in training, tuning or calibrating "
        "the model, so they are the rates to expect. Where the program gave no likelihood ratio, the test used a "
        "ratio of 1, which supports neither proposition. With one known signature, or with a poor copy, expect more "
        "errors."
    )
    yield "Test signers", signers
    for each in test.rates:
        text = error_rate_text(each.equal_error, each.cllr, each.misleading_imitations, each.misleading_genuine)
        yield each.condition, f"{text} This was measured on {each.questioned} signatures of the test signers."


def _reworded(text: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
