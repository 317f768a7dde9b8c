"""Searching and filtering lists of tasks and requests, for pages and REST alike."""
