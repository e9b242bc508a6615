"""Collections of scans, the words extracted from them, augmentation, and training batches."""
