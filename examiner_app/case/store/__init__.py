"""The SQLite file of a case: its tables, its audit trail, and the reading of older formats."""
