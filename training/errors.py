"""The error that training reports to its user."""


class TrainingError(Exception):
    """The message names the cause, and what to do about it."""


class GpuError(TrainingError):
    """The same work can be done on the CPU."""
