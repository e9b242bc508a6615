"""The exceptions that opening or changing a case can raise."""


class CaseError(Exception):
    """A case cannot be opened or changed as requested. The message is written for the examiner. No work was lost."""


class DamagedOutputError(CaseError):
    """Raised when the stored output of the model for a document does not match the hash in the audit trail.

    The output has been discarded, and is computed again the next time that the case is examined.
    """
