"""The panels of the window, one to a module."""
