"""The networks. Each maps its inputs to `Features`."""
