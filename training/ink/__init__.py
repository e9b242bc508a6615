"""Training the network that tells which pixels are handwriting."""
