"""Training the small classifier with which the layout tells handwriting from print, and up from down."""
