"""The report, as a PDF or Word file, and the CSV and JSON exports."""
