"""Training the text recogniser."""
