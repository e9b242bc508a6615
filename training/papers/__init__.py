"""The experiments of the two papers, in which networks classify the same writers that they were trained on."""
