"""Other case files whose known writers a case searches, and the index for the large ones."""
