"""REST for instances and tasks."""
