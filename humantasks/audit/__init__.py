"""Searching, exporting and verifying the history."""
