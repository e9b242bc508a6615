"""From a page to its handwritten words, and the tiles that a network sees."""
