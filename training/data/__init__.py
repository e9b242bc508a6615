"""Collections of scans, the words cut from them, and the batches made of those."""
