"""The exceptions that opening or changing a case can raise."""


class CaseError(Exception):
    """A case cannot be opened or changed as requested. The message is written for the examiner. No work was lost."""


class DamagedOutputError(CaseError):
    """A stored model output differs from the audit trail. It has been discarded, and examining computes it again."""
