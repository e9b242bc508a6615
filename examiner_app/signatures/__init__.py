"""Signatures: finding one on a page, and setting it against a person's known ones."""
