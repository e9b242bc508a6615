"""Puts a signature's likelihood ratio into words.

A low ratio is worded as a signature that is unusual for the person. It never says who made the signature.
"""

from ..evidence.wording import DEFAULT_SCALE, NEUTRAL, VerbalScale, ratio_text, wording
from ..text import counted
from .card import SignatureCalibration, SignatureCard
from .independent_tests import independent_test
from .results import SignerCandidate

RATIO_PROPOSITIONS = "This person signed in their usual way.", "Someone else imitated the signature."
"""The propositions that the likelihood ratio compares."""
SIGNATURE_PROPOSITIONS = (
    "This person wrote the signature, in their usual way or in disguise.",
    "Someone else wrote the signature, freehand or by tracing, or it was reproduced from another signature.",
)
"""The propositions of the examiner's opinion. They are wider, because the ratio cannot weigh disguise or copying."""
UNLIKE = "unlike this person's usual signature"
LOW_RATIO_CAUTION = (
    "A low likelihood ratio does not show that someone else signed, because a person who disguises their own "
    "signature can get a low ratio too. The effects of illness, age and an awkward writing position have not "
    "been measured."
)


def _number(log10_lr: float) -> str:
    return ratio_text(log10_lr).removeprefix("about ")


HIGH_RATIO_TEXT, LOW_RATIO_TEXT = f"{_number(1)} or more", f"{_number(-1)} or less"
"""The ratios that the validation counts as misleading, for an imitation and for a genuine signature."""


def is_low_ratio(log10_lr: float | None) -> bool:
    """Return whether a log10 likelihood ratio is low enough to report a signature as unlike the person's usual one."""
    return log10_lr is not None and log10_lr <= -NEUTRAL


def signature_wording(log10_lr: float | None, scale: VerbalScale = DEFAULT_SCALE) -> str:
    """Return the verbal equivalent of a log10 likelihood ratio, as a phrase that can follow a colon."""
    if is_low_ratio(log10_lr):
        return UNLIKE
    return wording(log10_lr, scale).replace("the same writer", "a genuine signature rather than an imitation")


def error_rate_text(equal_error: float, cllr: float, misleading_imitations: float, misleading_genuine: float) -> str:
    """Return the sentences that state a signature model's error rates in one test condition.

    `cllr` is the log-likelihood-ratio cost, and the other arguments are fractions. The misleading rates are those of
    imitations that got a high likelihood ratio and of genuine signatures that got a low one.
    """
    return (
        f"The equal error rate was {equal_error:.1%}, and Cllr was {cllr:.2f}. The likelihood ratio was "
        f"{HIGH_RATIO_TEXT} for {misleading_imitations:.1%} of imitations, and {LOW_RATIO_TEXT} for "
        f"{misleading_genuine:.1%} of genuine signatures."
    )


def low_ratio_caveat(card: SignatureCard) -> str:
    """Return the caution shown beside a low likelihood ratio, with the measured rate for disguised signatures."""
    if test := independent_test(card.validation):
        return (
            f"{LOW_RATIO_CAUTION} In a test on people whom the model had never seen, {test.disguised_low:.0%} of the "
            f"signatures that their own signers disguised got a ratio of {LOW_RATIO_TEXT}."
        )
    if (calibration := card.calibration) is None or not calibration.disguised:
        return f"{LOW_RATIO_CAUTION} This model was not measured on disguised signatures."
    return (
        f"{LOW_RATIO_CAUTION} In a test of {calibration.disguised} signatures that their own signers "
        f"disguised, {calibration.disguised_low:.0%} got a ratio of {LOW_RATIO_TEXT}. That test used the "
        "signers on whom the model was calibrated, so its result may not hold for other people."
    )


def signature_reference_text(calibration: SignatureCalibration | None) -> str:
    """Describe the reference population and how its size limits a likelihood ratio. Return "" if there is none."""
    if calibration is None:
        return ""
    sources = f", from the collections {', '.join(calibration.sources)}" if calibration.sources else ""
    return (
        f"The likelihood ratios were calibrated on genuine and imitated signatures of {calibration.signers:,} "
        f"people who were not used to train the model{sources}. With this number of people, ratios lower than "
        f"{_number(calibration.lowest)} or higher than {_number(calibration.highest)} cannot be validated, so "
        "none is reported."
    )


def signature_headline(signer: SignerCandidate, copied: bool, scale: VerbalScale) -> tuple[str, str]:
    """Return a short title and a full statement of the result of comparing a questioned signature with one person's.

    `copied` is true if the questioned signature coincides so exactly with another that it may be pasted or traced.
    """
    if signer.log10_lr is None:
        return "Possibly pasted or traced" if copied else "No ratio", signer.withheld
    title = "Like the usual signature" if signer.log10_lr >= NEUTRAL else "No support either way"
    basis, ratio = counted(signer.compared, "known signature"), ratio_text(signer.log10_lr, signer.at_limit)
    verb = "The questioned signature is" if is_low_ratio(signer.log10_lr) else "This gives"
    text = f"Based on {basis}, the likelihood ratio is {ratio}. {verb} {signature_wording(signer.log10_lr, scale)}."
    return "Unlike the usual signature" if is_low_ratio(signer.log10_lr) else title, text
