"""Training the network that finds which pixels are handwriting."""
