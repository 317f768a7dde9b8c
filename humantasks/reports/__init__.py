"""Figures and charts about requests and work."""
