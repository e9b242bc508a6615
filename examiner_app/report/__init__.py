"""The PDF report and the exports."""
