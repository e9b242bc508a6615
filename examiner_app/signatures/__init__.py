"""Signature verification: finds a signature on a page and compares it with each person's known signatures."""
