"""The visual designer: pure edits of a draft, and the admin pages that make them."""
