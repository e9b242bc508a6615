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
        return [[(each.writer, each.log10_lr) for each in self.candidates], [e.other.document for e in self.copies]]


RESULT_TYPES[SignatureResult.kind] = SignatureResult
