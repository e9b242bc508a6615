"""Training the small network that names a script and measures the damage of a copy."""
