"""The errors that training reports to its user."""


class TrainingError(Exception):
    """Training cannot continue. The message gives the cause and what to do about it."""


class GpuError(TrainingError):
    """The GPU cannot be used or has failed. The same work can be done on the CPU."""
