"""The handwriting model and the text recognizer: their inputs, their networks, and the description of a document."""
