"""The Letters workspace, which has the letter chart, the search and the transcript."""
