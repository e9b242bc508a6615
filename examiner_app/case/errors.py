"""What can go wrong with a case."""


class CaseError(Exception):
    """A case cannot be opened or changed as asked. The message is for the examiner, and nothing was lost."""
