"""Training, calibrating and validating the signature model."""
