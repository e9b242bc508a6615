"""The shipped models, icons and sample case."""
