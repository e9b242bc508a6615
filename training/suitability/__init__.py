"""Training the small network that identifies the script and measures the damage of a copy."""
