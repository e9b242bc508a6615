"""Showing, marking and measuring pages."""
