"""Processes that start at set times."""
