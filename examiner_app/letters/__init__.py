"""Handwriting recognition and what is built on it: transcripts, search, and the comparison of letter forms."""
