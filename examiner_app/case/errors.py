"""What can go wrong with a case."""


class CaseError(Exception):
    """A case cannot be opened or changed as asked. The message is for the examiner, and nothing was lost."""


class DamagedReading(CaseError):
    """A stored reading differs from the audit trail. It has been set aside, so examining makes it again."""
