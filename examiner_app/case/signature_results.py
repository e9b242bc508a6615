"""What the program found of a questioned signature, as a case keeps it."""

from examiner_app.case.results import RESULT_TYPES, Result
from examiner_app.signatures.results import Copy, Measured, Signer


class SignatureResult(Result):
    """One questioned signature, the `subject`, against every person who has known ones.

    Its inputs are all the case's signatures, since it may be a copy of any of them.
    """

    kind = "signature"
    questioned: Measured | None
    """None if no signature was found."""
    candidates: tuple[Signer, ...] = ()
    copies: tuple[Copy, ...] = ()
    reference: str = ""
    """Who the reference population is."""
    caveat: str = ""
    """What goes beside a low ratio."""

    def candidate(self, writer: str | None) -> Signer | None:
        return next((each for each in self.candidates if each.writer == writer), None)

    @property
    def finding(self) -> object:
        """What an opinion rests on."""
        return [[(each.writer, each.log10_lr) for each in self.candidates], [e.other.document for e in self.copies]]


RESULT_TYPES[SignatureResult.kind] = SignatureResult
