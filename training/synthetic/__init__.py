"""Seeded synthetic handwriting, for tests and the sample case. No model is trained or validated on it."""

from .page import SyntheticPage, write_page
from .signature import sign

__all__ = ["SyntheticPage", "sign", "write_page"]
