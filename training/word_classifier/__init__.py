"""Training the small classifier with which the layout tells handwriting from print, and finds which way is up."""
