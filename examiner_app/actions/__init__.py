"""What the examiner can do in the window, and when. Nothing here knows Qt: see `context`."""
