"""Pictures that are cut from a case's originals, and the alignments and measurements made on them."""
