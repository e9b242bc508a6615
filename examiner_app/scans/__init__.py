"""Reads scan files, and the scans inside archives, e-mails and documents, into pages of pixels."""
