"""The experiments of the two papers, on writers that the networks were trained to classify."""
