"""Comparing profiles: scores, likelihood ratios, outcomes, duplicates and series."""
