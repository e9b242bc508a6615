"""The result for a questioned signature, as a case stores it."""

from examiner_app.case.records.results import RESULT_TYPES, Result
from examiner_app.signatures.results import SignatureMeasurements, SignerCandidate, SuspectedCopy


class SignatureResult(Result):
    """The comparison of one questioned signature, the `subject`, with every person who has known signatures.

    Its inputs are all of the case's signatures, because it may be a copy of any of them.
    """

    kind = "signature"
    questioned: SignatureMeasurements | None
    """The measurements of the questioned signature, or None if no signature was found."""
    candidates: tuple[SignerCandidate, ...] = ()
    copies: tuple[SuspectedCopy, ...] = ()
    undivided: tuple[SignatureMeasurements, ...] = ()
    """Every signature in the document, if it has several. There is then no ratio until the document is divided."""
    meant_for: str = ""
    """Whose signature it was meant to be when it was compared, as in `SignatureDecision`."""
    awaits_signer: bool = False
    """Whether there is no ratio until the examiner has said whose signature it is meant to be."""
    reference: str = ""
    """A description of the reference population."""
    caveat: str = ""
    """The caution that is printed beside a low ratio."""

    def candidate(self, writer: str | None) -> SignerCandidate | None:
        """Return the comparison with one writer, if there is one."""
        return next((each for each in self.candidates if each.writer == writer), None)

    @property
    def finding(self) -> object:
        """The likelihood ratios and suspected copies, as data that is hashed to detect a change in an opinion's
        evidence.
        """
        ratios = [(each.writer, each.log10_lr) for each in self.candidates]
        return [ratios, [each.other.document for each in self.copies], *filter(None, [self.meant_for])]


RESULT_TYPES[SignatureResult.kind] = SignatureResult
