"""The commands of the window and the conditions under which they apply. This package does not use Qt."""
