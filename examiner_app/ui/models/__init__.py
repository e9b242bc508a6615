"""Choosing among models, and training, recalibrating and validating them."""
