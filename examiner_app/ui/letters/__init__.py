"""The Letters workspace: search, the letter chart and transcripts."""
