"""The panels of the main window, one in each module."""
