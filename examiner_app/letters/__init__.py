"""What the writing says, letter by letter: transcripts, search, and the comparison of like with like."""
