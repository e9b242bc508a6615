"""The Inspect workspace, in which the examiner judges signs that a document was altered."""
