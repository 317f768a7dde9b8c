"""Live push. A message only names what has moved, and whoever listens then reads the database."""
