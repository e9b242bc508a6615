"""A signature's ratio in words. A low one says that the signature is unusual for the person, never who made it."""

from ..evidence.wording import DEFAULT_SCALE, NEUTRAL, VerbalScale, ratio_text, wording
from ..text import counted
from .card import Calibration
from .results import Signer

PROPOSITIONS = "This person signed, in the usual way.", "Someone else imitated the signature."
UNLIKE = "unlike this person's usual signature"
NOT_WHO = "That does not say that someone else signed: disguise, illness, age and an awkward position score as low."


def is_low(log10_lr: float | None) -> bool:
    return log10_lr is not None and log10_lr <= -NEUTRAL


def signature_wording(log10_lr: float | None, scale: VerbalScale = DEFAULT_SCALE) -> str:
    if is_low(log10_lr):
        return UNLIKE
    return wording(log10_lr, scale).replace("the same writer", "this person's own signature over an imitation")


def caveat(calibration: Calibration | None) -> str:
    """What goes beside every low ratio."""
    if calibration is None or not calibration.disguised:
        return f"{NOT_WHO} This model was not measured on disguised signatures."
    return (
        f"{NOT_WHO} Of {calibration.disguised} signatures that their own signers disguised, "
        f"{calibration.disguised_low:.0%} got 1 to 10 or less."
    )


def reference_text(calibration: Calibration | None) -> str:
    if calibration is None:
        return ""
    sources = f", from the collections {', '.join(calibration.sources)}" if calibration.sources else ""
    return (
        f"The genuine and imitated signatures of {calibration.signers:,} signers whom the network never saw{sources}. "
        f"So many can support no ratio beyond {ratio_text(calibration.lowest)} or {ratio_text(calibration.highest)}."
    )


def headline(signer: Signer, copied: bool, scale: VerbalScale) -> tuple[str, str]:
    """The finding on one person in a few words, and then in a sentence."""
    if signer.log10_lr is None:
        return "Too exact a fit: pasted or traced?" if copied else "No ratio", signer.withheld
    ratio = ratio_text(signer.log10_lr, signer.at_limit)
    basis = f"The ratio is {ratio}, on {counted(signer.compared, 'known signature')}"
    if is_low(signer.log10_lr):
        return "Unlike the usual signature", f"{basis}: it is {UNLIKE}."
    title = "Like the usual signature" if signer.log10_lr >= NEUTRAL else "No support either way"
    return title, f"{basis}: {signature_wording(signer.log10_lr, scale)}."
