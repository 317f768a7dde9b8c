"""The forms of the pages: those drawn from a schema, and one for each operation."""
