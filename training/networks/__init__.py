"""The handwriting networks. Each maps its inputs to `Features`."""
