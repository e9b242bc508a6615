"""Figures, measurements and the second window: the parts of the bench that are not a page."""
