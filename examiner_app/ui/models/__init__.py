"""The dialogs for choosing, training, recalibrating and validating models."""
