"""Corrections to the date and number formats that Django has for a language."""
