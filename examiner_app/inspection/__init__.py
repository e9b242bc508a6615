"""Looks for signs that a document was altered: in its ink, its writing, its pages and the file itself.

A finding only points at a place for the examiner to look at. An inspection without findings does not show that a
document is unaltered.
"""
