"""The Signatures workspace, and the panel that shows the findings on a signature."""
