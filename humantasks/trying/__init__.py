"""Trying a process out before it is published."""
