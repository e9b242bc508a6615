"""The case file: originals, edits, results and the audit trail."""
