"""The examiner's tools other than the page itself: figures, measurements, toolbars and the second window."""
