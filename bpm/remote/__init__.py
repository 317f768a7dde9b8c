"""Calling a process on another Ooder server."""
