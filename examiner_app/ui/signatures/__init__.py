"""The Signatures workspace, and the findings on a signature."""
