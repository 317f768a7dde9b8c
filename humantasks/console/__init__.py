"""Watching requests, and the queue of incidents."""
