"""Graphs, expressions and token movement. Pure: no Django, I/O, clock or randomness."""
