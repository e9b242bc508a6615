"""What follows from a case's records: opinions, groups, letter charts, and the scales that word them."""
