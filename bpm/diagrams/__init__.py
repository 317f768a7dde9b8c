"""A definition document as a picture: `chart` reads it, `layout` places it and `svg` draws it."""

from bpm.diagrams.marks import Mark, Marks, State
from bpm.diagrams.svg import draw, draw_file

__all__ = ["Mark", "Marks", "State", "draw", "draw_file"]
